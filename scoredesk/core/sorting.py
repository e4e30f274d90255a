"""Sorting a variable into its distinct values with running totals."""

import numpy as np

from scoredesk.core.arrays import Floats, Ints, read_only
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.runtime.jit import kernel
from scoredesk.runtime.warming import without_waiting


def running_totals(x: Floats, outcome: Outcome) -> tuple[Floats, Floats, Floats]:
    """The n distinct values, then sums and row counts (see `BinStats`) that are n + 2 wide.

    Column i totals the values before the i-th; the last column adds the blanks.
    """
    if outcome.kind is Kind.BINARY and outcome.weights is None:
        # Sorting each class apart is several times quicker than carrying the target along.
        split = without_waiting(_split_classes, len(x))
        events, others, all_events = split(read_only(x), read_only(outcome.y), np.empty(len(x) + 1))
        events.sort()
        others.sort()
        present = len(events) + len(others)
        values, sums = np.empty(present), np.empty((3, present + 2))
        distinct = without_waiting(_merge_classes, len(x))(events, others, values, sums)
        sums[:, distinct + 1] = len(x), all_events, len(x) - all_events
        values, sums = _trimmed(values, distinct), _trimmed(sums, distinct + 2)
        return values, sums, sums

    order, ordered = sorted_rows(x)
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])
    ends = np.append(starts, [len(ordered), len(x)])
    values = ordered if len(starts) == len(ordered) else ordered[starts]
    y = outcome.y[order]
    weights = np.ones(len(x)) if outcome.weights is None else outcome.weights[order]
    if outcome.kind is Kind.CONTINUOUS:
        y -= outcome.mean  # or the sum of squares would cancel
        sums = _add_moments(y, weights, ends, np.empty((3, len(ends))))
        if not outcome.weighted:
            return values, sums, sums[:1]
        passed = (
            ends if outcome.counts is None else np.append(0, outcome.counts[order].cumsum())[ends]
        )
        return values, sums, passed[np.newaxis].astype(np.float64)
    lines = (2 - y if outcome.kind is Kind.BINARY else 1 + y).astype(np.int64)
    shape = (1 + (len(outcome.classes) or 2), len(ends))
    sums = _add_classes(lines, weights, ends, np.empty(shape))
    if not outcome.weighted:
        return values, sums, sums
    rows = np.ones(len(x)) if outcome.counts is None else outcome.counts[order]
    return values, sums, _add_classes(lines, rows, ends, np.empty(shape))


def sorted_rows(x: Floats) -> tuple[Ints, Floats]:
    """The rows in order of value, blanks last; and the values in that order, without blanks."""
    # Sorting values whose last bits are their row numbers is several times quicker than argsort.
    row_bits = (1 << len(x).bit_length()) - 1
    largest = np.finfo(np.float64).max
    keys = np.fmin(np.maximum(x, -largest), largest)  # a blank becomes the largest
    order = keys.view(np.int64)
    order &= ~row_bits
    order |= np.arange(len(x))
    keys.sort()
    order &= row_bits
    ordered = x[order]
    present = len(x) - np.count_nonzero(np.isnan(x))
    known = ordered[:present]
    if not ((known[1:] >= known[:-1]).all() and np.isnan(ordered[present:]).all()):
        # Some differ only in those bits. A stable sort is quick on what is nearly in order.
        mending = np.argsort(ordered, kind="stable")
        order, ordered = order[mending], ordered[mending]
    return order, ordered[:present]


def _trimmed(array: Floats, width: int) -> Floats:
    return array if array.shape[-1] == width else array[..., :width].copy()


@kernel
def _split_classes(x: Floats, y: Floats, room: Floats) -> tuple[Floats, Floats, float]:
    """The events' values and the others', without blanks; and the number of all events."""
    front, back, all_events = 0, len(x), 0
    for row in range(len(x)):
        # Written at both ends and kept at one at most: a branch here would mispredict.
        room[np.uintp(front)] = room[np.uintp(back)] = value = x[row]
        is_event, known = y[row] == 1, value == value
        front += int(is_event & known)
        back -= int((not is_event) & known)
        all_events += int(is_event)
    return room[:front], room[back + 1 :], all_events


@kernel
def _merge_classes(events: Floats, others: Floats, values: Floats, sums: Floats) -> int:
    event_end, other_end = len(events), len(others)
    event = other = distinct = 0
    previous = np.nan
    for row in range(event_end + other_end):
        next_event = events[event] if event < event_end else np.inf
        next_other = others[other] if other < other_end else np.nan
        is_other = next_other <= next_event
        value = next_other if is_other else next_event
        # Written for every row and kept only for a new value: a branch here would mispredict.
        values[distinct] = value
        sums[0, distinct], sums[1, distinct], sums[2, distinct] = row, event, other
        distinct += value != previous
        previous = value
        other += is_other
        event += not is_other
    sums[0, distinct], sums[1, distinct], sums[2, distinct] = event + other, event, other
    return distinct


@kernel
def _add_moments(y: Floats, weights: Floats, ends: Ints, sums: Floats) -> Floats:
    weight = total = squares = 0.0
    row = 0
    for column in range(len(ends)):
        while row < ends[column]:
            weight += weights[row]
            total += weights[row] * y[row]
            squares += weights[row] * y[row] * y[row]
            row += 1
        sums[0, column], sums[1, column], sums[2, column] = weight, total, squares
    return sums


@kernel
def _add_classes(lines: Ints, weights: Floats, ends: Ints, sums: Floats) -> Floats:
    so_far = np.zeros(len(sums))
    row = 0
    for column in range(len(ends)):
        while row < ends[column]:
            so_far[0] += weights[row]
            so_far[lines[row]] += weights[row]
            row += 1
        for line in range(len(sums)):
            sums[line, column] = so_far[line]
    return sums
