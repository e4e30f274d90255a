"""The conformance suite for evaluators."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.limits import OptionValue
from scoredesk.core.target import Kind
from scoredesk.evaluation.cases import Case
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.plugin_host.calling import call
from scoredesk.plugin_host.charts import checked_chart
from scoredesk.plugin_host.evaluations import checked_evaluation, checked_metrics
from scoredesk.plugin_host.faults import blamed
from scoredesk.sdk import Evaluation, Evaluator, Metric, Predictions
from scoredesk.testing.findings import CLASSES, ROWS, Findings, option_sets, outcome_of, require


def check_evaluator(evaluator: Evaluator, /, **options: OptionValue) -> None:
    """Run an evaluator on usual and degenerate predictions for its kind of target.

    It must not raise or write to its input. Its metrics must be finite, or undefined with a
    reason, and must not depend on the order of the rows; its tables and charts must be fit to
    draw. `options` replace the defaults; each other choice and switch is tried. It may refuse
    some cases, by raising `ScoreDeskError`, but not all.

    Examples
    --------
    >>> from scoredesk.plugin_host.registry import installed
    >>> check_evaluator(installed().evaluator("regression"))
    """
    findings = Findings(evaluator, Evaluator)
    served = False
    for chosen in option_sets(evaluator, options):
        run = EvaluatorRun(evaluator, chosen)
        for title, predictions in _predictions(evaluator.kind):
            with findings.case(f"{title}; the options {chosen}" if chosen else title):
                _check_case(run, predictions)
                served = True
    for title, tally in _tallies(evaluator.kind):
        with findings.case(title):
            call(evaluator, partial(_check_bins, tally))
    findings.report(served)


def _check_case(run: EvaluatorRun, given: Predictions) -> None:
    rows = np.arange(len(given.predicted))
    predictions = _read_only(given, rows)
    evaluation = run.evaluate(predictions)
    _check_evaluation(evaluation)
    shuffled = _read_only(given, np.random.default_rng(1).permutation(rows))
    require(
        _agree(evaluation.metrics, run.evaluate(shuffled).metrics),
        "Its metrics change from run to run, or with the order of the rows.",
    )
    if evaluation.threshold is not None:
        for value in (evaluation.threshold.value, *evaluation.threshold.best.values(), -1e9, 1e9):
            _check_evaluation(evaluation.at(value))
    rival = replace(predictions, predicted=shuffled.predicted)
    _check_metrics(run.paired_test(predictions, rival))
    both = run.compare([Case("One", "Rows", predictions), Case("Other", "Rows", rival)])
    for chart in both.charts:
        checked_chart(chart)


def _check_evaluation(evaluation: Evaluation) -> None:
    require(evaluation.metrics, "It returns no metric.")
    for metrics in (evaluation.metrics, *evaluation.baselines.values()):
        _check_metrics(metrics)
    checked_evaluation(evaluation)  # which the host skips for a built-in evaluator


def _check_metrics(metrics: Sequence[Metric]) -> None:
    for metric in checked_metrics(metrics, "the metrics"):
        require(
            metric.note or metric.value is not None,
            f"The metric {metric.key!r} must be finite, or else None with a note: use Figure.of.",
        )


def _check_bins(tally: BinStats, evaluator: Evaluator) -> None:
    with blamed(evaluator, "describe_bins"):
        _check_view(evaluator, tally)


def _check_view(evaluator: Evaluator, tally: BinStats) -> None:
    view = evaluator.describe_bins(tally, CLASSES if tally.kind is Kind.MULTICLASS else ())
    require(view.metrics, "describe_bins returns no metric by which to rank variables.")
    _check_metrics(view.metrics)
    for column in (*view.columns, *(line for chart in view.charts for line in chart.lines)):
        require(
            len(column.values) == len(tally.count),
            f"The column {column.key!r} of describe_bins needs a value for each bin.",
        )


def _agree(first: Sequence[Metric], second: Sequence[Metric]) -> bool:
    one, other = (np.array([m.value for m in each], dtype=np.float64) for each in (first, second))
    return one.shape == other.shape and np.allclose(one, other, 1e-7, 1e-9, equal_nan=True)


def _read_only(predictions: Predictions, rows: Ints) -> Predictions:
    actual, predicted = predictions.actual.take(rows), predictions.predicted[rows]
    for array in (actual.y, actual.weights, predicted):
        if array is not None:
            array.flags.writeable = False
    return replace(predictions, actual=actual, predicted=predicted)


def _predictions(kind: Kind) -> Iterator[tuple[str, Predictions]]:
    random = np.random.default_rng(0)
    risk = random.normal(size=ROWS)
    actual = outcome_of(kind, risk, random)
    predicted: Floats = 100 + 10 * risk
    if kind is Kind.BINARY:
        predicted = 1 / (1 + np.exp(1.3 - 1.7 * risk))
    elif kind is Kind.MULTICLASS:
        predicted = np.digitize(risk, [-0.5, 1]).astype(np.float64)
    usual = Predictions(actual, predicted)
    yield "usual predictions", usual
    yield "known training rows", replace(usual, training=actual.take(np.arange(50)), predictors=3)
    weighted = replace(actual, weights=random.uniform(0.1, 3, ROWS))
    yield "weighted rows", replace(usual, actual=weighted)
    yield "tied predictions", replace(usual, predicted=predicted.round(1))
    yield "one predicted value", replace(usual, predicted=np.full(ROWS, predicted[0]))
    yield "perfect predictions", replace(usual, predicted=actual.y)
    yield "one actual value", replace(usual, actual=replace(actual, y=np.zeros(ROWS)))
    yield "one row", _read_only(usual, np.arange(1))
    if kind is Kind.BINARY:
        yield "points", replace(usual, predicted=(600 - 40 * risk).round(), higher_is_safer=True)
    if kind is Kind.MULTICLASS:
        odds = np.exp(np.outer(risk, [-1, 0, 1]))
        yield "class probabilities", replace(usual, predicted=odds / odds.sum(1, keepdims=True))


def _tallies(kind: Kind) -> Iterator[tuple[str, BinStats]]:
    lines = {
        Kind.BINARY: ((5, 20, 0, 0), (45, 30, 10, 0)),
        Kind.MULTICLASS: ((5, 20, 0, 0), (20, 20, 10, 0), (25, 10, 0, 0)),
        Kind.CONTINUOUS: ((-50, 40, 10, 0), (90, 70, 10, 0)),
    }
    sums = ((50, 50, 10, 0), *lines[kind])
    yield "bins, one pure and one empty", BinStats(kind, sums)
    yield "one bin", BinStats(kind, tuple((line[0], 0) for line in sums))
