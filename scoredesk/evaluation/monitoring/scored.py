"""What a model of any kind says of some rows, in the same few terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.model.card import Scorecard, Scores, current_card
from scoredesk.model.predict import predict_bins
from scoredesk.project.fitted_model import Model
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project


@dataclass(frozen=True, eq=False)
class Scored:
    """`scores` are scores, predicted amounts or likeliest classes. `expected` is the mean that
    the model gives to `outcome`, which for classes is whether the likeliest one came true.
    """

    kind: Kind
    scores: Floats
    expected: Floats
    outcome: Outcome

    def take(self, rows: Ints) -> "Scored":
        return Scored(self.kind, self.scores[rows], self.expected[rows], self.outcome.take(rows))

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.scores)) if self.outcome.weights is None else self.outcome.weights


def card_of(project: Project) -> Scorecard | None:
    return current_card(project) if current_model(project).kind is Kind.BINARY else None


def score_rows(
    model: Model, card: Scorecard | None, bins: Sequence[Ints], outcome: Outcome
) -> Scored:
    if card is not None:
        scores = Scores(card, bins, blanks=True)
        return Scored(model.kind, scores.total, scores.probability, outcome)
    predicted = predict_bins(model, bins, len(outcome.y))
    if not model.classes:
        return Scored(model.kind, predicted, predicted, outcome)
    likeliest = predicted.argmax(axis=1).astype(np.float64)
    right = np.where(np.isnan(outcome.y), np.nan, outcome.y == likeliest)
    hits = replace(outcome, kind=Kind.BINARY, y=right, classes=())
    return Scored(model.kind, likeliest, predicted.max(axis=1), hits)


def points_of(model: Model, card: Scorecard | None) -> list[Floats]:
    """What each bin of each term adds to the score or the amount. Classes have no such thing."""
    if card is not None:
        return [np.array(one.points) for one in card.characteristics]
    return [] if model.classes else [term.effects[0] for term in model.terms]
