"""Turning a variable into a binner's problem, and the positions that it finds into bins."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from scoredesk.binning.categories import Ranked, ranked_problem
from scoredesk.binning.one_class import with_one_class_bins
from scoredesk.binning.pins import between_neighbours, check_room, with_pins
from scoredesk.binning.rare_values import RareValues, rare_values
from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bin_stats import STRENGTH_NAMES, evidence_of
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.decimals import last_place
from scoredesk.core.limits import (
    BIN_PRICE,
    CLASSES_BIN_PRICE,
    DEFAULT_MAX_BINS,
    Limits,
    Method,
    Trend,
    default_min_share,
)
from scoredesk.core.target import Kind
from scoredesk.core.thin_bins import fitted_to_luck, tempered
from scoredesk.sdk import PROVEN, Problem, Style

_NO_RARE_VALUES = RareValues()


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
class VariableProblem:
    """`ranked` is for categories without an order. With `lent`, the problem has rows that the
    totals lack, so that a range of one class can be a bin.
    """

    problem: Problem
    totals: CumulativeCounts
    method: Method
    supervised: bool
    pins: tuple[float, ...]
    notices: tuple[str, ...]
    ranked: Ranked | None = None
    lent: bool = False
    tails: tuple[tuple[int, int], ...] = ()

    def binning(self, solution: Solution) -> Binning:
        problem, totals, solution = self.problem, self.totals, self._with_whole_tails(solution)
        notices = [*self.notices, *solution.notices, *totals.notices]
        if not len(solution.positions) and not self.pins:
            notices.append(_why_one_bin(problem, totals, self.supervised))
        if totals.order is not None:
            bins = self._runs(solution, totals.order)
        else:
            bins = self._intervals(solution) if totals.levels is None else self._groups(solution)
        share, lucky = problem.min_share, fitted_to_luck(totals, bins)
        tally = tempered(totals, bins, share, lucky=lucky)
        if lucky:
            notices.append(_luck_in_words(totals))
        if problem.sizes is not None and (tally.share[: bins.regular] < share * (1 - 1e-9)).any():
            notices.append(
                "A rare value differs significantly, so its bin is under the min bin size."
            )
        binning = Binning(
            bins,
            tally,
            self.method,
            solution.trend,
            share,
            self._proof(solution.proof),
            tuple(notices),
            searched=len(totals.values) if self.supervised or totals.unordered else bins.regular,
            lucky=lucky,
        )
        # A peak or valley may have come out with only one of its sides.
        turning = solution.trend in (Trend.PEAK, Trend.VALLEY)
        return binning.with_trend_settled() if turning else binning

    def _with_whole_tails(self, solution: Solution) -> Solution:
        """A small tail earned its bin as a whole, so no cut may pick the best part of it."""
        for start, end in self.tails:
            positions = solution.positions
            inside = (
                (positions > start) & (positions < end) & ~np.isin(positions, self.problem.pins)
            )
            if inside.any() and not solution.exact:
                moved = np.unique(np.where(inside, start or end, positions))
                solution = replace(solution, positions=moved, proof="")
        return solution

    def _proof(self, claimed: str) -> str:
        """A binner's claim is about the problem that it was given, which may be a narrower one."""
        if self.lent and self.problem.size > 2:
            return ""
        if claimed and self.totals.grid is not None:
            grid = f"on a grid of {self.problem.size:,} steps"
            return f"best {grid}" if claimed == PROVEN else f"{claimed}, {grid}"
        if claimed and self.ranked is not None and self.ranked.on_shrunk_rates:
            return "best for the shrunk rates" if claimed == PROVEN else ""
        if not claimed or self.ranked is None or self.ranked.holds_best_grouping:
            return claimed
        return f"{'best cuts' if claimed == PROVEN else f'{claimed},'} of the ranked levels"

    def _intervals(self, solution: Solution) -> Bins:
        totals = self.totals
        proposed = dict(
            zip(totals.positions(solution.cuts).tolist(), solution.cuts.tolist(), strict=True)
        )

        def cut_at(position: int) -> float:
            shortest = totals.cut_at(position)
            cut = proposed.get(position, shortest)
            stands = solution.exact or cut == shortest or last_place(cut) >= last_place(shortest)
            return cut if stands and totals.counts_exactly([cut]) else shortest

        cuts = [cut_at(at) for at in solution.positions.tolist() if at not in self.problem.pins]
        return Bins(
            tuple(sorted([*cuts, *self.pins])),
            special=totals.special,
            whole=totals.whole_numbers,
            from_zero=totals.from_zero,
        )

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
        ranks = np.empty(0, dtype=np.int64) if self.ranked is None else self.ranked.ranks
        order = np.argsort(ranks, kind="stable")
        homes = positions.searchsorted(ranks[order], "right")
        for level, home in zip(order.tolist(), homes.tolist(), strict=True):
            groups[home].append(levels[level])
        return Bins((), tuple(tuple(group) for group in groups if group), self.totals.special)


def problem_for(
    totals: CumulativeCounts,
    method: Method,
    supervised: bool = True,
    pins: Sequence[float] = (),
    *,
    priced: bool = True,
    one_class: bool = True,
) -> VariableProblem:
    """Settle the defaults, set aside blanks and special codes, and rank any categories."""
    limits = method.limits
    min_share, rare = limits.min_share, _NO_RARE_VALUES
    if min_share is None:
        min_share = default_min_share(_rarer_class_rows(totals))
        rare = rare_values(totals, min_share) if supervised else rare
    problem = _problem(totals, limits, float(min_share), rare, supervised=supervised, priced=priced)
    ranked, lent = None, False
    if totals.unordered and problem.size:
        problem, ranked, lent = ranked_problem(
            problem, totals, limits, rare, supervised=supervised, one_class=one_class
        )
    elif supervised and one_class:
        plain, small = problem, limits.min_share is None
        problem = with_one_class_bins(plain, rare, ranges=True, small=small)
        lent = problem is not plain
    notices = []
    if pins:
        problem = with_pins(problem, totals, pins)
        notices = check_room(problem, totals, pins, limits) if supervised else []
    return VariableProblem(
        problem, totals, method, supervised, tuple(pins), tuple(notices), ranked, lent, rare.tails
    )


def _class_rows(totals: CumulativeCounts) -> Sequence[float]:
    return totals.evidence_rows or totals.rows[1:, -1].tolist() or [totals.rows[0, -1]]


def _rarer_class_rows(totals: CumulativeCounts) -> float:
    rows = _class_rows(totals)
    # A continuous target has no rarer class: half the rows stand in for one.
    return float(rows[0] / 2 if totals.kind is Kind.CONTINUOUS else min(filter(None, rows)))


def _problem(
    totals: CumulativeCounts,
    limits: Limits,
    min_share: float,
    rare: RareValues,
    *,
    supervised: bool,
    priced: bool,
) -> Problem:
    """The regular values in their own order, under the limits."""
    kind, sums, rows = totals.kind, totals.sums, totals.rows
    if totals.special:
        columns = np.append(np.arange(len(totals.values) + 1), -1)
        sums = sums.take(columns, axis=1)
        rows = sums if rows is totals.sums else rows.take(columns, axis=1)
    several, effective, price = kind is Kind.MULTICLASS, totals.evidence_rows, 0.0
    if limits.max_bins is None and priced:
        price = CLASSES_BIN_PRICE + len(sums) - 1 if several else BIN_PRICE
        price /= evidence_of(kind, _class_rows(totals))
    return Problem(
        kind,
        totals.values,
        sums,
        rows,
        int(limits.max_bins or DEFAULT_MAX_BINS),
        min_share,
        limits.min_events,
        Trend.NONE if several else limits.trend,
        price,
        rare.sizes(sums[0], min_share),
        min_gap=(limits.min_gap or 0.0) if supervised and not several else 0.0,
        max_p_value=(limits.max_p_value or 1.0) if supervised else 1.0,
        short_cuts=priced and totals.levels is None and not limits.all_given,
        effective=effective,
    )


def _luck_in_words(totals: CumulativeCounts) -> str:
    return (
        f"Many of its {len(totals.values):,} levels have few rows, and only about "
        f"{totals.spread.reliability:.0%} of their spread is real. So its "
        f"{STRENGTH_NAMES[totals.kind]} flatters it, and the model allows for that."
    )


def _why_one_bin(problem: Problem, totals: CumulativeCounts, supervised: bool) -> str:
    """Name what stands in the way of any cut."""
    if not problem.size:
        return "Every value is blank or special."
    if len(totals.values) == 1:
        return "There is only one value, apart from any blanks and special codes."
    if problem.size == 1:
        return "The levels differ no more than by chance, so they form one group."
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
        if not totals.unordered and problem.trend in (Trend.ASCENDING, Trend.DESCENDING):
            return f"No cut within the limits keeps the {problem.trend} trend."
    return "The binner found no cut worth making."
