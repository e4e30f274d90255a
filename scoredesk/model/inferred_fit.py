"""The last step of a fit with rejects: variables chosen on known outcomes, fitted on everyone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.data.with_rejects import with_rejects
from scoredesk.model.design import Design
from scoredesk.model.regression import Regression, Separation
from scoredesk.model.stepwise import Refusal
from scoredesk.project.fitted_model import Estimate, Model, Status, Term
from scoredesk.project.state import Project

Selected = tuple[Model, dict[int, Refusal]]

_TURNED = Status.WRONG_SIGN, "With the inferred rejects, its coefficient would have the wrong sign."


def fit_with_rejects(
    project: Project,
    dataset: Dataset,
    known: Design,
    select: Callable[[dict[int, Refusal]], Selected],
    tick: Callable[[], None],
) -> Selected:
    """`select` fits the `known` design, without the columns that it is given.

    Each z, its p-value and the deviance stay those of the known outcomes.
    """
    everyone, barred = with_rejects(project, dataset), dict[int, Refusal]()
    while True:
        model, refusals = select(dict(barred))
        model = _refitted(project, everyone, known, model, tick)
        turned = [t for t in model.terms if t.wrong_sign and t.name not in project.selection.forced]
        if not turned:
            return model, refusals
        weakest = max(turned, key=lambda term: (term.estimate and term.estimate.p_value) or 0)
        barred[known.names.index(weakest.name) + 1] = _TURNED


def _refitted(
    project: Project, everyone: Dataset, known: Design, model: Model, tick: Callable[[], None]
) -> Model:
    assignment = everyone.assignment(project)
    places = [known.names.index(name) for name in model.names]
    added = assignment.rows(Sample.TRAINING)[len(known.outcome.y) :]
    # The accepts keep the codes that they were selected on, which may be out of fold.
    codes = [
        np.append(
            known.codes[at],
            term.bins.assign(everyone.predictor(project, term.name).take(added)).astype(np.uint16),
        )
        for at, term in zip(places, model.terms, strict=True)
    ]
    tallies = [term.tally for term in model.terms]
    design = Design(model.names, tallies, codes, assignment.training, ())
    beta = _maximum(Regression(design, tick))
    beta[0] -= design.centres @ beta

    columns, on_known = np.array([0, *(at + 1 for at in places)]), Regression(known, tick)
    centred = np.append(beta[0] + known.centres[columns] @ beta, beta[1:])
    intercept, *slopes = beta.tolist()
    return replace(
        model,
        intercepts=(replace(model.intercepts[0], value=intercept),),
        terms=tuple(map(_with_coefficient, model.terms, slopes)),
        deviance=on_known.plain_deviance(on_known.at(columns, centred)),
    )


def _with_coefficient(term: Term, value: float) -> Term:
    """Its error grows with it, or rejects that only stretch the WoE would seem to sharpen it."""
    known = term.estimate
    assert known is not None
    error = known.error and known.error * (abs(value / known.value) if known.value else 1.0)
    return replace(term, estimate=Estimate(value, error, known.p_value))


def _maximum(regression: Regression) -> Floats:
    start = regression.null
    try:
        return regression.fit(start.columns, start.beta).beta
    except Separation:  # then the known rows are separated too, and the model says so
        return replace(regression, penalised=True).fit(start.columns, start.beta).beta
