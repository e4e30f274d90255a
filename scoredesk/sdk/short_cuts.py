"""Moving cuts to numbers of few digits, where that costs next to nothing: 0.3 for 0.300916."""

import math
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats, Ints, read_only
from scoredesk.core.target import Kind
from scoredesk.runtime.jit import kernel
from scoredesk.runtime.warming import without_waiting
from scoredesk.sdk.binner import PROVEN, Proposal
from scoredesk.sdk.problem import Problem
from scoredesk.sdk.recurrence import keeps_limits

# A move may cost 1 on the scale of a chi-square. At a sharp step every row counts, so there it may
# cost a fiftieth of what the cut adds, up to 7: the cut's own 95% interval.
_AFFORDABLE, _SHARE_OF_CUT, _INTERVAL = 1.0, 0.02, 7.0
# On large data, it may cost this share of what all the cuts gain.
_SHARE_OF_ALL = 0.003
_MOST_DIGITS = 15


def with_short_cuts(problem: Problem, proposal: Proposal) -> Proposal:
    """The proposal with shorter cuts that keep every limit, if `problem.short_cuts` is set."""
    if not problem.short_cuts or not len(proposal.cuts):
        return proposal
    positions = problem.values.searchsorted(proposal.cuts)
    moved = without_waiting(_shortened, problem.size)(
        read_only(problem.values),
        read_only(problem.sums),
        read_only(problem.measures),
        problem.needs,
        problem.rows_per_weight,
        problem.kind is Kind.CONTINUOUS,
        np.array([0, *positions.tolist(), problem.size]),
        np.array(problem.pins, dtype=np.int64),
    )
    if moved.tolist() == positions.tolist():
        return proposal
    trend = proposal.trend or problem.trend
    if problem.constrained and not keeps_limits(replace(problem, trend=trend), moved):
        return proposal
    proof = proposal.proof and f"{proposal.proof}, shortened"
    proof = "shortened from the optimum" if proposal.proof == PROVEN else proof
    return Proposal(problem.values[moved], proposal.trend, proof)


@kernel
def _shortened(
    values: Floats,
    sums: Floats,
    measures: Floats,
    needs: Floats,
    scales: Floats,
    continuous: bool,
    edges: Ints,
    pins: Ints,
) -> Ints:
    """Each cut in turn takes the roundest place beside it that it can afford."""
    gain = -_fit(sums, scales, continuous, 0, edges[-1])
    for at in range(len(edges) - 1):
        gain += _fit(sums, scales, continuous, edges[at], edges[at + 1])
    affordable = max(_AFFORDABLE, _SHARE_OF_ALL * gain)

    for at in range(1, len(edges) - 1):
        start, here, end = edges[at - 1], edges[at], edges[at + 1]
        cut = values[here]
        fixed = not 1e-200 < abs(cut) < 1e200
        for pin in pins:
            fixed |= pin == here
        if fixed:
            continue
        fit = _fit(sums, scales, continuous, start, here) + _fit(
            sums, scales, continuous, here, end
        )
        adds = fit - _fit(sums, scales, continuous, start, end)
        # A weak cut must keep most of what it adds.
        least = fit - min(max(affordable, min(_SHARE_OF_CUT * adds, _INTERVAL)), adds / 2)
        first_digit = math.floor(math.log10(abs(cut)))
        # Zero where the values pass it; then steps of 1, 0.5, 0.1, 0.05... of the first digit.
        for coarseness in range(-1 if values[0] < 0 < values[-1] else 0, 2 * _MOST_DIGITS):
            power, lead = first_digit - (coarseness + 1) // 2, 5.0 if coarseness % 2 else 1.0
            up, down = 10.0 ** max(power, 0), 10.0 ** max(-power, 0)
            below = np.floor(cut * down / (lead * up))
            best, best_fit = 0, least
            for count in (below, below + 1):
                # Divided last, so that three tenths is the 0.3 that the data holds.
                number = count * lead * up / down if coarseness >= 0 else 0.0
                there = int(np.searchsorted(values, number))
                if there == here:
                    best = here
                    break
                if start < there < end and _keeps_limits(sums, measures, needs, edges, at, there):
                    new = _fit(sums, scales, continuous, start, there)
                    new += _fit(sums, scales, continuous, there, end)
                    if new > best_fit + 1e-9:
                        best, best_fit = there, new
            if best:
                edges[at] = best
                break
    return edges[1:-1]


@kernel
def _fit(sums: Floats, scales: Floats, continuous: bool, start: int, end: int) -> float:
    """Twice a bin's log-likelihood, up to a constant. Unlike the IV, it has no poles."""
    if continuous:
        weight, total = sums[0, end] - sums[0, start], sums[1, end] - sums[1, start]
        return float(scales[0] * total**2 / weight * sums[0, -1] / sums[2, -1])
    rows = fit = 0.0
    for line in range(1, len(sums)):
        cell = (sums[line, end] - sums[line, start]) * scales[line]
        if cell > 0:
            rows += cell
            fit += cell * math.log(cell)
    return 2 * (fit - rows * math.log(rows))


@kernel
def _keeps_limits(
    sums: Floats, measures: Floats, needs: Floats, edges: Ints, at: int, there: int
) -> bool:
    """Whether moving one edge leaves both its bins large enough, and every rise a rise."""
    for line in range(len(needs)):
        low, middle, high = (
            measures[line, edges[at - 1]],
            measures[line, there],
            measures[line, edges[at + 1]],
        )
        if middle < low + needs[line] or high < middle + needs[line]:
            return False
    here, kept = edges[at], True
    for cut in range(max(at - 1, 1), min(at + 2, len(edges) - 1)):
        before = _rise(sums, edges, cut)
        edges[at] = there
        kept &= before == 0 or before * _rise(sums, edges, cut) > 0
        edges[at] = here
    return kept


@kernel
def _rise(sums: Floats, edges: Ints, at: int) -> float:
    start, middle, end = edges[at - 1], edges[at], edges[at + 1]
    left = (sums[1, middle] - sums[1, start]) / (sums[0, middle] - sums[0, start])
    right = (sums[1, end] - sums[1, middle]) / (sums[0, end] - sums[0, middle])
    return float(right - left) if abs(right - left) > 1e-11 * (abs(left) + abs(right)) else 0.0
