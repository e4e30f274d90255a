"""A model on its samples: score bands, cut-offs and stability."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.samples import Sample
from scoredesk.core.stability import Shift, Spread, Stability, spread
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.data.dataset import Dataset
from scoredesk.data.rejects import declined
from scoredesk.model.applicant_cutoffs import reject_cutoffs
from scoredesk.model.bands import (
    Diagnostics,
    band_figures,
    count_cutoffs,
    even_bands,
    without_outcome,
)
from scoredesk.model.card import Scores, current_card
from scoredesk.model.indeterminates import Indeterminates, Standing, place
from scoredesk.model.predict import in_population, predict_bins
from scoredesk.project.fitted_model import Term
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress


@dataclass(frozen=True, eq=False)
class _Rows:
    """Some rows' bins in each term, and their score, prediction or likeliest class."""

    bins: list[Ints]
    scores: Floats
    weights: Floats
    y: Floats


def weighed(project: Project, frame: pd.DataFrame) -> tuple[Ints, Floats | None]:
    """New rows are weighted as the project's are, if they have its column of weights.

    Gives each row's number, repeated where the weights are counts, and any sampling weights.
    """
    table, rows = Dataset(frame), np.arange(len(frame))
    if project.weight not in frame.columns:
        return rows, None
    counted = table.counted_rows(project)
    return (rows, table.weights(project.weight)) if counted is None else (counted, None)


class Yardstick:
    """The training sample, as the yardstick for any other rows."""

    def __init__(self, project: Project, dataset: Dataset, progress: Progress) -> None:
        self.model = current_model(project)
        self.card = current_card(project) if self.model.kind is Kind.BINARY else None
        self._project, self._dataset, self._progress = project, dataset, progress
        assignment = dataset.assignment(project)
        self.outcome = in_population(assignment.outcome, assignment.training, project.scaling)
        self.training = self.own(assignment.rows(Sample.TRAINING))
        self.edges = even_bands(
            self.training.scores, self.training.weights, on_scores=bool(self.card)
        )
        self.labels = self.model.classes or tuple(self.edges.labels[:-1])
        self.expected = self.spreads(self.training)

    def own(self, rows: Ints) -> _Rows:
        """Some rows of the project's `SampleAssignment`."""

        def assign(term: Term) -> Ints:
            return term.bins.assign(self._dataset.predictor(self._project, term.name).take(rows))

        outcome = self.outcome.take(rows)
        weights = np.ones(len(rows)) if outcome.weights is None else outcome.weights
        bins = map_on_cores(assign, self.model.terms, self._progress)
        return _Rows(bins, self._scores(bins, len(rows)), weights, outcome.y)

    def _scores(self, bins: list[Ints], rows: int) -> Floats:
        if self.card:
            return Scores(self.card, bins).total
        predicted = predict_bins(self.model, bins, rows)
        return predicted.argmax(axis=1).astype(np.float64) if self.model.classes else predicted

    def bands(self, rows: _Rows) -> Ints:
        if self.model.classes:
            return rows.scores.astype(np.int64)
        return self.edges.assign(Values(rows.scores))

    def spreads(self, rows: _Rows) -> list[Spread]:
        sizes = [len(self.labels), *(term.bins.size for term in self.model.terms)]
        pairs = zip([self.bands(rows), *rows.bins], sizes, strict=True)
        return [spread(bins, size, rows.weights) for bins, size in pairs]

    def indeterminates(self) -> Indeterminates | None:
        project, assignment = self._project, self._dataset.assignment(self._project)
        outcome, middle = self.outcome, self._dataset.divider(project).indeterminate
        if not middle.any():
            return None
        among = assignment.described(project) & ~declined(project, self._dataset)
        among &= True if outcome.weights is None else outcome.weights > 0
        groups = {Standing.INDETERMINATE: middle, Standing.KNOWN: outcome.usable}
        if self.card:
            bad, good = outcome.y == 1, outcome.y == 0
            groups = {Standing.BAD: bad, Standing.INDETERMINATE: middle, Standing.GOOD: good}
        if not (middle & among).any():
            return None
        placings = {}
        for standing, chosen in groups.items():
            rows = self.own(np.flatnonzero(chosen & among))
            scores = None if self.model.classes else rows.scores
            placings[standing] = place(self.bands(rows), len(self.labels), scores, rows.weights)
        return Indeterminates(self.labels, placings)

    def stability(self, against: str, actual: list[Spread]) -> Stability:
        names = ["Score" if self.card else "Prediction", *self.model.names]
        labels = [self.labels, *(tuple(term.bins.labels) for term in self.model.terms)]
        score, *variables = map(Shift, names, labels, self.expected, actual)
        return Stability(against, int(actual[0].rows.sum()), score, tuple(variables))


def diagnose_model(
    project: Project, dataset: Dataset, progress: Progress = no_progress
) -> Diagnostics:
    """The current model on the training and validation samples, and on the test sample if open."""
    yardstick, assignment = Yardstick(project, dataset, progress), dataset.assignment(project)
    held_out: list[Sample] = [
        one for one in assignment.open_samples(project) if one is not Sample.TRAINING
    ]
    others = {one: yardstick.own(assignment.rows(one)) for one in held_out}
    bands, cutoffs, rejects, gini, unknown = {}, {}, {}, {}, None
    if card := yardstick.card:
        for sample, rows in ({Sample.TRAINING: yardstick.training} | others).items():
            size, predicted = len(yardstick.labels), card.probability(rows.scores)
            bands[sample] = band_figures(
                yardstick.bands(rows), size, rows.y, predicted, rows.weights
            )
            cutoffs[sample] = count_cutoffs(rows.scores, rows.y, rows.weights, card.scaling.sign)
            gini[sample] = cutoffs[sample].gini
            if theirs := reject_cutoffs(project, dataset, sample):
                cutoffs[sample], rejects[sample] = cutoffs[sample].with_rejects(theirs), theirs
        found = without_outcome(assignment.outcome)
        found = found[~declined(project, dataset)[found]] if rejects else found
        if len(found := found[assignment.described(project)[found]]):
            rows = yardstick.own(found)
            unknown = count_cutoffs(
                rows.scores, np.zeros(len(found)), rows.weights, card.scaling.sign
            )
    stability = {
        sample: yardstick.stability(f"{sample.name.capitalize()} sample", yardstick.spreads(rows))
        for sample, rows in others.items()
    }
    weighted = yardstick.outcome.weights is not None
    placed = yardstick.indeterminates()
    return Diagnostics(
        yardstick.labels, bands, cutoffs, stability, weighted, unknown, placed, rejects, gini
    )
