"""Each category on its own: its figures with their limits, and the price of moving some."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from scoredesk.binning.evidence.certainty import limits
from scoredesk.core import bin_edits
from scoredesk.core.arrays import Floats, Ints, ratio
from scoredesk.core.bin_stats import BinStats, Matrix
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.clustering import discounted
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.target import Kind
from scoredesk.sdk import Statistic


@dataclass(frozen=True, eq=False)
class Levels:
    """A variable's categories, then its special codes, blanks and unseen levels, by number.

    `tally` has a bin for each. The first `regular` of them are categories in groups.
    """

    names: tuple[str, ...]
    regular: int
    tally: BinStats
    totals: CumulativeCounts

    @classmethod
    def of(cls, bins: Bins, totals: CumulativeCounts) -> "Levels":
        names = list(chain.from_iterable(bins.groups or ()))
        apart = Bins(groups=tuple(zip(names)), special=bins.special)
        return cls((*names, *apart.extra_names), len(names), totals.tally(apart), totals)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Of the categories in groups, by name."""
        return {name: at for at, name in enumerate(self.names[: self.regular])}

    def are_those_of(self, bins: Bins) -> bool:
        grouped = set(chain.from_iterable(bins.groups or ()))
        return grouped == self.numbers.keys() and bins.extra_names == self.names[self.regular :]

    def members(self, bins: Bins) -> list[list[int]]:
        """Those in each bin. A code or blank counts only if it has rows or shares a group."""
        found = [[self.numbers[name] for name in group] for group in bins.groups or ()]
        found += [[] for _ in range(bins.regular, bins.size)]
        for level, home in enumerate(bins.homes, self.regular):
            if self.tally.count[level] or home < bins.regular:
                found[home].append(level)
        return found

    def homes(self, bins: Bins) -> Ints:
        """The bin of each."""
        found = np.append(np.zeros(self.regular, np.int64), bins.homes)
        for home, group in enumerate(bins.groups or ()):
            found[[self.numbers[name] for name in group]] = home
        return found

    def moved(self, bins: Bins, chosen: Sequence[int], into: int | None) -> Bins:
        """The bins with these levels in one of them or, with None, together in a new one."""
        names = [self.names[at] for at in chosen if at < self.regular]
        extras = [at - self.regular for at in chosen if at >= self.regular]
        if names:
            bins = bin_edits.move_levels(bins, names, into)
            if not extras:
                return bins
            into = int(self.homes(bins)[self.numbers[names[0]]])
        elif into is None:
            bins = bin_edits.place(bins, extras[:1], None)
            into = bins.homes[extras[0]]
        return bin_edits.place(bins, extras, into)


@dataclass(frozen=True)
class Price:
    """A move's change in strength, and whether it makes a group smaller than the min bin size."""

    gain: float
    makes_small: bool


@dataclass(frozen=True, eq=False)
class Move:
    """Some levels that may be moved. A price needs their totals only, and no pass over the rows."""

    levels: Levels
    binning: Binning
    chosen: Sequence[int]

    def price(self, into: int | None) -> Price | None:
        """None if nothing would change. Raises where an order forbids the move."""
        before, bins = self.binning.tally, self.binning.bins
        if bins.ordered:  # the levels in between go along, which only the edit itself knows
            moved = self.levels.moved(bins, self.chosen, into)
            if moved == bins:
                return None
            after, regular = self.levels.totals.tally(moved).matrix, moved.regular
            groups = after[0, :regular]
        else:
            if self._sources == {into} or (into is None and self._is_whole_bin):
                return None
            after, at = self._left.copy(), bins.size if into is None else into
            after[:, at] += self.sums
            grouped = np.arange(bins.size + 1) < bins.regular
            grouped[at] |= min(self.chosen) < self.levels.regular
            groups = after[0, grouped]
        small = self._small(groups) > self._small(before.count[: bins.regular])
        return Price(float(before.worth(after).sum()) - before.strength, small)

    @cached_property
    def sums(self) -> Floats:
        return np.asarray(self.levels.tally.matrix[:, self.chosen].sum(axis=1))

    @cached_property
    def _homes(self) -> Ints:
        return self.levels.homes(self.binning.bins)

    @cached_property
    def _sources(self) -> set[int]:
        return set(self._homes[self.chosen].tolist())

    @cached_property
    def _is_whole_bin(self) -> bool:
        together = np.count_nonzero(self._homes == self._homes[self.chosen[0]])
        return len(self._sources) == 1 and together == len(self.chosen)

    @cached_property
    def _left(self) -> Floats:
        """The bins without the chosen, and an empty one. Added up, so that empty is exactly 0."""
        sums, size = self.levels.tally.matrix.copy(), self.binning.bins.size + 1
        sums[:, self.chosen] = 0
        return np.array([np.bincount(self._homes, line, size) for line in sums])

    def _small(self, groups: Floats) -> int:
        least = self.binning.min_share * self.binning.tally.count.sum() * (1 - 1e-9)
        return int(np.count_nonzero((groups > 0) & (groups < least)))


@dataclass(frozen=True)
class Measure:
    """One number for any set of rows: their event rate or mean; or, for several classes, the share
    of `of_class` or, with None, the mean place in their order, counted from 1.
    """

    of_class: int | None = None

    def values(self, tally: BinStats) -> Floats:
        if tally.kind is not Kind.MULTICLASS:
            return tally.mean
        if self.of_class is None:
            return _as_notches(tally).mean
        return ratio(tally.matrix[1 + self.of_class], tally.count)

    def limits(self, tally: BinStats, design_effect: float) -> tuple[Floats, Floats]:
        """At 95%; NaN where there are too few rows."""
        tally = discounted(tally, design_effect)
        if tally.kind is Kind.BINARY:
            return limits(tally)[Statistic.MEAN][0]
        if tally.kind is Kind.CONTINUOUS:
            return _mean_limits(tally)
        if self.of_class is not None:
            return limits(tally)[Statistic.CLASS_SHARE][self.of_class]
        low, high = _mean_limits(_as_notches(tally))
        return low.clip(1, len(tally.sums) - 1), high.clip(1, len(tally.sums) - 1)


def _mean_limits(tally: BinStats) -> tuple[Floats, Floats]:
    """Student's, with one more row's worth of the whole sample's spread in each level.

    Otherwise three rows that happen to be equal would give a mean that is known exactly.
    """
    weight, total, squares = tally.matrix.sum(axis=1)
    one_row = np.nan_to_num(ratio(tally.count, tally.row_counts[0]))
    wider = tally.matrix[2] + one_row * (squares / weight - (total / weight) ** 2)
    return limits(replace(tally, sums=(*tally.sums[:2], tuple(wider.tolist()))))[Statistic.MEAN][0]


def _as_notches(tally: BinStats) -> BinStats:
    """Classes as an amount: each row's is the place of its class."""
    places = np.arange(1, len(tally.sums))
    powers = np.array([places**0, places, places**2]) @ tally.matrix[1:]
    sums: Matrix = tuple(map(tuple, powers.tolist()))
    effective = tally.effective and (sum(tally.effective),)
    rows = tally.rows and tally.rows[:1]
    return replace(tally, kind=Kind.CONTINUOUS, sums=sums, rows=rows, effective=effective)
