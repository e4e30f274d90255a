"""The top-down greedy binner."""

from bisect import insort
from functools import lru_cache
from itertools import pairwise, product

import numpy as np

from scoredesk.sdk import (
    Binner,
    Bools,
    Floats,
    Ints,
    Kind,
    Option,
    Problem,
    Proposal,
    Trend,
    best_over_trends,
    hookimpl,
    kernel,
    read_only,
    with_short_cuts,
)

_CRITERIA = ("ks", "gini", "entropy")
_KS, _GINI, _ENTROPY = range(3)
_TIE = 1e-11


class BestKsBinner(Binner):
    id = "best-ks"
    name = "Best KS"
    description = "Splits at the largest KS, again and again while the limits allow."
    options = (
        Option(
            "criterion",
            "ks",
            "Split by",
            "What places the cut within a bin: KS, Gini impurity or information gain.",
            choices=_CRITERIA,
        ),
    )

    def propose(self, problem: Problem, criterion: str) -> Proposal:
        found = best_over_trends(problem, lambda one: _split(one, _CRITERIA.index(criterion)))
        return with_short_cuts(problem, found)


def _split(problem: Problem, criterion: int) -> Ints:
    """Each bin offers its best allowed cut, and the one that adds most to the objective is made."""
    continuous = problem.kind is Kind.CONTINUOUS
    if continuous and criterion == _ENTROPY:
        criterion = _GINI  # for a mean, both come to the fall in squared error
    sums = problem.sums[:2] if continuous else problem.sums
    sums, whole = read_only(sums), problem.tally([])
    positions: list[int] = []
    offers: dict[tuple[object, ...], int] = {}
    gains: dict[tuple[int, int, int], float] = {}
    while len(positions) + 1 < problem.max_bins:
        means = problem.means(positions).tolist() if problem.trend.directions else []
        splits = []
        for index, (start, end) in enumerate(pairwise([0, *positions, problem.size])):
            shapes = _allowed_shapes(problem.trend, means, index)
            around = [np.nan, *means, np.nan][index : index + 3 : 2] if means else [np.nan] * 2
            key = (start, end, *((shapes.tobytes(), *around) if means else ()))
            if key not in offers:
                low, high = problem.first_end(start), problem.last_start(end)
                offers[key] = _best_cut(
                    sums, start, low, high, end, criterion, shapes, around[0], around[1]
                )
            if offers[key]:
                splits.append((start, offers[key], end))
        if new := [split for split in splits if split not in gains]:
            at = problem.sums.take(new, axis=1)
            parts = (at[..., [1, 2, 2]] - at[..., [0, 1, 0]]).reshape(len(at), -1)
            worth = whole.worth(parts).reshape(-1, 3) @ [1, 1, -1]
            gains.update(zip(new, worth.tolist(), strict=True))
        best, to_beat = 0, problem.bin_price
        for split in splits:
            if gains[split] > to_beat + _TIE:
                best, to_beat = split[1], gains[split]
        if not best:
            break
        insort(positions, best)
    return np.array(positions, dtype=np.int64)


def _allowed_shapes(trend: Trend, means: list[float], index: int) -> Bools:
    """Which falls, ties and rises keep the trend: into this bin, across its cut, and out of it."""
    steps = tuple(_step(left, right) for left, right in pairwise(means))
    return _shapes(trend, steps, index if steps else 0)


@lru_cache(maxsize=4096)
def _shapes(trend: Trend, steps: tuple[int, ...], index: int) -> Bools:
    if trend.directions is None:
        return np.ones((3, 3, 3), dtype=np.bool_)
    before, after = steps[: max(index - 1, 0)], steps[index + 1 :]
    inner = slice(index == 0, 2 + (index < len(steps)))
    shapes = np.zeros((3, 3, 3), dtype=np.bool_)
    for shape in product((-1, 1), repeat=3):
        shapes[tuple(step + 1 for step in shape)] = trend.allows([*before, *shape[inner], *after])
    return shapes


@kernel
def _step(left: float, right: float) -> int:
    """-1, 0 or 1 for a fall, tie or rise. Beside no bin (NaN) it is a rise, which is ignored."""
    if abs(right - left) <= _TIE * (abs(left) + abs(right)):
        return 0
    return -1 if right < left else 1


@kernel
def _best_cut(
    sums: Floats,
    start: int,
    low: int,
    high: int,
    end: int,
    criterion: int,
    shapes: Bools,
    before: float,
    after: float,
) -> int:
    """The leftmost best position from `low` to `high` in a bin, or 0 if none is allowed."""
    weight = sums[0, end] - sums[0, start]
    scores, weights = np.zeros(max(high + 1 - low, 0)), sums[0, low : high + 1]
    before_weight = sums[0, start]
    # A line at a time, in loops plain enough to be vectorised. Of two classes, one tells all.
    for line in range(1, 2 if len(sums) == 3 and criterion != _ENTROPY else len(sums)):
        running, base = sums[line, low : high + 1], sums[line, start]
        total = sums[line, end] - base
        rate = total / weight
        if criterion == _KS:
            # This class against the rest; a mean has no classes, so its running surplus itself.
            scale = 1.0 if len(sums) == 2 else 1 / (total * (1 - rate)) if 0 < rate < 1 else 0.0
            for at in range(len(scores)):
                surplus = running[at] - base - rate * (weights[at] - before_weight)
                scores[at] = max(scores[at], abs(surplus) * scale)
            continue
        for at in range(len(scores)):
            left, left_weight = running[at] - base, weights[at] - before_weight
            right_weight = weight - left_weight
            if criterion == _GINI:
                scores[at] += (left - rate * left_weight) ** 2 / (left_weight * right_weight)
            else:
                for cell, side in ((left, left_weight), (total - left, right_weight)):
                    scores[at] += cell * np.log(cell / (side * rate)) if cell > 0 else 0.0

    best, best_score = 0, 0.0
    for at in range(len(scores)):
        if scores[at] > best_score * (1 + _TIE):
            cut, left_weight = low + at, weights[at] - before_weight
            right_weight = weight - left_weight
            left = (sums[1, cut] - sums[1, start]) / left_weight
            right = (sums[1, end] - sums[1, cut]) / right_weight
            if shapes[_step(before, left) + 1, _step(left, right) + 1, _step(right, after) + 1]:
                best, best_score = cut, scores[at]
    return best


@hookimpl
def scoredesk_binners() -> list[Binner]:
    return [BestKsBinner()]
