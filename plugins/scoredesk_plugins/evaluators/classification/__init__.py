"""The evaluator for binary targets."""

from collections.abc import Sequence

from scoredesk.sdk import BinView, Evaluator, Kind, Tally, hookimpl
from scoredesk_plugins.evaluators.classification.bins import describe_bins


class ClassificationEvaluator(Evaluator):
    id = "classification"
    name = "Classification"
    kind = Kind.BINARY

    def describe_bins(self, tally: Tally, classes: Sequence[str]) -> BinView:
        return describe_bins(tally)


@hookimpl
def scoredesk_evaluators() -> list[Evaluator]:
    return [ClassificationEvaluator()]
