"""Fitting a project's model, by its method and around any points that are fixed by hand."""

from dataclasses import replace
from functools import partial

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.model_settings import FitMethod
from scoredesk.data.dataset import Dataset
from scoredesk.data.formula_inputs import fitted_formulas
from scoredesk.model.bands import count_cutoffs
from scoredesk.model.fit_notices import notices_of
from scoredesk.model.fixed_fit import FreeFit
from scoredesk.model.joint.fit import fit_joint
from scoredesk.model.predict import predict_as_scored
from scoredesk.model.regression_fit import fit_regression
from scoredesk.model.score_range import scaled_to_range
from scoredesk.project.fitted_model import Model, Term
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.span import span_of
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
        both = (replace(fitted, model=one) for one in (free.model, model))
        before, after = (_training_gini(one, dataset) for one in both)
        model = replace(model, fixing_gini=(before, after))
    terms = map_columns(partial(_with_span, fitted, dataset), model.terms, len(dataset.frame))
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


def _training_gini(project: Project, dataset: Dataset) -> float:
    model, assignment = _model_of(project), dataset.assignment(project)
    rows, outcome = assignment.training_rows, assignment.training
    bins = (t.bins.assign(dataset.predictor(project, t.name).take(rows)) for t in model.terms)
    risk = predict_as_scored(model, scaled_to_range(model, project.scaling), bins, len(outcome.y))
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
