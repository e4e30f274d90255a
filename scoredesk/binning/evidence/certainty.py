"""How much of the bins is chance: intervals, neighbours alike, the bootstrap, and pure noise."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from scoredesk.binning.evidence import resampling
from scoredesk.binning.evidence.study import Study
from scoredesk.core.arrays import Floats, ratio
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.clustering import discounted
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.project.ordering import cuts_of
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Column, Statistic
from scoredesk.sdk.recurrence import neighbour_p_values

SIGNIFICANCE = 0.05
RESAMPLES = 100

_Z = 1.959963984540054
# A further shuffle exceeds the largest of 19 one time in 20.
_SHUFFLES = 19


def as_tested(binning: Binning, design_effect: float) -> Binning:
    """For `limits` and `neighbours`, where the rows come in groups."""
    return replace(binning, tally=discounted(binning.tally, design_effect))


def column_limits(tally: BinStats, columns: Iterable[Column]) -> dict[str, tuple[Floats, Floats]]:
    """The `limits` of each column that names its statistic, by the column's key."""
    waiting = {statistic: iter(found) for statistic, found in limits(tally).items()}
    return {one.key: next(waiting[one.statistic]) for one in columns if one.statistic in waiting}


def limits(tally: BinStats) -> dict[Statistic, list[tuple[Floats, Floats]]]:
    """95% limits for each bin, NaN where there are none: one pair, or a pair for each class.

    Shares take Wilson's interval, WoE the same on its own scale, and means Student's. Under
    weights, each class counts as its effective rows. Inferred rejects move the limits with the
    rate, but never narrow them.
    """
    if tally.kind is Kind.CONTINUOUS:
        return {Statistic.MEAN: [_mean_limits(tally)]}
    low, high = _odds_limits(tally.observed)
    if tally.known is not None:
        low, high = (limit * _moved_odds(tally, tally.known) for limit in (low, high))
    shares = list(zip(1 - 1 / (1 + low), 1 - 1 / (1 + high), strict=True))
    if tally.kind is Kind.MULTICLASS:
        return {Statistic.CLASS_SHARE: shares}
    base = ratio(tally.matrix[1].sum(), tally.matrix[2].sum())
    with np.errstate(divide="ignore"):
        woe = np.log(base * low[1]), np.log(base * high[1])
    return {Statistic.MEAN: shares[:1], Statistic.WOE: [woe]}


def _moved_odds(tally: BinStats, known: BinStats) -> Floats:
    """What rejects multiply each class's odds by; NaN if they join a bin that lacks a class."""
    events, non_events = tally.matrix[1:]
    moved = ratio(events * known.matrix[2], non_events * known.matrix[1])
    moved = np.where(np.isclose(tally.count, known.count), 1.0, np.where(moved > 0, moved, np.nan))
    return np.array([moved, 1 / moved])


def _evidence(tally: BinStats) -> Floats:
    """The effective rows of each bin, or each class in it: heavy rows are never more than rows."""
    lines = slice(0, 1) if tally.kind is Kind.CONTINUOUS else slice(1, None)
    return np.minimum(tally.as_evidence(tally.matrix)[lines], tally.row_counts[lines])


def _mean_limits(tally: BinStats) -> tuple[Floats, Floats]:
    from scipy.special import stdtrit

    (rows,), (weight, total, squares) = _evidence(tally), tally.matrix
    freedom = np.where(rows > 1, rows - 1, np.nan)
    variance = np.maximum(ratio(squares, weight) - ratio(total, weight) ** 2, 0)
    reach = stdtrit(freedom, 1 - SIGNIFICANCE / 2) * np.sqrt(variance / freedom)
    return tally.mean - reach, tally.mean + reach


def _odds_limits(tally: BinStats) -> tuple[Floats, Floats]:
    """Of each class against the rest: found among effective rows, and then weighted again."""
    weights, own = tally.matrix[1:], _evidence(tally)
    # What one effective row weighs; where a bin has none, as much as in the whole sample.
    usual = np.nan_to_num(ratio(weights.sum(axis=1), own.sum(axis=1)), nan=1.0)[:, np.newaxis]
    own_unit = np.where(own > 0, ratio(weights, own), usual)
    others = 1 - np.eye(len(weights))
    rest_weight = others @ weights
    rest_unit = np.where(
        rest_weight > 0,
        ratio(others @ (weights * own_unit), rest_weight),
        others @ usual / (len(weights) - 1),
    )
    rest = rest_weight / rest_unit
    rows = np.where(own + rest > 0, own + rest, np.nan)
    reach = _Z * np.sqrt(np.maximum(own * rest, 0) / rows + _Z**2 / 4)
    own_low, rest_low = (np.where(n > 0, n + _Z**2 / 2 - reach, 0 * rows) for n in (own, rest))
    own_high, rest_high = (n + _Z**2 / 2 + reach for n in (own, rest))
    with np.errstate(divide="ignore"):
        scale = own_unit / rest_unit
        return scale * own_low / rest_high, scale * own_high / rest_low


def neighbours(binning: Binning) -> dict[tuple[int, int], float]:
    """The p-value of the difference between each interval or group with rows and the next."""
    tally = binning.tally.observed
    filled = np.flatnonzero(tally.count[: binning.bins.regular]).tolist()
    return dict(zip(pairwise(filled), neighbour_p_values(tally, filled).tolist(), strict=True))


def noise_strength(study: Study, progress: Progress = no_progress) -> float:
    """What the same search finds, one time in twenty, once the values are shuffled among rows.

    Noise falls in step with the rows, so that of an engine's sample is scaled to its table.
    """
    training, column = study.assignment.training, study.column(study.assignment.training_rows)
    random, most = np.random.default_rng(study.seed(1)), 0.0
    for number, rows in enumerate(resampling.shuffles(training, _SHUFFLES, random)):
        progress(number, _SHUFFLES)
        try:
            found = study.rebinned(study.count(column.take(rows), training))
        except ScoreDeskError:
            if not study.pins:
                raise
            continue  # noise need not keep a trend across the pins
        most = max(most, found.tally.strength)
    return most * (training.size / study.dataset.census(study.project, progress).training.size)


@dataclass(frozen=True, eq=False)
class Wander:
    """Where a cut lies in the resamples: the share that have one near it, and their middle 90%."""

    cut: float
    found: float
    low: float
    high: float


def bootstrap_cuts(
    study: Study, resamples: int = RESAMPLES, progress: Progress = no_progress
) -> list[tuple[float, ...]]:
    """The cuts that the variable's binner proposes on each resample of the rows, or groups."""
    if study.totals.unordered:
        raise ScoreDeskError("Categories without an order have no cuts to wander.")
    if resamples < 1:
        raise ScoreDeskError(f"The bootstrap needs at least one resample, not {resamples}.")
    training, column = study.assignment.training, study.column(study.assignment.training_rows)
    random, found = np.random.default_rng(study.seed(2)), []
    for number, rows in enumerate(resampling.resamples(training, resamples, random)):
        progress(number, resamples)
        outcome = training.take(rows)
        try:
            outcome.check_varies(study.name)
            binning = study.rebinned(study.count(column.take(rows), outcome))
            found.append(cuts_of(binning.bins, study.order))
        except ScoreDeskError:
            if not found and number == resamples - 1:
                raise
    return found


def wandering(
    binning: Binning, totals: CumulativeCounts, runs: list[tuple[float, ...]]
) -> list[Wander]:
    """Match each cut with each run's nearest, by rows, up to the middle of the bins beside it."""
    weight, own_cuts = totals.sums[0], cuts_of(binning.bins, totals.order)
    edges = weight[[0, *totals.positions(own_cuts), len(totals.values)]]
    middles = (edges[1:] + edges[:-1]) / 2
    places = [weight[totals.positions(cuts)] for cuts in runs]
    result = []
    for index, cut in enumerate(own_cuts):
        matches = []
        for cuts, at in zip(runs, places, strict=True):
            near = np.flatnonzero((at >= middles[index]) & (at <= middles[index + 1]))
            if len(near):
                matches.append(cuts[near[np.abs(at[near] - edges[index + 1]).argmin()]])
        low, high = np.quantile(matches or [np.nan], [0.05, 0.95], method="nearest").tolist()
        result.append(Wander(cut, len(matches) / len(runs), low, high))
    return result
