"""Putting categories that have no order of their own into one that a binner can cut."""

from dataclasses import dataclass, replace

import numpy as np

from scoredesk.binning.category_ranking import rank_levels
from scoredesk.binning.groupings import MOST_LEVELS, order_of_best_grouping, runs_are_best
from scoredesk.binning.one_class import with_one_class_bins
from scoredesk.binning.rare_values import RareValues
from scoredesk.core.arrays import Ints
from scoredesk.core.cumulative_counts import CumulativeCounts, regrouped
from scoredesk.core.level_spread import RELIABLE
from scoredesk.core.limits import Limits, Trend
from scoredesk.core.target import Kind
from scoredesk.sdk import Problem

# Searching every grouping takes each level's rate as observed, so each needs this many rows.
_ROWS_TO_BELIEVE = 30


@dataclass(frozen=True, eq=False)
class Ranked:
    """Each level's place among the problem's values."""

    ranks: Ints
    holds_best_grouping: bool
    on_shrunk_rates: bool = False


def ranked_problem(
    problem: Problem,
    totals: CumulativeCounts,
    limits: Limits,
    rare: RareValues,
    *,
    supervised: bool,
    one_class: bool,
) -> tuple[Problem, Ranked, bool]:
    """Rank the levels of a problem that holds them by name; and say whether rows were lent."""
    shrunk = not limits.all_given
    ranking = rank_levels(totals, rare.distinct, shrunk=shrunk, pooled=shrunk and supervised)
    ranks, reliability = ranking.ranks, totals.spread.reliability if shrunk else 1.0
    pooled = len(np.unique(ranks)) < len(ranks)
    # The observed rates of many small levels would lead the search to groups of pure luck.
    on_shrunk_rates = shrunk and supervised and totals.spread.many_and_small and not pooled
    if on_shrunk_rates:
        sums = problem.sums.copy()
        np.cumsum(totals.spread.shrunk(totals.kind, totals.by_value), axis=1, out=sums[:, 1:-1])
        problem = replace(problem, sums=sums)
    elif not pooled:  # a gain between levels is as much chance as their spread is
        problem = replace(problem, bin_price=problem.bin_price / reliability**2)
    # Groups of ranked levels should only rise, and saying so makes the search quicker.
    trend = Trend.NONE if problem.kind is Kind.MULTICLASS else Trend.ASCENDING
    problem = replace(_in_ranks(problem, ranks), trend=trend)
    if not supervised or on_shrunk_rates:
        return problem, Ranked(ranks, False, on_shrunk_rates), False

    plain, rare = problem, replace(rare, distinct=ranks[rare.distinct])
    # Where less of the spread is real, a run of one-class levels is the ranking's own work.
    reliable = shrunk and reliability >= RELIABLE
    if one_class:
        problem = with_one_class_bins(plain, rare, ranges=reliable, small=False)
    lent = problem is not plain
    if pooled or (problem.constrained and problem.size > 2):
        return problem, Ranked(ranks, False), lent
    if ranking.as_observed and runs_are_best(problem):
        return problem, Ranked(ranks, True), lent
    fewest_rows = np.diff(totals.rows[0, : len(ranks) + 1]).min()
    if problem.size > MOST_LEVELS or (shrunk and fewest_rows < _ROWS_TO_BELIEVE):
        return problem, Ranked(ranks, False), lent
    moved = np.argsort(order_of_best_grouping(problem))
    return _in_ranks(problem, moved), Ranked(moved[ranks], True), lent


def _in_ranks(problem: Problem, ranks: Ints) -> Problem:
    size = int(ranks.max()) + 1
    steps = np.append(ranks, size)
    sums = regrouped(np.diff(problem.sums), steps)
    rows = sums if problem.rows is problem.sums else regrouped(np.diff(problem.rows), steps)
    sizes = None if problem.sizes is None else regrouped(np.diff([problem.sizes]), steps)[0]
    values = np.arange(size, dtype=np.float64)
    return replace(problem, values=values, sums=sums, rows=rows, sizes=sizes)
