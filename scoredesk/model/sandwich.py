"""How much the likelihood's gradient varies where rows are weighted, or come in groups.

The information matrix gives that only for independent rows of equal weight. Otherwise it is
measured from the rows' own residuals, which makes the "sandwich" variance.
"""

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.outcome import Outcome
from scoredesk.model.design import Design

# With fewer groups, their spread is measured too roughly to test by.
_ENOUGH_GROUPS = 30


def clusters(outcome: Outcome) -> Ints | None:
    """Each row's group, numbered from 0, if groups repeat and are enough to measure a spread."""
    if outcome.groups is None:
        return None
    distinct, numbers = np.unique(outcome.groups, return_inverse=True)
    return numbers if _ENOUGH_GROUPS <= len(distinct) < len(numbers) else None


def gradient_variance(design: Design, groups: Ints | None, columns: Ints, beta: Floats) -> Floats:
    """The covariance of the gradient at these coefficients, for the design's `columns`."""
    outcome = design.outcome
    used = np.flatnonzero(beta)
    linear = sum((design.column(columns[at]) * beta[at] for at in used), np.zeros(len(outcome.y)))
    linear = linear if design.offset is None else linear + design.offset
    expected = 0.5 + np.tanh(linear / 2) / 2 if design.logistic else linear
    residuals = design.weights * (outcome.y - expected) / np.sqrt(design.stands_for)
    if groups is not None:
        scores = np.array([np.bincount(groups, design.column(at) * residuals) for at in columns])
        return np.asarray(scores @ scores.T * scores.shape[1] / (scores.shape[1] - 1))

    def part(block: Floats, rows: slice) -> Floats:
        block *= residuals[rows]
        return block @ block.T

    return design.total(columns, part)
