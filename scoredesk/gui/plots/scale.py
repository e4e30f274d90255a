"""Laying a variable's values along a chart, so that any distribution stays readable."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.decimals import multiple, round_step, shortest_decimal

_BARS = 60
_FEW_VALUES = 32
# The share of rows at either end that the outer bars take in, however far out they lie.
_TAIL = 0.004
_HEAP = 0.01
_HUGE = 1e300


class Spacing(StrEnum):
    AUTO = "auto"
    LINEAR = "linear"
    LOG = "log"
    QUANTILE = "quantile"


@dataclass(frozen=True, eq=False)
class Scale:
    """Bar i covers places i to i + 1 and holds the values from `edges[i]` up to the next edge.

    The outer bars also hold whatever lies beyond. Without a `spacing`, each bar is one value.
    """

    totals: CumulativeCounts
    edges: Floats
    spacing: Spacing | None

    @property
    def bars(self) -> int:
        return len(self.edges) - 1

    @property
    def positions(self) -> Ints:
        """How many distinct values come before each edge."""
        inner = self.totals.positions(self.edges[1:-1])
        return np.concatenate(([0], inner, [len(self.totals.values)]))[: len(self.edges)]

    def place(self, cut: float) -> float:
        """Where a cut is drawn."""
        return float(self.places(cut))

    def places(self, cuts: Floats | float) -> Floats:
        at = np.interp(cuts, self.edges, np.arange(len(self.edges)))
        # Between bars of one value each, cuts stay in the gap but keep their order.
        return np.asarray(at if self.spacing else np.ceil(at) + 0.25 * (at - np.ceil(at)))

    def value(self, place: float) -> float:
        return float(np.interp(place, np.arange(len(self.edges)), self.edges))

    def snap(self, place: float, slack: float, low: float, high: float) -> float | None:
        """The shortest cut within `slack` of a place, or else the nearest, that leaves rows on
        both sides between `low` and `high`. None if there is no such cut.
        """
        totals = self.totals
        first = int(totals.positions([low])[0]) + 1
        last = (len(totals.values) if high == math.inf else int(totals.positions([high])[0])) - 1
        if first > last:
            return None
        left, right = self.value(place - slack), self.value(place + slack)
        short = shortest_decimal(left, right) if left < right else right
        position = int(totals.positions([short])[0])
        cuts = [totals.cut_at(min(max(at, first), last)) for at in (position, position - 1)]
        if abs(self.place(cuts[0]) - place) <= slack:
            return cuts[0]
        return min(cuts, key=lambda cut: abs(self.place(cut) - place))

    def ticks(self, most: int) -> list[tuple[float, float]]:
        """Up to about `most` places to label, each with its value."""
        every = max(math.ceil(self.bars / max(most, 1)), 1)
        if self.spacing is None:
            return [(at + 0.5, float(self.totals.values[at])) for at in range(0, self.bars, every)]
        if self.spacing is Spacing.LINEAR:
            step = round_step(every * (self.edges[-1] - self.edges[-2]))
            values = multiples(step, self.edges[0], self.edges[-1]).tolist()
        else:
            windows = ((at - every / 4, at + every / 4) for at in range(every, self.bars, every))
            spans = ((self.value(left), self.value(right)) for left, right in windows)
            values = [float(self.edges[0]), *(shortest_decimal(*span) for span in spans)]
            values = values[len(f"{values[0]:.17g}") > 6 :]
        return [(self.place(v), v) for v in values if self.edges[0] <= v <= self.edges[-1]]


def make_scale(totals: CumulativeCounts, spacing: Spacing) -> Scale:
    size = len(totals.values)
    if size <= _FEW_VALUES:
        return Scale(totals, np.append(np.clip(totals.values, -_HUGE, _HUGE), _HUGE * 2), None)

    def quantiles(shares: Floats) -> Floats:
        weight = totals.sums[0, : len(totals.values) + 1]
        first, last = np.isinf(totals.values[[0, -1]]).tolist()  # infinities are passed over
        positions = np.clip(weight.searchsorted(shares * weight[-1]) - 1, first, size - 1 - last)
        return np.asarray(np.clip(totals.values[positions], -_HUGE, _HUGE))

    low, high = quantiles(np.array([_TAIL, 1 - _TAIL]))
    if low == high:
        low, high = quantiles(np.array([0.0, 1.0]))
    sample = totals.values[np.linspace(1, size - 2, 200).astype(int)]
    whole = bool((sample == np.floor(sample)).all())
    # A value that many rows share says nothing about how the rest are spread.
    spread = np.unique(np.clip(quantiles(np.linspace(0.02, 0.98, 49)), low, high))
    if len(spread) < 8:
        spread = np.clip(sample, low, high)
    unit = np.quantile(np.abs(np.append(spread[spread != 0], high - low)), 0.1)
    landmarks = np.array([low, *np.quantile(spread, [0.1, 0.8]), high])
    # Like a logarithm far from zero, but it also takes zero and negative values.
    logs = np.asinh(landmarks / unit)
    if spacing is Spacing.AUTO:
        # The plainest scale on which the middle rows get a fair part of the width.
        if _middle_share(landmarks) >= 0.25 or (whole and high - low <= _BARS):
            spacing = Spacing.LINEAR
        else:
            spacing = Spacing.LOG if _middle_share(logs) >= 0.25 else Spacing.QUANTILE
    if spacing is Spacing.LINEAR:
        step = max(round_step((high - low) / _BARS / 1.3), whole)
        edges = multiples(step, low - step * 0.999999, high + step)
    else:
        edges = np.append(low, unit * np.sinh(np.linspace(logs[0], logs[-1], _BARS + 1)[1:]))
        if spacing is Spacing.QUANTILE:
            edges = quantiles(np.linspace(_TAIL, 1 - _TAIL, _BARS + 1))
        edges = np.append(np.round(edges), high + 1) if whole else edges
    edges = np.unique(edges)
    least, second = totals.values[:2]
    heaped = totals.sums[0, 1] >= _HEAP * totals.sums[0, size]
    if heaped and len(edges) > 1 and edges[0] <= least and second < edges[1]:
        # Zeros often get a bin of their own, which would otherwise have no width.
        edges = np.concatenate(([least, second], edges[1:]))
    if len(edges) < 4:  # nearly every row has the same value, or they differ in the last digits
        edges, spacing = np.unique(np.clip(sample[::4], -_HUGE, _HUGE)), Spacing.QUANTILE
    return Scale(totals, edges, spacing)


def _middle_share(landmarks: Floats) -> float:
    return float((landmarks[2] - landmarks[1]) / (landmarks[3] - landmarks[0] or 1))


def multiples(step: float, low: float, high: float) -> Floats:
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return np.array([multiple(step, count) for count in counts])
