"""The bins beside the list: what each holds, and what it would cost to move the chosen there."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from scoredesk.binning.evidence.levels import Price
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.gui.pages.bins.levels.carrying import CarryingTable
from scoredesk.gui.pages.bins.levels.chips import Chip, lay_out, paint_chip
from scoredesk.gui.pages.bins.levels.grouping import NEW_BIN, Grouping
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.table import Field, Index
from scoredesk.sdk import Style

_NAME, _PRICE = 0, 3
_MOST_LINES = 8
# Beyond so many bins, the list itself is the better view of what each holds.
_MOST_WITH_CHIPS = 40
_PRICE_HELP = (
    "What moving the selected categories there would do to the {}. Click it to move them. It is "
    "amber if a bin would fall under the min bin size. A small gain is mostly chance."
)


class BinBoard(CarryingTable):
    """Its items are destinations. Under each bin's line, its levels are chips to click and drag."""

    below_the_rows = NEW_BIN

    def __init__(self, grouping: Grouping, rename: Callable[[int, str], object]) -> None:
        super().__init__("Bins to move to", grouping)
        self._rename = rename
        self._line = self.verticalHeader().defaultSectionSize() + 1
        self._chips: dict[int, list[Chip]] = {}
        self._laid_out_for: object = None
        self._small = self.font()
        self._small.setPointSizeF(self._small.pointSizeF() * 0.92)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setItemDelegate(_FirstLine(self, self._line))
        grouping.regrouped.connect(self._show)
        grouping.changed.connect(lambda: self.viewport().update())
        grouping.aimed.connect(self._follow_aim)

    @property
    def current(self) -> int | None:
        row = self.currentIndex().row()
        return self.source.items[row] if row >= 0 else None

    def type_name(self, index: int) -> None:
        if index != NEW_BIN and index in self.source.items:
            cell = self.source.index(self.source.items.index(index), _NAME)
            self.setFocus()
            self.setCurrentIndex(cell)
            self.edit(cell)

    def destination_of(self, item: int) -> int:
        return item

    def chip_area(self, level: int) -> QRect | None:
        home = self.grouping.homes[level]
        top = self.rowViewportPosition(self.source.items.index(home))
        found = (chip for chip in self._chips.get(home, ()) if chip.levels == [level])
        return next((chip.area.translated(0, top) for chip in found), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        grouping, key = self.grouping, event.key()
        if key == Qt.Key.Key_Space and self.current not in (None, NEW_BIN):
            grouping.choose(grouping.members[self.current or 0])
            return
        super().keyPressEvent(event)
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Home, Qt.Key.Key_End):
            grouping.aim_at(self.current)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        grouping, point = self.grouping, event.position().toPoint()
        if (row := self.rowAt(point.y())) < 0:
            return
        into, point = self.source.items[row], point - QPoint(0, self.rowViewportPosition(row))
        self.setCurrentIndex(self.source.index(row, _NAME))
        left = event.button() is Qt.MouseButton.LeftButton
        on_price = self.columnAt(point.x()) == _PRICE and point.y() < self._line
        if (on_price and grouping.chosen) or into == NEW_BIN:
            if left:
                grouping.drop(into)
            return
        chips = (chip.levels for chip in self._chips.get(into, ()) if chip.area.contains(point))
        pressed = next(chips, grouping.members[into])
        if left and event.modifiers():
            grouping.choose(sorted({*grouping.chosen} ^ {*pressed}))
            return
        if not {*pressed} <= {*grouping.chosen}:
            grouping.choose(pressed)
        if left:
            self.hold(event, partial(grouping.choose, pressed))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        cell = self.indexAt(point := event.position().toPoint())
        if cell.column() == _NAME and point.y() - self.rowViewportPosition(cell.row()) < self._line:
            self.type_name(self.source.items[cell.row()])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        grouping, colours, items = self.grouping, theme.colours(), self.source.items
        chosen = set(grouping.chosen)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self._small)
            for row, line in self.lines_in(event.region()).items():
                into, top, area = items[row], line.top(), QRectF(line)
                if into == grouping.aim:
                    painter.fillRect(area, QColor(colours.warning_fill))
                painter.fillRect(
                    QRectF(0, area.bottom() - 1, area.width(), 1), QColor(colours.line)
                )
                painter.setPen(QColor(colours.accent))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                if self.hasFocus() and into == self.current:
                    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
                if isinstance(grouping.price(into), Price):
                    left, width = self.columnViewportPosition(_PRICE), self.columnWidth(_PRICE)
                    painter.setPen(QColor(colours.faint))
                    painter.drawRoundedRect(
                        QRectF(left + 2.5, top + 1.5, width - 3, self._line - 3), 4, 4
                    )
                for chip in self._chips.get(into, ()):
                    paint_chip(painter, chip, top, not chosen.isdisjoint(chip.levels))
        super().paintEvent(event)

    def _show(self) -> None:
        grouping, binning, figures = self.grouping, self.grouping.binning, self.grouping.figures
        if binning is None or figures is None:
            self._chips = {}
            self.show_rows([], [])
            return
        bins, shares, strength = (
            binning.bins,
            binning.tally.share,
            STRENGTH_NAMES[binning.tally.kind],
        )
        values = [figures.write(value) for value in grouping.bin_values]

        def title(into: int) -> str:
            if not 0 <= into < bins.regular:
                return grouping.title(into)
            # Without room for chips, the ends of a run still say what a bin holds.
            says_more = bins.name(into) or (bins.ordered and not self._chips)
            return f"{into + 1}  {bins.label(into)}" if says_more else grouping.title(into)

        def price_colour(into: int) -> str:
            price = grouping.price(into)
            return "warning" if isinstance(price, Price) and price.makes_small else "accent"

        def price_tip(into: int) -> str:
            price = grouping.price(into)
            return str(price) if isinstance(price, Exception) else _PRICE_HELP.format(strength)

        fields = [
            Field(
                "Bin",
                title,
                help="Click a bin to select all that it holds. Double-click to name it (F2).",
                tip=lambda at: "" if at == NEW_BIN else bins.full_label(at),
                colour=lambda at: "muted" if at == NEW_BIN else None,
                bold=lambda at: at != NEW_BIN,
                editable=lambda at: at != NEW_BIN,
                edit=self._rename,
            ),
            Field(
                "Share",
                lambda at: "" if at == NEW_BIN else Style.PERCENT.write(shares[at]),
                5,
                True,
                "Of the whole training sample.",
            ),
            Field(
                figures.title,
                lambda at: "" if at == NEW_BIN else values[at],
                max(map(len, values)),
                True,
                f"The bin's {figures.meaning}.",
            ),
            Field(
                f"Δ {strength}",
                grouping.price_text,
                6.5,
                True,
                _PRICE_HELP.format(strength),
                tip=price_tip,
                colour=price_colour,
            ),
        ]
        self.show_rows(fields, grouping.destinations)
        self._laid_out_for = None
        self._lay_out()

    def currentChanged(self, current: Index, previous: Index) -> None:
        """The focus is drawn round the whole row, and not the one cell that Qt would repaint."""
        super().currentChanged(current, previous)
        for row, line in self.lines_in(QRegion(self.viewport().rect())).items():
            if row in (current.row(), previous.row()):
                self.viewport().update(line)

    def _follow_aim(self) -> None:
        if self.grouping.aim is not None:
            cell = self.source.index(self.source.items.index(self.grouping.aim), _NAME)
            self.setCurrentIndex(cell)

    def _lay_out(self) -> None:
        """As many lines of chips to a bin as let every bin and price show at once."""
        grouping, items, metrics = self.grouping, self.source.items, QFontMetrics(self._small)
        if items != grouping.destinations:  # resized while its rows are being replaced
            return
        held = {at: grouping.members[at] for at in items[:-1] if len(items) <= _MOST_WITH_CHIPS}
        # Less a scroll bar whether or not there is one, or it would come and go.
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        area, room = QRect(4, self._line, width - 4, 0), self.viewport().height()
        if (laid_out_for := (width, room)) == self._laid_out_for:
            return
        self._laid_out_for = laid_out_for
        self._chips, fitting = {}, [self._line + 1] * len(items)
        for lines in range(1, _MOST_LINES + 1):
            chips = {at: lay_out(held[at], grouping.names, metrics, area, lines) for at in held}
            heights = [
                chips[at][-1].area.bottom() + 3 if at in held else self._line + 1 for at in items
            ]
            if sum(heights) > room:
                break
            self._chips, fitting = chips, heights
        for row, height in enumerate(fitting):
            self.setRowHeight(row, height)


class _FirstLine(QStyledItemDelegate):
    """Keeps a tall row's text, and the field for its name, on the row's first line."""

    def __init__(self, board: BinBoard, height: int) -> None:
        super().__init__(board)
        self._board, self._height = board, height

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line = QStyleOptionViewItem(option)
        line.rect = self._first_line(option.rect)
        super().paint(painter, line, index)

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        line = self._first_line(option.rect)
        line.setRight(self._board.viewport().width() - 1)
        editor.setGeometry(line)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The bin's own name, and not the number that stands for one."""
        binning = self._board.grouping.binning
        name = binning.bins.name(self._board.source.items[index.row()]) if binning else ""
        editor.setProperty("text", name)

    def _first_line(self, cell: QRect) -> QRect:
        return QRect(cell.left(), cell.top(), cell.width(), self._height)
