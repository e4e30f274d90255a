"""Starting a project on a table, and choosing its target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scoredesk.core.codes import Code
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.project import ColumnType, DataSource, Project, Role, Variable
from scoredesk.core.target import Kind, Target, evident_event, match_levels
from scoredesk.core.values import Values, as_values
from scoredesk.workflow.parallel import Progress, map_on_cores, no_progress
from scoredesk.workflow.profiles import first_look

# A numeric target with more values than this is taken to be continuous.
_MOST_NUMBERED_CLASSES = 10


def new_project(
    frame: pd.DataFrame,
    source: DataSource,
    declared: Mapping[str, Sequence[Code]] | None = None,
    progress: Progress = no_progress,
) -> Project:
    """A project with default roles. `declared` holds special codes that the file itself names."""
    names = list(frame.columns)
    found = map_on_cores(lambda name: first_look(name, frame[name]), names, progress)
    variables: dict[str, Variable] = dict(zip(names, found, strict=True))
    for name, codes in (declared or {}).items():
        variables[name] = replace(variables[name], special=tuple(codes))
    for name in [name for name in names if variables[name].type is ColumnType.DATE][:1]:
        variables[name] = replace(variables[name], role=Role.DATE, reason="")
    return Project(source, variables=variables)


def likely_kind(column: Values) -> Kind:
    """The kind of target that a column's values suggest."""
    distinct = np.unique(column.numbers[~np.isnan(column.numbers)])
    if len(distinct) <= 2:
        return Kind.BINARY
    numbered = len(distinct) <= _MOST_NUMBERED_CLASSES and (distinct == np.floor(distinct)).all()
    return Kind.MULTICLASS if column.levels is not None or numbered else Kind.CONTINUOUS


def choose_target(
    name: str,
    column: object,
    kind: Kind | None = None,
    events: Sequence[str] = (),
    excluded: Sequence[str] = (),
    how_to_name_event: str = "event=",
) -> Target:
    """A checked target. Naming an event makes it binary; with two values, 1 or "bad" is one."""
    if events and kind not in (None, Kind.BINARY):
        raise ScoreDeskError(f"A {kind} target has no event.")
    if kind is None and not events and not excluded:
        kind = likely_kind(as_values(column))
    if kind is Kind.CONTINUOUS and not excluded:
        return Target(name, kind)
    levels = as_values(column, numeric=False).levels or ()
    left_out = match_levels(excluded, levels, name)
    kept = [level for level in levels if level not in left_out]
    if len(kept) < 2:
        what = f"only one value, {kept[0]!r}" if kept else "no values"
        raise ScoreDeskError(f"The target {name!r} has {what}; it needs at least two.")
    if kind is None:
        kind = Kind.BINARY if events or len(kept) == 2 else likely_kind(as_values(column))
    if kind is not Kind.BINARY:
        return Target(name, kind, (), left_out)
    event = evident_event(kept)
    if not events and event is None:
        raise ScoreDeskError(
            f"Which value of {name!r} is the event (the bad outcome)? "
            f"Give {how_to_name_event} one or more of {listed(kept)}."
        )
    return Target(name, kind, match_levels(events or [str(event)], kept, name), left_out)
