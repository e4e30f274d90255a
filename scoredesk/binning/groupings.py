"""Searching every grouping of a few categories.

The best groups are runs of the levels ranked by rate, unless a level is too small to be a bin:
then it may do best beside one that is not its neighbour. Several classes have no such ranking.
"""

from functools import cache

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.target import Kind
from scoredesk.sdk import Problem

# The work triples with each level; this many take about a millisecond.
MOST_LEVELS = 10

_LEAST_PRICE = 1e-12


def runs_are_best(problem: Problem) -> bool:
    """Whether no grouping can beat the best cuts of these levels, if they are ranked by rate."""
    each = np.diff(problem.measures[:, : problem.size + 1])
    fit_alone = problem.kind is not Kind.MULTICLASS and (each >= problem.needs[:, None]).all()
    return problem.size <= 2 or bool(fit_alone)


def order_of_best_grouping(problem: Problem) -> Ints:
    """The problem's values in an order in which the best of all groupings is a series of runs."""
    size = problem.size
    members, groups, rests, starts = _subsets(size)
    sums = np.diff(problem.sums[:, : size + 1]) @ members
    measures = np.diff(problem.measures[:, : size + 1]) @ members
    fits = (measures >= problem.needs[:, None]).all(axis=0)
    worth = np.full(1 << size, -np.inf)
    worth[fits] = problem.tally([]).worth(sums[:, fits]) - problem.bin_price - _LEAST_PRICE

    # best[k][subset] is the most that the subset's levels are worth in at most k groups.
    best, of_groups = [np.where(np.arange(1 << size), -np.inf, 0.0)], worth[groups]
    for _ in range(min(problem.max_bins, size)):
        best.append(np.append(0.0, np.maximum.reduceat(of_groups + best[-1][rests], starts[:-1])))
    left, chosen = (1 << size) - 1, []
    if best[-1][left] == -np.inf:
        return np.arange(size)
    while left:
        best.pop()
        ways = slice(starts[left - 1], starts[left])
        # Rounded, so that of equal groupings the scale of the weights never picks one.
        chosen.append(
            int(groups[ways][(of_groups[ways] + best[-1][rests[ways]]).round(13).argmax()])
        )
        left -= chosen[-1]

    runs = [np.flatnonzero(members[:, group]) for group in chosen]
    if problem.kind is Kind.MULTICLASS:
        return np.concatenate(sorted(runs, key=np.mean))
    rates = sums[1, chosen] / sums[0, chosen]
    return np.concatenate([runs[at] for at in np.argsort(rates)])


@cache
def _subsets(size: int) -> tuple[Floats, Ints, Ints, Ints]:
    """Which levels each subset holds; and each way to take from one a group with its first level.

    A subset is a number with a bit for each level. The ways of subset s start at `starts[s - 1]`.
    """
    every = np.arange(1 << size)
    members = (every >> np.arange(size)[:, np.newaxis]) & 1
    within = (every[:, np.newaxis] & every) == every
    subsets, groups = np.nonzero(within & ((every & -every)[:, np.newaxis] & every > 0))
    starts = subsets.searchsorted(np.arange(1, len(every) + 1))
    return members.astype(np.float64), groups, subsets - groups, starts
