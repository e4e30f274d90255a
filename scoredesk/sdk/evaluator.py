"""The base class of evaluators."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from scoredesk.core.tally import Tally
from scoredesk.core.target import Kind
from scoredesk.sdk.bin_view import BinView


class Evaluator(ABC):
    """Describes results for one kind of target. It returns data, and the host draws it."""

    id: str
    name: str
    kind: Kind
    description: str = ""

    @abstractmethod
    def describe_bins(self, tally: Tally, classes: Sequence[str]) -> BinView:
        """Describe one variable's bins. This runs at every step of a drag, so keep it quick."""
