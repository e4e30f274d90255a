"""The waterfall from all rows to each sample, in which the exclusions are edited."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QMenu, QWidget

from scoredesk.data.dataset import open_rows_key
from scoredesk.data.waterfall import Line, Step, waterfall
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.pages.data.exclusion_dialog import ExclusionDialog
from scoredesk.gui.widgets.actions import Actions, Command
from scoredesk.gui.widgets.layout import column, label, plain_tip, row
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.project.exclusions import move_exclusion, position_of, remove_exclusion
from scoredesk.report.waterfall import condition_of, figures_of, notes, text_of
from scoredesk.sdk import Figure

EDITS = {
    "edit-exclusion": "Edit…",
    "raise-exclusion": "Move up",
    "lower-exclusion": "Move down",
    "remove-exclusion": "Remove",
}
_MOST_NOTES = 4
_TOTALS = (Step.ALL, Step.MODELLED)
_SIGNS = dict.fromkeys((Step.TRAINING, Step.VALIDATION, Step.TEST), "  ") | {
    Step.DECLINED_APART: "+",
    Step.DECLINED_ASIDE: "  ",
}
_MEANINGS = {
    Step.DECLINED: "Rows that reject inference gives an outcome.",
    Step.DECLINED_APART: "Those that reject inference adds, after the exclusions.",
    Step.DECLINED_ASIDE: "The rest of that file: excluded, of no weight, or without a sample.",
    Step.BLANK_TARGET: "Rows whose outcome is not known.",
    Step.ZERO_WEIGHT: "Rows with a weight of 0.",
    Step.BLANK_DIVIDER: "Rows with a blank in the column that divides the samples.",
    Step.INDETERMINATE: "Neither good nor bad: left out of fitting, but counted and scored.",
    Step.MODELLED: "The rows that are divided among the samples.",
}


class WaterfallPane(QWidget):
    """Its table's items are lines' steps and names, so that the selection outlasts the figures."""

    def __init__(self, changes: Changes, commands: Actions) -> None:
        super().__init__()
        self._changes, self._session, self.commands = changes, changes.session, commands
        self._found = Computed[list[Line]](self._session.tasks, "waterfall", self.refresh)
        self.table, self.note = TableView("Waterfall"), label(role="muted", wrap=True)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(commands.refresh)
        self.table.activated.connect(commands["edit-exclusion"].trigger)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        menu = commands.fill(QMenu(self), ["exclude-rows", *EDITS])
        self.table.customContextMenuRequested.connect(
            lambda at: menu.popup(self.table.viewport().mapToGlobal(at))
        )
        self.setLayout(column(self.table, row(self.note, margin=4), spacing=0))
        self.setFocusProxy(self.table)

    @property
    def has_exclusions(self) -> bool:
        return bool(self._session.project.exclusions)

    @property
    def selected(self) -> str | None:
        """The name of the selected exclusion."""
        names = {exclusion.name for exclusion in self._session.project.exclusions}
        chosen = (name for step, name in self.table.selected if step is Step.EXCLUSION)
        return next((name for name in chosen if name in names), None) if self.isVisible() else None

    def refresh(self) -> None:
        project, dataset, counted = self._session.project, self._session.dataset, None
        if self._session.assignment is not None:
            inputs = open_rows_key(project), project.exclusions, project.rejects
            counted = self._found.want(inputs, partial(waterfall, project, dataset))
        # Without figures, the exclusions are still listed, so that a faulty one can be mended.
        bare = [
            Line(Step.EXCLUSION, one.name, 0, condition=one.condition) for one in project.exclusions
        ]
        lines = {(line.step, line.name): line for line in counted or bare}
        figures = figures_of(project, counted) if counted else []
        selected = self.table.selected
        self.table.show_rows(_fields(lines, figures), list(lines))
        self.table.select_items(selected)
        said = notes(project, counted) if counted else []
        if project.target is None:
            said = ["Choose the target to see how the rows are divided."]
        self.note.setText(" ".join(said[:_MOST_NOTES]))
        self.note.setToolTip(plain_tip("\n".join(said)))
        self.note.setVisible(bool(said))
        self.commands.refresh()

    def ask(self, old: str | None) -> None:
        """For a new exclusion, or for one in the place of `old`."""
        ExclusionDialog(self.window(), self._changes, old, self._select).open()

    def can_shift(self, by: int) -> bool:
        project, name = self._session.project, self.selected
        return name is not None and position_of(project, name) + by in range(
            len(project.exclusions)
        )

    def shift(self, by: int) -> None:
        if (name := self.selected) is not None:
            self._changes.apply(
                "move exclusion", lambda p: move_exclusion(p, name, position_of(p, name) + by)
            )

    def remove(self) -> None:
        if (name := self.selected) is not None:
            self._changes.apply("remove exclusion", lambda p: remove_exclusion(p, name))

    def _select(self, name: str) -> None:
        self.refresh()
        self.table.select_items([(Step.EXCLUSION, name)])
        self.table.setFocus()


def waterfall_commands(
    pane: Callable[[], WaterfallPane], show: Callable[[], object], ready: Callable[[], object]
) -> list[Command]:
    """`show` brings the pane forward. `ready` says whether the rows have a target to divide by."""

    def add() -> None:
        show()
        pane().ask(None)

    def on_selected(command: str, text: str, run: Callable[[], object], *keys: str) -> Command:
        return Command(command, text, run, keys, enabled=lambda: pane().selected, submenu=menu)

    def shift(command: str, text: str, by: int, key: str) -> Command:
        tip = "A row is counted under the first exclusion that takes it out"
        run, enabled = (lambda: pane().shift(by)), (lambda: pane().can_shift(by))
        return Command(command, text, run, (key,), tip, enabled, submenu=menu)

    menu, tip = "Selected Excl&usion", "Take the rows that meet a condition out of the population"
    return [
        Command("exclude-rows", "E&xclude Rows…", add, ("Ctrl+Shift+X",), tip, ready),
        on_selected("edit-exclusion", "&Edit…", lambda: pane().ask(pane().selected)),
        shift("raise-exclusion", "Move &Up", -1, "Alt+Up"),
        shift("lower-exclusion", "Move &Down", 1, "Alt+Down"),
        on_selected("remove-exclusion", "&Remove", lambda: pane().remove(), "Del"),
    ]


def _fields(lines: dict[tuple[Step, str], Line], figures: list[Figure]) -> list[Field]:
    def name(item: tuple[Step, str]) -> str:
        step, text = item
        if step in _TOTALS:
            return text
        return f"{_SIGNS.get(step, '−')}  {text}"

    def text(figure: Figure, item: tuple[Step, str]) -> str:
        return text_of(lines[item], figure)

    def bold(item: tuple[Step, str]) -> bool:
        return item[0] in _TOTALS

    def explained(item: tuple[Step, str]) -> str:
        return condition_of(lines[item]) or _MEANINGS.get(item[0], "")

    def width(cells: Callable[[tuple[Step, str]], str]) -> int:
        return max(map(len, map(cells, lines)), default=0) + 2

    named = any(condition_of(line) for line in lines.values())
    fields = [Field("Step", name, min(width(name), 34) if named else 0, tip=explained, bold=bold)]
    if named:
        fields.append(
            Field("Condition", lambda item: condition_of(lines[item]), colour=lambda _: "muted")
        )
    for figure in figures:
        cells = partial(text, figure)
        fields.append(
            Field(figure.title, cells, max(width(cells), 8), True, figure.help, bold=bold)
        )
    return fields
