"""A model's scores for all the rows. Every job asks by these keys, so they share a scan."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.bins import Bins
from scoredesk.core.model_settings import Scaling
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin, ByScore, ByValue, Grouping, Key
from scoredesk.model.card import Scorecard, make_scorecard, no_score_for
from scoredesk.model.predict import from_linear, in_population
from scoredesk.project.fitted_model import Model, Term
from scoredesk.project.freshness import current_model
from scoredesk.project.input_schema import levels_of
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress

# A card with more possible scores, for its many decimals, is counted in steps.
_MOST_SCORES, _CARD_STEPS = 200_000, 50_000
_CLASS_STEPS = 20_000
# A key that is crossed with another is exact up to so many values, and else has so many steps.
MOST_CROSSED, _CROSSED_STEPS = 2000, 400


@dataclass(frozen=True, eq=False)
class KeyedModel:
    """Its methods take a dataset that is `condensed` by its `key`, and answer for each entry.

    The key of one that is `crossed` has few enough values to be counted together with another.
    """

    model: Model
    scaling: Scaling
    crossed: bool = False

    @classmethod
    def of(cls, project: Project) -> "KeyedModel":
        return cls(current_model(project), project.scaling)

    @cached_property
    def card(self) -> Scorecard | None:
        has_card = self.model.kind is Kind.BINARY and self.model.terms
        return make_scorecard(self.model, self.scaling) if has_card else None

    @cached_property
    def bins(self) -> tuple[ByBin, ...]:
        return tuple(ByBin(term.name, term.bins) for term in self.model.terms)

    @cached_property
    def key(self) -> ByScore:
        model = self.model
        if self.card:
            return card_key(self.card, crossed=self.crossed)
        effects = tuple(tuple(map(tuple, term.effects.tolist())) for term in model.terms)
        key = ByScore(self.bins, effects, tuple(one.value for one in model.intercepts))
        finest = _CLASS_STEPS if model.classes else key.steps
        return replace(key, steps=_CROSSED_STEPS if self.crossed else finest)

    def scores(self, project: Project, rows: Dataset) -> Floats:
        """The card's score, NaN where it gives none; or the amount; or the likeliest class."""
        if self.card:
            return rows.sums(project, self.key)[:, 0].round(self.scaling.decimals)
        predicted = self.predicted(project, rows)
        return predicted.argmax(axis=1).astype(np.float64) if self.model.classes else predicted

    def predicted(self, project: Project, rows: Dataset) -> Floats:
        """The event's probability as scoring gives it, each class's probability, or the amount."""
        if self.card:
            return self.card.probability(self.scores(project, rows))
        linear = rows.sums(project, self.key)
        if self.model.kind is Kind.BINARY:
            return np.full(len(linear), self.scaling.population_rate or self.model.mean)
        return from_linear(self.model, linear)

    def check_scored(
        self, project: Project, dataset: Dataset, unscored: Bools, progress: Progress = no_progress
    ) -> None:
        """Refuse any `unscored` entries, and name a bin to which the card gives no points."""
        if self.card is None or not unscored.any():
            return
        found = dataset.condensed_each(project, [(key,) for key in self.bins], progress)
        for one, key, rows in zip(self.card.characteristics, self.bins, found, strict=True):
            assignment = rows.assignment(project)
            among = unscored if rows is dataset else assignment.described(project)
            for at in np.unique(rows.bin_numbers(project, key)[among]).tolist():
                if math.isnan(one.points[at]):
                    raise no_score_for(one, at)


def card_key(card: Scorecard, *, crossed: bool = False) -> ByScore:
    # A NaN equals only itself, so equal keys must hold the very same one.
    points = tuple(
        (tuple(math.nan if math.isnan(each) else each for each in one.points),)
        for one in card.characteristics
    )
    bins = tuple(ByBin(one.name, one.bins) for one in card.characteristics)
    (low, high), decimals = card.range, card.scaling.decimals
    most, steps = (MOST_CROSSED, _CROSSED_STEPS) if crossed else (_MOST_SCORES, _CARD_STEPS)
    if (high - low) * 10**decimals <= most:
        return ByScore(bins, points, (card.base_points,), decimals)
    return ByScore(bins, points, (card.base_points,), steps=steps)


def population(project: Project, rows: Dataset) -> Outcome:
    """Each entry's outcome, restated to any population rate."""
    assignment = rows.assignment(project)
    return in_population(assignment.outcome, assignment.training, project.scaling)


def by_blank(term: Term) -> ByBin | None:
    """A key that sets a term's blanks apart, if they share their bin."""
    bins, own = term.bins, term.bins.missing_bin
    if own >= bins.regular and len(bins.extras_in(own)) == 1:
        return None
    return ByBin(term.name, Bins(special=levels_of(bins)) if bins.numeric else Bins(groups=()))


def _for_baseline(project: Project, scorer: KeyedModel) -> list[Grouping]:
    """What monitoring's baseline needs besides, so that to save a model takes no further scan."""
    split = project.split
    date = split.column if split.test_from else project.time
    keys: list[Key | None] = [*map(by_blank, scorer.model.terms)]
    keys += [ByValue(date)] if date is not None and project.is_sealed(Sample.TEST) else []
    return [(key,) for key in keys if key is not None]


def model_groupings(project: Project, scorer: KeyedModel) -> list[Grouping]:
    """By the score, by each term's bins, and by whatever else a model's usual jobs ask for."""
    return [(scorer.key,), *((key,) for key in scorer.bins), *_for_baseline(project, scorer)]


def scores_and_bins(
    project: Project, dataset: Dataset, scorer: KeyedModel, progress: Progress = no_progress
) -> tuple[Dataset, Sequence[tuple[Dataset, Ints]]]:
    """The rows by their score, and by each term's bins with their numbers, from one scan."""
    by_score, *others = dataset.condensed_each(project, model_groupings(project, scorer), progress)
    by_bin = others[: len(scorer.bins)]
    pairs = list(zip(by_bin, scorer.bins, strict=True))
    numbers = map_on_cores(lambda pair: pair[0].bin_numbers(project, pair[1]), pairs, progress)
    return by_score, list(zip(by_bin, numbers, strict=True))
