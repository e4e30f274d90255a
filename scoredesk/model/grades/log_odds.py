"""Finding the log-odds of the event at each score anew: from outcomes, or from a stated rate."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import Outcome
from scoredesk.model.sandwich import clusters

_MOST_ROUNDS = 100


@dataclass(frozen=True)
class Line:
    """The new log-odds are `intercept` plus `slope` times the old."""

    intercept: float
    slope: float = 1.0


def shifted_to(rate: float, old: Floats, weights: Floats) -> Line:
    """The mean probability becomes `rate`. At the observed rate, that is the likeliest shift."""

    def excess(shift: float) -> float:
        return float(np.average(expit(old + shift), weights=weights)) - rate

    middle = float(logit(rate))
    return Line(brentq(excess, middle - old.max() - 1, middle - old.min() + 1, xtol=1e-13))


def likeliest_line(old: Floats, weights: Floats, events: Floats) -> Line:
    """A logistic regression of each score's weight of `events` on its old log-odds."""
    bad, good = old[events > 0], old[events < weights]
    if bad.min() >= good.max() or bad.max() <= good.min():
        raise ScoreDeskError(
            "The scores of the bads and of the goods do not overlap, so no slope can be found. "
            "Refit the intercept alone, or use more rows."
        )
    centre = np.average(old, weights=weights)
    spread = np.sqrt(np.average((old - centre) ** 2, weights=weights))
    columns = np.array([np.ones(len(old)), (old - centre) / spread])

    def loss(beta: Floats) -> float:
        return float(weights @ np.logaddexp(0, beta @ columns) - events @ (beta @ columns))

    beta = np.array([logit(events.sum() / weights.sum()), 0.0])
    for _ in range(_MOST_ROUNDS):
        pd = expit(beta @ columns)
        information = columns * weights * pd * (1 - pd) @ columns.T
        step = np.linalg.solve(information, columns @ (events - weights * pd))
        while loss(beta + step) > loss(beta) * (1 + 1e-9):
            step /= 2
        beta += step
        if np.abs(step).max() < 1e-10:
            return Line(float(beta[0] - beta[1] * centre / spread), float(beta[1] / spread))
    raise ScoreDeskError(f"The regression did not converge in {_MOST_ROUNDS} rounds.")


def standard_errors(line: Line, old: Floats, outcome: Outcome, fitted: int) -> tuple[float, ...]:
    """Of the first `fitted` of intercept and slope. Weights and groups take a sandwich."""
    columns = np.array([np.ones(len(old)), old])[:fitted]
    mean, pd = outcome.each_weight.sum() / outcome.size, expit(line.intercept + line.slope * old)
    weights, squares = outcome.each_weight / mean, outcome.squared_weights / mean**2
    covariance = np.linalg.inv(columns * weights * pd * (1 - pd) @ columns.T)
    gradients = columns * (outcome.y - pd)
    if (groups := clusters(outcome)) is not None:
        gradients = np.array([np.bincount(groups, weights * one) for one in gradients])
        gradients *= np.sqrt(gradients.shape[1] / (gradients.shape[1] - 1))
        covariance = covariance @ gradients @ gradients.T @ covariance
    elif np.ptp(squares / weights) > 1e-12:
        covariance = covariance @ (gradients * squares) @ gradients.T @ covariance
    covariance *= outcome.design_effect
    return tuple(np.sqrt(np.diag(covariance)).tolist())
