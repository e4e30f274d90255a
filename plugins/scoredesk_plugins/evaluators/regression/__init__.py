"""The evaluator for a continuous target."""

from collections.abc import Sequence
from typing import Any

from scoredesk.sdk import (
    BinStats,
    BinView,
    Evaluation,
    Evaluator,
    Kind,
    Metric,
    Predictions,
    hookimpl,
)
from scoredesk_plugins.evaluators.paired import paired_means
from scoredesk_plugins.evaluators.regression.bins import describe_bins
from scoredesk_plugins.evaluators.regression.metrics import evaluate


class RegressionEvaluator(Evaluator):
    id = "regression"
    name = "Regression"
    kind = Kind.CONTINUOUS
    description = "Errors, R², AIC and BIC, ranks, predicted against actual, and residuals."
    test_name = "The paired test of squared errors"

    def evaluate(self, predictions: Predictions, **options: Any) -> Evaluation:
        return evaluate(predictions)

    def paired_test(self, first: Predictions, second: Predictions) -> tuple[Metric, ...]:
        one, other = ((p.actual.y - p.predicted) ** 2 for p in (first, second))
        return paired_means(one - other, first.actual, "MSE")

    def describe_bins(self, tally: BinStats, classes: Sequence[str]) -> BinView:
        return describe_bins(tally)


@hookimpl
def scoredesk_evaluators() -> list[Evaluator]:
    return [RegressionEvaluator()]
