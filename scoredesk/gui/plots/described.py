"""Drawing a chart description, with a read-out under the pointer and a threshold to drag."""

import html
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView

from scoredesk.core.decimals import shortest_decimal, write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.plots.described_items import HeatCells, Legend, SeriesItem, Ticks, colour_of
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.layout import card, column, label, with_infinity
from scoredesk.io.atomic import replacing
from scoredesk.sdk import Axis, Chart, Series, Style

_Cache = QGraphicsItem.CacheMode
_READ_OUT_REACH = 60
# In a narrower range, the size of a pixel underflows.
_LEAST_SPAN = 1e-100
_EXPORT = QRect(0, 0, 640, 480)


class DescribedChart(pg.GraphicsView):  # type: ignore[misc]
    """Call `show_chart` as often as a drag needs: if only the markers differ, only they move."""

    # The threshold, and the colour of the series on which it was picked; -1 if on none.
    threshold_dragged = Signal(float, int)

    def __init__(self) -> None:
        self.chart: Chart | None = None
        super().__init__()
        axes = {side: Ticks(side) for side in ("left", "bottom")}
        self.plot = pg.PlotItem(axisItems=axes, enableMenu=False)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.layout.setContentsMargins(5, 6, 16, 4)
        self.legend = Legend()
        self.plot.layout.addItem(self.legend, 4, 0, 1, 2)
        self.setCentralItem(self.plot)
        self.setAntialiasing(True)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.MinimalViewportUpdate)
        self.read_out = label()
        self._tip = card(column(self.read_out, margin=5))
        self._tip.setParent(self)
        self._tip.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._tip.hide()
        self._still: list[Any] = []
        self._markers: list[Any] = []
        self._held: Series | None = None
        self._dragging = False
        self._in_front: int | None = None
        self._drawn_in: theme.Colours | None = None

    def show_chart(self, chart: Chart) -> None:
        before, self.chart = self.chart, chart
        if before is None or not _same_but_for_markers(before, chart):
            self._drawn_in = theme.colours()
            self._draw(chart)
        for item, marker in zip(self._markers, chart.markers, strict=True):
            item.setPos(marker.x if marker.y is None else (marker.x, marker.y))

    def bring_forward(self, colour: int | None) -> None:
        """Draw the series and markers of this colour over the others."""
        assert self.chart is not None
        self._in_front = colour
        for item in self._still:
            if isinstance(item, SeriesItem):
                item.setZValue(colour is not None and item.series.colour == colour)
        for item, marker in zip(self._markers, self.chart.markers, strict=True):
            item.setZValue(2 + (marker.colour == colour))

    def point_at(self, x: float, y: float) -> QPoint:
        """Where a point of the data is in the viewport."""
        point: QPoint = self.mapFromScene(self.plot.vb.mapViewToScene(QPointF(x, y)))
        return point

    def image(self) -> QImage:
        """The chart under its title, sharp enough to print."""
        image = QImage(_EXPORT.size() * 2, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(2)
        self._paint_on(image)
        return image

    def svg(self) -> bytes:
        drawing, written = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), QBuffer()
        drawing.setOutputDevice(written)
        drawing.setResolution(self.logicalDpiX())
        drawing.setSize(_EXPORT.size())
        drawing.setViewBox(_EXPORT)
        drawing.setTitle(self.accessibleName())
        self._paint_on(drawing)
        return bytes(written.data().data())

    def save(self, path: Path) -> None:
        """As SVG or PNG, by the name's ending."""
        ending = path.suffix.casefold()
        if ending not in (".png", ".svg"):
            raise ScoreDeskError(f"A chart's name must end in .png or .svg, unlike {path.name!r}.")
        with replacing(path) as draft:
            if ending == ".svg":
                draft.write_bytes(self.svg())
            elif not self.image().save(str(draft)):
                raise OSError("The folder is missing or read-only")

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # A chart is also told of its palette when it is first shown.
        told = event.type() is QEvent.Type.PaletteChange
        if told and self.chart is not None and self._drawn_in is not theme.colours():
            chart, self.chart = self.chart, None
            self.show_chart(chart)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, chart = event.position(), self.chart
        inside = self.plot.vb.sceneBoundingRect().adjusted(-8, -8, 8, 8).contains(at)
        if event.button() is Qt.MouseButton.LeftButton and inside and chart and chart.markers:
            curves = [series for series in chart.series if series.thresholds is not None]
            self._held = self._nearest(curves, at)[1] if curves else None
            self._dragging = bool(curves) or chart.markers[0].y is None
            self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._dragging and self._held is not None:
            # Mostly by the distance across, so that the pointer need not follow the curve.
            point = self._nearest([self._held], at, upright=0.3)[2]
            self.threshold_dragged.emit(self._held.threshold_at(point), self._held.colour or 0)
        elif self._dragging:
            box = self.plot.vb
            x = float(np.clip(box.mapSceneToView(at).x(), *box.viewRange()[0]))
            reach = box.viewPixelSize()[0] / 2
            self.threshold_dragged.emit(shortest_decimal(x - reach, x + reach), -1)
        self._show_read_out("" if self._dragging else self._describe(at), at.toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging = False

    def leaveEvent(self, event: QEvent) -> None:
        self._tip.hide()

    def _draw(self, chart: Chart) -> None:
        plot, colours = self.plot, theme.colours()
        self.setBackground(colours.surface)
        self.setAccessibleName(f"{chart.title} chart")
        plot.clear()
        plot.getAxis("bottom").describe(chart.x)
        plot.getAxis("left").describe(chart.y)
        references_first = sorted(chart.series, key=lambda series: series.colour is not None)
        self._still = [SeriesItem(series) for series in references_first]
        heat, caption = chart.heat, ""
        if heat is not None:
            self._still.append(HeatCells(heat))
            caption = (
                f"Colour: {heat.title.lower()}, up to {heat.style.write(np.nanmax(heat.values))}"
            )
        self.legend.describe(chart.series, caption)
        self._markers = [
            pg.InfiniteLine(pen=pg.mkPen(colours.text, width=1.5))
            if marker.y is None
            else pg.TargetItem(
                size=11,
                symbol="o",
                movable=False,
                pen=pg.mkPen(colours.text, width=1.5),
                brush=colour_of(marker.colour),
            )
            for marker in chart.markers
        ]
        for item in (*self._still, *self._markers):
            plot.addItem(item, ignoreBounds=True)
        self.bring_forward(self._in_front)
        plot.invertY(heat is not None)
        plot.setXRange(*_span(chart.x, [series.x for series in chart.series]), padding=0)
        plot.setYRange(*_span(chart.y, [series.y for series in chart.series]), padding=0)
        self._cache(_Cache.DeviceCoordinateCache)
        shape = Qt.CursorShape.SizeHorCursor if chart.markers else Qt.CursorShape.CrossCursor
        plot.vb.setCursor(shape)
        self.viewport().setCursor(shape)

    def _cache(self, mode: QGraphicsItem.CacheMode) -> None:
        """Kept as pixels, the curves cost nothing to repaint under a moving marker."""
        for item in (*self._still, self.legend):
            item.setCacheMode(mode)

    def _paint_on(self, device: QPaintDevice) -> None:
        assert self.chart is not None
        colours, area, shown = theme.colours(), QRectF(_EXPORT), self.plot.geometry()
        self._cache(_Cache.NoCache)
        self.plot.setTitle(html.escape(self.chart.title), color=colours.text, bold=True)
        self._lay_out(area)
        self.scene().prepareForPaint()
        with QPainter(device) as painter:
            painter.fillRect(area, QColor(colours.surface))
            self.scene().render(painter, area, area)
        self.plot.setTitle(None)
        self._lay_out(shown)
        self._cache(_Cache.DeviceCoordinateCache)

    def _lay_out(self, area: QRectF) -> None:
        self.plot.setGeometry(area)
        for _ in range(2):  # the legend's height follows from the width that it is given
            self.plot.layout.activate()

    def _nearest(
        self, candidates: list[Series], at: QPointF, upright: float = 1.0
    ) -> tuple[float, Series, int]:
        """The distance in pixels to the nearest point, its series, and its place in that."""
        pointer, (across, up) = self.plot.vb.mapSceneToView(at), self.plot.vb.viewPixelSize()
        found = []
        for series in candidates:
            gaps = np.hypot(
                (series.x - pointer.x()) / across, upright * (series.y - pointer.y()) / up
            )
            found.append((float(gaps.min()), series, int(gaps.argmin())))
        return min(found, key=lambda one: one[0])

    def _describe(self, at: QPointF) -> str:
        chart = self.chart
        if chart is None or not self.plot.vb.sceneBoundingRect().contains(at):
            return ""
        pointer = self.plot.vb.mapSceneToView(at)
        x, y, first, last = pointer.x(), pointer.y(), [], []
        drawn = [series for series in chart.series if series.colour is not None and len(series.x)]
        if chart.heat is not None:
            value = chart.heat.values[_place(chart.y, y), _place(chart.x, x)]
            last = [f"{chart.heat.title}: {chart.heat.style.write(value)}"]
        elif drawn and (near := self._nearest(drawn, at))[0] <= _READ_OUT_REACH:
            _, series, point = near
            x, y, first = series.x[point], series.y[point], [series.name]
            if series.thresholds is not None:
                last = [f"Threshold: {write_number(series.threshold_at(point))}"]
            if series.counts is not None:
                last = [f"Rows here: {Style.COUNT.write(series.counts[point])}"]
        return "\n".join((*first, _written(chart.x, x), _written(chart.y, y), *last))

    def _show_read_out(self, text: str, at: QPoint) -> None:
        self.read_out.setText(with_infinity(text))
        self._tip.setVisible(bool(text))
        if text:
            self._tip.resize(size := self._tip.sizeHint())
            below = at.y() + 16 + size.height() <= self.height()
            x = max(0, min(at.x() + 12, self.width() - size.width()))
            self._tip.move(x, at.y() + 16 if below else max(at.y() - 12 - size.height(), 0))


def _same_but_for_markers(one: Chart, other: Chart) -> bool:
    def outline(chart: Chart) -> tuple[object, ...]:
        markers = [(marker.y is None, marker.colour) for marker in chart.markers]
        series = [(s.name, s.mark, s.colour, s.rank, s.dash) for s in chart.series]
        return chart.key, chart.x, chart.y, chart.heat, markers, series

    return outline(one) == outline(other) and all(
        np.array_equal(a.x, b.x) and np.array_equal(a.y, b.y) and _same_counts(a, b)
        for a, b in zip(one.series, other.series, strict=True)
    )


def _same_counts(one: Series, other: Series) -> bool:
    if one.counts is None or other.counts is None:
        return one.counts is other.counts
    return np.array_equal(one.counts, other.counts)


def _span(axis: Axis, values: list[Any]) -> tuple[float, float]:
    if axis.labels:
        return -0.5, len(axis.labels) - 0.5
    every = np.array(axis.span) if axis.span else np.concatenate([np.empty(0), *values])
    low, high = (float(every.min()), float(every.max())) if len(every) else (0.0, 1.0)
    margin = 0.03 * next(size for size in (high - low, abs(low), 1) if size > _LEAST_SPAN)
    return low - margin, high + margin


def _place(axis: Axis, position: float) -> int:
    return min(max(round(position), 0), len(axis.labels) - 1)


def _written(axis: Axis, value: float) -> str:
    text = axis.labels[_place(axis, value)] if axis.labels else axis.style.write(value)
    return f"{axis.title}: {text}"
