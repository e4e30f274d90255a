"""A model on its samples and on new rows: score bands, cut-offs and stability."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bands import Review, band_figures, count_cutoffs, even_bands
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.freshness import current_card, current_model
from scoredesk.core.model import check_columns
from scoredesk.core.project import Project
from scoredesk.core.samples import Sample
from scoredesk.core.scorecard import Scores
from scoredesk.core.stability import Shift, Spread, Stability, spread
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.workflow.dataset import Dataset
from scoredesk.workflow.parallel import Progress, map_on_cores, no_progress
from scoredesk.workflow.predict import predict_bins


@dataclass(frozen=True, eq=False)
class _Rows:
    """Some rows' bins in each term, and their score, prediction or likeliest class."""

    bins: list[Ints]
    scores: Floats
    weights: Floats
    y: Floats


class _Reviewer:
    """The training sample, as the yardstick for any other rows."""

    def __init__(self, project: Project, dataset: Dataset, progress: Progress) -> None:
        self.model = current_model(project)
        self.card = current_card(project) if self.model.kind is Kind.BINARY else None
        self._dataset, self._division = dataset, dataset.division(project)
        self._rate, self._progress = project.scaling.population_rate, progress
        self.training = self.sample(Sample.TRAINING)
        self._bands = even_bands(
            self.training.scores, self.training.weights, on_scores=bool(self.card)
        )
        self.labels = self.model.classes or tuple(self._bands.labels[:-1])
        self._expected = self.spreads(self.training)

    def sample(self, sample: Sample) -> _Rows:
        rows = self._division.rows(sample)
        outcome = self._division.outcome.take(rows)
        weights = np.ones(len(rows)) if outcome.weights is None else outcome.weights
        if self.card and self._rate is not None:
            rate, own = self._rate, self.model.mean
            weights = weights * np.where(outcome.y == 1, rate / own, (1 - rate) / (1 - own))
        frame = self._dataset.frame
        bins = map_on_cores(lambda term: term.assign(frame)[rows], self.model.terms, self._progress)
        return _Rows(bins, self._scores(bins, len(rows)), weights, outcome.y)

    def new(self, frame: pd.DataFrame) -> _Rows:
        check_columns(self.model.names, list(frame.columns))
        bins = [term.assign(frame) for term in self.model.terms]
        return _Rows(bins, self._scores(bins, len(frame)), np.ones(len(frame)), np.empty(0))

    def _scores(self, bins: list[Ints], rows: int) -> Floats:
        if self.card:
            return Scores(self.card, bins).total
        predicted = predict_bins(self.model, bins, rows)
        return predicted.argmax(axis=1).astype(np.float64) if self.model.classes else predicted

    def bands(self, rows: _Rows) -> Ints:
        if self.model.classes:
            return rows.scores.astype(np.int64)
        return self._bands.assign(Values(rows.scores))

    def spreads(self, rows: _Rows) -> list[Spread]:
        sizes = [len(self.labels), *(term.bins.size for term in self.model.terms)]
        pairs = zip([self.bands(rows), *rows.bins], sizes, strict=True)
        return [spread(bins, size, rows.weights) for bins, size in pairs]

    def stability(self, against: str, actual: list[Spread]) -> Stability:
        names = ["Score" if self.card else "Prediction", *self.model.names]
        labels = [self.labels, *(tuple(term.bins.labels) for term in self.model.terms)]
        score, *variables = map(Shift, names, labels, self._expected, actual)
        return Stability(against, int(actual[0].rows.sum()), score, tuple(variables))


def review_model(project: Project, dataset: Dataset, progress: Progress = no_progress) -> Review:
    """The current model on the training and validation samples, and on the test sample if open."""
    reviewer, sizes = _Reviewer(project, dataset, progress), dataset.division(project).sizes
    held_out = [Sample.VALIDATION, *([Sample.TEST] if project.test_opened else [])]
    others = {sample: reviewer.sample(sample) for sample in held_out if sizes[sample]}
    bands, cutoffs = {}, {}
    if card := reviewer.card:
        for sample, rows in ({Sample.TRAINING: reviewer.training} | others).items():
            size, predicted = len(reviewer.labels), card.probability(rows.scores)
            bands[sample] = band_figures(
                reviewer.bands(rows), size, rows.y, predicted, rows.weights
            )
            cutoffs[sample] = count_cutoffs(rows.scores, rows.y, rows.weights)
    stability = {
        sample: reviewer.stability(f"{sample.name.capitalize()} sample", reviewer.spreads(rows))
        for sample, rows in others.items()
    }
    return Review(reviewer.labels, bands, cutoffs, stability)


def stability_against(
    project: Project,
    dataset: Dataset,
    against: str,
    frames: Iterable[pd.DataFrame],
    progress: Progress = no_progress,
) -> Stability:
    """The training sample against new rows, which may come in parts and need no target."""
    reviewer = _Reviewer(project, dataset, progress)
    total: list[Spread] = []
    for frame in frames:
        found = reviewer.spreads(reviewer.new(frame))
        total = list(map(Spread.__add__, total, found)) or found
    if not total or not total[0].rows.any():
        raise ScoreDeskError(f"{against} has no rows.")
    return reviewer.stability(against, total)
