"""A WoE or mean that is decided rather than estimated: by hand, or by the project's fallbacks."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from scoredesk.core.bin_stats import BinStats
from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.named import Named
from scoredesk.core.target import Kind

FIGURE_NAMES = {Kind.BINARY: "WoE", Kind.CONTINUOUS: "mean"}


class SetTo(StrEnum):
    NUMBER = "number"
    NEUTRAL = "neutral"
    WORST = "worst"
    BIN = "bin"


@dataclass(frozen=True)
class Override:
    """What a bin's WoE or mean is set to: the `value`, or that of the bin numbered `like`."""

    bin: int
    to: SetTo
    value: float = 0.0
    like: int = 0
    reason: str = ""

    def __post_init__(self) -> None:
        if not math.isfinite(self.value):
            raise ScoreDeskError(f"A bin cannot be set to {self.value}: give a finite number.")

    def in_words(self, bins: Bins) -> str:
        """Reads after "set to"."""
        if self.to is SetTo.BIN:
            return f"that of {bins.label(self.like)}"
        if self.to is SetTo.NUMBER:
            return write_number(self.value)
        return "that of the worst bin" if self.to is SetTo.WORST else "neutral"

    def suits(self, before: Kind, after: Kind) -> bool:
        """Through a change of the target's kind: a WoE is no mean, and classes have neither."""
        return after in FIGURE_NAMES and (after is before or self.to is not SetTo.NUMBER)


class Fallback(Named, noun="fallback"):
    OWN = "own"
    NEUTRAL = "neutral"
    NEAREST = "nearest"
    WORST = "worst"

    @property
    def in_words(self) -> str:
        return {
            Fallback.OWN: "their own bin",
            Fallback.NEUTRAL: "neutral",
            Fallback.NEAREST: "the nearest in rate",
            Fallback.WORST: "the worst",
        }[self]


@dataclass(frozen=True)
class Fallbacks:
    """How a project scores the values that have a bin to themselves but little to go on.

    `thin` is for blanks and special codes under the min bin size, `blank` for blanks however
    many there are, and `unseen` for any bin without training rows.
    """

    thin: Fallback = Fallback.OWN
    blank: Fallback = Fallback.OWN
    unseen: Fallback = Fallback.OWN

    def for_bins(
        self, bins: Bins, tally: BinStats, thin: Collection[int], by_hand: Mapping[int, Override]
    ) -> dict[int, Override]:
        """What they set. Whatever was placed in a bin with others keeps that bin's figure."""
        weights, totals = tally.sums[:2]
        rates = {at: totals[at] / weight for at, weight in enumerate(weights) if weight > 0}
        # One that follows another bin could lead back to the bin that is to follow it.
        regular = [at for at in rates if at < bins.regular and followed(by_hand, at) == at]
        found = {}
        for at in range(bins.size):
            choice = self.unseen if at not in rates else self.thin if at in thin else Fallback.OWN
            blanks = at == bins.missing_bin >= bins.regular and _only_blanks(bins)
            if blanks and self._blank_rule_wins(choice, has_rows=at in rates):
                choice = self.blank
            if choice is Fallback.NEAREST and regular:
                # The best guess at the rate of a bin without rows is that of the whole sample.
                rate = rates.get(at, sum(totals) / sum(weights))
                _, nearest = min((abs(rates[other] - rate), other) for other in regular)
                found[at] = Override(at, SetTo.BIN, like=nearest)
            elif choice in (Fallback.NEUTRAL, Fallback.WORST):
                found[at] = Override(at, SetTo(choice.value))
        return found

    def _blank_rule_wins(self, other: Fallback, *, has_rows: bool) -> bool:
        """Blanks that training never had have no rate to be near, so they count as unseen."""
        if self.blank is Fallback.NEAREST and not has_rows:
            return other is Fallback.OWN
        return self.blank is not Fallback.OWN


NO_FALLBACKS = Fallbacks()


def _only_blanks(bins: Bins) -> bool:
    return bins.missing_bin not in bins.homes[: len(bins.special)]


def followed(overrides: Mapping[int, Override], start: int) -> int | None:
    """The bin at the end of a chain of bins that are each set like the next; None for a circle."""
    at = start
    for _ in range(len(overrides) + 1):
        if at not in overrides or overrides[at].to is not SetTo.BIN:
            return at
        at = overrides[at].like
    return None


def figures_used(estimated: BinStats, overrides: Mapping[int, Override]) -> tuple[float, ...]:
    """Each bin's WoE or mean. The worst is the lowest WoE, or highest mean, of a bin with rows.

    A bin that is set to the worst counts among those, so that this never makes it safer.
    """
    binary, used = estimated.kind is Kind.BINARY, estimated.encoding.tolist()
    for at, override in overrides.items():
        if override.to is SetTo.NUMBER:
            used[at] = override.value
        elif override.to is SetTo.NEUTRAL:
            used[at] = 0.0 if binary else estimated.overall_mean
    sources = {at: followed(overrides, at) for at in overrides}
    ends = [sources.get(at, at) for at, weight in enumerate(estimated.sums[0]) if weight > 0]
    worst = (min if binary else max)((used[at] for at in ends if at is not None), default=0.0)
    for at, override in overrides.items():
        if override.to is SetTo.WORST:
            used[at] = worst
    for at, source in sources.items():
        if source is not None:
            used[at] = used[source]
    return tuple(used)


def share_explained(tally: BinStats, estimated: BinStats) -> float:
    """How much of what the estimated figures explain of the target is left in those of `tally`."""

    def explained(stats: BinStats) -> float:
        centred = stats.encoding - stats.encoding @ stats.share
        spread = centred**2 @ stats.count
        varies = spread > 1e-20 * (stats.encoding**2 @ stats.count)
        return float((centred @ stats.matrix[1]) ** 2 / spread) if varies else 0.0

    before = explained(estimated)
    return min(explained(tally) / before, 1.0) if before else 1.0
