"""Painting the bins over the distribution: levels, cuts, labels and the selection."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QTransform

from scoredesk.core.arrays import Floats
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_number
from scoredesk.gui.plots.overlay import (
    BARS_TOP,
    LEVELS_BOTTOM,
    LEVELS_TOP,
    Curve,
    Overlay,
    OverlayPainter,
    used_colour,
)
from scoredesk.gui.plots.strip import Span, Strip
from scoredesk.gui.widgets import theme
from scoredesk.sdk import BinChart, Column, Style

_CENTRE = Qt.AlignmentFlag.AlignCenter
_LOCK = 11


@dataclass(frozen=True, eq=False)
class Picture:
    """`low` and `high` are the levels at the foot and head of their band. `notes` are the
    counts of bars too tall to draw, by place.
    """

    binning: Binning
    strip: Strip
    chart: BinChart
    low: float
    high: float
    notes: list[tuple[float, str]]
    selection: frozenset[int]
    cut: int | None
    drop_target: int | None
    overlay: Overlay

    def height(self, level: float) -> float:
        share = min(max((level - self.low) / (self.high - self.low), -0.08), 1.08)
        return LEVELS_BOTTOM + share * (LEVELS_TOP - LEVELS_BOTTOM)


class BinLayer(pg.GraphicsObject):  # type: ignore[misc]
    """One item that paints in pixels, since an item a label would be too slow to drag."""

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.hovered: int | None = None
        self.curve: Curve | None = None
        self.carried: tuple[QPointF, str] | None = None
        self.handles: dict[int, QRectF] = {}
        self._to_pixels = QTransform()

    def boundingRect(self) -> QRectF:
        return QRectF(-1e4, -1, 2e4, 3)

    def paint(self, painter: QPainter, *_: object) -> None:
        picture = self.picture
        if picture is None:
            return
        self._to_pixels = painter.worldTransform()
        painter.setWorldTransform(QTransform())
        font = QFont(self.getViewWidget().font())
        font.setPointSizeF(font.pointSizeF() * 0.92)
        painter.setFont(font)
        self._paint_spans(painter, picture)
        overlay, over = (
            picture.overlay,
            OverlayPainter(painter, picture.strip, self._at, picture.height),
        )
        if overlay.resampled is not None:
            over.resampled(overlay.resampled)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_levels(painter, picture)
        if overlay.used is not None:
            self._paint_used(painter, picture, overlay.used)
        if overlay.validation is not None:
            over.validation(overlay.validation, picture.chart.stacked)
        if overlay.limits is not None:
            over.limits(*overlay.limits)
        self._paint_cuts(painter, picture)
        if self.curve is not None:
            over.curve(self.curve)
        over.alike(overlay.alike)
        painter.setPen(QColor(theme.colours().text))
        taken = -np.inf
        for place, text in picture.notes:
            box = _box(painter, text, self._at(place, BARS_TOP) + QPointF(0, 10))
            box.moveLeft(max(box.left(), self._at(0, 0).x()))
            if box.left() > taken:
                backing = QColor(theme.colours().surface)
                backing.setAlpha(190)
                painter.fillRect(box.adjusted(4, 1, -4, -1), backing)
                painter.drawText(box, _CENTRE, text)
                taken = box.right()
        if self.carried is not None:
            point, text = self.carried
            _pill(painter, _box(painter, text, point - QPointF(0, 16)), text, strong=True)

    def _at(self, place: float, height: float) -> QPointF:
        return self._to_pixels.map(QPointF(place, height))

    def _paint_spans(self, painter: QPainter, picture: Picture) -> None:
        colours = theme.colours()
        for span in picture.strip.spans:
            fill = QColor(colours.muted)
            fill.setAlpha(16 if span.left >= picture.strip.regular_end else 0)
            if span.bin in picture.selection or span.bin == picture.drop_target:
                fill = QColor(colours.accent)
                fill.setAlpha(70 if span.bin == picture.drop_target else 34)
            if fill.alpha():
                area = QRectF(self._at(span.left, 1), self._at(span.right, 0))
                painter.fillRect(area.adjusted(1, 0, -1, 0), fill)
            if not picture.binning.bins.numeric and span.left < picture.strip.regular_end:
                top = self._at((span.left + span.right) / 2, 1) + QPointF(0, 10)
                painter.setPen(QColor(colours.muted))
                painter.drawText(_box(painter, "000", top), _CENTRE, str(span.bin + 1))
        if picture.chart.baseline is not None:
            height = picture.height(picture.chart.baseline)
            painter.setPen(QPen(QColor(colours.line), 1))
            painter.drawLine(QLineF(self._at(0, height), self._at(picture.strip.end, height)))

    def _paint_levels(self, painter: QPainter, picture: Picture) -> None:
        colours, chart, flags = theme.colours(), picture.chart, picture.binning.flags
        alone, regular = len(chart.lines) == 1, picture.binning.bins.regular
        for span in picture.strip.spans:
            if not picture.binning.tally.count[span.bin]:
                continue
            if chart.stacked:
                self._paint_stack(painter, picture, span)
                continue
            for number, line in enumerate(chart.lines):
                level = float(line.values[span.bin])
                left = self._at(span.left, picture.height(level)) + QPointF(2, 0)
                right = self._at(span.right, picture.height(level)) - QPointF(2, 0)
                colour = QColor(colours.accent) if alone else theme.series_colour(number)
                if alone and chart.baseline is not None:
                    self._paint_band(painter, picture, span.bin, left, right)
                dash = Qt.PenStyle.DotLine if span.guest else Qt.PenStyle.SolidLine
                painter.setPen(QPen(colour, 2.5, dash, Qt.PenCapStyle.FlatCap))
                painter.drawLine(QLineF(left, right))
            if alone:
                text = _level_text(line, level)
                if span.guest:
                    text = f"in bin {span.bin + 1}" if span.bin < regular else "merged"
                above = chart.baseline is None or level >= chart.baseline
                held = picture.overlay.validation
                if held is not None and not np.isnan(held[0, span.bin]):
                    above = level >= held[0, span.bin]  # on the side that its dashes leave free
                used = picture.overlay.used
                if used is not None and not np.isnan(used[span.bin]):
                    above = level >= used[span.bin]
                box = _box(painter, text, (left + right) / 2 + QPointF(0, -10 if above else 11))
                if box.width() - 12 <= right.x() - left.x() + 2:
                    painter.setPen(QColor(colours.warning if flags[span.bin] else colours.text))
                    painter.drawText(box, _CENTRE, text)

    def _paint_used(self, painter: QPainter, picture: Picture, used: Floats) -> None:
        """Each figure lies on the side of its line away from the level that was observed."""
        observed = picture.chart.lines[0].values
        for span in picture.strip.spans:
            level = float(used[span.bin])
            if span.guest or np.isnan(level):
                continue
            left = self._at(span.left, picture.height(level)) + QPointF(2, 0)
            right = self._at(span.right, picture.height(level)) - QPointF(2, 0)
            painter.setPen(QPen(used_colour(), 2.5, c=Qt.PenCapStyle.FlatCap))
            painter.drawLine(QLineF(left, right))
            text = _level_text(picture.chart.lines[0], level)
            shift = QPointF(0, -10 if level > observed[span.bin] else 11)
            box = _box(painter, text, (left + right) / 2 + shift)
            if box.width() - 12 <= right.x() - left.x() + 2:
                painter.drawText(box, _CENTRE, text)

    def _paint_stack(self, painter: QPainter, picture: Picture, span: Span) -> None:
        below = 0.0
        for number, line in enumerate(picture.chart.lines):
            above = below + float(line.values[span.bin])
            corner = self._at(span.left, picture.height(above))
            area = QRectF(corner, self._at(span.right, picture.height(below)))
            painter.fillRect(area.adjusted(2, 0, -2, 0), theme.series_colour(number))
            below = above

    def _paint_band(
        self, painter: QPainter, picture: Picture, index: int, left: QPointF, right: QPointF
    ) -> None:
        """Shade the spread around a level or, without one, the level's distance from the base."""
        chart, colours = picture.chart, theme.colours()
        level = float(chart.lines[0].values[index])
        ends = level, chart.baseline or 0.0
        if chart.spread is not None:
            ends = level - float(chart.spread[index]), level + float(chart.spread[index])
        top, bottom = (self._at(0, picture.height(end)).y() for end in ends)
        fill = QColor(colours.accent)
        fill.setAlpha(48)
        painter.fillRect(
            QRectF(QPointF(left.x(), top), QPointF(right.x(), bottom)).normalized(), fill
        )

    def _paint_cuts(self, painter: QPainter, picture: Picture) -> None:
        colours, bins = theme.colours(), picture.binning.bins
        strong = {picture.cut, self.hovered}
        ends = [-np.inf, -np.inf]
        self.handles = {}
        for index, place in enumerate(picture.strip.borders):
            top, bottom = self._at(place, 1), self._at(place, 0)
            x = round(top.x()) + 0.5
            pinned = index in picture.overlay.pinned
            if bins.numeric or pinned:
                box = _box(painter, _cut_text(bins, index), QPointF(x, 0))
                widening = (_LOCK / 2 if bins.numeric else 3) if pinned else 0
                box.adjust(-widening, 0, widening, 0)
                box.moveLeft(min(box.left(), self._at(picture.strip.end, 0).x() - box.width()))
                box.moveLeft(max(box.left(), self._at(0, 0).x()))
                # Crowded handles take a second line, and then show only when they are chosen.
                line = next((line for line, end in enumerate(ends) if box.left() > end + 1), None)
                below = (line or 0) if bins.numeric else 1  # the groups' numbers take the first
                box.moveTop(top.y() + 1 + below * (box.height() + 2))
                if line is not None:
                    ends[line] = box.right()
                if line is not None or index in strong:
                    self.handles[index] = box
            colour = QColor(colours.accent if index in strong else colours.muted)
            painter.setPen(QPen(colour, 2 if index in strong else 1))
            start = self.handles[index].bottom() if index in self.handles else top.y()
            start = start if bins.numeric else top.y()
            painter.drawLine(QLineF(x, start, x, bottom.y()))
        for index in sorted(self.handles, key=strong.__contains__):
            pinned = index in picture.overlay.pinned
            _pill(painter, self.handles[index], _cut_text(bins, index), index in strong, pinned)


def _level_text(line: Column, level: float) -> str:
    return f"{level:z.2f}" if line.style is Style.DECIMAL else line.style.write(level)


def _cut_text(bins: Bins, index: int) -> str:
    """Between groups, the bars below say where the cut is, so its handle is only a lock."""
    return write_number(bins.cuts[index]) if bins.numeric else ""


def _box(painter: QPainter, text: str, centre: QPointF) -> QRectF:
    metrics = painter.fontMetrics()
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + 12, metrics.height() + 2)
    box.moveCenter(centre)
    return box


def _pill(painter: QPainter, box: QRectF, text: str, strong: bool, locked: bool = False) -> None:
    colours = theme.colours()
    painter.setPen(QColor(colours.accent if strong else colours.muted))
    painter.setBrush(QColor(colours.accent if strong else colours.surface))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(QColor(colours.on_accent if strong else colours.text))
    painter.drawText(box.adjusted(_LOCK * locked, 0, 0, 0), _CENTRE, text)
    if locked:
        body = QRectF(box.left() + 5, box.center().y() - 1, 8, 6)
        painter.drawArc(QRectF(body.left() + 1.5, body.top() - 4.5, 5, 9), 0, 180 * 16)
        painter.fillRect(body, painter.pen().color())
