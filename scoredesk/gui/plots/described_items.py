"""The parts from which a described chart is drawn. They paint their own text, so it stays text."""

import html
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QApplication

from scoredesk.core.decimals import round_step
from scoredesk.core.ramp import ramp_colour
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.layout import with_infinity
from scoredesk.sdk import Axis, Floats, Heat, Mark, Series, Style

_DASHES = (
    Qt.PenStyle.SolidLine,
    Qt.PenStyle.DashLine,
    Qt.PenStyle.DotLine,
    Qt.PenStyle.DashDotLine,
    Qt.PenStyle.DashDotDotLine,
)
_LARGE = ((1e-9, "bn"), (1e-6, "M"), (1e-3, "k"))
_SHADES = 16
# Of a longer series, an even part is drawn.
_MOST_POINTS = 5000
# In pixels. A scribble of 5,000 points takes over a second with a pen wider than 1.
_LONGEST_BOLD_LINE = 20_000
_SWATCH, _INDENT, _GAP = 20, 4.0, 6.0
_MOST_LEGEND_LINES, _MOST_STAGGERED = 5, 12


def colour_of(position: int | None) -> QColor:
    return QColor(theme.colours().muted) if position is None else theme.series_colour(position)


def _paint_of(series: Series, alpha: float = 1.0) -> QColor:
    colour = colour_of(series.colour) if series.rank is None else QColor(ramp_colour(series.rank))
    colour.setAlphaF(alpha)
    return colour


def pen_of(series: Series) -> QPen:
    reference = series.colour is None
    style = _DASHES[1 if reference else series.dash % len(_DASHES)]
    return QPen(_paint_of(series), 1 if reference else 1.8, style, Qt.PenCapStyle.FlatCap)


class SeriesItem(pg.GraphicsObject):  # type: ignore[misc]
    """Painted in pixels, so that a saved SVG holds plain lines that any program shows alike."""

    def __init__(self, series: Series) -> None:
        super().__init__()
        self.series = _thinned(series)

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        series, to_pixels = self.series, painter.transform()
        if not len(series.x):
            return
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        x = series.x * to_pixels.m11() + to_pixels.dx()
        y = series.y * to_pixels.m22() + to_pixels.dy()
        painter.setPen(Qt.PenStyle.NoPen)
        if series.mark is Mark.AREA:
            painter.setBrush(_paint_of(series, 0.25))
            zero = np.pad(y, 1, constant_values=to_pixels.dy())
            painter.drawPolygon(_polygon(np.pad(x, 1, "edge"), zero))
        if series.mark in (Mark.POINTS, Mark.JOINED):
            few = len(x) <= 100
            radius, shades = 3.5 if few else 2.2, _shades(series, 1.0 if few else 0.4)
            for shade in np.unique(shades):
                painter.setBrush(_paint_of(series, float(shade)))
                for point in map(QPointF, x[shades == shade], y[shades == shade]):
                    painter.drawEllipse(point, radius, radius)
        if series.mark is not Mark.POINTS:
            pen = pen_of(series)
            if np.hypot(np.diff(x), np.diff(y)).sum() > _LONGEST_BOLD_LINE:
                pen.setWidth(1)
            painter.setPen(pen)
            painter.drawPolyline(_polygon(x, y))


def _thinned(series: Series) -> Series:
    if len(series.x) <= _MOST_POINTS:
        return series
    kept = np.linspace(0, len(series.x) - 1, _MOST_POINTS).astype(np.int64)
    counts = None if series.counts is None else series.counts[kept]
    return replace(series, x=series.x[kept], y=series.y[kept], counts=counts)


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.arrayToQPolygonF(x, y)
    return polygon


def _shades(series: Series, plain: float) -> Floats:
    """Each point's opacity, by the root of the rows that it stands for."""
    if series.counts is None or not np.ptp(series.counts):
        return np.full(len(series.x), plain)
    size = np.sqrt(series.counts / series.counts.max())
    return np.asarray(0.14 + 0.86 * np.round(size * _SHADES) / _SHADES)


class Ticks(pg.AxisItem):  # type: ignore[misc]
    """An axis that writes its ticks in its description's style."""

    number_style = Style.AMOUNT
    # Ticks beyond this go unlabelled, as in the room that is kept above a rate of 100%.
    highest = math.inf
    _labels: Sequence[str] = ()

    def describe(self, axis: Axis) -> None:
        colours = theme.colours()
        self.number_style, self._labels = axis.style, list(map(with_infinity, axis.labels))
        self.enableAutoSIPrefix(False)
        self.setPen(colours.line)
        self.setTickPen(colours.muted)
        self.setTextPen(colours.muted)
        self.setGrid(False if axis.labels else 40)
        self.setStyle(maxTickLevel=0, tickLength=0, hideOverlappingLabels=False)
        self.setLabel(html.escape(axis.title), color=colours.text)
        self._fit_labels()

    def resizeEvent(self, event: object = None) -> None:
        super().resizeEvent(event)
        self._fit_labels()

    def boundingRect(self) -> QRectF:
        """With room past both ends: pyqtgraph drops a label that reaches outside this."""
        across, up = (24, 0) if self.orientation == "bottom" else (0, 10)
        return QRectF(super().boundingRect().adjusted(-across, -up, across, up))

    def _fit_labels(self) -> None:
        """Shorten the categories' names to their room and, where even that is short, skip some."""
        if not self._labels:
            self._make_room(None)
            self.setTicks(None)
            return
        metrics, level = QFontMetricsF(QApplication.font()), self.orientation == "bottom"
        size = self.geometry().size()
        each = max(size.width() if level else size.height(), 1) / len(self._labels)
        widest = max(map(metrics.horizontalAdvance, self._labels))
        if (
            level
            and each - _GAP < widest <= 2 * each - _GAP
            and len(self._labels) <= _MOST_STAGGERED
        ):
            # Every other name goes a line lower, where it has the room of two.
            self._make_room((2 + self.label.isVisible()) * metrics.height() + _GAP)
            self.setTicks(
                [
                    [
                        (at, f"\n{name}" if at % 2 else f"{name}\n")
                        for at, name in enumerate(self._labels)
                    ]
                ]
            )
            return
        self._make_room(None)
        needed = min(widest, 2 * metrics.height()) if level else metrics.ascent()
        alike = len({label[:2] for label in self._labels}) <= len(self._labels) / 2
        if level and alike and widest > each - _GAP:
            needed = min(widest + 2 * _GAP, 8 * metrics.height())  # cut short, dates are all alike
        every = max(math.ceil(needed / each), 1)
        room = max(every * each - _GAP, needed + 1) if level else 8 * metrics.height()
        cut = (metrics.elidedText(n, Qt.TextElideMode.ElideRight, room) for n in self._labels)
        self.setTicks([list(enumerate(cut))[::every]])

    def _make_room(self, height: float | None) -> None:
        """With None, pyqtgraph finds the height itself, but it may leave room for only one line."""
        if height != self.fixedHeight:
            self.setHeight(height)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        """The least round step that leaves each label room."""
        across = 42 if self.number_style is Style.PERCENT else 52
        room = across if self.orientation == "bottom" else 34
        return [(round_step(abs(high - low) * room / max(size, room) or 1.0), 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        units = {Style.PERCENT: (100.0, "%"), Style.POINTS: (100.0, "")}
        large = next((unit for unit in _LARGE if spacing * unit[0] >= 0.5), (1.0, ""))
        factor, unit = units.get(self.number_style, large)
        # Rounded to the spacing, or a tick at zero may read 1e-17.
        ticks = (round(value / spacing) * spacing * factor for value in values)
        texts = (f"{tick:z,.12g}{unit if tick or unit == '%' else ''}" for tick in ticks)
        pairs = zip(values, texts, strict=True)
        return [text if value <= self.highest + spacing / 1000 else "" for value, text in pairs]


class _Key(NamedTuple):
    name: str
    pen: QPen
    dot: bool = False


def _keys(series: Sequence[Series]) -> list[_Key]:
    """A key for each named series; but where they come in parts, one a colour and one a dash."""
    keys, dashes = [], {}
    for one in series:
        if one.part:
            dashes[one.part] = pen_of(one)
            dashes[one.part].setColor(QColor(theme.colours().text))
        if one.name and not (one.part and one.dash):
            name = one.name.removesuffix(f": {one.part}") if one.part else one.name
            keys.append(_Key(with_infinity(name), pen_of(one), one.mark is Mark.POINTS))
    return keys + [_Key(*pair) for pair in dashes.items()]


class Legend(pg.GraphicsWidget):  # type: ignore[misc]
    """Names that flow in lines under the plot, where they hide no data."""

    def __init__(self) -> None:
        super().__init__()
        self._keys: list[_Key] = []
        self._caption = ""
        self._places: list[tuple[QPointF, _Key]] = []
        self._metrics = QFontMetricsF(QApplication.font())

    @property
    def names(self) -> list[str]:
        return [key.name for key in self._keys]

    def describe(self, series: Sequence[Series], caption: str = "") -> None:
        self._keys, self._caption = _keys(series), caption
        self._flow()

    def resizeEvent(self, event: object) -> None:
        self._flow()

    def _flow(self) -> None:
        room, line = max(self.size().width(), 120), self._metrics.height() + 1
        x, y = _INDENT, _GAP
        self._places = []
        for key in self._keys:
            name = self._metrics.elidedText(key.name, Qt.TextElideMode.ElideMiddle, room - 40)
            width = _SWATCH + 10 + self._metrics.horizontalAdvance(name)
            if x > _INDENT and x + width > room + 14:
                x, y = _INDENT, y + line
            if y >= _MOST_LEGEND_LINES * line:  # the read-out names the rest
                break
            self._places.append((QPointF(x, y + line / 2), key._replace(name=name)))
            x += width
        self.setFixedHeight(min(y + line, _GAP + _MOST_LEGEND_LINES * line))
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(QApplication.font())
        drop = self._metrics.ascent() - self._metrics.height() / 2
        for at, (name, pen, dot) in self._places:
            if dot:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(pen.color())
                painter.drawEllipse(at + QPointF(_SWATCH - 8, 0), 3.5, 3.5)
            else:
                painter.setPen(pen)
                painter.drawLine(at, at + QPointF(_SWATCH - 4, 0))
            painter.setPen(QColor(theme.colours().text))
            painter.drawText(at + QPointF(_SWATCH, drop), name)
        painter.setPen(QColor(theme.colours().muted))
        painter.drawText(QPointF(_INDENT, _GAP + self._metrics.ascent()), self._caption)


class HeatCells(pg.GraphicsObject):  # type: ignore[misc]
    """Cells centred on whole positions, each with its figure where there is room for them all."""

    def __init__(self, heat: Heat) -> None:
        super().__init__()
        self._heat = heat
        self._depth = np.nan_to_num(heat.values / (np.nanmax(np.abs(heat.values)) or 1))

    def boundingRect(self) -> QRectF:
        rows, columns = self._heat.values.shape
        return QRectF(-0.5, -0.5, columns, rows)

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels, colours, heat = painter.transform(), theme.colours(), self._heat
        painter.resetTransform()
        filled = [(int(row), int(column)) for row, column in np.argwhere(self._depth)]
        texts = [heat.style.write(heat.values[cell]) for cell in filled]
        size = to_pixels.mapRect(QRectF(0, 0, 1, 1))
        font = QApplication.font()
        metrics = QFontMetricsF(font)
        widest = max(map(metrics.horizontalAdvance, texts), default=1)
        fit = min(1, (size.width() - 3) / widest, size.height() / metrics.ascent())
        font.setPointSizeF(font.pointSizeF() * max(fit, 0.1))
        painter.setFont(font)
        for (row, column), text in zip(filled, texts, strict=True):
            box = to_pixels.mapRect(QRectF(column - 0.5, row - 0.5, 1, 1)).adjusted(0, 0, -1, -1)
            depth, fill = abs(float(self._depth[row, column])), QColor(colours.accent)
            fill.setAlphaF(0.08 + 0.92 * depth)
            painter.fillRect(box, fill)
            if fit > 0.6:
                painter.setPen(QColor(colours.on_accent if depth > 0.6 else colours.text))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
