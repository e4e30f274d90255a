"""Ranking categories, so that a binner can cut them like numbers."""

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.target import Kind
from scoredesk.core.totals import Totals


def rank_levels(totals: Totals, pooled: Ints) -> Ints:
    """Each level's rank by event rate or mean. The `pooled` levels share one; ties go by name."""
    size = len(totals.values)
    unit = np.arange(size)
    if len(pooled):
        unit[pooled] = pooled[0]
    unit = np.unique(unit, return_inverse=True)[1]
    steps = np.diff(totals.sums[:, : size + 1])
    sums = np.array([np.bincount(unit, line) for line in steps], dtype=np.float64)
    risk = _first_component(sums) if totals.kind is Kind.MULTICLASS else sums[1] / sums[0]
    # Rounded, so that the scale of the weights cannot reorder equal rates.
    order = np.argsort(np.round(risk / (np.abs(risk).max() or 1), 10), kind="stable")
    return np.argsort(order)[unit]


def _first_component(sums: Floats) -> Floats:
    """Several classes have no one rate, so use the direction in which their shares vary most."""
    shares = sums[1:] / sums[0] - sums[1:].sum(axis=1, keepdims=True) / sums[0].sum()
    direction = np.linalg.eigh((shares * sums[0]) @ shares.T)[1][:, -1]
    return np.asarray(direction @ shares * np.sign(direction[np.abs(direction).round(9).argmax()]))
