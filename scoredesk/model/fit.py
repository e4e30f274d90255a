"""Fitting a project's model, by its method and around any points that are fixed by hand."""

from dataclasses import replace

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.model_settings import FitMethod
from scoredesk.data.dataset import Dataset
from scoredesk.data.formula_inputs import fitted_formulas
from scoredesk.model.bands import count_cutoffs
from scoredesk.model.fit_notices import notices_of
from scoredesk.model.fixed_fit import with_fixed_points
from scoredesk.model.joint.fit import fit_joint
from scoredesk.model.predict import predict_bins
from scoredesk.model.regression_fit import fit_regression
from scoredesk.project.fitted_model import Model, Term
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.span import span_of
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress


def fit_model(project: Project, dataset: Dataset, progress: Progress = no_progress) -> Project:
    """The project with a model fitted on its training rows.

    Where no variable is selected, the model predicts the base rate or the mean, and says so.
    """
    if waiting := project.pending:
        raise ScoreDeskError(f"Bin the predictors first: {listed(waiting, 3)} must be binned.")
    fitted = _by_method(project, dataset, progress)
    if fixed := _fixed_effects(project):
        fitted = _around_fixed(fitted, dataset, progress, fixed)
    model = _model_of(fitted)
    terms = map_on_cores(lambda term: _with_span(fitted, dataset, term), model.terms)
    formulas = fitted_formulas(fitted, dataset, model.names)
    model = replace(model, terms=tuple(terms), formulas=formulas)
    progress(100, 100)
    return replace(fitted, model=replace(model, notices=(*model.notices, *notices_of(model))))


def _by_method(project: Project, dataset: Dataset, progress: Progress) -> Project:
    joint = project.selection.method is FitMethod.JOINT
    return (fit_joint if joint else fit_regression)(project, dataset, progress)


def _fixed_effects(project: Project) -> dict[str, dict[int, float]]:
    return {
        name: {one.bin: one.value for one in variable.binning.fixed}
        for name in project.predictors
        if (variable := project.variables[name]).included
        and variable.binning
        and variable.binning.fixed
    }


def _around_fixed(
    free: Project, dataset: Dataset, progress: Progress, fixed: dict[str, dict[int, float]]
) -> Project:
    """`free` is fitted as if nothing were fixed, which is what fixing is measured against."""
    selection = free.selection
    if fixed.keys() - _model_of(free).names:  # whoever fixes points wants the variable on the card
        forced = replace(selection, forced=(*selection.forced, *fixed))
        free = _by_method(replace(free, selection=forced), dataset, progress)
    if selection.method is FitMethod.JOINT:
        fitted = fit_joint(free, dataset, progress, fixed)
    else:
        fitted = fit_regression(free, dataset, progress, around_fixed=True)
    model = with_fixed_points(fitted, _model_of(fitted))
    ginis = _training_gini(free, dataset), _training_gini(fitted, dataset)
    fitted = replace(fitted, selection=selection)
    model = replace(model, fit_inputs=fit_inputs_of(fitted), fixing_gini=ginis)
    return replace(fitted, model=model)


def _training_gini(project: Project, dataset: Dataset) -> float:
    model, assignment = _model_of(project), dataset.assignment(project)
    rows, outcome = assignment.training_rows, assignment.training
    bins = (t.bins.assign(dataset.predictor(project, t.name).take(rows)) for t in model.terms)
    risk = predict_bins(model, bins, len(outcome.y)).round(12)
    return count_cutoffs(risk, outcome.y, outcome.weights, sign=-1).gini


def _model_of(fitted: Project) -> Model:
    assert fitted.model is not None
    return fitted.model


def _with_span(project: Project, dataset: Dataset, term: Term) -> Term:
    if not term.bins.numeric:
        return term
    column = dataset.predictor(project, term.name)
    training = column.take(dataset.assignment(project).training_rows)
    return replace(term, span=span_of(training.numbers, term.bins, column.numbers))
