"""Which bin becomes which in an edit, so that names and overrides follow their bins."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.overrides import Override, SetTo, followed

# A stretch or a level without rows still ties two bins together, by this share of the sample.
_NO_ROWS = 1e-12

# An old bin, a new one, and the weight that they have in common.
_Overlap = tuple[int, int, float]
_Own = TypeVar("_Own", bound=Override)


@dataclass(frozen=True)
class Heirs:
    """`shared[old][new]` is the weight that two bins have in common, and `heir[old]` the one that
    an old bin became. Blanks or codes that join an interval or group have no heir.
    """

    old: Bins
    new: Bins
    shared: dict[int, dict[int, float]]
    heir: dict[int, int]

    def names(self) -> tuple[str, ...]:
        """The larger part of a split keeps the name, and so does the larger bin of a merge.

        A group without an order keeps its name whatever unnamed levels join it.
        """
        names = [""] * self.new.size
        for new, parents in self._parents().items():
            if not self.new.in_order or new >= self.new.regular:
                parents = [old for old in parents if self.old.name(old)] or parents
            names[new] = self.old.name(max(parents, key=lambda old: self.shared[old][new]))
        return tuple(names)

    def overrides(
        self, overrides: Sequence[_Own], usable: Collection[Override]
    ) -> tuple[list[_Own], list[_Own]]:
        """Those of the new bins, and the old ones that went, as do all that are not `usable`.

        Both parts of a split keep an override. In a merge, the bin with most rows decides.
        """
        before, parents = {one.bin: one for one in overrides if one in usable}, self._parents()
        source, after = {}, {}
        for new in range(self.new.size):
            donors = parents.get(new) or [old for old, to in self.shared.items() if new in to]
            old = max(donors, key=lambda at: (self.shared[at][new], at in before), default=-1)
            if (one := before.get(old)) and (one.to is not SetTo.BIN or one.like in self.heir):
                like = self.heir[one.like] if one.to is SetTo.BIN else 0
                source[new], after[new] = old, replace(one, bin=new, like=like)
        kept = [one for new, one in after.items() if followed(after, new) is not None]
        passed_on = {source[one.bin] for one in kept}
        return kept, [one for one in overrides if one.bin not in passed_on]

    def _parents(self) -> dict[int, list[int]]:
        parents = defaultdict[int, list[int]](list)
        for old, new in self.heir.items():
            parents[new].append(old)
        return parents


def find_heirs(old: Bins, weights: Sequence[float], new: Bins, totals: CumulativeCounts) -> Heirs:
    """`weights` are those of the old bins."""
    shared = defaultdict[int, dict[int, float]](dict)
    regular = _of_intervals if new.numeric else _of_groups
    least = _NO_ROWS * float(totals.sums[0, -1])
    for before, after, weight in (*regular(old, new, totals), *_of_extras(old, weights, new)):
        shared[before][after] = shared[before].get(after, 0.0) + weight + least
    # A bin that has only one place to go takes it first. So a drag changes no bin's identity,
    # however many rows cross the cut.
    heir: dict[int, int] = {}
    taken = set[int]()
    for before, options in sorted(shared.items(), key=lambda item: len(item[1])):
        free = [after for after in options if after not in taken]
        heir[before] = max(free or options, key=options.__getitem__)
        taken.add(heir[before])
    return Heirs(old, new, dict(shared), heir)


def unchanged_bins(old: Bins, new: Bins) -> Heirs:
    """For bins found afresh, which succeed only those that held exactly the same."""

    def held(bins: Bins, index: int) -> object:
        extras = frozenset(bins.extra_names[extra] for extra in bins.extras_in(index))
        if index >= bins.regular:
            return extras
        return bins.bounds(index) if bins.groups is None else frozenset(bins.groups[index]), extras

    number_of = {held(new, at): at for at in range(new.size)}
    heir = {at: number_of[key] for at in range(old.size) if (key := held(old, at)) in number_of}
    return Heirs(old, new, {before: {after: 1.0} for before, after in heir.items()}, heir)


def _of_intervals(old: Bins, new: Bins, totals: CumulativeCounts) -> Iterator[_Overlap]:
    starts = np.array([-np.inf, *sorted({*old.cuts, *new.cuts})])
    weights = np.diff(totals.sums[0, np.append(totals.positions(starts), len(totals.values))])
    before, after = (np.searchsorted(bins.cuts, starts, "right").tolist() for bins in (old, new))
    return zip(before, after, weights.tolist(), strict=True)


def _of_groups(old: Bins, new: Bins, totals: CumulativeCounts) -> Iterator[_Overlap]:
    weight_of = dict(zip(totals.levels or (), totals.by_value[0].tolist(), strict=True))
    group_of = {level: at for at, group in enumerate(new.groups or ()) for level in group}
    for before, group in enumerate(old.groups or ()):
        weights = defaultdict[int, float](float)
        for level in filter(group_of.__contains__, group):
            weights[group_of[level]] += weight_of.get(level, 0.0)
        yield from ((before, after, weight) for after, weight in weights.items())


def _of_extras(old: Bins, weights: Sequence[float], new: Bins) -> Iterator[_Overlap]:
    home_of, sharing = dict(zip(new.extra_names, new.homes, strict=True)), Counter(old.homes)
    for extra, before in zip(old.extra_names, old.homes, strict=True):
        if before >= old.regular and (after := home_of.get(extra, -1)) >= new.regular:
            yield before, after, weights[before] / sharing[before]
