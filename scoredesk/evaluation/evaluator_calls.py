"""Calling an evaluator, and its threshold's `move`, wherever the evaluator runs.

The built-in ones are held to the same checks by the tests, and so skip them here.
"""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from scoredesk.core.arrays import read_only
from scoredesk.core.limits import OptionValue
from scoredesk.core.outcome import Outcome
from scoredesk.plugin_host.calling import call, is_built_in
from scoredesk.plugin_host.evaluations import checked_evaluation, checked_metrics
from scoredesk.plugin_host.faults import blamed
from scoredesk.plugin_host.returned import wrong
from scoredesk.sdk import Evaluation, Evaluator, Metric, Predictions

_numbers = count()
# The questions whose answers are still in use; and, in the process that runs the evaluator, its
# own threshold's `move` for each. That is a closure, which cannot be sent anywhere.
_in_use: set[int] = set()
_moves: dict[int, Callable[[float], Evaluation]] = {}


@dataclass(frozen=True, eq=False)
class _Question:
    number: int
    predictions: Predictions
    options: Mapping[str, OptionValue]


def evaluate(
    evaluator: Evaluator, predictions: Predictions, options: Mapping[str, OptionValue]
) -> Evaluation:
    if is_built_in(evaluator):
        with blamed(evaluator, "evaluate"):
            return evaluator.evaluate(predictions, **options)
    question = _Question(next(_numbers), _handed_over(predictions), options)
    _in_use.add(question.number)
    weakref.finalize(question, _forget, question.number)
    return _ask(evaluator, question, None)


def paired_test(
    evaluator: Evaluator, first: Predictions, second: Predictions
) -> tuple[Metric, ...]:
    if is_built_in(evaluator):
        with blamed(evaluator, "paired_test"):
            return evaluator.paired_test(first, second)
    return call(evaluator, partial(_test, _handed_over(first), _handed_over(second)))


def _ask(evaluator: Evaluator, question: _Question, threshold: float | None) -> Evaluation:
    job = partial(_answer, question, threshold, _in_use.copy())
    found = call(evaluator, job, question.options)
    if found.threshold is None:
        return found
    move = partial(_ask, evaluator, question)
    return replace(found, threshold=replace(found.threshold, move=move))


def _answer(
    question: _Question, threshold: float | None, in_use: set[int], evaluator: Evaluator
) -> Evaluation:
    for number in _moves.copy().keys() - in_use:
        _moves.pop(number, None)
    with blamed(evaluator, "evaluate"):
        move = _moves.get(question.number)
        if move is None or threshold is None:  # a process that was started again knows no move
            found = evaluator.evaluate(question.predictions, **question.options)
            checked = checked_evaluation(found)
            if checked.threshold is None:
                return checked
            move = _moves[question.number] = found.at
            if threshold is None:
                return checked
        moved: object = move(threshold)
        if not (isinstance(moved, Evaluation) and moved.threshold):
            raise wrong(moved, "the result of `move`", "an sdk.Evaluation with a threshold")
        return checked_evaluation(moved)


def _test(first: Predictions, second: Predictions, evaluator: Evaluator) -> tuple[Metric, ...]:
    with blamed(evaluator, "paired_test"):
        return checked_metrics(evaluator.paired_test(first, second), "the paired test's metrics")


def _forget(number: int) -> None:
    _in_use.discard(number)
    _moves.pop(number, None)


def _handed_over(predictions: Predictions) -> Predictions:
    """Fit to be pickled, and read-only because the arrays are cached and shared."""

    def plain(outcome: Outcome) -> Outcome:
        parts = {field.name: getattr(outcome, field.name) for field in fields(outcome)}
        views: Any = {
            name: read_only(one) for name, one in parts.items() if isinstance(one, np.ndarray)
        }
        return replace(outcome, find_keys=None, **views)

    return replace(
        predictions,
        actual=plain(predictions.actual),
        predicted=read_only(predictions.predicted),
        training=predictions.training and plain(predictions.training),
    )
