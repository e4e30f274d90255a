"""Scores sorted once, riskiest first, so that any threshold's counts are a look-up."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoredesk.sdk import (
    Bools,
    Floats,
    Ints,
    Outcome,
    kernel,
    running_totals,
    shortest_decimal,
    sorted_rows,
)

# A curve keeps about twice this many points, which is more than a chart has pixels across.
_STEPS = 500


@dataclass(frozen=True, eq=False)
class WeightedRows:
    """Rows, riskiest first: the step of the ranking that each is in, and its weight.

    `signed` makes a non-event's weight negative, so that one array is sorted instead of two.
    `counts` are those of an `Outcome`.
    """

    steps: Ints
    signed: Floats
    counts: Floats | None = None

    @cached_property
    def _is_event(self) -> Bools:
        return self.signed > 0

    def flagged(self, position: int) -> tuple[int, int]:
        """How many rows of events, and of non-events, a position flags."""
        rows = int(self.steps.searchsorted(position))
        if self.counts is not None:
            counts, is_event = self.counts[:rows], self._is_event[:rows]
            return round(counts[is_event].sum()), round(counts[~is_event].sum())
        events = int(np.count_nonzero(self._is_event[:rows]))
        return events, rows - events


@dataclass(frozen=True, eq=False)
class Ranking:
    """Position i flags the i riskiest distinct scores, so tied scores are one step.

    `flagged`, `events` and `others` hold the weight flagged at each position, from none to all.
    `keys` are the distinct scores times `sign`, which makes them rise as the risk falls.
    """

    sign: int
    keys: Floats
    flagged: Floats
    events: Floats
    others: Floats
    weighted: WeightedRows | None = None

    @property
    def both_classes(self) -> bool:
        return bool(self.events[-1] and self.others[-1])

    @property
    def rate(self) -> float:
        return float(self.events[-1] / self.flagged[-1])

    @cached_property
    def span(self) -> tuple[float, float]:
        """The lowest and highest score."""
        low, high = sorted((self.sign * self.keys[[0, -1]] + 0.0).tolist())
        return low, high

    def position(self, threshold: float) -> int:
        return int(self.keys.searchsorted(self.sign * threshold, "right"))

    def threshold(self, position: int) -> float:
        """The shortest decimal that flags exactly this far."""
        inside = float(self.keys[position - 1]) if position else -math.inf
        outside = float(self.keys[position]) if position < len(self.keys) else math.inf
        return -self.sign * shortest_decimal(-outside, -inside) + 0.0

    def scores(self, positions: Ints) -> Floats:
        """The last score flagged at each position; infinite where none is."""
        return np.asarray(self.sign * np.where(positions, self.keys[positions - 1], -np.inf) + 0.0)

    def thinned(self, *kept: int) -> Ints:
        """Positions so spaced that no curve strays visibly between two of them."""
        last = len(self.keys)
        if last <= 2 * _STEPS:
            return np.arange(last + 1)
        shares = np.linspace(0, 1, _STEPS)
        found = np.concatenate([c.searchsorted(shares * c[-1]) for c in (self.events, self.others)])
        # A large tie is a corner: its start is needed as well as its end.
        tie = self.flagged[found] - self.flagged[found - 1] > self.flagged[-1] / (4 * _STEPS)
        return np.unique(np.concatenate((found, found[tie] - 1, [0, last, *kept])))

    @cached_property
    def _areas(self) -> tuple[float, float, float, float]:
        return _areas(self.events, self.others) if self.both_classes else (math.nan,) * 4

    @property
    def auc(self) -> float:
        """NaN, like the other areas, with one class."""
        return self._areas[0]

    @property
    def average_precision(self) -> float:
        return self._areas[1]

    @property
    def placement_variances(self) -> tuple[float, float]:
        """The variance of the placements among the events, and among the non-events."""
        return self._areas[2:]

    def placements(self, scores: Floats, is_event: Floats) -> Floats:
        """For each ranked row, the share of the other class with which it is in the right order."""
        step = np.empty(len(scores), dtype=np.int64)
        order = np.argsort(self.sign * scores)  # searching in order is far kinder to the cache
        step[order] = self.keys.searchsorted(self.sign * scores[order])
        events, others = ((c[:-1] + c[1:]) / (2 * c[-1]) for c in (self.events, self.others))
        return np.asarray(np.where(is_event, 1 - others[step], events[step]))


def rank(scores: Floats, actual: Outcome, higher_is_safer: bool = False) -> Ranking:
    sign = 1 if higher_is_safer else -1
    keys = scores if higher_is_safer else -scores
    weighted = None
    if actual.weights is None:
        keys, sums, _ = running_totals(keys, actual)
    else:
        # Twice as quick as the binners' totals, which also count rows and set blanks apart.
        order, keys = sorted_rows(keys)
        sums = np.empty((3, len(keys) + 1))
        signed = np.copysign(actual.weights, actual.y - 0.5).take(order)
        if actual.weighted:
            counts = None if actual.counts is None else actual.counts.take(order)
            weighted = WeightedRows(order, signed, counts)
        keys = keys[: _add_up(keys, signed, sums, order)]  # the order's memory holds the steps
    flagged, events, others = sums[:, : len(keys) + 1]
    return Ranking(sign, keys, flagged, events, others, weighted)


@kernel
def _add_up(keys: Floats, signed: Floats, sums: Floats, steps: Ints) -> int:
    """Total the weights by sorted key into `sums`, fill `steps`, and move distinct keys forward."""
    sums[:, 0] = events = others = 0.0
    distinct = 0
    for row in range(len(keys)):
        events += max(signed[row], 0.0)
        others += max(-signed[row], 0.0)
        distinct += row == 0 or keys[row] != keys[distinct - 1]
        keys[distinct - 1], steps[row] = keys[row], distinct - 1
        sums[0, distinct], sums[1, distinct], sums[2, distinct] = events + others, events, others
    return distinct


@kernel
def _areas(events: Floats, others: Floats) -> tuple[float, float, float, float]:
    """AUC, average precision, and the variance of the placements among events and others."""
    per_event, per_other = 1 / events[-1], 1 / others[-1]
    pairs = precision = 0.0
    for at in range(1, len(events)):
        pairs += (others[at] - others[at - 1]) * (events[at] + events[at - 1])
        precision += (events[at] - events[at - 1]) * events[at] / (events[at] + others[at])
    auc = min(pairs / (2 * events[-1] * others[-1]), 1.0)
    among_events = among_others = 0.0
    for at in range(1, len(events)):
        beaten = 1 - (others[at] + others[at - 1]) * per_other / 2
        beating = (events[at] + events[at - 1]) * per_event / 2
        among_events += (events[at] - events[at - 1]) * (beaten - auc) ** 2
        among_others += (others[at] - others[at - 1]) * (beating - auc) ** 2
    return auc, precision * per_event, among_events * per_event, among_others * per_other
