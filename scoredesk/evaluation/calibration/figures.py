"""The figures of the calibration tables, each with its explanation."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.project.fitted_model import PValue
from scoredesk.sdk import Axis, Chart, Figure, Mark, Metric, Series, Style, Table
from scoredesk.sdk.tables import Cell

SIGNIFICANT = 0.05

ROWS = Figure("rows", "Rows", Style.COUNT, "The rows with a known outcome, unweighted.")
WEIGHT = Figure("weight", "Weight", Style.COUNT, "The total of the rows' weights.")
EFFECTIVE = Figure(
    "effective_rows",
    "Effective rows",
    Style.COUNT,
    "How many independent rows of equal weight would be as much evidence. The tests use this.",
)
SHARE = Figure("share", "Share", Style.PERCENT, "The share of the sample.")
MEAN_PD = Figure("mean_pd", "Mean PD", Style.PERCENT, "The mean probability that the card gives.")
OBSERVED = Figure("observed", "Observed", Style.PERCENT, "The share of the rows that is bad.")
BINOMIAL = Figure(
    "binomial_p",
    "Binomial p",
    help="The chance of so many bads or more, if the mean PD is right. "
    "A small one says that the PD is too low.",
)
JEFFREYS = Figure(
    "jeffreys_p",
    "Jeffreys p",
    help="The probability that the true bad rate is no higher than the mean PD, from Jeffreys' "
    "prior. A small one says that the PD is too low.",
)
HERFINDAHL = Figure(
    "herfindahl",
    "Herfindahl",
    help="The sum of the squared shares: 0.1 for ten equal grades, and 1 if one holds every row.",
)
CHI_SQUARE = Figure(
    "hosmer_lemeshow",
    "H-L χ²",
    Style.AMOUNT,
    "Hosmer and Lemeshow's statistic: how far the bads lie from those expected, on either side.",
)
DEGREES = Figure(
    "degrees",
    "df",
    Style.COUNT,
    "Its degrees of freedom: the groups with rows, less up to 2 on the rows that were fitted.",
)
HOSMER_LEMESHOW = Figure(
    "hosmer_lemeshow_p",
    "H-L p",
    help="The p-value of the Hosmer-Lemeshow test. A small one says that the PDs are off.",
)
TOO_LOW = Figure(
    "too_low", "PD too low", Style.COUNT, f"The groups whose Jeffreys p is under {SIGNIFICANT}."
)
OUT_OF_ORDER = Figure(
    "out_of_order",
    "Out of order",
    Style.COUNT,
    "The groups whose observed rate is under that of their safer neighbour.",
)


@dataclass(frozen=True)
class _Rate(Metric):
    @property
    def text(self) -> str:
        assert self.value is not None
        return write_rate(self.value)


def write_rate(rate: float) -> str:
    """Finer than other percentages, since the safest grades differ by hundredths."""
    return f"{rate:.3%}" if 0 < rate < 0.001 else f"{rate:.2%}"


@dataclass(frozen=True)
class _Whole(Metric):
    @property
    def text(self) -> str:
        return f"{self.value:,.0f}"


def cell(figure: Figure, value: float | None) -> Cell:
    """Empty where there is no such figure."""
    if value is None or math.isnan(value):
        return ""
    metric = figure.of(value)
    if figure.key.endswith("_p"):
        return PValue(**vars(metric))
    if figure.style is Style.PERCENT and figure is not SHARE:
        return _Rate(**vars(metric))
    return _Whole(**vars(metric)) if figure is EFFECTIVE else metric


def without_gaps(table: Table) -> Table:
    """Without the columns that are empty in every row."""
    columns = [one for one in zip(table.header, *table.rows, strict=True) if any(one[1:])]
    header, *rows = zip(*columns, strict=True)
    return replace(table, header=header, rows=tuple(rows))


def rates_chart(
    title: str,
    names: tuple[str, ...],
    lines: Mapping[str, tuple[Floats, Mark, int | None]],
    *,
    graded: bool,
) -> Chart:
    """Each line has a rate for every grade or band, or NaN; and then its mark and its colour."""
    series = tuple(
        Series(name, given.astype(np.float64), rates[given], mark, colour)
        for name, (rates, mark, colour) in lines.items()
        if len(given := np.flatnonzero(np.isfinite(rates)))
    )
    top = max((float(one.y.max()) for one in series), default=1.0)
    across = Axis("Grade" if graded else "Score band", labels=names)
    return Chart(title, title, across, Axis("Bad rate", Style.PERCENT, (0, top)), series)
