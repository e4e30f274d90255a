"""The evaluator for binary targets."""

from collections.abc import Sequence
from typing import Any

from scoredesk.sdk import (
    BinStats,
    BinView,
    Evaluation,
    Evaluator,
    Kind,
    Metric,
    Option,
    Payoff,
    Predictions,
    hookimpl,
)
from scoredesk_plugins.evaluators.classification.bins import describe_bins
from scoredesk_plugins.evaluators.classification.decisions import Cells
from scoredesk_plugins.evaluators.classification.delong import delong_test
from scoredesk_plugins.evaluators.classification.metrics import evaluate


class ClassificationEvaluator(Evaluator):
    id = "classification"
    name = "Classification"
    kind = Kind.BINARY
    description = "AUC, Gini, KS, the confusion matrix and their charts, for a binary target."
    test_name = "DeLong's test"
    options = (
        Option("beta", 1.0, "Beta", "F-beta weighs recall this many times precision.", 0.001, 1000),
        Option("tp_value", 0.0, "Profit per TP", "A true positive: an event that is flagged."),
        Option(
            "fn_value",
            -5.0,
            "Profit per FN",
            "A false negative: an event that is passed.",
            payoff=Payoff.APPROVED_BAD,
        ),
        Option("fp_value", 0.0, "Profit per FP", "A false positive: a non-event that is flagged."),
        Option(
            "tn_value",
            1.0,
            "Profit per TN",
            "A true negative: a non-event that is passed.",
            payoff=Payoff.APPROVED_GOOD,
        ),
    )

    def evaluate(self, predictions: Predictions, **options: Any) -> Evaluation:
        values = Cells(*(options[f"{cell}_value"] for cell in Cells._fields))
        return evaluate(predictions, options["beta"], values)

    def paired_test(self, first: Predictions, second: Predictions) -> tuple[Metric, ...]:
        return delong_test(first, second)

    def describe_bins(self, tally: BinStats, classes: Sequence[str]) -> BinView:
        return describe_bins(tally)


@hookimpl
def scoredesk_evaluators() -> list[Evaluator]:
    return [ClassificationEvaluator()]
