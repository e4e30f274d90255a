"""The cut-off as a score and as a probability."""

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.decimals import shortest_decimal
from scoredesk.core.model_settings import Scaling


def approved(scores: Floats | float, cutoff: float, scaling: Scaling) -> Bools:
    return np.asarray(scaling.sign * scores >= scaling.sign * cutoff)


def last_approved(cutoff: float, scaling: Scaling) -> float:
    """The riskiest score that a cut-off approves, of those that the card's decimals can give."""
    nearest = round(float(cutoff), scaling.decimals)
    if approved(nearest, cutoff, scaling):
        return nearest
    return round(nearest + _step(scaling), scaling.decimals)


def threshold_of(cutoff: float, scaling: Scaling) -> float:
    """The shortest probability that flags exactly the scores that a cut-off declines."""
    last = last_approved(cutoff, scaling)
    passed, declined = (probability_at(s, scaling) for s in (last, last - _step(scaling)))
    return shortest_decimal(float(passed), float(declined))


def cutoff_of(threshold: float, scaling: Scaling) -> float | None:
    """The riskiest score that a probability does not flag; None if it flags all or none."""
    if not 0 < threshold < 1:
        return None
    nearest = float(score_at(threshold, scaling))
    flagged = probability_at(nearest, scaling) >= threshold
    return round(nearest + _step(scaling), scaling.decimals) if flagged else nearest + 0.0


def _step(scaling: Scaling) -> float:
    """To the next safer score."""
    return float(scaling.sign * 10.0**-scaling.decimals)


def probability_at(score: Floats | float, scaling: Scaling) -> Floats:
    """The event's probability at a score: 1 / (1 + exp((score - offset) / factor))."""
    if not scaling.gives_odds:
        return np.full(np.shape(score), np.nan)
    log_odds = (np.asarray(score) - scaling.offset) / scaling.factor
    return np.asarray(1 / (1 + np.exp(np.minimum(log_odds, 700))))


def score_at(probability: Floats | float, scaling: Scaling) -> Floats:
    """The score, to the card's decimals, that is nearest to a probability."""
    inside = np.clip(probability, 1e-300, 1 - 1e-16)
    log_odds = np.log1p(-inside) - np.log(inside)
    return np.asarray(scaling.offset + scaling.factor * log_odds).round(scaling.decimals)
