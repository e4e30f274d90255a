"""The exact binner."""

import math
from dataclasses import replace

from scoredesk.sdk import Binner, Ints, Kind, Problem, Proposal, candidate_trends, hookimpl
from scoredesk_plugins.binners import hull_search

# Where no proof is within reach, the recurrence runs on this many quantiles instead.
_GRID = 1000
# Steps of the recurrence: a few seconds' work, which only a least share near zero ever needs.
_BUDGET = 1.5e9

_OBJECTIVES = {
    Kind.BINARY: hull_search.IV,
    Kind.CONTINUOUS: hull_search.SQUARED_ERROR,
    Kind.MULTICLASS: hull_search.INFORMATION,
}


class ExactBinner(Binner):
    id = "dp"
    name = "Exact (dynamic programming)"
    description = "The best bins possible under the limits, over every distinct value."

    def propose(self, problem: Problem) -> Proposal:
        if problem.kind is not Kind.MULTICLASS or problem.size <= _GRID:
            proposal = _best(problem, _BUDGET)
            if proposal is not None:
                return replace(proposal, proof="proven optimal")
        grid = problem.on_grid(problem.quantiles(_GRID))
        proposal = _best(grid, math.inf)
        assert proposal is not None
        return replace(proposal, proof=f"best on a grid of {grid.size:,}")


def _best(problem: Problem, budget: float) -> Proposal | None:
    trends = candidate_trends(problem, lambda coarse: _search(coarse)[0])
    # With the likelier direction first, the other's upper bound usually rules it out at once.
    if len(trends) == 2 and _falls(problem):
        trends = trends[::-1]
    best, to_beat = None, -math.inf
    for trend in trends:
        positions, value = _search(replace(problem, trend=trend), to_beat, budget)
        if math.isnan(value):
            return None
        if value > to_beat:
            best, to_beat = Proposal(problem.values[positions], trend), value
    return best


def _falls(problem: Problem) -> bool:
    left, right = problem.means([problem.size // 2])
    return bool(left - right > 1e-12 * abs(left))


def _search(
    problem: Problem, to_beat: float = -math.inf, budget: float = math.inf
) -> tuple[Ints, float]:
    first, last = problem.trend.directions or (0, 0)
    room = problem.measures[0, problem.size] / max(problem.needs[0], 1e-9 * problem.sums[0, -1])
    return hull_search.search(
        problem.sums,
        problem.measures,
        problem.needs,
        _OBJECTIVES[problem.kind],
        max(min(problem.max_bins, problem.size, int(room)), 1),
        problem.bin_price,
        first,
        last,
        to_beat,
        budget,
    )


@hookimpl
def scoredesk_binners() -> list[Binner]:
    return [ExactBinner()]
