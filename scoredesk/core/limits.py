"""The limits that automatic bins keep."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from numbers import Integral, Real

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.named import Named
from scoredesk.core.target import Kind

DEFAULT_MAX_BINS = 8
MOST_BINS = 1000
# Unless the most bins is given, a further bin must add this much, on the scale of a chi-square.
BIN_PRICE = 1.0
# Several classes have no trend to hold the cuts back: they pay this, and 1 more for each class.
CLASSES_BIN_PRICE = 6.0

OptionValue = bool | int | float | str


class Trend(Named, noun="trend"):
    """The shape of the event rate, or the target's mean, from bin to bin."""

    AUTO = "auto"
    MONOTONIC = "monotonic"
    ASCENDING = "ascending"
    DESCENDING = "descending"
    PEAK = "peak"
    VALLEY = "valley"
    NONE = "none"

    @property
    def directions(self) -> tuple[int, int] | None:
        """For a definite shape, whether it rises (1) or falls (-1) at first and at last."""
        return _DIRECTIONS.get(self)

    @staticmethod
    def of(steps: Sequence[int]) -> "Trend":
        """The definite shape of these rises (1) and falls (-1), or `NONE`."""
        turns = [step for step, _ in groupby(steps)]
        return _SHAPES[turns[0], turns[-1]] if 1 <= len(turns) <= 2 else Trend.NONE

    def allows(self, steps: Sequence[int]) -> bool:
        """Whether rises (1), falls (-1) and ties (0) between bins make this definite shape.

        A peak or a valley may lack either of its sides.
        """
        if self.directions is None:
            return True
        first, last = self.directions
        return [step for step, _ in groupby(steps)] in ([], [first], [last], [first, last])


_DIRECTIONS = {
    Trend.ASCENDING: (1, 1),
    Trend.DESCENDING: (-1, -1),
    Trend.PEAK: (1, -1),
    Trend.VALLEY: (-1, 1),
}
_SHAPES = {directions: trend for trend, directions in _DIRECTIONS.items()}


@dataclass(frozen=True)
class Limits:
    """None leaves a limit to its default.

    `max_bins` counts intervals or groups, not the missing and special bins. `min_share` is a
    share of the whole training sample, by weight. `min_events` counts rows. Neighbours must
    differ by `min_gap` in WoE, or in the target's mean, with a p-value of at most `max_p_value`.
    """

    max_bins: int | None = None
    min_share: float | None = None
    min_events: int = 1
    trend: Trend = Trend.AUTO
    min_gap: float | None = None
    max_p_value: float | None = None

    def __post_init__(self) -> None:
        bins, share, events = self.max_bins, self.min_share, self.min_events
        if bins is not None and not (isinstance(bins, Integral) and 1 <= bins <= MOST_BINS):
            raise ScoreDeskError(
                f"Max bins must be a whole number from 1 to {MOST_BINS}, not {bins!r}."
            )
        if share is not None and not (isinstance(share, Real) and 0 <= share <= 1):
            raise ScoreDeskError(f"Min bin size must be from 0 to 1 (0.05 for 5%), not {share!r}.")
        if not (isinstance(events, Integral) and events >= 1):
            raise ScoreDeskError(f"Min events must be a whole number of 1 or more, not {events!r}.")
        gap, p_value = self.min_gap, self.max_p_value
        if gap is not None and not (isinstance(gap, Real) and 0 <= gap < math.inf):
            raise ScoreDeskError(f"Min WoE gap must be a number of 0 or more, not {gap!r}.")
        if p_value is not None and not (isinstance(p_value, Real) and 0 < p_value <= 1):
            raise ScoreDeskError(f"Max p-value must be above 0 and at most 1, not {p_value!r}.")

    @property
    def all_given(self) -> bool:
        """Whether exactly these limits apply, with no short cuts and no shrinking of levels."""
        return None not in (self.max_bins, self.min_share) and self.trend is not Trend.AUTO


@dataclass(frozen=True)
class Method:
    """A binner, its limits and its own options."""

    binner: str = "dp"
    limits: Limits = Limits()
    options: dict[str, OptionValue] = field(default_factory=dict)

    def for_kind(self, kind: Kind | None) -> "Method":
        """Several classes have no one rate to keep a trend or a gap."""
        if kind is not Kind.MULTICLASS:
            return self
        return replace(self, limits=replace(self.limits, trend=Trend.AUTO, min_gap=None))


def default_min_share(rarer_class_rows: float) -> float:
    """Enough for about 40 rows of the rarer class in an average bin, kept within 1% to 5%."""
    return min(max(40 / rarer_class_rows, 0.01), 0.05)
