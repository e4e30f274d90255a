"""The effects of given bins that best reproduce each row's risk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit, logit

from scoredesk.core.arrays import Floats
from scoredesk.core.binning import Binning
from scoredesk.model.joint.ladder import best_steps, ladder, tether, without_intercept
from scoredesk.model.joint.rows import Rows

_MOST_ROUNDS = 50
# A Newton step that moves the log-odds less, as a root mean square, leaves next to nothing to do.
_SETTLED = 0.01


@dataclass(frozen=True, eq=False)
class Points:
    """A line of `effects` for each variable, in log-odds from neutral. `log_odds` are the rows'."""

    intercept: float
    effects: list[Floats]
    log_odds: Floats


def fit_points(
    rows: Rows,
    risk: Floats,
    binnings: Sequence[Binning],
    start: Floats,
    fixed: Sequence[Mapping[int, float]],
) -> Points:
    """A logistic fit to `risk` in place of the outcomes, tethered to the effects in `start`.

    The classes of `rows` are the bins. `fixed` has, for each variable, the effects that are given.
    """
    shapes = block_diag(*map(ladder, binnings, fixed))
    given, start = np.zeros(len(start)), start.copy()
    for block, own in zip(rows.blocks, fixed, strict=True):
        given[block][list(own)] = start[block][list(own)] = list(own.values())
    effects = given + shapes @ np.linalg.lstsq(shapes, start)[0].clip(0)
    log_odds = rows.spread(effects)
    intercept = float(logit(np.average(risk, weights=rows.weights)))
    intercept, hold = _calibrated(rows, log_odds, intercept), None
    for _ in range(_MOST_ROUNDS):
        fitted = expit(log_odds + intercept)
        crossed = rows.crossed(rows.curvature(fitted))
        curvature = without_intercept(crossed, rows.blocks)
        hold = tether(curvature, rows.blocks) if hold is None else hold
        pull = rows.totals(rows.weights * (risk - fitted))
        pull += curvature @ (effects - given) + hold @ (start - given)
        steps = best_steps(shapes.T @ (curvature + hold) @ shapes, shapes.T @ pull)
        step, weights = given + shapes @ steps - effects, np.diag(crossed)
        whole = weights[rows.blocks[0]].sum()
        move, shift = rows.spread(step), -float(weights @ step / whole)
        penalty = step @ hold @ (effects - start), step @ hold @ step
        share = rows.step_length(risk, log_odds + intercept, move + shift, *penalty)
        effects, log_odds = effects + share * step, log_odds + share * move
        intercept = _calibrated(rows, log_odds, intercept + share * shift)
        if step @ curvature @ step < _SETTLED**2 * whole:
            break
    return Points(intercept, [effects[block] for block in rows.blocks], log_odds + intercept)


def _calibrated(rows: Rows, log_odds: Floats, intercept: float) -> float:
    """The intercept, from a guess, at which the mean risk is the event rate."""
    step = np.inf
    for _ in range(10 * _MOST_ROUNDS):
        if abs(step) < 1e-4:
            break
        risk = expit(log_odds + intercept)
        step = float(rows.weights @ (rows.y - risk) / rows.curvature(risk).sum())
        intercept += min(max(step, -1), 1)
    return intercept
