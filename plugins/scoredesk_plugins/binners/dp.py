"""The exact binner."""

import math
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from scoredesk.sdk import (
    PROVEN,
    Binner,
    Ints,
    Kind,
    Problem,
    Proposal,
    Trend,
    best_among,
    candidate_trends,
    hookimpl,
    keeps_limits,
    most_positions,
    read_only,
    with_short_cuts,
    without_waiting,
)
from scoredesk_plugins.binners import hull_search

# Where no proof is within reach, the recurrence runs on this many quantiles instead.
_GRID = 1000
# Several classes have no hull to prune by, so they are proven only up to `_GRID` values.
_CLASSES_GRID, _FINER = 200, 13
# Steps of the recurrence: a few seconds' work, which only a least share near zero ever needs.
_BUDGET = 1.5e9

_OBJECTIVES = {
    Kind.BINARY: hull_search.IV,
    Kind.CONTINUOUS: hull_search.SQUARED_ERROR,
    Kind.MULTICLASS: hull_search.INFORMATION,
}


class ExactBinner(Binner):
    id = "dp"
    name = "Exact (DP)"
    description = "Dynamic programming: the best bins under the limits, over every distinct value."

    def propose(self, problem: Problem) -> Proposal:
        trends = candidate_trends(problem, lambda coarse: _search(coarse)[1])
        # With the likelier direction first, the other's upper bound usually rules it out at once.
        if len(trends) == 2 and _falls(problem):
            trends = trends[::-1]
        if problem.constrained:
            return with_short_cuts(problem, _best_constrained(problem, trends))
        best, to_beat, proof = Proposal([]), -math.inf, PROVEN
        for trend in trends:
            positions, value, how_good = _best_free(replace(problem, trend=trend), to_beat)
            proof = proof if how_good == PROVEN else how_good
            if value > to_beat:
                best, to_beat = Proposal(problem.values[positions], trend), value
        return with_short_cuts(problem, replace(best, proof=proof))


def _best_free(problem: Problem, to_beat: float = -math.inf) -> tuple[Ints, float, str]:
    """The best positions without pins or limits between neighbours, their value and its proof."""
    if problem.kind is not Kind.MULTICLASS or problem.size <= _GRID:
        positions, value = _search(problem, to_beat, _BUDGET)
        if not math.isnan(value):
            return positions, value, PROVEN
    grid = problem.quantiles(_GRID if problem.kind is not Kind.MULTICLASS else _CLASSES_GRID)
    proof, best, best_value = f"{_on_grid(len(grid) + 1)}, refined", grid[:0], -math.inf
    while len(grid):
        found, value = _search(problem.on_grid(grid), best_value)
        if value <= best_value:
            break
        best, best_value = grid[found - 1], value
        # Next, only the stretches beside these cuts, at a finer grain.
        edges = np.concatenate(([0], grid, [problem.size]))
        steps = np.linspace(edges[found - 1], edges[found + 1], _FINER).round().astype(np.int64)
        grid = np.setdiff1d(np.append(steps, best), [0, problem.size])
    return best, best_value if best_value > to_beat else -math.inf, proof


def _best_constrained(problem: Problem, trends: tuple[Trend, ...]) -> Proposal:
    """The hull search, blind to the limits between neighbours and across pins, gives a bound.

    If its cuts keep those limits anyway they are the optimum; if not, the plain recurrence runs.
    """
    best, to_beat, proof = Proposal([], trends[0]), -math.inf, PROVEN
    for trend in trends:
        one = replace(problem, trend=trend)
        bound, how_good = _best_between_pins(one)
        if one.net_strength(bound) <= to_beat:
            continue
        positions: Ints | None = bound
        if not keeps_limits(one, bound):
            most = most_positions(one)
            grid, how_good = np.arange(1, one.size), PROVEN
            if one.size > most:
                grid = np.union1d(one.quantiles(max(most - len(bound), 2)), bound)
                how_good = _on_grid(len(grid) + 1)
            positions = best_among(one, grid)
        proof = proof if how_good == PROVEN else how_good
        if positions is not None and one.net_strength(positions) > to_beat:
            best, to_beat = (
                Proposal(problem.values[positions], trend),
                one.net_strength(positions),
            )
    return replace(best, proof=proof)


def _best_between_pins(problem: Problem) -> tuple[Ints, str]:
    """Solve each stretch between pins alone, and share out the cuts among them."""
    spare, proof = problem.max_bins - len(problem.pins) - 1, PROVEN
    by_cuts: dict[int, tuple[float, list[int]]] = {0: (0.0, list(problem.pins))}
    for start, end in pairwise([0, *problem.pins, problem.size]):
        stretch = problem.between(start, end) if problem.pins else problem
        options: list[tuple[float, list[int]]] = []
        most = spare
        while most >= 0 and (problem.pins or not options):
            positions, value, how_good = _best_free(replace(stretch, max_bins=most + 1))
            proof = proof if how_good == PROVEN else how_good
            options.append((value, (positions + start).tolist()))
            most = len(positions) - 1
        before, by_cuts = by_cuts, {}
        for (used, (total, cuts)), (value, more) in product(before.items(), options):
            count = used + len(more)
            if count <= spare and total + value > by_cuts.get(count, (-math.inf,))[0]:
                by_cuts[count] = total + value, cuts + more
    return np.array(sorted(max(by_cuts.values())[1]), dtype=np.int64), proof


def _on_grid(size: int) -> str:
    return f"best on a grid of {size:,}"


def _falls(problem: Problem) -> bool:
    left, right = problem.means([problem.size // 2])
    return bool(left - right > 1e-12 * abs(left))


def _search(
    problem: Problem, to_beat: float = -math.inf, budget: float = math.inf
) -> tuple[Ints, float]:
    first, last = problem.trend.directions or (0, 0)
    measures, needs = problem.measures, problem.needs
    room = measures[0, problem.size] / max(needs[0], 1e-9 * problem.sums[0, -1])
    return without_waiting(hull_search.search, problem.size)(
        # Always read-only, or numba would compile the search again for each mixture.
        read_only(problem.sums),
        read_only(measures),
        needs,
        _OBJECTIVES[problem.kind],
        max(min(problem.max_bins, problem.size, int(room)), 1),
        float(problem.bin_price),
        first,
        last,
        to_beat,
        budget,
    )


@hookimpl
def scoredesk_binners() -> list[Binner]:
    return [ExactBinner()]
