"""The last step of a fit with rejects: variables chosen on known outcomes, fitted on everyone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scoredesk.data.dataset import Dataset
from scoredesk.model.design import Design
from scoredesk.model.fixed_fit import with_inferred
from scoredesk.model.regression import Regression
from scoredesk.model.stepwise import Refusal
from scoredesk.project.fitted_model import Model, Status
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
    barred: dict[int, Refusal] = {}
    while True:
        model, refusals = select(dict(barred))
        model = _refitted(project, dataset, known, model, tick)
        turned = [t for t in model.terms if t.wrong_sign and t.name not in project.selection.forced]
        if not turned:
            return model, refusals
        weakest = max(turned, key=lambda term: (term.estimate and term.estimate.p_value) or 0)
        barred[known.names.index(weakest.name) + 1] = _TURNED


def _refitted(
    project: Project, dataset: Dataset, known: Design, model: Model, tick: Callable[[], None]
) -> Model:
    design = with_inferred(project, dataset, model, known)
    beta = Regression(design, tick).maximum(np.arange(len(design.table))).beta
    beta[0] -= design.centres @ beta

    columns = np.array([0, *(known.names.index(name) + 1 for name in model.names)])
    centred, on_known = (
        np.append(beta[0] + known.centres[columns] @ beta, beta[1:]),
        Regression(known, tick),
    )
    intercept, *slopes = beta.tolist()
    terms = (
        replace(term, estimate=term.estimate and term.estimate.moved_to(slope))
        for term, slope in zip(model.terms, slopes, strict=True)
    )
    return replace(
        model,
        intercepts=(replace(model.intercepts[0], value=intercept),),
        terms=tuple(terms),
        deviance=on_known.plain_deviance(on_known.at(columns, centred)),
    )
