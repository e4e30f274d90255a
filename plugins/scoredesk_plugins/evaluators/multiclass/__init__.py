"""The evaluator for several classes."""

from collections.abc import Sequence

from scoredesk.sdk import BinView, Evaluator, Kind, Tally, hookimpl
from scoredesk_plugins.evaluators.multiclass.bins import describe_bins


class MulticlassEvaluator(Evaluator):
    id = "multiclass"
    name = "Multiclass"
    kind = Kind.MULTICLASS

    def describe_bins(self, tally: Tally, classes: Sequence[str]) -> BinView:
        return describe_bins(tally, classes)


@hookimpl
def scoredesk_evaluators() -> list[Evaluator]:
    return [MulticlassEvaluator()]
