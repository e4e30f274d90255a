"""A model's predictions, for any kind of target."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.model_settings import Scaling
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.model.card import Scores, make_scorecard
from scoredesk.project.fitted_model import Model, check_columns


def predict(model: Model, frame: pd.DataFrame) -> Floats:
    """The event's probability (n,), each class's probability (n, K), or the target's value (n,).

    These are the regression's own: neither rounded to points nor corrected for oversampling.
    """
    check_columns(model.names, list(frame.columns))
    return predict_bins(model, (term.assign(frame) for term in model.terms), len(frame))


def predict_bins(model: Model, bins: Iterable[Ints], rows: int) -> Floats:
    """As `predict`, from each term's bin numbers."""
    linear = np.tile([intercept.value for intercept in model.intercepts], (rows, 1))
    for term, found in zip(model.terms, bins, strict=True):
        linear += term.effects.T.take(found, axis=0)
    return from_linear(model, linear)


def from_linear(model: Model, linear: Floats) -> Floats:
    """As `predict`, from each row's sums of an intercept and its bins' effects."""
    if model.kind is Kind.MULTICLASS:
        return np.asarray(softmax(linear, axis=1))
    logistic = model.kind is Kind.BINARY or model.fractional
    return np.asarray(expit(linear[:, 0]) if logistic else linear[:, 0])


def predict_as_scored(model: Model, scaling: Scaling, bins: Iterable[Ints], rows: int) -> Floats:
    """What scoring gives. For a card, that is the probability of the sum of the printed points."""
    if model.kind is not Kind.BINARY:
        return predict_bins(model, bins, rows)
    if not model.terms:
        return np.full(rows, scaling.population_rate or model.mean)
    return Scores(make_scorecard(model, scaling), list(bins)).probability


def in_population(outcome: Outcome, training: Outcome, scaling: Scaling) -> Outcome:
    """With a population rate, rows reweighted so that the training sample has that event rate."""
    rate = scaling.population_rate
    if rate is None or outcome.kind is not Kind.BINARY:
        return outcome
    factors = np.where(outcome.y == 1, rate / training.mean, (1 - rate) / (1 - training.mean))
    return outcome.reweighted(factors)
