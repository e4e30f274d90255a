"""The bars of an axis by value: equal steps of the value, or of its logarithm."""

import math
from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.decimals import multiple, round_step

_BARS = 60
# The share of rows at either end that the outer bars take in, however far out they lie.
_TAIL = 0.004
_HEAP = 0.01
_HUGE = 1e300
# Of the width: the least for the middle 70% of the rows, and the most for the outer 3% at one end.
_FAIR_PART, _TAIL_PART = 0.28, 0.33


@dataclass(frozen=True, eq=False)
class Extent:
    """`landmarks` run from the lowest value drawn to the highest, by way of the end of the first
    tail, both ends of the middle rows, and the start of the last tail.

    Beyond `unit` on either side of zero, a log axis is like a logarithm.
    """

    totals: CumulativeCounts
    landmarks: Floats
    unit: float
    whole: bool

    @property
    def suits_linear(self) -> bool:
        return _is_fair(self.landmarks)

    @property
    def suits_log(self) -> bool:
        """Small whole numbers would fall unevenly into its bars."""
        few_steps = self.whole and self.landmarks[-1] - self.landmarks[0] <= 2 * _BARS
        return _is_fair(np.asinh(self.landmarks / self.unit)) and not few_steps

    def linear_edges(self) -> Floats:
        low, *_, high = self.landmarks
        step = max(round_step((high - low) / _BARS / 1.3), self.whole)
        return self._with_heap(multiples(step, low - step * 0.999999, high + step))

    def log_edges(self) -> Floats:
        low, *_, high = self.landmarks
        logs = np.linspace(math.asinh(low / self.unit), math.asinh(high / self.unit), _BARS + 1)
        edges = np.append(low, self.unit * np.sinh(logs[1:]))
        return self._with_heap(np.append(np.round(edges), high + 1) if self.whole else edges)

    def _with_heap(self, edges: Floats) -> Floats:
        """Zeros often get a bin of their own, which would otherwise have no width."""
        totals, edges = self.totals, np.unique(edges)
        least, second = totals.values[:2]
        heaped = totals.sums[0, 1] >= _HEAP * totals.sums[0, len(totals.values)]
        if heaped and len(edges) > 1 and edges[0] <= least and second < edges[1]:
            return np.concatenate(([least, second], edges[1:]))
        return edges


def extent_of(totals: CumulativeCounts) -> Extent:
    size = len(totals.values)

    def quantiles(shares: Floats) -> Floats:
        weight = totals.sums[0, : size + 1]
        first, last = np.isinf(totals.values[[0, -1]]).tolist()  # infinities are passed over
        positions = np.clip(weight.searchsorted(shares * weight[-1]) - 1, first, size - 1 - last)
        return np.asarray(np.clip(totals.values[positions], -_HUGE, _HUGE))

    low, high = quantiles(np.array([_TAIL, 1 - _TAIL]))
    if low == high:
        low, high = quantiles(np.array([0.0, 1.0]))
    sample = totals.values[np.linspace(1, size - 2, 200).astype(int)]
    # A value that many rows share says nothing about how the rest are spread.
    spread = np.unique(np.clip(quantiles(np.linspace(0.02, 0.98, 49)), low, high))
    if len(spread) < 8:
        spread = np.clip(sample, low, high)
    unit = np.quantile(np.abs(np.append(spread[spread != 0], high - low)), 0.1)
    first, last = np.clip(quantiles(np.array([0.03, 0.97])), low, high)
    landmarks = np.array([low, first, *np.quantile(spread, [0.1, 0.8]), last, high])
    return Extent(totals, landmarks, float(unit), bool((sample == np.floor(sample)).all()))


def _is_fair(landmarks: Floats) -> bool:
    first, _, middle, _, last = np.diff(landmarks) / (landmarks[-1] - landmarks[0] or 1)
    return bool(middle >= _FAIR_PART and max(first, last) <= _TAIL_PART)


def multiples(step: float, low: float, high: float) -> Floats:
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return np.array([multiple(step, count) for count in counts])
