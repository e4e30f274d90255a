"""The evaluator for several classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scoredesk.sdk import (
    BinStats,
    BinView,
    Evaluation,
    Evaluator,
    Floats,
    Kind,
    Metric,
    Predictions,
    hookimpl,
)
from scoredesk_plugins.evaluators.multiclass.bins import describe_bins
from scoredesk_plugins.evaluators.multiclass.metrics import evaluate
from scoredesk_plugins.evaluators.paired import paired_means


class MulticlassEvaluator(Evaluator):
    id = "multiclass"
    name = "Multiclass"
    kind = Kind.MULTICLASS
    description = "The confusion heat map, F1 by class and overall, and one-against-rest ROC."
    test_name = "The paired test of accuracy"

    def evaluate(self, predictions: Predictions, **options: Any) -> Evaluation:
        return evaluate(predictions)

    def paired_test(self, first: Predictions, second: Predictions) -> tuple[Metric, ...]:
        return paired_means(_right(first) - _right(second), first.actual, "Accuracy")

    def describe_bins(self, tally: BinStats, classes: Sequence[str]) -> BinView:
        return describe_bins(tally, classes)


def _right(predictions: Predictions) -> Floats:
    predicted = predictions.predicted
    chosen = predicted.argmax(axis=1) if predicted.ndim == 2 else predicted
    return np.asarray(chosen == predictions.actual.y, dtype=np.float64)


@hookimpl
def scoredesk_evaluators() -> list[Evaluator]:
    return [MulticlassEvaluator()]
