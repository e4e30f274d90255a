"""The list of predictors, strongest first."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelectionModel, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from scoredesk.core import settings
from scoredesk.core.project import Variable
from scoredesk.core.tally import STRENGTH_NAMES
from scoredesk.core.target import Kind
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.fields import Choice, search_box
from scoredesk.gui.widgets.layout import column, label, row
from scoredesk.gui.widgets.table import Field, Table

_FILTERS: dict[str, Callable[[Variable], object]] = {
    "All": lambda _: True,
    "Included": lambda variable: variable.included,
    "Excluded": lambda variable: not variable.included,
    "Edited": lambda variable: variable.hand_edited,
    "Failed": lambda variable: variable.failure,
}
_STRENGTH = 3


class VariableList(QWidget):
    """A hand edit leaves the order alone, or "next variable" would skip some and repeat others."""

    chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._ranked_by: dict[str, float] = {}
        self._current: str | None = None
        self._following = False
        self.search = search_box("Find a variable", self.refresh)
        self.filter = Choice({name: name for name in _FILTERS}, lambda _: self.refresh())
        self.filter.setAccessibleName("Show")
        self.table = Table("Variables", sortable=True)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.table.horizontalHeader()
        header.setSortIndicatorClearable(False)
        header.setSortIndicator(_STRENGTH, Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(self._rank_afresh)
        self.table.selectionModel().currentRowChanged.connect(self._report)
        self.summary = label(role="muted")
        top, foot = row(self.search, self.filter, margin=6, spacing=4), row(self.summary, margin=6)
        self.setLayout(column(top, self.table, foot, margin=2, spacing=0))

    @property
    def names(self) -> list[str]:
        return list(self.table.source.items)

    @property
    def selected(self) -> list[str]:
        return self.table.selected

    def refresh(self) -> None:
        project = self._session.project
        variables, predictors = project.variables, project.predictors
        for name in predictors:
            binning = variables[name].current
            if binning is None:
                self._ranked_by.pop(name, None)
            elif name not in self._ranked_by or not (binning.hand_edited or name == self._current):
                self._ranked_by[name] = binning.tally.strength
        wanted, passes = self.search.text().strip().casefold(), _FILTERS[self.filter.value]
        names = [n for n in predictors if wanted in n.casefold() and passes(variables[n])]
        selected = self.table.selected
        self._following = True
        self.table.show_rows(
            self._fields(project.target.kind if project.target else Kind.BINARY), names
        )
        self.table.select_items(selected)
        self._following = False
        included = sum(variables[name].included for name in predictors)
        shown = f"{len(names):,} shown · " if len(names) < len(predictors) else ""
        self.summary.setText(f"{shown}{included:,} of {len(predictors):,} included")

    def mark_current(self, name: str | None) -> None:
        self._current = name
        if name in self.table.source.items and name not in self.table.selected:
            self._following = True
            cell = self.table.source.index(self.table.source.items.index(name), 1)
            flags = QItemSelectionModel.SelectionFlag
            self.table.selectionModel().setCurrentIndex(cell, flags.ClearAndSelect | flags.Rows)
            self._following = False

    def step(self, by: int) -> None:
        names = self.names
        at = names.index(self._current) + by if self._current in names else 0
        if 0 <= at < len(names):
            self.table.clearSelection()
            self.chosen.emit(names[at])

    def toggle_included(self, name: str | None = None) -> None:
        """Include or exclude a variable, with the whole selection if it is part of that."""
        project, selected = self._session.project, self.table.selected
        name = name or (selected[0] if selected else self._current)
        if name is not None:
            included = not project.variables[name].included
            changed = settings.set_included(
                project, selected if name in selected else [name], included
            )
            self._session.commit("include" if included else "exclude", changed)

    def _rank_afresh(self) -> None:
        self._ranked_by.clear()
        self.refresh()
        self.mark_current(self._current)

    def _report(self) -> None:
        row = self.table.currentIndex().row()
        if row >= 0 and not self._following:
            self._current = self.table.source.items[row]
            # Once the click has also changed the selection, which Qt does after this signal.
            QTimer.singleShot(0, self, lambda: self.chosen.emit(self._current))

    def _fields(self, kind: Kind) -> list[Field]:
        def variable(name: str) -> Variable:
            return self._session.project.variables[name]

        def strength(name: str) -> str:
            binning = variable(name).current
            return f"{binning.tally.strength:z.3f}" if binning else "–"

        def mark(name: str) -> str:
            return "!" if variable(name).failure else "✎" * variable(name).hand_edited

        def colour(name: str) -> str | None:
            return (
                "error" if variable(name).failure else None if variable(name).included else "muted"
            )

        return [
            Field(
                "",
                lambda _: "",
                1.5,
                help="Whether the model may use this variable.",
                checked=lambda name: variable(name).included,
                edit=lambda name, _: self.toggle_included(name),
                key=lambda name: not variable(name).included,
            ),
            Field("Variable", str, colour=colour, key=str.casefold),
            Field(
                "",
                mark,
                1,
                help="✎ marks bins that were edited by hand, and ! a variable that failed.",
                tip=lambda name: variable(name).failure or "Edited by hand" * bool(mark(name)),
                colour=lambda name: "error" if variable(name).failure else "accent",
                key=lambda name: not mark(name),
            ),
            Field(
                STRENGTH_NAMES[kind],
                strength,
                5,
                True,
                "How strongly the bins separate the target. Click here to rank afresh.",
                colour=colour,
                key=lambda name: self._ranked_by.get(name, -1.0),
            ),
        ]
