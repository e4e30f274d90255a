"""A binner that grows a decision tree on one variable."""

from itertools import pairwise

import numpy as np

from scoredesk.sdk import Binner, Ints, Option, Problem, Proposal, best_over_trends, hookimpl


class TreeBinner(Binner):
    id = "tree"
    name = "Decision tree"
    description = "Splits each leaf where that adds the most, a level at a time."
    options = (
        Option("depth", 3, "Depth", "The most splits from the root to a leaf.", low=1, high=10),
        Option("grid", 50, "Grid", "Cuts are tried at this many quantiles.", low=2, high=1000),
    )

    def propose(self, problem: Problem, depth: int, grid: int) -> Proposal:
        if problem.size > grid:
            problem = problem.on_grid(problem.quantiles(grid))
        return best_over_trends(problem, lambda with_trend: grow(with_trend, depth))


def grow(problem: Problem, depth: int) -> Ints:
    """The positions of the cuts, for one definite trend."""

    def keeps_trend(cuts: list[int]) -> bool:
        return problem.trend.allows(np.sign(np.diff(problem.means(cuts)).round(12)).tolist())

    def worth(cuts: list[int]) -> float:
        # Rounded, so that a tie does not turn on the last digit of a sum.
        return round(problem.strength(cuts) - problem.bin_price * len(cuts), 10)

    cuts: list[int] = []
    for _ in range(depth):
        for start, end in pairwise([0, *cuts, problem.size]):
            if len(cuts) + 1 < problem.max_bins:
                allowed = range(problem.first_end(start), problem.last_start(end) + 1)
                splits = filter(keeps_trend, (sorted([*cuts, at]) for at in allowed))
                cuts = max([cuts, *splits], key=worth)
    return np.array(cuts, dtype=np.int64)


@hookimpl
def scoredesk_binners() -> list[Binner]:
    return [TreeBinner()]
