"""A report as plain data. The HTML page and the workbook render the same one."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from scoredesk.sdk.bin_view import BinChart
from scoredesk.sdk.charts import Chart, Mark, Series
from scoredesk.sdk.figures import Column
from scoredesk.sdk.tables import Table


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
    """A bar for each label, and any lines over them: on a scale of their own, or on the bars'.

    The last `apart` labels, such as the blanks, are in no order, so no line runs through them.
    """

    title: str
    labels: tuple[str, ...]
    bars: Column
    over: BinChart | None = None
    one_scale: bool = False
    apart: int = 0

    @property
    def stacked(self) -> bool:
        return self.over is not None and self.over.stacked

    @property
    def columns(self) -> tuple[Column, ...]:
        """What is drawn as bars: shares of a whole take the place of `bars`."""
        return self.over.lines if self.over and self.stacked else (self.bars,)

    @property
    def lines(self) -> list[Series]:
        """Each has a value for every label, and NaN where it is not drawn."""
        if self.over is None or self.stacked:
            return []
        x = np.arange(len(self.labels), dtype=np.float64)
        joined, lines = x < len(x) - self.apart, []
        for at, line in enumerate(self.over.lines):
            lines.append(
                Series(line.title, x, np.where(joined, line.values, np.nan), Mark.JOINED, at)
            )
            if self.apart:
                lines.append(Series("", x, np.where(joined, np.nan, line.values), Mark.POINTS, at))
        if self.over.baseline is not None:
            lines.append(
                Series("Whole sample", x, np.full(len(x), self.over.baseline), colour=None)
            )
        return lines


# Plain text is a paragraph.
Block: TypeAlias = str | Notice | Bullets | Facts | Table | Chart | Bars


@dataclass(frozen=True, eq=False)
class Section:
    """A chapter of the page, or a sheet of the workbook, as is each of its `parts`.

    One that is not `printable` is data for a program, and only the workbook has it. If it is
    for ScoreDesk alone, it is `hidden` there too.
    """

    title: str
    summary: str
    blocks: tuple[Block, ...]
    parts: tuple["Section", ...] = ()
    printable: bool = True
    hidden: bool = False


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    subtitle: str
    sections: tuple[Section, ...]
