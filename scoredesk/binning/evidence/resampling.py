"""Shuffles and resamples of the training rows, which keep each group's rows together."""

from collections.abc import Iterator

import numpy as np

from scoredesk.core.arrays import Ints
from scoredesk.core.outcome import Outcome

# Groups change places within batches of this many, which are of much the same size.
_ALIKE = 50


def shuffles(outcome: Outcome, times: int, random: np.random.Generator) -> Iterator[Ints]:
    """For each row, the row whose value it takes. A group takes those of another group."""
    rows = len(outcome.y)
    if outcome.groups is None:
        order = random.permutation(rows)
        # Turning one shuffle round pairs the rows afresh, at a fraction of the cost.
        yield from (np.roll(order, number * rows // times) for number in range(times))
        return
    by_group, starts, sizes = _runs(outcome.groups)
    by_size = np.lexsort((random.random(len(sizes)), sizes))
    takers = by_group[_spelt_out(starts[by_size], sizes[by_size])]
    for _ in range(times):
        givers = by_size[np.argsort(np.arange(len(sizes)) // _ALIKE + random.random(len(sizes)))]
        taken = np.empty(rows, np.int64)
        taken[takers] = by_group[_spelt_out(starts[givers], sizes[givers])]
        yield taken


def resamples(outcome: Outcome, times: int, random: np.random.Generator) -> Iterator[Ints]:
    """As many rows, or whole groups, as there are, drawn with replacement."""
    if outcome.groups is None:
        rows = len(outcome.y)
        yield from (np.sort(random.integers(rows, size=rows)) for _ in range(times))
        return
    by_group, starts, sizes = _runs(outcome.groups)
    for _ in range(times):
        drawn = random.integers(len(sizes), size=len(sizes))
        yield by_group[_spelt_out(starts[drawn], sizes[drawn])]


def _runs(groups: Ints) -> tuple[Ints, Ints, Ints]:
    """The rows sorted by group, where each group starts among them, and its size."""
    by_group = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[by_group], return_index=True, return_counts=True)
    return by_group, starts, sizes


def _spelt_out(starts: Ints, sizes: Ints) -> Ints:
    """Each run's positions, one run after another."""
    shifts = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return np.asarray(shifts + np.arange(len(shifts)))
