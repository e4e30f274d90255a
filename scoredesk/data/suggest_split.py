"""A division into samples for the analyst to start from."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Split, SplitBy
from scoredesk.core.values import as_values
from scoredesk.project.state import ColumnType, Project, Role

_SAMPLE_COLUMN = re.compile("sample|split|partition|fold|holdout", re.IGNORECASE)
_SAMPLE_NAMES = {
    "validation_values": ("validation", "validate", "valid", "val"),
    "test_values": ("test", "holdout", "oot"),
}


def suggest_split(project: Project, frame: pd.DataFrame, by: SplitBy, name: str | None) -> Split:
    """A split of the given way, by the named column or the likeliest, to start from."""
    if by is SplitBy.DATE:
        dates = [n for n, variable in project.variables.items() if variable.type is ColumnType.DATE]
        name = name or project.date or max(dates, key=lambda n: frame[n].count(), default=None)
        if name is None or not frame[name].count():
            raise ScoreDeskError(
                "An out-of-time sample needs a column of dates, and there is none."
            )
        start = frame[name].dropna().sort_values().iloc[int(0.8 * frame[name].count())]
        return Split(by, column=name, test_from=start.date().isoformat())
    if by is SplitBy.COLUMN:
        others = [
            n for n, variable in project.variables.items() if variable.role is not Role.TARGET
        ]
        name = name or next((n for n in others if _SAMPLE_COLUMN.search(n)), None)
        return Split(by, column=name or others[-1], **_marked_values(frame[name or others[-1]]))
    return replace(project.split, by=by) if project.split.column is None else Split(by)


def _marked_values(column: "pd.Series[Any]") -> dict[str, Any]:
    levels = as_values(column, numeric=False).levels or ()
    return {
        field: tuple(level for level in levels if level.casefold() in names)
        for field, names in _SAMPLE_NAMES.items()
    }
