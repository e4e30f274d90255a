"""A report as plain data. The HTML page and the workbook render the same one."""

from dataclasses import dataclass
from typing import TypeAlias

from scoredesk.core.decimals import write_number
from scoredesk.core.model import write_p_value
from scoredesk.sdk.bin_view import BinChart
from scoredesk.sdk.charts import Chart
from scoredesk.sdk.figures import Column, Metric
from scoredesk.sdk.tables import Table


@dataclass(frozen=True)
class Exact(Metric):
    """A figure that must not be rounded for show: to `decimals` places, or with every digit."""

    decimals: int | None = None

    @property
    def text(self) -> str:
        assert self.value is not None
        places = self.decimals
        return write_number(self.value) if places is None else f"{self.value:z.{places}f}"


@dataclass(frozen=True)
class PValue(Metric):
    @property
    def text(self) -> str:
        return write_p_value(self.value)


@dataclass(frozen=True)
class Notice:
    """Something that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Bullets:
    title: str
    items: tuple[str, ...]


@dataclass(frozen=True)
class Facts:
    """Labelled statements."""

    pairs: tuple[tuple[str, str], ...]


@dataclass(frozen=True, eq=False)
class Bars:
    """A bar for each label, and any lines over them: on a scale of their own, or on the bars'."""

    title: str
    labels: tuple[str, ...]
    bars: Column
    over: BinChart | None = None
    one_scale: bool = False


# Plain text is a paragraph.
Block: TypeAlias = str | Notice | Bullets | Facts | Table | Chart | Bars


@dataclass(frozen=True, eq=False)
class Section:
    """A chapter of the page, or a sheet of the workbook, as is each of its `parts`.

    One that is not `printable` is data for a program, and only the workbook has it.
    """

    title: str
    summary: str
    blocks: tuple[Block, ...]
    parts: tuple["Section", ...] = ()
    printable: bool = True


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    subtitle: str
    sections: tuple[Section, ...]
