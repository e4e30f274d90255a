"""Scored rows with their outcomes, totalled once so that any grades' figures are a subtraction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.calibration import Calibration, group_totals, of_totals
from scoredesk.core.clustering import design_effect
from scoredesk.core.cutoff import probability_at
from scoredesk.core.decimals import shortest_decimal
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.master_scale import MasterScale
from scoredesk.core.model_settings import Scaling
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.core.values import Values
from scoredesk.data.dataset import Dataset
from scoredesk.model.bands import even_bands
from scoredesk.model.card import current_card
from scoredesk.model.scored_rows import KeyedModel, population
from scoredesk.project.fitted_model import Model
from scoredesk.project.freshness import current_model
from scoredesk.project.recalibration import Adjust
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True)
class Groups:
    """Grades, or bands where there are none; safest first, with edges as `score_edges` gives."""

    names: tuple[str, ...]
    edges: tuple[float, ...]
    graded: bool

    @classmethod
    def of(cls, grades: MasterScale, scaling: Scaling) -> "Groups":
        return cls(grades.names, grades.score_edges(scaling), graded=True)

    @property
    def kind(self) -> str:
        return "grade" if self.graded else "band"


@dataclass(frozen=True, eq=False)
class Scored:
    """`fitted` is the degrees of freedom that the probabilities took from these very rows.

    `running[:, i]` holds the `group_totals` of the i safest of the `distinct` scores. `alike` is
    measured on ten even bands, so that it does not change as an edge moves.
    """

    scores: Floats
    outcome: Outcome
    scaling: Scaling
    fitted: int
    distinct: Floats
    running: Floats
    alike: float

    @classmethod
    def of(cls, scores: Floats, outcome: Outcome, scaling: Scaling, fitted: int = 0) -> "Scored":
        risk, places = np.unique(-scaling.sign * scores, return_inverse=True)
        distinct = -scaling.sign * risk + 0.0
        totals = group_totals(places, len(risk), outcome, probability_at(distinct, scaling)[places])
        running, alike = np.pad(totals.cumsum(axis=1), ((0, 0), (1, 0))), outcome.design_effect
        if outcome.groups is not None:
            bands = even_bands(scores, np.ones(len(scores)), on_scores=True)
            alike = design_effect(bands.assign(Values(scores)), outcome)
        return cls(scores, outcome, scaling, fitted, distinct, running, alike)

    @property
    def weights(self) -> Floats:
        given = self.outcome.weights
        return np.ones(len(self.scores)) if given is None else given

    @cached_property
    def each_score(self) -> Calibration:
        return of_totals(np.diff(self.running), self.alike)

    @cached_property
    def whole(self) -> Calibration:
        return self.between(())

    @cached_property
    def bands(self) -> Groups:
        """Ten of about equal weight."""
        weights, scaling = self.each_score.weight, self.scaling
        bins = even_bands(self.distinct, weights, on_scores=True)
        names = tuple(bins.labels[:-1])
        if scaling.higher_is_riskier:
            edges = np.round(np.array(bins.cuts) - 10.0**-scaling.decimals, scaling.decimals)
            return Groups(names, tuple(edges.tolist()), graded=False)
        return Groups(names[::-1], bins.cuts[::-1], graded=False)

    def edge_after(self, at: int) -> float:
        """The shortest score edge that parts one of the `distinct` scores from the next."""
        sign = self.scaling.sign
        safer, riskier = (sign * self.distinct[at : at + 2]).tolist()
        return sign * shortest_decimal(riskier, safer) + 0.0

    def between(self, edges: Sequence[float]) -> Calibration:
        """The groups whose riskiest scores are these, and then the rest."""
        towards_risk = -self.scaling.sign
        ends = (towards_risk * self.distinct).searchsorted(towards_risk * np.array(edges), "right")
        return of_totals(np.diff(self.running[:, [0, *ends, -1]]), self.alike)


def scored_samples(
    project: Project, dataset: Dataset, progress: Progress = no_progress
) -> dict[Sample, Scored]:
    """The current card on each open sample, restated to any population rate."""
    card, model = current_card(project), current_model(project)
    scorer = KeyedModel.of(project)
    rows = dataset.condensed(project, (scorer.key,), progress)
    outcome, samples = population(project, rows), rows.assignment(project)
    scores, found = scorer.scores(project, rows), {}
    for sample in samples.open_samples(project):
        within = samples.samples == sample
        scorer.check_scored(project, dataset, within & np.isnan(scores), progress)
        own = outcome.take(samples.rows(sample))
        found[sample] = Scored.of(scores[within], own, card.scaling, _fitted(model, sample))
    return found


def check_open(project: Project, dataset: Dataset, sample: Sample) -> None:
    if not dataset.assignment(project).sizes[sample]:
        raise ScoreDeskError(f"There is no {sample.name.lower()} sample.")
    if project.is_sealed(sample):
        raise ScoreDeskError("The test sample is sealed: open it first.")


def freedom_used(adjust: Adjust) -> int:
    return {Adjust.INTERCEPT: 1, Adjust.SLOPE: 2, Adjust.RATE: 0}[adjust]


def _fitted(model: Model, sample: Sample) -> int:
    if model.recalibrations:
        last = model.recalibrations[-1]
        return freedom_used(last.adjust) if last.sample == sample else 0
    return 2 if sample is Sample.TRAINING and not model.inherited else 0
