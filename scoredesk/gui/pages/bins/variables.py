"""The list of predictors, strongest first."""

from collections.abc import Callable
from enum import Enum

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from scoredesk.gui.pages.bins.leaks import Leaks
from scoredesk.gui.pages.bins.stability import Drifts
from scoredesk.gui.pages.bins.variable_fields import (
    NAME,
    PSI,
    REVIEWED,
    SHAPE,
    STRENGTH,
    Sparkline,
    variable_fields,
)
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.fields import Choice, search_box
from scoredesk.gui.widgets.layout import ElidedLabel, column, row
from scoredesk.gui.widgets.table import TableView
from scoredesk.project import settings
from scoredesk.runtime.priority import right_of_way

# The cell's padding, a scroll bar and the margins, in pixels.
_AROUND_NAME = 28
# In pixels: what the shapes take, and what they must leave to names that need it.
_SHAPES, _LEAST_NAME = 54, 100


class _Filter(Enum):
    ALL = "All"
    INCLUDED = "Included"
    EXCLUDED = "Excluded"
    EDITED = "Edited"
    REVIEWED = "Reviewed"
    TO_REVIEW = "To review"
    UNSTABLE = "Unstable"
    LEAKS = "Leaks"
    FAILED = "Failed"


class VariableList(QWidget):
    """A hand edit leaves the order alone, or "next variable" would skip some and repeat others."""

    chosen = Signal(str)
    listed = Signal()

    def __init__(self, session: Session, commands: Actions) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self.drifts = Drifts(session, self._drifted)
        self.leaks = Leaks(session, self)
        self.leaks.found.connect(self.refresh)
        self._ranked_by: dict[str, float] = {}
        self._current: str | None = None
        self._following = False
        self.search = search_box("Find a variable", self.refresh)
        self.filter = Choice({one: one.value for one in _Filter}, lambda _: self.refresh())
        self.filter.setAccessibleName("Show")
        self.filter.setMinimumContentsLength(8)
        self.table = TableView("Variables", sortable=True)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.fitting.wrap(NAME)
        header = self.table.horizontalHeader()
        header.setSortIndicatorClearable(False)
        header.setSortIndicator(STRENGTH, Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(self._rank_afresh)
        self.table.selectionModel().currentRowChanged.connect(self._report)
        self.table.setItemDelegateForColumn(SHAPE, Sparkline(session, self.table))
        self.table.clicked.connect(self._clicked)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)
        self.summary = ElidedLabel("muted")
        views = commands.button("gallery", "Gallery"), commands.button("compare", "Compare")
        top = row(self.search, self.filter, margin=6, spacing=4)
        foot = row(4, self.summary, *views, margin=2, spacing=0)
        self.setLayout(column(top, self.table, foot, margin=2, spacing=0))

    @property
    def names(self) -> list[str]:
        return list(self.table.source.items)

    @property
    def selected(self) -> list[str]:
        return self.table.selected

    @property
    def wanted_width(self) -> int:
        """In which the longest name is whole."""
        return self._width_beside_names + self._longest_name

    @property
    def _width_beside_names(self) -> int:
        return self.table.fitting.width_without(NAME, SHAPE) + _SHAPES + _AROUND_NAME

    @property
    def _longest_name(self) -> int:
        longest = sorted(self._session.project.predictors, key=len, reverse=True)[:5]
        return max(map(self.fontMetrics().horizontalAdvance, longest), default=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_shapes()

    def _fit_shapes(self) -> None:
        """They give way, sooner than the strength be scrolled out of sight."""
        cramped = self.width() - self._width_beside_names < min(self._longest_name, _LEAST_NAME)
        if cramped != self.table.isColumnHidden(SHAPE):
            self.table.setColumnHidden(SHAPE, cramped)
            self.table.fitting.fit()

    def refresh(self) -> None:
        project = self._session.project
        variables, predictors = project.variables, project.predictors
        for name in predictors:
            binning = variables[name].current
            if binning is None:
                waiting = variables[name].binning
                if not (waiting and waiting.rough):  # a typed cut must not move it down the list
                    self._ranked_by.pop(name, None)
            elif name not in self._ranked_by or not (binning.hand_edited or name == self._current):
                self._ranked_by[name] = binning.tally.strength
        self.drifts.follow()
        self.leaks.follow()
        wanted, passes = self.search.text().strip().casefold(), self._filter_test()
        names = [name for name in predictors if wanted in name.casefold() and passes(name)]
        selected = self.table.selected
        self._following = True
        fields = variable_fields(
            self._session, self.drifts, self.leaks, self._ranked_by, self.toggle_included
        )
        self.table.show_rows(fields, names)
        self.table.setColumnHidden(PSI, not self.drifts.possible)
        self._fit_shapes()
        self.table.select_items(selected)
        self._following = False
        included = sum(variables[name].included for name in predictors)
        reviewed = sum(variables[name].reviewed for name in predictors)
        count, what = (
            (len(names), "shown") if len(names) < len(predictors) else (included, "included")
        )
        self.summary.setText(f"{count:,} of {len(predictors):,} {what}")
        self.summary.setToolTip(f"{included:,} included, {reviewed:,} reviewed")
        self.listed.emit()

    def mark_current(self, name: str | None) -> None:
        self._current = name
        if name in self.table.source.items and name not in self.table.selected:
            self._following = True
            cell = self.table.source.index(self.table.source.items.index(name), NAME)
            flags = QItemSelectionModel.SelectionFlag
            self.table.selectionModel().setCurrentIndex(cell, flags.ClearAndSelect | flags.Rows)
            self._following = False

    def step(self, by: int) -> None:
        names = self.names
        at = names.index(self._current) + by if self._current in names else 0
        if 0 <= at < len(names):
            self.table.clearSelection()
            self.chosen.emit(names[at])

    @right_of_way()
    def toggle_included(self, name: str | None = None) -> None:
        project = self._session.project
        if names := self._with_selection(name):
            included = not project.variables[names[0]].included
            changed = settings.set_included(project, names, included)
            self._session.commit("include" if included else "exclude", changed)

    @right_of_way()
    def toggle_reviewed(self, name: str | None = None, go_on: bool = False) -> None:
        project, listed = self._session.project, self.names
        if names := self._with_selection(name):
            reviewed = not project.variables[names[0]].reviewed
            # Found first, since the mark may take this variable out of the list.
            after = listed[listed.index(names[0]) + 1 :][:1] if names[0] in listed else []
            changed = settings.set_reviewed(project, names, reviewed)
            self._session.commit("mark reviewed" if reviewed else "mark not reviewed", changed)
            if go_on and reviewed and len(names) == 1 and after:
                self.table.clearSelection()
                self.chosen.emit(after[0])

    def _with_selection(self, name: str | None) -> list[str]:
        """A variable, or else the current one, and then the rest of a selection that holds it."""
        selected = self.table.selected
        name = name or (selected[0] if selected else self._current)
        if name is None:
            return []
        return list(dict.fromkeys([name, *selected])) if name in selected else [name]

    def _clicked(self, cell: QModelIndex) -> None:
        if cell.column() == REVIEWED:
            self.toggle_reviewed(self.table.source.items[cell.row()])

    def _show_menu(self, point: QPoint) -> None:
        menu = self._commands.fill(QMenu(self), ["include", "reviewed", "rebin", "copy-bins"])
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(self.table.viewport().mapToGlobal(point))

    def _filter_test(self) -> Callable[[str], object]:
        variables = self._session.project.variables
        tests: dict[_Filter, Callable[[str], object]] = {
            _Filter.ALL: lambda _: True,
            _Filter.INCLUDED: lambda name: variables[name].included,
            _Filter.EXCLUDED: lambda name: not variables[name].included,
            _Filter.EDITED: lambda name: variables[name].hand_edited,
            _Filter.REVIEWED: lambda name: variables[name].reviewed,
            _Filter.TO_REVIEW: lambda name: (
                variables[name].included and not variables[name].reviewed
            ),
            _Filter.UNSTABLE: lambda name: (drift := self.drifts.of(name)) and drift.unstable,
            _Filter.LEAKS: self.leaks.of,
            _Filter.FAILED: lambda name: variables[name].failure,
        }
        return tests[self.filter.value]

    def _drifted(self) -> None:
        by_psi = self.table.horizontalHeader().sortIndicatorSection() == PSI
        if by_psi or self.filter.value is _Filter.UNSTABLE:
            self.refresh()
        else:
            self.drifts.follow()
            self.table.viewport().update()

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
