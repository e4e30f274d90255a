"""Starting a project on a table, and moving it to a table that has changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from scoredesk.core.codes import Code
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.values import as_values
from scoredesk.data.count_tables import find_counts
from scoredesk.data.dataset import Dataset
from scoredesk.data.evident_order import evident_order
from scoredesk.data.likely_groups import find_group, other_names_of
from scoredesk.data.profiles import column_type, first_look
from scoredesk.data.sealing import drawn_on_changed_data
from scoredesk.data.suggestions import looks_like_weight
from scoredesk.data.time_axis import UNUSED_DATES, with_time_axis
from scoredesk.project.formulas import formulas_of, row_deciders
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.ordering import set_order
from scoredesk.project.settings import follow_inputs, outdate
from scoredesk.project.state import ColumnType, DataSource, Project, Role, Variable
from scoredesk.runtime.parallel import Progress, map_columns, no_progress

_FIXED_ROLES = (Role.TARGET, Role.WEIGHT)
# These lapse when a column comes to hold something else.
_REASONS_OF_TYPE = (*UNUSED_DATES, IgnoredAs.BLANK)


def new_project(
    frame: pd.DataFrame,
    source: DataSource,
    declared: Mapping[str, Sequence[Code]] | None = None,
    progress: Progress = no_progress,
) -> Project:
    """A project with default roles. `declared` holds special codes that the file itself names."""
    names = list(frame.columns)
    found = map_columns(lambda name: _first_look(name, frame, source), names, len(frame), progress)
    variables: dict[str, Variable] = dict(zip(names, found, strict=True))
    for name, codes in (declared or {}).items():
        variables[name] = replace(variables[name], special=tuple(codes))
    project = Project(source, variables=variables)
    return with_time_axis(_without_bookkeeping(project, frame), frame)


def _without_bookkeeping(project: Project, frame: pd.DataFrame) -> Project:
    """Ignore a count of rows or a customer's number, either of which would seem to predict."""
    if name := find_counts(frame):
        names, reason = [name], IgnoredAs.LIKELY_COUNTS
    elif (group := find_group(frame, project.predictors, project.data.rows)) and group.only_names:
        names = [group.column, *other_names_of(frame, group.column, project.predictors)]
        reason = IgnoredAs.LIKELY_GROUP
    else:
        return project
    return project.with_variables(
        {name: replace(project.variables[name], role=Role.IGNORED, reason=reason) for name in names}
    )


def _first_look(name: str, frame: pd.DataFrame, source: DataSource) -> Variable:
    variable = first_look(name, frame[name], max(source.rows / max(len(frame), 1), 1.0))
    if name in source.options.text_columns and variable.type is ColumnType.NUMBER:
        return replace(variable, type=ColumnType.CATEGORY)
    # A sample is weighted by its outcome, which the weight would give away.
    if variable.role is Role.PREDICTOR and looks_like_weight(name, frame):
        return replace(variable, role=Role.IGNORED, reason=IgnoredAs.LIKELY_WEIGHT)
    return variable


def on_changed_data(
    project: Project, frame: pd.DataFrame, source: DataSource, retyped: Collection[str] = ()
) -> Project:
    """The project on other rows: hand-made bins are to be recounted, and the rest found anew.

    A column that is `retyped`, or no longer fits its type, starts afresh if no work rests on it.
    """
    needed = {n for n, variable in project.variables.items() if variable.role is not Role.IGNORED}
    needed |= {project.split.column} if project.split.column else set()
    needed |= {*project.split.hash_by}
    needed = set(formulas_of(project, [*project.derived, *row_deciders(project)]).inputs) | (
        needed.difference(project.derived)
    )
    if lost := sorted(needed.difference(frame.columns)):
        lacks = "no longer has" if project.data.rows else "lacks"
        raise ScoreDeskError(f"The data {lacks} these columns: {listed(lost)}.")
    variables = {}
    for name in frame.columns.drop(project.derived, errors="ignore"):
        before, held = project.variables.get(name), column_type(frame[name])
        if name in source.options.text_columns:
            held = ColumnType.CATEGORY
        # Numbers can be treated as categories.
        as_levels = before is not None and before.type.has_levels and held is not ColumnType.DATE
        if before is not None and (before.type is held or as_levels) and name not in retyped:
            variables[name] = before
        elif before is None:
            variables[name] = _first_look(name, frame, source)
        elif before.role is Role.GROUP:
            variables[name] = replace(before, type=held)
        elif before.hand_edited or before.role in _FIXED_ROLES or name == project.split.column:
            raise ScoreDeskError(f"{name!r} was a {before.type}, and is now a {held}.")
        else:
            afresh = _first_look(name, frame, source)
            if before.role is Role.IGNORED and before.reason not in _REASONS_OF_TYPE:
                afresh = replace(afresh, role=Role.IGNORED, reason=before.reason)
            variables[name] = replace(afresh, included=before.included)
    variables |= {name: project.variables[name] for name in project.derived}
    moved = replace(project, data=source, variables=variables, split=source.drawable(project.split))
    changed = outdate(follow_inputs(project, moved))
    dataset = Dataset(frame)
    for name, variable in variables.items():
        if variable.type is ColumnType.ORDERED:
            order = _with_new_levels(variable, dataset.column(changed, name))
            changed = set_order(changed, name, order)
    return drawn_on_changed_data(changed, dataset)


def _with_new_levels(variable: Variable, column: "pd.Series[Any]") -> Sequence[str]:
    """The order, with any new level whose name gives it a place, as `G5` has after `G4`."""
    outside = variable.binning.bins.special if variable.binning else ()
    known = {*variable.order, *outside}
    new = [level for level in as_values(column, numeric=False).levels or () if level not in known]
    longer = evident_order([*variable.order, *new], str(column.name)) if new else None
    agrees = longer and tuple(level for level in longer if level in known) == variable.order
    return longer if longer and agrees else variable.order
