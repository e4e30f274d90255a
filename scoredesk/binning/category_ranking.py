"""Ranking categories, so that a binner can cut them like numbers.

A level of few rows has a rate that is mostly chance. So each rate is shrunk towards the overall
rate, by as much as the spread between the levels calls for (empirical Bayes), before it is ranked.
"""

from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.target import Kind

# The levels differ beyond chance if their chi-square has a p-value under this.
_SPREAD_P_VALUE = 0.2


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each level's rank; levels that cannot be told apart share one.

    `reliability` is the share of the observed spread that is real, and `as_observed` says that
    the ranks follow the observed rates.
    """

    ranks: Ints
    reliability: float
    as_observed: bool


def rank_levels(totals: CumulativeCounts, distinct: Ints, *, shrunk: bool, pooled: bool) -> Ranking:
    """Rank by event rate or mean; ties go by name. The `distinct` levels are never shrunk.

    With `pooled`, the other levels share a rank if they differ no more than by chance.
    """
    size = len(totals.values)
    cells = totals.whole.as_evidence(np.diff(totals.sums[:, : size + 1]))
    rows = cells[0]
    believed, alike = np.ones(size), False
    if shrunk and size > 1:
        correlation, p_value = _spread(totals.kind, cells)
        believed = rows * correlation / (1 - correlation + rows * correlation)
        believed[distinct] = 1
        alike = pooled and p_value >= _SPREAD_P_VALUE
    if totals.kind is Kind.MULTICLASS:
        observed = first_component(cells, believed)
    else:
        observed = cells[1] / rows - cells[1].sum() / rows.sum()
    risk = _rounded(observed * believed)
    if alike:
        risk[np.setdiff1d(np.arange(size), distinct)] = 0
        return Ranking(np.unique(risk, return_inverse=True)[1], 1.0, as_observed=False)
    order = np.argsort(risk, kind="stable")
    reliability = float(believed @ rows / rows.sum())
    as_observed = bool((np.diff(_rounded(observed)[order]) >= 0).all())
    return Ranking(np.argsort(order), reliability, as_observed)


def first_component(sums: Floats, believed: Floats | float = 1.0) -> Floats:
    """Several classes have no one rate, so use the direction in which their shares vary most."""
    shares = sums[1:] / sums[0] - sums[1:].sum(axis=1, keepdims=True) / sums[0].sum()
    direction = np.linalg.eigh((shares * sums[0] * believed) @ shares.T)[1][:, -1]
    return np.asarray(direction @ shares * np.sign(direction[np.abs(direction).round(9).argmax()]))


def _spread(kind: Kind, cells: Floats) -> tuple[float, float]:
    """The correlation between two rows of one level, by moments, and the p-value of its being 0."""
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


def _rounded(risk: Floats) -> Floats:
    """So that the scale of the weights cannot reorder equal rates."""
    return np.asarray(np.round(risk / (np.abs(risk).max() or 1), 10) + 0.0)
