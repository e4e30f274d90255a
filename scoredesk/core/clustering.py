"""How much less evidence rows are when a group's rows, such as one customer's, are alike."""

from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Ints
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind


def design_effect(bins: Ints, outcome: Outcome) -> float:
    """The variance of the bins' rates or means with groups as the units, over that with rows.

    It is about 12 where every row is repeated 12 times, and never under 1.
    """
    if outcome.groups is None:
        return outcome.design_effect
    y = outcome.y
    weights = np.ones(len(y)) if outcome.weights is None else outcome.weights
    _, cell = np.unique(outcome.groups * (bins.max() + 1) + bins, return_inverse=True)
    weight_of_bin = np.bincount(bins, weights)[bins]
    several = outcome.kind is Kind.MULTICLASS
    by_group = by_row = 0.0
    for line in [y == at for at in range(len(outcome.classes))] if several else [y]:
        errors = weights * (line - np.bincount(bins, weights * line)[bins] / weight_of_bin)
        by_group += float(np.square(np.bincount(cell, errors)).sum())
        by_row += float(np.square(errors).sum())
    # Each bin's own mean has absorbed one of its groups; in a bin of one group, all of its spread.
    cells, filled = int(cell.max()) + 1, np.count_nonzero(np.bincount(bins))
    if cells == filled:
        return len(y) / cells
    unbiased = cells / (cells - filled) * (len(y) - filled) / len(y)
    return max(unbiased * by_group / by_row, 1.0) if by_row else 1.0


def discounted(tally: BinStats, effect: float) -> BinStats:
    """The same totals, as so many times fewer effective rows."""
    if effect == 1:
        return tally
    rows = tally.effective_rows(tally.matrix)
    known = tally.known and discounted(tally.known, effect)
    return replace(tally, effective=tuple(each / effect for each in rows), known=known)
