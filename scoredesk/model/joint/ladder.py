"""The effects that a variable's bins may have: any that never run against their WoE."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.linalg import block_diag, cholesky, solve_triangular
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
    low, high = rungs.min(initial=0), rungs.max(initial=0)
    climbed = ((np.append(woe, 0)[:, np.newaxis] - rungs[:-1]) / np.diff(rungs)).clip(0, 1)
    # Past either end, effects go on in proportion to the WoE.
    beyond = np.maximum(woe / np.where(woe < 0, low or -np.inf, high or np.inf), 1)
    return np.asarray((climbed[-1] - climbed[:-1]) * beyond[:, np.newaxis])


def _rungs(binning: Binning, woe: Floats) -> Floats:
    """The WoE of each bin whose effect is free: not one that is overridden, or a few blanks."""
    tally = binning.tally
    filled, regular = tally.count > 0, np.arange(len(woe)) < binning.bins.regular
    ordinary = np.append(woe[filled & regular], 0)
    # Only convincing evidence has put a few blanks beyond the intervals or groups.
    beyond = (woe < ordinary.min()) | (woe > ordinary.max())
    able = filled & (regular | beyond | (tally.row_counts[0] >= HANDFUL))
    own = able & (woe != 0)
    own[list(binning.decided)] = False
    # The ladder must reach to each side of neutral that any such bin is on.
    sides = [] if (woe[own] < 0).any() else [woe[able].min(initial=np.inf)]
    sides += [] if (woe[own] > 0).any() else [woe[able].max(initial=-np.inf)]
    return np.unique([*woe[own], *filter(np.isfinite, sides)])


def best_steps(curvature: Floats, pull: Floats) -> Floats:
    """The steps s, none under zero, that minimise s' `curvature` s - 2 s' `pull`."""
    if not len(pull):
        return pull
    scale = np.sqrt(np.maximum(np.diag(curvature), 1e-9))
    root = cholesky(curvature / scale / scale[:, np.newaxis] + 1e-5 * np.eye(len(pull)))
    target = solve_triangular(root, pull / scale, trans="T")
    return np.asarray(nnls(root, target, maxiter=30 * len(pull))[0] / scale)


def without_intercept(curvature: Floats, blocks: Sequence[slice]) -> Floats:
    """The curvature between classes that is left when the intercept is free to follow."""
    weights = np.diag(curvature)
    return np.asarray(curvature - np.outer(weights, weights / weights[blocks[0]].sum()))


def tether(curvature: Floats, blocks: Sequence[slice]) -> Floats:
    """A slight price on moving each variable's own effect.

    It decides between variables that can stand in for each other, as their blanks often do.
    """
    return np.asarray(TETHER * block_diag(*(curvature[block, block] for block in blocks)))
