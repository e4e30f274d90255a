"""The gestures on the editor's chart."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip

from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import Evidence
from scoredesk.gui.pages.bins.picturing import Picturing, describe_place
from scoredesk.gui.pages.bins.pointing import Pointing
from scoredesk.gui.plots.bin_plot import BinPlot
from scoredesk.gui.plots.strip import Bar, Strip
from scoredesk.gui.widgets.layout import plain_tip

# In pixels: how near the pointer must be to take a cut, how far a cut may snap, and a key's step.
_GRIP, _SNAP, _NUDGE = 6, 4, 6
_Key, _Modifier = Qt.Key, Qt.KeyboardModifier
_DIRECTIONS = {_Key.Key_Left: -1, _Key.Key_Right: 1}


class EditorChart(BinPlot):
    """A drag previews as it goes, commits on release, and is given up with Escape."""

    # A line on what the pointer, or the selected cut, is worth.
    pointed = Signal(str)

    def __init__(
        self, editor: Editor, evidence: Evidence, show_menu: Callable[[QPoint], object]
    ) -> None:
        super().__init__()
        self._picturing, self._pointing = Picturing(editor, evidence), Pointing(editor, evidence)
        self._pointer: QPointF | None = None
        self._editor, self._show_menu = editor, show_menu
        self._pressed: QPointF | None = None
        self._dragging = False
        self._held_cut: int | None = None
        self._held_bar: Bar | None = None
        self._grip_offset = 0.0
        self._committed: object = None
        self.setAccessibleName("Bins chart")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        editor.changed.connect(self.redraw)

    @property
    def strip(self) -> Strip | None:
        """What is drawn, if it can be edited."""
        picture = self.layer.picture
        return picture.strip if picture and self._editor.bins else None

    def redraw(self) -> None:
        editor = self._editor
        if editor.committed is not self._committed:
            self._committed = editor.committed
            self._let_go()  # as after an undo: what the pointer held may be gone
        picture = self._picturing.picture(self.layer.picture if self._dragging else None)
        if picture is None:
            self._let_go()  # the last picture stays for the moment that the next one takes
        else:
            self.draw(picture)
            self._point()

    def bin_at(self, point: QPointF) -> int | None:
        inside = self.strip is not None and self.viewport().rect().contains(point.toPoint())
        span = self.strip.span_at(self.place_at(point)) if inside and self.strip else None
        return span.bin if span else None

    def handle_key(self, event: QKeyEvent) -> bool:
        """Nudge the selected cut: with Shift further, and with Alt by a single value."""
        direction = _DIRECTIONS.get(_Key(event.key()))
        if direction is None or self._editor.cut is None or self._pressed is not None:
            return False
        factor = {_Modifier.ShiftModifier: 5, _Modifier.AltModifier: 0}
        modifiers = event.modifiers() & ~_Modifier.KeypadModifier
        self.nudge(direction, factor.get(modifiers, 1), event.isAutoRepeat())
        return True

    def nudge(self, direction: int, factor: int = 1, held: bool = False) -> None:
        self._pointer = None  # the keys have taken over from wherever it rests
        self._editor.nudge(direction, factor * _NUDGE * self.places_per_pixel, held)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == _Key.Key_Escape:
            if not self._dragging:
                self._editor.select()
            self._let_go()
            self._editor.drop_preview()
        elif not (self.handle_key(event) or self._step_bins(event)):
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        strip, editor, point = self.strip, self._editor, event.position()
        if strip is None or self._pressed is not None:
            return
        self.setFocus()
        cut, index = self._cut_at(point), self.bin_at(point)
        if event.button() is Qt.MouseButton.LeftButton:
            self._pressed = point
            if cut is not None and editor.axis is not None:
                self._held_cut = cut
                self._grip_offset = strip.borders[cut] - self.place_at(point)
            else:
                self._held_bar = self._bar_to_carry(point)
        elif index in editor.selection and cut is None:
            return
        if cut is not None:
            editor.select(cut=cut)
        elif index is None:
            editor.select()
        elif event.modifiers() & _Modifier.ControlModifier:
            editor.select(editor.selection ^ {index})
        elif event.modifiers() & _Modifier.ShiftModifier:
            self._select_range([index, *editor.selection])
        else:
            editor.select([index])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        editor, point = self._editor, event.position()
        if self.strip is None:
            return
        if self._pressed is None:
            self._hover(point)
            return
        least = 2 if self._held_cut is not None else QApplication.startDragDistance()
        self._dragging |= (point - self._pressed).manhattanLength() >= least
        if not self._dragging:
            return
        if self._held_cut is not None:
            if not editor.may_lose([editor.cuts[self._held_cut]]):
                self._let_go()
                return
            place = self.place_at(point) + self._grip_offset
            cut = editor.snapped(self._held_cut, place, _SNAP * self.places_per_pixel)
            if cut is not None:
                editor.preview_cut(self._held_cut, cut)
        elif self._held_bar is not None:
            index = self.bin_at(point)
            name = self._held_bar.name[:40]
            self.layer.carried = point, name if index is not None else f"{name}: a bin of its own"
            self.layer.update()
            editor.aim_at(index)
        else:
            ends = [self.bin_at(self._pressed), self.bin_at(point)]
            if None not in ends:
                self._select_range([end for end in ends if end is not None])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is not Qt.MouseButton.LeftButton:
            return
        editor, dragged, cut, bar = self._editor, self._dragging, self._held_cut, self._held_bar
        into = self.bin_at(event.position())
        self._let_go()
        editor.aim_at(None)
        self._pointer = event.position()
        if dragged and cut is not None:
            editor.keep_preview()
        elif dragged and bar is not None and bar.extra is not None:
            own_column = self.strip.bar_at(self.place_at(event.position())) if self.strip else None
            on_itself = own_column is not None and own_column.extra == bar.extra
            if not on_itself:
                editor.place([bar.extra], into)
        elif dragged and bar is not None:
            editor.move_levels(bar.levels, into)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        strip, editor, point = self.strip, self._editor, event.position()
        if strip is None or event.button() is not Qt.MouseButton.LeftButton:
            return
        place = self.place_at(point)
        bar, index = self._bar_to_carry(point), self.bin_at(point)
        if self._cut_at(point) is not None or index is None:
            return
        if bar is not None and bar.extra is not None:
            editor.place([bar.extra], None)
        elif bar is not None and editor.bins and bar.levels != (editor.bins.groups or ())[index]:
            editor.move_levels(bar.levels, None)
        elif editor.axis is not None:
            editor.split_at(index, place, _SNAP * self.places_per_pixel)
        else:
            editor.split_selected()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._pressed is None:
            self._show_menu(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self.layer.hovered = self._pointer = None
        self._point()

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return bool(super().viewportEvent(event))
        QToolTip.showText(event.globalPos(), plain_tip(self._describe(QPointF(event.pos()))), self)
        return True

    def _let_go(self) -> None:
        self._pressed = self._held_cut = self._held_bar = self.layer.carried = None
        self._dragging = False
        self.layer.update()

    def _cut_at(self, point: QPointF) -> int | None:
        assert self.strip is not None
        for index, handle in self.layer.handles.items():
            if handle.contains(point) and index < len(self.strip.borders):
                return index
        place = self.place_at(point)
        gaps = [abs(border - place) / self.places_per_pixel for border in self.strip.borders]
        # The middle of a narrow bin is left for selecting it.
        span = self.strip.span_at(place)
        third = (span.right - span.left) / self.places_per_pixel / 3 if span else _GRIP
        return gaps.index(min(gaps)) if gaps and min(gaps) <= min(max(third, 2), _GRIP) else None

    def _bar_to_carry(self, point: QPointF) -> Bar | None:
        """Above an order's bars, a drag selects bins as it does among numbers."""
        bar = self.strip.bar_at(self.place_at(point)) if self.strip else None
        if bar is None or bar.extra is not None:
            return bar
        above = point.y() < self.point_at(0, self.layer.bands.bars_top).y()
        return bar if bar.levels and not (above and self._editor.axis) else None

    def _step_bins(self, event: QKeyEvent) -> bool:
        """With no cut selected, the arrows go from bin to bin, and with Shift take in more."""
        direction, chosen = _DIRECTIONS.get(_Key(event.key())), self._editor.selection
        if direction is None or self.strip is None or self._pressed is not None:
            return False
        drawn = [span.bin for span in self.strip.spans if not span.guest][::direction]
        reached = max((at for at, index in enumerate(drawn) if index in chosen), default=-1)
        more = event.modifiers() & _Modifier.ShiftModifier
        self._editor.select([drawn[min(reached + 1, len(drawn) - 1)], *(chosen if more else ())])
        return True

    def _hover(self, point: QPointF) -> None:
        cut, shape = self._cut_at(point), Qt.CursorShape.ArrowCursor
        if cut is not None and self._editor.axis is not None:
            shape = shape if self._editor.cut_is_pinned(cut) else Qt.CursorShape.SplitHCursor
        elif self._bar_to_carry(point) is not None:
            shape = Qt.CursorShape.OpenHandCursor
        self.viewport().setCursor(shape)
        self._pointer = point
        self._point()

    def _point(self) -> None:
        """Show the worth of the cut that is held, pointed at or selected, or else of a new one."""
        strip, editor, pointer = self.strip, self._editor, self._pointer
        curve, text, self.layer.hovered = None, "", None
        if strip is not None:
            place = -1.0 if pointer is None or self._dragging else self.place_at(pointer)
            if pointer is not None and not self._dragging:
                self.layer.hovered = self._cut_at(pointer)
            cuts = self._held_cut, self.layer.hovered, editor.cut
            cut = next((at for at in cuts if at is not None and at < len(strip.borders)), None)
            if cut is not None:
                curve, text = self._pointing.at_cut(cut, self._dragging)
            elif 0 <= place <= strip.regular_end:
                curve, text = self._pointing.at_place(place)
        self.layer.curve = curve
        self.layer.update()
        self.pointed.emit(text)

    def _select_range(self, ends: list[int]) -> None:
        bins = self._editor.bins
        regular = bins is not None and max(ends) < bins.regular
        self._editor.select(range(min(ends), max(ends) + 1) if regular else ends)

    def _describe(self, point: QPointF) -> str:
        index = self.bin_at(point)
        picture, view = self.layer.picture, self._editor.view
        if picture is None or view is None or index is None:
            return ""
        return describe_place(picture, view, index, self.place_at(point))
