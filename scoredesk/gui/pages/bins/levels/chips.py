"""A bin's levels as small labels that flow over a few lines."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from scoredesk.gui.widgets import theme

_PADDING, _GAP = 6, 2


@dataclass(frozen=True)
class Chip:
    """One level or, at the end, all those that found no room."""

    text: str
    area: QRect
    levels: list[int]


def lay_out(
    levels: list[int], names: Sequence[str], metrics: QFontMetrics, area: QRect, lines: int
) -> list[Chip]:
    chips: list[Chip] = []
    x, line, height = 0, 0, metrics.height() + 1

    def chip(text: str, held: list[int]) -> Chip:
        top, width = area.top() + line * (height + _GAP), metrics.horizontalAdvance(text) + _PADDING
        return Chip(text, QRect(area.left() + x, top, width, height), held)

    for at, level in enumerate(levels):
        name = " ".join(names[level].split())
        needed = metrics.horizontalAdvance(name) + _PADDING
        if x and line + 1 < lines and x + needed > area.width():
            x, line = 0, line + 1
        room = area.width() - x
        if line + 1 == lines and at + 1 < len(levels):
            room -= metrics.horizontalAdvance(f"+{len(levels) - at:,}") + _PADDING + _GAP
        if x and needed > room:
            return [*chips, chip(f"+{len(levels) - at:,}", levels[at:])]
        if needed > room:
            name = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room - _PADDING)
        chips.append(chip(name, [level]))
        x += chips[-1].area.width() + _GAP
    return chips


def paint_chip(painter: QPainter, chip: Chip, top: int, chosen: bool) -> None:
    colours, area = theme.colours(), chip.area.translated(0, top)
    fill = QColor(colours.accent if chosen else colours.line)
    fill.setAlpha(255 if chosen else 150)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(area, 3, 3)
    painter.setPen(QColor(colours.on_accent if chosen else colours.text))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, chip.text)
