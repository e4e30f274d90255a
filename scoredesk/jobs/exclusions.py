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
from scoredesk.data.exclusions import excluded_by, find_excluded
from scoredesk.data.vain_tests import vain_tests
from scoredesk.data.waterfall import Line, Step, count_line
from scoredesk.jobs.derive import derive_notices
from scoredesk.project.exclusions import position_of, put_exclusion
from scoredesk.project.state import Project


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
    preview_exclusion(project, dataset, condition, old)
    return put_exclusion(project, condition, name, old)


def preview_exclusion(
    project: Project, dataset: Dataset, condition: str, old: str | None = None
) -> Preview:
    """Raises `FormulaError` for a faulty condition."""
    divider = dataset.unchecked_divider(project)
    at = len(project.exclusions) if old is None else position_of(project, old)
    rows, deferred = excluded_by(project, dataset.frame, divider, Exclusion.of(condition))
    others = replace(project, exclusions=(*project.exclusions[:at], *project.exclusions[at + 1 :]))
    without = SampleAssignment.under(others, dataset.frame, divider)
    earlier = replace(project, exclusions=project.exclusions[:at])
    gone = find_excluded(earlier, dataset.frame, divider).rows
    outcome, sealed = without.outcome, without.sealed(project)
    training = (without.samples == Sample.TRAINING) & ~rows
    if not training.any():
        raise ScoreDeskError("That excludes every training row. Say which rows to take out.")
    outcome.take(np.flatnonzero(training)).check_varies(divider.sampling.target.column)
    taken = count_line(Step.EXCLUSION, "Excluded", rows & ~gone, outcome, sealed)
    kept = count_line(Step.MODELLED, "Left", ~rows & ~gone, outcome, sealed)
    notices = vain_tests(project, condition, dataset.frame, ~divider.in_frame(sealed))
    return Preview(replace(taken, deferred=deferred), kept, int((rows & gone).sum()), notices)


def idle_exclusions(project: Project, dataset: Dataset, among: Iterable[Exclusion]) -> list[str]:
    """A notice for each that no row meets, wholly or in part, as when a value is misspelt."""
    divider, notices = dataset.unchecked_divider(project), []
    for one in among:
        if not excluded_by(project, dataset.frame, divider, one)[0].any():
            condition = " ".join(one.condition.split())
            notices.append(f"No row meets the condition {condition}, so it excludes nothing.")
        seen = dataset.unsealed_in_frame(project)
        notices += vain_tests(project, one.condition, dataset.frame, seen)
    return notices


def idle_formulas(project: Project, dataset: Dataset) -> list[str]:
    """The notices of all of a new project's formulas and exclusions."""
    derived = (derive_notices(project, dataset, name) for name in project.derived)
    return [*chain.from_iterable(derived), *idle_exclusions(project, dataset, project.exclusions)]
