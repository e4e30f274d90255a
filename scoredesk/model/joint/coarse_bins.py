"""The bins that follow a variable's effect most closely, within its limits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scoredesk.binning.problem import Solution, VariableProblem
from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.binning import Binning
from scoredesk.core.limits import Trend
from scoredesk.model.joint.fine_classes import FineClasses
from scoredesk.model.joint.isotonic import in_shape
from scoredesk.model.joint.ladder import HANDFUL, ladder
from scoredesk.sdk import Problem
from scoredesk.sdk.recurrence import best_among, keeps_limits
from scoredesk.sdk.trends import MONOTONIC

ORIGIN = "joint fit"

# Neighbours whose log-odds differ by less, which is under a point on the usual scale, are merged.
_IDLE = 0.03
# What it costs, in prices of a bin, to turn where the variable alone does not; and to have a bin
# under the default min bin size, though never under this share.
_TURN, _SMALL_BIN, _LEAST_SHARE = 100, 40, 0.005
# And for each digit of a cut past the second.
_DIGIT = 6


@dataclass(frozen=True, eq=False)
class Coarse:
    """A binning of fine classes. Only one that a search made has its `solution`."""

    fine: FineClasses
    binning: Binning
    solution: Solution | None = None

    @cached_property
    def homes(self) -> Ints:
        return self.fine.within(self.binning.bins)

    @cached_property
    def ladder(self) -> Floats:
        return ladder(self.binning)

    @cached_property
    def shapes(self) -> Floats:
        """The `ladder`, with a line for each fine class."""
        return self.ladder[self.homes]

    def without_idle_cut(self, effects: Floats) -> "Coarse":
        """With the two neighbours merged that differ least in effect, if that is next to none."""
        search, solution = self.fine.search, self.solution
        if search is None or solution is None:
            return self
        positions, by_value = solution.positions, np.zeros(search.problem.size)
        by_value[_values_of(self.fine)] = effects[self.homes[: self.fine.bins.regular]]
        gaps = np.abs(by_value[positions] - by_value[positions - 1])
        for at in np.argsort(gaps, kind="stable")[: np.count_nonzero(gaps < _IDLE)]:
            problem = replace(_loosened(search), trend=solution.trend)
            if keeps_limits(problem, fewer := np.delete(positions, at)):
                return _cut(self.fine, fewer, solution.trend)
        return self


@dataclass(frozen=True, eq=False)
class Shape:
    """The nearest effect that has a trend, for each of the problem's values.

    `gain` is what it explains, and `cost` what a card must gain to be worth that trend.
    """

    trend: Trend
    effect: Floats
    weights: Floats
    cost: float

    @property
    def gain(self) -> float:
        return float(self.weights @ self.effect**2)


def shapes_of(fine: FineClasses, effect: Floats, weights: Floats, price: float) -> list[Shape]:
    """One for each trend that the variable may have, its own first."""
    if fine.search is None or fine.search.problem.size < 2:
        return []
    value, regular = _values_of(fine), fine.bins.regular
    # An engine's sample may have no row in one of its table's classes.
    weight = np.maximum(np.bincount(value, weights[:regular]), 1e-12)
    effect = np.bincount(value, (weights * effect)[:regular]) / weight
    return [
        Shape(trend, in_shape(effect, weight, trend), weight, cost)
        for trend, cost in _trends(fine, price)
        if not cost or weight @ effect**2 > cost
    ]


def nearest_bins(
    fine: FineClasses, shape: Shape, price: float, tried: Iterable[Coarse] = ()
) -> Coarse:
    """By weighted least squares, with a price on each bin. Observed rates keep the trend too.

    Bins that are among those already `tried` are not counted again.
    """
    assert fine.search is not None
    usual = fine.search.problem
    running = np.zeros((2, usual.size + 1))
    running[:, 1:] = np.cumsum([shape.weights, shape.weights * shape.effect], axis=1)
    weights, totals = running[:, np.newaxis] - running[:, :, np.newaxis]
    worth = totals**2 / np.maximum(weights, 1e-12)
    worth -= _SMALL_BIN * price * _under(usual.measures[0], usual.needs[0])
    # The binner lets a few rows stand alone if they differ enough. Here they cannot pay for it.
    handful = _under(usual.rows[0], HANDFUL) & _under(usual.sums[0], usual.needs[0])
    worth -= (2 * shape.gain + 1) * handful
    if usual.short_cuts:
        worth[1:-1] -= _DIGIT * price * fine.extra_digits[:, np.newaxis]
    problem = replace(_loosened(fine.search), trend=shape.trend, bin_price=price)
    positions = best_among(problem, np.arange(1, usual.size), worth)
    if positions is None:
        return Coarse(fine, fine.start)
    for known in tried:
        was = known.solution
        if was and was.trend is shape.trend and np.array_equal(was.positions, positions):
            return known
    return _cut(fine, positions, shape.trend)


def _under(running: Floats, least: float) -> Bools:
    """For each start and end, whether the bin between them has less of a problem's total."""
    return running[:-1] < running[:-1, np.newaxis] + least


def _loosened(search: VariableProblem) -> Problem:
    """Unless the analyst gave a min bin size, a smaller bin may earn its place."""
    problem = search.problem
    if search.method.limits.min_share is not None:
        return problem
    least = max(_LEAST_SHARE, HANDFUL / sum(problem.effective or [problem.rows[0, -1]]))
    return replace(problem, min_share=min(problem.min_share, least))


def _cut(fine: FineClasses, positions: Ints, trend: Trend) -> Coarse:
    assert fine.search is not None
    start = fine.start
    cuts = np.array(fine.bins.cuts)[positions - 1] if fine.bins.numeric else np.empty(0)
    solution = Solution(positions, trend, cuts=cuts, exact=True)
    found = fine.search.binning(solution)
    # The search saw only the first value of each class.
    bins = replace(found.bins, whole=start.bins.whole, from_zero=start.bins.from_zero)
    found = replace(found, bins=bins, proof=ORIGIN, searched=start.searched, alone=start)
    return Coarse(fine, found.adjusted((), start.fallbacks), solution)


def _values_of(fine: FineClasses) -> Ints:
    """Each regular class's place among the values of the binner's problem."""
    ranked = fine.search.ranked if fine.search else None
    return np.arange(fine.bins.regular) if ranked is None else ranked.ranks


def _trends(fine: FineClasses, price: float) -> Iterator[tuple[Trend, float]]:
    """The trend that the variable has alone; and, if that was left open, a turn at a cost."""
    if not fine.bins.in_order:
        yield Trend.ASCENDING, 0.0
        return
    asked, own = fine.start.method.limits.trend, fine.start.trend
    if asked is not Trend.AUTO and asked is not Trend.MONOTONIC:
        own = asked
    for trend in MONOTONIC if own in (Trend.AUTO, Trend.MONOTONIC) else (own,):
        yield trend, 0.0
    if asked is Trend.AUTO:
        yield from ((turn, _TURN * price) for turn in (Trend.PEAK, Trend.VALLEY) if turn is not own)
