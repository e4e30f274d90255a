"""Telling a rare value that matters, such as a bankruptcy flag, from one that is noise."""

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints, ratio
from scoredesk.core.target import Kind
from scoredesk.core.totals import Totals

_LEAST_ROWS = 5
# For all of a variable's rare values together.
_SIGNIFICANCE = 0.01


def rare_values(totals: Totals, min_share: float) -> Bools:
    weights = np.diff(totals.sums[0, : len(totals.values) + 1])
    return np.asarray(weights < min_share * (1 - 1e-10) * totals.sums[0, -1])


def distinct_rare_values(totals: Totals, min_share: float) -> Ints:
    """The rare values that differ significantly from the rows that would swallow them.

    For a category those are all the other levels; for a number, its neighbours.
    """
    size = len(totals.values)
    if totals.rows[0, size] - size < _LEAST_ROWS - 1 or size < 2:
        return np.empty(0, dtype=np.int64)
    enough_rows = np.diff(totals.rows[0, : size + 1]) >= _LEAST_ROWS
    tested = np.flatnonzero(enough_rows & rare_values(totals, min_share))
    if not len(tested):
        return tested
    sums = totals.sums[:, : size + 1]
    low, high = np.zeros_like(tested), np.full_like(tested, size)
    if not totals.unordered:
        reach = min_share * totals.sums[0, -1] * (1 - 1e-10)
        low = np.maximum(sums[0].searchsorted(sums[0, tested] - reach, "right") - 1, 0)
        high = np.minimum(sums[0].searchsorted(sums[0, tested + 1] + reach), size)
    scale = totals.rows[0, -1] / totals.sums[0, -1]
    own = (sums[:, tested + 1] - sums[:, tested]) * scale
    both = (sums[:, high] - sums[:, low]) * scale
    return tested[_p_values(totals.kind, own, both) < _SIGNIFICANCE / len(tested)]


def _p_values(kind: Kind, own: Floats, both: Floats) -> Floats:
    """A likelihood-ratio test of some rows against the rest of a larger set."""
    from scipy.special import chdtrc, rel_entr

    rest = np.maximum(both - own, 0) if kind is not Kind.CONTINUOUS else both - own
    if kind is Kind.CONTINUOUS:
        variance = both[2] / both[0] - (both[1] / both[0]) ** 2
        surplus = own[1] - own[0] * both[1] / both[0]
        statistic = ratio(surplus**2 * both[0], own[0] * rest[0] * variance)
        return np.asarray(chdtrc(1, np.maximum(statistic, 0)))
    shares = both[1:] / both[0]
    terms = rel_entr(own[1:], own[0] * shares) + rel_entr(rest[1:], rest[0] * shares)
    statistic = 2 * terms.sum(axis=0)
    return np.asarray(chdtrc(len(shares) - 1, np.maximum(statistic, 0)))
