"""Putting a variable's categories in order, and leaving some outside it."""

import re
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from scoredesk.data.evident_order import evident_order
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import STRETCH, button, column, label, plain_tip, row
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.sdk import Style

_NOTE = (
    "Only neighbours in this order share a bin. Drag a level to its place. Untick one, such as "
    "n/a, to leave it outside the order, in a bin of its own."
)


def ask_order(
    parent: QWidget, name: str, rows_by_level: Mapping[str, float], order: Sequence[str] | None
) -> tuple[str, ...] | None:
    """The order that the analyst chooses, or None if they cancel."""
    chosen: list[tuple[str, ...]] = []
    OrderDialog(parent, name, rows_by_level, order, chosen.append).exec()
    return chosen[0] if chosen else None


class ArrangedTable(TableView):
    """Its `levels` are listed in an order, and the selected ones follow a drag."""

    moved = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.levels: list[str] = []
        self._held: str | None = None

    def columns(self) -> list[Field]:
        raise NotImplementedError

    def arrange(self, levels: list[str]) -> None:
        selected, self.levels = self.selected, levels
        self.show_rows(self.columns(), levels)
        self.select_items(selected, current_column=2)

    def shift(self, by: int) -> None:
        """Move the selected levels, gathered into one run."""
        moved = self.selected
        if moved:
            chosen = set(moved)
            rest = [level for level in self.levels if level not in chosen]
            at = max(self.levels.index(moved[0]) + by, 0)
            self.arrange([*rest[:at], *moved, *rest[at:]])
            self.moved.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self.indexAt(event.position().toPoint())
        on_name = cell.column() > 0 and not event.modifiers()
        self._held = self.levels[cell.row()] if on_name else None
        if self._held not in self.selected:  # a press on the selection may carry all of it
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self.rowAt(event.position().toPoint().y())
        if self._held is not None and at >= 0 and self.levels[at] != self._held:
            self.shift(at - self.levels.index(self._held))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            super().mouseReleaseEvent(event)
        self._held = None


class LevelTable(ArrangedTable):
    """Space ticks or unticks the selected levels."""

    def __init__(self, levels: list[str], outside: set[str], rows: Mapping[str, float]) -> None:
        super().__init__("Levels")
        self.outside, self._rows = outside, rows
        self.arrange(levels)

    @property
    def order(self) -> tuple[str, ...]:
        return tuple(level for level in self.levels if level not in self.outside)

    def columns(self) -> list[Field]:
        place = {level: str(at) for at, level in enumerate(self.order, 1)}

        def faint(level: str) -> str | None:
            return "muted" if level in self.outside else None

        return [
            Field(
                "",
                lambda _: "",
                1.2,
                help="Whether the level is in the order.",
                checked=place.__contains__,
                edit=lambda level, _: self._toggle([level]),
            ),
            Field("Place", lambda level: place.get(level, "outside"), 7, colour=lambda _: "muted"),
            Field("Level", str, colour=faint),
            Field(
                "Rows",
                lambda level: Style.COUNT.write(self._rows.get(level, 0)),
                8,
                True,
                "Sealed rows are not counted.",
                colour=faint,
            ),
        ]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self.selected)
        else:
            super().keyPressEvent(event)

    def _toggle(self, levels: list[str]) -> None:
        self.outside ^= set(levels)
        self.arrange(self.levels)


class OrderDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        name: str,
        rows_by_level: Mapping[str, float],
        order: Sequence[str] | None,
        chosen: Callable[[tuple[str, ...]], object],
    ) -> None:
        super().__init__(parent, f"Order of {name}")
        self._name, self._chosen = name, chosen
        start = order or self._by_name(list(rows_by_level))
        outside = rows_by_level.keys() - set(start)
        self.table = table = LevelTable([*start, *sorted(outside)], outside, rows_by_level)
        self.problem = Banner()
        self.buttons = {
            "up": tool("Move up", lambda: table.shift(-1), "Alt+Up"),
            "down": tool("Move down", lambda: table.shift(1), "Alt+Down"),
            "sort": tool("Sort by name", self._sort, "Alt+S"),
            "reverse": tool("Reverse", lambda: self._put_first(table.order[::-1]), "Alt+R"),
        }
        self.ok_button = button("Use this order", self._finish, "primary")
        self.lay_out(
            label(_NOTE, wrap=True),
            row(table, column(*self.buttons.values(), STRETCH)),
            self.problem,
            row(STRETCH, button("Cancel", self.reject), self.ok_button),
            size=(520, 480),
        )
        self.ok_button.setDefault(True)
        table.select_items(table.levels[:1], current_column=2)
        table.setFocus()

    def _by_name(self, levels: list[str]) -> Sequence[str]:
        return evident_order(levels, self._name) or sorted(levels, key=numbers_by_size)

    def _sort(self) -> None:
        self._put_first(self._by_name(list(self.table.order)))

    def _put_first(self, levels: Sequence[str]) -> None:
        self.table.arrange(list(dict.fromkeys([*levels, *self.table.levels])))

    def _finish(self) -> None:
        if len(self.table.order) < 2:
            self.problem.show_error("Tick two or more levels.")
        else:
            self._chosen(self.table.order)
            self.accept()


def tool(text: str, run: Callable[[], object], key: str) -> QPushButton:
    widget = button(text, run)
    # A button's own shortcut acts a tenth of a second late, and so after the next key.
    QShortcut(QKeySequence(key), widget).activated.connect(widget.click)
    widget.setToolTip(plain_tip(f"{text} ({key})"))
    return widget


def numbers_by_size(level: str) -> list[str | float]:
    """So that `band 9` comes before `band 10`."""
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", level.casefold())
    return [float(part) if at % 2 else part for at, part in enumerate(parts)]
