"""Putting a target's classes in order, and merging some."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind, Target
from scoredesk.data.choose_classes import ClassChoices, evident_classes, merged_name
from scoredesk.gui.pages.order_dialog import ArrangedTable, tool
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import STRETCH, button, column, label, plain_tip, row
from scoredesk.gui.widgets.table import Field
from scoredesk.sdk import Style

_NOTE = (
    "Drag a class to its place. Select several to merge them, and double-click a merged class to "
    "name it (F2). Every variable is then binned again, or counted again if edited by hand."
)
_ORDERED_HELP = "Ordered classes take an ordered palette, and a miss is measured in notches."
_SWATCH, _NAME = 0, 1
# A model learns next to nothing of a class with fewer rows.
_FEW_ROWS = 30


class ClassTable(ArrangedTable):
    """Its `levels` are the names of classes. `merged` gives the values of the merged ones."""

    def __init__(
        self, target: Target, rows: Mapping[str, float], refuse: Callable[[str], object]
    ) -> None:
        super().__init__("Classes")
        self._rows, self._refuse = rows, refuse
        self.merged = {one.name: list(one.values) for one in target.classes.merged}
        self.ordered = bool(target.classes.order)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        kept = [value for value in rows if value not in target.excluded]
        self.arrange(list(target.classes.among(kept, target.excluded)))

    @property
    def choices(self) -> ClassChoices:
        return ClassChoices(self.values if self.ordered else None, self.merged)

    @property
    def values(self) -> list[str]:
        return [value for name in self.levels for value in self.merged.get(name, [name])]

    def rows_of(self, name: str) -> float:
        return sum(self._rows.get(value, 0) for value in self.merged.get(name, [name]))

    def put_in_order(self, values: Sequence[str]) -> None:
        place = {value: at for at, value in enumerate(values)}
        for group in self.merged.values():
            group.sort(key=lambda value: place.get(value, len(place)))
        self.arrange(
            sorted(
                self.levels,
                key=lambda name: place.get(self.merged.get(name, [name])[0], len(place)),
            )
        )

    def merge(self) -> None:
        chosen = self.selected
        first = self.levels.index(chosen[0])
        if self.ordered and self.levels[first : first + len(chosen)] != chosen:
            self._refuse("The classes are ordered, so only neighbours can be merged.")
            return
        values = [value for name in chosen for value in self.merged.pop(name, [name])]
        name = merged_name(values, ordered=self.ordered)
        while name in self.levels:
            name += "′"
        self.merged[name] = values
        self._replace(chosen, [name])

    def split(self) -> None:
        for name in self.selected:
            if name in self.merged:
                self._replace([name], self.merged.pop(name))

    def type_name(self) -> None:
        if name := next((one for one in self.selected if one in self.merged), None):
            self.edit(self.source.index(self.levels.index(name), _NAME))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.type_name()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours = theme.class_colours(Kind.MULTICLASS, len(self.levels), self.ordered)
        with QPainter(self.viewport()) as painter:
            for at, colour in enumerate(colours):
                middle = self.visualRect(self.source.index(at, _SWATCH)).center()
                painter.fillRect(QRect(middle.x() - 5, middle.y() - 5, 12, 12), colour)

    def columns(self) -> list[Field]:
        total = sum(map(self.rows_of, self.levels)) or 1

        def few(name: str) -> str | None:
            return "warning" if self.rows_of(name) < _FEW_ROWS else None

        rows_help = (
            f"Sealed rows are not counted. Under {_FEW_ROWS} is amber: too few to learn from."
        )
        return [
            Field("", lambda _: "", 1.2),
            Field(
                "Class",
                str,
                editable=self.merged.__contains__,
                edit=self._rename,
                bold=self.merged.__contains__,
            ),
            Field("Merges", lambda name: ", ".join(self.merged.get(name, ()))),
            Field(
                "Rows",
                lambda name: Style.COUNT.write(self.rows_of(name)),
                8,
                True,
                rows_help,
                colour=few,
            ),
            Field(
                "Share",
                lambda name: Style.PERCENT.write(self.rows_of(name) / total),
                6,
                True,
                "Of those rows.",
            ),
        ]

    def _rename(self, old: str, typed: str) -> None:
        name = " ".join(typed.split())
        if not name or name == old:
            return
        if name in self.levels or (name in self._rows and name not in self.merged[old]):
            self._refuse(f"{name!r} is another class or value: choose a new name.")
        else:
            self.merged[name] = self.merged.pop(old)
            self._replace([old], [name])

    def _replace(self, old: list[str], new: list[str]) -> None:
        at, rest = self.levels.index(old[0]), [name for name in self.levels if name not in old]
        self._refuse("")
        self.arrange([*rest[:at], *new, *rest[at:]])
        self.select_items(new, _NAME)


class ClassesDialog(Dialog):
    """`chosen` may raise, and the dialog then stays open and says why."""

    def __init__(
        self,
        parent: QWidget,
        target: Target,
        rows: Mapping[str, float],
        chosen: Callable[[ClassChoices], object],
    ) -> None:
        super().__init__(parent, f"Classes of {target.column}")
        self._chosen, self.problem = chosen, Banner()
        self.table = table = ClassTable(target, rows, self.problem.show_error)
        self._evident = evident_classes(table.values, target.column)
        if self._evident and not table.ordered:
            table.put_in_order(self._evident)
        self.ordered = QCheckBox("The classes are &ordered, from top to bottom")
        self.ordered.setToolTip(plain_tip(_ORDERED_HELP))
        self.ordered.setChecked(table.ordered)
        self.ordered.toggled.connect(self._set_ordered)
        self.buttons = {
            "up": tool("Move up", lambda: table.shift(-1), "Alt+Up"),
            "down": tool("Move down", lambda: table.shift(1), "Alt+Down"),
            "evident": tool("Evident order", self._use_evident, "Alt+E"),
            "reverse": tool("Reverse", lambda: table.put_in_order(table.values[::-1]), "Alt+R"),
            "merge": tool("Merge", table.merge, "Alt+M"),
            "split": tool("Split", table.split, "Alt+S"),
            "name": tool("Name…", table.type_name, "F2"),
        }
        tools = list(self.buttons.values())
        self.ok_button = button("Use these classes", self._finish, "primary")
        self.lay_out(
            label(_NOTE, wrap=True),
            self.ordered,
            row(table, column(*tools[:4], 8, *tools[4:], STRETCH)),
            self.problem,
            row(STRETCH, button("Cancel", self.reject), self.ok_button),
            size=(600, 480),
        )
        self.ok_button.setDefault(True)
        table.selectionModel().selectionChanged.connect(self._enable)
        table.moved.connect(lambda: self.ordered.setChecked(True))
        table.select_items(table.levels[:1], _NAME)
        table.setFocus()

    def _enable(self) -> None:
        chosen, merged = self.table.selected, self.table.merged
        wanted = {"merge": len(chosen) > 1, "evident": bool(self._evident)}
        wanted |= dict.fromkeys(("split", "name"), any(name in merged for name in chosen))
        for name, enabled in wanted.items():
            if self.buttons[name].hasFocus() and not enabled:
                self.table.setFocus()
            self.buttons[name].setEnabled(enabled)

    def _set_ordered(self, ordered: bool) -> None:
        self.table.ordered = ordered
        self.table.viewport().update()

    def _use_evident(self) -> None:
        self.table.put_in_order(self._evident)
        self.ordered.setChecked(True)

    def _finish(self) -> None:
        try:
            self._chosen(self.table.choices)
        except ScoreDeskError as error:
            self.problem.show_error(error)
        else:
            self.accept()
