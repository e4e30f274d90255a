"""The line under the editor's chart: what its colours mean, and a hint or a read-out."""

from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from scoredesk.core.target import Kind
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.plots.bin_layer import BinLayer
from scoredesk.gui.plots.overlay import used_colour, validation_colour
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.layout import plain_tip

_CUT_HINTS = "Drag a cut", "double-click to split", "drag across bins to select"
_GROUP_HINTS = "Drag a category to another bin", "double-click to split it off"
_HELP = (
    "A line is a bin. A dot is a fine class or a category, on the same scale: larger for more "
    "rows, hollow for too few to go by, and an arrow where it lies off the scale."
)
_KEY_ROOM = 24


class _Mark(Enum):
    AREA, LINE, DOT = auto(), auto(), auto()


class Key(NamedTuple):
    name: str
    colour: QColor
    mark: _Mark = _Mark.AREA


class Legend(QWidget):
    def __init__(self, editor: Editor, layer: BinLayer) -> None:
        super().__init__()
        self._editor, self._layer = editor, layer
        self.read_out = ""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.fontMetrics().height() + 2)
        editor.settled.connect(self._follow)

    @property
    def keys(self) -> list[Key]:
        picture, colours = self._layer.picture, theme.colours()
        if picture is None:
            return []
        kind, overlay, lines = picture.binning.tally.kind, picture.overlay, picture.chart.lines
        if kind is Kind.MULTICLASS:
            classes = self._editor.classes
            keys = list(
                map(Key, classes, theme.class_colours(kind, len(classes), picture.chart.ordered))
            )
        else:
            keys = [Key("Bins", QColor(colours.accent), _Mark.LINE)]
        if picture.fine is not None:
            name = "Fine classes" if picture.binning.bins.numeric else "Categories"
            keys.append(Key(name, QColor(colours.event), _Mark.DOT))
        if overlay.used is not None:
            mark = ", ✎ by hand" if overlay.by_hand else ""
            keys.append(Key(f"{lines[0].title} used{mark}", used_colour(), _Mark.LINE))
        if overlay.validation is not None and not picture.chart.stacked:
            keys.append(Key("Validation", validation_colour(), _Mark.LINE))
        if overlay.resampled is not None:
            keys.append(Key("Resampled cuts", theme.series_colour(2)))
        return keys

    def show_read_out(self, text: str) -> None:
        self.read_out = text
        self.update()

    def _follow(self) -> None:
        stacked = self._layer.picture is not None and self._layer.picture.chart.stacked
        self.setToolTip(plain_tip(", ".join(self._editor.classes) if stacked else _HELP))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics, keys = theme.colours(), self.fontMetrics(), self.keys
        width, baseline, left = metrics.horizontalAdvance, metrics.ascent() + 1, 4
        crowded = sum(width(key.name) + _KEY_ROOM for key in keys) > self.width()
        each = max(self.width() // max(len(keys), 1) - _KEY_ROOM, 30) if crowded else self.width()
        end = self.width() - (width(self.read_out) + 8 if self.read_out else 0)
        with QPainter(self) as painter:
            for key in keys:
                text = metrics.elidedText(key.name, Qt.TextElideMode.ElideRight, each)
                if left + width(text) + 14 > end:
                    break
                _paint_mark(painter, key, QPointF(left + 5, self.height() / 2))
                painter.setPen(QColor(colours.muted))
                painter.drawText(left + 14, baseline, text)
                left += width(text) + _KEY_ROOM
            hints = _CUT_HINTS if self._editor.axis else _GROUP_HINTS
            lines = (" · ".join(hints[:count]) for count in range(len(hints), 0, -1))
            words = self.read_out or next((one for one in lines if left + width(one) + 8 < end), "")
            painter.setPen(QColor(colours.text if self.read_out else colours.muted))
            painter.drawText(max(self.width() - width(words) - 8, 0), baseline, words)


def _paint_mark(painter: QPainter, key: Key, centre: QPointF) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, key.mark is _Mark.DOT)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(key.colour)
    if key.mark is _Mark.DOT:
        painter.drawEllipse(centre, 3.5, 3.5)
    else:
        height = 3 if key.mark is _Mark.LINE else 10
        painter.drawRect(QRectF(centre.x() - 5, centre.y() - height / 2, 10, height))
