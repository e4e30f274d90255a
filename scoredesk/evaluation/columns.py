"""Judging predictions that a table already holds, with no project."""

from collections.abc import Sequence
from dataclasses import replace

from scoredesk.core.outcome import WeightKind
from scoredesk.core.target import Kind, describe_target, evident_event
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.actual_and_predicted import read_actual
from scoredesk.evaluation.cases import Columns, cases_of_all_rows
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Comparison


def evaluate_columns(
    dataset: Dataset,
    actual: str,
    columns: Columns,
    run: EvaluatorRun,
    events: Sequence[str] = (),
    weight: str | None = None,
    weight_kind: WeightKind = WeightKind.SAMPLING,
    progress: Progress = no_progress,
) -> Comparison:
    frame, kind = dataset.frame, run.evaluator.kind
    weights = dataset.weights(weight)
    truth = read_actual(actual, frame[actual], kind, events, weights, "--event", columns.classes)
    cases = cases_of_all_rows(columns.read(frame, truth), weight_kind, columns.skip_blanks)
    comparison = run.compare(cases, progress)
    if events or kind is not Kind.BINARY or evident_event(truth.levels) in truth.target.events:
        return comparison
    # The column's name has decided the event, which its values alone would not show.
    return replace(comparison, notes=(describe_target(truth.target), *comparison.notes))
