"""Telling a rare value that matters, such as a bankruptcy flag, from one that is noise."""

from dataclasses import dataclass, field

import numpy as np

from scoredesk.core.arrays import Floats, Ints, ratio
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.limits import DEFAULT_MAX_BINS
from scoredesk.core.target import Kind

_LEAST_ROWS = 5
# For all of a variable's rare values together.
_SIGNIFICANCE = 0.01
# Of this many rare values or more, all but the few most extreme show how far values usually stray.
_ENOUGH_VALUES, _EXTREMES = 20, 5


@dataclass(frozen=True, eq=False)
class RareValues:
    """`distinct` holds the positions of those that may stand alone. `tails` holds the start and
    end of any range that may: the few amounts above a common zero, say.

    `dispersion` is how many times more the values differ than independent rows would: about 12
    where each account appears in 12 months.
    """

    distinct: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    dispersion: float = 1.0
    tails: tuple[tuple[int, int], ...] = ()

    def sizes(self, weight: Floats, min_share: float) -> Floats | None:
        """A running weight in which each of these is large enough; None if there are none."""
        if not len(self.distinct) and not self.tails:
            return None
        least, extra = min_share * weight[-1], np.zeros(len(weight))
        for start, end in self.tails:  # room for one bin, and not for two
            own = np.diff(weight[start : end + 1])
            extra[start + 1 : end + 1] = own * (1.9 * least / own.sum() - 1)
        extra[1 + self.distinct] += least
        return np.asarray(weight + np.cumsum(extra))


def rare_values(totals: CumulativeCounts, min_share: float) -> RareValues:
    """Test each value under the min bin size against the rows that would swallow it.

    For a category those are all the other levels; for a number or ordered level, its neighbours.
    """
    size = len(totals.values)
    if totals.rows[0, size] - size < _LEAST_ROWS - 1 or size < 2:
        return RareValues()
    sums, least = totals.sums[:, : size + 1], min_share * totals.sums[0, -1] * (1 - 1e-10)
    tails = () if totals.unordered else _distinct_tails(totals, least)
    tested = np.flatnonzero(np.diff(totals.rows[0, : size + 1]) >= _LEAST_ROWS)
    tested = tested[sums[0, tested + 1] - sums[0, tested] < least]
    if not len(tested):
        return RareValues(tails=tails)
    low, high = np.zeros_like(tested), np.full_like(tested, size)
    if not totals.unordered:
        low = np.maximum(sums[0].searchsorted(sums[0, tested] - least, "right") - 1, 0)
        high = np.minimum(sums[0].searchsorted(sums[0, tested + 1] + least), size)
    own, both = _evidence(totals, tested, tested + 1), _evidence(totals, low, high)
    likelihood_ratio, pearson, freedom = _statistics(totals.kind, own, both)
    dispersion = 1.0
    if len(tested) >= _ENOUGH_VALUES:
        usual = np.partition(pearson, -_EXTREMES)[:-_EXTREMES]
        dispersion = max(float(usual.mean()) / freedom, 1.0)

    least_statistic = dispersion * _critical(freedom, len(tested))
    significant = np.flatnonzero(likelihood_ratio > least_statistic)
    strongest = significant[np.argsort(-likelihood_ratio[significant])[:DEFAULT_MAX_BINS]]
    return RareValues(np.sort(tested[strongest]), dispersion, tails)


def _distinct_tails(totals: CumulativeCounts, least: float) -> tuple[tuple[int, int], ...]:
    """Test each end that is under the min bin size against a common value that would swallow it."""
    size = len(totals.values)
    weight, found = totals.sums[0, : size + 1], []
    first, last = (int(weight.searchsorted(at)) - 1 for at in (least, weight[-1] - least))
    for common, start, end in ((first, 0, first), (last, last + 1, size)):
        if end - start < 2 or not 0 <= common < size or weight[common + 1] - weight[common] < least:
            continue
        if totals.rows[0, end] - totals.rows[0, start] < _LEAST_ROWS:
            continue
        own = _evidence(totals, [start], [end])
        both = own + _evidence(totals, [common], [common + 1])
        statistic, _, freedom = _statistics(totals.kind, own, both)
        if statistic[0] > _critical(freedom, tests=2):
            found.append((start, end))
    return tuple(found)


def _evidence(totals: CumulativeCounts, starts: Ints | list[int], ends: Ints | list[int]) -> Floats:
    """Some ranges of the values, in effective rows of known outcome."""
    known = totals.known or totals
    return known.whole.as_evidence(known.sums[:, ends] - known.sums[:, starts])


def _critical(freedom: int, tests: int) -> float:
    from scipy.special import chdtri

    return float(chdtri(freedom, _SIGNIFICANCE / tests))


def _statistics(kind: Kind, own: Floats, both: Floats) -> tuple[Floats, Floats, int]:
    """Two chi-squares of some rows against the rest of a set, and their degrees of freedom."""
    from scipy.special import rel_entr

    rest = np.maximum(both - own, 0) if kind is not Kind.CONTINUOUS else both - own
    spread = own[0] * rest[0] / both[0]
    if kind is Kind.CONTINUOUS:
        variance = np.maximum(both[2] / both[0] - (both[1] / both[0]) ** 2, 0)
        surplus = own[1] - own[0] * both[1] / both[0]
        statistic = np.nan_to_num(ratio(surplus**2, spread * variance))
        return statistic, statistic, 1
    shares = both[1:] / both[0]
    terms = rel_entr(own[1:], own[0] * shares) + rel_entr(rest[1:], rest[0] * shares)
    pearson = np.nansum(ratio((own[1:] - own[0] * shares) ** 2, spread * shares), axis=0)
    return 2 * terms.sum(axis=0), pearson, len(shares) - 1
