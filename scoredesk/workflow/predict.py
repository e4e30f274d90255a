"""A model's predictions, for any kind of target."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.model import Model, check_columns
from scoredesk.core.target import Kind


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
    if model.kind is Kind.MULTICLASS:
        return np.asarray(softmax(linear, axis=1))
    return np.asarray(expit(linear[:, 0]) if model.kind is Kind.BINARY else linear[:, 0])
