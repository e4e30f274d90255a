"""Fitting a card's other points around those that are fixed by hand."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.data.with_rejects import with_rejects
from scoredesk.model.design import Design
from scoredesk.model.regression import Regression
from scoredesk.project.fitted_model import Model, Term
from scoredesk.project.state import Project


@dataclass(frozen=True, eq=False)
class FreeFit:
    """A model fitted as if no points were fixed, and the project with that model's bins.

    `around_fixed` fits the same variables and bins again, around the points that are fixed.
    A fixed bin's own variable is held, or its other bins would follow and undo the change.
    """

    project: Project
    model: Model
    around_fixed: Callable[[], Model]


def with_fixed_points(project: Project, model: Model) -> Model:
    """Each term with what its variable has fixed. The others must take up the constant."""

    def marked(term: Term) -> Term:
        binning = project.variables[term.name].binning
        return replace(term, fixed=binning.fixed if binning else ())

    terms = tuple(map(marked, model.terms))
    if terms and all(term.fixed for term in terms):
        raise ScoreDeskError(
            "Points are fixed in every variable of the card, so none is left to give the scores "
            "their level. Free the points of one variable."
        )
    return replace(model, terms=terms)


def refit_around(
    project: Project, dataset: Dataset, model: Model, known: Design, tick: Callable[[], None]
) -> Model:
    """A WoE card's. A variable with fixed points is an offset, and keeps its coefficient.

    `known` holds the training rows as the selection saw them.
    """
    design = _around(model, known)
    regression = Regression(design, tick)
    point = regression.maximum(np.arange(len(design.table)))
    estimates = regression.estimates(point)
    if dataset.inferred(project):  # the rejects move the coefficients, but add no evidence
        everyone = _around(model, with_inferred(project, dataset, model, known))
        with_them = Regression(everyone, tick)
        moved = with_them.estimates(with_them.maximum(point.columns))
        estimates = [own.moved_to(new.value) for own, new in zip(estimates, moved, strict=True)]
    by_name = dict(zip(design.names, estimates[1:], strict=True))
    terms = (replace(term, estimate=by_name.get(term.name, term.estimate)) for term in model.terms)
    deviance = regression.plain_deviance(point)
    return replace(model, intercepts=(estimates[0],), terms=tuple(terms), deviance=deviance)


def with_inferred(project: Project, dataset: Dataset, model: Model, known: Design) -> Design:
    """The model's variables on the training rows and the inferred rejects.

    The accepts keep the codes that they were selected on, which may be out of fold.
    """
    everyone = with_rejects(project, dataset)
    assignment = everyone.assignment(project)
    added = assignment.rows(Sample.TRAINING)[len(known.outcome.y) :]
    codes = [
        np.append(
            known.codes[known.names.index(term.name)],
            term.bins.assign(everyone.predictor(project, term.name).take(added)).astype(np.uint16),
        )
        for term in model.terms
    ]
    return Design(model.names, [term.tally for term in model.terms], codes, assignment.training, ())


def _around(model: Model, rows: Design) -> Design:
    names, tallies, codes, offset = [], [], [], np.zeros(len(rows.outcome.y))
    for term in model.terms:
        bins = rows.codes[rows.names.index(term.name)]
        if term.fixed:
            offset += term.effects[0, bins]
        else:
            names.append(term.name)
            tallies.append(term.tally)
            codes.append(bins)
    return Design(
        names, tallies, codes, rows.outcome, (), offset=offset, stands_for=rows.stands_for
    )
