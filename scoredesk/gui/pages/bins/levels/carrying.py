"""What the list of levels and the bins beside it share: the keys and the drag that move levels."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QRegion
from PySide6.QtWidgets import QApplication

from scoredesk.gui.pages.bins.levels.grouping import NEW_BIN, Grouping
from scoredesk.gui.widgets.table import TableView

_Key = Qt.Key
_STEPS: dict[int, int] = {_Key.Key_Left: -1, _Key.Key_Right: 1}
_ENTER = (_Key.Key_Return, _Key.Key_Enter)
_AIMING = (*_STEPS, *_ENTER, _Key.Key_Escape)
_NAMING = (_Key.Key_F2, _Key.Key_N)
_MODIFIERS = (_Key.Key_Shift, _Key.Key_Control, _Key.Key_Alt, _Key.Key_Meta)
_EDGE = 10


class CarryingTable(TableView):
    """A subclass calls `hold` when a press may start to carry the chosen levels."""

    # Each with a point on the screen.
    carried, lingered, dropped = Signal(QPoint), Signal(QPoint), Signal(QPoint)
    menu_wanted = Signal(QPoint)
    given_up, name_wanted = Signal(), Signal()
    # The destination of a drop on the empty space.
    below_the_rows: int | None = None

    def __init__(self, name: str, grouping: Grouping, sortable: bool = False) -> None:
        super().__init__(name, sortable)
        self.grouping = grouping
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self._held: tuple[QPoint, Callable[[], object]] | None = None
        self._pointer: QPoint | None = None
        self._scrolling = QTimer(self, interval=50)
        self._scrolling.timeout.connect(self._linger)
        grouping.aimed.connect(self._repaint_aims)

    def hold(self, event: QMouseEvent, on_click: Callable[[], object] = lambda: None) -> None:
        self._held = event.globalPosition().toPoint(), on_click

    def destination_at(self, point: QPoint) -> int | None:
        """For a point in the viewport."""
        row = self.rowAt(point.y())
        return self.destination_of(self.source.items[row]) if row >= 0 else self.below_the_rows

    def destination_of(self, item: int) -> int:
        raise NotImplementedError

    def lines_in(self, region: QRegion) -> dict[int, QRect]:
        """The rows that a part of the viewport touches, each with its area."""
        area, end = self.viewport().rect(), self.rowAt(self.viewport().height() - 1)
        rows = range(max(self.rowAt(0), 0), len(self.source.items) if end < 0 else end + 1)
        lines = {
            row: QRect(0, self.rowViewportPosition(row), area.width(), self.rowHeight(row))
            for row in rows
        }
        return {row: line for row, line in lines.items() if region.intersects(line)}

    def scroll_near(self, point: QPoint) -> None:
        """Scroll while a drag is at the viewport's upper or lower edge, or a little beyond."""
        point = self.viewport().mapFromGlobal(point)
        area, bar = self.viewport().rect(), self.verticalScrollBar()
        if area.adjusted(0, -3 * _EDGE, 0, 3 * _EDGE).contains(point):
            beyond = (point.y() > area.height() - _EDGE) - (point.y() < _EDGE)
            bar.setValue(bar.value() + beyond * bar.singleStep())

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.ShortcutOverride:
            assert isinstance(event, QKeyEvent)
            aiming = (self.grouping.aim is not None or self._pointer) and event.key() in _AIMING
            if (aiming or event.key() in _NAMING) and not self._is_chord(event):
                event.accept()
                return True
            if event.key() not in _MODIFIERS:
                self._give_up()  # a command must find the committed bins, and not a preview
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        grouping, key, text = self.grouping, event.key(), event.text()
        if key == _Key.Key_Escape and (grouping.aim is not None or self._pointer):
            self._give_up()
        elif key in _STEPS and not self._is_chord(event):
            grouping.step_aim(_STEPS[key])
        elif key in _NAMING and not self._is_chord(event):
            self.name_wanted.emit()
        elif key in _ENTER and grouping.aim is not None:
            grouping.drop(grouping.aim)
        elif text in tuple("0123456789"):
            if int(text) <= (grouping.binning.bins.regular if grouping.binning else -1):
                grouping.drop(int(text) - 1 if int(text) else NEW_BIN)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._give_up()
        super().focusOutEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            return
        point = event.globalPosition().toPoint()
        far = (point - self._held[0]).manhattanLength() >= QApplication.startDragDistance()
        if far or self._pointer is not None:
            self._pointer = point
            if not self._scrolling.isActive():
                self._scrolling.start()
            self.carried.emit(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, carrying = self._held, self._pointer is not None
        self._let_go()
        if carrying:
            self.dropped.emit(event.globalPosition().toPoint())
        elif held is not None:
            held[1]()
        else:
            super().mouseReleaseEvent(event)

    @staticmethod
    def _is_chord(event: QKeyEvent) -> bool:
        return bool(event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier)

    def _repaint_aims(self, aims: tuple[int | None, ...]) -> None:
        for row, line in self.lines_in(QRegion(self.viewport().rect())).items():
            if self.destination_of(self.source.items[row]) in aims:
                self.viewport().update(line)

    def _linger(self) -> None:
        if self._pointer is not None:
            self.lingered.emit(self._pointer)

    def _give_up(self) -> None:
        self._let_go()
        self.grouping.aim_at(None)
        self.given_up.emit()

    def _let_go(self) -> None:
        self._held = self._pointer = None
        self._scrolling.stop()
