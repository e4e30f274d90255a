"""The middle of the Bins page: one variable's figures and chart, over its table and evidence."""

from enum import StrEnum
from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QStackedWidget, QTabBar, QWidget

from scoredesk.gui.pages.bins.axis_choice import AxisChoice
from scoredesk.gui.pages.bins.bin_table import BinTable
from scoredesk.gui.pages.bins.chart import EditorChart
from scoredesk.gui.pages.bins.codes_offer import CodesOffer
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import Evidence
from scoredesk.gui.pages.bins.header import Facts, Header, StoredChart
from scoredesk.gui.pages.bins.leaks import Leaks
from scoredesk.gui.pages.bins.legend import Legend
from scoredesk.gui.pages.bins.level_cut_dialog import LevelCutDialog
from scoredesk.gui.pages.bins.levels.view import Categories
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.fields import Choice, Text
from scoredesk.gui.widgets.layout import (
    STRETCH,
    card,
    column,
    plain_tip,
    row,
    splitter,
    with_infinity,
)


class TabId(StrEnum):
    """The value is the tab's title."""

    BINS = "Bins"
    BIN_COUNT = "Bin count"
    BINNERS = "Binners"
    OVER_TIME = "Over time"
    CHANGES = "Changes"
    CATEGORIES = "Categories"


# Each tab's "module:class" under `tabs`. It is built when it is first shown.
TABS = {
    TabId.BINS: "",
    TabId.BIN_COUNT: "bin_count:BinCountTab",
    TabId.BINNERS: "binners:BinnersTab",
    TabId.OVER_TIME: "over_time:OverTimeTab",
    TabId.CHANGES: "change_log:ChangesTab",
    TabId.CATEGORIES: "",
}
# From left to right. The first two are views of the same bins.
_ORDER = list(dict.fromkeys([TabId.BINS, TabId.CATEGORIES, *TABS]))
# The share of the height that these tabs need, for as long as they show.
_TALL_TABS = {TabId.OVER_TIME: 0.56, TabId.CATEGORIES: 0.62}
_TOOLS = {
    "split": "Split",
    "merge": "Merge",
    "delete-cut": "Delete",
    "pin": "Pin",
    "take-out": "Take out",
}
_ORDERED_HELP = "Ordered categories are cut like numbers: only neighbours share a bin."


class Workbench(QWidget):
    def __init__(self, editor: Editor, evidence: Evidence, leaks: Leaks, commands: Actions) -> None:
        super().__init__()
        self._editor, self._commands = editor, commands
        self.chart = EditorChart(editor, evidence, self._show_menu)
        self.table = BinTable(editor, self.chart.handle_key, self._show_menu)
        self.categories = Categories(editor, commands, self._bin_under)
        self.header, self.facts = Header(editor, evidence), Facts(editor)
        self.legend = Legend(editor, self.chart.layer)
        self.refusal, self.leak = Banner(), Banner()
        self.offer = CodesOffer(editor)
        self._leaks = leaks
        self._built: dict[TabId, QWidget] = {TabId.BINS: QWidget()}
        self._built[TabId.BINS].setLayout(column(self.table, self.table.totals, spacing=0))
        self._built[TabId.CATEGORIES] = self.categories
        # By whether the categories are ordered, which are cut on the chart.
        self._tab_for_levels = {False: TabId.CATEGORIES, True: TabId.BINS}
        self._halves = splitter(
            Qt.Orientation.Vertical, {self._build_upper(): 12, self._build_lower(): 10}
        )
        self._usual_sizes: list[int] | None = None
        # The variable whose list the heights suit, until the analyst drags the divider.
        self._sized_for: str | None = None
        self._halves.splitterMoved.connect(lambda: setattr(self, "_sized_for", None))
        self.setLayout(column(self.header, self.leak, self.offer, self._halves, spacing=6))
        editor.refused.connect(self.refusal.show_error)
        editor.changed.connect(self._follow)
        editor.settled.connect(self._show_leak)
        editor.settled.connect(self._offer_categories)
        self.categories.wanted.connect(lambda: self.show_tab(TabId.CATEGORIES))
        leaks.found.connect(self._show_leak)
        editor.focus_wanted.connect(self.chart.setFocus)
        self.chart.pointed.connect(self.legend.show_read_out)

    def tab(self, which: TabId) -> QWidget:
        if which not in self._built:
            self._built[which] = resolve_name(f"{__package__}.tabs.{TABS[which]}")(self._editor)
            self._stack.addWidget(self._built[which])
        return self._built[which]

    def show_tab(self, which: TabId) -> None:
        has_levels, bins = self.categories.has_levels, self._editor.bins
        if which is TabId.CATEGORIES and not has_levels:
            return
        if has_levels and bins and which in _ORDER[:2]:
            self._tab_for_levels[bins.ordered] = which
        self.tabs.setCurrentIndex(_ORDER.index(which))
        before = self._stack.currentWidget()
        self._stack.setCurrentWidget(self.tab(which))
        if before is not self.tab(which) or self._sized_for not in (None, self._editor.name):
            self._sized_for = self._editor.name if which is TabId.CATEGORIES else None
            self._share_height(which)
        self._chart_card.setHidden(which is TabId.CATEGORIES and self.categories.is_enlarged)

    def focus_tab(self, which: TabId, control: str = "table") -> None:
        self.show_tab(which)
        getattr(self.tab(which), control, self.table).setFocus()

    def type_cut(self) -> None:
        if self._editor.order is None:
            self.show_tab(TabId.BINS)
            self.table.type_cut()
        else:
            LevelCutDialog(self.window(), self._editor, self._editor.cut).open()

    def add_cut(self) -> None:
        if self._editor.order is None:
            self.new_cut.setFocus()
        else:
            LevelCutDialog(self.window(), self._editor, None).open()

    def switch_chart(self) -> None:
        self._editor.set_charted((self._editor.charted + 1) % self.levels.count())

    def _share_height(self, which: TabId) -> None:
        self._chart_card.show()
        if (lower_share := _TALL_TABS.get(which)) is not None:
            if which is TabId.CATEGORIES and self.isVisible():  # a short list leaves the chart more
                needed = self.categories.height_needed + self.tabs.height()
                lower_share = min(lower_share, needed / self._halves.height())
            self._usual_sizes = self._usual_sizes or (
                self._halves.sizes() if self.isVisible() else [1200, 1000]
            )
            whole = self._halves.height() if self.isVisible() else 2200
            upper = min(round((1 - lower_share) * whole), self._usual_sizes[0])
            self._halves.setSizes([upper, whole - upper])
        elif self._usual_sizes is not None:
            self._halves.setSizes(self._usual_sizes)
            self._usual_sizes = None

    def _offer_categories(self) -> None:
        has_levels, bins = self.categories.has_levels, self._editor.bins
        if _ORDER[self.tabs.currentIndex()] in _ORDER[:2] and (bins or not has_levels):
            self.show_tab(self._tab_for_levels[bins.ordered] if has_levels and bins else TabId.BINS)
        self.tabs.setTabVisible(_ORDER.index(TabId.CATEGORIES), has_levels)
        self.tabs.updateGeometry()  # Qt leaves the bar at its old width

    def _build_upper(self) -> QWidget:
        editor = self._editor
        self.new_cut = Text("Add a cut", self._add_cuts, "Type a cut, or several, and press Enter.")
        self.new_cut.setFixedWidth(90)
        self.levels = Choice({}, editor.set_charted, "What is charted for each bin (W).")
        self.levels.fit_contents()
        self.levels.setAccessibleName("Charted")
        self.spacing = AxisChoice(editor)
        tools = [self._commands.button(command, text) for command, text in _TOOLS.items()]
        self.ordered = QCheckBox("Ordered")
        self.ordered.setToolTip(plain_tip(_ORDERED_HELP))
        self.ordered.clicked.connect(self._switch_order)
        self.order_button = self._commands.button("order", "Order…")
        ordering = self.ordered, self.order_button
        for tool in (*tools, self.order_button):  # their padding gives way in a narrow window
            tool.setMinimumWidth(
                self.fontMetrics().horizontalAdvance(max(tool.text(), "Unpin", key=len)) + 16
            )
        editable = QWidget()
        editable.setLayout(
            column(
                row(
                    *tools,
                    4,
                    self.new_cut,
                    *ordering,
                    STRETCH,
                    self.spacing,
                    self.levels,
                    spacing=2,
                ),
                self.chart,
                self.legend,
                spacing=2,
            )
        )
        self._upper = QStackedWidget()
        self._upper.addWidget(StoredChart(editor))
        self._upper.addWidget(editable)
        self._chart_card = card(column(self._upper, margin=6))
        return self._chart_card

    def _build_lower(self) -> QWidget:
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Evidence")
        self.tabs.setStyleSheet("QTabBar::tab { padding: 4px 9px; }")
        for which in _ORDER:
            self.tabs.addTab(which)
        self.tabs.currentChanged.connect(lambda index: self.show_tab(_ORDER[index]))
        self._stack = QStackedWidget()
        self._stack.addWidget(self._built[TabId.BINS])
        self._stack.addWidget(self.categories)
        self._stack.setMinimumHeight(90)
        bar = row(self.tabs, self.facts, 6, spacing=4)
        return card(column(bar, self._stack, self.refusal, margin=2, spacing=0))

    def _follow(self) -> None:
        editor = self._editor
        self._upper.setCurrentIndex(editor.session.has_data)
        if editor.binning is not None and editor.view is not None:
            charts, numeric = editor.charts, editor.binning.bins.numeric
            self.levels.offer({at: chart.title for at, chart in enumerate(charts)})
            self.levels.show_value(editor.charted)
            self.levels.setVisible(len(charts) > 1)
            self.new_cut.setVisible(numeric)
            self.ordered.setVisible(not numeric)
            self.ordered.setChecked(editor.binning.bins.ordered)
            self.order_button.setVisible(editor.binning.bins.ordered)
        self._commands["pin"].setIconText("Unpin" if editor.cut_is_pinned(editor.cut) else "Pin")

    def _show_leak(self) -> None:
        self.leak.show_warning(self._leaks.warning(self._editor.name or ""))

    def _switch_order(self, wanted: bool) -> None:
        self.ordered.setChecked(not wanted)  # until the bins follow, as the dialog may be cancelled
        self._commands["order" if wanted else "unorder"].trigger()

    def _add_cuts(self, text: str) -> None:
        if self._editor.type_cuts(text):
            self.new_cut.clear()
            self.chart.setFocus()

    def _bin_under(self, point: QPoint) -> int | None:
        inside = self.chart.viewport().mapFromGlobal(point)
        return self.chart.bin_at(QPointF(inside)) if self.chart.isVisible() else None

    def _show_menu(self, point: QPoint) -> None:
        editor, bins = self._editor, self._editor.bins
        chosen = ["split", "merge", "take-out", "type-cut", "delete-cut", "pin"]
        menu = self._commands.fill(QMenu(self), chosen)
        menu.addSeparator()
        self._commands.fill(menu, ["name-bin", "override", "clear-override"])
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if bins is not None and editor.selection and min(editor.selection) >= bins.regular:
            extras = [extra for index in editor.selection for extra in bins.extras_in(index)]
            into = menu.addMenu("Merge &Into")
            for index in sorted(set(range(bins.size)) - editor.selection)[:40]:
                text = with_infinity(bins.label(index))[:50].replace("&", "&&")
                into.addAction(text, partial(editor.place, extras, index))
        menu.popup(point)
