"""What a model of any kind says of some rows, in the same few terms."""

from dataclasses import dataclass, replace

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.evaluation.monitoring.rows import LaterRows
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

    @classmethod
    def of(cls, kind: Kind, scores: Floats, expected: Floats, outcome: Outcome) -> "Scored":
        """From the rows' own outcome."""
        if kind is Kind.MULTICLASS:
            right = np.where(np.isnan(outcome.y), np.nan, outcome.y == scores)
            outcome = replace(outcome, kind=Kind.BINARY, y=right, classes=())
        return cls(kind, scores, expected, outcome)

    def take(self, rows: Ints) -> "Scored":
        return Scored(self.kind, self.scores[rows], self.expected[rows], self.outcome.take(rows))

    @property
    def weights(self) -> Floats:
        return self.outcome.each_weight


def card_of(project: Project) -> Scorecard | None:
    return current_card(project) if current_model(project).kind is Kind.BINARY else None


def score_rows(model: Model, card: Scorecard | None, rows: LaterRows) -> Scored:
    if rows.scores is not None and rows.expected is not None:
        return Scored.of(model.kind, rows.scores, rows.expected, rows.outcome)
    if card is not None:
        scores = Scores(card, rows.bins, blanks=True)
        return Scored(model.kind, scores.total, scores.probability, rows.outcome)
    return of_predictions(model, predict_bins(model, rows.bins, len(rows)), rows.outcome)


def of_predictions(model: Model, predicted: Floats, outcome: Outcome) -> Scored:
    """From each row's amount, or its probability of each class."""
    if not model.classes:
        return Scored(model.kind, predicted, predicted, outcome)
    likeliest = predicted.argmax(axis=1).astype(np.float64)
    return Scored.of(model.kind, likeliest, predicted.max(axis=1), outcome)


def points_of(model: Model, card: Scorecard | None) -> list[Floats]:
    """What each bin of each term adds to the score or the amount. Classes have no such thing."""
    if card is not None:
        return [np.array(one.points) for one in card.characteristics]
    return [] if model.classes else [term.effects[0] for term in model.terms]
