"""Judging predicted values."""

import math

import numpy as np

from scoredesk.sdk import Evaluation, Figure, Floats, Metric, Outcome, Predictions, Style
from scoredesk_plugins.evaluators.regression.charts import regression_charts
from scoredesk_plugins.evaluators.regression.ranks import ranked

R2 = Figure("r2", "R²", help="1 − SSE / SST. It is negative for predictions worse than the mean.")
ADJUSTED_R2 = Figure("adjusted_r2", "Adjusted R²", help="R², less a charge for each predictor.")
MAE = Figure("mae", "MAE", Style.AMOUNT, "The mean absolute error.")
MSE = Figure("mse", "MSE", Style.AMOUNT, "The mean squared error.")
RMSE = Figure("rmse", "RMSE", Style.AMOUNT, "The root of the mean squared error.")
AIC = Figure("aic", "AIC", Style.AMOUNT, "−2 ln L + 2(P + 1), for P predictors. Lower is better.")
BIC = Figure("bic", "BIC", Style.AMOUNT, "−2 ln L + (P + 1) ln N. Lower is better.")
SST = Figure("sst", "SST", Style.AMOUNT, "The actual values' sum of squares around their mean.")
SSR = Figure("ssr", "SSR", Style.AMOUNT, "The predictions' sum of squares around the actual mean.")
SSE = Figure("sse", "SSE", Style.AMOUNT, "The sum of squared errors.")

_CONSTANT = "The actual values are all the same."


def evaluate(predictions: Predictions) -> Evaluation:
    actual, known = predictions.actual, predictions.known
    metrics = _metrics(actual, predictions.predicted, predictions.predictors)
    r2 = metrics[0].value
    notices = []
    if r2 is None:
        notices.append(f"{_CONSTANT} R² is undefined.")
    elif r2 < -1e-12:
        notices.append("R² is negative: these rows' own mean would predict them better.")
    charts, outliers = regression_charts(actual, predictions.predicted)
    if outliers:
        notices.append(f'Far rows are drawn only on the charts "with outliers": {outliers:,}.')
    ranks = ranked(actual, predictions.predicted)
    return Evaluation(
        (*metrics, ranks.spearman),
        (*charts, ranks.chart),
        (ranks.table,),
        headline=("r2", "rmse", "mae", "spearman"),
        baselines={
            "mean": _metrics(actual, known.mean, 0),
            "median": _metrics(actual, _median(known), 0),
        },
        notices=tuple(notices),
    )


def _median(outcome: Outcome) -> float:
    """With weights, the middle of the values that have half the weight on each side."""
    if outcome.weights is None:
        return float(np.median(outcome.y))
    order = np.argsort(outcome.y)
    running = np.cumsum(outcome.weights[order])
    middle = running.searchsorted(running[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12]))
    return float(outcome.y[order[middle]].mean())


def _metrics(
    actual: Outcome, predicted: Floats | float, predictors: int | None
) -> tuple[Metric, ...]:
    y, rows = actual.y, actual.size

    def mean(values: Floats | float) -> float:
        return float(np.average(np.broadcast_to(values, len(y)), weights=actual.weights))

    # The mean of equal values can round away from them, which would leave a false variance.
    centre = actual.mean if y.min() < y.max() else float(y[0])
    errors = y - predicted
    mse, variance = mean(errors**2), mean((y - centre) ** 2)
    r2 = 1 - mse / variance if variance else math.nan

    terms = math.nan if predictors is None else predictors + 1
    # Unequal weights let a fit follow a few heavy rows, so it is charged as on fewer rows.
    size = rows if actual.effective_rows is None else round(actual.effective_rows[0], 9)
    adjusted = 1 - (1 - r2) * (size - 1) / (size - terms) if size > terms else math.nan
    deviance = size * (math.log(2 * math.pi * mse) + 1) if mse else math.nan
    unknown = "The number of predictors is not known." if predictors is None else ""
    too_few = "There are too few rows for so many predictors." if variance else _CONSTANT
    exact = "The predictions are exact, so the likelihood has no bound."
    return (
        R2.of(r2, _CONSTANT),
        ADJUSTED_R2.of(adjusted, unknown or too_few),
        MAE.of(mean(np.abs(errors))),
        RMSE.of(math.sqrt(mse)),
        MSE.of(mse),
        AIC.of(deviance + 2 * terms, unknown or exact),
        BIC.of(deviance + math.log(size) * terms, unknown or exact),
        SST.of(rows * variance),
        SSR.of(rows * mean((predicted - centre) ** 2)),
        SSE.of(rows * mse),
    )
