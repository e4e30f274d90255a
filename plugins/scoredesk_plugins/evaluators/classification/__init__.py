"""The evaluator for binary targets."""

from collections.abc import Sequence
from typing import Any

from scoredesk.sdk import (
    BinView,
    Evaluation,
    Evaluator,
    Kind,
    Metric,
    Option,
    Predictions,
    Tally,
    hookimpl,
)
from scoredesk_plugins.evaluators.classification.bins import describe_bins
from scoredesk_plugins.evaluators.classification.decisions import Cells
from scoredesk_plugins.evaluators.classification.delong import delong_test
from scoredesk_plugins.evaluators.classification.judge import judge


class ClassificationEvaluator(Evaluator):
    id = "classification"
    name = "Classification"
    kind = Kind.BINARY
    description = "AUC, Gini, KS, the confusion matrix and their charts, for a binary target."
    test_name = "DeLong's test"
    options = (
        Option("beta", 1.0, "Beta", "F-beta weighs recall this many times precision.", 0.001, 1000),
        Option("tp_value", 0.0, "Event flagged", "The profit from a true positive."),
        Option("fn_value", -5.0, "Event passed", "The profit from a false negative."),
        Option("fp_value", 0.0, "Non-event flagged", "The profit from a false positive."),
        Option("tn_value", 1.0, "Non-event passed", "The profit from a true negative."),
    )

    def evaluate(self, predictions: Predictions, **options: Any) -> Evaluation:
        values = Cells(*(options[f"{cell}_value"] for cell in Cells._fields))
        return judge(predictions, options["beta"], values)

    def paired_test(self, first: Predictions, second: Predictions) -> tuple[Metric, ...]:
        return delong_test(first, second)

    def describe_bins(self, tally: Tally, classes: Sequence[str]) -> BinView:
        return describe_bins(tally)


@hookimpl
def scoredesk_evaluators() -> list[Evaluator]:
    return [ClassificationEvaluator()]
