"""Running an evaluator on some cases, and setting them side by side."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from scoredesk.core.decimals import read_number
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.target import Kind
from scoredesk.evaluation import evaluator_calls
from scoredesk.evaluation.cases import Case
from scoredesk.plugin_host.declarations import checked_options
from scoredesk.plugin_host.registry import Registry
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import (
    Comparison,
    Entry,
    Evaluation,
    Evaluator,
    Metric,
    Predictions,
    Table,
    metric_rows,
)
from scoredesk.sdk.comparison import ROWS, WEIGHT


@dataclass(frozen=True)
class EvaluatorRun:
    """An evaluator with its options; those that are not given take their defaults."""

    evaluator: Evaluator
    options: Mapping[str, object] = field(default_factory=dict)

    def evaluate(self, predictions: Predictions) -> Evaluation:
        evaluator, kind = self.evaluator, predictions.actual.kind
        if kind is not evaluator.kind:
            raise ScoreDeskError(f"The evaluator {evaluator.id!r} cannot judge a {kind} target.")
        options = checked_options(evaluator.options, self.options, evaluator.id)
        return evaluator_calls.evaluate(evaluator, predictions, options)

    def compare(self, cases: Sequence[Case], progress: Progress = no_progress) -> Comparison:
        """Entries on one scale all stand at the threshold that the first of them proposes."""
        if not cases:
            raise ScoreDeskError("There are no predictions to judge.")
        entries: list[Entry] = []
        for case in cases:
            progress(len(entries), len(cases) + 1)
            outcome = case.predictions.actual
            size = [ROWS.of(outcome.size)]
            if outcome.weighted:
                size.append(WEIGHT.of(outcome.each_weight.sum()))
            whole, *folds = map(self.evaluate, (case.predictions, *case.folds))
            entry = Entry(case.name, case.sample, tuple(size), whole, tuple(folds), case.scaling)
            entries.append(entry)
        notes = dict.fromkeys(note for case in cases for note in (*case.notes, *_unseen(case)))
        comparison = Comparison(tuple(entries), self._tests(cases, progress), tuple(notes))
        proposed = {entry.scale: entry.evaluation.threshold for entry in reversed(entries)}
        for threshold in filter(None, proposed.values()):
            comparison = comparison.at(threshold.value, threshold.scale)
        return comparison

    def paired_test(self, first: Predictions, second: Predictions) -> tuple[Metric, ...]:
        return evaluator_calls.paired_test(self.evaluator, first, second)

    def _tests(self, cases: Sequence[Case], progress: Progress) -> Table | None:
        rows = []
        for one, other in combinations(cases, 2):
            progress(len(cases), len(cases) + 1)
            if one.sample == other.sample:
                metrics = self.paired_test(*one.beside(other))
                rows += [(f"{one.name} against {other.name}", metrics)] if metrics else []
        explanation = "Whether two models differ on the same rows by more than chance."
        table = metric_rows("tests", self.evaluator.test_name, "Pair", rows, explanation)
        return table if rows else None


def find_evaluator(registry: Registry, name: str) -> Evaluator:
    """By its id, or by the kind of target that it is for."""
    by_kind = name in list(Kind) and name not in registry.evaluators
    return registry.evaluator_for(Kind(name)) if by_kind else registry.evaluator(name)


def read_threshold(text: str) -> float:
    """A number as typed, such as `0.35` or `35%`."""
    typed = text.strip()
    number = read_number(typed.removesuffix("%"))
    return round(number / 100, 15) if typed.endswith("%") else number


def at_usual_thresholds(comparison: Comparison) -> Comparison:
    """Move the entries whose scale has a customary threshold to that."""
    for entry in comparison.entries:
        threshold = entry.evaluation.threshold
        if threshold and threshold.usual is not None:
            comparison = comparison.at(threshold.usual, threshold.scale)
    return comparison


def at_threshold(comparison: Comparison, wanted: float | str | None) -> Comparison:
    """Move to a number, or to the first entry's best threshold by a name such as `ks`."""
    threshold = comparison.entries[0].evaluation.threshold
    if wanted is None or threshold is None:
        return comparison
    if isinstance(wanted, str):
        with suppress(ScoreDeskError):
            return comparison.at(read_threshold(wanted))
        best = {title.casefold(): value for title, value in threshold.best.items()}
        name = wanted.casefold().replace("_", "-")
        if best and name not in best:
            raise not_found("best threshold", wanted, best)
        return comparison.at(best.get(name, threshold.value))
    if np.ndim(wanted) or not math.isfinite(wanted):
        raise ScoreDeskError(f"The threshold must be a finite number, not {wanted}.")
    return comparison.at(float(wanted))


def _unseen(case: Case) -> list[str]:
    """Predicted classes that no row has may be rare, or may be spelt in another way."""
    actual, predicted = case.predictions.actual, case.predictions.predicted
    if actual.kind is not Kind.MULTICLASS or predicted.ndim == 2:
        return []
    absent = [actual.classes[int(at)] for at in np.setdiff1d(predicted, actual.y)]
    if not absent:
        return []
    return [f"{case.name} predicts {listed(absent)}, which no actual value matches."]
