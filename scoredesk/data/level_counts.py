"""Counting a column's values for the analyst to see, which leaves out sealed and excluded rows."""

from dataclasses import dataclass, field, replace

import numpy as np

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByValue
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True)
class LevelCounts:
    """By level: its rows and, where there are sampling weights, their weight."""

    rows: dict[str, int] = field(default_factory=dict)
    weighted: dict[str, float] | None = None


def count_levels(
    project: Project,
    dataset: Dataset,
    name: str,
    assignment: SampleAssignment | None,
    progress: Progress = no_progress,
) -> LevelCounts:
    """Until the samples have an `assignment`, it counts every row."""
    if not dataset.can_count(project, name):
        raise ScoreDeskError(f"{name!r} has too many levels to count them all.")
    project = project if assignment else replace(project, target=None)
    every = dataset.condensed(project, (ByValue(name),), progress)
    column = every.values_in(project, name, numeric=False)
    levels = column.levels or ()
    found, weights = column.per_row(range(len(levels)), blank=len(levels)), None
    if assignment is not None:
        if (counted := every.counted_rows(project)) is not None:
            found = found[counted]
        assignment = every.assignment(project)
        found = np.where(assignment.described(project), found, len(levels))
        weights = assignment.outcome.weights if assignment.outcome.weighted else None

    rows = list(map(round, np.bincount(found, every.counts, len(levels)).tolist()))
    weighted = None if weights is None else np.bincount(found, weights, len(levels)).tolist()
    return LevelCounts(
        dict(zip(levels, rows, strict=False)),
        None if weighted is None else dict(zip(levels, weighted, strict=False)),
    )
