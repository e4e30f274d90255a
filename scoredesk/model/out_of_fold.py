"""The bins that training rows would fall into, had their own outcomes not ranked their levels.

A dealer of 20 loans is in the safest group largely because those 20 went well. A regression on the
same loans would believe that luck, and undo any shrinking of the WoE. So it learns such a variable
from rows whose levels were ranked by the other folds.
"""

from collections.abc import Sequence

import numpy as np

from scoredesk.binning.category_ranking import distances
from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts, tally_by
from scoredesk.core.level_spread import level_spread
from scoredesk.core.outcome import Outcome
from scoredesk.core.values import Values

FOLDS = 10


def out_of_fold_bins(
    column: Values,
    bins: Bins,
    outcome: Outcome,
    folds: Sequence[Ints],
    table: CumulativeCounts | None = None,
) -> Ints:
    """Each row's bin number. Blanks and special codes keep their own.

    Where the rows are a sample of a `table`, all its other rows help to rank the levels.
    """
    names = column.levels or ()
    size, assigned = len(names), bins.assign(column)
    level = column.per_row(range(size), blank=size)
    fold_of = np.zeros(len(level), dtype=np.int64)
    for number, rows in enumerate(folds):
        fold_of[rows] = number
    stats = tally_by(fold_of * (size + 1) + level, len(folds) * (size + 1), outcome)
    by_fold = stats.as_evidence(stats.matrix).reshape(-1, len(folds), size + 1)
    special = np.isin(names, list(map(str, bins.special)))
    grouped = np.flatnonzero((by_fold[0].sum(axis=0)[:size] > 0) & ~special)
    by_fold = by_fold[:, :, grouped]
    whole = by_fold.sum(axis=1)
    if table is not None:
        whole = table.whole.as_evidence(
            np.column_stack([table.of_level(names[at]) for at in grouped])
        )

    risk = _shrunk_risk(outcome, whole)
    group = bins.assign(Values(grouped.astype(np.float64), names))
    weights = np.bincount(group, whole[0])
    filled = np.flatnonzero(weights)
    rising = filled[np.argsort(np.bincount(group, whole[0] * risk)[filled] / weights[filled])]
    ends = np.cumsum(weights[rising])[:-1]
    for number, rows in enumerate(folds):
        others = _shrunk_risk(outcome, whole - by_fold[:, number])
        # The direction of several classes has no sign of its own.
        order = np.argsort(others * np.sign(others @ risk), kind="stable")
        middles = np.cumsum(whole[0, order]) - whole[0, order] / 2
        moved = np.full(size + 1, -1)
        moved[grouped[order]] = rising[ends.searchsorted(middles)]
        found = moved[level[rows]]
        assigned[rows] = np.where(found < 0, assigned[rows], found)
    return assigned


def _shrunk_risk(outcome: Outcome, cells: Floats) -> Floats:
    """Neutral for a level without rows."""
    risk, filled = np.zeros(cells.shape[1]), cells[0] > 1e-9
    if filled.any():
        believed = level_spread(outcome.kind, cells[:, filled]).believed
        risk[filled] = distances(outcome.kind, cells[:, filled], believed) * believed
    return risk.round(12)
