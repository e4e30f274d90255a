"""Settling `auto` and `monotonic`, for binners that can search one definite trend."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Ints
from scoredesk.core.limits import Trend
from scoredesk.sdk.binner import Proposal
from scoredesk.sdk.problem import Problem

# A peak or valley must beat the better direction by this much, on the scale of a chi-square.
STRONG_EVIDENCE = 25.0
# The shape is judged on a coarse grid: that is quick, and a fine one would find peaks in noise.
_SHAPE_GRID = 32

MONOTONIC = (Trend.ASCENDING, Trend.DESCENDING)


def candidate_trends(problem: Problem, search: Callable[[Problem], Ints]) -> tuple[Trend, ...]:
    """The definite trends to try. `search` returns the best positions for one definite trend."""
    if problem.trend is Trend.AUTO:
        return _evident_turn(problem, search) or MONOTONIC
    return MONOTONIC if problem.trend is Trend.MONOTONIC else (problem.trend,)


def best_over_trends(problem: Problem, search: Callable[[Problem], Ints]) -> Proposal:
    """Run a search for each candidate trend and propose the strongest result."""
    trends = candidate_trends(problem, search)
    found = {trend: search(replace(problem, trend=trend)) for trend in trends}
    best = max(found, key=lambda trend: round(problem.strength(found[trend]), 11))
    return Proposal(problem.values[found[best]], best)


def _evident_turn(problem: Problem, search: Callable[[Problem], Ints]) -> tuple[Trend, ...]:
    if problem.size < 3 or problem.max_bins < 3:
        return ()
    problem, scale = replace(problem, bin_price=0.0, pins=()), problem.evidence
    if problem.size > _SHAPE_GRID:
        problem = problem.on_grid(problem.quantiles(_SHAPE_GRID))

    def evidence(trend: Trend) -> float:
        return float(scale * problem.strength(search(replace(problem, trend=trend))))

    # No shape can gain more than the freest bins do, which settles most variables at once.
    ceiling = evidence(Trend.NONE)
    needed = float(scale * problem.strength([])) + STRONG_EVIDENCE
    for trend in MONOTONIC:
        if ceiling <= needed:
            return ()
        needed = max(needed, evidence(trend) + STRONG_EVIDENCE)
    if ceiling <= needed:
        return ()
    turns = (Trend.PEAK, Trend.VALLEY)
    found = [evidence(trend) for trend in turns]
    return (turns[np.argmax(found)],) if max(found) > needed else ()
