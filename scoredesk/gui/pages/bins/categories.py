"""A variable's categories under their groups, to search and to drag between them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QMenu

from scoredesk.core.target import Kind
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.sdk import Style

# An item is a level's name, a group's number for its heading, or this for the last line.
NEW_GROUP = -1


class CategoryTable(TableView):
    """`bin_under` finds the bin at a point on the screen, so that a drag may end elsewhere."""

    def __init__(self, editor: Editor, bin_under: Callable[[QPoint], int | None]) -> None:
        super().__init__("Categories")
        self._editor, self._bin_under = editor, bin_under
        self._wanted = ""
        self._listed_for: object = None
        self._group_of: dict[str, int] = {}
        self._pressed: QPoint | None = None
        self._carrying = False
        editor.changed.connect(self._follow)

    def search(self, text: str) -> None:
        self._wanted = text.strip().casefold()
        self._follow()

    @property
    def levels(self) -> list[str]:
        return [item for item in self.selected if isinstance(item, str)]

    def fill_menu(self, menu: QMenu) -> QMenu:
        bins, levels = self._editor.bins, self.levels
        for index in range(min(bins.regular, 40) if bins else 0):
            menu.addAction(f"Move to bin {index + 1}", partial(self._move, levels, index))
        menu.addAction("Move to a new group", partial(self._move, levels, NEW_GROUP))
        return menu

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.levels:
            menu = self.fill_menu(QMenu(self))
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A digit moves the selected categories to that bin, and 0 to a new group."""
        if event.text() in tuple("0123456789") and self.levels:
            self._move(self.levels, int(event.text()) - 1)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        row = self.rowAt(point.y())
        plain = event.button() is Qt.MouseButton.LeftButton and not event.modifiers()
        self._pressed = point if plain and row >= 0 else None
        # A press on the selection may start to carry all of it, so it must not narrow it yet.
        if not (plain and row >= 0 and self.source.items[row] in self.levels):
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or not self.levels:
            return
        point = event.position().toPoint()
        self._carrying |= (
            point - self._pressed
        ).manhattanLength() >= QApplication.startDragDistance()
        if self._carrying:
            target = self._target(point)
            shapes = Qt.CursorShape
            self.setCursor(shapes.ForbiddenCursor if target is None else shapes.ClosedHandCursor)
            self._editor.aim_at(target)
            if self.viewport().rect().left() <= point.x() <= self.viewport().rect().right():
                beyond = (point.y() > self.viewport().height() - 8) - (point.y() < 8)
                self.verticalScrollBar().setValue(self.verticalScrollBar().value() + beyond)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point, carried, pressed = event.position().toPoint(), self._carrying, self._pressed
        self._pressed, self._carrying = None, False
        self.unsetCursor()
        self._editor.aim_at(None)
        if not carried:
            if pressed is not None:
                self.selectRow(self.rowAt(pressed.y()))
            super().mouseReleaseEvent(event)
        elif (target := self._target(point)) is not None:
            self._move(self.levels, target)

    def _move(self, levels: list[str], into: int) -> None:
        self._editor.move_levels(levels, None if into == NEW_GROUP else into)
        self.select_items(levels)

    def _target(self, point: QPoint) -> int | None:
        if not self.viewport().rect().contains(point):
            return self._bin_under(self.viewport().mapToGlobal(point))
        row = self.rowAt(point.y())
        item = self.source.items[row] if row >= 0 else NEW_GROUP
        return self._group_of[item] if isinstance(item, str) else int(item)

    def _follow(self) -> None:
        editor = self._editor
        binning, totals = editor.binning, editor.totals
        if binning is None or totals is None or binning.bins.groups is None:
            return
        groups, items = binning.bins.groups, self.source.items
        if (groups, self._wanted) != self._listed_for:
            self._listed_for = groups, self._wanted
            self._group_of = {level: index for index, group in enumerate(groups) for level in group}
            items = [
                item
                for index, group in enumerate(groups)
                for item in (index, *(name for name in group if self._wanted in name.casefold()))
            ] + [NEW_GROUP]

        def name(item: str | int) -> str:
            if isinstance(item, str):
                return f"   {item}"
            return "A new group…" if item == NEW_GROUP else f"Bin {item + 1}"

        def figure(item: str | int, mean: bool) -> str:
            if item == NEW_GROUP:
                return ""
            sums = totals.of_level(item) if isinstance(item, str) else binning.tally.matrix[:, item]
            if not mean:
                return Style.COUNT.write(sums[0])
            style = Style.PERCENT if totals.kind is Kind.BINARY else Style.AMOUNT
            return style.write(sums[1] / sums[0] + totals.centre if sums[0] else None)

        def colour(item: str | int) -> str | None:
            return (
                "accent" if item == editor.drop_target else "muted" if item == NEW_GROUP else None
            )

        def heading(item: str | int) -> bool:
            return isinstance(item, int) and item != NEW_GROUP

        mean, width = ("Rate", 6) if totals.kind is Kind.BINARY else ("Mean", 8)
        fields = [
            Field("Category", name, colour=colour, bold=heading),
            Field("Count", partial(figure, mean=False), 6, True, "Training rows.", bold=heading),
            Field(
                mean,
                partial(figure, mean=True),
                width,
                True,
                "Of the target.",
                bold=heading,
            ),
        ]
        self.show_rows(fields[: 2 + (totals.kind is not Kind.MULTICLASS)], items)
