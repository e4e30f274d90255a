"""Numbers that an evaluator hands to the host, with how to show and explain them."""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from scoredesk.core.arrays import Floats
from scoredesk.core.decimals import write_number


class Style(StrEnum):
    """How a number is written. `PERCENT` and `POINTS` take a fraction: 0.412 is 41.2% or 41.2."""

    COUNT = "count"
    PERCENT = "percent"
    POINTS = "points"
    DECIMAL = "decimal"
    AMOUNT = "amount"

    def write(self, number: float | None) -> str:
        if number is None or math.isnan(number):
            return "–"
        if self is Style.COUNT and abs(number - round(number)) < 1e-6:
            return f"{number:,.0f}"
        if self is Style.PERCENT:
            return f"{number:z.2%}" if 0 < abs(number) < 0.01 else f"{number:z.1%}"
        if self is Style.POINTS:
            return f"{100 * number:z.1f}"
        if self is Style.DECIMAL:
            return f"{number:z,.4f}"
        return f"{number:z,.0f}" if abs(number) >= 1000 else f"{number:z.4g}"


@dataclass(frozen=True)
class Metric:
    """One figure. `value` is None where it is undefined, and `note` then says why."""

    key: str
    title: str
    value: float | None
    style: Style = Style.DECIMAL
    help: str = ""
    note: str = ""

    @property
    def text(self) -> str:
        return "undefined" if self.value is None else self.style.write(self.value)


class Statistic(Enum):
    """What a column of a bin table holds. `MEAN` is the event rate of a binary target."""

    MEAN = auto()
    WOE = auto()
    CLASS_SHARE = auto()


@dataclass(frozen=True, eq=False)
class Column:
    """A figure for each row of a table; NaN where there is none.

    In a bin table, the host gives confidence limits to a column that names its `statistic`.
    `adjusts` is the key of the observed column for which a model uses this one instead. An
    `implied` column follows from the others, and is left out where there is no room.
    """

    key: str
    title: str
    values: Floats
    style: Style = Style.DECIMAL
    help: str = ""
    statistic: Statistic | None = None
    adjusts: str | None = None
    implied: bool = False


@dataclass(frozen=True)
class Figure:
    """What a metric is, declared once, before it has a value."""

    key: str
    title: str
    style: Style = Style.DECIMAL
    help: str = ""

    def of(self, value: float | Floats | None, why_undefined: str = "") -> Metric:
        """The metric with this value. None, NaN and infinity are undefined, for that reason."""
        if value is None or not math.isfinite(value):
            return Metric(self.key, self.title, None, self.style, self.help, why_undefined)
        return Metric(self.key, self.title, float(value), self.style, self.help)


@dataclass(frozen=True)
class Exact(Metric):
    """A figure that must not be rounded for show: to `decimals` places, or with every digit."""

    decimals: int | None = None

    @property
    def text(self) -> str:
        assert self.value is not None
        places = self.decimals
        return write_number(self.value) if places is None else f"{self.value:z.{places}f}"
