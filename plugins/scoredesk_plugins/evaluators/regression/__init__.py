"""The evaluator for a continuous target."""

from collections.abc import Sequence

from scoredesk.sdk import BinView, Evaluator, Kind, Tally, hookimpl
from scoredesk_plugins.evaluators.regression.bins import describe_bins


class RegressionEvaluator(Evaluator):
    id = "regression"
    name = "Regression"
    kind = Kind.CONTINUOUS

    def describe_bins(self, tally: Tally, classes: Sequence[str]) -> BinView:
        return describe_bins(tally)


@hookimpl
def scoredesk_evaluators() -> list[Evaluator]:
    return [RegressionEvaluator()]
