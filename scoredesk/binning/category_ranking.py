"""Ranking categories by their shrunk rates, so that a binner can cut them like numbers."""

from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.level_spread import FEW_LEVELS
from scoredesk.core.target import Kind

# The levels differ beyond chance if their spread has a p-value under this. Groups of many levels
# would show a far larger false IV, so they must be surer.
_P_VALUE_OF_FEW, _P_VALUE_OF_MANY = 0.2, 0.02


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each level's rank; levels that cannot be told apart share one.

    `as_observed` says that the ranks follow the observed rates.
    """

    ranks: Ints
    as_observed: bool


def rank_levels(totals: CumulativeCounts, distinct: Ints, *, shrunk: bool, pooled: bool) -> Ranking:
    """Rank by event rate or mean; ties go by name. The `distinct` levels are never shrunk.

    With `pooled`, the other levels share a rank if they differ no more than by chance.
    """
    size = len(totals.values)
    cells = totals.whole.as_evidence(totals.by_value)
    believed = totals.spread.believed.copy() if shrunk else np.ones(size)
    believed[distinct] = 1
    observed = distances(totals.kind, cells, believed)
    risk = _rounded(observed * believed)
    needed = _P_VALUE_OF_FEW if size <= FEW_LEVELS else _P_VALUE_OF_MANY
    if pooled and totals.spread.p_value >= needed:
        risk[np.setdiff1d(np.arange(size), distinct)] = 0
        return Ranking(np.unique(risk, return_inverse=True)[1], as_observed=False)
    order = np.argsort(risk, kind="stable")
    return Ranking(np.argsort(order), bool((np.diff(_rounded(observed)[order]) >= 0).all()))


def distances(kind: Kind, sums: Floats, believed: Floats | float = 1.0) -> Floats:
    """How far each level's or bin's rate, mean or mix of classes lies from that of them all.

    Several classes have no one rate, so they take the direction in which their shares vary most.
    """
    shares = sums[1:] / sums[0] - sums[1:].sum(axis=1, keepdims=True) / sums[0].sum()
    if kind is not Kind.MULTICLASS:
        return np.asarray(shares[0])
    direction = np.linalg.eigh((shares * sums[0] * believed) @ shares.T)[1][:, -1]
    return np.asarray(direction @ shares * np.sign(direction[np.abs(direction).round(9).argmax()]))


def _rounded(risk: Floats) -> Floats:
    """So that the scale of the weights cannot reorder equal rates."""
    return np.asarray(np.round(risk / (np.abs(risk).max() or 1), 10) + 0.0)
