"""Settling `auto` and `monotonic`, for binners that can search one definite trend."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Ints
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Trend
from scoredesk.core.target import Kind
from scoredesk.sdk.binner import Proposal
from scoredesk.sdk.problem import Problem

# A peak or valley must beat the better direction by this much, on the scale of a chi-square.
STRONG_EVIDENCE = 25.0
# Few rows cannot give so much. There fair evidence will do, if the better direction is surely real
# and the turn adds much to it: both as a share, and as an IV.
_FAIR_EVIDENCE, _SURELY_REAL, _LARGE_SHARE, _LARGE_IV = 6.0, 15.0, 0.3, 0.03
# The shape is judged on a coarse grid: that is quick, and a fine one would find peaks in noise.
_SHAPE_GRID = 32

MONOTONIC = (Trend.ASCENDING, Trend.DESCENDING)


def candidate_trends(problem: Problem, reach: Callable[[Problem], float]) -> tuple[Trend, ...]:
    """The definite trends to try. `reach` gives the strength, up to a constant, found under one."""
    if problem.trend is Trend.AUTO:
        return _evident_turn(problem, reach) or MONOTONIC
    return MONOTONIC if problem.trend is Trend.MONOTONIC else (problem.trend,)


def best_over_trends(
    problem: Problem, search: Callable[[Problem], Sequence[int] | Ints | None]
) -> Proposal:
    """Run a search for each candidate trend and propose the strongest result.

    `search` returns positions in the problem that it is given, which may be a coarser one than
    this. None, as from `best_among`, counts as no cuts.
    """

    def positions(one: Problem) -> Ints:
        found = search(one)
        given = np.sort(np.asarray(() if found is None else found))
        if len(given) and (given.dtype.kind not in "iu" or given[-1] >= one.size):
            raise ScoreDeskError(
                "A search for `best_over_trends` returns positions, not cuts, and finds them in "
                f"the problem that it is given. That had {one.size:,} values, and it returned "
                f"{given[:8].tolist()}."
            )
        return given.astype(np.int64, copy=False)

    trends = candidate_trends(problem, lambda one: one.strength(positions(one)))
    found = {trend: positions(replace(problem, trend=trend)) for trend in trends}
    best = trends[0]
    if len(trends) > 1:
        best = max(found, key=lambda trend: round(problem.strength(found[trend]), 11))
    return Proposal(problem.values[found[best]], best)


def _evident_turn(problem: Problem, reach: Callable[[Problem], float]) -> tuple[Trend, ...]:
    if problem.size < 3 or problem.max_bins < 3:
        return ()
    problem, scale = replace(problem, pins=()) if problem.pins else problem, problem.evidence
    if problem.size > _SHAPE_GRID:
        problem = problem.on_grid(problem.quantiles(_SHAPE_GRID))

    def evidence(trend: Trend, most: int = problem.max_bins) -> float:
        return scale * reach(replace(problem, trend=trend, max_bins=most, bin_price=0.0))

    # No shape can gain more than the freest bins do, which settles most variables at once.
    ceiling = evidence(Trend.NONE)
    uncut = evidence(Trend.NONE, most=1)
    if ceiling <= uncut + STRONG_EVIDENCE:
        return ()
    monotonic = uncut
    for trend in MONOTONIC:
        monotonic = max(monotonic, evidence(trend))
        if ceiling <= monotonic + _margin(problem, max(monotonic - uncut, _SURELY_REAL)):
            return ()
    needed = max(uncut + STRONG_EVIDENCE, monotonic + _margin(problem, monotonic - uncut))
    turns = (Trend.PEAK, Trend.VALLEY)
    found = [evidence(trend) for trend in turns]
    return (turns[np.argmax(found)],) if max(found) > needed else ()


def _margin(problem: Problem, monotonic: float) -> float:
    """What a turn must add to a direction with so much evidence."""
    if problem.kind is not Kind.BINARY or monotonic < _SURELY_REAL:
        return STRONG_EVIDENCE
    large = max(_LARGE_SHARE * monotonic, _LARGE_IV * problem.evidence)
    return min(max(large, _FAIR_EVIDENCE), STRONG_EVIDENCE)
