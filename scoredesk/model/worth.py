"""What each step of the selection brought, and what each variable adds to the model or would."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from scoredesk.core.arrays import Floats, Ints, ratio
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.model.bands import cutoffs_of
from scoredesk.model.design import Design
from scoredesk.model.regression import Point, Regression
from scoredesk.model.screening import screen
from scoredesk.project.fitted_model import Model, Term
from scoredesk.project.freshness import current_model
from scoredesk.project.settings import on_sample
from scoredesk.project.state import Project
from scoredesk.runtime.blas import one_blas_thread
from scoredesk.runtime.parallel import Progress, no_progress

# Each figure takes a fit of its own, so large projects get them from a part.
MOST_ROWS, MOST_LEFT_OUT = 200_000, 100
# The share of a variable's variance that the model's own must leave unexplained.
_LEAST_TOLERANCE = 1e-7

BySample = dict[Sample, float]


@dataclass(frozen=True, eq=False)
class Worth:
    """Figures of the `measure`, on each open sample, from regressions on the training rows.

    `after_steps` follows the model's steps. `adds` is the model with a variable less the model
    without it, the others being fitted again; `wald` is for those that are in it.
    """

    measure: str
    samples: tuple[Sample, ...]
    after_steps: tuple[BySample, ...]
    adds: dict[str, BySample]
    wald: dict[str, float]
    caveat: str
    steps_caveat: str


@dataclass(frozen=True, eq=False)
class _Trials:
    """Fits on some of a design's columns, and scores those fits on `rows`."""

    regression: Regression
    rows: dict[Sample, Design]

    def fit(self, names: Sequence[str], near: Point | None = None) -> Point:
        design = self.regression.design
        columns = np.array([0, *(design.names.index(name) + 1 for name in names)])
        start = self.regression.null.beta.copy()
        if near is not None:
            start[near.columns] = near.beta
        return self.regression.maximum(columns, start[columns])

    def figures(self, point: Point) -> BySample:
        return {sample: _measure(design, point) for sample, design in self.rows.items()}


def worth_of_variables(
    project: Project, dataset: Dataset, progress: Progress = no_progress
) -> Worth:
    """A joint card's variable, or one with fixed points, is refitted as a whole: by one factor."""
    sample, project = dataset.which_rows(project), on_sample(project)
    model = current_model(project)
    if model.inherited:
        raise ScoreDeskError("Nothing of an inherited card was fitted here: refit it first.")
    if model.kind is Kind.MULTICLASS:
        raise ScoreDeskError("With several classes, a variable has no one coefficient to test.")
    screening = screen(project, dataset, lambda done, total: progress(done, 4 * total))
    stepped = [step.name for step in model.steps]
    others = [name for name in screening.varying if name not in (*model.names, *stepped)]
    wanted = dict.fromkeys([*model.names, *stepped, *others[:MOST_LEFT_OUT]])
    design = screening.design([name for name in wanted if name in screening.varying])
    trials = _trials(project, dataset, model, design, lambda: progress(0, 0))
    inside = [name for name in model.names if name in design.names]
    with one_blas_thread():
        whole = trials.fit(inside)
        adds = dict(_additions(trials, inside, whole))
        after_steps = tuple(_after_steps(trials, model))
        estimates = dict(zip(inside, trials.regression.estimates(whole)[1:], strict=True))
    estimates |= {term.name: term.estimate for term in model.terms if term.estimate}
    wald = {name: one.wald for name, one in estimates.items() if one.wald is not None}
    used = len(trials.regression.design.outcome.y)
    caveats = (
        f"They are from {used:,} of the training rows." if used < model.rows or sample else "",
        f"Those, and any held-out rows, are in {sample}." if sample else "",
        f"Of the variables left out, the {MOST_LEFT_OUT} strongest are tried."
        if len(others) > MOST_LEFT_OUT
        else "",
    )
    measure = "Gini" if model.kind is Kind.BINARY else "R²"
    of_steps = f"The {measure} after each step is of {sample}." if sample else ""
    caveat = " ".join(caveats).strip()
    return Worth(measure, tuple(trials.rows), after_steps, adds, wald, caveat, of_steps)


def _additions(trials: _Trials, inside: list[str], whole: Point) -> Iterator[tuple[str, BySample]]:
    design, now = trials.regression.design, trials.figures(whole)
    places = whole.columns[1:] - 1
    explains = np.linalg.pinv(design.correlation[np.ix_(places, places)])
    for at, name in enumerate(design.names):
        links = design.correlation[at, places]
        if name in inside:
            without = trials.figures(trials.fit([one for one in inside if one != name], whole))
            yield name, {sample: now[sample] - without[sample] for sample in now}
        elif 1 - links @ explains @ links < _LEAST_TOLERANCE:
            yield name, dict.fromkeys(now, 0.0)
        else:
            with_it = trials.figures(trials.fit([*inside, name], whole))
            yield name, {sample: with_it[sample] - now[sample] for sample in now}


def _after_steps(trials: _Trials, model: Model) -> Iterator[BySample]:
    stepped, known = {step.name for step in model.steps}, trials.regression.design.names
    chosen, point = [name for name in model.names if name not in stepped], None
    for step in model.steps:
        chosen = [*chosen, step.name] if step.entered else [n for n in chosen if n != step.name]
        point = trials.fit([name for name in chosen if name in known], point)
        yield trials.figures(point)


def _trials(
    project: Project, dataset: Dataset, model: Model, design: Design, tick: Callable[[], None]
) -> _Trials:
    terms, assignment = {term.name: term for term in model.terms}, dataset.assignment(project)
    tallies = [
        _with_effects(terms[name]) if name in terms else tally
        for name, tally in zip(design.names, design.tallies, strict=True)
    ]
    part = _part(len(design.outcome.y))
    codes = [line[part] for line in design.codes]
    learnt = Design(design.names, tallies, codes, design.outcome.take(part), (), model.fractional)

    def on(sample: Sample) -> Design:
        rows = assignment.rows(sample)[_part(assignment.sizes[sample])]
        found = []
        for name, screened in zip(design.names, codes, strict=True):
            binning = project.variables[name].binning
            assert binning is not None
            # Many small levels stay out of fold, or they would seem to add their own luck.
            if sample is Sample.TRAINING and name not in terms:
                found.append(screened)
            else:
                bins = binning.bins.assign(dataset.predictor(project, name).take(rows))
                found.append(bins.astype(np.uint16))
        return replace(learnt, codes=found, outcome=assignment.outcome.take(rows))

    return _Trials(
        Regression(learnt, tick), {one: on(one) for one in assignment.open_samples(project)}
    )


def _with_effects(term: Term) -> BinStats:
    """Effects that are no multiple of the WoE take its place."""
    free = term.bin_effects or term.fixed
    if not free or not np.ptp(term.effects[0, term.tally.count > 0]):
        return term.tally
    return replace(term.tally, used=tuple((-term.effects[0]).tolist()))


def _part(rows: int) -> Ints:
    if rows <= MOST_ROWS:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False))


def _measure(design: Design, point: Point) -> float:
    outcome = design.outcome
    linear = sum(
        design.column(at) * beta for at, beta in zip(point.columns, point.beta, strict=True)
    )
    if outcome.kind is Kind.BINARY:
        return cutoffs_of(np.round(linear, 12), outcome, sign=-1).gini
    return _r_squared(outcome, expit(linear) if design.fractional else np.asarray(linear))


def _r_squared(outcome: Outcome, predicted: Floats) -> float:
    left, whole = (
        np.average((outcome.y - guess) ** 2, weights=outcome.weights)
        for guess in (predicted, outcome.mean)
    )
    return float(1 - ratio(left, whole))
