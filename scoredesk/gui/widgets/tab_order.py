"""Tab follows the layout: one panel after another, each from the top."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget


def order_tabs(root: QWidget) -> None:
    """Qt's own order is that in which the controls were made, and some are made late."""
    for before, after in pairwise(controls(root)):
        QWidget.setTabOrder(before, after)


def controls(parent: QWidget) -> Iterator[QWidget]:
    """The visible widgets at which Tab stops, in reading order."""
    for child in _children(parent):
        if not child.isVisible() or child.isWindow():
            continue
        stops = child.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
        if stops and child.layout() is None and not isinstance(child, QScrollArea):
            yield child
        else:
            yield from controls(child)


def _children(parent: QWidget) -> list[QWidget]:
    if (layout := parent.layout()) is not None:
        return list(_laid_out(layout))
    widgets = [child for child in parent.children() if isinstance(child, QWidget)]
    return sorted(widgets, key=lambda child: (child.y(), child.x()))


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if (widget := item.widget()) is not None:
            yield widget
        elif (inner := item.layout()) is not None:
            yield from _laid_out(inner)
