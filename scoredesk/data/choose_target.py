"""Choosing a target: its kind, its event and the values to set aside."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.errors import ScoreDeskError, listed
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
from scoredesk.data.profiles import column_type
from scoredesk.project.state import ColumnType

# A numeric target with more values than this is taken to be continuous.
_MOST_NUMBERED_CLASSES = 10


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
