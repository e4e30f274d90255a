"""The cuts' handles along the head of the editor's chart, each with its label."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from scoredesk.gui.widgets import theme

_LOCK, _PADDING, _GAP = 11, 10, 2
_MOST_LINES = 4


def handle_width(metrics: QFontMetrics, text: str, locked: bool) -> float:
    return metrics.horizontalAdvance(text) + _PADDING + (_LOCK if text else 8) * locked


def line_height(metrics: QFontMetrics) -> int:
    return metrics.height() + 2 + _GAP


def lines_needed(widths: Sequence[float], room: float) -> int:
    """One, unless that would push the handles far from their cuts."""
    return min(math.ceil(sum(width + _GAP for width in widths) / max(0.8 * room, 1)), _MOST_LINES)


def place_handles(
    metrics: QFontMetrics, centres: Sequence[float], widths: Sequence[float], area: QRectF
) -> list[QRectF]:
    """Each as near to its cut as the others allow, from the top of the area."""
    lines, step = lines_needed(widths, area.width()), line_height(metrics)
    boxes = [QRectF(0, area.top() + 1, width, step - _GAP) for width in widths]
    for line in range(lines):
        own = slice(line, None, lines)
        spaced = [width + _GAP for width in widths[own]]
        lefts = side_by_side(centres[own], spaced, area.left(), area.right())
        for box, left in zip(boxes[own], lefts, strict=True):
            box.translate(left + _GAP / 2, line * step)
    return boxes


def side_by_side(
    centres: Sequence[float], widths: Sequence[float], start: float, end: float
) -> list[float]:
    """The left ends of boxes that keep their order, do not overlap, and move as little as they can.

    Boxes that touch become a block, which lies where its members on average want it.
    """
    blocks: list[tuple[float, list[int]]] = []
    for index in range(len(centres)):
        members = [index]
        while True:
            wishes, length = 0.0, 0.0
            for member in members:
                wishes += centres[member] - widths[member] / 2 - length
                length += widths[member]
            left = max(min(wishes / len(members), end - length), start)
            if not blocks or blocks[-1][0] + sum(widths[at] for at in blocks[-1][1]) <= left:
                break
            members = blocks.pop()[1] + members
        blocks.append((left, members))
    return [left + sum(widths[own[0] : at]) for left, own in blocks for at in own]


def text_box(painter: QPainter, text: str, centre: QPointF, padding: int = _PADDING) -> QRectF:
    metrics = painter.fontMetrics()
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + padding, metrics.height())
    box.moveCenter(centre)
    return box


def paint_pill(
    painter: QPainter, box: QRectF, text: str, strong: bool, locked: bool = False
) -> None:
    colours = theme.colours()
    painter.setPen(QColor(colours.accent if strong else colours.muted))
    painter.setBrush(QColor(colours.accent if strong else colours.surface))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(QColor(colours.on_accent if strong else colours.text))
    painter.drawText(box.adjusted(_LOCK * locked, 0, 0, 0), Qt.AlignmentFlag.AlignCenter, text)
    if locked:
        body = QRectF(box.left() + 5, box.center().y() - 1, 8, 6)
        painter.drawArc(QRectF(body.left() + 1.5, body.top() - 4.5, 5, 9), 0, 180 * 16)
        painter.fillRect(body, painter.pen().color())
