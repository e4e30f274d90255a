"""Painting the editor's chart, back to front: the selection, rows, levels, evidence and cuts."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QTransform

from scoredesk.core.target import Kind
from scoredesk.gui.plots import handles
from scoredesk.gui.plots.level_painter import LevelPainter, write_on_backing
from scoredesk.gui.plots.overlay import Bands, Curve, OverlayPainter
from scoredesk.gui.plots.picture import Picture
from scoredesk.gui.widgets import theme
from scoredesk.sdk import Style

# Of the chart's height.
_BARS_PART = 0.22
# In pixels.
_LONGEST_CUT_NAME, _LOW_CHART = 130, 170


class BinLayer(pg.GraphicsObject):  # type: ignore[misc]
    """One item that paints in pixels, since an item a label would be too slow to drag.

    `handles` and `figures` say where the last painting put the cuts' labels and the bins' figures.
    """

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.bands = Bands()
        self.hovered: int | None = None
        self.curve: Curve | None = None
        self.carried: tuple[QPointF, str] | None = None
        self.handles: dict[int, QRectF] = {}
        self.figures: list[tuple[str, QRectF]] = []
        self._to_pixels = QTransform()

    @property
    def font(self) -> QFont:
        font = QFont(self.getViewWidget().font())
        font.setPointSizeF(font.pointSizeF() * 0.92)
        return font

    def fit_bands(self, picture: Picture, width: float, height: float) -> None:
        """The words take the pixels that they need, and the levels all that is left."""
        metrics = QFontMetrics(self.font)
        pixel = 1 / max(height, 100)
        line = metrics.height() * pixel
        widths = [width for _, width in self._handle_labels(picture, width).values()]
        lines = handles.lines_needed(widths, width)
        foot = 1 - (lines * handles.line_height(metrics) + 4) * pixel
        margin = 0.3 * line if picture.chart.stacked else 1.1 * line
        # On a low chart the captions lie over the bars.
        own_line = bool(picture.captions) and height >= _LOW_CHART
        captions = _BARS_PART + (0.7 if own_line else -0.3) * line
        bottom = _BARS_PART + margin + (1.1 if own_line else 0.4) * line
        self.bands = Bands(_BARS_PART, captions, bottom, max(foot - margin, bottom + line), foot)

    def boundingRect(self) -> QRectF:
        return QRectF(-1e4, -1, 2e4, 3)

    def paint(self, painter: QPainter, *_: object) -> None:
        picture = self.picture
        if picture is None:
            return
        self._to_pixels = painter.worldTransform()
        painter.setWorldTransform(QTransform())
        painter.setFont(self.font)
        overlay, chart = picture.overlay, picture.chart
        levels = LevelPainter(painter, picture, self.bands, self._at)
        over = OverlayPainter(painter, picture.strip, self.bands, self._at, levels.height)
        self._paint_spans(painter, picture)
        self._paint_bars(painter, picture)
        if overlay.resampled is not None:
            over.resampled(overlay.resampled)
        if chart.stacked:
            levels.stacks(theme.class_colours(Kind.MULTICLASS, len(chart.lines), chart.ordered))
        else:
            levels.shading()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if picture.fine is not None:
            levels.fine(picture.fine)
        if not chart.stacked:
            levels.lines()
        if overlay.validation is not None:
            over.validation(overlay.validation, chart.stacked)
        if overlay.limits is not None:
            over.limits(*overlay.limits)
        self._paint_cuts(painter, picture)
        self._paint_counts(painter, picture)
        if self.curve is not None:
            over.curve(self.curve)
        self._paint_captions(painter, picture)
        over.alike(overlay.alike)
        if len(chart.lines) == 1 and not chart.stacked:
            levels.write_figures()
        self.figures = levels.figures
        if self.carried is not None:
            point, text = self.carried
            box = handles.text_box(painter, text, point - QPointF(0, 16))
            handles.paint_pill(painter, box, text, strong=True)

    def _at(self, place: float, height: float) -> QPointF:
        return self._to_pixels.map(QPointF(place, height))

    def _paint_spans(self, painter: QPainter, picture: Picture) -> None:
        colours = theme.colours()
        for span in picture.strip.spans:
            fill = QColor(colours.muted)
            fill.setAlpha(16 if span.left > picture.strip.regular_end else 0)
            if span.bin in picture.selection or span.bin == picture.drop_target:
                fill = QColor(colours.accent)
                fill.setAlpha(70 if span.bin == picture.drop_target else 34)
            if fill.alpha():
                area = QRectF(self._at(span.left, 1), self._at(span.right, 0))
                painter.fillRect(area.adjusted(1, 0, -1, 0), fill)

    def _paint_bars(self, painter: QPainter, picture: Picture) -> None:
        bars, kind = picture.strip.bars, picture.binning.tally.kind
        if not bars:
            return
        origin, unit = self._at(0, 0), self._at(1, 1) - self._at(0, 0)
        sums = np.array([bar.sums for bar in bars]).T
        lefts, rights = origin.x() + unit.x() * np.array([(one.left, one.right) for one in bars]).T
        insets = np.clip((rights - lefts) * 0.08, 0.5, 4)
        lefts, widths = (lefts + insets).tolist(), (rights - lefts - 2 * insets).tolist()
        stacked = sums[1:] if kind is Kind.MULTICLASS else sums[:1]
        # A bar with any rows at all is a pixel high.
        whole = np.maximum(
            -unit.y() * self.bands.bars_top * (sums[0] / picture.tallest).clip(0, 1), 1
        )
        heights = stacked * whole / np.where(sums[0] > 0, sums[0], 1)
        tops = origin.y() - np.cumsum(heights, axis=0)
        painter.setPen(Qt.PenStyle.NoPen)
        colours = theme.class_colours(kind, len(tops), picture.chart.ordered)
        for top, height, colour in zip(tops, heights, colours, strict=True):
            painter.setBrush(colour)
            painter.drawRects(list(map(QRectF, lefts, top.tolist(), widths, height.tolist())))

    def _paint_counts(self, painter: QPainter, picture: Picture) -> None:
        """Of the bars that are too tall to draw."""
        taken, inside = -np.inf, self._at(picture.strip.end, 0).x()
        for bar in picture.strip.bars:
            if bar.sums[0] > picture.tallest:
                text, head = (
                    f"↑{Style.COUNT.write(bar.sums[0])}",
                    self._at(bar.middle, self.bands.bars_top),
                )
                box = handles.text_box(painter, text, head + QPointF(0, 10), padding=4)
                box.moveLeft(max(min(box.left(), inside - box.width()), self._at(0, 0).x()))
                if box.left() > taken:
                    write_on_backing(painter, box, text, QColor(theme.colours().text))
                    taken = box.right()

    def _paint_captions(self, painter: QPainter, picture: Picture) -> None:
        colours, over_bars = theme.colours(), self.bands.captions < self.bands.bars_top
        colour = QColor(colours.text if over_bars else colours.muted)
        for span in picture.strip.spans:
            if span.bin in picture.captions and not span.guest:
                left, right = (
                    self._at(end, self.bands.captions) for end in (span.left, span.right)
                )
                room, metrics = int(right.x() - left.x()), painter.fontMetrics()
                text = picture.captions[span.bin]
                if picture.binning.bins.name(span.bin):  # a number is never cut short
                    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - 4)
                if text != "…" and metrics.horizontalAdvance(text) <= room:
                    box = handles.text_box(painter, text, (left + right) / 2, padding=4)
                    if over_bars:
                        write_on_backing(painter, box, text, colour)
                    else:
                        painter.setPen(colour)
                        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _handle_labels(self, picture: Picture, room: float) -> dict[int, tuple[str, float]]:
        """Each cut's text and width. Unordered groups have no cuts, and so no handles."""
        metrics, labels = QFontMetrics(self.font), {}
        usual = 2 * _LONGEST_CUT_NAME if picture.binning.bins.numeric else _LONGEST_CUT_NAME
        # Where all the names fit on one line, none is shortened.
        whole = [handles.handle_width(metrics, name, True) for name in picture.cut_names]
        longest = round(room) if handles.lines_needed(whole, room) == 1 else usual
        for index, name in enumerate(picture.cut_names):
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, longest)
            locked = index in picture.overlay.pinned
            labels[index] = text, handles.handle_width(metrics, text, locked)
        return labels

    def _paint_cuts(self, painter: QPainter, picture: Picture) -> None:
        colours, strong = theme.colours(), {picture.cut, self.hovered}
        area = QRectF(self._at(0, 1), self._at(picture.strip.end, 0))
        centres = [round(self._at(place, 0).x()) + 0.5 for place in picture.strip.borders]
        labels = self._handle_labels(picture, area.width())
        widths = [width for _, width in labels.values()]
        boxes = (
            handles.place_handles(painter.fontMetrics(), centres, widths, area) if labels else []
        )
        self.handles = dict(enumerate(boxes))
        foot = self._at(0, self.bands.handles).y() + 4
        for index, x in enumerate(centres):
            colour = QColor(colours.accent if index in strong else colours.muted)
            painter.setPen(QPen(colour, 2 if index in strong else 1))
            painter.drawLine(QLineF(x, foot, x, area.bottom()))
            if box := self.handles.get(index):  # a handle that was pushed aside leads to its cut
                start = min(max(x, box.left() + 4), box.right() - 4)
                painter.drawLine(QLineF(start, box.bottom(), x, foot))
        for index in sorted(self.handles, key=strong.__contains__):
            locked = index in picture.overlay.pinned
            handles.paint_pill(painter, boxes[index], labels[index][0], index in strong, locked)
