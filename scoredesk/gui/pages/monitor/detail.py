"""What lies behind the chosen figure: a few views, each a chart, a table or both."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QAbstractItemView, QTabBar, QWidget

from scoredesk.core.stability import Shift
from scoredesk.evaluation.monitoring.outturn import Outturn
from scoredesk.evaluation.monitoring.results import Monitored, Period, VariableFigures
from scoredesk.gui.pages.result_table import show_table
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import STRETCH, ElidedLabel, column, label, row, splitter
from scoredesk.gui.widgets.table import Index, TableView
from scoredesk.report.monitoring import charts, tables, wording
from scoredesk.report.monitoring.figures import POWERS, Line, bound_lines
from scoredesk.sdk import Chart, Table


class View(StrEnum):
    TREND = "Over time"
    SHARES = "Shares"
    OUTTURN = "Actual and expected"
    VARIABLES = "Variables"


@dataclass(frozen=True)
class _Groups:
    """The bins, bands or grades that a figure is broken down by."""

    heading: str
    shift: Shift
    outturn: Outturn | None
    variable: VariableFigures | None = None


class Detail(QWidget):
    """`variable_chosen` gets the name of one that is picked from the list of variables."""

    def __init__(self, open_bins: QWidget, variable_chosen: Callable[[str], object]) -> None:
        super().__init__()
        self._shown: tuple[Monitored, Line, Period] | None = None
        self._views: list[View] = []
        # The view that was last chosen for each kind of figure.
        self._wanted: dict[str, View] = {}
        self._open_bins, self._variable_chosen = open_bins, variable_chosen
        self.title, self.text = ElidedLabel("heading"), label(role="muted", wrap=True)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Views")
        self.tabs.setStyleSheet("QTabBar::tab { padding: 6px 10px; }")
        self.tabs.currentChanged.connect(self._choose)
        self.groups = Choice({}, lambda _: self._draw(), "By score band, or by rating grade.")
        self.groups.setAccessibleName("Bands or grades")
        self.groups.fit_contents()
        self.chart, self.table = DescribedChart(), TableView("Detail")
        self.chart.setMinimumHeight(150)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(self._follow)
        self.test = label(role="muted", wrap=True)
        parts = splitter(Qt.Orientation.Vertical, {self.chart: 1, self.table: 1})
        top, views = row(self.title, self.groups, open_bins), row(self.tabs, STRETCH)
        self.setLayout(column(top, self.text, views, parts, self.test, margin=8, spacing=4))

    @property
    def view(self) -> View:
        return self._views[self.tabs.currentIndex()]

    def show_figure(self, found: Monitored, line: Line, period: Period) -> None:
        self._shown = found, line, period
        self.title.setText(f"{line.variable or line.figure.title}, {period.label}")
        self.text.setText(wording.standing(found, line, period) or line.figure.help)
        self._open_bins.setVisible(bool(line.variable))
        ways = tables.groups_of(found, period)
        self.groups.offer({way: f"By {way.lower()}" for way in ways})
        offered = {
            View.TREND: len(found.periods) > 1,
            View.SHARES: True,
            View.OUTTURN: period.by_band is not None,
            View.VARIABLES: not line.variable,
        }
        self._views = [view for view, there in offered.items() if there]
        liked = self._wanted.get(_kind_of(line)), *_usual_views(line), View.SHARES
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for view in self._views:
                self.tabs.addTab(view)
            self.tabs.setCurrentIndex(next(self._views.index(v) for v in liked if v in self._views))
        self._draw()

    def _choose(self) -> None:
        if self._shown is not None:
            self._wanted[_kind_of(self._shown[1])] = self.view
            self._draw()

    def _draw(self) -> None:
        assert self._shown is not None
        found, line, period = self._shown
        chart, table = self._content(found, line, period)
        by_group = self.view in (View.SHARES, View.OUTTURN) and not line.variable
        self.groups.setVisible(by_group and period.grades is not None)
        self.chart.setVisible(chart is not None)
        if chart is not None:
            self.chart.show_chart(chart)
        show_table(self.table, table, stretch=True)
        self.test.setText(table.help)
        self.test.setVisible(bool(table.help))

    def _content(self, found: Monitored, line: Line, period: Period) -> tuple[Chart | None, Table]:
        if self.view is View.VARIABLES:
            return None, tables.variables_table(found, period)
        if self.view is View.TREND:
            bounds = bound_lines(line.figure.key) if line.figure.key in POWERS else []
            return charts.trend_chart(found, line), tables.by_period(found, "", [line, *bounds])
        own = self._groups(found, line, period)
        if self.view is View.SHARES or own.outturn is None:
            table = tables.shares_table(found, own.heading, own.shift, own.variable)
            return charts.shares_chart(own.heading, own.shift, period.label), table
        given = found, own.heading, own.shift, own.outturn
        return charts.outturn_chart(*given), tables.outturn_table(*given)

    def _groups(self, found: Monitored, line: Line, period: Period) -> _Groups:
        if not line.variable:
            return _Groups(self.groups.value, *tables.groups_of(found, period)[self.groups.value])
        own = next(one for one in period.variables if one.name == line.variable)
        return _Groups("Bin", own.shift, own.outturn, own)

    def _follow(self, index: Index) -> None:
        if self.view is View.VARIABLES and index.isValid():
            self._variable_chosen(self.table.source.fields[0].text(index.row()))


def _kind_of(line: Line) -> str:
    return "" if line.variable else line.figure.key


def _usual_views(line: Line) -> tuple[View, ...]:
    if line.variable:
        return (View.SHARES,)
    if line.figure.key in ("psi", "mean_score", "approval_rate"):
        return (View.VARIABLES,)
    if line.figure.key in ("actual", "expected", "actual_to_expected"):
        return View.OUTTURN, View.TREND
    return View.TREND, View.OUTTURN
