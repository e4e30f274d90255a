"""Counting a model's `Baseline` on its training rows."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.excluded_shares import excluded_shares
from scoredesk.evaluation.monitoring.power import POWER, power_of
from scoredesk.evaluation.monitoring.rows import group_size
from scoredesk.evaluation.monitoring.scored import Scored, card_of, of_predictions, points_of
from scoredesk.evaluation.monitoring.sealed import mark_sealed
from scoredesk.model.bands import count_cutoffs
from scoredesk.model.diagnostics import Yardstick
from scoredesk.model.scored_rows import KeyedModel, by_blank, population
from scoredesk.project.baseline import Baseline, Counts, HeldOut, Line, Measured
from scoredesk.project.fitted_model import Model, Term
from scoredesk.project.freshness import current_model, fit_inputs_of
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress

# Of more distinct scores, the approval rate at a cut-off is kept to within one part in this.
_MOST_SCORES = 2000


def set_up_of(project: Project) -> str:
    """A digest of what decides the training rows, their bins and their outcomes."""
    inputs, model = fit_inputs_of(project), current_model(project)
    rows = inputs.fingerprint, inputs.target, inputs.split, inputs.exclusions, inputs.row_meaning
    drawn = (
        inputs.weight,
        inputs.weight_kind,
        inputs.group,
        project.draw and project.draw.test_digest,
    )
    bins = [(t.name, t.bins.cuts, t.bins.groups, t.bins.special, t.bins.homes) for t in model.terms]
    # An inherited card keeps its points when their direction is changed.
    direction = model.inherited and project.scaling.sign
    return hashlib.sha256(ascii((rows, drawn, bins, direction)).encode()).hexdigest()[:16]


def saved_points(project: Project) -> tuple[tuple[float | None, ...], ...]:
    lines = points_of(current_model(project), card_of(project))
    return tuple(tuple(None if math.isnan(one) else one for one in a.tolist()) for a in lines)


def usable_baseline(project: Project) -> Baseline | None:
    """The model's own, if it is of these rows, though perhaps on another scale."""
    model = current_model(project)
    baseline = model.baseline
    if baseline is None or (baseline.test_open and project.is_sealed(Sample.TEST)):
        return None
    usable = baseline.set_up == set_up_of(project) and _suits(baseline, model)
    return baseline if usable else None


def _suits(baseline: Baseline, model: Model) -> bool:
    """One that was damaged in its file is counted again."""
    sizes = [term.bins.size for term in model.terms]
    return (
        [len(counts.rows) for counts in baseline.bins] == sizes
        and list(map(len, baseline.points)) == ([] if model.classes else sizes)
        and len(baseline.bands.rows) == (len(model.classes) or len(baseline.cuts) + 1)
        and (sum(baseline.score_weights) > 0) == (model.kind is Kind.BINARY)
        and baseline.power.keys() <= {*POWER.values(), "ks", "rmse"}
        and (baseline.seal is None or {*baseline.seal.columns} <= {*model.names})
    )


def is_on_scale(baseline: Baseline, project: Project) -> bool:
    return baseline.points == saved_points(project)


def is_current(baseline: Baseline, project: Project) -> bool:
    return is_on_scale(baseline, project) and baseline.test_open != project.is_sealed(Sample.TEST)


def count_baseline(
    project: Project, dataset: Dataset, progress: Progress = no_progress
) -> Baseline:
    yardstick = Yardstick(project, dataset, progress)
    model, card, assignment = yardstick.model, yardstick.card, yardstick.assignment
    scored = _scored(project, yardstick, [Sample.TRAINING])
    bands, *bins = yardstick.expected
    weights = scored.weights

    def blank(term: Term, shares: Floats) -> float:
        if (key := by_blank(term)) is None:
            return float(shares[term.bins.missing_bin])
        rows = dataset.condensed(project, (key,), progress)
        training = rows.assignment(project).rows(Sample.TRAINING)
        blanks = rows.bin_numbers(project, key)[training] == key.bins.missing_bin
        return float(np.average(blanks, weights=population(project, rows).take(training).weights))

    assert project.target is not None
    outcomes: tuple[str, ...] = ()
    if model.kind is not Kind.CONTINUOUS:
        outcomes = dataset.values_in(project, project.target.column, numeric=False).levels or ()
    at_hand = dataset.assignment(project).training
    drawn = yardstick.rows.divider(project).drawn == Sample.TRAINING
    return Baseline(
        set_up_of(project),
        saved_points(project),
        () if model.classes else yardstick.edges.cuts,
        Counts.of(bands),
        tuple(map(Counts.of, bins)),
        tuple(blank(term, one.share) for term, one in zip(model.terms, bins, strict=True)),
        *(_distribution(scored) if card else ((), (), ())),
        mean_score=float(np.average(scored.scores, weights=weights)),
        actual=scored.outcome.mean,
        expected=None if card else float(np.average(scored.expected, weights=weights)),
        power=_power(project, dataset, scored, [Sample.TRAINING]),
        known=scored.outcome.size
        / assignment.outcome.rows_in(drawn & assignment.described(project)),
        outcomes=outcomes,
        alike=dataset.in_whole_groups(project, group_size(at_hand.groups)),
        seal=mark_sealed(project, dataset, progress),
        excluded=excluded_shares(project, dataset),
        held_out=_held_out(project, dataset, yardstick),
        test_open=not project.is_sealed(Sample.TEST),
    )


def _held_out(project: Project, dataset: Dataset, yardstick: Yardstick) -> HeldOut | None:
    """An inherited card learnt from none of the rows, so its training figures flatter nothing."""
    model, card, assignment = yardstick.model, yardstick.card, yardstick.assignment
    samples = [one for one in assignment.open_samples(project) if one is not Sample.TRAINING]
    if model.inherited or not samples:
        return None
    scored = _scored(project, yardstick, samples)
    power = _power(project, dataset, scored, samples)
    limited = power.get(POWER[model.kind])
    if limited is None or limited.error is None or limited.value <= 0:
        return None
    return HeldOut(scored.outcome.size, power, *(_distribution(scored) if card else ((), (), ())))


def _scored(project: Project, yardstick: Yardstick, samples: Sequence[Sample]) -> Scored:
    for sample in samples:
        yardstick.own(yardstick.assignment.rows(sample))  # refuses rows without a score
    return _scored_in(project, yardstick.rows, samples)


def _scored_in(project: Project, rows: Dataset, samples: Sequence[Sample]) -> Scored:
    scorer, assignment = KeyedModel.of(project), rows.assignment(project)
    chosen = np.concatenate([assignment.rows(one) for one in samples])
    outcome = population(project, rows).take(chosen)
    if scorer.card is None:
        return of_predictions(scorer.model, scorer.predicted(project, rows)[chosen], outcome)
    scores = scorer.scores(project, rows)[chosen]
    return Scored(Kind.BINARY, scores, scorer.card.probability(scores), outcome)


def _power(
    project: Project, dataset: Dataset, scored: Scored, samples: Sequence[Sample]
) -> dict[str, Measured]:
    """Counted entries hide the tails of an amount's errors, so the sample shows their effect."""
    power = power_of(scored, project.scaling.sign)
    if not project.data.sampled or scored.kind is not Kind.CONTINUOUS:
        return power
    some = _scored_in(project, dataset, samples)
    effect = scored.outcome.design_effect
    some = replace(some, outcome=replace(some.outcome, groups=None, design_effect=effect))
    times = math.sqrt(some.outcome.size / scored.outcome.size)
    errors = {key: one.error and one.error * times for key, one in power_of(some, 1).items()}
    return {key: Measured(one.value, errors.get(key)) for key, one in power.items()}


def with_baseline(project: Project, baseline: Baseline) -> Project:
    return replace(project, model=replace(current_model(project), baseline=baseline))


def _distribution(scored: Scored) -> tuple[Line, Line, Line]:
    counted = count_cutoffs(scored.scores, scored.outcome.y, scored.outcome.weights)
    scores, weights, bads = counted.scores, counted.goods + counted.bads, counted.bads
    if len(scores) > _MOST_SCORES:
        steps = ((weights.cumsum() - weights) / weights.sum() * _MOST_SCORES).astype(np.int64)
        starts = np.unique(steps, return_index=True)[1]
        scores = scores[starts]
        weights, bads = np.add.reduceat([weights, bads], starts, axis=1)
    return tuple(scores.tolist()), tuple(weights.tolist()), tuple(bads.tolist())
