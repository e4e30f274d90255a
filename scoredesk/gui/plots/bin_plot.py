"""The editor's chart: the distribution by class below, and each bin's level above."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from scoredesk.core.binning import Binning
from scoredesk.core.decimals import round_step
from scoredesk.core.target import Kind
from scoredesk.gui.plots.bin_layer import BinLayer, Picture
from scoredesk.gui.plots.overlay import BARS_TOP, LEVELS_BOTTOM, LEVELS_TOP, Overlay
from scoredesk.gui.plots.scale import Scale, multiples
from scoredesk.gui.plots.strip import Strip
from scoredesk.gui.plots.thumbnail import setting_the_scale
from scoredesk.gui.widgets import theme
from scoredesk.sdk import BinChart, Style


def class_colours(kind: Kind, count: int) -> list[QColor]:
    """The colours of the lines of a `BinStats` that are stacked in a bar."""
    colours = theme.colours()
    if kind is Kind.MULTICLASS:
        return [theme.series_colour(index) for index in range(count)]
    return [QColor(colours.event), QColor(colours.non_event)][kind is Kind.CONTINUOUS :]


def level_range(chart: BinChart, binning: Binning, overlay: Overlay) -> tuple[float, float]:
    if chart.stacked:
        return 0.0, 1.0
    shown = setting_the_scale(binning)
    spread = 0 if chart.spread is None else chart.spread[shown]
    levels = [line.values[shown] + sign * spread for line in chart.lines for sign in (-1, 1)]
    every = np.concatenate([*levels, [] if chart.baseline is None else [chart.baseline]])
    low, high = float(np.nanmin(every)), float(np.nanmax(every))
    # Evidence may widen the range by half: a thin bin's limits must not flatten the levels.
    more = np.append(overlay.limits or [], [] if overlay.validation is None else overlay.validation)
    more = np.clip(more[~np.isnan(more)], low - (high - low) / 4, high + (high - low) / 4)
    low, high = float(more.min(initial=low)), float(more.max(initial=high))
    least = max(abs(high) * 0.01, 1e-9) if abs(high) > 1e-9 else 0.1
    return (low, high) if high - low > least else (low - least, high + least)


class BinPlot(pg.PlotWidget):  # type: ignore[misc]
    """It only draws; `bins.chart.EditorChart` adds the gestures."""

    def __init__(self) -> None:
        super().__init__(viewBox=pg.ViewBox(enableMenu=False), enableMenu=False)
        self.box = self.getPlotItem().getViewBox()
        self.layer = BinLayer()
        self.layer.setZValue(10)
        self._bars: list[pg.BarGraphItem] = []
        self._frame_of: tuple[Picture, Scale | None] | None = None
        self._tallest = 1.0
        self.box.addItem(self.layer, ignoreBounds=True)
        self.box.setMouseEnabled(False, False)
        self.hideButtons()
        self.getPlotItem().layout.setContentsMargins(0, 2, 8, 0)
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0") * 5 + 26)
        self.getAxis("bottom").setHeight(self.fontMetrics().height() + 6)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(tickLength=3, hideOverlappingLabels=False)
        self.setMinimumHeight(170)
        self.box.sigResized.connect(self._draw_axes)
        self._use_theme()

    def place_at(self, point: QPointF) -> float:
        return float(self.box.mapSceneToView(self.mapToScene(point.toPoint())).x())

    def point_at(self, place: float, height: float = 0.42) -> QPointF:
        return QPointF(self.mapFromScene(self.box.mapViewToScene(QPointF(place, height))))

    @property
    def places_per_pixel(self) -> float:
        return float(self.box.viewPixelSize()[0])

    def draw_distribution(self, strip: Strip, kind: Kind, gaps: bool) -> list[tuple[float, str]]:
        """Draw the bars, and return the counts of those that had to be cut short."""
        for item in self._bars:
            self.box.removeItem(item)
        self._bars = []
        self.box.setRange(xRange=(0, strip.end), yRange=(0, 1), padding=0)
        if not strip.bars:
            return []
        sums = np.array([bar.sums for bar in strip.bars]).T
        left, right = np.array([(bar.left, bar.right) for bar in strip.bars]).T
        regular = np.sort(sums[0, right <= strip.regular_end])
        # One spike, such as a heap of zeros, must not flatten all the rest.
        self._tallest = float(sums[0].max())
        if not gaps and len(regular) > 2 and regular[-3]:
            self._tallest = float(regular[regular <= 2.5 * regular[-3]][-1])
        shrink = BARS_TOP / np.maximum(sums[0], self._tallest)
        inset = (right - left) * np.where(gaps | (right > strip.regular_end), 0.16, 0.06)
        stacked = sums[:1] if kind is Kind.CONTINUOUS else sums[1:]
        base = np.zeros(len(left))
        for line, colour in zip(stacked, class_colours(kind, len(stacked)), strict=True):
            top = base + line * shrink
            item = pg.BarGraphItem(
                x0=left + inset, x1=right - inset, y0=base, y1=top, brush=colour, pen=pg.mkPen(None)
            )
            self.box.addItem(item, ignoreBounds=True)
            self._bars.append(item)
            base = top
        tall = np.flatnonzero(sums[0] > self._tallest)
        return [((left[at] + right[at]) / 2, f"↑{sums[0, at]:,.0f}") for at in tall]

    def draw_bins(self, picture: Picture | None, scale: Scale | None, axes: bool = True) -> None:
        self.layer.picture = picture
        self.layer.update()
        self._frame_of = (picture, scale) if picture else None
        if axes:
            self._draw_axes()

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        """Each band's title, upright beside its part of the axis."""
        picture = self.layer.picture
        if picture is None:
            return
        rows = "Rows" if picture.binning.tally.rows is None else "Weight"
        painter.setPen(QColor(theme.colours().muted))
        painter.setFont(self.font())
        painter.rotate(-90)
        middles = {rows: BARS_TOP / 2, picture.chart.title: (LEVELS_BOTTOM + LEVELS_TOP) / 2}
        for title, height in middles.items():
            box = QRectF(-self.point_at(0, height).y() - 100, 0, 200, self.fontMetrics().height())
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, title)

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

    def _draw_axes(self) -> None:
        if self._frame_of is None:
            return
        picture, scale = self._frame_of
        style = picture.chart.lines[0].style
        lines = max(self.box.height() / 60, 3)
        levels = multiples(
            round_step((picture.high - picture.low) / lines), picture.low, picture.high
        )
        counts = multiples(round_step(self._tallest / 3), 0, self._tallest)
        left = [(BARS_TOP * count / self._tallest, _short(count)) for count in counts]
        for level in levels:
            text = f"{_short(100 * level)}%" if style is Style.PERCENT else _short(level)
            left.append((picture.height(level), text))
        self.getAxis("left").setTicks([left, []])

        strip, metrics = picture.strip, self.fontMetrics()
        pixels = self.box.width() / strip.end
        bottom = []
        if scale is not None:
            room = metrics.horizontalAdvance("0") * (8 if scale.spacing else 4)
            ticks = scale.ticks(int(strip.regular_end * pixels / room))
            bottom = [(place, _short(value)) for place, value in ticks if place < strip.regular_end]
        if picture.binning.bins.ordered:
            bottom = _level_ticks(strip, metrics, pixels)
        for bar in strip.bars:
            if bar.extra is not None or (scale is None and not picture.binning.bins.ordered):
                width = int((bar.right - bar.left) * pixels) - 2
                name = metrics.elidedText(bar.name, Qt.TextElideMode.ElideRight, width)
                bottom.append(((bar.left + bar.right) / 2, name if len(name.rstrip("…")) else ""))
        self.getAxis("bottom").setTicks([bottom, []])


def _level_ticks(strip: Strip, metrics: QFontMetrics, pixels: float) -> list[tuple[float, str]]:
    """As many levels of an order as fit by name, those that start a bin before the others."""
    starts = {0, *strip.borders}
    levels = [bar for bar in strip.bars if bar.levels]
    ticks, taken = [], list[tuple[float, float]]()
    for bar in sorted(levels, key=lambda bar: bar.left not in starts):
        room = max(int(pixels) - 6, metrics.horizontalAdvance("0") * 10)
        name = metrics.elidedText(bar.name, Qt.TextElideMode.ElideRight, room)
        reach = (metrics.horizontalAdvance(name) + 5) / pixels / 2
        middle = min(bar.left + 0.5, strip.regular_end + 0.3 - reach)  # clear of the extras
        if all(middle + reach <= left or middle - reach >= right for left, right in taken):
            ticks.append((middle, name))
            taken.append((middle - reach, middle + reach))
    return ticks


def _short(number: float) -> str:
    """For an axis: 25k for 25,000."""
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if 1e12 > abs(number) >= max(size, 1e4) and len(f"{abs(number) / size:g}") <= 4:
            return f"{number / size:g}{suffix}"
    return f"{number:z.8g}"
