"""Starting a project on a table, and choosing its target."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.codes import Code
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.samples import Split, SplitBy
from scoredesk.core.target import (
    MOST_CLASSES,
    Kind,
    Target,
    evident_event,
    evident_events,
    match_levels,
    telling_events,
)
from scoredesk.core.values import Values, as_values
from scoredesk.data.count_tables import find_counts
from scoredesk.data.dataset import Dataset
from scoredesk.data.evident_order import evident_order
from scoredesk.data.likely_groups import find_group
from scoredesk.data.profiles import column_type, first_look
from scoredesk.data.sealing import drawn_on_changed_data
from scoredesk.data.suggestions import looks_like_weight
from scoredesk.data.time_axis import UNUSED_DATES, with_time_axis
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.ordering import set_order
from scoredesk.project.settings import outdate
from scoredesk.project.state import ColumnType, DataSource, Project, Role, Variable
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress

# A numeric target with more values than this is taken to be continuous.
_MOST_NUMBERED_CLASSES = 10
_FIXED_ROLES = (Role.TARGET, Role.WEIGHT)
# These lapse when a column comes to hold something else.
_REASONS_OF_TYPE = (*UNUSED_DATES, IgnoredAs.BLANK)
_SAMPLE_COLUMN = re.compile("sample|split|partition|fold|holdout", re.IGNORECASE)
_SAMPLE_NAMES = {
    "validation_values": ("validation", "validate", "valid", "val"),
    "test_values": ("test", "holdout", "oot"),
}


def with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    """A caller's frame with its column labels as text, which is how a project names them."""
    names = pd.Index([str(label) for label in frame.columns])
    if names.has_duplicates:
        raise ScoreDeskError(f"Column names are repeated: {listed(names[names.duplicated()])}.")
    return frame.set_axis(names, axis=1)


def new_project(
    frame: pd.DataFrame,
    source: DataSource,
    declared: Mapping[str, Sequence[Code]] | None = None,
    progress: Progress = no_progress,
) -> Project:
    """A project with default roles. `declared` holds special codes that the file itself names."""
    names = list(frame.columns)
    found = map_on_cores(lambda name: _first_look(name, frame, source), names, progress)
    variables: dict[str, Variable] = dict(zip(names, found, strict=True))
    for name, codes in (declared or {}).items():
        variables[name] = replace(variables[name], special=tuple(codes))
    project = Project(source, variables=variables)
    return with_time_axis(_without_bookkeeping(project, frame), frame)


def _without_bookkeeping(project: Project, frame: pd.DataFrame) -> Project:
    """Ignore a count of rows or a customer's number, either of which would seem to predict."""
    if name := find_counts(frame):
        reason = IgnoredAs.LIKELY_COUNTS
    elif (group := find_group(frame, project.predictors)) and group.only_names:
        name, reason = group.column, IgnoredAs.LIKELY_GROUP
    else:
        return project
    ignored = replace(project.variables[name], role=Role.IGNORED, reason=reason)
    return project.with_variables({name: ignored})


def _first_look(name: str, frame: pd.DataFrame, source: DataSource) -> Variable:
    variable = first_look(name, frame[name])
    if name in source.options.text_columns and variable.type is ColumnType.NUMBER:
        return replace(variable, type=ColumnType.CATEGORY)
    # A sample is weighted by its outcome, which the weight would give away.
    if variable.role is Role.PREDICTOR and looks_like_weight(name, frame):
        return replace(variable, role=Role.IGNORED, reason=IgnoredAs.LIKELY_WEIGHT)
    return variable


def likely_kind(column: Values) -> Kind:
    """The kind of target that a column's values suggest."""
    distinct = np.unique(column.numbers[~np.isnan(column.numbers)])
    if len(distinct) <= 2:
        return Kind.BINARY
    numbered = len(distinct) <= _MOST_NUMBERED_CLASSES and (distinct == np.floor(distinct)).all()
    if evident_events(column.levels or ()):
        return Kind.BINARY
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
    events = events or evident_events(kept)
    event = evident_event(kept, name)
    if not events and event is None:
        raise ScoreDeskError(
            f"Which value of {name!r} is the event (the bad outcome)? "
            f"Give {how_to_name_event} one or more of {listed(kept)}."
        )
    return Target(name, kind, match_levels(events or [str(event)], kept, name), left_out)


def suggest_target(name: str, column: "pd.Series[Any]", kind: Kind | None = None) -> Target:
    """A target for the window, which shows its guess: failing a telling name, the rarest value."""
    if column_type(column) is ColumnType.DATE:
        raise ScoreDeskError(f"{name!r} holds dates, which cannot be the target.")
    kind = kind or likely_kind(as_values(column))
    if kind is Kind.CONTINUOUS:
        as_values(column, numeric=True)  # raises at the first word
        return Target(name, kind)
    values = as_values(column, numeric=False)
    levels = values.levels or ()
    if len(levels) > MOST_CLASSES:
        raise ScoreDeskError(
            f"{name!r} has {len(levels):,} different values; an outcome has at most {MOST_CLASSES}."
        )
    events: list[str] = []
    if kind is Kind.BINARY and len(levels) > 1:
        counts = np.bincount(values.per_row(range(len(levels)), blank=len(levels)))[: len(levels)]
        evident = evident_event(levels, name)
        events = [evident] if evident else telling_events(levels) or [levels[counts.argmin()]]
    return choose_target(name, column, kind, events)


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


def on_changed_data(
    project: Project, frame: pd.DataFrame, source: DataSource, retyped: Collection[str] = ()
) -> Project:
    """The project on other rows: hand-made bins are to be recounted, and the rest found anew.

    A column that is `retyped`, or no longer fits its type, starts afresh if no work rests on it.
    """
    needed = {n for n, variable in project.variables.items() if variable.role is not Role.IGNORED}
    needed |= {project.split.column} if project.split.column else set()
    if lost := sorted(needed.difference(frame.columns)):
        raise ScoreDeskError(f"The data no longer has these columns: {listed(lost)}.")
    variables = {}
    for name in frame.columns:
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
    changed = outdate(replace(project, data=source, variables=variables))
    for name, variable in variables.items():
        if variable.type is ColumnType.ORDERED:
            changed = set_order(changed, name, _with_new_levels(variable, frame[name]))
    return drawn_on_changed_data(changed, Dataset(frame))


def _with_new_levels(variable: Variable, column: "pd.Series[Any]") -> Sequence[str]:
    """The order, with any new level whose name gives it a place, as `G5` has after `G4`."""
    outside = variable.binning.bins.special if variable.binning else ()
    known = {*variable.order, *outside}
    new = [level for level in as_values(column, numeric=False).levels or () if level not in known]
    longer = evident_order([*variable.order, *new], str(column.name)) if new else None
    agrees = longer and tuple(level for level in longer if level in known) == variable.order
    return longer if longer and agrees else variable.order
