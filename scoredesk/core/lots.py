"""Lots: numbers from 0 to 1 that look random, but follow from a row's key and a seed.

Saved projects find their samples again by this arithmetic, so it must never change.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from scoredesk.core.arrays import Floats

Keys: TypeAlias = NDArray[np.uint64]

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def scrambled(keys: Keys) -> Keys:
    """SplitMix64's finaliser: a one-to-one map in which every bit stirs all the others."""
    keys = keys ^ (keys >> np.uint64(30))
    keys *= 0xBF58476D1CE4E5B9
    keys ^= keys >> 27
    keys *= 0x94D049BB133111EB
    keys ^= keys >> 31
    return keys


def lots_of(keys: Keys, seed: int, attempt: int = 0) -> Floats:
    # NumPy keeps the raw stream, unlike its shuffles, the same in every version.
    salt = np.random.PCG64([seed, attempt]).random_raw()
    return (scrambled(keys ^ np.uint64(salt)) >> 11).view(np.int64) / 2.0**53


def count_distinct(keys: Keys) -> int:
    ordered = np.sort(keys)
    return len(keys) - int(np.count_nonzero(ordered[1:] == ordered[:-1]))


def told_apart(keys: Keys, first_by: list[Floats]) -> Keys:
    """The keys, with each repeat of one numbered, so that identical rows draw separate lots.

    Repeats are numbered in the order of `first_by`. The first keeps its key.
    """
    if count_distinct(keys) == len(keys):
        return keys
    order = np.lexsort([*first_by, keys])
    ordered, place = keys[order], np.arange(len(keys), dtype=np.uint64)
    starts = np.append(True, ordered[1:] != ordered[:-1])
    repeat = place - np.maximum.accumulate(place * starts)
    numbered = np.empty_like(keys)
    numbered[order] = ordered + repeat * _GOLDEN_RATIO
    return numbered


def tenths(amounts: Floats) -> Floats:
    """The edges between the tenths of some amounts, or between fewer parts of under 100."""
    known = np.sort(amounts[~np.isnan(amounts)])
    parts = min(10, len(known) // 10)
    return np.unique(known[np.arange(1, parts) * len(known) // max(parts, 1)])
