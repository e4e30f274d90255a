"""A variable's bins together with their totals and how they came about."""

from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

import numpy as np

from scoredesk.core.bin_stats import BinStats
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Method, Trend
from scoredesk.core.target import Kind
from scoredesk.core.thin_bins import fitted_to_luck, tempered, thin_bins


class Flag(StrEnum):
    EMPTY = "empty"
    SMALL = "small"
    THIN = "thin"
    FEW_EVENTS = "few events"
    PURE = "pure"
    AGAINST_TREND = "against trend"


@dataclass(frozen=True)
class Binning:
    """`method` proposed the bins, keeping `trend` and `min_share`, with `proof` of how good
    they are. After a hand edit those limits only raise flags.

    `searched` is how many distinct values the cuts or groups were chosen among; 0 if unknown.
    `lucky` marks many small levels grouped by their own rates, whose strength is much chance.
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

    def __post_init__(self) -> None:
        if len(self.tally.sums[0]) != self.bins.size:
            raise ScoreDeskError("The totals do not match the bins.")

    def recounted(self, bins: Bins, totals: CumulativeCounts) -> "Binning":
        """Under the same limits, with other bins or on other rows."""
        tally, lucky = tempered(totals, bins, self.min_share), fitted_to_luck(totals, bins)
        return replace(self, bins=bins, tally=tally, lucky=lucky).with_trend_settled()

    def edited(self, bins: Bins, totals: CumulativeCounts) -> "Binning":
        """The analyst, like a binner, has looked at the rows in choosing among all the values."""
        counted, searched = self.recounted(bins, totals), len(totals.values)
        return replace(counted, proof="", notices=(), hand_edited=True, searched=searched)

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
        """The bins worth listing: every interval or group, and the others that hold rows."""
        return [i for i, count in enumerate(self.tally.count) if count or i < self.bins.regular]

    @property
    def flags(self) -> list[tuple[Flag, ...]]:
        """What is wrong with each bin."""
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
        return [tuple(flag for flag in raised if raised[flag][i]) for i in range(len(filled))]

    def _against_trend(self) -> list[int]:
        filled = np.flatnonzero(self.tally.count[: self.bins.regular])
        if self.trend.directions is None or not self.bins.in_order or len(filled) < 2:
            return []
        first, last = self.trend.directions
        means = self.tally.mean[filled]
        turn = np.argmax(first * means)
        wanted = np.where(np.arange(len(filled) - 1) < turn, first, last)
        return [int(index) for index in filled[1:][wanted * np.diff(means) < 0]]
