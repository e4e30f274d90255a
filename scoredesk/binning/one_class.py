"""Letting a value or range that holds one class be a bin, as a knock-out rule needs.

A binner only makes bins that hold both classes, since the IV of any other rests on its smoothing
and would draw the search to every lucky sliver. So the host picks the ranges that deserve a bin,
and lends each one row of the class that it lacks. The bins are then counted without those rows.
"""

import math
from dataclasses import replace

import numpy as np

from scoredesk.binning.rare_values import RareValues
from scoredesk.core.arrays import Floats, Ints, read_only
from scoredesk.core.target import Kind
from scoredesk.runtime.jit import kernel
from scoredesk.runtime.warming import without_waiting
from scoredesk.sdk import Problem
from scoredesk.sdk.trends import STRONG_EVIDENCE

# A range that does not differ significantly needs this many rows, as well as the least share.
_LEAST_ROWS = 20
# And it only gets a bin if the next value, which would bring the other class, adds over this much.
_LIGHT_NEIGHBOUR = 0.1
_EVENTS, _NON_EVENTS = 1, 2


def with_one_class_bins(
    problem: Problem, rare: RareValues, *, ranges: bool, small: bool
) -> Problem:
    """The problem with the lent rows; itself if none are needed.

    Without `ranges`, only single values count. With `small`, a range at either end that differs
    significantly is free of the least share.
    """
    if problem.kind is not Kind.BINARY or problem.size < 2:
        return problem
    size, least = problem.size, problem.min_share * (1 - 1e-10) * problem.sums[0, -1]
    # Rows are counted here, so each must not say more than an effective one does.
    rows_per_effective = problem.rows[0, -1] / sum(problem.effective or [problem.rows[0, -1]])
    found = without_waiting(_one_class_runs, size)(
        read_only(problem.sums),
        read_only(problem.rows),
        float(least),
        STRONG_EVIDENCE * rare.dispersion * rows_per_effective,
        ranges,
        small,
    ).tolist()
    for at in rare.distinct.tolist():
        rows = problem.rows[:, at + 1] - problem.rows[:, at]
        lacking = [line for line in (_EVENTS, _NON_EVENTS) if not rows[line]]
        if lacking and not any(start <= at < end for start, end, _ in found):
            found.append([at, at + 1, lacking[0]])
    # A lent event must not count towards a number of events that the analyst asked for.
    found = [run for run in found if run[2] == _NON_EVENTS or problem.min_events == 1]
    if not found:
        return problem

    sums, rows = problem.sums.copy(), problem.rows.copy()
    sizes = problem.measures[0].copy()
    for start, end, lacking in found:
        # At the outer end, so that the bin may also stop short of the range's inner end.
        value = 0 if start == 0 else size - 1 if end == size else (start + end - 1) // 2
        weight = problem.sums[lacking, -1] / problem.rows[lacking, -1]
        for running, amount in ((sums, weight), (rows, 1.0)):
            running[[0, lacking], value + 1 :] += amount
        if sizes[end] - sizes[start] < least:
            sizes[value + 1 :] += least * (1 + 1e-9)
    return replace(problem, sums=sums, rows=rows, sizes=sizes)


@kernel
def _one_class_runs(
    sums: Floats, rows: Floats, least: float, significant: float, ranges: bool, small: bool
) -> Ints:
    """The start, end and lacking class of each run of one class that deserves a bin."""
    size = sums.shape[1] - 2
    weight = sums[0, : size + 1]
    # Any run that is large enough lies under one of these probes; the first and last test the ends.
    step = max(least, weight[size] / 200)
    probes = int(weight[size] / step) + 2
    found, count, reached = np.empty((probes, 3), dtype=np.int64), 0, 0
    for probe in range(probes):
        start = min(int(np.searchsorted(weight, probe * step, "right")), size) - 1
        end = start + 1
        lacking = _EVENTS if rows[_EVENTS, end] == rows[_EVENTS, start] else _NON_EVENTS
        absent = rows[lacking, : size + 1]
        if start < reached or absent[end] != absent[start]:
            continue
        if ranges:
            start = int(np.searchsorted(absent, absent[start]))
            end = int(np.searchsorted(absent, absent[start], "right")) - 1
        reached = end
        own = rows[0, end] - rows[0, start]
        large = weight[end] - weight[start] >= least
        if end - start == size or not (large or (small and (start == 0 or end == size))):
            continue
        low = max(np.searchsorted(weight, weight[start] - step, "right") - 1, 0)
        high = min(np.searchsorted(weight, weight[end] + step), size)
        around, others = rows[0, high] - rows[0, low], absent[high] - absent[low]
        chi_square = 2 * (_log_likelihood(others, around - own) - _log_likelihood(others, around))
        if chi_square >= significant or (
            large
            and own >= _LEAST_ROWS
            and not (ranges and _mixes(weight, rows, start, end, least))
        ):
            found[count, 0], found[count, 1], found[count, 2] = start, end, lacking
            count += 1
    return found[:count]


@kernel
def _log_likelihood(some: float, rows: float) -> float:
    if not 0 < some < rows:
        return 0.0
    return some * math.log(some / rows) + (rows - some) * math.log(1 - some / rows)


@kernel
def _mixes(weight: Floats, rows: Floats, start: int, end: int, least: float) -> bool:
    """Whether a run can take in a light neighbour, and leave enough beyond it for another bin."""
    size = len(weight) - 1
    light = _LIGHT_NEIGHBOUR * (rows[0, end] - rows[0, start])
    for neighbour, low, high in ((start - 1, 0, start - 1), (end, end + 1, size)):
        if low < high and rows[0, neighbour + 1] - rows[0, neighbour] <= light:
            events = rows[_EVENTS, high] - rows[_EVENTS, low]
            if weight[high] - weight[low] >= least and 0 < events < rows[0, high] - rows[0, low]:
                return True
    return False
