"""The colours of a target's classes."""

from functools import cache

from PySide6.QtGui import QColor

from scoredesk.core.ramp import ramp_colour, ranks
from scoredesk.core.target import Kind
from scoredesk.gui.widgets import theme
from scoredesk.project.state import Project


def class_colours(kind: Kind, count: int, ordered: bool) -> list[QColor]:
    """The colours stacked in a bar: one for each of several classes, and otherwise one for all."""
    if kind is not Kind.MULTICLASS:
        return [QColor(theme.colours().non_event)]
    if ordered:
        return list(map(QColor, _ramp(count)))
    return [theme.series_colour(index) for index in range(count)]


def has_ordered_classes(project: Project) -> bool:
    return project.target is not None and bool(project.target.classes.order)


@cache
def _ramp(count: int) -> tuple[str, ...]:
    return tuple(map(ramp_colour, ranks(count)))
