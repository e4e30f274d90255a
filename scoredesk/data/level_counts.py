"""Counting a column's values for the analyst to see, which leaves out sealed and excluded rows."""

from dataclasses import dataclass, field

import numpy as np

from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.project.state import Project


@dataclass(frozen=True)
class LevelCounts:
    """By level: its rows and, where there are sampling weights, their weight."""

    rows: dict[str, int] = field(default_factory=dict)
    weighted: dict[str, float] | None = None


def count_levels(
    project: Project, dataset: Dataset, name: str, assignment: SampleAssignment | None
) -> LevelCounts:
    column = dataset.values_in(project, name, numeric=False)
    levels = column.levels or ()
    found, weights = column.per_row(range(len(levels)), blank=len(levels)), None
    if assignment is not None:
        if (counted := dataset.counted_rows(project)) is not None:
            found = found[counted]
        found = np.where(assignment.described(project), found, len(levels))
        weights = assignment.outcome.weights

    rows = np.bincount(found, minlength=len(levels)).tolist()
    weighted = None if weights is None else np.bincount(found, weights, len(levels)).tolist()
    return LevelCounts(
        dict(zip(levels, rows, strict=False)),
        None if weighted is None else dict(zip(levels, weighted, strict=False)),
    )
