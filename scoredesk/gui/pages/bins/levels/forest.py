"""Drawing each level's measure as a dot with its limits, across the line of its bin."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from scoredesk.core.classes import OrderedClasses
from scoredesk.gui.pages.bins.levels.figures import Figures
from scoredesk.gui.plots.axis_labels import short_number
from scoredesk.gui.widgets import theme

HELP = (
    "A dot is the level's figure, larger for more rows, and its whisker the 95% limits. The solid "
    "upright line is its bin's figure, and the dotted one that of all rows. A level is an orange "
    "diamond if its limits leave out its bin's figure, and an arrow if it lies off the scale."
)
_INSET = 9


def is_unlike_its_bin(figures: Figures, level: int, of_bin: float) -> bool:
    slack = 1e-9 * (figures.span[1] - figures.span[0])
    return bool(figures.low[level] > of_bin + slack or figures.high[level] < of_bin - slack)


def _x(figures: Figures, area: QRect, value: float) -> float:
    low, high = figures.span
    share = min(max((value - low) / (high - low), 0), 1)
    return area.left() + _INSET + share * (area.width() - 2 * _INSET)


def paint_level(
    painter: QPainter, area: QRect, figures: Figures, level: int, of_bin: float
) -> None:
    colours, value = theme.colours(), float(figures.values[level])
    top, bottom, y = area.top(), area.bottom() + 1, area.top() + area.height() // 2 + 0.5
    for upright, pen in (
        (figures.overall, QPen(QColor(colours.faint), 1, Qt.PenStyle.DotLine)),
        (of_bin, QPen(QColor(colours.muted), 1, c=Qt.PenCapStyle.FlatCap)),
    ):
        if figures.span[0] <= upright <= figures.span[1]:
            x = round(_x(figures, area, upright)) + 0.5
            painter.setPen(pen)
            painter.drawLine(QLineF(x, top, x, bottom))
    if np.isnan(value):
        return
    unlike = is_unlike_its_bin(figures, level, of_bin)
    colour = QColor(colours.event if unlike else colours.accent)
    # Without limits, as of one row, the figure could be anything.
    low, high = np.nan_to_num([figures.low[level], -figures.high[level]], nan=-1e300).tolist()
    pale = QColor(colour)
    pale.setAlpha(130)
    painter.setPen(QPen(pale, 1.5))
    painter.drawLine(QLineF(_x(figures, area, low), y, _x(figures, area, -high), y))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    x, counts = _x(figures, area, value), figures.levels.tally.count
    radius = 2.2 + 2.8 * float(np.sqrt(counts[level] / counts.max()))
    if beyond := (value > figures.span[1]) - (value < figures.span[0]):
        painter.drawPolygon([QPointF(x + 6 * beyond, y), QPointF(x, y - 4), QPointF(x, y + 4)])
    elif unlike:
        reach = radius + 1.5
        corners = ((reach, 0), (0, reach), (-reach, 0), (0, -reach))
        painter.drawPolygon([QPointF(x + across, y + down) for across, down in corners])
    else:
        painter.drawEllipse(QPointF(x, y), radius, radius)


def paint_axis(painter: QPainter, area: QRect, figures: Figures) -> None:
    painter.setPen(QColor(theme.colours().muted))
    for x, box, text in placed_ticks(painter.fontMetrics(), area, figures):
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        painter.drawLine(QLineF(x, area.bottom() - 3, x, area.bottom()))


def placed_ticks(
    metrics: QFontMetrics, area: QRect, figures: Figures
) -> list[tuple[float, QRectF, str]]:
    """Those that do not touch. One alone gives no scale, so finer ones are then tried."""
    usual = max(area.width() // 45, 2)
    for most in (usual, 3 * usual):
        placed, free = [], area.left()
        for value, text in _ticks(figures, most):
            x, width = _x(figures, area, value), metrics.horizontalAdvance(text)
            left = min(max(x - width / 2, area.left()), area.right() - width)
            if left >= free:
                placed.append((x, QRectF(left, area.top(), width + 1, area.height() - 3), text))
                free = round(left) + width + 6
        if len(placed) > 1:
            break
    return placed


def paint_mix(painter: QPainter, area: QRect, figures: Figures, level: int) -> None:
    """The shares of the classes, side by side."""
    tally, left = figures.levels.tally, area.left() + 6.0
    if not tally.count[level]:
        return
    widths = tally.matrix[1:, level] / tally.count[level] * (area.width() - 10)
    colours = theme.class_colours(
        tally.kind, len(widths), isinstance(figures.classes, OrderedClasses)
    )
    for width, colour in zip(widths.tolist(), colours, strict=True):
        painter.fillRect(QRectF(left, area.center().y() - 4, width, 10), colour)
        left += width


def _ticks(figures: Figures, most: int) -> list[tuple[float, str]]:
    low, high = figures.span
    if isinstance(figures.classes, OrderedClasses) and not figures.is_share:
        named = [(at, name) for at, name in enumerate(figures.classes, 1) if low <= at <= high]
        if named:
            return list(named)
    unit = 10.0 ** np.floor(np.log10((high - low) / (most + 1)))
    steps = [unit * size for size in (0.5, 1, 2, 5, 10)]
    ticks = [np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step for step in steps]
    # One tick alone gives no scale.
    enough = [values for values in ticks if len(values) > 1]
    values = next((values for values in enough if len(values) <= most + 1), enough[-1])
    return [
        (v, f"{100 * v:z.4g}%" if figures.is_share else short_number(v + 0.0))
        for v in values.tolist()
    ]
