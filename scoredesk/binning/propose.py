"""Binning one variable: running a binner, checking what it returns, and keeping any pins."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scoredesk.binning.known_limits import significant_on_known
from scoredesk.binning.pins import pin_conflict, with_nearest_pinned
from scoredesk.binning.problem import Solution, VariableProblem, problem_for
from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Method, Trend
from scoredesk.core.target import Kind
from scoredesk.plugin_host.declarations import checked_options
from scoredesk.plugin_host.proposals import proposal_of
from scoredesk.plugin_host.registry import Registry
from scoredesk.sdk import Binner, Problem
from scoredesk.sdk.recurrence import best_among, keeps_limits
from scoredesk.sdk.trends import STRONG_EVIDENCE

# A turn is free to rise and fall around any lucky sliver, so by default its bins are this large.
_TURN_SHARE = 0.05
# On the scale of a chi-square, with some allowance for the search.
_SIGNIFICANT = 6.0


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


def propose(
    totals: CumulativeCounts,
    method: Method,
    registry: Registry,
    pins: Sequence[float] = (),
    *,
    priced: bool = True,
) -> Binning:
    """Bin one variable automatically. Unless `priced`, no strength is given up for simpler bins."""
    check_method(method, totals.kind, totals.rows[:2, -1][-1], registry)
    binner = registry.binner(method.binner)

    def solved(prepared: VariableProblem) -> Binning:
        found = solve(prepared, lambda problem: _search(binner, problem, method))
        return significant_on_known(prepared, found)

    prepared = problem_for(totals, method, binner.supervised, pins, priced=priced)
    if not prepared.lent:
        return solved(prepared)
    # Lent rows bend the objective a little, so they must earn a stronger bin of one class.
    with_lent = solved(prepared)
    try:
        plain = solved(problem_for(totals, method, pins=pins, priced=priced, one_class=False))
    except ScoreDeskError:
        return with_lent
    earned = with_lent.tally.strength > plain.tally.strength + 1e-12
    return with_lent if earned and with_lent.tally.pure[: with_lent.bins.regular].any() else plain


def solve(prepared: VariableProblem, search: Callable[[Problem], Solution | None]) -> Solution:
    """Run a search, which gives None if the pins cannot keep the limits."""
    problem = prepared.problem
    if problem.size < 2 or problem.max_bins < 2:
        return Solution(np.empty(0, dtype=np.int64), problem.trend)
    if problem.pins and prepared.supervised and problem.trend is Trend.AUTO:
        found = _around_pins(problem, search)
    else:
        found = search(problem)
    if found is None:
        raise pin_conflict(problem, prepared.totals, prepared.pins)
    if not problem.bin_price or not prepared.supervised:
        return found
    plain_default = prepared.method.limits.min_share is None and problem.sizes is None
    turning = found.trend in (Trend.PEAK, Trend.VALLEY)
    if turning and plain_default and problem.min_share < _TURN_SHARE and not problem.pins:
        found = search(replace(problem, trend=found.trend, min_share=_TURN_SHARE)) or found
    if not problem.pins and _rides_on_blanks(problem, found.positions):
        return Solution(found.positions[:0], found.trend)
    if not len(found.positions):
        # The first cut is free: an IV of 0 would hide how weak a variable really is.
        return search(replace(problem, max_bins=2, bin_price=0.0)) or found
    return found


def _rides_on_blanks(problem: Problem, positions: Ints) -> bool:
    """Whether cuts that could be chance would get onto a card with blanks or codes that are not."""
    if problem.sums[0, problem.size] == problem.sums[0, -1]:
        return False
    uncut = problem.strength([])
    gain = problem.strength(positions) - uncut
    return gain * problem.evidence < _SIGNIFICANT <= uncut * problem.evidence


def _around_pins(problem: Problem, search: Callable[[Problem], Solution | None]) -> Solution | None:
    """An automatic trend is that of the free bins, and gives way at a pin on strong evidence."""
    free = search(replace(problem, pins=()))
    problem = replace(problem, trend=free.trend if free else Trend.NONE)
    strict = search(problem)
    if problem.min_gap or problem.max_p_value < 1:
        return strict or search(replace(problem, trend=Trend.NONE))
    loose = search(replace(problem, loose_pins=True))
    if loose is None:
        return strict
    if strict is not None:
        gain = problem.strength(loose.positions) - problem.strength(strict.positions)
        if gain * problem.evidence <= STRONG_EVIDENCE:
            return strict
    notice = f"The {problem.trend} trend holds between the pinned cuts, but not across them."
    return replace(loose, notices=(*loose.notices, notice))


def _search(binner: Binner, problem: Problem, method: Method) -> Solution | None:
    options = checked_options(binner.options, method.options, binner.id)
    proposal = proposal_of(binner, problem, options)
    positions, cuts = _checked_positions(binner, problem, np.asarray(proposal.cuts))
    found = Solution(positions, proposal.trend or problem.trend, proposal.proof, cuts)
    if not problem.constrained:
        return found
    if not binner.supervised:
        return replace(found, positions=with_nearest_pinned(problem, positions))
    problem = replace(problem, trend=found.trend)
    if keeps_limits(problem, positions):
        return found
    kept = best_among(problem, positions)
    return None if kept is None else replace(found, positions=kept, proof="")


def _checked_positions(binner: Binner, problem: Problem, numbers: Floats) -> tuple[Ints, Floats]:
    """The positions that the cuts divide, and the cuts themselves."""
    positions = sorted(set(problem.values.searchsorted(numbers).tolist()) - {0, problem.size})
    if len(positions) >= problem.max_bins:
        raise ScoreDeskError(
            f"The binner {binner.id!r} made {len(positions) + 1:,} bins; "
            f"the most is {problem.max_bins}. It must keep to `problem.max_bins`."
        )
    # No finite cut lies above the largest float.
    if positions and problem.values[positions[-1] - 1] >= sys.float_info.max:
        positions.pop()
    return np.array(positions, dtype=np.int64), numbers[np.isfinite(numbers)]
