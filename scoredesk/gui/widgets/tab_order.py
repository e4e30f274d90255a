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
    widgets = [child for child in parent.children() if isinstance(child, QWidget)]
    if (layout := parent.layout()) is not None:
        return list(_laid_out(layout, widgets))
    return sorted(widgets, key=lambda child: (child.y(), child.x()))


def _laid_out(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    """Not by `itemAt`, whose wrappers outlive the items that Qt deletes, and corrupt the heap."""
    inner = [child for child in layout.children() if isinstance(child, QLayout)]
    parts: list[QWidget | QLayout] = [*widgets, *inner]
    places = {layout.indexOf(part): part for part in parts}
    for place in sorted(places.keys() - {-1}):
        if isinstance(part := places[place], QLayout):
            yield from _laid_out(part, widgets)
        else:
            yield part
