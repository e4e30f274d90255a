"""Multinomial logistic regression on bin indicators."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import log_softmax

from scoredesk.core.arrays import Floats, Ints
from scoredesk.model.design import Design

# The intercept of a class that has no training rows: a probability of next to nothing.
_ABSENT = -40.0


def _alike_rows(design: Design, chosen: Sequence[int]) -> tuple[Ints, Floats]:
    """One row for each mix of bins and class, and the weight of all the rows like it."""
    mix = design.outcome.y.astype(np.int64)
    for at in chosen:
        mix = pd.factorize(mix * len(design.tallies[at].count) + design.codes[at])[0]
    _, first, mix = np.unique(mix, return_index=True, return_inverse=True)
    return first, np.asarray(np.bincount(mix, design.weights), dtype=np.float64)


def fit_multinomial(
    design: Design, chosen: Sequence[int], tick: Callable[[], None]
) -> tuple[Floats, list[Floats], float]:
    """The intercepts, each chosen variable's effects (classes by bins), and the deviance.

    Nearly always some class is absent from some bin, and the plain likelihood then has no
    maximum. So each effect has a standard normal prior, which also leaves an empty bin neutral.
    """
    from scipy import optimize, sparse  # slow to import, and no other kind needs them

    alike, weights = _alike_rows(design, chosen)
    present, y = np.unique(design.outcome.y[alike].astype(np.int64), return_inverse=True)
    rows, total = np.arange(len(y)), weights.sum()
    starts = np.cumsum([1, *(len(design.tallies[at].count) for at in chosen)])
    columns = [np.zeros(len(y), np.int32)]
    columns += [
        design.codes[at][alike] + np.int32(start) for at, start in zip(chosen, starts, strict=False)
    ]
    cells = np.column_stack(columns).ravel()
    indicators = sparse.csr_array(
        (np.ones(len(cells)), cells, np.arange(0, len(cells) + 1, len(columns))),
        shape=(len(y), starts[-1]),
    )
    class_weights = np.bincount(y, weights)
    shares = class_weights / total
    bin_weights = indicators.T @ weights
    # Each variable's indicators add up to the intercept's. Centring them, and searching in units
    # of the standard error, takes a fraction of the rounds.
    centre = bin_weights[1:] / total
    unit = 1 / np.sqrt(1 + np.outer(bin_weights, shares * (1 - shares)))

    def effects_at(point: Floats) -> Floats:
        effects: Floats = point.reshape(unit.shape) * unit
        effects[0] += np.log(shares) - centre @ effects[1:]
        return effects

    def objective(point: Floats) -> tuple[float, Floats]:
        tick()
        effects = effects_at(point)
        logs = log_softmax(indicators @ effects, axis=1)
        errors = np.exp(logs)
        errors[rows, y] -= 1
        gradient = indicators.T @ (errors * weights[:, np.newaxis])
        gradient[1:] += effects[1:] - np.outer(centre, gradient[0])
        return (effects[1:] ** 2).sum() / 2 - weights @ logs[rows, y], (gradient * unit).ravel()

    options = {"maxiter": 2000, "ftol": 1e-14, "gtol": 1e-5}
    found = optimize.minimize(
        objective, np.zeros(unit.size), jac=True, method="L-BFGS-B", options=options
    )
    effects = np.zeros((len(design.outcome.classes), starts[-1]))
    effects[:, 0] = _ABSENT
    effects[present] = effects_at(found.x).T
    deviance = 2 * found.fun - (effects[:, 1:] ** 2).sum()
    return effects[:, 0], np.split(effects, starts, axis=1)[1:-1], float(deviance)
