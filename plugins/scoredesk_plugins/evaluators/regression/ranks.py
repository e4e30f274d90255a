"""How well predicted values rank the rows, and how they compare with the actual ones by band."""

from dataclasses import dataclass

import numpy as np

from scoredesk.sdk import (
    Axis,
    Chart,
    Figure,
    Floats,
    Mark,
    Metric,
    Outcome,
    Series,
    Style,
    Table,
    metric_rows,
    ratio,
)

BANDS = 10
SPEARMAN = Figure(
    "spearman",
    "Spearman",
    help="The correlation between the ranks of the predicted and the actual values.",
)
_ROWS = Figure("rows", "Rows", Style.COUNT, "The rows in the band.")
_SHARE = Figure("share", "Share", Style.PERCENT, "The band's share of the rows, by weight.")
_PREDICTED = Figure("predicted", "Predicted", Style.AMOUNT, "The band's mean prediction.")
_ACTUAL = Figure("actual", "Actual", Style.AMOUNT, "The band's mean actual value.")
_GAP = Figure("gap", "Gap", Style.AMOUNT, "The actual mean less the predicted one.")
_TITLE = "Actual against predicted, by band"
_ABOUT = "Tenths of the rows by their prediction, lowest first. Equal predictions share a band."


@dataclass(frozen=True, eq=False)
class Ranked:
    spearman: Metric
    table: Table
    chart: Chart


def ranked(actual: Outcome, predicted: Floats) -> Ranked:
    weights = actual.each_weight
    shares = weights / weights.sum()
    ours, theirs = _middle_ranks(predicted, shares), _middle_ranks(actual.y, shares)
    spread = np.sqrt((shares @ (ours - 0.5) ** 2) * (shares @ (theirs - 0.5) ** 2))
    spearman = ratio(shares @ ((ours - 0.5) * (theirs - 0.5)), round(spread, 14))

    band = (BANDS * ours).astype(np.int64).clip(max=BANDS - 1)
    filled = np.flatnonzero(np.bincount(band))
    rows, share, expected, observed = (
        np.bincount(band, line)[filled].astype(np.float64)
        for line in (actual.counts, shares, shares * predicted, shares * actual.y)
    )
    expected, observed = expected / share, observed / share
    labels = tuple(str(number + 1) for number in range(len(filled)))
    kinds = _ROWS, _SHARE, _PREDICTED, _ACTUAL, _GAP
    figures = zip(rows, share, expected, observed, observed - expected, strict=True)
    lines = (list(map(Figure.of, kinds, line)) for line in figures)
    places = np.arange(len(filled), dtype=np.float64)
    series = (
        Series("Actual", places, observed, Mark.JOINED),
        Series("Predicted", places, expected, dash=1, colour=1),
    )
    return Ranked(
        SPEARMAN.of(spearman, "The predicted or the actual values are all the same."),
        metric_rows("bands", "Bands", "Band", zip(labels, lines, strict=True), _ABOUT),
        Chart("bands", _TITLE, Axis("Band", labels=labels), Axis("Mean"), series, help=_ABOUT),
    )


def _middle_ranks(values: Floats, shares: Floats) -> Floats:
    """From 0 to 1. Rounded, so that the scale of the weights cannot move a row's band."""
    _, place = np.unique(values, return_inverse=True)
    tied = np.bincount(place, shares)
    return np.asarray((tied.cumsum() - tied / 2).round(10)[place])
