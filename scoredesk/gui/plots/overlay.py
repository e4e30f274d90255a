"""Painting evidence over the editor's chart: limits, the validation sample, resamples, a curve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.gui.plots.strip import Strip
from scoredesk.gui.widgets import theme

_RESAMPLE_PIXELS = 4


@dataclass(frozen=True)
class Bands:
    """Heights on a chart that runs from 0 to 1 upwards: the distribution, the middle of the bins'
    captions, the levels, and the foot of the cuts' handles."""

    bars_top: float = 0.25
    captions: float = 0.3
    levels_bottom: float = 0.4
    levels_top: float = 0.85
    handles: float = 0.9

    def height(self, share: float) -> float:
        """Of a level that lies this far up their range. One beyond it stays near the band."""
        return self.levels_bottom + min(max(share, -0.04), 1.04) * (
            self.levels_top - self.levels_bottom
        )


@dataclass(frozen=True, eq=False)
class Curve:
    """The strength with a cut at each place, and the interval that the cut would end.

    Only the `drawn` part shows, but on the scale of the whole, so that intervals can be compared.
    """

    places: Floats
    strength: Floats
    within_limits: Bools
    bins: Ints
    dot: tuple[float, float] = (0.0, 0.0)
    drawn: slice = field(default_factory=lambda: slice(None))


@dataclass(frozen=True, eq=False)
class Overlay:
    """`limits` and each line of `validation` have a level for each bin. `alike` holds the pairs
    of bins that cannot be told apart, and `resampled` the place of every cut of every resample.
    `pinned` holds the indices of the pinned cuts. `used` is the level that a model takes from a
    bin, and NaN where that is the level observed; for the bins `by_hand`, the analyst set it.
    """

    pinned: Sequence[int] = ()
    limits: tuple[Floats, Floats] | None = None
    alike: Sequence[tuple[int, int]] = ()
    validation: Floats | None = None
    resampled: Floats | None = None
    used: Floats | None = None
    by_hand: Sequence[int] = ()


def validation_colour() -> QColor:
    return theme.series_colour(3)


def used_colour() -> QColor:
    return QColor(theme.colours().text)


@dataclass(frozen=True)
class OverlayPainter:
    """`at` turns a place and a height into pixels, and `height` a level into a height."""

    painter: QPainter
    strip: Strip
    bands: Bands
    at: Callable[[float, float], QPointF]
    height: Callable[[float], float]

    def limits(self, low: Floats, high: Floats) -> None:
        self.painter.setPen(QPen(QColor(theme.colours().text), 1))
        for span in self.strip.spans:
            if not span.guest and not np.isnan(low[span.bin]):
                # To the left of the middle, where the level's figure is.
                width = self.at(span.right, 0).x() - self.at(span.left, 0).x()
                shift = QPointF(min(9, width / 2), 0)
                ends = [self.at(span.left, self.height(v[span.bin])) + shift for v in (low, high)]
                cap = QPointF(3, 0)
                self.painter.drawLines([QLineF(*ends), *(QLineF(e - cap, e + cap) for e in ends)])

    def alike(self, pairs: Sequence[tuple[int, int]]) -> None:
        colours = theme.colours()
        for left, _ in pairs:
            box = QRectF(0, 0, 17, 15)
            box.moveCenter(self.at(self.strip.borders[left], self.bands.captions))
            self.painter.setPen(QColor(colours.warning))
            self.painter.setBrush(QColor(colours.warning_fill))
            self.painter.drawRoundedRect(box, 4, 4)
            self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "≈")

    def validation(self, lines: Floats, stacked: bool) -> None:
        """Dashes at the sample's levels; over stacked shares, at the borders between them."""
        colour = QColor(theme.colours().text) if stacked else validation_colour()
        pen = QPen(
            colour, 1.2 if stacked else 2.5, Qt.PenStyle.CustomDashLine, Qt.PenCapStyle.FlatCap
        )
        pen.setDashPattern([2.5, 1.5])
        self.painter.setPen(pen)
        for levels in np.cumsum(lines, axis=0)[:-1] if stacked else lines:
            for span in self.strip.spans:
                if not span.guest and not np.isnan(levels[span.bin]):
                    height, inset = self.height(levels[span.bin]), QPointF(2, 0)
                    self.painter.drawLine(
                        self.at(span.left, height) + inset, self.at(span.right, height) - inset
                    )

    def resampled(self, places: Floats) -> None:
        """Upright bands, darker where more of the resamples cut."""
        top, left = self.at(0, self.bands.handles), self.at(0, 0)
        pixels = places * (self.at(1, 0).x() - left.x())
        columns, counts = np.unique(np.round(pixels / _RESAMPLE_PIXELS), return_counts=True)
        for column, share in zip(columns, counts / counts.max(initial=1), strict=True):
            colour = theme.series_colour(2)
            colour.setAlphaF(0.06 + 0.64 * share**0.8)
            x = left.x() + (column - 0.5) * _RESAMPLE_PIXELS
            self.painter.fillRect(QRectF(x, top.y(), _RESAMPLE_PIXELS, left.y() - top.y()), colour)

    def curve(self, curve: Curve) -> None:
        """Over the distribution, which fades behind it. Dotted where a bin would be too small."""
        painter, colours = self.painter, theme.colours()
        every = np.append(curve.strength, curve.dot[1])
        # A bin of a few rows can have any WoE, so only the allowed places set the top.
        allowed = every[np.append(curve.within_limits, True)]
        low, span = every.min(), allowed.max() - every.min() or 1.0
        places, within_limits = curve.places[curve.drawn], curve.within_limits[curve.drawn]
        shares = np.clip(
            (np.append(curve.strength[curve.drawn], curve.dot[1]) - low) / span, 0, 1.1
        )
        origin, unit = self.at(0, 0), self.at(1, 1) - self.at(0, 0)
        x = origin.x() + unit.x() * np.append(places, curve.dot[0])
        y = origin.y() + unit.y() * self.bands.bars_top * (0.1 + 0.9 * shares)
        veil = QColor(colours.surface)
        veil.setAlpha(150)
        ends = [0.0, *self.strip.borders, self.strip.regular_end]
        first = max((end for end in ends if end < places[0]), default=0.0)
        last = min((end for end in ends if end > places[-1]), default=ends[-1])
        painter.fillRect(
            QRectF(self.at(first, self.bands.bars_top + 0.005), self.at(last, 0)), veil
        )
        breaks = 1 + np.flatnonzero(np.diff(within_limits))
        for start, end in zip([0, *breaks], [*(breaks + 1), len(places)], strict=True):
            within = within_limits[start]
            dash = Qt.PenStyle.SolidLine if within else Qt.PenStyle.DotLine
            # Qt strokes a wider line through hundreds of points ten times more slowly.
            painter.setPen(QPen(QColor(colours.text if within else colours.muted), 1, dash))
            painter.drawPolyline(pg.functions.arrayToQPolygonF(x[start:end], y[start:end]))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.text))
        if len(places) <= 20:
            for point in map(QPointF, x[:-1], y[:-1]):
                painter.drawEllipse(point, 2, 2)
        painter.setBrush(QColor(colours.accent))
        painter.drawEllipse(QPointF(x[-1], y[-1]), 4, 4)
