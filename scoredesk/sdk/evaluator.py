"""The base class of evaluators."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from scoredesk.core.bin_stats import STRENGTH_NAMES, BinStats
from scoredesk.core.target import Kind
from scoredesk.sdk.bin_view import BinChart, BinView
from scoredesk.sdk.evaluation import Evaluation, Predictions
from scoredesk.sdk.figures import Column, Metric
from scoredesk.sdk.options import Option


class Evaluator(ABC):
    """Describes results for one kind of target. It returns data, and the host draws it.

    `test_name` titles the table of what `paired_test` returns.
    """

    id: str
    name: str
    kind: Kind
    description: str = ""
    options: tuple[Option, ...] = ()
    test_name: str = "Paired test"

    @abstractmethod
    def evaluate(self, predictions: Predictions, /, *args: Any, **options: Any) -> Evaluation:
        """Judge one set of predictions. Each of `options` arrives checked, as a keyword."""

    def paired_test(self, first: Predictions, second: Predictions) -> tuple[Metric, ...]:
        """Whether two models differ on the same rows. By default there is no test."""
        return ()

    def describe_bins(self, tally: BinStats, classes: Sequence[str]) -> BinView:
        """Describe one variable's bins. This runs at every step of a drag, so keep it quick."""
        name = STRENGTH_NAMES[tally.kind]
        part = Column("strength", name, tally.contribution)
        return BinView(
            (part,), (Metric("strength", name, tally.strength),), (BinChart(name, (part,), 0.0),)
        )
