"""The editor's chart and its axes: the distribution below, and each bin's level above."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QResizeEvent

from scoredesk.core.decimals import last_place, round_step
from scoredesk.gui.plots.axis_labels import (
    AxisLabel,
    AxisRoom,
    axis_labels,
    paint_labels,
    short_number,
)
from scoredesk.gui.plots.bin_layer import BinLayer
from scoredesk.gui.plots.picture import Picture
from scoredesk.gui.plots.value_edges import multiples
from scoredesk.gui.widgets import theme
from scoredesk.sdk import Style

_RIGHT_MARGIN = 8
# Slanted names may take this part of the chart's height, and these pixels in any case.
_NAMES_PART, _NAMES_ROOM = 0.3, 72
_LEAST_PLOT = 140


class BinPlot(pg.PlotWidget):  # type: ignore[misc]
    """It only draws; `bins.chart.EditorChart` adds the gestures."""

    def __init__(self) -> None:
        super().__init__(viewBox=pg.ViewBox(enableMenu=False), enableMenu=False)
        self.box = self.getPlotItem().getViewBox()
        self.layer = BinLayer()
        self.layer.setZValue(10)
        self.labels: list[AxisLabel] = []
        self._labelled_for: object = None
        self._ticks: list[tuple[float, str]] = []
        self.box.addItem(self.layer, ignoreBounds=True)
        self.box.setMouseEnabled(False, False)
        self.hideButtons()
        self.getPlotItem().layout.setContentsMargins(0, 2, _RIGHT_MARGIN, 0)
        self.getAxis("bottom").setTicks([[], []])
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(tickLength=3, hideOverlappingLabels=False)
        self.setMinimumHeight(_LEAST_PLOT)
        self.box.sigResized.connect(self._fit_levels)
        self._use_theme()

    def place_at(self, point: QPointF) -> float:
        return float(self.box.mapSceneToView(self.mapToScene(point.toPoint())).x())

    def point_at(self, place: float, height: float = 0.42) -> QPointF:
        return QPointF(self.mapFromScene(self.box.mapViewToScene(QPointF(place, height))))

    @property
    def places_per_pixel(self) -> float:
        return float(self.box.viewPixelSize()[0])

    def draw(self, picture: Picture) -> None:
        last, self.layer.picture = self.layer.picture, picture
        if last is None or last.strip.end != picture.strip.end:
            self.box.setRange(xRange=(0, picture.strip.end), yRange=(0, 1), padding=0)
        self._fit_levels()
        self._fit_labels()
        self.layer.update()

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        """The words under the chart, and each band's title, upright beside its part of the axis."""
        picture, bands = self.layer.picture, self.layer.bands
        if picture is None:
            return
        origin, colours = self.box.sceneBoundingRect().bottomLeft(), theme.colours()
        if exposed.bottom() > origin.y() + 4:  # a drag repaints only what is inside the axes
            painter.setPen(QColor(colours.muted if picture.binning.bins.numeric else colours.text))
            painter.setFont(self.layer.font)
            paint_labels(painter, origin + QPointF(0, 3), self.labels)
        rows = "Rows" if picture.binning.tally.rows is None else "Weight"
        painter.setPen(QColor(colours.muted))
        painter.setFont(self.font())
        painter.rotate(-90)
        for title, height in ((rows, bands.bars_top / 2), (picture.chart.title, bands.height(0.5))):
            box = QRectF(-self.point_at(0, height).y() - 100, 0, 200, self.fontMetrics().height())
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, title)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "_ticks" in vars(self):
            self._fit_labels()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and "layer" in vars(self):
            self._use_theme()

    def _use_theme(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.surface)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours.line)
            self.getAxis(side).setTextPen(colours.muted)

    def _fit_levels(self) -> None:
        picture = self.layer.picture
        if picture is None:
            return
        self.layer.fit_bands(picture, self.box.width(), self.box.height())
        bands, low, high = self.layer.bands, picture.low, picture.high
        lines = self.box.height() / (1.7 * self.fontMetrics().height())
        step = round_step(picture.tallest / min(max(lines * bands.bars_top, 2.5), 4))
        counts = [
            (bands.bars_top * count / picture.tallest, short_number(count))
            for count in multiples(step, 0, picture.tallest)
        ]
        step = round_step(
            (high - low) / min(max(lines * (bands.levels_top - bands.levels_bottom), 3), 8)
        )
        percent = picture.chart.lines[0].style is Style.PERCENT
        ticks = []
        for level in multiples(step, low, high):
            text = f"{_tick(100 * level, 100 * step)}%" if percent else _tick(level, step)
            ticks.append((bands.height(picture.share(level)), text))
        # In a low chart, the highest count would run into the lowest level.
        line = self.fontMetrics().ascent() / max(self.box.height(), 1)
        clear = min((height for height, _ in ticks), default=1) - line
        ticks = [*(tick for tick in counts if tick[0] <= clear), *ticks]
        if ticks != self._ticks:
            self._ticks = ticks
            self.getAxis("left").setTicks([ticks, []])

    def _fit_labels(self) -> None:
        picture, metrics = self.layer.picture, self.fontMetrics()
        if picture is None:
            return
        strip = picture.strip
        names = [(bar.name, bar.right) for bar in strip.bars]
        if (names, picture.scale, self.size()) == self._labelled_for:
            return
        self._labelled_for = names, picture.scale, self.size()
        widest = max(metrics.horizontalAdvance(text) for _, text in [(0, "00000"), *self._ticks])
        before = widest + metrics.height() + 12
        length = self.viewport().width() - before - _RIGHT_MARGIN
        below = max(_NAMES_PART * self.height(), _NAMES_ROOM)
        room = AxisRoom(QFontMetrics(self.layer.font), length, before, below)
        self.labels = axis_labels(strip, picture.scale, room)
        self.getAxis("left").setWidth(before)
        depth = round(room.depth(self.labels)) + 6
        self.getAxis("bottom").setHeight(depth)
        self.setMinimumHeight(_LEAST_PLOT + min(depth, _NAMES_ROOM))
        self.getPlotItem().layout.activate()
        self.viewport().update()


def _tick(level: float, step: float) -> str:
    """Steps under 1 are all written to the same place: 0.90 beside 0.91."""
    places = -last_place(float(f"{step:.3g}"))
    return f"{level:z.{places:.0f}f}" if 0 < places <= 8 else short_number(level)
