"""The cut-off as a score and as a probability, and how it follows the scale."""

from scoredesk.core.decimals import shortest_decimal
from scoredesk.core.model import Model
from scoredesk.core.model_settings import Scaling
from scoredesk.core.scorecard import oversampling_correction, probability_at, score_at
from scoredesk.core.target import Kind


def lowest_approved(cutoff: float, scaling: Scaling) -> float:
    """The cut-off, raised to a score that the card's decimals can give."""
    nearest = round(float(cutoff), scaling.decimals)
    return nearest if nearest >= cutoff else round(nearest + _step(scaling), scaling.decimals)


def threshold_of(cutoff: float, scaling: Scaling) -> float:
    """The shortest probability that flags exactly the scores under a cut-off."""
    lowest = lowest_approved(cutoff, scaling)
    approved, declined = (probability_at(s, scaling) for s in (lowest, lowest - _step(scaling)))
    return shortest_decimal(float(approved), float(declined))


def cutoff_of(threshold: float, scaling: Scaling) -> float | None:
    """The lowest score that a probability does not flag; None if it flags all scores or none."""
    if not 0 < threshold < 1:
        return None
    nearest = float(score_at(threshold, scaling))
    flagged = probability_at(nearest, scaling) >= threshold
    return round(nearest + _step(scaling), scaling.decimals) if flagged else nearest + 0.0


def moved_cutoff(cutoff: float, old: Scaling, new: Scaling, model: Model | None) -> float:
    """The score on a new scale that approves the same applicants, as nearly as rounding allows."""
    log_odds = (lowest_approved(cutoff, old) - old.offset) / old.factor
    if model is not None and model.kind is Kind.BINARY:
        log_odds += oversampling_correction(model, old) - oversampling_correction(model, new)
    return round(new.offset + new.factor * log_odds, new.decimals)


def _step(scaling: Scaling) -> float:
    return float(10.0**-scaling.decimals)
