"""Judging a project's model and columns by sample. Sealed test rows are never judged."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from scoredesk.core.arrays import Bools
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.freshness import current_model
from scoredesk.core.project import Project
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.registry import installed
from scoredesk.sdk import Comparison, Predictions
from scoredesk.workflow.dataset import Dataset, Division
from scoredesk.workflow.evaluation.cases import ALL_ROWS, Case, Columns, make_cases, take
from scoredesk.workflow.evaluation.judging import Judge
from scoredesk.workflow.evaluation.reading import Actual
from scoredesk.workflow.parallel import Progress, no_progress
from scoredesk.workflow.predict import predict

MODEL = "Model"
SAMPLES = {"Training": Sample.TRAINING, "Validation": Sample.VALIDATION, "Test": Sample.TEST}

_NO_COLUMNS = Columns()


def open_test(project: Project) -> Project:
    """Unseal the test sample. The project keeps the time at which that was first done."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return replace(project, test_opened=project.test_opened or now)


def sealed_rows(project: Project, division: Division) -> int:
    return 0 if project.test_opened else division.sizes[Sample.TEST]


def open_samples(project: Project, division: Division) -> list[str]:
    """The samples that have rows and may be looked at."""
    sealed = Sample.TEST if sealed_rows(project, division) else None
    return [name for name, one in SAMPLES.items() if division.sizes[one] and one is not sealed]


def with_policy(judge: Judge, project: Project) -> Judge:
    """Count profit by the project's gain and loss, unless the options say otherwise."""
    values = {"tn_value": project.policy.gain, "fn_value": -project.policy.loss}
    known = {o.name: values[o.name] for o in judge.evaluator.options if o.name in values}
    return replace(judge, options={**known, **judge.options})


def evaluate_project(
    project: Project,
    dataset: Dataset,
    judge: Judge | None = None,
    *,
    model: bool = True,
    columns: Columns = _NO_COLUMNS,
    samples: Sequence[str] | None = None,
    extra: Sequence[Case] = (),
    progress: Progress = no_progress,
) -> Comparison:
    """The model, which must be current, and any columns on each sample: by default, each open one.

    `samples` may hold `ALL_ROWS`, the open samples together. `extra` adds cases such as a
    cross-validation. The model's threshold is its training sample's best.
    """
    division = dataset.division(project)
    assert project.target is not None
    outcome, models = division.outcome, {}
    judge = with_policy(judge or Judge(installed().evaluator_for(outcome.kind)), project)
    if model:
        fitted = current_model(project)
        predicted = predict(fitted, dataset.frame)
        models[MODEL] = Predictions(outcome, predicted, False, len(fitted.terms), division.training)
    if columns.names:
        binary = outcome.kind is Kind.BINARY
        levels = dataset.values(project.target.column, numeric=False).levels if binary else ()
        found = columns.read(dataset.frame, Actual(project.target, outcome, levels or ()))
        models |= {name + " (column)" * (name in models): one for name, one in found.items()}

    available = open_samples(project, division)
    chosen = available if samples is None else samples
    rows = {name: _rows(division, name, available) for name in chosen}
    cases = make_cases(models, rows, columns.skip_blanks)
    if model and len(cases) == 1:
        cases = [replace(cases[0], name=cases[0].sample)]
    comparison = judge.compare([*cases, *extra], progress)
    if model and cases and (cases[0].sample != "Training" or columns.skip_blanks):
        learnt = judge.evaluate(take(models[MODEL], division.training_rows)).threshold
        comparison = comparison if learnt is None else comparison.at(learnt.value, learnt.scale)
    if ALL_ROWS in chosen and (sealed := sealed_rows(project, division)):
        note = f"The test sample is sealed, so its {sealed:,} rows are left out."
        comparison = replace(comparison, notes=(note, *comparison.notes))
    return comparison


def _rows(division: Division, name: str, available: Sequence[str]) -> Bools:
    if name == "Test" and name not in available and division.sizes[Sample.TEST]:
        raise ScoreDeskError("The test sample is sealed: open it first.")
    if name not in (ALL_ROWS, *available):
        raise ScoreDeskError(f"There is no {name.lower()} sample.")
    wanted = available if name == ALL_ROWS else [name]
    return np.isin(division.samples, [SAMPLES[one] for one in wanted])
