"""Judging each predictor on its own: strength, chance, blanks, stability and signs of leakage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.bin_stats import STRENGTH_NAMES, BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.clustering import design_effect
from scoredesk.core.inferred import on_known_outcomes
from scoredesk.core.model_settings import Selection
from scoredesk.core.samples import Sample, draw_folds
from scoredesk.core.stability import Shift, spread
from scoredesk.core.values import level_name
from scoredesk.data.dataset import Dataset
from scoredesk.model.chance import chance, freedom
from scoredesk.model.design import Codes, Design, encode
from scoredesk.model.inherited_leaks import with_inherited
from scoredesk.model.leakage import Leak, likely_leaks
from scoredesk.model.out_of_fold import FOLDS, out_of_fold_bins
from scoredesk.project.fitted_model import SelectionResult, Status
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, map_columns, no_progress
from scoredesk.sdk import Style


@dataclass(frozen=True, eq=False)
class Screening:
    """A verdict for each predictor, strongest first; one that passes counts as kept so far."""

    selection_results: list[SelectionResult]
    psi_between: str
    _design: Design

    @property
    def varying(self) -> Sequence[str]:
        """The predictors whose bins tell rows apart."""
        return self._design.names

    def design(self, names: Sequence[str]) -> Design:
        every = self._design
        places = [every.names.index(name) for name in names]
        tallies, codes = [every.tallies[at] for at in places], [every.codes[at] for at in places]
        return Design(names, tallies, codes, every.outcome, [every.freedom[at] for at in places])


@dataclass(frozen=True, eq=False)
class _Figures:
    missing: float
    chance: float
    shift: Shift | None
    leak: Leak | None


def screen(project: Project, dataset: Dataset, progress: Progress = no_progress) -> Screening:
    """Hold every predictor against the project's limits. No test row or reject is looked at."""
    assignment = dataset.assignment(project)
    names = project.ranked(project.predictors)
    current = {name: found for name in names if (found := project.variables[name].current)}
    binned = {name: on_known_outcomes(found) for name, found in current.items()}
    inferred = dataset.inferred(project)
    psi_between, periods = _periods(project, dataset)
    leaks = with_inherited(project, likely_leaks(binned))
    outcome, training = assignment.training, assignment.training_rows
    weights, folds = outcome.weights, cache(partial(draw_folds, outcome, FOLDS, project.split.seed))
    in_table = [name for name, one in binned.items() if one.lucky and project.data.sampled]
    totals_of = dataset.counter(project, in_table, progress)

    def judge(name: str) -> tuple[SelectionResult, Codes | None]:
        variable, binning = project.variables[name], binned.get(name)
        verdict, codes = SelectionResult(name, Status.NOT_BINNED, variable.failure), None
        if binning is not None:
            column = dataset.predictor(project, name)
            bins = binning.bins.assign(column)
            blank = column.blank if training is None else column.blank[training]
            missing = float(
                blank.mean() if weights is None else weights[blank].sum() / weights.sum()
            )
            shift = _shift(name, binning, bins, periods, assignment.outcome.weights)
            effect, leak = 1.0, leaks.get(name)
            if _varies(binning.tally):
                codes = bins.astype(np.uint16)
                codes = codes if training is None else codes[training]
                if outcome.groups is not None:
                    effect = design_effect(codes.astype(np.int64), outcome)
                    effect = dataset.in_whole_groups(project, effect)
                if binning.lucky:
                    table = totals_of(name) if name in in_table else None
                    honest = out_of_fold_bins(
                        column.take(training), binning.bins, outcome, folds(), table
                    )
                    codes = honest.astype(np.uint16)
            figures = _Figures(missing, chance(binning, effect), shift, leak)
            status, reason = _against_limits(name, binning, figures, project.selection)
            verdict = SelectionResult(
                name,
                status,
                f"{reason} between {psi_between}." if status is Status.UNSTABLE else reason,
                binning.bins,
                current[name].tally.strength * binning.share_kept,
                missing,
                shift.psi if shift else None,
                leak.reason if leak else "",
                current[name].tally.used,
            )
            if inferred and (gap := inferred.applicants.gap(project, name)) and gap.lacking:
                reason = f"It is {gap}, so on the card it would stand for having been declined."
                verdict = replace(verdict, status=Status.LACKING, reason=reason)
            elif inferred and status is Status.WEAK:
                verdict = replace(verdict, reason=f"On known outcomes: {reason}")
        if not variable.included:
            verdict = replace(verdict, status=Status.EXCLUDED, reason="Left out by the analyst.")
        return verdict, codes

    judged = map_columns(judge, names, len(outcome.y), progress)
    varying = {verdict.name: codes for verdict, codes in judged if codes is not None}
    tallies = [binned[name].tally for name in varying]
    used = [0.0 if binned[name].lucky else freedom(binned[name]) for name in varying]
    design = Design(list(varying), tallies, list(varying.values()), assignment.training, used)
    return Screening([verdict for verdict, _ in judged], psi_between, design)


def _varies(tally: BinStats) -> bool:
    return tally.strength >= 1e-12 and bool(np.ptp(encode(tally)[tally.count > 0]))


def _against_limits(
    name: str, binning: Binning, figures: _Figures, limits: Selection
) -> tuple[Status, str]:
    tally, shift = binning.tally, figures.shift
    least = limits.least_strength(tally.kind)
    if not _varies(tally):
        if binning.searched > 1 and not binning.hand_edited and (tally.count > 0).sum() == 1:
            return Status.WEAK, " ".join(binning.notices) or "It has only one bin."
        several = (tally.count > 0).sum() > 1
        return Status.CONSTANT, "Its bins do not differ." if several else "It has only one bin."
    if name in limits.forced:
        return Status.FORCED, "Forced in by the analyst."
    if figures.leak and figures.leak.plain:
        return Status.LEAK, f"{figures.leak.reason} Force it in if it is known before the outcome."
    if figures.missing > limits.max_missing:
        share, most = map(Style.PERCENT.write, (figures.missing, limits.max_missing))
        return Status.MISSING, f"{share} of its values are blank, over {most}."
    if (strength := tally.strength * binning.share_kept) < least:
        left = ", as its overrides and fallbacks leave it," if strength < tally.strength else ""
        return Status.WEAK, f"{STRENGTH_NAMES[tally.kind]} {strength:.4f}{left} is under {least:g}."
    if figures.chance > limits.max_chance:
        odds = f"{figures.chance:.3f}, over {limits.max_chance:g}"
        return Status.NOISE, f"A random column does as well with a chance of {odds}."
    if shift and limits.max_psi is not None and shift.psi > limits.max_psi:
        return Status.UNSTABLE, f"PSI {shift.psi:.3f} is over {limits.max_psi:g}"
    return Status.SELECTED, ""


def _periods(project: Project, dataset: Dataset) -> tuple[str, tuple[Ints, Ints] | None]:
    """The rows to measure stability between: two halves in time, or else two samples."""
    assignment = dataset.assignment(project)
    rows = assignment.rows(Sample.TRAINING)
    column = project.time
    if column is not None:
        dates = dataset.columns(project, [column])[column].iloc[rows]
        middle = dates.quantile(0.5, interpolation="higher")
        before: Bools = (dates < middle).to_numpy()
        if before.any():
            when = f"the training rows before {level_name(middle)} and the rest, by {column}"
            return when, (rows[before], rows[(dates >= middle).to_numpy()])
    if assignment.sizes[Sample.VALIDATION]:
        return "the training and validation samples", (rows, assignment.rows(Sample.VALIDATION))
    return "", None


def _shift(
    name: str,
    binning: Binning,
    bins: Ints,
    periods: tuple[Ints, Ints] | None,
    weights: Floats | None,
) -> Shift | None:
    if periods is None:
        return None
    spreads = (
        spread(bins[rows], binning.bins.size, None if weights is None else weights[rows])
        for rows in periods
    )
    return Shift(name, (), *spreads)
