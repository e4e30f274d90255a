"""Laying numbers or ordered levels along a chart, so that any distribution stays readable."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.decimals import round_step, shortest_decimal
from scoredesk.core.target import Kind
from scoredesk.gui.plots.ranks import fine_classes, stops_of, widths_by_rank
from scoredesk.gui.plots.value_edges import extent_of, multiples

# Up to this many numbers, or levels, get a bar each.
_FEW_VALUES, FEW_LEVELS = 32, 60
_MOST_CLASSES, _LEAST_CLASS_ROWS = 36, 30
# How many rows of the rarer outcome a fine class should be expected to hold, in a large sample.
_LEAST_EVENTS = 10
# An axis by value does not suit where one value has over this share of the rows, nor where the
# middle 90% of them take under this part of the width.
_HEAP, _HEAP_AMONG_FEW, _FAIR_PART = 0.4, 0.6, 0.4


class Spacing(StrEnum):
    AUTO = "auto"
    LINEAR = "linear"
    LOG = "log"
    RANK = "rank"
    BIN = "bin"


@dataclass(frozen=True, eq=False)
class Scale:
    """Bar i lies between two `stops`, and holds the distinct values between two `positions`.

    With `edges`, the values at the stops, a cut is drawn where its value lies, and the outer bars
    also hold whatever lies beyond. Without, it is drawn after the rows that it leaves on its left.
    """

    totals: CumulativeCounts
    spacing: Spacing
    positions: Ints
    stops: Floats
    edges: Floats | None = None

    @property
    def bars(self) -> int:
        """How many there are, which is also the last place."""
        return len(self.stops) - 1

    def place(self, cut: float) -> float:
        """Where a cut is drawn."""
        return float(self.places(np.array([cut]))[0])

    def places(self, cuts: Floats) -> Floats:
        if self.edges is not None:
            return np.asarray(np.interp(cuts, self.edges, self.stops))
        return self._places_at(self.totals.positions(cuts))

    def positions_at(self, places: Floats) -> Ints:
        """How many distinct values lie wholly before each place."""
        if self.edges is not None:
            return self.totals.positions(np.interp(places, self.stops, self.edges))
        running = self.totals.sums[0, : len(self.totals.values) + 1]
        weights = np.interp(places, self.stops, running[self.positions])
        return running.searchsorted(weights, "right") - 1

    def value(self, place: float) -> float:
        if self.edges is not None:
            return float(np.interp(place, self.stops, self.edges))
        values = self.totals.values
        return float(values[min(self.positions_at(np.array([place]))[0], len(values) - 1)])

    def cut_at(self, position: int) -> float:
        """The cut that has this many distinct values, or levels, before it."""
        totals = self.totals
        return totals.cut_at(position) if totals.order is None else float(totals.values[position])

    def snap(self, place: float, slack: float, low: float, high: float) -> float | None:
        """The shortest cut within `slack` of a place, or else the nearest, that leaves rows on
        both sides between `low` and `high`. None if there is no such cut.
        """
        totals = self.totals
        first = int(totals.positions([low])[0]) + 1
        last = (len(totals.values) if high == math.inf else int(totals.positions([high])[0])) - 1
        if first > last:
            return None
        position = int(totals.positions([self._round_value(place, slack)])[0])
        near = position, position - 1, position + 1
        cuts = [self.cut_at(min(max(at, first), last)) for at in near]
        if abs(self.place(cuts[0]) - place) <= slack:
            return cuts[0]
        return min(cuts, key=lambda cut: abs(self.place(cut) - place))

    def ticks(self, most: int) -> list[tuple[float, float]]:
        """Up to about `most` places to label, each with a round value."""
        every, edges = max(math.ceil(self.bars / max(most, 1)), 1), self.edges
        if edges is not None and self.spacing is Spacing.LINEAR:
            values = multiples(round_step(every * (edges[-1] - edges[-2])), edges[0], edges[-1])
        else:
            first = self.value(0)
            rounded = [self._round_value(at, every / 3) for at in range(every, self.bars, every)]
            values = np.unique([first, *rounded] if len(f"{first:.17g}") <= 6 else rounded)
        if edges is not None:
            places = self.places(values)
        else:  # a value that many rows share is named under its middle
            ends = self.totals.values.searchsorted(values, "right")
            places = (self.places(values) + self._places_at(ends)) / 2
        return list(zip(places.tolist(), values.tolist(), strict=True))

    def _round_value(self, place: float, slack: float) -> float:
        left, right = self.value(place - slack), self.value(place + slack)
        return shortest_decimal(left, right) if left < right else right

    def _places_at(self, positions: Ints) -> Floats:
        running = self.totals.sums[0]
        return np.asarray(np.interp(running[positions], running[self.positions], self.stops))


def has_few_values(totals: CumulativeCounts) -> bool:
    return len(totals.values) <= (_FEW_VALUES if totals.levels is None else FEW_LEVELS)


def spacings_for(totals: CumulativeCounts) -> list[Spacing]:
    """Those that can be chosen for a variable."""
    many_numbers = totals.levels is None and not has_few_values(totals)
    return [Spacing.LINEAR, *([Spacing.LOG] if many_numbers else []), Spacing.RANK, Spacing.BIN]


def make_scale(totals: CumulativeCounts, spacing: Spacing, cuts: Sequence[float] = ()) -> Scale:
    """An axis by bin depends on the `cuts`; and so does one by rank of few values, where no fine
    class lies across a cut."""
    size = len(totals.values)
    if not size:
        return Scale(totals, Spacing.LINEAR, np.zeros(1, np.int64), np.zeros(1))
    if spacing is Spacing.AUTO:
        spacing = __best_spacing(totals)
    borders = np.unique([0, *totals.positions(cuts), size])
    if spacing is Spacing.BIN:
        return _by_rank(totals, spacing, borders)
    if spacing is not Spacing.RANK:
        if totals.levels is not None or has_few_values(totals):
            positions = np.linspace(0, size, min(size, FEW_LEVELS) + 1).round().astype(np.int64)
            return Scale(totals, Spacing.LINEAR, positions, np.arange(float(len(positions))))
        extent = extent_of(totals)
        edges = extent.log_edges() if spacing is Spacing.LOG else extent.linear_edges()
        if len(edges) >= 4:  # or else the values differ only in their last digits
            positions = np.concatenate(([0], totals.positions(edges[1:-1]), [size]))
            return Scale(totals, spacing, positions, np.arange(float(len(edges))), edges)
    ranked = _by_rank(totals, Spacing.RANK, np.array([0, size]))
    if not has_few_values(totals):
        return ranked
    positions = np.union1d(ranked.positions, borders)
    widths = widths_by_rank(np.diff(totals.sums[0, positions]))
    return Scale(totals, Spacing.RANK, positions, stops_of(widths))


def least_class_weight(totals: CumulativeCounts) -> float:
    """Under this, a fine class's rate is mostly chance."""
    rows = max(_LEAST_CLASS_ROWS, totals.rows[0, -1] / 1000)
    if totals.kind is Kind.BINARY:
        rows = max(rows, totals.rows[0, -1] * _LEAST_EVENTS / max(totals.rows[1:, -1].min(), 50))
    return float(rows * totals.sums[0, -1] / totals.rows[0, -1])


def __best_spacing(totals: CumulativeCounts) -> Spacing:
    """The plainest on which most of the rows get a fair part of the width."""
    size = len(totals.values)
    if totals.levels is not None or size <= 2:
        return Spacing.LINEAR
    running = totals.sums[0, : size + 1]
    marks = running.searchsorted(np.linspace(0.05, 0.95, 19) * running[-1])
    heap = (running[marks] - running[marks - 1]).max() / running[-1]
    if has_few_values(totals):
        fair = marks[-1] - marks[0] + 1 >= _FAIR_PART * size and heap <= _HEAP_AMONG_FEW
        return Spacing.LINEAR if fair else Spacing.RANK
    if heap > _HEAP:
        return Spacing.RANK
    extent = extent_of(totals)
    if extent.suits_linear:
        return Spacing.LINEAR
    return Spacing.LOG if extent.suits_log else Spacing.RANK


def _by_rank(totals: CumulativeCounts, spacing: Spacing, borders: Ints) -> Scale:
    """The stretches between `borders` are equally wide, and each is laid out by rank."""
    running, least = totals.sums[0], least_class_weight(totals)
    count = max(_MOST_CLASSES // (len(borders) - 1), 2)
    positions, widths = [0], []
    for start, end in pairwise(borders.tolist()):
        if totals.levels is not None and has_few_values(totals):
            ends = np.arange(start, end + 1)
        else:
            ends = start + fine_classes(running[start : end + 1], count, least)
        positions += ends[1:].tolist()
        widths.append(widths_by_rank(np.diff(running[ends])))
    return Scale(totals, spacing, np.array(positions), stops_of(np.concatenate(widths)))
