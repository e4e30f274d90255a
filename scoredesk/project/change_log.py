"""Keeping the change log: what a step did is found by comparing the projects around it."""

from dataclasses import replace

from scoredesk.project.log_entry import Change, change_of_bins, now, shortened
from scoredesk.project.ordering import cut_name
from scoredesk.project.state import Project, Variable

# A step that re-bins more variables than this is one entry, apart from hand edits that it replaces.
_MOST_NAMED = 5


def logged(before: Project, after: Project, action: str) -> Project:
    """`after`, with an entry for each variable whose bins, order or pins differ from `before`."""
    touched = [
        (name, old, new)
        for name, new in after.variables.items()
        if (old := before.variables.get(name, new)) is not new
    ]
    rebinned = [
        (name, old.binning, new.binning)
        for name, old, new in touched
        if old.binning
        and new.binning
        and old.binning is not new.binning
        and old.binning.bins != new.binning.bins
    ]
    entries = [
        change_of_bins(name, action, old, new)
        for name, old, new in rebinned
        if len(rebinned) <= _MOST_NAMED or old.hand_edited or new.hand_edited
    ]
    if unnamed := len(rebinned) - len(entries):
        entries.append(Change(now(), "", action, after=f"{unnamed:,} variables have new bins"))
    entries += [
        Change(now(), name, action, _order(old), _order(new))
        for name, old, new in touched
        if old.order != new.order
    ]
    named = {entry.variable for entry in entries}
    entries += [
        Change(now(), name, action, _pins(old), _pins(new))
        for name, old, new in touched
        if old.pins != new.pins and name not in named
    ]
    return replace(after, changes=(*after.changes, *entries)) if entries else after


def with_reason(project: Project, index: int, reason: str) -> Project:
    changes = list(project.changes)
    changes[index] = replace(changes[index], reason=" ".join(reason.split()))
    return replace(project, changes=tuple(changes))


def with_note(project: Project, variable: str, reason: str) -> Project:
    """A reason for bins that nobody has changed."""
    noted = replace(project, changes=(*project.changes, Change(now(), variable, "note")))
    return with_reason(noted, -1, reason)


def _pins(variable: Variable) -> str:
    pins = [cut_name(pin, variable.order or None) for pin in variable.pins]
    return f"pinned {', '.join(pins)}" if pins else "no pins"


def _order(variable: Variable) -> str:
    return shortened(f"order {', '.join(variable.order)}") if variable.order else "no order"
