"""Cross-validation that bins, selects and fits afresh inside each fold."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from scoredesk.core.arrays import Floats, Ints, ratio
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.freshness import current_model
from scoredesk.core.outcome import Outcome
from scoredesk.core.project import Project, Role
from scoredesk.core.samples import Sample, shuffled_strata
from scoredesk.core.settings import outdate
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.registry import Registry
from scoredesk.sdk import Predictions
from scoredesk.workflow.binning import bin_pending
from scoredesk.workflow.dataset import Dataset, Division
from scoredesk.workflow.evaluation.cases import Case
from scoredesk.workflow.fit import fit_model
from scoredesk.workflow.parallel import Progress, no_progress
from scoredesk.workflow.predict import predict_bins

MOST_FOLDS = 100


class _Fold(Dataset):
    """The same table, with a fold's rows sealed like a test sample."""

    def __init__(self, whole: Dataset, division: Division, read: Callable[..., Values]) -> None:
        super().__init__(whole.frame)
        self._fixed, self._read = division, read

    def division(self, project: Project) -> Division:
        return self._fixed

    def values(self, name: str, *, numeric: bool) -> Values:
        return self._read(name, numeric=numeric)


def draw_folds(outcome: Outcome, folds: int, seed: int) -> list[Ints]:
    """Each fold's rows, dealt out in turn by class or by tenth of a continuous target."""
    order = np.concatenate(shuffled_strata(outcome, seed))
    return [np.sort(order[first::folds]) for first in range(folds)]


def cross_validate(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    folds: int | None = 5,
    progress: Progress = no_progress,
) -> Case:
    """Predict each training row by a model that never saw it. None leaves out one row at a time.

    Hand-set bins and forced variables are kept. No validation or test row is predicted.
    """
    division = dataset.division(project)
    training, rows = division.training, division.rows(Sample.TRAINING)
    most = min(MOST_FOLDS, len(rows))
    if folds is not None and not 2 <= folds <= most:
        raise ScoreDeskError(f"The number of folds must be from 2 to {most}, not {folds}.")
    # Not the split's own seed, whose order has already chosen these rows.
    parts = draw_folds(training, folds or len(rows), project.split.seed + 1)
    left_out = {
        name: replace(project.variables[name], role=Role.IGNORED)
        for name in project.predictors
        if not project.variables[name].included
    }
    start = outdate(project.with_variables(left_out))
    read = cache(dataset.values)

    pooled = np.empty((len(rows), len(training.classes)) if training.classes else len(rows))
    judged, empty = [], 0
    for number, part in enumerate(parts):

        def watch(done: int, total: int, number: int = number) -> None:
            progress(number, len(parts))

        samples = division.samples.copy()
        samples[rows[part]] = Sample.TEST
        fold = _Fold(dataset, Division(division.outcome, samples), read)
        try:
            found = _predict_fold(start, fold, rows[part], registry, watch)
        except ScoreDeskError as error:
            raise ScoreDeskError(f"Fold {number + 1:,} of {len(parts):,}: {error}") from error
        if training.kind is Kind.BINARY or (training.kind is Kind.MULTICLASS and not folds):
            found = replace(found, predicted=_at_base_rates(found, training))
        pooled[part] = found.predicted
        empty += not found.predictors
        # Keeping every fold's training rows would take memory in proportion to the folds.
        judged += [replace(found, training=None)] if folds else []
    progress(len(parts), len(parts))

    name = f"{folds}-fold CV" if folds else "Leave-one-out"
    notes = list(_notes(project, folds))
    if empty:
        notes.append(f"No variable was selected in {empty:,} of {len(parts):,} folds.")
    return Case(name, name, Predictions(training, pooled), tuple(judged), tuple(notes))


def _predict_fold(
    project: Project, fold: Dataset, held: Ints, registry: Registry, progress: Progress
) -> Predictions:
    division = fold.division(project)
    assert project.target is not None
    division.training.check_varies(project.target.column)
    model = current_model(fit_model(bin_pending(project, fold, registry, progress), fold, progress))
    bins = (term.bins.assign(fold.predictor(project, term.name).take(held)) for term in model.terms)
    predicted = predict_bins(model, bins, len(held))
    actual = division.outcome.take(held)
    return Predictions(actual, predicted, False, len(model.terms), division.training)


def _at_base_rates(fold: Predictions, whole: Outcome) -> Floats:
    """A fold's probabilities, moved from its own class shares to those of all the folds.

    Holding out an event lowers the event rate of the rest. Pooled as they are, the folds would
    rank events as safer, and leave-one-out would give a model with no variables a Gini of -1.
    """
    binary = whole.kind is Kind.BINARY
    shares = np.column_stack((1 - fold.predicted, fold.predicted)) if binary else fold.predicted
    wanted, learnt = (
        np.bincount(one.y.astype(np.int64), one.weights, shares.shape[1]).astype(np.float64)
        for one in (whole, fold.known)
    )
    moved = shares * np.nan_to_num(ratio(wanted, learnt))
    # Rounded, so that equal predictions from different folds stay tied.
    moved = (moved / moved.sum(axis=1, keepdims=True)).round(12)
    return np.asarray(moved[:, 1] if binary else moved)


def _notes(project: Project, folds: int | None) -> Iterator[str]:
    included = [name for name in project.predictors if project.variables[name].included]
    if edited := [name for name in included if project.variables[name].hand_edited]:
        yield (
            f"The hand-set bins of {listed(edited, 5)} are kept in every fold. They have seen the "
            "data, so the cross-validation may be optimistic."
        )
    if project.selection.forced or len(included) < len(project.predictors):
        yield "Variables forced in or out stay so in every fold. That choice has seen the data."
    if folds is None:
        yield "Leave-one-out has one row in a fold, so its rows are pooled and have no spread."
