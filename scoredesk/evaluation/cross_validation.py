"""Cross-validation that bins, selects and fits afresh inside each fold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.binning.variables import bin_pending, without_names
from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cutoff import probability_at, score_at
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.model_settings import MOST_FOLDS
from scoredesk.core.samples import Sample, draw_folds
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.data.inferred_rows import Applicants
from scoredesk.data.rejects import Rejects
from scoredesk.evaluation.cases import Case, take
from scoredesk.evaluation.lineup import model_predictions
from scoredesk.model.fit import fit_model
from scoredesk.model.predict import in_population, predict_as_scored
from scoredesk.model.reject_inference import NoBaseModel, infer, without_inference
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.freshness import current_model
from scoredesk.project.recalibration import Recalibration
from scoredesk.project.rejects import InferenceSettings
from scoredesk.project.settings import on_sample, outdate, set_included
from scoredesk.project.state import Project, Role
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Predictions


class _Fold(Dataset):
    """The same table, with a fold's rows sealed like a test sample, and its groups' rejects."""

    def __init__(
        self, whole: Dataset, assignment: SampleAssignment, read: Callable[..., Values]
    ) -> None:
        super().__init__(whole.frame)
        self._whole, self._fixed, self._read = whole, assignment, read

    def assignment(self, project: Project) -> SampleAssignment:
        return self._fixed

    def values(self, name: str, *, numeric: bool) -> Values:
        return self._read(name, numeric=numeric)

    def column(self, project: Project, name: str) -> "pd.Series[Any]":
        return self._whole.column(project, name)

    def rejects(self, project: Project) -> Rejects:
        every = self._whole.rejects(project)
        held_out = np.isin(every.units, self._fixed.outcome.keys[self._fixed.rows(Sample.TEST)])
        return replace(every, samples=np.where(held_out, Sample.TEST, every.samples))


def cross_validate(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    folds: int | None = 5,
    progress: Progress = no_progress,
) -> Case:
    """Predict each training row by a model that never saw it.

    A group's rows stay in one fold. None leaves out one row, or one group, at a time.
    Hand-set bins and forced variables are kept. No validation or test row is predicted.
    Of a table in an engine, it uses the sample alone.
    """
    if sample := dataset.which_rows(project):
        case = cross_validate(on_sample(project), dataset, registry, folds, progress)
        return replace(case, notes=(f"The cross-validation is on {sample}.", *case.notes))
    assignment = dataset.assignment(project)
    training, rows = assignment.training, assignment.rows(Sample.TRAINING)
    units = len(rows) if training.groups is None else len(np.unique(training.groups))
    if units < 2:
        raise ScoreDeskError(
            f"Every training row has the same {project.group!r}: there are no folds."
        )
    most = min(MOST_FOLDS, units)
    if folds is not None and not 2 <= folds <= most:
        raise ScoreDeskError(f"The number of folds must be from 2 to {most}, not {folds}.")
    # Not the split's own seed, whose order has already chosen these rows.
    parts = draw_folds(training, folds or units, project.split.seed + 1)
    one_out = "Leave-one-group-out" if project.group else "Leave-one-out"
    title = f"{folds}-fold CV" if folds else one_out
    if project.model and project.model.inherited:
        return _as_given(project, dataset, title, parts if folds else [])
    left_out = {
        name: replace(project.variables[name], role=Role.IGNORED)
        for name in project.predictors
        if not project.variables[name].included
    }
    project = without_names(project)
    start = outdate(project.with_variables(left_out))
    inferring = _inference_settings(project, dataset)
    read = cache(dataset.values)

    population = in_population(training, training, project.scaling)
    binary, weights = training.kind is Kind.BINARY, population.weights
    pooled = np.empty((len(rows), len(training.classes)) if training.classes else len(rows))
    ranks, by_fold, empty = np.empty(len(rows)), [], 0
    for number, part in enumerate(parts):

        def watch(done: int, total: int, number: int = number) -> None:
            progress(number, len(parts))

        samples = assignment.samples.copy()
        samples[rows[part]] = Sample.TEST
        fold = _Fold(dataset, SampleAssignment(assignment.outcome, samples), read)
        try:
            found = _predict_all(start, fold, rows, registry, inferring, watch)
        except ScoreDeskError as error:
            raise ScoreDeskError(f"Fold {number + 1:,} of {len(parts):,}: {error}") from error
        found = replace(found, actual=population)
        pooled[part] = found.predicted[part]
        if binary:
            ranks[part] = np.interp(pooled[part], *_ranked(found.predicted, weights))
        empty += not found.predictors
        by_fold += [take(found, part)] if folds else []
    progress(len(parts), len(parts))
    if binary:
        # Holding out an event lowers the risk of its own bins. Pooled as they are, events would
        # come last among rows that are alike, and leave-one-out would give pure noise a Gini far
        # under zero. So each row takes the pooled score at its rank in its own fold's model.
        values, shares = _ranked(pooled, weights)
        scores = score_at(np.interp(ranks, shares, values), project.scaling)
        pooled = probability_at(scores, project.scaling)

    notes = list(_notes(project, folds))
    if _recalibrations(project):
        notes.append("Each fold's card is recalibrated by the same intercept and slope.")
    if empty:
        notes.append(f"No variable was selected in {empty:,} of {len(parts):,} folds.")
    scaling = project.scaling if binary else None
    return Case(
        title, title, Predictions(population, pooled), tuple(by_fold), tuple(notes), scaling
    )


def _as_given(project: Project, dataset: Dataset, title: str, parts: Iterable[Ints]) -> Case:
    """An inherited card learns nothing here, so every fold scores by the same card."""
    assignment, scaling = dataset.assignment(project), project.scaling
    outcome = in_population(assignment.outcome, assignment.training, scaling)
    whole = take(model_predictions(project, dataset, outcome), assignment.rows(Sample.TRAINING))
    note = (
        f"{project.model_name} is inherited, so it is the same card in every fold. If it was built "
        "on these rows, that flatters it."
    )
    by_fold = tuple(take(whole, part) for part in parts)
    return Case(title, title, whole, by_fold, (note,), scaling if scaling.gives_odds else None)


def _inference_settings(project: Project, dataset: Dataset) -> InferenceSettings | None:
    """With the accept rate of all the training rows, since a fold has fewer of the accepts."""
    if project.inference is None:
        return None
    settings = project.inference.settings
    rate = Applicants(dataset, dataset.rejects(project), settings).accept_rate(project)
    return replace(settings, accept_rate=rate)


def _predict_all(
    project: Project,
    fold: Dataset,
    rows: Ints,
    registry: Registry,
    inferring: InferenceSettings | None,
    progress: Progress,
) -> Predictions:
    """Learn from the fold's training rows, and predict these."""
    assignment, recalibrations = fold.assignment(project), _recalibrations(project)
    assert project.target is not None
    assignment.training.check_varies(project.target.column)
    if inferring is not None:
        try:
            project = infer(project, fold, registry, inferring, progress)
        except NoBaseModel:  # then the fold selects nothing, and is counted as such
            project = set_included(without_inference(project), project.predictors, False)
    model = current_model(fit_model(bin_pending(project, fold, registry, progress), fold, progress))
    model = replace(model, recalibrations=recalibrations)
    bins = (term.bins.assign(fold.predictor(project, term.name).take(rows)) for term in model.terms)
    predicted = predict_as_scored(model, project.scaling, bins, len(rows))
    return Predictions(assignment.outcome.take(rows), predicted, predictors=len(model.terms))


def _recalibrations(project: Project) -> tuple[Recalibration, ...]:
    return project.model.recalibrations if project.model else ()


def _ranked(predicted: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The distinct predictions, and the middle rank of each as a share of the rows."""
    values, which = np.unique(predicted, return_inverse=True)
    counts = np.bincount(which, weights)
    # Rounded, so that the same rank in different folds stays a tie.
    return values, ((counts.cumsum() - counts / 2) / counts.sum()).round(12)


def _notes(project: Project, folds: int | None) -> Iterator[str]:
    included = [name for name in project.predictors if project.variables[name].included]
    if edited := [name for name in included if project.variables[name].hand_edited]:
        yield (
            f"The hand-set bins of {listed(edited, 5)} are kept in every fold. They have seen the "
            "data, so the cross-validation may be optimistic."
        )
    if project.selection.forced or len(included) < len(project.predictors):
        yield "Variables forced in or out stay so in every fold. That choice has seen the data."
    if project.inference:
        yield "The rejects are inferred afresh in each fold, and only known outcomes are judged."
    if project.group:
        yield f"Rows with the same {project.group!r} stay in one fold."
    if folds is None:
        unit = "group" if project.group else "row"
        yield f"Each fold holds one {unit}, so the rows are pooled and have no spread."
        if project.target and project.target.kind is Kind.MULTICLASS:
            yield f"Holding out a {unit} makes its class look rarer, which understates the AUCs."
