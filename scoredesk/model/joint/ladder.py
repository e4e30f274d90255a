"""The effects that a variable's bins may have: any that never run against their WoE."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import nnls

from scoredesk.core.arrays import Floats
from scoredesk.core.binning import Binning

# No effect is free that rests on fewer rows, unless the limits ask for it.
HANDFUL = 40
TETHER = 0.05


def ladder(binning: Binning, fixed: Collection[int] = ()) -> Floats:
    """What each step up the WoE used adds to each bin's log-odds, one step a column.

    A bin that is no rung takes its place on the ladder by its WoE, so bins of equal WoE have equal
    effects, and a WoE of 0 has none. No step moves a bin that is `fixed`.
    """
    woe = binning.tally.encoding.copy()
    woe[list(fixed)] = 0
    rungs = _rungs(binning, woe)
    low, high = min([0.0, *rungs[:1]]), max([0.0, *rungs[-1:]])
    below, heights = rungs[:-1], rungs[1:] - rungs[:-1]
    climbed = ((woe[:, np.newaxis] - below) / heights).clip(0, 1)
    neutral = (-below / heights).clip(0, 1)
    # Past either end, effects go on in proportion to the WoE.
    beyond = np.maximum(woe / np.where(woe < 0, low or -np.inf, high or np.inf), 1)
    return np.asarray((neutral - climbed) * beyond[:, np.newaxis])


def _rungs(binning: Binning, woe: Floats) -> Floats:
    """The WoE of each bin whose effect is free: not one that is overridden, or a few blanks."""
    tally, regular, values = binning.tally, binning.bins.regular, woe.tolist()
    filled = [at for at, count in enumerate(tally.count.tolist()) if count > 0]
    ordinary = [0.0, *(values[at] for at in filled if at < regular)]
    low, high, rows = min(ordinary), max(ordinary), tally.row_counts[0]
    # Only convincing evidence has put a few blanks beyond the intervals or groups.
    able = {
        at: values[at]
        for at in filled
        if at < regular or not low <= values[at] <= high or rows[at] >= HANDFUL
    }
    decided = binning.decided
    own = {value for at, value in able.items() if value and at not in decided}
    rungs = set(own)
    # The ladder must reach to each side of neutral that any such bin is on.
    if able and min(own, default=0) >= 0:
        rungs.add(min(able.values()))
    if able and max(own, default=0) <= 0:
        rungs.add(max(able.values()))
    return np.array(sorted(rungs))


def best_steps(curvature: Floats, pull: Floats) -> Floats:
    """The steps s, none under zero, that minimise s' `curvature` s - 2 s' `pull`."""
    if not len(pull):
        return pull
    scale = np.sqrt(np.maximum(np.diag(curvature), 1e-9))
    root = root_of(np.tril(curvature / scale / scale[:, np.newaxis]), 1e-5)
    target = lapack.dtrtrs(root, pull / scale, lower=1)[0]
    return np.asarray(nnls(root.T, target, maxiter=30 * len(pull))[0] / scale)


def root_of(lower: Floats, ridge: Floats | float) -> Floats:
    """Cholesky's factor of a matrix, given as its lower triangle, with `ridge` on its diagonal.

    SciPy's own checks and copies take about as long as the arithmetic does.
    """
    root = lower.copy(order="F")
    np.fill_diagonal(root, root.diagonal() + ridge)
    root, failed = lapack.dpotrf(root, lower=1, clean=0, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError("The curvature is not positive definite.")
    return np.asarray(root)


def without_intercept(curvature: Floats, blocks: Sequence[slice]) -> Floats:
    """The curvature between classes that is left when the intercept is free to follow."""
    weights = np.diag(curvature)
    return np.asarray(curvature - np.outer(weights, weights / weights[blocks[0]].sum()))


def tether(curvature: Floats, blocks: Sequence[slice]) -> Floats:
    """A slight price on moving each variable's own effect.

    It decides between variables that can stand in for each other, as their blanks often do.
    """
    found = np.zeros(curvature.shape)
    for block in blocks:
        found[block, block] = TETHER * curvature[block, block]
    return found
