"""The evaluator for a continuous target."""

from collections.abc import Sequence
from typing import Any

from scoredesk.sdk import BinStats, BinView, Evaluation, Evaluator, Kind, Predictions, hookimpl
from scoredesk_plugins.evaluators.regression.bins import describe_bins
from scoredesk_plugins.evaluators.regression.metrics import evaluate


class RegressionEvaluator(Evaluator):
    id = "regression"
    name = "Regression"
    kind = Kind.CONTINUOUS
    description = "Errors, R², AIC and BIC, predicted against actual, and residuals."

    def evaluate(self, predictions: Predictions, **options: Any) -> Evaluation:
        return evaluate(predictions)

    def describe_bins(self, tally: BinStats, classes: Sequence[str]) -> BinView:
        return describe_bins(tally)


@hookimpl
def scoredesk_evaluators() -> list[Evaluator]:
    return [RegressionEvaluator()]
