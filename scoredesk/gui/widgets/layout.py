"""Building layouts and labels with the same spacing everywhere, and users' text kept as text."""

import html
import re
from collections.abc import Callable
from typing import TypeAlias, TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCursor, QFontMetrics, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from scoredesk.gui.widgets.theme import MARGIN, SPACING

STRETCH = None
# The property of a splitter that the analyst has dragged, today or before.
DRAGGED = "dragged"
_SMALLEST_TITLE = 10
_BETWEEN_WORDS = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[_.])")

# A widget, a layout, a gap in pixels, or STRETCH.
Item: TypeAlias = QWidget | QLayout | int | None
Box = TypeVar("Box", bound=QBoxLayout)


def column(*items: Item, margin: int = 0, spacing: int = SPACING) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def row(*items: Item, margin: int = 0, spacing: int = SPACING) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def form(fields: dict[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setSpacing(SPACING - 2)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in fields.items():
        add_field(layout, title, field)
    return layout


def add_field(layout: QFormLayout, title: str, field: QWidget) -> None:
    field.setAccessibleName(title)
    caption = label(title)
    caption.setToolTip(field.toolTip())
    layout.addRow(caption, field)


def frame(role: str, layout: QLayout) -> QFrame:
    widget = QFrame()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def card(layout: QLayout) -> QFrame:
    return frame("card", layout)


def scrolled(*items: Item, margin: int = 0) -> QScrollArea:
    """A column that scrolls if the window is too low for it."""
    content = QWidget()
    content.setObjectName("content")
    content.setLayout(column(*items, margin=margin))
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def side_panel(*items: Item, width: int) -> QFrame:
    """A `scrolled` card of fixed width."""
    panel = card(column(scrolled(*items, margin=MARGIN)))
    panel.setFixedWidth(round(width * max(panel.fontMetrics().horizontalAdvance("0") / 7.7, 1)))
    return panel


def splitter(orientation: Qt.Orientation, parts: dict[QWidget, int]) -> QSplitter:
    """Widgets that share space in the given proportions until the analyst drags the divider."""
    widget = QSplitter(orientation, handleWidth=SPACING, childrenCollapsible=False)
    for part in parts:
        widget.addWidget(part)
    widget.setSizes([100 * share for share in parts.values()])
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Plain text. Roles: hero, title, heading, figure, muted, warning."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


class ElidedLabel(QLabel):
    """One line of plain text that takes the room left over, and ends in … if that is too little."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHorizontalStretch(1)
        self.setSizePolicy(policy)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, font = self.contentsRect(), self.font()
        if self.property("role") == "title":  # a long name is written smaller before it is cut
            while (
                QFontMetrics(font).horizontalAdvance(self.text()) > area.width()
                and font.pointSizeF() > _SMALLEST_TITLE
            ):
                font.setPointSizeF(font.pointSizeF() - 0.5)
        text = QFontMetrics(font).elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.drawText(area, self.alignment(), text)

    def event(self, event: QEvent) -> bool:
        """What is cut short can be read in a tooltip."""
        asked = isinstance(event, QHelpEvent) and not self.toolTip()
        if asked and self.fontMetrics().horizontalAdvance(self.text()) > self.width():
            QToolTip.showText(QCursor.pos(), plain_tip(self.text()), self)
            return True
        return super().event(event)


def button(text: str, run: Callable[[], object], role: str = "") -> QPushButton:
    """Roles: primary, link."""
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: run())
    return widget


def breakable(name: str) -> str:
    """A name may break between its words, though no space parts them."""
    return _BETWEEN_WORDS.sub("\N{ZERO WIDTH SPACE}", name)


def with_infinity(bin_label: str) -> str:
    """As the window shows it. Files and commands write `inf`, which programs can read."""
    return bin_label.replace("(-inf, ", "(-∞, ").replace(", inf)", ", ∞)")


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and that Qt cannot mistake for markup."""
    return f"<qt>{html.escape(text[:2000]).replace(chr(10), '<br>')}</qt>" if text else ""


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()


def _filled(box: Box, items: tuple[Item, ...], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box
