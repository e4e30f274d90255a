"""What a job may ask of all the rows: the keys to count them by, and a regression's slope."""

from dataclasses import dataclass
from typing import TypeAlias

from scoredesk.core.arrays import Floats
from scoredesk.core.bin_stats import Matrix
from scoredesk.core.bins import Bins


@dataclass(frozen=True)
class ByValue:
    """Read back by `Dataset.column` or `predictor`. Too many numbers are put on a grid.

    A `coarse` key has a few hundred steps at most, so that it can be crossed with another.
    A step is read back as its first number, or with `mean` as the mean of its rows.
    """

    name: str
    coarse: bool = False
    mean: bool = False


@dataclass(frozen=True)
class ByMonth:
    """A column of dates, read back by `Dataset.column` as the first of each month."""

    name: str


@dataclass(frozen=True)
class ByBin:
    """Read back by `Dataset.bin_numbers`."""

    name: str
    bins: Bins


@dataclass(frozen=True)
class ByScore:
    """One or more lines, each a `base` plus a figure for each variable's bin: `Dataset.sums`.

    Each variable's `figures` have a line for each base and a column for each bin. Points, which
    have `decimals`, are counted exactly, and one that is NaN makes the sum so. Other sums are
    counted in about so many `steps`, and read back as the mean of the rows in each.
    """

    variables: tuple[ByBin, ...]
    figures: tuple[Matrix, ...]
    base: tuple[float, ...]
    decimals: int | None = None
    steps: int = 2000


Key: TypeAlias = ByValue | ByMonth | ByBin | ByScore
Grouping: TypeAlias = tuple[Key, ...]


@dataclass(frozen=True, eq=False)
class Trial:
    """A regression at some coefficients. Each column gives a figure to each bin of a variable."""

    columns: tuple[tuple[ByBin, tuple[float, ...]], ...]
    intercept: float
    coefficients: Floats
    logistic: bool


@dataclass(frozen=True, eq=False)
class Slope:
    """Weighted sums over the training rows: of the deviance, of the squared error, and of the
    error times 1 and times each column.
    """

    deviance: float
    squared_error: float
    gradient: Floats
