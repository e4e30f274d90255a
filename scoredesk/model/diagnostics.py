"""A model on its samples: score bands, cut-offs and stability."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.core.stability import Shift, Spread, Stability, spread_of
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.data.dataset import Dataset
from scoredesk.data.rejects import declined
from scoredesk.model.applicant_cutoffs import reject_cutoffs
from scoredesk.model.bands import (
    Diagnostics,
    band_figures,
    cutoffs_of,
    even_bands,
    without_outcome,
)
from scoredesk.model.card import current_card
from scoredesk.model.indeterminates import Indeterminates, Standing, place
from scoredesk.model.scored_rows import KeyedModel, population, scores_and_bins
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True, eq=False)
class _Rows:
    """Some entries' score, prediction or likeliest class."""

    scores: Floats
    outcome: Outcome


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
    """The training sample, as the yardstick for any other rows.

    `rows` are all the rows by their score, with their `assignment`, `outcome` and `scores`.
    """

    def __init__(self, project: Project, dataset: Dataset, progress: Progress) -> None:
        self.scorer = KeyedModel.of(project)
        self.model = self.scorer.model
        self.card = current_card(project) if self.model.kind is Kind.BINARY else None
        self._project, self._dataset, self._progress = project, dataset, progress
        self.rows, self._by_bin = scores_and_bins(project, dataset, self.scorer, progress)
        self.assignment = self.rows.assignment(project)
        every = {self.rows, *(rows for rows, _ in self._by_bin)}
        self._outcomes = {rows: population(project, rows) for rows in every}
        self.outcome = self._outcomes[self.rows]
        self.scores = self.scorer.scores(project, self.rows)
        self.training = self.own(self.assignment.rows(Sample.TRAINING))
        self.edges = even_bands(
            self.training.scores, self.training.outcome.each_weight, on_scores=bool(self.card)
        )
        self.labels = self.model.classes or tuple(self.edges.labels[:-1])
        self.expected = self.spreads(Sample.TRAINING)

    def own(self, entries: Ints) -> _Rows:
        """Some entries of `rows`, which must have a score."""
        unscored = np.zeros(len(self.scores), np.bool_)
        unscored[entries] = np.isnan(scores := self.scores[entries])
        self.scorer.check_scored(self._project, self._dataset, unscored, self._progress)
        return _Rows(scores, self.outcome.take(entries))

    def bands(self, scores: Floats) -> Ints:
        return scores.astype(np.int64) if self.model.classes else self.edges.assign(Values(scores))

    def spreads(self, sample: Sample) -> list[Spread]:
        """Over the bands, and then over each term's bins."""
        chosen = {rows: rows.assignment(self._project).rows(sample) for rows in self._outcomes}
        outcomes = {rows: self._outcomes[rows].take(own) for rows, own in chosen.items()}
        bands = self.bands(self.scores[chosen[self.rows]])
        return [
            spread_of(bands, len(self.labels), outcomes[self.rows]),
            *(
                spread_of(bins[chosen[rows]], term.bins.size, outcomes[rows])
                for term, (rows, bins) in zip(self.model.terms, self._by_bin, strict=True)
            ),
        ]

    def indeterminates(self) -> Indeterminates | None:
        project, assignment = self._project, self.assignment
        outcome, middle = self.outcome, self.rows.divider(project).indeterminate
        if not middle.any():
            return None
        among = assignment.described(project) & ~declined(project, self.rows)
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
            placings[standing] = place(
                self.bands(rows.scores), len(self.labels), scores, rows.outcome
            )
        return Indeterminates(self.labels, placings)

    def stability(self, against: str, actual: list[Spread]) -> Stability:
        names = ["Score" if self.card else "Prediction", *self.model.names]
        labels = [self.labels, *(tuple(term.bins.labels) for term in self.model.terms)]
        score, *variables = map(Shift, names, labels, self.expected, actual)
        return Stability(against, round(actual[0].rows.sum()), score, tuple(variables))


def diagnose_model(
    project: Project, dataset: Dataset, progress: Progress = no_progress
) -> Diagnostics:
    """The current model on the training and validation samples, and on the test sample if open."""
    yardstick = Yardstick(project, dataset, progress)
    assignment = yardstick.assignment
    held_out: list[Sample] = [
        one for one in assignment.open_samples(project) if one is not Sample.TRAINING
    ]
    others = {one: yardstick.own(assignment.rows(one)) for one in held_out}
    bands, cutoffs, rejects, gini, unknown = {}, {}, {}, {}, None
    if card := yardstick.card:
        for sample, rows in ({Sample.TRAINING: yardstick.training} | others).items():
            size, predicted = len(yardstick.labels), card.probability(rows.scores)
            bands[sample] = band_figures(
                yardstick.bands(rows.scores), size, rows.outcome, predicted
            )
            cutoffs[sample] = cutoffs_of(rows.scores, rows.outcome, card.scaling.sign)
            gini[sample] = cutoffs[sample].gini
            if theirs := reject_cutoffs(project, dataset, sample):
                cutoffs[sample], rejects[sample] = cutoffs[sample].with_rejects(theirs), theirs
        found = without_outcome(assignment.outcome)
        found = found[~declined(project, yardstick.rows)[found]] if rejects else found
        if len(found := found[assignment.described(project)[found]]):
            rows = yardstick.own(found)
            as_goods = replace(rows.outcome, y=np.zeros(len(found)))
            unknown = cutoffs_of(rows.scores, as_goods, card.scaling.sign)
    stability = {
        sample: yardstick.stability(f"{sample.name.capitalize()} sample", yardstick.spreads(sample))
        for sample in others
    }
    weighted = yardstick.outcome.weighted
    placed = yardstick.indeterminates()
    return Diagnostics(
        yardstick.labels, bands, cutoffs, stability, weighted, unknown, placed, rejects, gini
    )
