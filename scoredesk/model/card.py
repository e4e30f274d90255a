"""The scorecard: points for each bin, the one function that scores rows, and reason codes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.binning import Binning, Flag
from scoredesk.core.bins import Bins
from scoredesk.core.cutoff import last_approved, probability_at
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import MOST_DECIMALS, Scaling
from scoredesk.core.target import Kind
from scoredesk.model.point_rounding import round_together
from scoredesk.model.restating import restated_points
from scoredesk.project.fitted_model import Model, Term, check_columns
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project

FIXED = "fixed"
NO_SCORE = "no score"
BASE_POINTS = "(base points)"
_SHOWN_DECIMALS = 4


@dataclass(frozen=True)
class Characteristic:
    """A variable's points, one for each bin number. A bin without training rows is neutral.

    On an inherited card, a bin that the card says nothing of has NaN, and its rows get no score.
    """

    term: Term
    points: tuple[float, ...]
    sign: int = 1

    @property
    def name(self) -> str:
        return self.term.name

    @property
    def bins(self) -> Bins:
        return self.term.bins

    @property
    def given_points(self) -> list[float]:
        return [points for points in self.points if not math.isnan(points)]

    def observed_woe(self, index: int) -> float | None:
        """A bin's observed WoE, where that is not the WoE used."""
        observed = float(self.term.tally.woe[index])
        return None if math.isclose(observed, self.term.encoding[index]) else observed

    def flags(self, binning: Binning | None) -> list[tuple[Flag, ...]]:
        """Why each bin's evidence is weak, if it is. Of bins since edited, only purity is known."""
        if binning is None or binning.bins != self.bins:
            return [(Flag.PURE,) if pure else () for pure in self.term.tally.pure]
        others = (Flag.EMPTY, Flag.AGAINST_TREND)
        return [tuple(flag for flag in flags if flag not in others) for flags in binning.flags]

    def remarks(self, binning: Binning | None) -> list[tuple[str, ...]]:
        """The `flags` in words, after a mark on any points that are fixed by hand."""
        fixed = {one.bin for one in self.term.fixed}
        return [
            (FIXED, *flags) if at in fixed else flags
            for at, flags in enumerate(self.flags(binning))
        ]

    @cached_property
    def best(self) -> float:
        """The safest points of a bin with 1% of the training rows: reasons are measured from here.

        A handful of lucky rows would otherwise make their variable everyone's first reason.
        """
        if written := self.term.written:
            safest = self.sign * max(self.sign * points for points in self.given_points)
            return safest if written.best is None else written.best
        share = self.term.tally.share
        usual = np.array(self.points)[share >= min(0.01, share.max())]
        return float(usual[(self.sign * usual).argmax()])


@dataclass(frozen=True)
class Scorecard:
    """A row's score is the sum of its points and `base_points`, to `scaling.decimals` places.

    Only an inherited card has base points.
    `correction` is what the oversampling correction added to the log-odds of the event.
    """

    characteristics: tuple[Characteristic, ...]
    scaling: Scaling
    correction: float = 0.0
    base_points: float = 0.0

    @property
    def names(self) -> list[str]:
        return [characteristic.name for characteristic in self.characteristics]

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest possible score."""
        low, high = (
            sum((end(one.given_points) for one in self.characteristics), self.base_points)
            for end in (min, max)
        )
        return round(low, self.scaling.decimals), round(high, self.scaling.decimals)

    def write(self, points: float) -> str:
        """Points or a score, as printed on the card."""
        return NO_SCORE if math.isnan(points) else f"{points:z.{self.scaling.decimals}f}"

    def show(self, points: float) -> str:
        """For a screen, on which an inherited card's last decimals would only be noise."""
        places = (
            self.scaling.decimals if self.scaling.decimals <= MOST_DECIMALS else _SHOWN_DECIMALS
        )
        return NO_SCORE if math.isnan(points) else f"{points:z.{places}f}"

    def probability(self, score: Floats | float) -> Floats:
        """The event's probability at a score."""
        return probability_at(score, self.scaling)

    def score(self, frame: pd.DataFrame) -> "Scores":
        """Score the rows of a table that has the card's columns."""
        check_columns(self.names, list(frame.columns))
        return Scores(self, [one.term.assign(frame) for one in self.characteristics], True)


@dataclass(frozen=True, eq=False)
class Scores:
    """Rows on a card. `bins` holds each row's bin number, for each characteristic in turn.

    A row that is `unscored` has NaN for its total with `blanks`, and is otherwise refused.
    """

    card: Scorecard
    bins: Sequence[Ints]
    blanks: bool = False

    @cached_property
    def unscored(self) -> Bools:
        """The rows to which an inherited card gives no score."""
        found = np.zeros(len(self.bins[0]), np.bool_)
        for at, one in enumerate(self.card.characteristics):
            if len(one.given_points) < len(one.points):
                found |= np.isnan(self.points(at))
        return found

    def check_scored(self) -> None:
        if not self.unscored.any():
            return
        row = int(self.unscored.argmax())
        for one, bins in zip(self.card.characteristics, self.bins, strict=True):
            if math.isnan(one.points[bins[row]]):
                raise no_score_for(one, bins[row])

    def points(self, index: int) -> Floats:
        """Each row's points from one characteristic."""
        return np.array(self.card.characteristics[index].points).take(self.bins[index])

    @cached_property
    def total(self) -> Floats:
        if not self.blanks:
            self.check_scored()
        total = self.points(0) + self.card.base_points
        for index in range(1, len(self.bins)):
            total += self.points(index)
        # Rounding only clears the binary dust from a sum such as 0.1 + 0.2.
        return total.round(self.card.scaling.decimals)

    @property
    def probability(self) -> Floats:
        return self.card.probability(self.total)

    def reasons(self, most: int) -> Ints:
        """For each row, the characteristics that fell furthest short of their `best` points.

        Shape (rows, most), worst first, as positions on the card. A tie goes to the earlier on
        the card. One that lost no points is no reason, and -1 fills the places left.
        """
        lost = self.card.scaling.sign * np.column_stack(
            [one.best - self.points(at) for at, one in enumerate(self.card.characteristics)]
        ).round(self.card.scaling.decimals)
        return self.worst_first(lost, most)

    def worst_first(self, lost: Floats, most: int) -> Ints:
        """As `reasons`, from each row's losses, which this uses up."""
        lost[self.unscored] = 0
        rows = np.arange(len(lost))
        found = np.full((len(lost), most), -1)
        for place in range(min(most, lost.shape[1])):
            worst = lost.argmax(axis=1)
            found[:, place] = np.where(lost[rows, worst] > 0, worst, -1)
            lost[rows, worst] = 0
        return found


def no_score_for(one: Characteristic, at: int) -> ScoreDeskError:
    return ScoreDeskError(
        f"The card gives no score where {one.name!r} is {one.bins.label(at)}. "
        "Import it again and say what such values get, or exclude those rows."
    )


def make_scorecard(model: Model, scaling: Scaling) -> Scorecard:
    """The points as inherited, as recalibrated, or as the fit gives them on this scale."""
    if model.kind is not Kind.BINARY:
        raise ScoreDeskError(f"A scorecard needs a binary target, and this one is {model.kind}.")
    if not model.terms:
        raise ScoreDeskError("No variable was selected, so there is no scorecard.")
    if model.inherited:
        lines, base_points = map(_written_points, model.terms), model.inherited.base_points
        return Scorecard(_characteristics(model, lines, scaling), scaling, base_points=base_points)
    if model.recalibrations:
        characteristics = _characteristics(model, _recalibrated_points(model, scaling), scaling)
        return Scorecard(characteristics, scaling)
    characteristics = _characteristics(model, _fitted_points(model, scaling), scaling)
    return Scorecard(characteristics, scaling, oversampling_correction(model, scaling))


def _characteristics(
    model: Model, lines: Iterable[tuple[float, ...]], scaling: Scaling
) -> tuple[Characteristic, ...]:
    pairs = zip(model.terms, lines, strict=True)
    return tuple(Characteristic(term, line, scaling.sign) for term, line in pairs)


def _fitted_points(model: Model, scaling: Scaling) -> list[tuple[float, ...]]:
    """The intercept is shared evenly among the variables."""
    correction = oversampling_correction(model, scaling)
    constant = scaling.offset - scaling.factor * (model.intercepts[0].value + correction)
    effects = [-scaling.factor * term.effects[0] for term in model.terms]
    if model.balanced_rounding:
        shares = [term.tally.share for term in model.terms]
        points = round_together(constant, effects, shares, scaling.decimals)
    else:
        points = [constant / len(effects) + line for line in effects]
    return [
        tuple(round(one, scaling.decimals) + 0.0 for one in line.tolist())
        for line in _as_typed(points, model.terms, scaling)
    ]


def _written_points(term: Term) -> tuple[float, ...]:
    assert term.written is not None
    return tuple(math.nan if points is None else points for points in term.written.points)


def _recalibrated_points(model: Model, scaling: Scaling) -> Iterable[tuple[float, ...]]:
    """Those of the card that was recalibrated, from the scale on which its scores proved to lie."""
    *earlier, last = model.recalibrations
    card = make_scorecard(replace(model, recalibrations=tuple(earlier)), last.stated)
    shares = [term.tally.share for term in model.terms]
    old = [one.points for one in card.characteristics]
    return restated_points(old, shares, last.found, scaling)


def _as_typed(points: list[Floats], terms: Sequence[Term], scaling: Scaling) -> list[Floats]:
    """Points fixed by hand read as typed: their variable's share of the constant gives way."""
    typed = [{one.bin: one.points for one in term.fixed if one.holds_on(scaling)} for term in terms]
    free = [at for at, own in enumerate(typed) if not own]
    if len(free) in (0, len(terms)):
        return points
    places, lines, owed = 10**scaling.decimals, [line.copy() for line in points], 0
    for line, own in zip(lines, typed, strict=True):
        if own:
            shift = round(places * float(np.mean(list(own.values()) - line[list(own)])))
            line += shift / places
            line[list(own)] = list(own.values())
            owed += shift
    for turn, at in enumerate(free):
        lines[at] -= (owed + turn) // len(free) / places
    return lines


def oversampling_correction(model: Model, scaling: Scaling) -> float:
    """What a population rate adds to the log-odds of the event. A recalibration overrules it."""
    rate = scaling.population_rate
    if rate is None or model.inherited or model.recalibrations:
        return 0.0
    return _log_odds(rate) - _log_odds(model.mean)


def _log_odds(rate: float) -> float:
    return math.log(rate / (1 - rate))


def current_card(project: Project) -> Scorecard:
    """The current model's card. A change of scaling needs no new fit."""
    return make_scorecard(current_model(project), project.scaling)


def moved_cutoff(cutoff: float, old: Scaling, new: Scaling, model: Model | None) -> float:
    """The score on a new scale that approves the same applicants, as nearly as rounding allows."""
    if model is not None and model.inherited:  # its scores are the same on any scale
        return cutoff
    log_odds = (last_approved(cutoff, old) - old.offset) / old.factor
    if model is not None and model.kind is Kind.BINARY:
        log_odds += oversampling_correction(model, old) - oversampling_correction(model, new)
    return round(new.offset + new.factor * log_odds, new.decimals)
