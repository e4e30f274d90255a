"""Judging predictions that a table already holds, with no project."""

from collections.abc import Sequence

from scoredesk.sdk import Comparison
from scoredesk.workflow.dataset import Dataset
from scoredesk.workflow.evaluation.cases import Columns, make_cases
from scoredesk.workflow.evaluation.judging import Judge
from scoredesk.workflow.evaluation.reading import read_actual
from scoredesk.workflow.parallel import Progress, no_progress


def evaluate_columns(
    dataset: Dataset,
    actual: str,
    columns: Columns,
    judge: Judge,
    events: Sequence[str] = (),
    weight: str | None = None,
    progress: Progress = no_progress,
) -> Comparison:
    frame, kind = dataset.frame, judge.evaluator.kind
    truth = read_actual(actual, frame[actual], kind, events, dataset.weights(weight), "--event")
    cases = make_cases(columns.read(frame, truth), None, columns.skip_blanks)
    return judge.compare(cases, progress)
