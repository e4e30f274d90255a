"""Fitting a project's model, by its method and around any points that are fixed by hand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.model_settings import FitMethod
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.data.formula_inputs import fitted_formulas
from scoredesk.data.groupings import ByValue
from scoredesk.model.bands import cutoffs_of
from scoredesk.model.fit_notices import notices_of
from scoredesk.model.fixed_fit import FreeFit
from scoredesk.model.joint.fit import fit_joint
from scoredesk.model.regression_fit import fit_regression
from scoredesk.model.score_range import scaled_to_range
from scoredesk.model.scored_rows import KeyedModel
from scoredesk.project.fitted_model import Model, Term
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.span import regular, span_of
from scoredesk.project.state import Project
from scoredesk.runtime.blas import one_blas_thread
from scoredesk.runtime.parallel import Progress, map_columns, no_progress

_HELD = "It stays on the card because it has points that are fixed by hand."


def fit_model(project: Project, dataset: Dataset, progress: Progress = no_progress) -> Project:
    """The project with a model fitted on its training rows.

    Where no variable is selected, the model predicts the base rate or the mean, and says so.
    """
    if waiting := project.pending:
        raise ScoreDeskError(f"Bin the predictors first: {listed(waiting, 3)} must be binned.")
    free = _free_fit(project, dataset, progress)
    fitted, model = free.project, free.model
    if _with_points_fixed(fitted, model.names):
        with one_blas_thread():
            model = free.around_fixed()
        before, after = _training_ginis(fitted, dataset, (free.model, model), progress)
        model = replace(model, fixing_gini=(before, after))
    terms = _with_spans(fitted, dataset, model.terms, progress)
    formulas = fitted_formulas(fitted, dataset, model.names)
    model = replace(model, terms=tuple(terms), formulas=formulas)
    progress(100, 100)
    return replace(fitted, model=replace(model, notices=(*model.notices, *notices_of(model))))


def _free_fit(project: Project, dataset: Dataset, progress: Progress) -> FreeFit:
    """Whoever fixes a variable's points wants it on the card, whatever the selection says."""
    selection = project.selection
    fit = fit_joint if selection.method is FitMethod.JOINT else fit_regression
    free = fit(project, dataset, progress)
    included = [name for name in project.predictors if project.variables[name].included]
    fixed = _with_points_fixed(project, included)
    if set(fixed) <= set(free.model.names):
        return free
    forced = replace(selection, forced=(*selection.forced, *fixed))
    free = fit(replace(free.project, model=free.model, selection=forced), dataset, progress)
    fitted, held = replace(free.project, selection=selection), set(fixed) - set(selection.forced)

    def as_asked(model: Model) -> Model:
        results = (
            replace(one, reason=_HELD) if one.kept and one.name in held else one
            for one in model.selection_results
        )
        return replace(model, fit_inputs=fit_inputs_of(fitted), selection_results=tuple(results))

    return FreeFit(fitted, as_asked(free.model), lambda: as_asked(free.around_fixed()))


def _with_points_fixed(project: Project, names: list[str]) -> list[str]:
    return [name for name in names if (own := project.variables[name].binning) and own.fixed]


def _training_ginis(
    project: Project, dataset: Dataset, models: Sequence[Model], progress: Progress
) -> Iterator[float]:
    scorers = [KeyedModel(model, scaled_to_range(model, project.scaling)) for model in models]
    counted = dataset.condensed_each(project, [(one.key,) for one in scorers], progress)
    for scorer, rows in zip(scorers, counted, strict=True):
        assignment = rows.assignment(project)
        risk = scorer.predicted(project, rows)[assignment.rows(Sample.TRAINING)]
        yield cutoffs_of(risk, assignment.training, sign=-1).gini


def _with_spans(
    project: Project, dataset: Dataset, terms: Sequence[Term], progress: Progress
) -> list[Term]:
    names = [term.name for term in terms if term.bins.numeric]
    found = dataset.condensed_each(project, [(ByValue(name),) for name in names], progress)
    counted = dict(zip(names, found, strict=True))

    def with_span(term: Term) -> Term:
        if term.name not in counted:
            return term
        training, whole = _numbers(project, dataset, term)
        if counted[term.name] is not dataset:  # a sample lacks the table's extremes
            in_table, all_in_table = _numbers(project, counted[term.name], term)
            in_order = np.sort(in_table[regular(in_table, term.bins)])
            training = np.concatenate([training, in_order[:1], in_order[-1:]])
            whole = np.append(whole, all_in_table)
        return replace(term, span=span_of(training, term.bins, whole))

    return map_columns(with_span, terms, len(dataset.frame))


def _numbers(project: Project, rows: Dataset, term: Term) -> tuple[Floats, Floats]:
    """Those of the training rows, and of all. A step of a grid is no row's own number."""
    numbers, grid = rows.predictor(project, term.name).numbers, rows.grid(term.name)
    if grid is not None:
        numbers = np.where(grid.covers(numbers), np.nan, numbers)
    training = rows.assignment(project).training_rows
    return numbers if training is None else numbers[training], numbers
