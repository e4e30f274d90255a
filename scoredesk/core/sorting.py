"""Sorting a variable into its distinct values with running totals."""

import numpy as np
from numpy.typing import NDArray

from scoredesk.core.arrays import Floats, Ints, read_only
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.runtime.jit import kernel
from scoredesk.runtime.warming import without_waiting

_LARGEST = float(np.finfo(np.float64).max)


def running_totals(x: Floats, outcome: Outcome) -> tuple[Floats, Floats, Floats]:
    """The n distinct values, then sums and row counts (see `BinStats`) that are n + 2 wide.

    Column i totals the values before the i-th; the last column adds the blanks.
    """
    sums: Floats
    rows: Floats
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
    if outcome.kind is Kind.BINARY and outcome.counts is None:
        # With the class as its sign, a row's weight is all that must be fetched from afar.
        signed = outcome.y - 0.5
        signed = np.copysign(outcome.each_weight, signed, out=signed).take(order, mode="clip")
        sums, rows = np.empty((3, len(ordered) + 2)), np.empty((3, len(ordered) + 2))
        distinct = _add_signed(ordered, signed, sums, rows)
        return (
            _trimmed(ordered, distinct),
            _trimmed(sums, distinct + 2),
            _trimmed(rows, distinct + 2),
        )
    weights = outcome.each_weight.take(order, mode="clip")
    counts = np.empty(0) if outcome.counts is None else outcome.counts[order]
    if outcome.kind is Kind.CONTINUOUS:
        starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])
        ends = np.append(starts, [len(ordered), len(x)])
        y = outcome.y[order] - outcome.mean  # or the sum of squares would cancel
        sums = _add_moments(y, weights, ends, np.empty((3, len(ends))))
        passed = np.append(0, counts.cumsum())[ends] if len(counts) else ends
        rows = passed[np.newaxis].astype(np.float64) if outcome.weighted else sums[:1]
        return ordered if len(starts) == len(ordered) else ordered[starts], sums, rows
    codes = outcome.y.astype(np.uint8)
    lines = (2 - codes if outcome.kind is Kind.BINARY else 1 + codes).take(order, mode="clip")
    sums = np.empty((1 + (len(outcome.classes) or 2), len(ordered) + 2))
    rows = np.empty(sums.shape if outcome.weighted else (0, 0))
    distinct = _add_classes(ordered, lines, weights, counts, sums, rows)
    values, sums = _trimmed(ordered, distinct), _trimmed(sums, distinct + 2)
    return values, sums, _trimmed(rows, distinct + 2) if outcome.weighted else sums


def sorted_rows(x: Floats) -> tuple[Ints, Floats]:
    """The rows in order of value, blanks last; and the values in that order, without blanks."""
    # Sorting values whose last bits are their row numbers is several times quicker than argsort.
    x, row_bits = read_only(np.ascontiguousarray(x, np.float64)), (1 << len(x).bit_length()) - 1
    keys, ordered = np.empty(len(x)), np.empty(len(x))
    order = keys.view(np.int64)
    present = _numbered(x, keys, order, row_bits)
    keys.sort()
    if not _gathered(x, order, ordered, row_bits):
        mending = np.argsort(ordered, kind="stable")
        order, ordered = order[mending], ordered[mending]
    return order, ordered[:present]


@kernel
def _numbered(x: Floats, keys: Floats, bits: Ints, row_bits: int) -> int:
    """Fill `keys`, whose `bits` those are, and count the values that are not blank."""
    present = 0
    for row in range(len(x)):
        value = x[row]
        present += value == value
        keys[row] = max(value, -_LARGEST) if value < _LARGEST else _LARGEST  # a blank too
    for row in range(len(x)):
        bits[row] = bits[row] & ~row_bits | row
    return present


@kernel
def _gathered(x: Floats, order: Ints, ordered: Floats, row_bits: int) -> bool:
    """Also moves the few values that differ only in those bits. False if they are many."""
    for at in range(len(x)):
        order[at] &= row_bits
        ordered[at] = x[np.uintp(order[at])]
    moves = len(x)
    for at in range(1, len(x)):
        value = ordered[at]
        if ordered[at - 1] <= value or value != value:
            continue
        row, place = order[at], at
        while place and not ordered[place - 1] <= value:
            ordered[place], order[place] = ordered[place - 1], order[place - 1]
            place -= 1
        ordered[place], order[place] = value, row
        moves -= at - place
        if moves < 0:
            return False
    return True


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
def _add_signed(ordered: Floats, signed: Floats, sums: Floats, rows: Floats) -> int:
    """As `_add_classes` for two classes, whose totals can stay in registers."""
    weight = events = others = event_rows = 0.0
    distinct, previous = 0, np.nan
    for at in range(len(signed) + 2):
        past = len(ordered) <= at
        if at in (len(ordered), len(signed) + 1) if past else ordered[at] != previous:
            column, passed = np.uintp(distinct), min(at, len(signed))
            sums[0, column], sums[1, column], sums[2, column] = weight, events, others
            rows[0, column], rows[1, column], rows[2, column] = (
                passed,
                event_rows,
                passed - event_rows,
            )
            if not past:
                ordered[column] = previous = ordered[at]
            distinct += 1
        if at < len(signed):
            own = signed[at]
            weight, events, others = (
                weight + abs(own),
                events + max(own, 0.0),
                others - min(own, 0.0),
            )
            event_rows += (1 + np.copysign(1.0, own)) / 2
    return distinct - 2


@kernel
def _add_classes(
    ordered: Floats,
    lines: NDArray[np.uint8],
    weights: Floats,
    counts: Floats,
    sums: Floats,
    rows: Floats,
) -> int:
    """Leaves the distinct values at the start of `ordered`, and gives their number.

    Without `counts`, each entry is one row. `rows` may be left without lines.
    """
    weighed, counted = np.zeros(len(sums)), np.zeros(len(sums))
    weight = count = 0.0
    distinct, previous = 0, np.nan
    for at in range(len(lines) + 2):
        # A column starts at each new value, at the blanks and at the end.
        past = len(ordered) <= at
        if at in (len(ordered), len(lines) + 1) if past else ordered[at] != previous:
            column = np.uintp(distinct)
            weighed[0], counted[0] = weight, count
            for line in range(len(sums)):
                sums[line, column] = weighed[line]
            for line in range(len(rows)):
                rows[line, column] = counted[line]
            if not past:
                ordered[column] = previous = ordered[at]
            distinct += 1
        if at < len(lines):
            each = counts[at] if len(counts) else 1.0
            weight, count = weight + weights[at], count + each
            weighed[lines[at]] += weights[at]
            counted[lines[at]] += each
    return distinct - 2
