"""The list of predictors, strongest first."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from scoredesk.core import settings
from scoredesk.core.limits import Trend
from scoredesk.core.project import Variable
from scoredesk.core.tally import STRENGTH_NAMES
from scoredesk.core.target import Kind
from scoredesk.gui.actions import Actions
from scoredesk.gui.bins.stability import Drifts
from scoredesk.gui.plots.thumbnail import paint_thumbnail
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.fields import Choice, search_box
from scoredesk.gui.widgets.layout import ElidedLabel, column, row
from scoredesk.gui.widgets.table import Field, Index, Table

_FILTERS: dict[str, Callable[[Variable], object]] = {
    "All": lambda _: True,
    "Included": lambda variable: variable.included,
    "Excluded": lambda variable: not variable.included,
    "Edited": lambda variable: variable.hand_edited,
    "Reviewed": lambda variable: variable.reviewed,
    "To review": lambda variable: variable.included and not variable.reviewed,
    "Unstable": lambda _: True,
    "Failed": lambda variable: variable.failure,
}
# For the mean, and for the WoE, which runs against the event rate.
_ARROWS = {Trend.ASCENDING: "↗↘", Trend.DESCENDING: "↘↗", Trend.PEAK: "∩∪", Trend.VALLEY: "∪∩"}
_SHAPE, _PSI, _STRENGTH = 3, 4, 5


class VariableList(QWidget):
    """A hand edit leaves the order alone, or "next variable" would skip some and repeat others."""

    chosen = Signal(str)
    listed = Signal()

    def __init__(self, session: Session, commands: Actions) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self.drifts = Drifts(session, self.refresh)
        self._ranked_by: dict[str, float] = {}
        self._current: str | None = None
        self._following = False
        self.search = search_box("Find a variable", self.refresh)
        self.filter = Choice({name: name for name in _FILTERS}, lambda _: self.refresh())
        self.filter.setAccessibleName("Show")
        self.filter.setMinimumContentsLength(8)
        self.table = Table("Variables", sortable=True)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.table.horizontalHeader()
        header.setSortIndicatorClearable(False)
        header.setSortIndicator(_STRENGTH, Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(self._rank_afresh)
        self.table.selectionModel().currentRowChanged.connect(self._report)
        self.table.setItemDelegateForColumn(_SHAPE, _Sparkline(session, self.table))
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
        self.drifts.follow()
        if self.filter.value == "Unstable":
            names = [name for name in names if (drift := self.drifts.of(name)) and drift.unstable]
        selected = self.table.selected
        self._following = True
        self.table.show_rows(
            self._fields(project.target.kind if project.target else Kind.BINARY), names
        )
        self.table.setColumnHidden(_PSI, not self.drifts.possible)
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
        project = self._session.project
        if names := self._with_selection(name):
            included = not project.variables[names[0]].included
            changed = settings.set_included(project, names, included)
            self._session.commit("include" if included else "exclude", changed)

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
        return [] if name is None else list(dict.fromkeys([name, *selected * (name in selected)]))

    def _clicked(self, cell: QModelIndex) -> None:
        if cell.column() == _STRENGTH + 1:
            self.toggle_reviewed(self.table.source.items[cell.row()])

    def _show_menu(self, point: QPoint) -> None:
        menu = self._commands.fill(QMenu(self), ["include", "reviewed", "rebin", "copy-bins"])
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(self.table.viewport().mapToGlobal(point))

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
        measure = "event rate" if kind is Kind.BINARY else "mean"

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

        def trend(name: str) -> Trend | None:
            binning = variable(name).current
            return binning.trend if binning and binning.bins.cuts else None

        def psi(name: str) -> str:
            drift = self.drifts.of(name)
            text = f"{drift.psi:z.2f}" if drift else "–"
            return f"⇅{text.removeprefix('0')}" if drift and drift.reordered else text

        def instability(name: str) -> str:
            drift = self.drifts.of(name)
            swaps = (
                f" Bins change order in {', '.join(drift.reordered)}."
                if drift and drift.reordered
                else ""
            )
            return f"PSI {drift.psi:z.3f}, largest in {drift.where}.{swaps}" if drift else ""

        return [
            Field(
                "",
                lambda _: "",
                1.2,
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
                "Shape",
                lambda name: _ARROWS.get(trend(name) or Trend.NONE, "  ")[kind is Kind.BINARY],
                5,
                True,
                "Each bin's WoE, mean or class shares, and the trend that they keep.",
                tip=lambda name: f"Trend of the {measure}: {trend(name) or 'none'}",
                colour=lambda _: "muted",
                key=lambda name: trend(name) or "",
            ),
            Field(
                "PSI",
                psi,
                3.9,
                True,
                "Against the training sample: the mean over periods or, with no date column, of "
                "the validation sample. From 0.1 it is a shift. ⇅ marks bins that change order.",
                tip=instability,
                colour=lambda n: "warning" if (d := self.drifts.of(n)) and d.unstable else "muted",
                key=lambda name: drift.psi if (drift := self.drifts.of(name)) else -1.0,
            ),
            Field(
                STRENGTH_NAMES[kind],
                strength,
                4.3,
                True,
                "How strongly the bins separate the target. Click here to rank afresh.",
                colour=colour,
                key=lambda name: self._ranked_by.get(name, -1.0),
            ),
            Field(
                "✓",
                lambda name: "✓" if variable(name).reviewed else "·",
                1,
                help="Reviewed. Click to mark it, or press V to mark it and go on.",
                tip=lambda name: "Reviewed" if variable(name).reviewed else "Not reviewed yet",
                colour=lambda name: "accent" if variable(name).reviewed else "muted",
                key=lambda name: not variable(name).reviewed,
            ),
        ]


class _Sparkline(QStyledItemDelegate):
    """Paints the bins to the left of the trend's arrow."""

    def __init__(self, session: Session, table: Table) -> None:
        super().__init__(table)
        self._session, self._table = session, table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        variable = self._session.project.variables.get(self._table.source.items[index.row()])
        if variable is not None and variable.current is not None:
            area = QRectF(option.rect).adjusted(1, 4, -painter.fontMetrics().height(), -4)
            paint_thumbnail(painter, area, variable.current, by_share=False)
