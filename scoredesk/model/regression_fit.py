"""Fitting a regression on the bins: screening, selection, then the regression of its kind."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from scoredesk.core.arrays import Floats
from scoredesk.core.bin_stats import Matrix
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.model_settings import Link
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin
from scoredesk.model.all_rows import AllRows, on_sample_alone
from scoredesk.model.design import Design
from scoredesk.model.fixed_fit import FreeFit, refit_around, with_fixed_points
from scoredesk.model.inference_review import InferenceReview
from scoredesk.model.inferred_fit import fit_with_rejects
from scoredesk.model.multinomial import fit_multinomial
from scoredesk.model.regression import PRIOR_SPREAD, Point, Regression
from scoredesk.model.screening import screen
from scoredesk.model.stepwise import Refusal, Stepwise, crowding
from scoredesk.project.fitted_model import Estimate, Model, Term
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.state import Project
from scoredesk.runtime.blas import one_blas_thread
from scoredesk.runtime.parallel import Progress, open_ended

# A share may stray a little past 0 or 1, as a loss does when more is recovered than was owed.
_LEAST_INSIDE, _FURTHEST_OUTSIDE = 0.9, 1.0


def fit_regression(project: Project, dataset: Dataset, progress: Progress) -> FreeFit:
    screening = screen(project, dataset, lambda done, total: progress(done, 3 * total))
    design = screening.design(
        [result.name for result in screening.selection_results if result.kept]
    )
    design = replace(design, fractional=_is_share(design.outcome, project.selection.link))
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
        if project.data.sampled and model.kind is not Kind.MULTICLASS:
            table = AllRows(project, dataset, _shapes(project, design), progress)
            while outcome := table.matched(model):
                design = replace(design, outcome=outcome, stands_for=table.scale)
                model, refusals = fit(project, design, tick)
            model = table.described(model, "Its errors, correlations, blanks and PSI come from")
        else:
            model = on_sample_alone(project, dataset, model)
    selection_results = {result.name: result for result in screening.selection_results}
    for column, (status, reason) in refusals.items():
        name = design.names[column - 1]
        selection_results[name] = replace(selection_results[name], status=status, reason=reason)
    places = [design.names.index(name) for name in model.names]
    model = replace(
        model,
        selection_results=tuple(selection_results.values()),
        psi_between=screening.psi_between,
        correlation=_table(design.correlation[np.ix_(places, places)]),
    )

    def around_fixed() -> Model:
        return refit_around(project, dataset, with_fixed_points(project, model), design, tick)

    return FreeFit(project, model, around_fixed)


def _shapes(project: Project, design: Design) -> dict[ByBin, Floats]:
    """Of every variable that may yet be selected."""
    binnings = (project.variables[name].binning for name in design.names)
    return {
        ByBin(name, binning.bins): design.encoding(binning.tally)[:, np.newaxis]
        for name, binning in zip(design.names, binnings, strict=True)
        if binning is not None
    }


def _is_share(outcome: Outcome, link: Link) -> bool:
    if outcome.kind is not Kind.CONTINUOUS or link is Link.LINEAR:
        return False
    beyond = np.abs(outcome.y - 0.5) - 0.5
    share = 0 < outcome.mean < 1 and beyond.max() <= _FURTHEST_OUTSIDE
    if link is Link.LOGIT and not share:
        raise ScoreDeskError(
            f"A logit needs a share from 0 to 1, but the target runs from {outcome.y.min():g} to "
            f"{outcome.y.max():g}. Derive the share first, or use the linear link."
        )
    if link is Link.LOGIT or not share:
        return bool(share)
    counts = beyond.max() > 0 and not (outcome.y % 1).any()  # such as 0, 1 or 2 claims
    return bool(not counts and (beyond <= 0).mean() >= _LEAST_INSIDE)


def _squared_errors(design: Design, point: Point) -> tuple[float, float]:
    """A share's, with the model and without it, so that its R² is like any other amount's."""
    linear = sum(
        design.column(at) * beta for at, beta in zip(point.columns, point.beta, strict=True)
    )
    y = design.outcome.y
    fitted, null = (
        design.weights @ (y - guess) ** 2 for guess in (expit(linear), design.outcome.mean)
    )
    return float(fitted), float(null)


def _fit_stepwise(
    project: Project,
    design: Design,
    tick: Callable[[], None],
    barred: dict[int, Refusal] | None = None,
) -> tuple[Model, dict[int, Refusal]]:
    search = Stepwise(Regression(design, tick), project.selection, refusals=barred or {})
    point = search.run()
    regression, columns = search.regression, point.columns
    estimates = regression.estimates(point)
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
    deviances = regression.plain_deviance(point), regression.null.deviance
    if design.fractional:
        deviances = _squared_errors(design, point)
    model = _model(project, design, estimates[:1], terms, *deviances)
    model = replace(
        model, steps=tuple(search.steps), sandwich=regression.robust, fractional=design.fractional
    )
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
    encoding = tuple(design.encoding(binning.tally).tolist()) if estimate else ()
    return Term(
        design.names[at], binning.bins, binning.tally, encoding, estimate, class_effects, vif
    )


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


def _table(matrix: Floats) -> Matrix:
    return tuple(map(tuple, matrix.tolist()))
