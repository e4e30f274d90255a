"""What a model takes from a bin whose rows are too few, too pure or too lucky to be believed."""

import math
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats, ratio
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.bins import Bins
from scoredesk.core.clustering import discounted
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.level_spread import FEW_LEVELS
from scoredesk.core.target import Kind

# Before its rows are seen, a bin is expected within about this of neutral: in WoE, or in
# standard deviations of a continuous target.
_USUAL_WOE, _USUAL_DEVIATION = 0.5, 0.25
# Chi-squares that chance exceeds one time in twenty, and in a thousand.
_SIGNIFICANT, _CONVINCING = 3.84, 10.83
# A one-class bin is smoothed with at least this much of a row of the class that it lacks.
_ABSENT_ROWS = 0.5
_HANDFUL = 30


def thin_bins(tally: BinStats, regular: int, min_share: float) -> list[int]:
    """The bins of blanks or special codes that have rows, but fewer than the least share."""
    weights = tally.sums[0]
    least = min_share * (1 - 1e-9) * sum(weights)
    return [at for at in range(regular, len(weights)) if 0 < weights[at] < least]


def fitted_to_luck(totals: CumulativeCounts, bins: Bins) -> bool:
    """Whether these are many small levels, grouped by their own rates.

    Groups that an analyst made on other grounds, such as regions, take far less of the spread.
    """
    if not (totals.unordered and len(totals.values) > FEW_LEVELS and totals.spread.many_and_small):
        return False
    levels, group = totals.by_value, bins.assign(totals.each_level)
    groups = np.array([np.bincount(group, line) for line in levels], dtype=np.float64)
    return _between(totals.kind, groups[:, groups[0] > 0]) > _between(totals.kind, levels) / 3


def tempered(totals: CumulativeCounts, bins: Bins, min_share: float, *, lucky: bool) -> BinStats:
    """The bins' totals, with `used` set if any bin's WoE or mean says more than its rows do.

    `lucky` is whether the bins are `fitted_to_luck`.
    """
    tally, regular = totals.tally(bins), bins.regular
    if tally.kind is Kind.MULTICLASS:  # the model has a prior on every bin's effects
        return tally
    binary = tally.kind is Kind.BINARY
    thin = thin_bins(tally, regular, min_share)
    classes = enumerate(zip(*tally.sums[1:], strict=True)) if binary else ()
    one_class = [at for at, (bad, good) in classes if (bad == 0) != (good == 0)]
    tiny = _tiny_bins(tally, regular, min_share)
    if not (thin or one_class or lucky or tiny):
        return tally

    observed = tally.encoding.tolist()
    cells = discounted(tally, totals.design_effect).as_evidence(tally.matrix)
    whole = cells.sum(axis=1).tolist()
    if tally.known is not None:  # a bin is only as much evidence as its accepts
        known = discounted(tally.known, totals.design_effect).as_evidence(tally.known.matrix)
        cells = cells * np.nan_to_num(ratio(known[0], cells[0]))
    own = cells.T.tolist()
    used = list(observed)
    for at in one_class:
        absent = whole[1 if own[at][1] == 0 else 2] / whole[0]
        used[at] = min(used[at], _woe_with(own[at], whole, _ABSENT_ROWS / absent), key=abs)
    if lucky:
        used[:regular] = _without_luck(totals, bins, tally).encoding[:regular].tolist()
    neutral = 0.0 if binary else tally.overall_mean
    shrunk = _shrunk_woe if binary else _shrunk_mean
    larger = [neutral, *(used[at] for at in range(regular) if own[at][0] > 0 and at not in tiny)]
    for at in tiny:  # drawn in no further than the larger bins reach, so that a trend still holds
        nearest = min(max(used[at], min(larger)), max(larger))
        used[at] = sorted((nearest, neutral + shrunk(own[at], whole)[0], used[at]))[1]
    ordinary = [neutral, *(used[at] for at in range(regular) if own[at][0] > 0)]
    for at in thin:
        shift, chi_square = shrunk(own[at], whole)
        value = neutral + min(shift, used[at] - neutral, key=abs)
        # Convincing evidence may put a bin below every other, but never earns it the most points.
        if binary:
            value = min(value, max(ordinary) if chi_square >= _SIGNIFICANT else neutral)
        if chi_square < _CONVINCING:
            value = min(max(value, min(ordinary)), max(ordinary))
        used[at] = value
    return tally if used == observed else replace(tally, used=tuple(used))


def _tiny_bins(tally: BinStats, regular: int, min_share: float) -> list[int]:
    """The intervals or groups under the min bin size that have only a handful of rows."""
    rows = (tally.rows or tally.sums)[0]
    few = [at for at in range(regular) if rows[at] < _HANDFUL]
    return [at for at in thin_bins(tally, 0, min_share) if at in few] if few else []


def _between(kind: Kind, sums: Floats) -> float:
    """The weighted squares of some levels' or groups' distances from their common rate."""
    lines = sums[1:2] if kind is Kind.CONTINUOUS else sums[1:]
    surplus = lines - np.outer(lines.sum(axis=1) / sums[0].sum(), sums[0])
    return float((surplus**2 / sums[0]).sum())


def _without_luck(totals: CumulativeCounts, bins: Bins, tally: BinStats) -> BinStats:
    """The bins as their levels' true rates would fill them."""
    luck = totals.by_value - totals.spread.shrunk(totals.kind, totals.by_value)
    group = bins.assign(totals.each_level)
    sums = tally.matrix - [np.bincount(group, line, bins.size) for line in luck]
    return replace(tally, sums=tuple(map(tuple, sums.tolist())))


def _shrunk_woe(own: list[float], whole: list[float]) -> tuple[float, float]:
    """The WoE after adding the prior's rows, and the bin's likelihood ratio against neutral."""
    shares = [whole[1] / whole[0], whole[2] / whole[0]]
    pairs = zip(own[1:], shares, strict=True)
    chi_square = 2 * sum(
        rows * math.log(rows / own[0] / share) for rows, share in pairs if rows > 0
    )
    prior = _prior_rows(_USUAL_WOE**2 * shares[0] * shares[1], chi_square)
    return _woe_with(own, whole, prior), chi_square


def _shrunk_mean(own: list[float], whole: list[float]) -> tuple[float, float]:
    """The same for the mean's distance from the overall mean."""
    mean = whole[1] / whole[0]
    surplus, variance = own[1] - own[0] * mean, whole[2] / whole[0] - mean**2
    # However far out they lie, a row or two are no evidence of where the next ones will.
    chi_square = min(surplus**2 / own[0] / variance, own[0] ** 2)
    return surplus / (own[0] + _prior_rows(_USUAL_DEVIATION**2, chi_square)), chi_square


def _prior_rows(spread: float, chi_square: float) -> float:
    """How many average rows the prior is worth. It gives way to convincing evidence."""
    return 1 / spread / max(chi_square / _CONVINCING, 1)


def _woe_with(own: list[float], whole: list[float], average_rows: float) -> float:
    added = average_rows / whole[0]
    return math.log((own[2] / whole[2] + added) / (own[1] / whole[1] + added))
