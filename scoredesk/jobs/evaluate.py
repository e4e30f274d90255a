"""Evaluating a project, by sample and by cross-validation; or the predictions in a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.model_settings import MOST_FOLDS
from scoredesk.core.outcome import WeightKind
from scoredesk.core.target import Kind
from scoredesk.core.values import as_values
from scoredesk.data.choose_target import likely_kind
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.by_sample import SAMPLES, evaluate_project, open_test, with_policy
from scoredesk.evaluation.cases import Columns, Rows
from scoredesk.evaluation.columns import evaluate_columns
from scoredesk.evaluation.cross_validation import cross_validate
from scoredesk.evaluation.evaluator_run import (
    EvaluatorRun,
    at_threshold,
    at_usual_thresholds,
    find_evaluator,
)
from scoredesk.io.project_file import ProjectFile
from scoredesk.jobs.create import SetUp, SplitChoices, set_up, start_in_engine
from scoredesk.jobs.open import open_data
from scoredesk.jobs.save import save
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.candidates import for_use
from scoredesk.project.formulas import meaning
from scoredesk.project.freshness import current_model, fit_inputs_of, refit_notice
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Comparison

__all__ = [
    "MOST_FOLDS",
    "SAMPLES",
    "Evaluation",
    "Question",
    "cross_validate",
    "cross_validation_inputs",
    "evaluate",
    "evaluate_columns",
    "evaluate_file",
    "evaluate_in_engine",
    "evaluate_project",
    "evaluate_table",
    "open_test",
    "with_policy",
]


@dataclass(frozen=True)
class Question:
    """What to evaluate, and how. `kind` is an evaluator's id; by default, the target's own."""

    columns: Columns = field(default_factory=Columns)
    folds: int | None = None
    leave_one_out: bool = False
    open_test: bool = False
    threshold: float | str | None = None
    kind: str | None = None
    options: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Evaluation:
    """If this `opened` the test sample, `project` records so: save it before showing anything."""

    project: Project
    comparison: Comparison
    opened: bool = False


def evaluate(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    question: Question,
    how_to_open: str,
    progress: Progress = no_progress,
) -> Evaluation:
    """The model on each open sample. With folds or columns, there need be no model."""
    if question.folds is not None and question.leave_one_out:
        raise ScoreDeskError("Choose either a number of folds or leave-one-out.")
    assignment, columns = dataset.assignment(project), question.columns
    evaluator = find_evaluator(registry, question.kind or assignment.outcome.kind)
    run = EvaluatorRun(evaluator, question.options)
    folded = question.folds is not None or question.leave_one_out
    model = project.model is not None or not (folded or columns.names)
    if model:
        current_model(project)  # before the folds, which take time
    if question.open_test and not (model or columns.names):
        raise ScoreDeskError("There is no model to open the test sample for: fit one first.")
    extra = [cross_validate(project, dataset, registry, question.folds, progress)] if folded else []
    opened = bool(assignment.sealed_count(project)) and question.open_test
    if opened:
        project = open_test(project)
    found = evaluate_project(
        project, dataset, run, model=model, columns=columns, extra=extra, progress=progress
    )
    found = at_threshold(found, question.threshold)
    notes = list(found.notes)
    if notice := refit_notice(project):
        notes.append(notice)
    if sealed := dataset.census(project, progress).sealed_count(project):
        notes.append(
            f"The test sample ({sealed:,} rows) is sealed. {how_to_open} for the final verdict."
        )
    return Evaluation(project, replace(found, notes=tuple(notes)), opened)


def evaluate_file(
    path: Path,
    registry: Registry,
    question: Question,
    how_to_open: str,
    progress: Progress = no_progress,
    model: str | None = None,
) -> Comparison:
    """As `evaluate`, for a file's champion or the `model` named. The file records it if the test
    sample is opened."""
    file = ProjectFile(path)
    saved = file.load()
    project = for_use(saved, model)
    done = evaluate(project, open_data(project), registry, question, how_to_open, progress)
    if not done.opened:
        return done.comparison
    # Before anything is shown, so that the test sample is never seen without a record.
    save(replace(saved, test_opened=done.project.test_opened), None, file)
    note = f"The test sample is now open, and {path} records that."
    return replace(done.comparison, notes=(*done.comparison.notes, note))


def evaluate_table(
    frame: pd.DataFrame,
    actual: str,
    registry: Registry,
    question: Question,
    events: Sequence[str] = (),
    weight: str | None = None,
    weight_kind: WeightKind = WeightKind.SAMPLING,
) -> Comparison:
    """The question's columns against the `actual` one, on all rows and with no project."""
    run = _run_for(frame, actual, registry, question, events)
    columns = question.columns
    found = evaluate_columns(Dataset(frame), actual, columns, run, events, weight, weight_kind)
    return at_threshold(at_usual_thresholds(found), question.threshold)


def evaluate_in_engine(
    data: str,
    engine: str,
    options: ReadOptions,
    registry: Registry,
    question: Question,
    wanted: SetUp,
    progress: Progress = no_progress,
) -> Comparison:
    """As `evaluate_table`, on rows that stay where they lie. `wanted` has the actual column."""
    assert wanted.target is not None
    project, dataset, notices = start_in_engine(data, engine, options, wanted, 0, progress)
    run = _run_for(dataset.frame, wanted.target, registry, question, wanted.events)
    wanted = replace(wanted, kind=run.evaluator.kind, split=SplitChoices("100/0"))
    project = set_up(project, dataset.frame, wanted, "--{}".format)
    columns, every = question.columns, [Rows.ALL]
    found = evaluate_project(
        project, dataset, run, model=False, columns=columns, samples=every, progress=progress
    )
    found = replace(found, notes=(*notices, *found.notes))
    return at_threshold(at_usual_thresholds(found), question.threshold)


def _run_for(
    frame: pd.DataFrame, actual: str, registry: Registry, question: Question, events: Sequence[str]
) -> EvaluatorRun:
    if actual not in frame.columns:
        raise not_found("column", actual, frame.columns)
    kind = question.kind or (Kind.BINARY if events else likely_kind(as_values(frame[actual])))
    return EvaluatorRun(find_evaluator(registry, kind), question.options)


def cross_validation_inputs(project: Project) -> object:
    """Equal for projects whose cross-validations are the same.

    Each fold finds its own automatic bins, so only hand-made ones count.
    """
    if project.model and project.model.inherited:
        return fit_inputs_of(project), project.model, project.scaling
    predictors = {name: project.variables[name] for name in project.predictors}
    learnt_from = {
        name: (
            (one.type, one.order, one.pins, project.special_for(name), project.method_for(name)),
            meaning(project, name),
            (one.binning.bins, one.binning.overrides, one.binning.fixed)
            if one.binning and one.binning.hand_set
            else None,
        )
        for name, one in predictors.items()
        if one.included
    }
    return fit_inputs_of(project), learnt_from, project.scaling, project.fallbacks
