"""Fitting a project's model: screening, selection, then the regression of its kind."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.bin_stats import Matrix
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.model_settings import FitMethod
from scoredesk.core.stability import LARGE_SHIFT
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.formula_inputs import fitted_formulas
from scoredesk.model.design import Design, encode
from scoredesk.model.inference_review import InferenceReview
from scoredesk.model.inferred_fit import fit_with_rejects
from scoredesk.model.joint.fit import fit_joint
from scoredesk.model.multinomial import fit_multinomial
from scoredesk.model.regression import PRIOR_SPREAD, Regression
from scoredesk.model.screening import screen
from scoredesk.model.stepwise import Refusal, Stepwise, crowding
from scoredesk.project.fitted_model import Estimate, Model, SelectionResult, Status, Term
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.span import span_of
from scoredesk.project.state import Project
from scoredesk.runtime.blas import one_blas_thread
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress, open_ended

HIGH_VIF = 5.0
_FEW_ROWS = 20


def fit_model(project: Project, dataset: Dataset, progress: Progress = no_progress) -> Project:
    """The project with a model fitted on its training rows.

    Where no variable is selected, the model predicts the base rate or the mean, and says so.
    """
    if waiting := project.pending:
        raise ScoreDeskError(f"Bin the predictors first: {listed(waiting, 3)} must be binned.")
    if project.selection.method is FitMethod.JOINT:
        return _finished(fit_joint(project, dataset, progress), dataset, progress)
    screening = screen(project, dataset, lambda done, total: progress(done, 3 * total))
    design = screening.design(
        [result.name for result in screening.selection_results if result.kept]
    )
    tick = open_ended(progress)

    fit = _fit_classes if design.outcome.kind is Kind.MULTICLASS else _fit_stepwise
    with one_blas_thread():
        if inferred := dataset.inferred(project):
            select = partial(_fit_stepwise, project, design, tick)
            model, refusals = fit_with_rejects(project, dataset, design, select, tick)
            doubts = InferenceReview(inferred).warnings(model)
            model = replace(model, notices=(*doubts, *model.notices))
        else:
            model, refusals = fit(project, design, tick)
    selection_results = {result.name: result for result in screening.selection_results}
    for column, (status, reason) in refusals.items():
        name = design.names[column - 1]
        selection_results[name] = replace(selection_results[name], status=status, reason=reason)
    places = [design.names.index(name) for name in model.names]
    model = replace(
        model,
        selection_results=tuple(selection_results.values()),
        psi_between=screening.psi_between,
        formulas=fitted_formulas(project, dataset, model.names),
        correlation=_table(design.correlation[np.ix_(places, places)]),
    )
    return _finished(replace(project, model=model), dataset, progress)


def _finished(project: Project, dataset: Dataset, progress: Progress) -> Project:
    """With what every kind of model records of its variables, and says of them."""
    model = project.model
    assert model is not None
    terms = map_on_cores(lambda term: _with_span(project, dataset, term), model.terms)
    model = replace(model, terms=tuple(terms))
    progress(100, 100)
    return replace(project, model=replace(model, notices=(*model.notices, *_notices(model))))


def _fit_stepwise(
    project: Project,
    design: Design,
    tick: Callable[[], None],
    barred: dict[int, Refusal] | None = None,
) -> tuple[Model, dict[int, Refusal]]:
    search = Stepwise(Regression(design, tick), project.selection, refusals=barred or {})
    point = search.run()
    regression, columns, size = search.regression, point.columns, len(point.columns)
    deviance = regression.plain_deviance(point)
    # The columns were centred, which moves only the intercept.
    uncentre = np.eye(size)
    uncentre[0, 1:] = -design.centres[columns[1:]]
    beta = uncentre @ point.beta
    covariance = uncentre @ regression.covariance(point, deviance) @ uncentre.T
    errors = np.sqrt(np.diag(covariance))
    p_values = regression.p_value((beta / errors) ** 2, size)
    estimates = [Estimate(*row) for row in np.column_stack((beta, errors, p_values)).tolist()]
    places = columns[1:] - 1
    vifs = np.diag(np.linalg.inv(design.correlation[np.ix_(places, places)])).tolist()
    terms = [
        _term(project, design, at, estimate=estimate, vif=vif)
        for at, estimate, vif in zip(places, estimates[1:], vifs, strict=True)
    ]
    notices = []
    if search.separating:
        notices.append(
            f"Separation: {listed(design.names[at - 1] for at in search.separating)} can tell "
            "events from non-events without error, in all rows or in some bins. A normal prior "
            f"(standard deviation {PRIOR_SPREAD:g}) keeps the coefficients finite; do not rely on "
            "their p-values."
        )
    model = _model(project, design, estimates[:1], terms, deviance, regression.null.deviance)
    model = replace(model, steps=tuple(search.steps), sandwich=regression.robust)
    return replace(model, notices=tuple(notices)), search.refusals


def _fit_classes(
    project: Project, design: Design, tick: Callable[[], None]
) -> tuple[Model, dict[int, Refusal]]:
    """With no one sign or test to select by, the strongest go in and their twins stay out."""
    limits = project.selection
    chosen = [column for column, name in enumerate(design.names, 1) if name in limits.forced]
    refusals = {}
    for column in sorted(set(range(1, len(design.names) + 1)).difference(chosen)):
        if refusal := crowding(design, limits, chosen, column):
            refusals[column] = refusal
        else:
            chosen.append(column)
    places = [column - 1 for column in chosen]
    intercepts, effects, deviance = fit_multinomial(design, places, tick)
    terms = [
        _term(project, design, at, class_effects=_table(lines))
        for at, lines in zip(places, effects, strict=True)
    ]
    classes = design.outcome.classes
    weights = np.bincount(design.outcome.y.astype(np.int64), design.weights, len(classes))
    null = -2 * weights @ np.log(np.where(weights > 0, weights / weights.sum(), 1))
    estimates = list(map(Estimate, intercepts.tolist()))
    model = _model(project, design, estimates, terms, deviance, float(null))
    if absent := [name for name, weight in zip(classes, weights, strict=True) if not weight]:
        notice = f"No training row is of class {listed(absent)}, so it is never predicted."
        model = replace(model, notices=(notice,))
    return model, refusals


def _term(
    project: Project,
    design: Design,
    at: int,
    estimate: Estimate | None = None,
    class_effects: Matrix = (),
    vif: float | None = None,
) -> Term:
    binning = project.variables[design.names[at]].binning
    assert binning is not None
    encoding = tuple(encode(binning.tally).tolist()) if estimate else ()
    return Term(
        design.names[at], binning.bins, binning.tally, encoding, estimate, class_effects, vif
    )


def _with_span(project: Project, dataset: Dataset, term: Term) -> Term:
    if not term.bins.numeric:
        return term
    column = dataset.predictor(project, term.name)
    training = column.take(dataset.assignment(project).training_rows)
    return replace(term, span=span_of(training.numbers, term.bins, column.numbers))


def _model(
    project: Project,
    design: Design,
    intercepts: list[Estimate],
    terms: list[Term],
    deviance: float,
    null_deviance: float,
) -> Model:
    outcome = design.outcome
    return Model(
        outcome.kind,
        fit_inputs_of(project),
        tuple(intercepts),
        tuple(terms),
        len(outcome.y),
        outcome.mean,
        deviance,
        null_deviance,
        outcome.classes,
    )


def _notices(model: Model) -> list[str]:
    notices = [
        notice for result in model.selection_results for notice in _of_candidate(model, result)
    ]
    if not model.terms:
        notices.append("No variable was selected, so every row gets the same prediction.")
    drifting = [
        one.name for one in model.selection_results if one.kept and (one.psi or 0) >= LARGE_SHIFT
    ]
    if drifting:
        notices.append(
            f"Drift: the PSI of {listed(drifting)} is {LARGE_SHIFT:g} or more between "
            f"{model.psi_between}. A limit on PSI would leave such variables out."
        )
    for at, term in enumerate(model.terms):
        links = np.abs(model.correlation[at]) * (np.arange(len(model.terms)) != at)
        nearest = int(links.argmax())
        twin = f"{model.names[nearest]!r} (correlation {model.correlation[at][nearest]:.2f})"
        notices += _thin_evidence(term) if model.kind is Kind.BINARY else []
        if term.wrong_sign:
            notices.append(
                f"Wrong sign: {term.name!r} is forced in, and its effect runs against its own "
                f"bins. It overlaps most with {twin}."
            )
        if term.vif is not None and term.vif > HIGH_VIF:
            notices.append(
                f"Collinearity: {term.name!r} has a VIF of {term.vif:,.1f}. "
                f"It overlaps most with {twin}."
            )
    return notices


def _thin_evidence(term: Term) -> list[str]:
    """Only an interval or group can earn this: a thin blank or special bin is held back."""
    safest = int(term.effects[0].argmin())
    rows = term.tally.row_counts[0, safest]
    if safest >= term.bins.regular or not 0 < rows < _FEW_ROWS:
        return []
    return [
        f"Thin evidence: {term.name!r} gives its most points to {term.bins.label(safest)}, "
        f"which has only {rows:.0f} of the training rows. Consider merging that bin."
    ]


def _of_candidate(model: Model, result: SelectionResult) -> list[str]:
    name, status = result.name, result.status
    if result.kept and result.leak:
        return [
            f"Likely leakage: {name!r} is in the model. {result.leak} "
            "Keep it only if it is known before the outcome."
        ]
    if (
        name in model.fit_inputs.selection.forced
        and not result.kept
        and status is not Status.EXCLUDED
    ):
        return [f"{name!r} is forced in, but cannot be used. {result.reason}"]
    if status is Status.LEAK:
        return [f"Likely leakage: {name!r} is left out. {result.reason}"]
    if status is Status.SEPARATES and result.leak:
        return [f"Separation: {name!r} is left out, and may leak the target. {result.leak}"]
    return []


def _table(matrix: Floats) -> Matrix:
    return tuple(map(tuple, matrix.tolist()))
