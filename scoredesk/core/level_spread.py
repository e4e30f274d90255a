"""How much of the spread between a category's levels is real, and how much is chance.

A level of few rows has a rate that is mostly chance. The best guess at its true rate lies nearer
to the overall one, by as much as the spread between all the levels calls for (empirical Bayes).
"""

from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.target import Kind

# Up to this many levels leave chance little room, however they are grouped.
FEW_LEVELS = 10
# With less of the spread real than this, groups of many levels owe much to chance.
RELIABLE = 0.8


@dataclass(frozen=True, eq=False)
class LevelSpread:
    """`believed` is the share of each level's distance from the overall rate that is real, and
    `reliability` its mean over the rows. `p_value` is that of there being no real spread at all.
    """

    believed: Floats
    reliability: float
    p_value: float

    @property
    def many_and_small(self) -> bool:
        """Whether grouping these levels by their rates would mostly group their luck."""
        return len(self.believed) > FEW_LEVELS and self.reliability < RELIABLE

    def shrunk(self, kind: Kind, sums: Floats) -> Floats:
        """The levels' totals, laid out as in `BinStats`, as their true rates would give them."""
        expected = np.outer(sums.sum(axis=1) / sums[0].sum(), sums[0])
        found: Floats = expected + self.believed * (sums - expected)
        if kind is Kind.CONTINUOUS:
            found[2] = np.maximum(sums[2], found[1] ** 2 / sums[0])
        found[0] = sums[0]
        return found


def level_spread(kind: Kind, cells: Floats) -> LevelSpread:
    """From each level's totals in effective rows, by the method of moments."""
    rows = cells[0]
    correlation, p_value = _within_levels(kind, cells)
    believed = rows * correlation / (1 - correlation + rows * correlation)
    return LevelSpread(believed, float(believed @ rows / rows.sum()), p_value)


def _within_levels(kind: Kind, cells: Floats) -> tuple[float, float]:
    """The correlation between two rows of one level, and the p-value of its being 0."""
    from scipy.special import chdtrc

    rows, total = cells[0], cells[0].sum()
    means = cells[1:].sum(axis=1) / total
    if kind is Kind.CONTINUOUS:
        lines, variances, dimensions = [0], np.array([means[1] - means[0] ** 2]), 1
    else:
        lines = np.flatnonzero(means).tolist()
        variances, dimensions = means[lines], len(lines) - 1
    freedom = len(rows) - 1
    room = total - rows @ rows / total - freedom
    if not dimensions or variances.min() <= 0 or room <= 1e-9:
        return 1e-6, 1.0
    surplus = cells[1:][lines] - np.outer(means[lines], rows)
    chi_square = float((surplus**2 / rows).sum(axis=1) @ (1 / variances))
    correlation = min(max((chi_square / dimensions - freedom) / room, 1e-6), 1.0)
    return correlation, float(chdtrc(dimensions * freedom, chi_square))
