"""The grades along the score, with edges to drag and to nudge."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPen

from scoredesk.core.arrays import Floats
from scoredesk.core.master_scale import Edges
from scoredesk.core.samples import Sample
from scoredesk.evaluation.calibration.by_sample import CalibrationTests
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.plots.handles import handle_width, line_height, paint_pill, place_handles
from scoredesk.gui.widgets import theme
from scoredesk.sdk import Axis, Chart, Series, Style

_REACH = 7
_MOST_BARS = 90
_BAR_HEIGHT = 0.45
# For the edges' labels and the grades' names.
_HEADROOM = 1.5
# The few scores beyond this share at either end would squeeze the grades together.
_TAIL = 0.001
_NUDGES = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_STEPS = {Qt.Key.Key_BracketLeft: -1, Qt.Key.Key_BracketRight: 1}


class GradeChart(DescribedChart):
    """An edge is known by the grade that it ends. `selected` is the one in hand, if any."""

    picked = Signal(int)
    dragged = Signal(int, float)
    released = Signal()
    nudged = Signal(int)

    def __init__(self) -> None:
        self._tests: CalibrationTests | None = None
        super().__init__()
        self.plot.getAxis("left").highest = 1.0
        self.selected: int | None = None
        self._grip: float | None = None
        self._ends = np.empty(0)
        self._bars = np.empty(0), np.empty(0)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)

    def show_grades(self, tests: CalibrationTests, sample: Sample) -> None:
        self._tests, rows, found = tests, tests.samples[sample], tests.found[sample]
        scaling = rows.scaling
        step = 10.0**-scaling.decimals
        lines = np.array(tests.groups.edges) - scaling.sign * step / 2
        if self._grip is None:  # the axes hold still during a drag
            self._span = _span(tests, lines, step)
            rates = [line for one in tests.found.values() for line in (one.observed, one.mean_pd)]
            self._top = min(1.0, max(float(np.nan_to_num(rates).max()), 1e-4)) * _HEADROOM
            count = (self._span[1] - self._span[0]) / step
            width = step * np.ceil(count / _MOST_BARS)
            starts = np.arange(self._span[0], self._span[1] + width, width)
            self._bars = np.histogram(rows.distinct, starts, weights=rows.each_score.weight)
        safest, riskiest = self._span[:: -scaling.sign]
        self._ends = np.array([safest, *lines.clip(*self._span), riskiest])

        def steps(name: str, rates: Floats, colour: int | None) -> Series:
            given = np.repeat(np.isfinite(rates), 2)
            across = np.repeat(self._ends, 2)[1:-1]
            return Series(name, across[given], np.repeat(rates, 2)[given], colour=colour)

        observed = f"Observed in {sample.name.lower()}"
        series = steps("Mean PD", found.mean_pd, None), steps(observed, found.observed, 1)
        across = Axis("Score, with bars for the rows that have it", span=self._span)
        axes = across, Axis("Bad rate", Style.PERCENT, (0, self._top))
        drawn = tuple(one for one in series if len(one.x))
        self.show_chart(Chart("grades", "Rating grades", *axes, drawn))
        self.viewport().update()

    def edge_at(self, edge: int) -> float:
        """Where an edge is across the viewport."""
        return self._across(float(self._ends[edge + 1]))

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        super().drawBackground(painter, rect)
        (heights, starts), area = self._bars, self._area
        if self._tests is None or not heights.any():
            return
        colour = QColor(theme.colours().non_event)
        colour.setAlphaF(0.35)
        for height, left, right in zip(heights / heights.max(), starts, starts[1:], strict=False):
            top = QPointF(self._across(left), area.bottom() - _BAR_HEIGHT * area.height() * height)
            bar = QRectF(top, QPointF(self._across(right) - 1, area.bottom()))
            painter.fillRect(bar.intersected(area), colour)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if self._tests is None:
            return
        colours, area, metrics = theme.colours(), self._area, self.fontMetrics()
        handles = self._handles()
        below = max(box.bottom() for box, _ in handles.values()) + 2
        painter.setFont(self.font())
        for edge, (box, _) in handles.items():
            held, x = edge == self.selected, self.edge_at(edge)
            painter.setPen(QPen(QColor(colours.accent if held else colours.faint), 1 + held))
            painter.drawLine(QPointF(x, below), QPointF(x, area.bottom()))
            painter.drawLine(QPointF(box.center().x(), box.bottom()), QPointF(x, below))
        for edge, (box, text) in handles.items():
            paint_pill(painter, box, text, edge == self.selected)
        painter.setPen(QColor(colours.text))
        for at, name in enumerate(self._tests.groups.names):
            left, right = sorted(self._across(end) for end in self._ends[at : at + 2])
            if metrics.horizontalAdvance(name) < right - left:
                box = QRectF(left, below, right - left, line_height(metrics))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is not Qt.MouseButton.LeftButton or self._tests is None:
            return
        if (edge := self._edge_near(event.position())) is not None:
            self.picked.emit(edge)
            self._grip = event.position().x() - self.edge_at(edge)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._grip is None or self.selected is None or self._tests is None:
            near = self._tests is not None and self._edge_near(at) is not None
            shape = Qt.CursorShape.SizeHorCursor if near else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(shape)
            return
        scaling = self._tests.samples[Sample.TRAINING].scaling
        line = self.plot.vb.mapSceneToView(QPointF(at.x() - self._grip, at.y())).x()
        score = float(np.clip(line, *self._span)) + scaling.sign * 10.0**-scaling.decimals / 2
        self.dragged.emit(self.selected, score)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self._grip = None
            self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, held = Qt.Key(event.key()), event.modifiers()
        if self._tests is None or key not in _NUDGES | _STEPS:
            event.ignore()
        elif key in _STEPS or held & Qt.KeyboardModifier.ControlModifier or self.selected is None:
            order = list(self._handles())
            step = (_NUDGES | _STEPS)[key]
            place = order.index(self.selected) + step if self.selected in order else min(step, 0)
            self.picked.emit(order[place % len(order)])
        else:
            self.nudged.emit(_NUDGES[key] * (10 if held & Qt.KeyboardModifier.ShiftModifier else 1))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        tabbed = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        if tabbed and self.selected is None and self._tests is not None:
            self.picked.emit(0)

    @property
    def _area(self) -> QRectF:
        return QRectF(self.plot.vb.sceneBoundingRect())

    def _across(self, score: float) -> float:
        return float(self.plot.vb.mapViewToScene(QPointF(score, 0)).x())

    def _handles(self) -> dict[int, tuple[QRectF, str]]:
        """Each edge's label and its place, from left to right."""
        assert self._tests is not None
        assert self._tests.grades is not None
        grades, metrics = self._tests.grades, self.fontMetrics()
        order = sorted(range(len(grades.edges)), key=self.edge_at)
        texts = [_short(grades.by, grades.edges[edge]) for edge in order]
        widths = [handle_width(metrics, text, locked=False) for text in texts]
        boxes = place_handles(metrics, list(map(self.edge_at, order)), widths, self._area)
        return dict(zip(order, zip(boxes, texts, strict=True), strict=True))

    def _edge_near(self, at: QPointF) -> int | None:
        handles = self._handles()
        for edge, (box, _) in handles.items():
            if box.contains(at):
                return edge
        nearest = min(handles, key=lambda edge: abs(self.edge_at(edge) - at.x()))
        close = abs(self.edge_at(nearest) - at.x()) <= _REACH and self._area.contains(at)
        return nearest if close else None


def _short(by: Edges, edge: float) -> str:
    return by.write(float(f"{edge:.6g}"))


def _span(tests: CalibrationTests, lines: Floats, step: float) -> tuple[float, float]:
    """Nearly all the training scores, and any edge that lies among them or near."""
    training = tests.samples[Sample.TRAINING]
    places = training.each_score.share.cumsum().searchsorted([_TAIL, 1 - _TAIL])
    low, high = sorted(training.distinct[places.clip(max=len(training.distinct) - 1)].tolist())
    margin = max((high - low) / 25, step)
    near = lines.clip(low - 25 * margin, high + 25 * margin)
    low, high = min(low, near.min() - margin), max(high, near.max() + margin)
    return (np.floor(low / step) - 0.5) * step, (np.ceil(high / step) + 0.5) * step
