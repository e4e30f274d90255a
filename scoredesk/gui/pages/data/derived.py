"""The Data page's commands for derived variables."""

from collections.abc import Callable
from itertools import islice

from PySide6.QtWidgets import QAbstractItemView, QMenu, QPushButton

from scoredesk.gui.pages.data.columns import ColumnsTable
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.pages.data.cross_dialog import CrossDialog
from scoredesk.gui.pages.data.formula_dialog import FormulaDialog
from scoredesk.gui.widgets.actions import Actions, Command
from scoredesk.project.formula_edits import remove_derived
from scoredesk.project.formulas import is_derived, why_ignored

_MENU = "Derived &Variables"
_IDS = ("add-variable", "cross", "edit-formula", "remove-variable")


class DerivedVariables:
    """`show_all` takes away any filter on the columns."""

    def __init__(
        self, changes: Changes, columns: ColumnsTable, show_all: Callable[[], object]
    ) -> None:
        self._changes, self._columns, self._show_all = changes, columns, show_all
        self._session = changes.session
        columns.formula_wanted.connect(self.edit)

    @property
    def can_add(self) -> bool:
        return self._session.has_data

    @property
    def can_cross(self) -> bool:
        project = self._session.project
        binned = (name for name in project.predictors if project.variables[name].current)
        return self._session.assignment is not None and len(list(islice(binned, 2))) == 2

    @property
    def selected(self) -> str:
        """The one derived variable that is selected, if that is so."""
        names = self._columns.selected
        chosen = self.can_add and len(names) == 1 and is_derived(self._session.project, names[0])
        return names[0] if chosen else ""

    def add(self) -> None:
        dialog = FormulaDialog(self._columns.window(), self._session, "", self._show)
        dialog.builder.start_with(self._columns.selected)
        dialog.open()

    def edit(self, name: str) -> None:
        FormulaDialog(self._columns.window(), self._session, name, self._show).open()

    def cross(self) -> None:
        CrossDialog(
            self._columns.window(), self._session, self._columns.selected, self._show
        ).open()

    def remove(self) -> None:
        name = self.selected
        self._changes.apply("remove variable", lambda project: remove_derived(project, name))

    def _show(self, name: str) -> None:
        self._show_all()
        self._columns.select_items([name])
        self._columns.setFocus()
        self._columns.scrollTo(
            self._columns.currentIndex(), QAbstractItemView.ScrollHint.PositionAtCenter
        )
        self._changes.banner.show_warning(why_ignored(self._session.project, name))


def derived_commands(own: Callable[[], DerivedVariables]) -> list[Command]:
    add, cross, edit, remove = _IDS
    return [
        Command(
            add,
            "&Add a Variable by a Formula…",
            lambda: own().add(),
            ("Ctrl+Shift+A",),
            "Compute a variable from other columns, such as a ratio or the months between dates",
            lambda: own().can_add,
            starts_group=True,
            submenu=_MENU,
        ),
        Command(
            cross,
            "&Cross Two Variables…",
            lambda: own().cross(),
            tip="See two binned variables on a heat map, and make a category of their pairs",
            enabled=lambda: own().can_cross,
            submenu=_MENU,
        ),
        Command(
            edit,
            "&Edit or Rename…",
            lambda: own().edit(own().selected),
            enabled=lambda: own().selected,
            starts_group=True,
            submenu=_MENU,
        ),
        Command(
            remove, "&Remove", lambda: own().remove(), enabled=lambda: own().selected, submenu=_MENU
        ),
    ]


def derive_button(commands: Actions) -> QPushButton:
    button = QPushButton("Derive")
    button.setToolTip("Add a variable that is computed from other columns")
    button.setMenu(commands.fill(QMenu(button), _IDS))
    return button
