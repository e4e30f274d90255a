"""Scoring new rows, and keeping count of the values that the model never met."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cutoff import approved
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.master_scale import MasterScale
from scoredesk.core.target import Kind
from scoredesk.core.values import Values, as_values
from scoredesk.model.card import Scores, current_card
from scoredesk.model.predict import predict_bins
from scoredesk.model.reasons import CardReasons
from scoredesk.project.fitted_model import Term, check_columns
from scoredesk.project.freshness import current_model
from scoredesk.project.input_schema import levels_of
from scoredesk.project.span import regular
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import map_on_cores

_EXAMPLES = 3
_OUTER = "in the outer bin"
# Below this, starting threads takes longer than the work.
_ROWS_FOR_THREADS = 20_000


@dataclass(frozen=True)
class ScoreColumns:
    """What to give beside the score: approve or decline, grade, reasons, points and bins."""

    points: bool = False
    reasons: int = 0
    decision: bool = False
    bins: bool = False
    grade: bool = False


class Scorer:
    """Scores a project's current model on one frame after another."""

    def __init__(self, project: Project, wanted: ScoreColumns) -> None:
        self.model = current_model(project)
        self.rows = 0
        self._card = current_card(project) if self.model.kind is Kind.BINARY else None
        self._wanted, self._cutoff = wanted, project.policy.cutoff
        if wanted.reasons is True or not (
            isinstance(wanted.reasons, Integral) and wanted.reasons >= 0
        ):
            raise ScoreDeskError(
                f"The number of reasons must be 0 or more, not {wanted.reasons!r}."
            )
        if self._card is None and wanted != ScoreColumns(bins=wanted.bins):
            raise ScoreDeskError(
                "Points, reasons, grades and decisions need a binary target's scorecard."
            )
        self._reasons: CardReasons | None = None
        if self._card and wanted.reasons:
            self._reasons = CardReasons(self._card, project.reason_codes)
        self._grades: MasterScale | None = project.grades if wanted.grade else None
        if wanted.grade and self._grades is None:
            raise ScoreDeskError("The model has no rating grades: find them or type them first.")
        if wanted.decision and self._cutoff is None:
            raise ScoreDeskError("A decision needs a cut-off: set one first.")
        self._had_blanks: set[str] = {
            one.name for one in self.model.selection_results if one.missing
        }
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._unscored: dict[str, Counter[int]] = defaultdict(Counter)
        self._unseen: dict[str, list[str]] = defaultdict(list)

    def columns(self, frame: pd.DataFrame) -> dict[str, Any]:
        """The new columns for some rows, by name."""
        check_columns(self.model.names, list(frame.columns))

        def assigned(term: Term) -> Ints:
            values = as_values(frame[term.name], numeric=term.bins.numeric, words=True)
            bins = term.bins.assign(values)
            count = self._count_unscored if term.written else self._count_new
            count(term, values, bins)
            return bins

        terms = self.model.terms
        many = len(frame) >= _ROWS_FOR_THREADS
        bins = map_on_cores(assigned, terms) if many else list(map(assigned, terms))
        self.rows += len(frame)
        return self.results(bins, len(frame))

    def results(self, bins: list[Ints], rows: int) -> dict[str, Any]:
        """The new columns, from each term's bin numbers."""
        columns = self._figures(bins, rows)
        if self._wanted.bins:
            pairs = zip(self.model.terms, bins, strict=True)
            columns |= {f"bin_{term.name}": _named(at, term.bins.labels) for term, at in pairs}
        return columns

    def _figures(self, bins: list[Ints], rows: int) -> dict[str, Any]:
        if self._card is not None:
            return self._from_card(Scores(self._card, bins, blanks=True))
        predicted, classes = predict_bins(self.model, bins, rows), self.model.classes
        if not classes:
            return {"prediction": predicted}
        shares = {f"probability_{name}": predicted[:, at] for at, name in enumerate(classes)}
        return {"prediction": _named(predicted.argmax(axis=1), list(classes)), **shares}

    def _from_card(self, scores: Scores) -> dict[str, Any]:
        names = scores.card.names
        has_gaps = any(np.isnan(one.points).any() for one in scores.card.characteristics)

        def printed(points: Floats) -> Any:
            if scores.card.scaling.decimals:
                return points
            # Of one type in every batch, and a blank score compares as false.
            return points if has_gaps else points.astype(np.int64)

        def of_scored(places: Ints) -> Ints:
            return np.where(scores.unscored, -1, places) if has_gaps else places

        columns: dict[str, Any] = {
            "score": printed(scores.total),
            "probability": scores.probability,
        }
        if not scores.card.scaling.gives_odds:
            del columns["probability"]
        if self._grades is not None:
            grades = self._grades.assign(scores.total, scores.card.scaling)
            columns["grade"] = _named(of_scored(grades), list(self._grades.names)).as_ordered()
        if self._wanted.decision and self._cutoff is not None:
            passed = approved(scores.total, self._cutoff, scores.card.scaling).astype(np.int64)
            columns["decision"] = _named(of_scored(passed), ["decline", "approve"])
        if self._wanted.points:
            columns |= {
                f"points_{name}": printed(scores.points(at)) for at, name in enumerate(names)
            }
        if self._reasons is not None:
            columns |= self._reasons.columns(scores, self._wanted.reasons)
        return columns

    def _count_unscored(self, term: Term, values: Values, bins: Ints) -> None:
        """An inherited card has no training rows to be unlike, but may have no points to give."""
        assert term.written is not None
        for at, points in enumerate(term.written.points):
            if points is None and (rows := int(np.count_nonzero(bins == at))):
                self._unscored[term.name][at] += rows
        if values.levels and term.written.points[term.bins.homes[-1]] is None:
            known, examples = set(levels_of(term.bins)), self._unseen[term.name]
            unlisted = [level for level in values.levels if level not in known]
            examples[:] = list(dict.fromkeys([*examples, *unlisted[:_EXAMPLES]]))[:_EXAMPLES]

    def _count_new(self, term: Term, values: Values, bins: Ints) -> None:
        counts = self._counts[term.name]
        in_empty_bins = term.tally.count == 0
        if term.name not in self._had_blanks:
            counts["blank"] += int(values.blank.sum())
            in_empty_bins[term.bins.missing_bin] = False
        if term.bins.groups is not None:
            known = {*term.bins.special, *(level for group in term.bins.groups for level in group)}
            levels = values.levels or ()
            if unseen := [level for level in levels if level not in known]:
                is_unseen = [level not in known for level in levels]
                counts["unseen"] += int(values.per_row(is_unseen, blank=0).sum())
                examples = self._unseen[term.name]
                examples[:] = list(dict.fromkeys([*examples, *unseen[:_EXAMPLES]]))[:_EXAMPLES]
            in_empty_bins[term.bins.homes[-1]] = False
        else:
            self._count_extremes(term, values.numbers)
        if in_empty_bins.any():
            counts["empty"] += int(in_empty_bins[bins].sum())

    def _count_extremes(self, term: Term, numbers: Floats) -> None:
        counts = self._counts[term.name]
        counts["infinite"] += int(np.isinf(numbers).sum())
        if term.span:
            far = numbers[term.span.far(numbers)]
            counts["far"] += int(regular(far, term.bins).sum())

    @property
    def notices(self) -> list[str]:
        """For each variable, the rows that had no like among the training rows."""
        notices = self._reasons.notices if self._reasons else []
        for term in self.model.terms:
            bins, counts = term.bins, self._counts[term.name]
            examples = listed(self._unseen[term.name])
            for at, count in sorted(self._unscored[term.name].items()):
                what = "a blank" if at == bins.missing_bin else f"a value in {bins.label(at)}"
                if bins.groups is not None and at == bins.homes[-1]:
                    what = f"an unlisted value, such as {examples}"
                rows = "1 row has" if count == 1 else f"{count:,} rows have"
                notices.append(f"{term.name!r}: {rows} {what}, for which the card gives no score.")
            kinds = {
                "unseen": (f"an unseen value, such as {examples}", bins.homes[-1]),
                "blank": ("a blank, which no training row had", bins.missing_bin),
                "empty": ("a value whose bin had no training rows", None),
            }
            for kind, (what, home) in kinds.items():
                if count := counts[kind]:
                    notices.append(_notice(term, count, what, _how_scored(term, home)))
            if counts["infinite"]:
                notices.append(_notice(term, counts["infinite"], "an infinite value", _OUTER))
            if counts["far"] and (span := term.span):
                what = f"a value far outside the training range, {span.low:g} to {span.high:g}"
                notices.append(_notice(term, counts["far"], what, _OUTER))
        return notices


def _how_scored(term: Term, home: int | None) -> str:
    """Of the rows in a bin or, with None, in any that had no training rows."""
    tally = term.tally
    if home is not None and tally.count[home]:
        return f"in the bin {term.bins.label(home)}"
    if tally.used is None:
        return "as neutral"
    places = np.flatnonzero(tally.count == 0) if home is None else [home]
    if np.array_equal(tally.encoding[places], replace(tally, used=None).encoding[places]):
        return "as neutral"
    alike = np.flatnonzero((tally.count > 0) & (tally.encoding == tally.encoding[places[0]]))
    if home is not None and len(alike):
        return f"as the bin {term.bins.label(int(alike[0]))}"
    return "as on the card"


def _notice(term: Term, count: int, what: str, how: str) -> str:
    rows = "1 row has" if count == 1 else f"{count:,} rows have"
    return f"{term.name!r}: {rows} {what}; scored {how}."


def _named(places: Ints, names: list[str]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(places, pd.Index(names))
