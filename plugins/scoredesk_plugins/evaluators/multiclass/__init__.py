"""The evaluator for several classes."""

from collections.abc import Sequence
from typing import Any

from scoredesk.sdk import BinStats, BinView, Evaluation, Evaluator, Kind, Predictions, hookimpl
from scoredesk_plugins.evaluators.multiclass.bins import describe_bins
from scoredesk_plugins.evaluators.multiclass.metrics import evaluate


class MulticlassEvaluator(Evaluator):
    id = "multiclass"
    name = "Multiclass"
    kind = Kind.MULTICLASS
    description = "The confusion heat map, F1 by class and overall, and one-against-rest ROC."

    def evaluate(self, predictions: Predictions, **options: Any) -> Evaluation:
        return evaluate(predictions)

    def describe_bins(self, tally: BinStats, classes: Sequence[str]) -> BinView:
        return describe_bins(tally, classes)


@hookimpl
def scoredesk_evaluators() -> list[Evaluator]:
    return [MulticlassEvaluator()]
