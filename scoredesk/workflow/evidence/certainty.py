"""How much of the bins is chance: intervals, neighbours alike, the bootstrap, and pure noise."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scoredesk.core.arrays import Floats, ratio
from scoredesk.core.binning import Binning
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.tally import Tally
from scoredesk.core.target import Kind
from scoredesk.core.totals import Totals
from scoredesk.sdk.recurrence import neighbour_p_values
from scoredesk.workflow.evidence.study import Study
from scoredesk.workflow.parallel import Progress, no_progress

SIGNIFICANCE = 0.05
RESAMPLES = 100

_Z = 1.959963984540054
# A further shuffle exceeds the largest of 19 one time in 20.
_SHUFFLES = 19


def intervals(tally: Tally, classes: tuple[str, ...] = ()) -> dict[str, tuple[Floats, Floats]]:
    """95% limits for each bin, by the key of the bin table's column; NaN where there are none.

    Shares take Wilson's interval, WoE the same on its own scale, and means Student's.
    """
    cells = tally.matrix * (tally.row_counts[0].sum() / tally.count.sum())
    rows = np.where(cells[0] > 0, cells[0], np.nan)
    if tally.kind is Kind.CONTINUOUS:
        from scipy.special import stdtrit

        freedom = np.where(rows > 1, rows - 1, np.nan)
        variance = np.maximum(cells[2] / rows - (cells[1] / rows) ** 2, 0)
        reach = stdtrit(freedom, 1 - SIGNIFICANCE / 2) * np.sqrt(variance / freedom)
        return {"mean": (tally.mean - reach, tally.mean + reach)}
    centre = (cells[1:] + _Z**2 / 2) / (rows + _Z**2)
    reach = _Z * np.sqrt(np.maximum(cells[1:] * (rows - cells[1:]), 0) / rows + _Z**2 / 4)
    low = np.where(cells[1:] > 0, centre - reach / (rows + _Z**2), 0 * rows)
    high = np.minimum(centre + reach / (rows + _Z**2), 1)
    if tally.kind is Kind.MULTICLASS:
        return {f"share_{name}": (low[at], high[at]) for at, name in enumerate(classes)}
    base = ratio(cells[1].sum(), cells[2].sum())
    with np.errstate(divide="ignore"):
        woe = np.log(base * low[1] / high[0]), np.log(base * high[1] / low[0])
    return {"event_rate": (low[0], high[0]), "woe": woe}


def neighbours(binning: Binning) -> dict[tuple[int, int], float]:
    """The p-value of the difference between each interval or group with rows and the next."""
    filled = np.flatnonzero(binning.tally.count[: binning.bins.regular]).tolist()
    return dict(
        zip(pairwise(filled), neighbour_p_values(binning.tally, filled).tolist(), strict=True)
    )


def noise_strength(study: Study, progress: Progress = no_progress) -> float:
    """What the same search finds, one time in twenty, once the values are shuffled among rows."""
    training, column = study.division.training, study.column(study.division.training_rows)
    order = np.random.default_rng(study.seed(1)).permutation(len(training.y))
    shuffled, most = column.take(order), 0.0
    for number in range(_SHUFFLES):
        progress(number, _SHUFFLES)
        # Turning one shuffle round pairs the rows afresh, at a fraction of the cost.
        turned = np.roll(np.arange(len(order)), number * len(order) // _SHUFFLES)
        try:
            found = study.rebinned(study.count(shuffled.take(turned), training))
        except ScoreDeskError:
            if not study.pins:
                raise
            continue  # noise need not keep a trend across the pins
        most = max(most, found.tally.strength)
    return most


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
    """The cuts that the variable's binner proposes on each resample of the training rows."""
    if not study.binning.bins.numeric:
        raise ScoreDeskError("Categories have no cuts to wander.")
    if resamples < 1:
        raise ScoreDeskError(f"The bootstrap needs at least one resample, not {resamples}.")
    training, column = study.division.training, study.column(study.division.training_rows)
    random, found = np.random.default_rng(study.seed(2)), []
    for number in range(resamples):
        progress(number, resamples)
        rows = np.sort(random.integers(len(training.y), size=len(training.y)))
        outcome = training.take(rows)
        try:
            outcome.check_varies(study.name)
            found.append(study.rebinned(study.count(column.take(rows), outcome)).bins.cuts)
        except ScoreDeskError:
            if not found and number == resamples - 1:
                raise
    return found


def wandering(binning: Binning, totals: Totals, runs: list[tuple[float, ...]]) -> list[Wander]:
    """Match each cut with each run's nearest, by rows, up to the middle of the bins beside it."""
    weight = totals.sums[0]
    edges = weight[[0, *totals.positions(binning.bins.cuts), len(totals.values)]]
    middles = (edges[1:] + edges[:-1]) / 2
    places = [weight[totals.positions(cuts)] for cuts in runs]
    result = []
    for index, cut in enumerate(binning.bins.cuts):
        matches = []
        for cuts, at in zip(runs, places, strict=True):
            near = np.flatnonzero((at >= middles[index]) & (at <= middles[index + 1]))
            if len(near):
                matches.append(cuts[near[np.abs(at[near] - edges[index + 1]).argmin()]])
        low, high = np.quantile(matches or [np.nan], [0.05, 0.95], method="nearest").tolist()
        result.append(Wander(cut, len(matches) / len(runs), low, high))
    return result
