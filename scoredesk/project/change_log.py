"""Keeping the change log: what a step did is found by comparing the projects around it.

To have something else logged, add its wording to a table in `project/decisions.py`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from scoredesk.core.binning import Binning
from scoredesk.core.errors import listed
from scoredesk.core.overrides import FIGURE_NAMES
from scoredesk.project.candidates import open_model
from scoredesk.project.decisions import OF_COLUMNS, OF_MODELS, OF_PROJECT, Wording, pins_in_words
from scoredesk.project.exclusion_log import of_exclusions
from scoredesk.project.grade_log import of_grades
from scoredesk.project.log_entry import Change, change_of_bins, now, shortened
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
    entries = [*of_models, *_of_project(before, after, action), *_of_bins(touched, action)]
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
    return [
        f"{name!r}: {sentence}"
        for name, old, new in _touched(_like_for_like(before, after), after)
        for sentence in _newly_lost(old.binning, new.binning)
    ]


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


def _of_project(
    before: Project, after: Project, action: str, watched: Sequence[Wording] = OF_PROJECT
) -> Iterator[Change]:
    for in_words in watched:
        old, new = in_words(before), in_words(after)
        if old is None or new is None or old == new:
            continue
        if isinstance(old, str) or isinstance(new, str):
            yield Change(now(), "", action, shortened(str(old)), shortened(str(new)))
            continue
        for name in {**old, **new}:
            was, becomes = old.get(name, ""), new.get(name, "")
            if was != becomes:
                variable = name if name in before.variables or name in after.variables else ""
                yield Change(now(), variable, action, shortened(was), shortened(becomes))


def _of_columns(touched: Sequence[_Touched], action: str) -> Iterator[Change]:
    alike = defaultdict[tuple[str, str], list[str]](list)
    for name, old, new in touched:
        for in_words in OF_COLUMNS:
            was, becomes = in_words(old), in_words(new)
            if was != becomes and was is not None and becomes is not None:
                alike[was, becomes].append(name)
    for (was, becomes), names in alike.items():
        if len(names) > _MOST_NAMED:
            yield Change(
                now(), "", action, shortened(was), shortened(f"{becomes}: {listed(names)}")
            )
        else:
            yield from (Change(now(), n, action, shortened(was), shortened(becomes)) for n in names)


def _of_bins(touched: Sequence[_Touched], action: str) -> Iterator[Change]:
    changed = [
        (name, old.binning, new.binning)
        for name, old, new in touched
        if old.binning and new.binning and old.binning is not new.binning
    ]
    rebinned = {name for name, old, new in changed if old.bins != new.bins}
    unnamed = 0
    for name, old, new in changed:
        if name not in rebinned:
            yield from _of_names(name, action, old, new)
            yield from _of_overrides(name, action, old, new)
            yield from _of_fixed_points(name, action, old, new)
        elif len(rebinned) <= _MOST_NAMED or old.hand_work or new.hand_work:
            yield change_of_bins(name, action, old, new)
            yield from (Change(now(), name, action, after=one) for one in _newly_lost(old, new))
        else:
            unnamed += 1
    if unnamed:
        yield Change(now(), "", action, after=f"{unnamed:,} variables have new bins")


def _of_names(name: str, action: str, old: Binning, new: Binning) -> Iterator[Change]:
    if old.bins.names == new.bins.names:
        return
    for at in range(new.bins.size):
        if old.bins.name(at) != new.bins.name(at):
            was, becomes = (shortened(one.bins.full_label(at)) for one in (old, new))
            yield Change(now(), name, action, was, becomes)


def _of_overrides(name: str, action: str, old: Binning, new: Binning) -> Iterator[Change]:
    def in_words(binning: Binning, at: int) -> str:
        tally, bins = binning.tally, binning.bins
        if tally.kind not in FIGURE_NAMES:
            return ""
        own = [f", set to {one.in_words(bins)}," for one in binning.overrides if one.bin == at]
        figure = f"{FIGURE_NAMES[tally.kind]} {tally.encoding[at]:z.4f}"
        return shortened(f"{figure}{''.join(own)[:150]} for {bins.label(at)}")

    reasons = {one.bin: one.reason for one in new.overrides}
    for at in sorted({one.bin for one in {*old.overrides} ^ {*new.overrides}}):
        texts = in_words(old, at), in_words(new, at)
        yield Change(now(), name, action, *texts, reason=reasons.get(at, ""))


def _of_fixed_points(name: str, action: str, old: Binning, new: Binning) -> Iterator[Change]:
    was, now_fixed = ({one.bin: one for one in binning.fixed} for binning in (old, new))
    for at in sorted(was | now_fixed):
        texts = [
            f"{new.bins.label(at)[:100]}: "
            + (f"fixed at {fixed[at].points:g} points" if at in fixed else "points fitted")
            for fixed in (was, now_fixed)
        ]
        if texts[0] != texts[1]:
            reason = now_fixed[at].reason if at in now_fixed else ""
            yield Change(now(), name, action, texts[0], texts[1], reason=reason)


def _newly_lost(old: Binning | None, new: Binning | None) -> tuple[str, ...]:
    return new.lost if old and new and new.lost is not old.lost else ()
