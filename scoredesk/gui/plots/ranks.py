"""The bars of an axis by rank or by bin: fine classes of about equal rows, and their widths."""

from itertools import pairwise

import numpy as np

from scoredesk.core.arrays import Floats, Ints

# A value with this share of the rows shares its class with no other.
_HEAP = 0.1
# The least share of the rows that a class is drawn as having, alone and all together.
_THIN_CLASS, _THIN_CLASSES = 0.1, 0.8
# How many times as wide as all the others together one class may be.
_WIDEST = 2


def fine_classes(running: Floats, count: int, least: float) -> Ints:
    """Where up to about `count` classes start and end, among values with these running weights.

    A value that many rows share is a class alone, and leaves the other classes to the other
    values. No class is meant to weigh under `least`.
    """
    weights, total = np.diff(running), running[-1] - running[0]
    rest, size = total, total / count
    for taken, weight in enumerate(np.sort(weights[weights >= least])[:-count:-1].tolist(), 1):
        if weight < size:
            break
        rest -= weight
        size = rest / (count - taken)
    size = max(size, least)
    heavy = np.flatnonzero(weights >= size)
    borders = np.unique([0, *heavy, *(heavy + 1), len(weights)]).astype(np.int64).tolist()
    found = [0]
    for start, end in pairwise(borders):
        weight = running[end] - running[start]
        after_heap = start == 0 or weights[start - 1] >= _HEAP * total
        if weight < size / 2 and not after_heap:
            found.pop()  # too few rows for a class: they join the one before
        parts = np.linspace(running[start], running[end], max(round(weight / size), 1) + 1)
        found += [*running.searchsorted(parts[1:-1]).clip(start, end).tolist(), end]
    return np.unique(found)


def widths_by_rank(weights: Floats) -> Floats:
    """Shares of the width that follow the rows, but leave a thin class room to be seen and held."""
    least = min(_THIN_CLASS, _THIN_CLASSES / len(weights))
    widths = np.maximum(weights / (weights.sum() or 1), least)
    if len(widths) > 1:
        widths = widths.clip(max=_WIDEST * (widths.sum() - widths.max()))
    return np.asarray(widths / widths.sum())


def stops_of(widths: Floats) -> Floats:
    """The places where bars of these relative widths start and end, a bar being 1 on average."""
    return np.append(0, np.cumsum(widths) * len(widths) / (widths.sum() or 1))
