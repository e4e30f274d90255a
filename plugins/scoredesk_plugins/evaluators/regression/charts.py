"""Charts of predicted values that stay readable, and quick, at any number of rows."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scoredesk.sdk import Axis, Chart, Floats, Ints, Mark, Outcome, Series, Style

_MOST_POINTS = 3000
_CELLS = 100
_BARS = 50
# The share of rows at each end that may lie out of the bulk, and how many times its width they
# may stretch a chart before they get charts of their own.
_TAIL, _MOST_STRETCH = 0.001, 3

_RESIDUAL = Axis("Residual (actual − predicted)")
_FULLER = "A fuller point stands for more rows."


def regression_charts(actual: Outcome, predicted: Floats) -> tuple[tuple[Chart, ...], int]:
    """The charts, and how many outlying rows appear only on those titled "with outliers"."""
    residuals = actual.y - predicted
    every = _clouds(actual, predicted)
    near = _near(actual.y, actual) & _near(predicted, actual) & _near(residuals, actual)
    if near.all():
        return (*every, _distribution(residuals, actual.weights)), 0
    rows = np.flatnonzero(near)
    bulk = actual.take(rows)
    whole = (replace(c, key=f"{c.key}_all", title=f"{c.title}, with outliers") for c in every)
    charts = *_clouds(bulk, predicted[rows]), _distribution(residuals[rows], bulk.weights), *whole
    return charts, actual.rows_in(~near)


def _near(values: Floats, actual: Outcome) -> NDArray[np.bool_]:
    """Which values to chart so that a few far ones do not squeeze the many into a corner."""
    if actual.counts is None:
        low, high = np.quantile(values, [_TAIL, 1 - _TAIL])
    else:
        ends = [_TAIL, 1 - _TAIL]
        low, high = np.quantile(values, ends, method="inverted_cdf", weights=actual.counts)
    width = high - low
    if actual.size <= _MOST_POINTS or not 0 < _MOST_STRETCH * width < np.ptp(values):
        return np.ones(len(values), dtype=bool)
    return np.asarray((values >= low - width / 4) & (values <= high + width / 4))


def _clouds(actual: Outcome, predicted: Floats) -> tuple[Chart, Chart]:
    across = np.array([predicted.min(), predicted.max()])
    against = _cloud(actual.y, predicted, actual.weights)
    residuals = _cloud(predicted, actual.y - predicted, actual.weights)
    return (
        Chart(
            "predicted",
            "Predicted against actual",
            Axis("Actual"),
            Axis("Predicted"),
            (against, Series("Exact", across, across, colour=None)),
            help=f"Exact predictions lie on the diagonal. {_FULLER}",
        ),
        Chart(
            "residuals",
            "Residuals",
            Axis("Predicted"),
            _RESIDUAL,
            (residuals, Series("Exact", across, np.zeros(2), colour=None)),
            help=f"A curve or a funnel shows what the model misses. {_FULLER}",
        ),
    )


def _distribution(residuals: Floats, weights: Floats | None) -> Chart:
    return Chart(
        "residual_distribution",
        "Distribution of residuals",
        _RESIDUAL,
        Axis("Share of the rows", Style.PERCENT),
        (_histogram(residuals, weights),),
        help="A fair model's residuals centre on zero.",
    )


def _steps(values: Floats, steps: int) -> tuple[Ints, Floats]:
    """Which of some equal steps each value is in, and the steps' edges."""
    low, high = values.min(), values.max()
    width = high - low or abs(low) / 10 or 1.0
    found = np.minimum(((values - low) / width * steps).astype(np.int64), steps - 1)
    return found, low + width * np.linspace(0, 1, steps + 1)


def _cloud(x: Floats, y: Floats, weights: Floats | None) -> Series:
    """Many rows become one point in each cell of a grid, at their mean: outliers stay in place."""
    if len(x) <= _MOST_POINTS:
        return Series("Rows", x, y, Mark.POINTS, counts=weights)
    cells = _steps(x, _CELLS)[0] * _CELLS + _steps(y, _CELLS)[0]
    counts = np.bincount(cells, weights).astype(np.float64)
    filled = counts > 0
    sums = (np.bincount(cells, v if weights is None else v * weights) for v in (x, y))
    x, y = (total[filled] / counts[filled] for total in sums)
    return Series("Rows", x, y, Mark.POINTS, counts=counts[filled])


def _histogram(values: Floats, weights: Floats | None) -> Series:
    found, edges = _steps(values, _BARS)
    counts = np.bincount(found, weights, _BARS)
    heights = np.pad(np.repeat(counts / counts.sum(), 2), 1)
    return Series("Rows", np.repeat(edges, 2), heights, Mark.AREA)
