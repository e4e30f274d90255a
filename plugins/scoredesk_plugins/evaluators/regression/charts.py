"""Charts of predicted values that stay readable, and quick, at any number of rows."""

import numpy as np

from scoredesk.sdk import Axis, Chart, Floats, Ints, Mark, Outcome, Series, Style

_MOST_POINTS = 3000
_CELLS = 100
_BARS = 50


def regression_charts(actual: Outcome, predicted: Floats) -> tuple[Chart, ...]:
    residuals, weights = actual.y - predicted, actual.weights
    both = np.array([min(actual.y.min(), predicted.min()), max(actual.y.max(), predicted.max())])
    across = np.array([predicted.min(), predicted.max()])
    darker = "A darker point stands for more rows."
    return (
        Chart(
            "predicted",
            "Predicted against actual",
            Axis("Actual"),
            Axis("Predicted"),
            (_cloud(actual.y, predicted, weights), Series("Exact", both, both, colour=None)),
            help=f"Exact predictions lie on the diagonal. {darker}",
        ),
        Chart(
            "residuals",
            "Residuals",
            Axis("Predicted"),
            Axis("Residual (actual − predicted)"),
            (
                _cloud(predicted, residuals, weights),
                Series("Exact", across, np.zeros(2), colour=None),
            ),
            help=f"A curve or a funnel shows what the model misses. {darker}",
        ),
        Chart(
            "residual_distribution",
            "Distribution of residuals",
            Axis("Residual (actual − predicted)"),
            Axis("Share of the rows", Style.PERCENT),
            (_histogram(residuals, weights),),
            help="A fair model's residuals centre on zero.",
        ),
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
