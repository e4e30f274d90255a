"""The Bins page: the variables, the chart over the bin table, and the binner."""

from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QStackedWidget, QWidget

from scoredesk.core.limits import Method
from scoredesk.core.project import ColumnType
from scoredesk.gui.actions import Command
from scoredesk.gui.bins.bin_table import BinTable
from scoredesk.gui.bins.categories import CategoryTable
from scoredesk.gui.bins.chart import EditorChart
from scoredesk.gui.bins.commands import bins_commands
from scoredesk.gui.bins.editor import Editor
from scoredesk.gui.bins.header import Header, Legend
from scoredesk.gui.bins.method_form import MethodForm
from scoredesk.gui.bins.variables import VariableList
from scoredesk.gui.pages import Page
from scoredesk.gui.plots.scale import Spacing
from scoredesk.gui.session import Session
from scoredesk.gui.theme import MARGIN
from scoredesk.gui.widgets.banner import Banner, Placeholder
from scoredesk.gui.widgets.fields import Choice, Text, search_box
from scoredesk.gui.widgets.layout import (
    STRETCH,
    button,
    card,
    column,
    label,
    plain_tip,
    row,
    side_panel,
    splitter,
)

_HINTS = {
    True: "Drag a cut, or nudge it with ← →.\nDouble-click to split.\n"
    "Drag across bins, then M, to merge.\nPgDn for the next variable.",
    False: "Drag a category to another bin.\nDouble-click its bar to part it.\n"
    "Select bins, then M, to merge.\nPgDn for the next variable.",
}


class BinsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = editor = Editor(session, self)
        self._picked = False
        self.variables = VariableList(session)
        self.chart = EditorChart(editor, self._show_menu)
        self.table = BinTable(editor, self.chart.handle_key, self._show_menu)
        self.categories = CategoryTable(editor, self._bin_under)
        self.header = Header(editor)
        self.placeholder = Placeholder()
        self._centre = QStackedWidget()
        self._centre.addWidget(self.placeholder)
        self._centre.addWidget(self._build_editor())
        left = card(column(self.variables))
        left.setMinimumWidth(200)
        parts = splitter(Qt.Orientation.Horizontal, {left: 1, self._centre: 1})
        parts.setSizes([260, 700])
        parts.setStretchFactor(1, 1)
        self.setLayout(row(parts, self._build_panel(), margin=MARGIN))
        self.setFocusProxy(self.chart)
        self.variables.chosen.connect(self.show_variable)
        session.variable_wanted.connect(self.show_variable)
        editor.refused.connect(self.refusal.show_error)
        editor.changed.connect(self._follow_editor)
        self.categories.selectionModel().selectionChanged.connect(self.commands.refresh)

    def command_table(self) -> list[Command]:
        return bins_commands(self)

    def refresh(self) -> None:
        self.variables.refresh()
        name, project = self.editor.name, self.session.project
        # Until the analyst turns to a variable, the strongest one shows as the ranking arrives.
        if name not in project.predictors or not self._picked:
            name = next(iter(self.variables.names or project.predictors), None)
            self._picked = name is not None and not project.pending and project.target is not None
        self._show(name)

    def show_variable(self, name: str) -> None:
        if name in self.session.project.predictors:
            self._picked = True
            self.problem.hide()
            self._show(name)

    def select_cut(self, step: int) -> None:
        self.chart.setFocus()
        self.editor.step_cut(step)

    def switch_chart(self) -> None:
        self._show_chart((self.chart.shown + 1) % self.levels.count())

    def rebin_selected(self) -> None:
        names = self.variables.selected or [self.editor.name or ""]
        replace = len(names) == 1 or self.replace_edits.isChecked()
        self._rebin("re-bin", self.form.method, names, replace)

    def bin_all(self) -> None:
        self._rebin("bin all", self.form.method, None, self.replace_edits.isChecked())

    def _build_editor(self) -> QWidget:
        editor, tool = self.editor, self.commands.button
        self.refusal = Banner()
        self.new_cut = Text("Add a cut", self._add_cuts, "Type a cut, or several, and press Enter.")
        self.new_cut.setFixedWidth(110)
        self.levels = Choice({}, self._show_chart, "What is charted for each bin (W).")
        self.levels.setMinimumContentsLength(9)
        self.levels.setAccessibleName("Charted")
        self.spacing = Choice(
            {spacing: f"{spacing.title()} scale" for spacing in Spacing},
            editor.set_spacing,
            "How values are laid along the chart. Auto takes a log scale for a skewed variable.",
        )
        self.spacing.setMinimumContentsLength(10)
        self.spacing.setAccessibleName("Scale")
        names = {
            "split": "Split",
            "merge": "Merge",
            "delete-cut": "Delete cut",
            "take-out": "Take out",
        }
        tools = [tool(command, text) for command, text in names.items()]
        self.category_search = search_box(
            "Find a category", lambda: self.categories.search(self.category_search.text())
        )
        self._category_side = QWidget()
        self._category_side.setLayout(column(self.category_search, self.categories, spacing=4))
        charted = QWidget()
        charted.setLayout(column(self.chart, Legend(editor), spacing=0))
        top = column(
            row(*tools, 4, self.new_cut, STRETCH, self.spacing, self.levels, spacing=4),
            splitter(Qt.Orientation.Horizontal, {charted: 14, self._category_side: 10}),
            margin=6,
            spacing=4,
        )
        halves: dict[QWidget, int] = {
            card(top): 12,
            card(column(self.table, self.refusal, margin=2)): 10,
        }
        whole = QWidget()
        whole.setLayout(column(self.header, splitter(Qt.Orientation.Vertical, halves), spacing=6))
        return whole

    def _build_panel(self) -> QWidget:
        self.form = MethodForm(self.session.registry, self._method_changed)
        self.problem, self.notices = Banner(), Banner()
        self.replace_edits = QCheckBox("Replace hand edits too")
        self.replace_edits.setToolTip(plain_tip("Otherwise hand-edited variables are left alone."))
        self.rebin_button = button("Re-bin", self.rebin_selected)
        self.bin_all_button = button("Bin all", self.bin_all)
        self.rebin_button.setToolTip(self.commands["rebin"].toolTip())
        self.bin_all_button.setToolTip(self.commands["bin-all"].toolTip())
        self._hints = label(role="muted", wrap=True)
        self._panel = side_panel(
            label("Binner", "heading"),
            self.form,
            self.problem,
            row(self.rebin_button, self.bin_all_button),
            self.replace_edits,
            self.notices,
            STRETCH,
            self._hints,
            width=236,
        )
        return self._panel

    def _show(self, name: str | None) -> None:
        if name != self.editor.name:
            self.category_search.clear()
        self.variables.mark_current(name)
        self.editor.show_variable(name)
        session, binning = self.session, self.editor.binning
        project = session.project
        self._centre.setCurrentIndex(binning is not None)
        self._panel.setEnabled(name is not None and session.division is not None)
        if binning is None:
            self._explain_absence(name)
        if name is None or project.target is None:
            return
        variable = project.variables[name]
        numeric = variable.type is ColumnType.NUMBER
        if not self.problem.text and not session.rebinning:
            usual = binning.min_share if binning else 0.05
            self.form.show_method(project.method_for(name), project.target.kind, numeric, usual)
        self._hints.setText(_HINTS[numeric])
        self._category_side.setVisible(not numeric)
        self.new_cut.setVisible(numeric)
        if variable.failure and binning:
            self.notices.show_error(variable.failure)
        else:
            self.notices.show_notice("\n".join(binning.notices) if binning else "")

    def _explain_absence(self, name: str | None) -> None:
        session, say = self.session, self.placeholder.say
        to_data = "Go to Data", lambda: session.page_wanted.emit("Data")
        if session.project.target is None:
            say("No target yet", "Choose what to predict, and every variable is binned.", *to_data)
        elif session.setup_problem:
            say("Nothing can be binned", session.setup_problem, *to_data)
        elif name is None:
            say("No predictors", "Give at least one column the role of predictor.", *to_data)
        elif failure := session.project.variables[name].failure:
            say("This variable could not be binned", failure, "Try again", self.rebin_selected)
        elif session.paused:
            say("Binning was cancelled", "Some variables have no bins.", "Go on", session.resume)
        else:
            say("Binning…", "The very first run also compiles the binner, which takes a moment.")

    def _follow_editor(self) -> None:
        editor = self.editor
        if editor.view is not None:
            self.levels.offer({at: chart.title for at, chart in enumerate(editor.view.charts)})
            self.levels.show_value(min(self.chart.shown, len(editor.view.charts) - 1))
            self.levels.setVisible(len(editor.view.charts) > 1)
        if editor.totals is not None:
            self.spacing.setVisible(editor.scale is not None and editor.scale.spacing is not None)
        self.commands.refresh()

    def _show_chart(self, index: int) -> None:
        self.chart.shown = index
        self.editor.changed.emit()

    def _add_cuts(self, text: str) -> None:
        if self.editor.type_cuts(text):
            self.new_cut.clear()
            self.chart.setFocus()

    def _method_changed(self, method: Method) -> None:
        name = self.editor.name
        if name is not None:
            if self.session.project.variables[name].hand_edited:
                self.session.said.emit(f"Re-binning {name}. Undo brings back your hand edits.")
            self._rebin("re-bin", method, [name], True)

    def _rebin(self, label: str, method: Method, names: list[str] | None, replace: bool) -> None:
        self.problem.hide()
        self.session.rebin(label, method, names, replace, self.problem.show_error)

    def _bin_under(self, point: QPoint) -> int | None:
        rows = self.table.viewport()
        if rows.rect().contains(rows.mapFromGlobal(point)):
            at = self.table.rowAt(rows.mapFromGlobal(point).y())
            return self.table.source.items[at] if at >= 0 else None
        return self.chart.bin_at(QPointF(self.chart.viewport().mapFromGlobal(point)))

    def _show_menu(self, point: QPoint) -> None:
        editor, bins = self.editor, self.editor.bins
        menu = self.commands.fill(
            QMenu(self), ["split", "merge", "take-out", "type-cut", "delete-cut"]
        )
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if bins is not None and editor.selection and min(editor.selection) >= bins.regular:
            extras = [extra for index in editor.selection for extra in bins.extras_in(index)]
            into = menu.addMenu("Merge &Into")
            for index in sorted(set(range(bins.size)) - editor.selection)[:40]:
                text = bins.label(index)[:50].replace("&", "&&")
                into.addAction(text, partial(editor.place, extras, index))
        menu.popup(point)
