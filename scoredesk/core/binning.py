"""A variable's bins together with their totals and how they came about."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from scoredesk.core.bin_heirs import Heirs, find_heirs, unchanged_bins
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.fixed_points import FixedPoints
from scoredesk.core.limits import Method, Trend
from scoredesk.core.overrides import (
    FIGURE_NAMES,
    NO_FALLBACKS,
    Fallbacks,
    Override,
    SetTo,
    figures_used,
    share_explained,
)
from scoredesk.core.target import Kind
from scoredesk.core.thin_bins import fitted_to_luck, tempered, thin_bins


class Flag(StrEnum):
    EMPTY = "empty"
    SMALL = "small"
    THIN = "thin"
    FEW_EVENTS = "few events"
    PURE = "pure"
    AGAINST_TREND = "against trend"
    OVERRIDDEN = "set by hand"
    FALLBACK = "set by rule"


@dataclass(frozen=True)
class Adjustments:
    """What decides some bins' WoE or mean. `estimated` is `BinStats.used` without them."""

    overrides: tuple[Override, ...] = ()
    fallbacks: Fallbacks = NO_FALLBACKS
    estimated: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Binning:
    """`method` proposed the bins, keeping `trend` and `min_share`, with `proof` of how good
    they are. After a hand edit those limits only raise flags.

    `searched` is how many distinct values the cuts or groups were chosen among; 0 if unknown.
    `lucky` marks many small levels grouped by their own rates, whose strength is much chance.
    `lost` tells of the names and overrides that could not follow the last change of the bins.
    Bins that a joint fit found hold in `alone` those that the binner found for the variable alone.
    The tally is `rough` while a cut lies inside a step of the grid that the rows were counted on.
    """

    bins: Bins
    tally: BinStats
    method: Method
    trend: Trend
    min_share: float
    proof: str = ""
    notices: tuple[str, ...] = ()
    hand_edited: bool = False
    searched: int = 0
    lucky: bool = False
    adjustments: Adjustments | None = None
    lost: tuple[str, ...] = ()
    alone: "Binning | None" = None
    fixed: tuple[FixedPoints, ...] = ()
    rough: bool = False

    def __post_init__(self) -> None:
        size = self.bins.size
        if len(self.tally.sums[0]) != size:
            raise ScoreDeskError("The totals do not match the bins.")
        if not all(0 <= one.bin < size for one in self.fixed):
            raise ScoreDeskError("The fixed points do not match the bins.")
        if self.adjustments is not None:
            named = [at for one in self.overrides for at in (one.bin, one.like)]
            estimated = self.adjustments.estimated
            if not all(0 <= at < size for at in named) or (estimated and len(estimated) != size):
                raise ScoreDeskError("The overrides do not match the bins.")

    def __eq__(self, other: object) -> bool:
        """Equal bins may have other names, but a change of name is a change of the project."""
        if not isinstance(other, Binning) or self.bins.names != other.bins.names:
            return False
        return all(getattr(self, one.name) == getattr(other, one.name) for one in fields(self))

    @property
    def overrides(self) -> tuple[Override, ...]:
        """Those set by hand, in the order of their bins."""
        return self.adjustments.overrides if self.adjustments else ()

    @property
    def fallbacks(self) -> Fallbacks:
        return self.adjustments.fallbacks if self.adjustments else NO_FALLBACKS

    @property
    def hand_set(self) -> bool:
        """Whether the analyst has decided anything that a model would take from these bins."""
        return self.hand_edited or bool(self.overrides or self.fixed)

    @property
    def hand_work(self) -> bool:
        """Whether binning afresh could undo something that the analyst did, if only a name."""
        return self.hand_edited or self._is_marked

    @property
    def estimated(self) -> BinStats:
        """The `tally` without any override or fallback."""
        if self.adjustments is None:
            return self.tally
        return replace(self.tally, used=self.adjustments.estimated)

    @cached_property
    def decided(self) -> dict[int, Override]:
        """By bin number, every override in force: the analyst's, and else the fallbacks'."""
        if self.adjustments is None or self.tally.kind is Kind.MULTICLASS:
            return {}
        thin = thin_bins(self.tally, self.bins.regular, self.min_share)
        by_hand = {one.bin: one for one in self.overrides}
        return self.fallbacks.for_bins(self.bins, self.tally, thin, by_hand) | by_hand

    @property
    def share_kept(self) -> float:
        """How much of the bins' strength is left by the overrides and fallbacks: from 0 to 1."""
        if not any(self.tally.sums[0][at] for at in self.decided):
            return 1.0
        return share_explained(self.tally, self.estimated)

    def adjusted(self, overrides: Iterable[Override], fallbacks: Fallbacks) -> "Binning":
        """With these in place of its own. It needs no rows."""
        estimated, ordered = self.estimated, tuple(sorted(overrides, key=lambda one: one.bin))
        if not ordered and fallbacks == NO_FALLBACKS:
            return replace(self, tally=estimated, adjustments=None) if self.adjustments else self
        adjustments = Adjustments(ordered, fallbacks, estimated.used)
        plain = replace(self, tally=estimated, adjustments=adjustments)
        used = figures_used(estimated, plain.decided) if plain.decided else None
        if used is None or used == tuple(estimated.encoding.tolist()):
            return plain
        return replace(plain, tally=replace(estimated, used=used))

    def recounted(self, bins: Bins, totals: CumulativeCounts) -> "Binning":
        """Under the same limits, with other bins or on other rows.

        The names and overrides follow their bins, whatever names `bins` come with.
        """
        if (bins.whole, bins.from_zero) != (totals.whole_numbers, totals.from_zero):
            bins = replace(bins, whole=totals.whole_numbers, from_zero=totals.from_zero)
        bins = bins.named(())
        lucky = fitted_to_luck(totals, bins)
        tally = tempered(totals, bins, self.min_share, lucky=lucky)
        rough = not totals.counts_exactly(bins.cuts)
        counted = replace(
            self,
            bins=bins,
            tally=tally,
            lucky=lucky,
            rough=rough,
            adjustments=None,
            lost=(),
            fixed=(),
        )
        if self._is_marked:
            heirs = find_heirs(self.bins, self.tally.sums[0], bins, totals)
            counted = counted._inheriting(self, heirs, (*self.overrides, *self.fixed))
        return counted.adjusted(counted.overrides, self.fallbacks).with_trend_settled()

    def in_place_of(self, old: "Binning | None", *, keep_overrides: bool = True) -> "Binning":
        """Bins found afresh. Those that are as they were keep their names and overrides."""
        if old is None or not old._is_marked or self._is_marked or self.lost:
            return self
        offered = old.overrides if keep_overrides else ()
        return self._inheriting(old, unchanged_bins(old.bins, self.bins), offered)

    def for_another_target(self) -> "Binning":
        """Without the WoE, means and points that were typed as numbers."""
        if not any(one.to is SetTo.NUMBER for one in (*self.overrides, *self.fixed)):
            return self
        offered = [one for one in self.overrides if one.to is not SetTo.NUMBER]
        return self._inheriting(self, unchanged_bins(self.bins, self.bins), offered)

    @property
    def _is_marked(self) -> bool:
        return bool(self.bins.names or self.overrides or self.fixed)

    def _inheriting(self, old: "Binning", heirs: Heirs, offered: Collection[Override]) -> "Binning":
        """With the names of `old`, and those of its overrides and fixed points that are offered."""
        before, after = old.tally.kind, self.tally.kind
        usable = [one for one in offered if one.suits(before, after)]
        overrides, gone = heirs.overrides(old.overrides, usable)
        fixed, freed = heirs.overrides(old.fixed, usable)
        bins = self.bins.named(heirs.names())
        lost = (
            *(
                f"The {FIGURE_NAMES[before]} of {old.bins.label(one.bin)} is no longer set by hand "
                f"to {one.in_words(old.bins)}."
                for one in gone
            ),
            *(f"The points of {old.bins.label(one.bin)} are no longer fixed." for one in freed),
            *(
                f"No bin is named {name!r} any more."
                for name in old.bins.names
                if name and name not in bins.names
            ),
        )
        marked = replace(self, bins=bins, fixed=tuple(fixed), lost=lost)
        return marked.adjusted(overrides, self.fallbacks)

    def edited(self, bins: Bins, totals: CumulativeCounts) -> "Binning":
        """The analyst, like a binner, has looked at the rows in choosing among all the values."""
        counted, searched = self.recounted(bins, totals), len(totals.values)
        return replace(
            counted, proof="", notices=totals.notices, hand_edited=True, searched=searched
        )

    def with_trend_settled(self) -> "Binning":
        """Bins that only rise or only fall have that trend, unless the opposite was asked for."""
        asked, shape = self.method.limits.trend, self.shape
        trend = asked if asked.directions and self.trend.directions else self.trend
        if trend.directions and shape in (Trend.ASCENDING, Trend.DESCENDING):
            opposite = asked in (Trend.ASCENDING, Trend.DESCENDING) and asked is not shape
            trend = trend if opposite else shape
        return self if trend is self.trend else replace(self, trend=trend)

    @property
    def shape(self) -> Trend:
        """The trend that the bins' rates or means really have; `NONE` if they have none."""
        if self.tally.kind is Kind.MULTICLASS or not self.bins.in_order:
            return Trend.NONE
        weights, totals = (line[: self.bins.regular] for line in self.tally.sums[:2])
        means = [total / weight for weight, total in zip(weights, totals, strict=True) if weight]
        return Trend.of(
            [1 if right > left else -1 for left, right in pairwise(means) if left != right]
        )

    @property
    def occupied(self) -> list[int]:
        """Every interval or group, and the other bins that hold rows."""
        return [i for i, count in enumerate(self.tally.count) if count or i < self.bins.regular]

    @property
    def listed(self) -> list[int]:
        """The bins worth listing: those `occupied`, and any other that is named or decided."""
        named = (at for at, name in enumerate(self.bins.names) if name)
        return sorted({*self.occupied, *self.decided, *named})

    @property
    def flags(self) -> list[tuple[Flag, ...]]:
        """What is wrong with each bin, and whether its WoE or mean is decided for it."""
        tally = self.tally
        filled = tally.count > 0
        regular = np.arange(len(filled)) < self.bins.regular
        few_events = tally.row_counts[min(1, len(tally.row_counts) - 1)] < (
            self.method.limits.min_events if tally.kind is Kind.BINARY else -np.inf
        )
        raised = {
            Flag.EMPTY: regular & ~filled,
            Flag.SMALL: regular & filled & (tally.share < self.min_share * (1 - 1e-9)),
            Flag.THIN: np.isin(
                np.arange(len(filled)), thin_bins(tally, self.bins.regular, self.min_share)
            ),
            Flag.FEW_EVENTS: regular & filled & few_events & ~tally.pure,
            Flag.PURE: tally.pure,
            Flag.AGAINST_TREND: np.isin(np.arange(len(filled)), self._against_trend()),
        }
        flags = [tuple(flag for flag in raised if raised[flag][i]) for i in range(len(filled))]
        for at, override in self.decided.items():
            flags[at] += (Flag.OVERRIDDEN if override in self.overrides else Flag.FALLBACK,)
        return flags

    def _against_trend(self) -> list[int]:
        filled = np.flatnonzero(self.tally.count[: self.bins.regular])
        if self.trend.directions is None or not self.bins.in_order or len(filled) < 2:
            return []
        first, last = self.trend.directions
        means = self.tally.mean[filled]
        turn = np.argmax(first * means)
        wanted = np.where(np.arange(len(filled) - 1) < turn, first, last)
        return [int(index) for index in filled[1:][wanted * np.diff(means) < 0]]
