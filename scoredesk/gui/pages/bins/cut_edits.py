"""Moving and adding a cut, alike for numbers and for the runs of an ordered category."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from scoredesk.core import bin_edits
from scoredesk.core.bins import Bins
from scoredesk.project.ordering import cuts_of


def bounds(cuts: Sequence[float], first: int, last: int) -> tuple[float, float]:
    """The cuts before one bin and after another."""
    edges = (-math.inf, *cuts, math.inf)
    return edges[first], edges[last + 1]


def move_cut(bins: Bins, order: Sequence[str] | None, index: int, cut: float) -> Bins:
    """Along an order, the cut must stay between its neighbours."""
    if order is None or bins.groups is None:
        return bin_edits.move_cut(bins, index, cut)
    before = set(order[: int(cut)])
    if passed := [level for level in bins.groups[index + 1] if level in before]:
        return bin_edits.move_levels(bins, passed, index)
    passed = [level for level in bins.groups[index] if level not in before]
    return bin_edits.move_levels(bins, passed, index + 1) if passed else bins


def add_cut(bins: Bins, order: Sequence[str] | None, cut: float) -> Bins:
    if order is None or bins.groups is None:
        return bin_edits.add_cut(bins, cut)
    group, after = bins.groups[bisect_right(cuts_of(bins, order), cut)], set(order[int(cut) :])
    return bin_edits.move_levels(bins, [level for level in group if level in after], None)
