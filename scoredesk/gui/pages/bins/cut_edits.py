"""Moving and adding a cut, alike for numbers and for the runs of an ordered category."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import chain

from scoredesk.core import bin_edits
from scoredesk.core.bins import Bins
from scoredesk.gui.plots.scale import Scale
from scoredesk.project.ordering import cuts_of


def bounds(cuts: Sequence[float], first: int, last: int) -> tuple[float, float]:
    """The cuts before one bin and after another."""
    edges = (-math.inf, *cuts, math.inf)
    return edges[first], edges[last + 1]


def move_cut(bins: Bins, order: Sequence[str] | None, index: int, cut: float) -> Bins:
    if order is None or bins.groups is None:
        return bin_edits.move_cut(bins, index, cut)
    cuts = cuts_of(bins, order)
    low, high = bounds(cuts, index, index + 1)
    if not low < cut < high:
        merged = bin_edits.merge(bins, [index, index + 1])
        return merged if cut in cuts else add_cut(merged, order, cut)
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


def nudged(
    axis: Scale, cuts: Sequence[float], index: int, direction: int, stride: float
) -> float | None:
    """A cut moved by about `stride` places, and past one value at least. None if it cannot go."""
    totals, now, (low, high) = axis.totals, cuts[index], bounds(cuts, index, index + 1)
    first, here, last = totals.positions([low, now, high]).tolist()
    cut = axis.snap(axis.place(now) + direction * stride, stride / 2, low, high)
    if stride and cut is not None and direction * (totals.positions([cut])[0] - here) > 0:
        return cut
    last = len(totals.values) if high == math.inf else last
    return axis.cut_at(here + direction) if first < here + direction < last else None


def median_place(axis: Scale, cuts: Sequence[float], index: int) -> float:
    """Where the rows of the bin of this index are halved."""
    totals = axis.totals
    if not len(totals.values):
        return 0.0
    weight = totals.sums[0, : len(totals.values) + 1]
    middle = weight.searchsorted(weight[totals.positions(bounds(cuts, index, index))].mean())
    return axis.place(float(totals.values[min(middle, len(totals.values) - 1)]))


def pins_between_levels(
    bins: Bins, order: Sequence[str], pins: Sequence[float]
) -> tuple[float, ...]:
    binned = set(chain.from_iterable(bins.groups or ()))
    places = [float(at) for at, level in enumerate(order) if level in binned]
    following = {bisect_left(places, pin) for pin in pins} - {0, len(places)}
    return tuple(places[at] for at in sorted(following))
