"""Ordering and merging the classes of a project's target."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.target import Kind, Target, match_levels
from scoredesk.core.values import as_values
from scoredesk.data.choose_classes import ClassChoices, merged_name, suggested_order, with_classes
from scoredesk.project import settings
from scoredesk.project.state import Project


def set_classes(project: Project, frame: pd.DataFrame, wanted: ClassChoices) -> Project:
    """Exactly this order and these merges. Every variable is then binned or counted again."""
    target = _target(project)
    own_order = project.variable(target.column).order  # as an ordered Categorical has
    if wanted.order is not None and not wanted.order and not order_to_suggest(project, frame):
        wanted = replace(wanted, order=own_order)
    return settings.set_target(project, with_classes(target, frame[target.column], wanted))


def order_classes(project: Project, frame: pd.DataFrame, order: Sequence[str] | None) -> Project:
    """The merges stay. `order` is as in `ClassChoices`."""
    now = ClassChoices.of(_target(project).classes)
    return set_classes(project, frame, replace(now, order=order))


def merge_classes(
    project: Project, frame: pd.DataFrame, members: Sequence[str], name: str = ""
) -> Project:
    """Make one class of several, which may be merged ones themselves."""
    target = _target(project)
    classes, now = target.classes, ClassChoices.of(target.classes)
    known = [*_values(target, frame), *classes.order, *now.merge]
    named = dict.fromkeys(map(classes.class_of, match_levels(members, known, target.column)))
    values = [value for one in named for value in classes.values_of(one)]
    if len(values) < 2:
        raise ScoreDeskError("Name two or more classes to merge.")
    if now.order is not None:
        values = [value for value in now.order if value in values] or values
    kept = {title: group for title, group in now.merge.items() if title not in named}
    name = name.strip() or merged_name(values, ordered=now.order is not None)
    if name in kept:
        raise ScoreDeskError(f"Another class is named {name!r} already.")
    return set_classes(project, frame, replace(now, merge=kept | {name: values}))


def split_class(project: Project, frame: pd.DataFrame, name: str) -> Project:
    """Give each value of a merged class its own again."""
    now = ClassChoices.of(_target(project).classes)
    if name not in now.merge:
        raise not_found("merged class", name, now.merge)
    kept = {title: group for title, group in now.merge.items() if title != name}
    return set_classes(project, frame, replace(now, merge=kept))


def order_to_suggest(project: Project, frame: pd.DataFrame) -> tuple[str, ...]:
    """Empty unless the target has classes without an order, whose names show one."""
    target = project.target
    if target is None or target.kind is not Kind.MULTICLASS:
        return ()
    return suggested_order(target, _values(target, frame))


def _values(target: Target, frame: pd.DataFrame) -> tuple[str, ...]:
    return as_values(frame[target.column], numeric=False).levels or ()


def _target(project: Project) -> Target:
    if project.target is None:
        raise ScoreDeskError("Choose a target first.")
    return project.target
