"""Binning one variable: setting a binner its problem, and checking what it returns."""

from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import (
    BIN_PRICE,
    DEFAULT_MAX_BINS,
    Limits,
    Method,
    Trend,
    default_min_share,
)
from scoredesk.core.target import Kind
from scoredesk.core.totals import Totals, reordered
from scoredesk.registry import PLUGIN_FAULTS, Registry, describe
from scoredesk.sdk import Binner, Problem, Proposal, Style
from scoredesk.sdk.options import checked_options
from scoredesk.workflow.ranking import rank_levels
from scoredesk.workflow.rare_values import distinct_rare_values, rare_values


def check_method(method: Method, kind: Kind, events: float, registry: Registry) -> None:
    """Refuse a method that no variable could be binned with."""
    binner = registry.binner(method.binner)
    checked_options(binner.options, method.options, binner.id)
    limits = method.limits
    if kind is Kind.BINARY and limits.min_events > events:
        raise ScoreDeskError(
            f"The limits cannot hold: a bin must have {limits.min_events:,} events, "
            f"but the training rows have only {events:,.0f}."
        )
    if kind is Kind.MULTICLASS and limits.trend not in (Trend.AUTO, Trend.NONE):
        raise ScoreDeskError(f"Several classes have no one rate to be {limits.trend}.")


def propose(totals: Totals, method: Method, registry: Registry) -> Binning:
    """Bin one variable automatically."""
    check_method(method, totals.kind, totals.rows[:2, -1][-1], registry)
    binner = registry.binner(method.binner)
    problem, ranks, notices = _set_problem(totals, method.limits, binner.supervised)
    positions, trend, proof = np.empty(0, dtype=np.int64), problem.trend, ""
    if problem.size > 1:
        proposal = _run(binner, problem, method)
        positions = _checked_positions(binner, problem, proposal.cuts)
        trend, proof = proposal.trend or trend, proposal.proof
    if not len(positions):
        notices.append(_why_one_bin(problem, totals, binner.supervised))

    if totals.levels is None:
        bins = Bins(tuple(map(totals.cut_at, positions.tolist())), None, totals.special)
    else:
        groups: list[list[str]] = [[] for _ in range(len(positions) + 1)]
        for level in np.argsort(ranks, kind="stable").tolist():
            groups[positions.searchsorted(ranks[level], "right")].append(totals.levels[level])
        bins = Bins((), tuple(tuple(group) for group in groups if group), totals.special)
    tally = totals.tally(bins)
    if problem.sizes is not None and (tally.share[: bins.regular] < problem.min_share).any():
        notices.append("A rare value differs significantly, so its bin is under the least share.")
    return Binning(bins, tally, method, trend, problem.min_share, proof, tuple(notices))


def _set_problem(
    totals: Totals, limits: Limits, supervised: bool
) -> tuple[Problem, Ints, list[str]]:
    """The problem with its defaults settled, the rank of each category, and notices."""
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
    if totals.levels is not None and size:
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
        extra[1 + (kept if totals.levels is None else ranks[kept])] = min_share * sums[0, -1]
        sizes = sums[0] + np.cumsum(extra)
    if totals.kind is Kind.MULTICLASS:
        trend = Trend.NONE
    max_bins = int(limits.max_bins or DEFAULT_MAX_BINS)
    least, events = float(min_share), limits.min_events
    problem = Problem(totals.kind, values, sums, rows, max_bins, least, events, trend, sizes=sizes)
    if limits.max_bins is None:
        freedom = len(sums) - 2 if totals.kind is Kind.MULTICLASS else 1
        problem = replace(problem, bin_price=(BIN_PRICE + freedom - 1) / problem.evidence)
    return problem, ranks, notices


def _run(binner: Binner, problem: Problem, method: Method) -> Proposal:
    options = checked_options(binner.options, method.options, binner.id)
    # The totals are cached and shared, so a plugin gets views that it cannot write to.
    values, sums, rows = map(_read_only, (problem.values, problem.sums, problem.rows))
    guarded = replace(
        problem, values=values, sums=sums, rows=sums if problem.rows is problem.sums else rows
    )
    try:
        result = binner.propose(guarded, **options)
        if not isinstance(result, Proposal):
            return Proposal(result)
        return Proposal(result.cuts, result.trend and Trend(result.trend), str(result.proof))
    except PLUGIN_FAULTS as error:
        raise ScoreDeskError(f"The binner {binner.id!r} failed. {describe(error)}") from error


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view


def _checked_positions(binner: Binner, problem: Problem, cuts: object) -> Ints:
    try:
        numbers = np.asarray(cuts)
    except ValueError:  # a ragged list
        numbers = np.asarray(None)
    if numbers.ndim != 1 or numbers.dtype.kind not in "fiu" or np.isnan(numbers).any():
        shown = " ".join(repr(cuts).split())[:60]
        raise ScoreDeskError(f"The binner {binner.id!r} returned {shown}, not a list of numbers.")
    positions = sorted(set(problem.values.searchsorted(numbers).tolist()) - {0, problem.size})
    if len(positions) >= problem.max_bins:
        raise ScoreDeskError(
            f"The binner {binner.id!r} made {len(positions) + 1:,} bins; "
            f"the most is {problem.max_bins}."
        )
    # No finite cut lies above the largest float.
    finite = [at for at in positions if problem.values[at - 1] < np.finfo(np.float64).max]
    return np.array(finite, dtype=np.int64)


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
        if totals.levels is None and problem.trend in (Trend.ASCENDING, Trend.DESCENDING):
            return f"No cut within the limits keeps the {problem.trend} trend."
    return "The binner found no cut worth making."
