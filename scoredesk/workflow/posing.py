"""Turning a variable into a binner's problem, and the positions that it finds into bins."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.decimals import last_place
from scoredesk.core.limits import (
    BIN_PRICE,
    CLASSES_BIN_PRICE,
    DEFAULT_MAX_BINS,
    Method,
    Trend,
    default_min_share,
)
from scoredesk.core.target import Kind
from scoredesk.core.totals import Totals, reordered
from scoredesk.sdk import Problem, Style
from scoredesk.workflow.pins import between_neighbours, check_room, with_pins
from scoredesk.workflow.ranking import rank_levels
from scoredesk.workflow.rare_values import distinct_rare_values, rare_values


@dataclass(frozen=True, eq=False)
class Solution:
    """Where to cut. One of `cuts` stands for its position if it is `exact`, or as short as any.

    So a binner of round numbers never sees its 24 become 23.
    """

    positions: Ints
    trend: Trend
    proof: str = ""
    cuts: Floats = field(default_factory=lambda: np.empty(0))
    exact: bool = False
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Posed:
    """`ranks` holds each category's place among the problem's values."""

    problem: Problem
    totals: Totals
    method: Method
    supervised: bool
    ranks: Ints
    pins: tuple[float, ...]
    notices: tuple[str, ...]

    def binning(self, solution: Solution) -> Binning:
        problem, totals = self.problem, self.totals
        notices = [*self.notices, *solution.notices]
        if not len(solution.positions) and not self.pins:
            notices.append(_why_one_bin(problem, totals, self.supervised))
        if totals.order is not None:
            bins = self._runs(solution, totals.order)
        else:
            bins = self._intervals(solution) if totals.levels is None else self._groups(solution)
        tally = totals.tally(bins)
        if problem.sizes is not None and (tally.share[: bins.regular] < problem.min_share).any():
            notices.append(
                "A rare value differs significantly, so its bin is under the least share."
            )
        share = problem.min_share
        return Binning(
            bins, tally, self.method, solution.trend, share, solution.proof, tuple(notices)
        )

    def _intervals(self, solution: Solution) -> Bins:
        totals = self.totals
        proposed = dict(
            zip(totals.positions(solution.cuts).tolist(), solution.cuts.tolist(), strict=True)
        )

        def cut_at(position: int) -> float:
            shortest = totals.cut_at(position)
            cut = proposed.get(position, shortest)
            return cut if solution.exact or last_place(cut) >= last_place(shortest) else shortest

        cuts = [cut_at(at) for at in solution.positions.tolist() if at not in self.problem.pins]
        return Bins(tuple(sorted([*cuts, *self.pins])), None, totals.special)

    def _runs(self, solution: Solution, order: tuple[str, ...]) -> Bins:
        """A level without training rows still has its place in the order."""
        totals = self.totals
        free = [at for at in solution.positions.tolist() if at not in self.problem.pins]
        edges = sorted({0, *totals.values[free].astype(int).tolist(), *map(int, self.pins)})
        runs = (
            tuple(level for level in order[start:end] if level not in totals.special)
            for start, end in pairwise([*edges, len(order)])
        )
        return Bins((), tuple(filter(None, runs)), totals.special, ordered=True)

    def _groups(self, solution: Solution) -> Bins:
        levels, positions = self.totals.levels or (), solution.positions
        groups: list[list[str]] = [[] for _ in range(len(positions) + 1)]
        order = np.argsort(self.ranks, kind="stable")
        homes = positions.searchsorted(self.ranks[order], "right")
        for level, home in zip(order.tolist(), homes.tolist(), strict=True):
            groups[home].append(levels[level])
        return Bins((), tuple(tuple(group) for group in groups if group), self.totals.special)


def pose(
    totals: Totals, method: Method, supervised: bool = True, pins: Sequence[float] = ()
) -> Posed:
    """Settle the defaults, set aside blanks and special codes, and rank any categories."""
    limits = method.limits
    size = len(totals.values)
    notices = []
    min_share = limits.min_share
    kept = np.empty(0, dtype=np.int64)
    if min_share is None:
        rows = totals.rows[:, -1]
        # A continuous target has no rarer class: half the rows stand in for one.
        classes = rows[:1] / 2 if totals.kind is Kind.CONTINUOUS else rows[1:]
        min_share = default_min_share(classes[classes > 0].min())
        if supervised:
            kept = distinct_rare_values(totals, min_share)

    values, sums, rows, trend = totals.values, totals.sums, totals.rows, limits.trend
    columns, ranks = None, np.empty(0, dtype=np.int64)
    if totals.unordered and size:
        pooled = np.empty(0, dtype=np.int64)
        if supervised and not limits.all_given:
            pooled = np.setdiff1d(np.flatnonzero(rare_values(totals, min_share)), kept)
        if len(pooled) > 1:
            share = Style.PERCENT.write(min_share)
            notices.append(f"{len(pooled):,} levels, each under {share} of the rows, are pooled.")
        ranks = rank_levels(totals, pooled)
        order = np.append(np.argsort(ranks, kind="stable"), np.arange(size, sums.shape[1] - 1))
        sums = reordered(sums, order)
        rows = reordered(rows, order) if totals.weighted else sums[: len(rows)]
        values = np.arange(ranks.max() + 1, dtype=np.float64)
        columns = np.concatenate(([0], np.cumsum(np.bincount(ranks)), [-1]))
        # Ranked categories can only rise, and saying so makes the search quicker.
        trend = Trend.ASCENDING
    elif totals.special:
        columns = np.append(np.arange(size + 1), -1)
    if columns is not None:
        sums, rows = sums.take(columns, axis=1), rows.take(columns, axis=1)
    if not totals.weighted and totals.kind is not Kind.CONTINUOUS:
        rows = sums

    sizes = None
    if len(kept):
        extra = np.zeros(sums.shape[1])
        extra[1 + (ranks[kept] if totals.unordered else kept)] = min_share * sums[0, -1]
        sizes = sums[0] + np.cumsum(extra)
    if totals.kind is Kind.MULTICLASS:
        trend = Trend.NONE
    max_bins = int(limits.max_bins or DEFAULT_MAX_BINS)
    least, events = float(min_share), limits.min_events
    problem = Problem(totals.kind, values, sums, rows, max_bins, least, events, trend, sizes=sizes)
    if limits.max_bins is None:
        price = CLASSES_BIN_PRICE + len(sums) - 1 if totals.kind is Kind.MULTICLASS else BIN_PRICE
        problem = replace(problem, bin_price=price / problem.evidence)
    if supervised and (limits.min_gap or limits.max_p_value):
        gap = 0.0 if totals.kind is Kind.MULTICLASS else limits.min_gap
        problem = replace(problem, min_gap=gap or 0.0, max_p_value=limits.max_p_value or 1.0)
    if pins:
        problem = with_pins(problem, totals, pins)
        if supervised:
            notices += check_room(problem, totals, pins, limits)
    return Posed(problem, totals, method, supervised, ranks, tuple(pins), tuple(notices))


def _why_one_bin(problem: Problem, totals: Totals, supervised: bool) -> str:
    """Name what stands in the way of any cut."""
    if not problem.size:
        return "Every value is blank or special."
    if len(totals.values) == 1:
        return "There is only one value, apart from any blanks and special codes."
    if problem.size == 1:
        return "Every level is rare, so they form one group."
    if problem.max_bins == 1:
        return "The limit is one bin."
    if supervised:
        share = f"{Style.PERCENT.write(problem.min_share)} of the rows"
        events = "an event" if problem.min_events == 1 else f"{problem.min_events:,} events"
        conflicts = (
            (replace(problem, kind=Kind.CONTINUOUS), share),
            (replace(problem, min_share=0.0), f"{events} and a non-event"),
            (problem, f"{share}, {events} and a non-event"),
        )
        for limited, need in conflicts:
            if limited.first_end(0) > limited.last_start(problem.size):
                return f"The limits allow no cut: none leaves {need} on each side."
        if problem.constrained:
            return f"No cut keeps {between_neighbours(problem)}."
        if totals.levels is None and problem.trend in (Trend.ASCENDING, Trend.DESCENDING):
            return f"No cut within the limits keeps the {problem.trend} trend."
    return "The binner found no cut worth making."
