"""The plain recurrence, for what the hull search cannot keep: pins and limits between neighbours.

It takes time in the cube of the positions, so give it a few hundred at most.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numba.extending import register_jitable

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.runtime.jit import kernel
from scoredesk.sdk.problem import Problem

# A further bin must gain more than rounding can, and of equal choices the first stands.
_LEAST_PRICE = 1e-12
_TIE = 1e-13
# The log-odds of a bin of one class, which only pins can make.
_PURE = 50.0


def best_among(
    problem: Problem, positions: Sequence[int] | Ints, objective: Floats | None = None
) -> Ints | None:
    """The best of these positions and the pins that keep every limit and a definite trend.

    It returns positions, or None if the limits cannot be kept. Those given may be in any order.
    Past `most_positions`, an even part of them is tried.
    `objective[start, end]` is what a bin is worth, where that is not its part of the strength.
    """
    offered = _dividing(problem, positions)
    every = math.ceil(len(offered) / most_positions(problem)) or 1
    allowed = np.array(sorted({*offered[::every].tolist(), *problem.pins}), np.int64)
    grid = problem.on_grid(allowed)
    edges, whole = np.arange(grid.size + 1), grid.tally([])
    pinned = np.zeros(len(edges), dtype=np.bool_)
    pinned[[0, *grid.pins, grid.size]] = True
    # Arrays of bins are indexed by start, then end.
    cells = grid.sums[:, np.newaxis, :-1] - grid.sums[:, :-1, np.newaxis]
    sizes = grid.measures[:, :-1]
    fits = (sizes[:, None] >= sizes[:, :, None] + grid.needs[:, None, None]).all(axis=0)
    segment = pinned.cumsum()
    # Rows that pins fence in make a bin however few they are: the host has allowed that.
    fits = (fits | (pinned[:, None] & pinned)) & (edges[:, None] < edges)
    fits &= segment[:, None] == (segment - pinned)[None]
    if objective is None:
        worth = np.full(fits.shape, -np.inf)
        worth[fits] = whole.worth(cells[:, fits])
    else:
        ends = np.concatenate(([0], allowed, [problem.size]))
        worth = np.where(fits, objective.take(ends, axis=0).take(ends, axis=1), -np.inf)
    worth = worth - grid.bin_price - _LEAST_PRICE
    least_chi = 0.0
    if grid.max_p_value < 1:
        from scipy.special import chdtri

        least_chi = float(chdtri(_freedom(grid.kind, grid.sums[:, -1]), grid.max_p_value))
    chain = _best_chain(
        np.ascontiguousarray(whole.as_evidence(cells).transpose(1, 2, 0)),
        worth,
        _level(grid.kind, cells),
        pinned & problem.loose_pins,
        min(grid.max_bins, grid.size),
        *(grid.trend.directions or (0, 0)),
        float(grid.min_gap),
        least_chi,
        grid.kind is Kind.CONTINUOUS,
    )
    return allowed[chain[1:-1] - 1] if len(chain) else None


def _dividing(problem: Problem, positions: Sequence[int] | Ints) -> Ints:
    """In order, once each, and without the two ends, which `searchsorted` readily gives."""
    given = np.sort(positions)
    if len(stray := given[(given < 0) | (given > problem.size) | (given != np.floor(given))]):
        raise ScoreDeskError(
            "`best_among` takes positions, not cuts, in the problem that it is given. That had "
            f"{problem.size:,} values, and it was offered {stray[:8].tolist()}. "
            "`values.searchsorted(cuts)` turns cuts into positions."
        )
    return given[(np.diff(given, prepend=0) > 0) & (given < problem.size)].astype(np.int64)


def most_positions(problem: Problem) -> int:
    """How many positions the recurrence gets through in about a tenth of a second."""
    return round(400 * math.cbrt(min(8 / problem.max_bins, 1)))


def keeps_limits(problem: Problem, positions: Sequence[int] | Ints) -> bool:
    """Whether cuts at exactly these positions keep every limit and a definite trend."""
    edges, fixed = [0, *positions, problem.size], {0, *problem.pins, problem.size}
    sized = all(
        end >= problem.first_end(start) or {start, end} <= fixed for start, end in pairwise(edges)
    )
    if not (sized and fixed <= set(edges) and len(positions) < problem.max_bins):
        return False
    tally, bins = problem.tally(positions), range(len(positions) + 1)
    levels = _level(problem.kind, tally.matrix[:, bins]).tolist()
    steps = np.array([_step(*pair) for pair in pairwise(levels)])
    held = ~np.isin(positions, problem.pins if problem.loose_pins else ())
    return bool(
        problem.trend.allows(np.sign(steps[held]).tolist())
        and (np.abs(steps[held]) >= problem.min_gap).all()
        and (neighbour_p_values(tally, bins)[held] <= problem.max_p_value).all()
    )


def neighbour_p_values(tally: BinStats, bins: Sequence[int]) -> Floats:
    """For each of these bins and the next, the p-value that the limit on significance tests."""
    from scipy.special import chdtrc

    cells = tally.as_evidence(tally.matrix[:, bins]).T
    continuous = tally.kind is Kind.CONTINUOUS
    with np.errstate(all="ignore"):
        found = [_chi_square(cells, at, cells, at + 1, continuous) for at in range(len(bins) - 1)]
    return np.asarray(chdtrc(_freedom(tally.kind, tally.matrix.sum(axis=1)), found))


def _level(kind: Kind, sums: Floats) -> Floats:
    """The mean, or the log-odds, which differ from the WoE only by their sign and a constant."""
    with np.errstate(all="ignore"):
        if kind is Kind.BINARY:
            return np.asarray(np.log(sums[1] / sums[2]).clip(-_PURE, _PURE))
        return np.asarray(sums[1] / sums[0])


def _freedom(kind: Kind, whole: Floats) -> int:
    return max(int(np.count_nonzero(whole[1:])) - 1, 1) if kind is Kind.MULTICLASS else 1


@register_jitable(error_model="numpy")  # type: ignore[untyped-decorator]
def _step(left: float, right: float) -> float:
    return 0.0 if abs(right - left) <= 1e-11 * (abs(left) + abs(right)) else right - left


@register_jitable(error_model="numpy")  # type: ignore[untyped-decorator]
def _chi_square(lefts: Floats, one: int, rights: Floats, other: int, continuous: bool) -> float:
    """Pearson's statistic between two bins; for means, Welch's t squared."""
    left_rows, right_rows = lefts[one, 0], rights[other, 0]
    if continuous:
        left, right = lefts[one, 1] / left_rows, rights[other, 1] / right_rows
        variance = max(lefts[one, 2] / left_rows - left**2, 0.0) / (left_rows - 1)
        variance += max(rights[other, 2] / right_rows - right**2, 0.0) / (right_rows - 1)
        enough = left_rows > 1 and right_rows > 1 and left != right
        return float((left - right) ** 2 / variance) if enough else 0.0
    total = 0.0
    for line in range(1, lefts.shape[1]):
        left, right = lefts[one, line], rights[other, line]
        if left + right > 0:
            total += (left * right_rows - right * left_rows) ** 2 / (left + right)
    return float(total / (left_rows * right_rows)) if total else 0.0


@kernel
def _best_chain(
    cells: Floats,
    worth: Floats,
    level: Floats,
    exempt: Bools,
    max_bins: int,
    first: int,
    last: int,
    min_gap: float,
    least_chi: float,
    continuous: bool,
) -> Ints:
    """The best bins' edges, ends included; none if nothing keeps the limits.

    A state is the last bin's start and end, whether the trend has turned, and the bins so far.
    """
    count, phases = len(worth), 1 + (first != last)
    values = np.full((count, count, phases * max_bins), -math.inf)
    parents = np.zeros(values.shape, dtype=np.int32)
    # The most bins of any chain that is kept for a last bin.
    reached = np.zeros((count, count), dtype=np.int64)
    for end in range(count):
        values[0, end, 0], reached[0, end] = worth[0, end], worth[0, end] > -math.inf
    for edge in range(1, count - 1):
        rights = cells[edge]
        for start in range(edge):
            if not reached[start, edge]:
                continue
            lefts, most = cells[start], min(reached[start, edge] + 1, max_bins)
            for end in range(edge + 1, count):
                if worth[edge, end] == -math.inf:
                    continue
                step, free = _step(level[start, edge], level[edge, end]), exempt[edge]
                goes_on = free or not first or first * step > 0
                turns = phases == 2 and (free or last * step > 0)
                if not (goes_on or turns) or (not free and abs(step) < min_gap):
                    continue
                tested = least_chi > 0 and not free
                if tested and _chi_square(lefts, edge, rights, end, continuous) < least_chi:
                    continue
                for phase in range(phases):
                    for new_phase in range(phase, phases):
                        if not (turns if new_phase else goes_on):
                            continue
                        for bins in range(1, most):
                            old, new = phase * max_bins + bins - 1, new_phase * max_bins + bins
                            value = values[start, edge, old] + worth[edge, end]
                            if value > values[edge, end, new] + _TIE:
                                values[edge, end, new] = value
                                reached[edge, end] = max(reached[edge, end], bins + 1)
                                parents[edge, end, new] = 2 * start + phase

    best, start, state = -math.inf, 0, 0
    for edge in range(count - 1):
        for option in range(phases * max_bins):
            if values[edge, count - 1, option] > best + _TIE:
                best, start, state = values[edge, count - 1, option], edge, option
    edges = np.zeros(state % max_bins + 2 if best > -math.inf else 0, dtype=np.int64)
    end = count - 1
    for index in range(len(edges) - 1, 0, -1):
        edges[index] = end
        parent = parents[start, end, state]
        start, end, state = parent // 2, start, parent % 2 * max_bins + index - 2
    return edges
