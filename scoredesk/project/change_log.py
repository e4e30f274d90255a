"""Keeping the change log: what a step did is found by comparing the projects around it.

To have something else logged, add its wording to a table in `project/decisions.py`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import TypeAlias

from scoredesk.core.errors import listed
from scoredesk.project.bins_log import changes_of_bins, changes_of_marks, in_full
from scoredesk.project.candidates import open_model
from scoredesk.project.decisions import OF_COLUMNS, OF_MODELS, OF_PROJECT, Wording, pins_in_words
from scoredesk.project.exclusion_log import of_exclusions
from scoredesk.project.grade_log import of_grades
from scoredesk.project.log_entry import Change, contrasted, now, shortened
from scoredesk.project.state import Project, Variable

# A step that does the same to more variables than this is one entry, but for hand edits.
_MOST_NAMED = 5

# A variable's name, and what it was before and after a step.
_Touched: TypeAlias = tuple[str, Variable, Variable]


def logged(before: Project, after: Project, action: str) -> Project:
    """`after`, with an entry for each decision in which it differs from `before`."""
    of_models = list(_of_project(before, after, action, OF_MODELS))
    before = _like_for_like(before, after)
    if len(after.candidates) > 1:
        action = f"{action}, in {after.model_name}"
    touched = _touched(before, after)
    recounted = _with_other_bins(touched)
    entries = [*of_models, *_of_project(before, after, action), *_of_bins(recounted, action)]
    entries += _of_columns(touched, action)
    entries += of_exclusions(before.exclusions, after.exclusions, action)
    entries += of_grades(before.grades, after.grades, action)
    named = {entry.variable for entry in entries}
    entries += [
        Change(now(), name, action, pins_in_words(old), pins_in_words(new))
        for name, old, new in touched
        if old.pins != new.pins and name not in named
    ]
    return replace(after, changes=(*after.changes, *entries)) if entries else after


def losses(before: Project, after: Project) -> list[str]:
    """Sentences on the names and overrides that could not follow their bins through a step."""
    return [f"{name!r}: {sentence}" for name, sentence in _losses(before, after)]


def with_losses_logged(before: Project, after: Project) -> Project:
    """For bins that arrive after the step that called for them has been logged."""
    entries = [Change(now(), name, "recount", after=lost) for name, lost in _losses(before, after)]
    return replace(after, changes=(*after.changes, *entries)) if entries else after


def with_reason(project: Project, index: int, reason: str) -> Project:
    changes = list(project.changes)
    changes[index] = replace(changes[index], reason=" ".join(reason.split()))
    return replace(project, changes=tuple(changes))


def with_step_reason(before: Project, after: Project, reason: str) -> Project:
    """`after`, with a reason on every entry that it has gained since `before`."""
    if reason:
        for index in range(len(before.changes), len(after.changes)):
            after = with_reason(after, index, reason)
    return after


def with_note(project: Project, variable: str, reason: str) -> Project:
    """A reason for bins that nobody has changed."""
    noted = replace(project, changes=(*project.changes, Change(now(), variable, "note")))
    return with_reason(noted, -1, reason)


def _like_for_like(before: Project, after: Project) -> Project:
    """Opening another model changes nothing in it. A new one is compared with its original."""
    known = after.model_name in before.candidates
    return open_model(before, after.model_name) if known else before


def _touched(before: Project, after: Project) -> list[_Touched]:
    return [
        (name, old, new)
        for name, new in after.variables.items()
        if (old := before.variables.get(name, new)) is not new
    ]


def _with_other_bins(touched: Sequence[_Touched]) -> list[_Touched]:
    return [
        (name, old, new)
        for name, old, new in touched
        if old.binning is not new.binning or (old.stale and not new.stale)
    ]


def _losses(before: Project, after: Project) -> Iterator[tuple[str, str]]:
    for name, old, new in _with_other_bins(_touched(_like_for_like(before, after), after)):
        yield from ((name, sentence) for sentence in _newly_lost(old, new))


def _newly_lost(old: Variable, new: Variable) -> tuple[str, ...]:
    """Bins that wait to be counted again tell of their losses once they have been."""
    if new.current is None or (old.current and old.current.lost is new.current.lost):
        return ()
    return new.current.lost


def _of_project(
    before: Project, after: Project, action: str, watched: Sequence[Wording] = OF_PROJECT
) -> Iterator[Change]:
    for in_words in watched:
        old, new = in_words(before), in_words(after)
        if old is None or new is None or old == new:
            continue
        if isinstance(old, str) or isinstance(new, str):
            yield Change(now(), "", action, *contrasted(str(old), str(new)))
            continue
        for name in {**old, **new}:
            was, becomes = old.get(name, ""), new.get(name, "")
            if was != becomes:
                variable = name if name in before.variables or name in after.variables else ""
                yield Change(now(), variable, action, *contrasted(was, becomes))


def _of_columns(touched: Sequence[_Touched], action: str) -> Iterator[Change]:
    alike = defaultdict[tuple[str, str], list[str]](list)
    watched = attrgetter(*OF_COLUMNS)
    for name, old, new in touched:
        if watched(old) == watched(new):
            continue
        for in_words in OF_COLUMNS.values():
            was, becomes = in_words(old), in_words(new)
            if was != becomes and was is not None and becomes is not None:
                alike[was, becomes].append(name)
    for (was, becomes), names in alike.items():
        if len(names) > _MOST_NAMED:
            yield Change(
                now(), "", action, shortened(was), shortened(f"{becomes}: {listed(names)}")
            )
        else:
            yield from (Change(now(), n, action, *contrasted(was, becomes)) for n in names)


def _of_bins(touched: Sequence[_Touched], action: str) -> Iterator[Change]:
    rebinned = {
        name
        for name, old, new in touched
        if old.binning and new.current and old.binning is not new.binning
        if old.binning.bins != new.current.bins
    }
    unnamed = 0
    for name, old, new in touched:
        before, after, lost = old.binning, new.current, _newly_lost(old, new)
        if before and before.hand_work and new.binning is None:
            yield Change(now(), name, action, in_full(before), "no bins")
        elif before and after and name in rebinned:
            if len(rebinned) <= _MOST_NAMED or before.hand_work or after.hand_work:
                yield from changes_of_bins(name, action, before, after)
            else:
                unnamed += 1
        elif before and after and before is not after and not lost:
            yield from changes_of_marks(name, action, before, after)
        yield from (Change(now(), name, action, after=sentence) for sentence in lost)
    if unnamed:
        yield Change(now(), "", action, after=f"{unnamed:,} variables have new bins")
