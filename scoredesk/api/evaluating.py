"""Judging a saved project, for Python and for `scoredesk evaluate`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from scoredesk.api.predictions import Compared
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import OptionValue
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation import by_sample as judging
from scoredesk.evaluation.cases import Columns
from scoredesk.evaluation.cross_validation import cross_validate
from scoredesk.evaluation.evaluator_run import EvaluatorRun, at_threshold, find_evaluator
from scoredesk.io.project_file import ProjectFile
from scoredesk.io.sources import project_frame
from scoredesk.plugin_host.registry import installed
from scoredesk.project.freshness import current_model
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Comparison


def evaluate_project(
    path: str | os.PathLike[str],
    *,
    folds: int | None = None,
    leave_one_out: bool = False,
    open_test: bool = False,
    threshold: float | str | None = None,
    kind: str | None = None,
    **options: OptionValue,
) -> Compared:
    """Judge a `.scoredesk` file's model on each sample that is not sealed.

    `folds` or `leave_one_out` adds a cross-validation, which needs no fitted model. `open_test`
    unseals the test sample, and the file records that. A card is judged on the probabilities that
    scoring gives and, by default, at its cut-off. `threshold` (a probability), `kind` and `options`
    are otherwise as for `evaluate`.
    """
    found = judge_project_file(
        Path(path).expanduser(),
        Columns(),
        folds=folds,
        leave_one_out=leave_one_out,
        open_test=open_test,
        threshold=threshold,
        kind=kind,
        options=options,
    )
    return Compared(found)


def judge_project_file(
    path: Path,
    columns: Columns,
    *,
    folds: int | None,
    leave_one_out: bool,
    open_test: bool,
    threshold: float | str | None,
    kind: str | None,
    options: Mapping[str, object],
    how_to_open: str = "open_test=True",
    progress: Progress = no_progress,
) -> Comparison:
    if folds is not None and leave_one_out:
        raise ScoreDeskError("Choose either a number of folds or leave-one-out.")
    file = ProjectFile(path)
    project, registry = file.load(), installed()
    dataset = Dataset(project_frame(project))
    assignment = dataset.assignment(project)
    judge = EvaluatorRun(find_evaluator(registry, kind or assignment.outcome.kind), options)
    folded = folds is not None or leave_one_out
    model = project.model is not None or not (folded or columns.names)
    if model:
        current_model(project)  # before the folds, which take time
    if open_test and not (model or columns.names):
        raise ScoreDeskError("There is no model to open the test sample for: fit one first.")
    extra = [cross_validate(project, dataset, registry, folds, progress)] if folded else []
    sealed = judging.sealed_rows(project, assignment)
    if sealed and open_test:
        project = judging.open_test(project)
    found = judging.evaluate_project(
        project, dataset, judge, model=model, columns=columns, extra=extra
    )
    found = at_threshold(found, threshold)
    if not sealed:
        return found
    note = f"The test sample ({sealed:,} rows) is sealed. Add {how_to_open} for the final verdict."
    if open_test:
        # Before anything is shown, so that the test sample is never seen without a record.
        file.save(project)
        note = f"The test sample is now open, and {path} records that."
    return replace(found, notes=(*found.notes, note))
