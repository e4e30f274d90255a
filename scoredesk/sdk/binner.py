"""The base class of binners."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scoredesk.core.arrays import Floats
from scoredesk.core.limits import Trend
from scoredesk.sdk.options import Option
from scoredesk.sdk.problem import Problem

PROVEN = "proven optimal"


@dataclass(frozen=True)
class Proposal:
    """Cuts, with the trend that they keep and a few words on how good they are known to be."""

    cuts: Sequence[float] | Floats
    trend: Trend | None = None
    proof: str = ""


class Binner(ABC):
    """Proposes cuts for one variable. It may be called from several threads at once.

    Set `supervised` to False if it ignores the target, and so every limit but `max_bins`.
    """

    id: str
    name: str
    description: str = ""
    options: tuple[Option, ...] = ()
    supervised: bool = True

    @abstractmethod
    def propose(
        self, problem: Problem, /, *args: Any, **options: Any
    ) -> Sequence[float] | Floats | Proposal:
        """Return at most `problem.max_bins - 1` cuts; a value equal to a cut goes to its right.

        Each declared option arrives as a keyword. The problem has two or more values. The host
        sorts the cuts, drops those that divide nothing, and moves each to the shortest decimal
        that divides the same rows.
        """
