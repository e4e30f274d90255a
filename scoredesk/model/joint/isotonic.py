"""The effect with a trend that is nearest to a free one, by weighted least squares.

A search asks for thousands of short ones, on which SciPy's `isotonic_regression` spends nearly
all its time in checks.
"""

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.limits import Trend
from scoredesk.runtime.jit import kernel


def in_shape(effect: Floats, weights: Floats, trend: Trend) -> Floats:
    if trend.directions is None:
        return effect
    first, last = trend.directions
    rising = first * effect
    if first == last:
        return first * _peaked(rising, weights, len(effect))
    # The best turn is at one of the effect's own.
    padded = np.concatenate(([-np.inf], rising, [-np.inf]))
    tops = np.flatnonzero((rising >= padded[:-2]) & (rising > padded[2:]))
    turns = (_peaked(rising, weights, max(top, 1)) for top in tops.tolist())
    return first * max(turns, key=lambda shaped: weights @ shaped**2)


@kernel
def _peaked(effect: Floats, weights: Floats, turn: int) -> Floats:
    """Rising before `turn` and falling from it on: neighbours that go the wrong way are pooled."""
    size, pools = len(effect), 0
    means, masses, starts = np.empty(size), np.empty(size), np.empty(size, np.int64)
    for at in range(size):
        mean, mass, start = effect[at], weights[at], at
        direction = 1 if at < turn else -1
        while pools and start != turn and direction * (means[pools - 1] - mean) >= 0:
            pools -= 1
            mean = (mean * mass + means[pools] * masses[pools]) / (mass + masses[pools])
            mass, start = mass + masses[pools], starts[pools]
        means[pools], masses[pools], starts[pools] = mean, mass, start
        pools += 1
    for at in range(size - 1, -1, -1):
        if at < starts[pools - 1]:
            pools -= 1
        means[at] = means[pools - 1]
    return means
