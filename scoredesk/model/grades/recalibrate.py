"""Recalibrating a card: its scores keep their order, and stand for other odds."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cutoff import probability_at
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.master_scale import Edges
from scoredesk.core.model_settings import Scaling
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.model.card import Scorecard, Scores, current_card, make_scorecard
from scoredesk.model.grades.before_and_after import bands_of, fit_of
from scoredesk.model.grades.log_odds import Line, likeliest_line, shifted_to, standard_errors
from scoredesk.model.grades.scored import (
    Groups,
    Scored,
    check_open,
    freedom_used,
)
from scoredesk.model.score_range import on_scale
from scoredesk.model.scored_rows import card_key, population
from scoredesk.project.freshness import current_model
from scoredesk.project.log_entry import now
from scoredesk.project.recalibration import Adjust, Recalibration
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Style

# Few enough to print on a card, and enough that a PD is right to five digits.
_DIGITS = 7
# With fewer, the level of the odds is known to no better than about a quarter.
_FEW_BADS = 60


@dataclass(frozen=True)
class Aim:
    """What to find again. With `move_points` the scale stays as it is, and the points move."""

    adjust: Adjust = Adjust.INTERCEPT
    rate: float | None = None
    move_points: bool = False

    def __post_init__(self) -> None:
        if (self.adjust is Adjust.RATE) != (self.rate is not None):
            raise ScoreDeskError("A long-run rate moves only the level, and fits no slope.")
        if self.rate is not None and not (isinstance(self.rate, Real) and 0 < self.rate < 1):
            raise ScoreDeskError(
                f"The long-run rate must lie between 0 and 1 (0.04 for 4%), not {self.rate!r}."
            )


@dataclass(frozen=True, eq=False)
class Basis:
    """The rows to recalibrate on: each term's bin numbers, and outcomes that may be blank.

    The project's own rows, and those that an engine has counted, have their `scores` in place of
    bins. `recount` gives them again, with their scores on another card as `rescored`.
    """

    name: str
    bins: Sequence[Ints]
    outcome: Outcome
    sample: Sample | None = None
    notes: tuple[str, ...] = ()
    scores: Floats | None = None
    rescored: Floats | None = None
    recount: Callable[[Scorecard, Progress], "Basis"] | None = None

    def take(self, rows: Ints, note: str = "") -> "Basis":
        bins, outcome = [one[rows] for one in self.bins], self.outcome.take(rows)
        left_out = self.outcome.size - outcome.size
        notes = (*self.notes, f"{note}: {left_out:,}.") if note and left_out else self.notes
        scores, rescored = (None if a is None else a[rows] for a in (self.scores, self.rescored))
        return replace(
            self, bins=bins, outcome=outcome, notes=notes, scores=scores, rescored=rescored
        )

    def on(self, card: Scorecard) -> Floats:
        """The scores on the open model's card, and NaN where it gives none."""
        return Scores(card, self.bins, blanks=True).total if self.scores is None else self.scores


def own_basis(
    project: Project, dataset: Dataset, sample: Sample, progress: Progress = no_progress
) -> Basis:
    check_open(project, dataset, sample)
    card, name = current_card(project), f"the {sample.name.lower()} sample"

    def basis_with(other: Scorecard | None, progress: Progress) -> Basis:
        cards = [card, other] if other else [card]
        counted = dataset.condensed(project, tuple(map(card_key, cards)), progress)
        rows = counted.assignment(project).rows(sample)
        scores, *rescored = (
            counted.sums(project, card_key(one))[rows, 0].round(one.scaling.decimals)
            for one in cards
        )
        outcome = population(project, counted).take(rows)
        return Basis(name, (), outcome, sample, (), scores, next(iter(rescored), None), basis_with)

    return basis_with(None, progress)


def recalibrated(
    project: Project, basis: Basis, aim: Aim, progress: Progress = no_progress
) -> Project:
    """The open model, recalibrated. Its cut-off and any score edges keep their applicants."""
    model, card = current_model(project), current_card(project)
    _check(project, aim)
    basis = _usable(project, basis, aim)
    known = not np.isnan(basis.outcome.y).any()
    before = _scored(basis, card)
    line = _line(before, aim, basis.name)
    found = _scale_on(line, before)
    fitted = freedom_used(aim.adjust)
    draft = Recalibration(aim.adjust, card.scaling, found, project.model_name, basis.name, now())
    draft = replace(draft, rate=aim.rate, points_moved=aim.move_points, sample=basis.sample)
    done = applied(project, draft)
    assert done.model is not None

    new_card = make_scorecard(done.model, done.scaling)
    if basis.recount is None:
        scores = Scores(new_card, basis.bins).total
    elif (shift := _shift(card, new_card)) is not None:
        scores = (before.scores + shift).round(done.scaling.decimals)
    else:
        basis = _usable(project, basis.recount(new_card, progress), aim)
        assert basis.rescored is not None
        before, scores = _scored(basis, card), basis.rescored
    outcome = before.outcome
    after = Scored.of(scores, outcome, done.scaling, fitted)
    groups, had_odds = _groups(project, before), card.scaling.gives_odds
    whole, *bands = bands_of(groups, before, after, known=known)
    errors = standard_errors(line, _log_odds(before.scores, card.scaling), outcome, fitted)
    record = replace(
        draft,
        whole=whole,
        bands=tuple(bands),
        graded=groups.graded,
        before=fit_of(groups, before, before, known=known) if had_odds else None,
        after=fit_of(groups, before, after, known=known),
        errors=errors if had_odds else (),
        notes=(*basis.notes, *_consequences(project, done, before, after, aim)),
    )
    return replace(done, model=replace(model, recalibrations=(*model.recalibrations, record)))


def _scored(basis: Basis, card: Scorecard) -> Scored:
    outcome = basis.outcome
    if np.isnan(outcome.y).any():
        outcome = replace(outcome, y=np.zeros(len(outcome.y)))
    return Scored.of(basis.on(card), outcome, card.scaling)


def _shift(old: Scorecard, new: Scorecard) -> float | None:
    """What every score gains, if all gain the same."""
    pairs = zip(old.characteristics, new.characteristics, strict=True)
    gains = [np.subtract(after.given_points, before.given_points) for before, after in pairs]
    if any(np.ptp(one) > 1e-9 for one in gains):
        return None
    return float(new.base_points - old.base_points + sum(one[0] for one in gains))


def applied(project: Project, record: Recalibration) -> Project:
    """The project, whose card is on the record's `stated` scale, with that recalibration."""
    assert project.model is not None
    model = replace(project.model, recalibrations=(*project.model.recalibrations, record))
    done = replace(project, model=model, scaling=record.found)
    return on_scale(done, record.kept_scale) if record.points_moved else done


def _check(project: Project, aim: Aim) -> None:
    if aim.move_points and current_model(project).inherited:
        raise ScoreDeskError("An inherited card is scored as written, so its points cannot move.")
    if not project.scaling.gives_odds and aim.adjust is not Adjust.SLOPE:
        raise ScoreDeskError(
            "This card has no probabilities yet, so both its intercept and its slope must be "
            "fitted to outcomes."
        )


def _usable(project: Project, basis: Basis, aim: Aim) -> Basis:
    unscored = np.isnan(basis.on(current_card(project)))
    basis = basis.take(np.flatnonzero(~unscored), "Rows without a score are left out")
    if basis.outcome.weights is not None:
        basis = basis.take(np.flatnonzero(basis.outcome.weights > 0))
    if aim.adjust is not Adjust.RATE:
        known = np.flatnonzero(basis.outcome.usable)
        basis = basis.take(known, "Rows without an outcome are left out")
    if not len(basis.outcome.y):
        wanted = "a score" if aim.adjust is Adjust.RATE else "an outcome"
        raise ScoreDeskError(" ".join((f"No row of {basis.name} has {wanted}.", *basis.notes)))
    return basis


def _log_odds(scores: Floats, scaling: Scaling) -> Floats:
    return (scaling.offset - scores) / scaling.factor


def _line(rows: Scored, aim: Aim, name: str) -> Line:
    old, each = _log_odds(rows.distinct, rows.scaling), rows.each_score
    if aim.rate is not None:
        return shifted_to(aim.rate, old, each.weight)
    if np.ptp(rows.outcome.y) == 0:
        lacking = "good" if rows.outcome.y[0] else "bad"
        raise ScoreDeskError(f"No row of {name} is {lacking}, so its odds cannot be found.")
    if aim.adjust is Adjust.INTERCEPT:
        return shifted_to(rows.outcome.mean, old, each.weight)
    line = likeliest_line(old, each.weight, each.events)
    if line.slope <= 0:
        raise ScoreDeskError(
            f"In {name}, safer scores do not have fewer bads, so a fitted slope would turn the "
            "card's ranking round. Check the outcomes, or build a new card."
        )
    return line


def _scale_on(line: Line, rows: Scored) -> Scaling:
    """The scale on which the scores have the line's odds."""
    old = rows.scaling
    base = old.base_points if old.gives_odds else float(round(_median(rows)))
    log_odds = line.intercept + line.slope * (old.offset - base) / old.factor
    odds = float(f"{math.exp(-min(max(log_odds, -700), 700)):.{_DIGITS}g}")
    pdo = old.pdo if line.slope == 1 else float(f"{old.pdo / line.slope:.{_DIGITS}g}")
    try:
        return replace(
            old, base_points=base, base_odds=odds, pdo=pdo, score_range=None, gives_odds=True
        )
    except ScoreDeskError as error:
        raise ScoreDeskError(f"These rows give no usable scale. {error}") from error


def _median(rows: Scored) -> float:
    below = rows.each_score.rows.cumsum()
    middle = np.array([below[-1] - 1, below[-1]]) // 2
    return float(rows.distinct[below.searchsorted(middle, "right")].mean())


def _groups(project: Project, rows: Scored) -> Groups:
    grades = project.grades
    if grades is None or (grades.by is Edges.PD and not rows.scaling.gives_odds):
        return rows.bands
    return Groups.of(grades, rows.scaling)


def _consequences(
    old: Project, new: Project, before: Scored, after: Scored, aim: Aim
) -> Iterator[str]:
    write = Style.PERCENT.write
    if aim.rate is None and (bads := before.outcome.rows_in(before.outcome.y == 1)) < _FEW_BADS:
        yield f"The number of bads is only {bads}, so the new probabilities are uncertain."
    if aim.move_points and aim.adjust is Adjust.SLOPE:
        yield "The points are rounded anew, so applicants a point or two apart may change places."
    elif aim.move_points:
        moved = after.scores[0] - before.scores[0]
        yield f"Every score moves by {moved:+z.{new.scaling.decimals}f}."
    if old.policy.cutoff is not None and new.policy.cutoff is not None:
        was, becomes = (probability_at(one.policy.cutoff or 0, one.scaling) for one in (old, new))
        same = old.policy.cutoff == new.policy.cutoff
        where = "stays at" if same else f"moves from {old.policy.cutoff:.12g} to"
        yield (
            f"The cut-off {where} {new.policy.cutoff:.12g}, to approve the same applicants. The PD "
            f"there is {write(float(becomes))}"
            + (f", and was {write(float(was))}." if old.scaling.gives_odds else ".")
        )
    if old.grades and new.grades and old.scaling.gives_odds:
        first = old.grades.assign(before.scores, old.scaling)
        changed = first != new.grades.assign(after.scores, new.scaling)
        if old.grades.by is Edges.PD:
            share = write(float(np.average(changed, weights=before.weights)))
            yield f"The grades keep their PD edges, so {share} of these rows change grade."
        else:
            yield "The grades keep their applicants, so their PDs change."
    if old.scaling.population_rate and new.model and new.model.recalibrations[-1].sample is None:
        yield "These rows are taken as the population: the true bad rate is not applied to them."
