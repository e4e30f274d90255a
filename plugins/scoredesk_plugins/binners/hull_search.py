"""The exact search: the binning recurrence on convex-hull vertices, refined until it is proven.

Each position is a point (running weight, running events or sum). The objective is convex in
those points, so within a *block* of neighbouring positions only a vertex of the block's hull can
be the best cut: one of the lower hull if the rate rises across the cut, of the upper if it falls.

The recurrence runs on those vertices with the size limits relaxed: two vertices may bound a bin
if any two positions of their blocks could. Its value is therefore an upper bound. If its cuts
keep the true limits they are the optimum; otherwise the offending blocks are split.

Under a trend the bound still holds. Moving cuts to vertices may put neighbours out of order, but
pooling those neighbours (isotonic regression) restores the order and loses nothing. Under a
monotonic trend, cuts that share a block also keep their order, so one block can span everything;
otherwise blocks start too narrow to hold two cuts.
"""

from typing import TypeVar

import numpy as np

from scoredesk.sdk import Floats, Ints, kernel

Array = TypeVar("Array", Floats, Ints)

IV, SQUARED_ERROR, INFORMATION = 0, 1, 2

# A further bin must gain more than rounding can, and of equal choices the first stands.
_LEAST_PRICE = 1e-12
_TIE = 1e-13

# Columns of the vertex table.
_POSITION, _SIDE, _BLOCK_END, _REACH = 0, 1, 2, 3


@kernel
def search(
    sums: Floats,
    measures: Floats,
    needs: Floats,
    objective: int,
    max_bins: int,
    bin_price: float,
    first: int,
    last: int,
    to_beat: float,
    budget: float,
) -> tuple[Ints, float]:
    """The best cut positions and their value, for the arrays of a `Problem`.

    `first` and `last` are the trend's directions, or 0 for no trend. The value is -inf if nothing
    exceeds `to_beat`, and NaN if it would take more than `budget` steps.
    """
    size = sums.shape[1] - 2
    low, high = _first_end(measures, needs, 0), _last_start(measures, needs, size)
    monotonic = first != 0 and first == last
    starts = np.empty(3 if monotonic else max(high - low, 0) + 2, dtype=np.int64)
    blocks, start = 0, low
    while start <= high:
        starts[blocks] = start
        blocks += 1
        if objective == INFORMATION:  # its points have too many dimensions for a hull to help
            start += 1
        else:
            start = high + 1 if monotonic else _first_end(measures, needs, start)
    starts[blocks] = high + 1
    starts = starts[: blocks + 1]
    # `np.sign`, because numba would compile the callee again for each literal.
    lower = _hulls(sums, starts if not monotonic or first > 0 else starts[:0], np.sign(1))
    upper_matters = first < 0 if monotonic else objective != INFORMATION
    upper = _hulls(sums, starts if upper_matters else starts[:0], np.sign(-1))
    extremes = _extreme_rates(sums, measures, needs, objective, monotonic)

    while True:
        if (len(lower) + len(upper)) ** 2 / 2 > budget:
            return starts[:0], np.nan
        vertices, slopes = _vertex_table(sums, measures, needs, starts, lower, upper)
        edges, value, budget = _best_chain(
            sums, vertices, slopes, objective, extremes, max_bins, bin_price, first, last, budget
        )
        if budget < 0:
            return starts[:0], np.nan
        if value <= to_beat + _TIE:
            return starts[:0], -np.inf
        proven = True
        for index in range(len(edges) - 1):
            left, right = edges[index], edges[index + 1]
            reach = _first_end(measures, needs, left)
            if right >= reach or len(edges) == 2:
                continue
            proven = False
            # Fence off the widest range around the two cuts that is too small to be a bin.
            end = (right + reach + 1) // 2
            for split in (_last_start(measures, needs, end - 1) + 1, end):
                block = int(np.searchsorted(starts, split))
                if low < split <= high and starts[block] != split:
                    starts = _spliced(starts, block, block, np.full(1, split))
                    lower = _split_hull(sums, lower, split, np.sign(1))
                    upper = _split_hull(sums, upper, split, np.sign(-1))
        if proven:
            return edges[1:-1], value


@kernel
def _first_end(measures: Floats, needs: Floats, start: int) -> int:
    end = start + 1
    for line in range(len(needs)):
        end = max(end, np.searchsorted(measures[line], measures[line, start] + needs[line]))
    return int(end)


@kernel
def _last_start(measures: Floats, needs: Floats, end: int) -> int:
    # A bisection on the very test of `_first_end`, so that rounding cannot set them at odds.
    low, high = -1, end
    while high - low > 1:
        middle = (low + high) // 2
        fits = True
        for line in range(len(needs)):
            fits &= measures[line, end] >= measures[line, middle] + needs[line]
        low, high = (middle, high) if fits else (low, middle)
    return low


@kernel
def _extreme_rates(
    sums: Floats, measures: Floats, needs: Floats, objective: int, rough: bool
) -> Floats:
    """Bounds on the rate of any bin that keeps the limits; `rough` ones cost no search."""
    size = sums.shape[1] - 2
    extremes = np.empty(2)
    extremes[0], extremes[1] = -np.inf, np.inf
    if objective == IV:
        extremes[0], extremes[1] = 1e-15, 1 - 1e-15
    if rough or objective == INFORMATION or _first_end(measures, needs, 0) > size:
        return extremes
    # How many starts leave room for a bin to each end.
    room = np.arange(size + 1)
    for line in range(len(needs)):
        start = 0
        for end in range(size + 1):
            while start < end and measures[line, end] >= measures[line, start] + needs[line]:
                start += 1
            room[end] = min(room[end], start)
    x, y = sums[0], sums[1]
    for which in range(2):
        # Dinkelbach's method: move to the rate of the bin furthest beyond this one, until none is.
        side, rate, gain = 2 * which - 1, _rate(sums, 0, size), 1.0
        while gain > 0:
            start, lowest, lowest_at, furthest, found = 0, np.inf, 0, 0.0, rate
            for end in range(1, size + 1):
                while start < room[end]:
                    height = side * (y[start] - rate * x[start])
                    if height < lowest:
                        lowest, lowest_at = height, start
                    start += 1
                beyond = side * (y[end] - rate * x[end]) - lowest
                if beyond > furthest:
                    furthest, found = beyond, (y[end] - y[lowest_at]) / (x[end] - x[lowest_at])
            gain, rate = side * (found - rate), found
        extremes[which] = rate
    return extremes


@kernel
def _hulls(sums: Floats, starts: Ints, side: int) -> Ints:
    """The vertices of each block's lower (1) or upper (-1) hull, block after block."""
    if len(starts) < 2:
        return starts[:0]
    x, y = sums[0], sums[1]
    points = np.empty(starts[-1] - starts[0], dtype=np.int64)
    top = 0
    for block in range(len(starts) - 1):
        base = top
        left, right = starts[block], starts[block + 1] - 1
        # Only a point on this side of the chord can be a vertex: against the trend, almost none.
        for position in range(left, right + 1):
            points[np.uintp(top)] = position
            at_an_end = (position == left) | (position == right)
            top += at_an_end | (side * _bend(x, y, left, position, right) > 0)
        # Drop the points that bend the wrong way, without branching, while that pays.
        while top - base > 16:
            before, here, kept = points[base], points[base + 1], base + 1
            for index in range(base + 2, top):
                after = points[index]
                points[kept] = here
                kept += side * _bend(x, y, before, here, after) > 0
                before, here = here, after
            points[kept] = here
            top, dropped = kept + 1, top - kept - 1
            if 4 * dropped < top - base:
                break
        count, top = top, base
        for index in range(base, count):
            after = points[index]
            while (
                top - base > 1 and side * _bend(x, y, points[top - 2], points[top - 1], after) <= 0
            ):
                top -= 1
            points[top] = after
            top += 1
    return points[:top]


@kernel
def _bend(x: Floats, y: Floats, before: int, here: int, after: int) -> float:
    """Positive where the rate rises at `here`."""
    a, b, c = np.uintp(before), np.uintp(here), np.uintp(after)  # no test for negative indices
    return float((x[b] - x[a]) * (y[c] - y[b]) - (y[b] - y[a]) * (x[c] - x[b]))


@kernel
def _split_hull(sums: Floats, points: Ints, split: int, side: int) -> Ints:
    """The vertices once a new block starts at `split`. Only the edge that spans it changes."""
    if not len(points):
        return points
    after = int(np.searchsorted(points, split))
    starts = np.empty(3, dtype=np.int64)
    starts[0], starts[1], starts[2] = points[after - 1], split, points[after] + 1
    return _spliced(points, after - 1, after + 1, _hulls(sums, starts, side))


@kernel
def _spliced(old: Ints, start: int, end: int, middle: Ints) -> Ints:
    """`old` with its part from `start` to `end` replaced."""
    growth = len(middle) - (end - start)
    new = np.empty(len(old) + growth, dtype=np.int64)
    for index in range(len(new)):
        if start <= index < end + growth:
            new[index] = middle[index - start]
        else:
            new[index] = old[index if index < start else index - growth]
    return new


@kernel
def _vertex_table(
    sums: Floats, measures: Floats, needs: Floats, starts: Ints, lower: Ints, upper: Ints
) -> tuple[Ints, Floats]:
    """A line for each vertex, between lines for the two ends; and its hull's slopes, in and out.

    Slopes are multiplied by the side, so that on either side they rise.
    """
    size = sums.shape[1] - 2
    vertices = np.zeros((len(lower) + len(upper) + 2, 4), dtype=np.int64)
    slopes = np.empty((len(vertices), 2))
    for line in range(len(vertices)):
        slopes[line, 0], slopes[line, 1] = -np.inf, np.inf
    vertices[0, _REACH] = min(_first_end(measures, needs, 0), size)
    vertices[-1, _POSITION] = vertices[-1, _BLOCK_END] = size
    taken = np.zeros(2, dtype=np.int64)
    line = 1
    for block in range(len(starts) - 1):
        reach = _first_end(measures, needs, starts[block])
        for which in range(2):
            points, side = (upper, -1) if which else (lower, 1)
            while taken[which] < len(points) and points[taken[which]] < starts[block + 1]:
                position = points[taken[which]]
                vertices[line, _POSITION], vertices[line, _SIDE] = position, side
                vertices[line, _BLOCK_END], vertices[line, _REACH] = starts[block + 1] - 1, reach
                if position > starts[block]:
                    slope = side * _rate(sums, points[taken[which] - 1], position)
                    slack = 1e-9 * abs(slope)
                    slopes[line, 0], slopes[line - 1, 1] = slope - slack, slope + slack
                taken[which] += 1
                line += 1
    return vertices, slopes


@kernel
def _rate(sums: Floats, start: int, end: int) -> float:
    return float((sums[1, end] - sums[1, start]) / (sums[0, end] - sums[0, start]))


@kernel
def _bin_value(sums: Floats, start: int, end: int, objective: int, extremes: Floats) -> float:
    """A bin's part of the objective.

    Past the `extremes` of rate that a true bin can have, it goes on along the tangent. That is
    still convex, and keeps a relaxed bin of a few like rows from seeming priceless.
    """
    weight, total = sums[0, end] - sums[0, start], sums[1, end] - sums[1, start]
    rate = min(max(total / weight, extremes[0]), extremes[1])
    if objective == IV:
        bad, good = total / sums[1, -1], (sums[2, end] - sums[2, start]) / sums[2, -1]
        if rate == total / weight:
            return float((good - bad) * np.log(good / bad))
        odds = (1 - rate) / rate * sums[1, -1] / sums[2, -1]
        return float((good - bad) * np.log(odds) + good * (1 - 1 / odds) + bad * (1 - odds))
    if objective == SQUARED_ERROR:
        return float(rate * (2 * total - rate * weight) / sums[2, -1])
    value = 0.0
    for line in range(1, len(sums)):
        cell = sums[line, end] - sums[line, start]
        if cell > 0:
            value += cell * np.log(cell / weight)
    return float(value / sums[0, -1])


@kernel
def _best_chain(
    sums: Floats,
    vertices: Ints,
    slopes: Floats,
    objective: int,
    extremes: Floats,
    max_bins: int,
    bin_price: float,
    first: int,
    last: int,
    budget: float,
) -> tuple[Ints, float, float]:
    """The recurrence: the best relaxed bins' edges, ends included, their value, the budget left.

    A *state* of a vertex holds, for every k, the best value of at most k bins that end there with
    a last rate (times the vertex's side) of no more than its key. States that improve on none
    before them are not kept, and without a trend one state a vertex is enough.
    """
    count, width, price = len(vertices), max_bins + 1, bin_price + _LEAST_PRICE
    keys, owners = np.empty(4 * count), np.empty(4 * count, dtype=np.int64)
    values = np.empty(4 * count * width)
    parents = np.empty(4 * count * width, dtype=np.int64)
    first_state = np.zeros(count + 1, dtype=np.int64)
    keys[0], owners[0], first_state[1] = -np.inf, 0, 1
    for k in range(width):
        values[k] = 0
    bin_keys, bin_values = np.empty(count), np.empty(count)
    bin_states = np.empty(count, dtype=np.int64)
    best, best_parents = np.empty(width), np.empty(width, dtype=np.int64)

    for j in range(1, count):
        end, side = vertices[j, _POSITION], vertices[j, _SIDE]
        ordered = first != 0 and side != 0
        found = 0
        for i in range(j):
            if vertices[i, _REACH] > vertices[j, _BLOCK_END]:
                break
            start, start_side = vertices[i, _POSITION], vertices[i, _SIDE]
            rate = _rate(sums, start, end)
            # At the best cuts, each hull's slope passes between the rates of the bins beside it.
            if (start_side * rate < slopes[i, 0]) | (side * rate > slopes[j, 1]):
                continue
            if first != last and start_side == last and side == first:
                continue
            state, beyond = first_state[i] - 1, first_state[i + 1]
            while beyond - state > 1:
                middle = (state + beyond) // 2
                state, beyond = (
                    (middle, beyond) if keys[middle] < start_side * rate else (state, middle)
                )
            if state < first_state[i]:
                continue
            # No bin can start here with a rate under the hull's, so those need no ranking.
            key = side * rate if ordered and side * rate >= slopes[j, 0] else -np.inf
            slot = found
            while slot and bin_keys[slot - 1] > key:
                bin_keys[slot], bin_states[slot] = bin_keys[slot - 1], bin_states[slot - 1]
                bin_values[slot] = bin_values[slot - 1]
                slot -= 1
            bin_keys[slot], bin_states[slot] = key, state
            bin_values[slot] = _bin_value(sums, start, end, objective, extremes) - price
            budget -= found - slot + width
            found += 1
        budget -= j
        if budget < 0:
            return first_state[:0], np.nan, budget

        states = first_state[j]
        if states + found > len(keys):
            keys, owners = _doubled(keys), _doubled(owners)
            values, parents = _doubled(values), _doubled(parents)
        for k in range(width):
            best[k] = -np.inf
        improved = False
        for slot in range(found):
            state = bin_states[slot]
            for k in range(1, width if side == 0 else width - 1):
                value = values[state * width + k - 1] + bin_values[slot]
                if value > best[k] + _TIE:
                    best[k], best_parents[k], improved = value, state, True
            if improved and (slot == found - 1 or bin_keys[slot + 1] > bin_keys[slot]):
                keys[states], owners[states] = bin_keys[slot], end
                for k in range(width):
                    values[states * width + k] = best[k]
                    parents[states * width + k] = best_parents[k]
                states, improved = states + 1, False
        first_state[j + 1] = states

    edges = np.zeros(width, dtype=np.int64)
    state, k = first_state[count] - 1, max_bins
    while state:
        edges[k] = owners[state]
        state, k = parents[state * width + k], k - 1
    return edges[k:], best[max_bins], budget


@kernel
def _doubled(array: Array) -> Array:
    grown = np.empty(2 * len(array), dtype=array.dtype)
    for index in range(len(array)):
        grown[index] = array[index]
    return grown
