"""Painting the upper band of the editor's chart: the fine classes, and each bin's level."""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from scoredesk.gui.plots.fine_levels import FineLevels
from scoredesk.gui.plots.handles import text_box
from scoredesk.gui.plots.overlay import Bands, used_colour
from scoredesk.gui.plots.picture import Picture
from scoredesk.gui.plots.strip import Span
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.aligned import writer_for
from scoredesk.sdk import Column, Style

_CENTRE = Qt.AlignmentFlag.AlignCenter


def level_text(line: Column, level: float) -> str:
    return f"{level:z.2f}" if line.style is Style.DECIMAL else writer_for(line)(level)


@dataclass(frozen=True)
class LevelPainter:
    """`at` turns a place and a height into pixels. `figures` gathers those written, with boxes."""

    painter: QPainter
    picture: Picture
    bands: Bands
    at: Callable[[float, float], QPointF]
    figures: list[tuple[str, QRectF]] = field(default_factory=list)
    dots: list[QPointF] = field(default_factory=list)

    def height(self, level: float) -> float:
        return self.bands.height(self.picture.share(level))

    @property
    def _spans(self) -> list[Span]:
        count = self.picture.binning.tally.count
        return [span for span in self.picture.strip.spans if count[span.bin]]

    def _line(self, span: Span, level: float) -> QLineF:
        height, inset = self.height(level), QPointF(2, 0)
        return QLineF(self.at(span.left, height) + inset, self.at(span.right, height) - inset)

    def shading(self) -> None:
        """The spread around each level or, without one, the level's distance from the base."""
        picture, chart, colours = self.picture, self.picture.chart, theme.colours()
        if chart.baseline is None:
            return
        self.painter.setPen(QColor(colours.faint))
        self.painter.drawLine(self._line(Span(0, picture.strip.end, 0), chart.baseline))
        fill = QColor(colours.accent)
        fill.setAlpha(36)
        for span in self._spans if len(chart.lines) == 1 else ():
            level = float(chart.lines[0].values[span.bin])
            ends = level, chart.baseline
            if chart.spread is not None:
                ends = level - float(chart.spread[span.bin]), level + float(chart.spread[span.bin])
            first, second = (self._line(span, end) for end in ends)
            self.painter.fillRect(QRectF(first.p1(), second.p2()).normalized(), fill)

    def fine(self, fine: FineLevels) -> None:
        """A dot each, larger for more rows and hollow for too few. An arrow is off the scale."""
        painter, colour = self.painter, QColor(theme.colours().event)
        known = np.flatnonzero(np.isfinite(fine.levels)).tolist()
        middles = (fine.lefts + fine.rights) / 2
        points = {at: self.at(middles[at], self.height(fine.levels[at])) for at in known}
        self.dots.extend(points.values())
        if self.picture.binning.bins.in_order:
            faint = QColor(colour)
            faint.setAlpha(110)
            painter.setPen(QPen(faint, 1))
            painter.drawPolyline([points[at] for at in known if not fine.thin[at]])
        radii = (1.9 + np.sqrt(fine.weights / fine.weights.mean()).clip(max=2.2)).tolist()
        painter.setPen(QPen(colour, 1))
        for at, point in points.items():
            painter.setBrush(Qt.BrushStyle.NoBrush if fine.thin[at] else colour)
            share = self.picture.share(fine.levels[at])
            if -0.04 <= share <= 1.04:
                painter.drawEllipse(point, radii[at], radii[at])
            else:
                tip = QPointF(0, -6 if share > 0 else 6)
                painter.drawPolygon([point - QPointF(3, 0), point + QPointF(3, 0), point + tip])

    def lines(self) -> None:
        chart, used = self.picture.chart, self.picture.overlay.used
        accent = QColor(theme.colours().accent)
        for span in self._spans:
            dash = Qt.PenStyle.DotLine if span.guest else Qt.PenStyle.SolidLine
            for number, line in enumerate(chart.lines):
                colour = accent if len(chart.lines) == 1 else theme.series_colour(number)
                self.painter.setPen(QPen(colour, 2.5, dash, Qt.PenCapStyle.FlatCap))
                self.painter.drawLine(self._line(span, float(line.values[span.bin])))
            if used is not None and not span.guest and not np.isnan(used[span.bin]):
                self.painter.setPen(QPen(used_colour(), 2.5, c=Qt.PenCapStyle.FlatCap))
                self.painter.drawLine(self._line(span, float(used[span.bin])))

    def stacks(self, colours: list[QColor]) -> None:
        """Each bin's shares, named wherever the name fits."""
        painter = self.painter
        for span in self._spans:
            below = 0.0
            for line, colour in zip(self.picture.chart.lines, colours, strict=True):
                share = float(line.values[span.bin])
                area = QRectF(self._line(span, below + share).p1(), self._line(span, below).p2())
                painter.fillRect(area, colour)
                below += share
                if area.height() < painter.fontMetrics().ascent():
                    continue
                for text in (f"{line.title} {share:.0%}", line.title, f"{share:.0%}"):
                    box = text_box(painter, text, area.center(), padding=2)
                    if box.width() <= area.width():
                        painter.setPen(theme.ink_on(colour))
                        painter.drawText(box, _CENTRE, text)
                        self.figures.append((text, box))
                        break

    def write_figures(self) -> None:
        """Each on the side of its line away from the level used, the validation or the base."""
        picture, colours = self.picture, theme.colours()
        line, overlay, flags = picture.chart.lines[0], picture.overlay, picture.binning.flags
        further = []
        for span in self._spans:
            level = float(line.values[span.bin])
            used = np.nan if overlay.used is None or span.guest else float(overlay.used[span.bin])
            held = np.nan if overlay.validation is None else overlay.validation[0, span.bin]
            base = -np.inf if picture.chart.baseline is None else picture.chart.baseline
            above = level >= next(one for one in (used, held, base) if not np.isnan(one))
            text = level_text(line, level)
            if span.guest:
                regular = span.bin < picture.binning.bins.regular
                text = f"in bin {span.bin + 1}" if regular else "merged"
            colour = QColor(colours.warning if flags[span.bin] else colours.text)
            self._write(text, self._line(span, level), above, colour)
            if not np.isnan(used):
                further.append((span, used, not above))
        for span, used, above in further:
            text, drawn = level_text(line, used), self._line(span, used)
            if span.bin in overlay.by_hand:
                self._write(f"✎ {text}", drawn, above, used_colour())
            elif drawn.length() >= self.painter.fontMetrics().horizontalAdvance(text):
                self._write(text, drawn, above, used_colour())

    def _write(self, text: str, line: QLineF, above: bool, colour: QColor) -> None:
        """Beside the line where it hides no dot, or as near as the figures before it allow."""
        bands, end = self.bands, self.picture.strip.end
        floor = max(2 * bands.captions - bands.bars_top, bands.bars_top)
        inside = QRectF(self.at(0, bands.handles), self.at(end, floor)).adjusted(0, -4, 0, 8)
        middle = text_box(self.painter, text, line.center(), padding=3)
        slack, step = max(line.length() - middle.width(), 0) / 2, middle.height()
        first, last = (
            bisect(self.dots, x, key=QPointF.x) for x in (line.x1() - step, line.x2() + step)
        )
        near = self.dots[first:last]
        free, taken = [], [box for _, box in self.figures]
        leftmost, rightmost = inside.left(), inside.right() - middle.width()
        for lines in (0.65, -0.65, 1.4, -1.4, 2.3, -2.3):
            for shift in (0, -0.4, 0.4, -1, 1) if slack else (0,):
                box = middle.translated(shift * slack, step * (-lines if above else lines))
                box.moveLeft(max(min(box.left(), rightmost), leftmost))
                if inside.contains(box) and not any(map(box.intersects, taken)):
                    free.append(box)
                    if abs(lines) < 2 and not any(map(box.adjusted(-2, 0, 2, 0).contains, near)):
                        self._put(text, box, colour)
                        return
        if free:
            self._put(text, free[0], colour)

    def _put(self, text: str, box: QRectF, colour: QColor) -> None:
        write_on_backing(self.painter, box, text, colour)
        self.figures.append((text, box))


def write_on_backing(painter: QPainter, box: QRectF, text: str, colour: QColor) -> None:
    """So that a cut or a dot does not run through the letters."""
    backing = QColor(theme.colours().surface)
    backing.setAlpha(200)
    painter.fillRect(box.adjusted(0, 2, 0, -2), backing)
    painter.setPen(colour)
    painter.drawText(box, _CENTRE, text)
