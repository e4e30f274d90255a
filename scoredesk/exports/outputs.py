"""What scoring code gives for a row, before it is spelt in any language."""

from dataclasses import dataclass, field
from typing import TypeAlias

from scoredesk.core.cutoff import last_approved
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.exports.formats import Extras, Request
from scoredesk.model.card import Scorecard, current_card
from scoredesk.model.reasons import CardReasons
from scoredesk.model.scoring import ScoreColumns, Scorer
from scoredesk.project.fitted_model import Model
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project

_USUAL_REASONS = 4
# By the column that gives them: the names of each variable's bins, where they are asked for.
BinNames: TypeAlias = dict[str, list[str]]


@dataclass(frozen=True)
class Ladder:
    """A score gets the first of the `names` whose edge approves it. The last has no edge."""

    names: tuple[str, ...]
    edges: tuple[float, ...]


@dataclass(frozen=True)
class CardOutputs:
    """`ladders` are for the grade and the decision, by their columns' names."""

    reasons: CardReasons
    ladders: dict[str, Ladder]
    extras: Extras
    bin_names: BinNames = field(default_factory=dict)

    @property
    def card(self) -> Scorecard:
        return self.reasons.card

    @property
    def names(self) -> list[str]:
        """As a scored file has them."""
        probability = ["probability"] if self.extras.probability else []
        points = [f"points_{name}" for name in self.card.names] if self.extras.points else []
        reasons = self.reasons.names(self.extras.reasons)
        return ["score", *probability, *self.ladders, *points, *reasons, *self.bin_names]


@dataclass(frozen=True)
class Predictions:
    """Of an amount or of classes."""

    model: Model
    extras: Extras
    bin_names: BinNames = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        classes = self.model.classes if self.extras.probability else ()
        return ["prediction", *(f"probability_{name}" for name in classes), *self.bin_names]


Outputs: TypeAlias = CardOutputs | Predictions


def possible_extras(project: Project) -> Extras:
    """All that the project's model can give."""
    kind = project.target.kind if project.target else Kind.BINARY
    if kind is not Kind.BINARY:
        return Extras(probability=kind is Kind.MULTICLASS)
    graded, decided = project.grades is not None, project.policy.cutoff is not None
    return Extras(project.scaling.gives_odds, graded, decided, True, _USUAL_REASONS)


def outputs_of(project: Project, request: Request) -> tuple[Outputs, Scorer]:
    """With the scorer whose results they must equal. Only SQL leaves out what is not asked for."""
    model, possible = current_model(project), possible_extras(project)
    if not model.terms:
        raise ScoreDeskError("No variable was selected, so there is no model to export.")
    extras = request.extras if request.format == "sql" else possible
    if request.format == "pmml":  # whose evaluators show the points themselves
        extras = Extras(extras.probability, extras.grade, extras.decision, False, extras.reasons)
    wanted = ScoreColumns(
        extras.points, extras.reasons, extras.decision, request.bin_names, extras.grade
    )
    named = {f"bin_{one.name}": one.bins.labels for one in model.terms if request.bin_names}
    scorer = Scorer(project, wanted)
    if extras.probability and not possible.probability:
        raise ScoreDeskError(
            "This card does not say what odds a score stands for, so it gives no probability."
            if model.kind is Kind.BINARY
            else "A model of an amount gives no probability."
        )
    if model.kind is not Kind.BINARY:
        return Predictions(model, extras, named), scorer
    card, ladders = current_card(project), {}
    if extras.grade and project.grades:
        ladders["grade"] = Ladder(project.grades.names, project.grades.score_edges(card.scaling))
    if extras.decision and project.policy.cutoff is not None:
        edge = last_approved(project.policy.cutoff, card.scaling)
        ladders["decision"] = Ladder(("approve", "decline"), (edge,))
    return CardOutputs(CardReasons(card, project.reason_codes), ladders, extras, named), scorer
