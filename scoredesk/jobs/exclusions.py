"""Excluding rows by a condition, and accounting for every row."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.exclusion import Exclusion
from scoredesk.core.samples import Sample
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.data.exclusions import held_back
from scoredesk.data.vain_tests import vain_tests
from scoredesk.data.waterfall import Line, Step, count_line
from scoredesk.jobs.derive import derive_notices
from scoredesk.project.exclusions import position_of, put_exclusion
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True)
class Preview:
    """What an exclusion would take out and leave. `earlier` more of its rows are out already."""

    taken: Line
    kept: Line
    earlier: int
    notices: list[str]


def exclude_rows(
    project: Project, dataset: Dataset, condition: str, name: str = "", old: str | None = None
) -> Project:
    """Add an exclusion, or put it in the place of `old`, unless that leaves nothing to learn."""
    _previewed(project, dataset, dataset, condition, old)
    return put_exclusion(project, condition, name, old)


def preview_exclusion(
    project: Project,
    dataset: Dataset,
    condition: str,
    old: str | None = None,
    progress: Progress = no_progress,
) -> Preview:
    """Raises `FormulaError` for a faulty condition."""
    on_trial = replace(project, exclusions=(*project.exclusions, Exclusion.of(condition)))
    if project.data.sampled:  # a fault is named before any scan
        dataset.matching(project, on_trial.exclusions[-1])
    return _previewed(project, dataset, dataset.condensed(on_trial, (), progress), condition, old)


def _previewed(
    project: Project, dataset: Dataset, counted: Dataset, condition: str, old: str | None
) -> Preview:
    divider = counted.unchecked_divider(project)
    at = len(project.exclusions) if old is None else position_of(project, old)
    rows, deferred = counted.matching(project, Exclusion.of(condition))
    others = replace(project, exclusions=(*project.exclusions[:at], *project.exclusions[at + 1 :]))
    without = SampleAssignment.under(others, divider, counted.excluded(others))
    gone = counted.excluded(replace(project, exclusions=project.exclusions[:at])).rows
    outcome, sealed = without.outcome, without.sealed(project)
    training = (without.samples == Sample.TRAINING) & ~rows
    if not training.any():
        raise ScoreDeskError("That excludes every training row. Say which rows to take out.")
    outcome.take(np.flatnonzero(training)).check_varies(divider.sampling.target.column)
    taken = count_line(Step.EXCLUSION, "Excluded", rows & ~gone, outcome, sealed)
    kept = count_line(Step.MODELLED, "Left", ~rows & ~gone, outcome, sealed)
    at_hand = dataset.unchecked_divider(project)
    seen = ~at_hand.in_frame(held_back(project, at_hand) & project.is_sealed(Sample.TEST))
    notices = vain_tests(project, condition, dataset.frame, seen)
    return Preview(replace(taken, deferred=deferred), kept, outcome.rows_in(rows & gone), notices)


def idle_exclusions(project: Project, dataset: Dataset, among: Iterable[Exclusion]) -> list[str]:
    """A notice for each that no row meets, wholly or in part, as when a value is misspelt."""
    notices = []
    for one in among:
        if not dataset.condensed(project).matching(project, one)[0].any():
            condition = " ".join(one.condition.split())
            notices.append(f"No row meets the condition {condition}, so it excludes nothing.")
        seen = dataset.unsealed_in_frame(project)
        notices += vain_tests(project, one.condition, dataset.frame, seen)
    return notices


def idle_formulas(project: Project, dataset: Dataset) -> list[str]:
    """The notices of all of a new project's formulas and exclusions."""
    derived = (derive_notices(project, dataset, name) for name in project.derived)
    return [*chain.from_iterable(derived), *idle_exclusions(project, dataset, project.exclusions)]
