"""Fitting a project's joint card: screening, the smooth model, the search, then the points."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import logit

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin
from scoredesk.data.with_rejects import with_rejects
from scoredesk.model.all_rows import AllRows
from scoredesk.model.design import Codes
from scoredesk.model.fixed_fit import FreeFit, with_fixed_points
from scoredesk.model.inference_review import InferenceReview
from scoredesk.model.joint.fine_classes import FineClasses, fine_classes
from scoredesk.model.joint.ladder import ladder
from scoredesk.model.joint.own_bins import as_binned_alone, incumbents, with_binnings
from scoredesk.model.joint.points import fit_points
from scoredesk.model.joint.rows import Rows, losses
from scoredesk.model.joint.search import Search
from scoredesk.model.joint.shortlist import shortlist
from scoredesk.model.joint.whole_table import smooth_on_table
from scoredesk.model.screening import Screening, screen
from scoredesk.model.stepwise import Refusal
from scoredesk.project.fitted_model import Estimate, Model, SelectionResult, Term
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.state import Project, Role
from scoredesk.runtime.blas import one_blas_thread
from scoredesk.runtime.parallel import Progress, map_columns, open_ended

# The time grows with the cube of all the fine classes, so many variables get fewer each.
_FEWEST_CLASSES, _MOST_CLASSES, _ALL_CLASSES = 12, 24, 1000


def fit_joint(project: Project, dataset: Dataset, progress: Progress) -> FreeFit:
    """The card's bins become the project's. The analyst's, or an earlier joint fit's, are kept."""
    outcome = dataset.assignment(project).training
    if outcome.kind is not Kind.BINARY:
        raise ScoreDeskError(f"A joint card needs a binary target, and this one is {outcome.kind}.")
    screening = screen(
        as_binned_alone(project), dataset, lambda done, total: progress(done, 3 * total)
    )
    tick = open_ended(progress)
    log_odds = float(logit(outcome.mean))
    null = _deviance(outcome, np.full(len(outcome.y), log_odds))
    figures = len(outcome.y), outcome.mean, null, null
    model = Model(Kind.BINARY, fit_inputs_of(project), (Estimate(log_odds),), (), *figures)
    # Inferred rejects are no evidence, so the accepts alone first choose among the variables.
    stages = [replace(project, inference=None), project] if project.inference else [project]
    with_points = None
    with one_blas_thread():
        names, refusals = shortlist(project, screening, tick)
        for stage in stages:
            names = [name for name in names if name not in refusals]
            if not names:
                break
            variables, rows = _fine_rows(stage, dataset, screening, names, tick)
            rows, smooth = smooth_on_table(stage, dataset, variables, rows, progress)
            search = Search(variables, rows, smooth, project.selection, incumbents(project))
            search.run()
            refusals |= {names[at]: refusal for at, refusal in search.refusals().items()}
            if search.chosen and stage is project:
                with_points = partial(_with_points, outcome, search, rows, smooth.risk)
                model = with_points(model, around_fixed=False)
                found = {one.fine.name: one.binning for one in search.chosen.values()}
                project = with_binnings(project, found)
                if project.data.sampled:
                    shapes = {ByBin(name, one.bins): ladder(one) for name, one in found.items()}
                    table = AllRows(project, dataset, shapes, progress)
                    while matched := table.matched(model):
                        with_points = partial(
                            _with_points, outcome, search, replace(rows, y=matched.y), matched.y
                        )
                        model = with_points(model, around_fixed=False)
                    model = table.described(model, "The search took its correlations from")
    results = _results(project, dataset, screening, refusals)
    model = replace(model, selection_results=results, psi_between=screening.psi_between)
    sampled = model.notices

    def with_notices(found: Model) -> Model:
        return replace(found, notices=(*sampled, *_notices(project, dataset, found)))

    def around_fixed() -> Model:
        assert with_points is not None
        held = with_points(model, around_fixed=True)
        if project.data.sampled:  # what fixing costs the sample stands for what it costs all
            cost = held.deviance - with_points(model, around_fixed=False).deviance
            held = replace(held, deviance=model.deviance + cost * model.rows / outcome.size)
        return with_notices(with_fixed_points(project, held))

    return FreeFit(project, with_notices(model), around_fixed)


def _fine_rows(
    project: Project,
    dataset: Dataset,
    screening: Screening,
    names: Sequence[str],
    tick: Callable[[], None],
) -> tuple[list[FineClasses], Rows]:
    everyone = with_rejects(project, dataset)
    assignment = everyone.assignment(project)
    outcome = assignment.training
    count = min(max(_ALL_CLASSES // len(names), _FEWEST_CLASSES), _MOST_CLASSES)
    codes: Codes = np.empty((len(names), len(outcome.y)), dtype=np.uint16)
    totals_of = dataset.counter(project, names, lambda done, total: tick())
    at_hand = dataset.assignment(project).training.size

    def classed(at: int) -> tuple[FineClasses, float]:
        name = names[at]
        totals = dataset.cached_totals(project, name) or totals_of(name)
        fine = fine_classes(name, project.variables[name], totals, count)
        column = everyone.predictor(project, name).take(assignment.training_rows)
        codes[at] = fine.bins.assign(column)
        if fine.bins is fine.start.bins:  # groups of many small levels are learnt out of fold
            screened = screening.design([name]).codes[0]
            codes[at, : len(screened)] = screened
        return fine, totals.whole.evidence * (at_hand / totals.rows[0, -1])

    found = map_columns(classed, range(len(names)), len(outcome.y), lambda done, total: tick())
    # Unequal weights and groups are less evidence than so many rows, rejects are none,
    # and nor, until they are scanned, are the rows that stay in an engine.
    evidence = min(own for _, own in found)
    weights = np.ones(len(outcome.y)) if outcome.weights is None else outcome.weights
    weights = weights / weights.sum() * evidence / (outcome.mean * (1 - outcome.mean))
    variables = [fine for fine, _ in found]
    return variables, Rows(codes, [one.bins.size for one in variables], outcome.y, weights, tick)


def _with_points(
    known: Outcome, search: Search, rows: Rows, risk: Floats, model: Model, *, around_fixed: bool
) -> Model:
    chosen = search.chosen
    binnings = [one.binning for one in chosen.values()]
    rows = rows.merged(
        {at: one.homes for at, one in chosen.items()}, [b.bins.size for b in binnings]
    )
    start = np.concatenate([one.ladder @ search.steps[at] for at, one in chosen.items()])
    names = [one.fine.name for one in chosen.values()]
    free = {term.name: term.bin_effects for term in model.terms}
    fixed = [
        dict(enumerate(free[name])) | {one.bin: one.value for one in own.fixed}
        if around_fixed and own.fixed
        else {}
        for name, own in zip(names, binnings, strict=True)
    ]
    points = fit_points(rows, risk, binnings, start, fixed)
    terms = (
        Term(
            name,
            binning.bins,
            binning.tally,
            tuple(binning.tally.encoding.tolist()),
            bin_effects=tuple((effects + 0.0).tolist()),
        )
        for name, binning, effects in zip(names, binnings, points.effects, strict=True)
    )
    return replace(
        model,
        intercepts=(Estimate(points.intercept),),
        terms=tuple(terms),
        deviance=_deviance(known, points.log_odds[: len(known.y)]),
        correlation=tuple(map(tuple, search.correlation(chosen).tolist())),
    )


def _deviance(outcome: Outcome, log_odds: Floats) -> float:
    return len(log_odds) * float(np.average(losses(outcome.y, log_odds), weights=outcome.weights))


def _notices(project: Project, dataset: Dataset, model: Model) -> Iterator[str]:
    if inferred := dataset.inferred(project):
        yield from InferenceReview(inferred).warnings(model)
    if flat := [term.name for term in model.terms if not any(term.bin_effects)]:
        yield (
            f"No points: {listed(flat)} is forced in, but adds nothing beside the others "
            "unless its points run against its own event rates."
        )


def _results(
    project: Project, dataset: Dataset, screening: Screening, refusals: Mapping[str, Refusal]
) -> tuple[SelectionResult, ...]:
    """Each verdict, with the figures of the bins that the variable has after the fit."""
    results = {result.name: result for result in screening.selection_results}
    unchanged = {
        name: replace(variable, role=Role.IGNORED)
        for name in results
        if not ((variable := project.variables[name]).current and variable.current.alone)
    }
    for final in screen(project.with_variables(unchanged), dataset).selection_results:
        first = results[final.name]
        results[final.name] = replace(
            final, status=first.status, reason=first.reason, leak=first.leak
        )
    for name, (status, reason) in refusals.items():
        results[name] = replace(results[name], status=status, reason=reason)
    return tuple(results[name] for name in project.ranked(results))
