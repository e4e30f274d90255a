"""The Bins page: the variables, the editor or a view of them all, and the binner."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoredesk.gui.pages.bins.commands import bins_commands
from scoredesk.gui.pages.bins.comparison import Comparison
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import Evidence
from scoredesk.gui.pages.bins.gallery import Gallery
from scoredesk.gui.pages.bins.levels.commands import category_commands
from scoredesk.gui.pages.bins.panel import Panel
from scoredesk.gui.pages.bins.variables import VariableList
from scoredesk.gui.pages.bins.workbench import Workbench
from scoredesk.gui.pages.order_dialog import ask_order
from scoredesk.gui.pages.page import Page, PageId
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Command
from scoredesk.gui.widgets.banner import Placeholder
from scoredesk.gui.widgets.file_dialogs import PROJECT_FILTER, choose_file
from scoredesk.gui.widgets.layout import DRAGGED, card, column, row, splitter
from scoredesk.gui.widgets.theme import MARGIN
from scoredesk.io.project_file import load_project
from scoredesk.jobs.edit_bins import Copied, copy_bins
from scoredesk.project.ordering import set_order
from scoredesk.runtime.parallel import Progress

# In pixels: the list of variables at its least, and what it must leave to the editor.
_NARROWEST_LIST, _EDITOR_ROOM = 300, 720


class BinsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = editor = Editor(session, self)
        self.evidence = Evidence(editor)
        # First, so that the widgets never draw one variable with another's evidence.
        editor.settling.connect(self.evidence.follow)
        self._picked = False
        self.variables = VariableList(session, self.commands)
        self.bench = Workbench(editor, self.evidence, self.variables.leaks, self.commands)
        self.panel = Panel(editor, self.evidence, self.commands)
        self.gallery = Gallery(session, self.variables.leaks)
        self.comparison = Comparison(session, lambda: self.variables.names)
        self.placeholder = Placeholder()
        self.overviews = {"gallery": self.gallery, "compare": card(column(self.comparison))}
        self.overviews["compare"].setFocusProxy(self.comparison.table)
        self._overview: str | None = None
        self._centre = QStackedWidget()
        for view in (self.placeholder, self.bench, *self.overviews.values()):
            self._centre.addWidget(view)
        left = card(column(self.variables))
        left.setMinimumWidth(_NARROWEST_LIST)
        self._parts = splitter(Qt.Orientation.Horizontal, {left: 1, self._centre: 1})
        self.setLayout(row(self._parts, self.panel, margin=MARGIN))
        self.setFocusProxy(self.bench.chart)
        self.variables.chosen.connect(self.show_variable)
        self.variables.listed.connect(self._show_centre)
        self.gallery.opened.connect(self.open_variable)
        session.variable_wanted.connect(self.open_variable)
        editor.changed.connect(self.commands.refresh)

    def command_table(self) -> list[Command]:
        return [*bins_commands(self), *category_commands(lambda: self.bench.categories)]

    def refresh(self) -> None:
        self.variables.refresh()
        self._divide()
        name, project = self.editor.name, self.session.project
        # Until the analyst turns to a variable, the strongest one shows as the ranking arrives.
        if name not in project.predictors or not self._picked:
            name = next(iter(self.variables.names or project.predictors), None)
            self._picked = name is not None and not project.pending and project.target is not None
        self._show(name)

    def show_variable(self, name: str) -> None:
        if name in self.session.project.predictors:
            self._picked = True
            self.panel.problem.hide()
            self._show(name)

    def open_variable(self, name: str) -> None:
        """Show a variable in the editor, leaving any view of them all."""
        if self._overview is not None:
            self.toggle_overview(self._overview)
        if name != self.editor.name or not self._picked:
            self.show_variable(name)

    def toggle_overview(self, which: str) -> None:
        self._overview = None if which == self._overview else which
        if self._overview == "compare":
            self.comparison.run()
        else:
            self.comparison.stop()
        self._show_centre()
        self.overviews.get(self._overview or "", self.bench.chart).setFocus()

    def select_cut(self, step: int) -> None:
        self.bench.chart.setFocus()
        self.editor.step_cut(step)

    def rebin_selected(self) -> None:
        self.panel.rebin("re-bin", self.variables.selected or [self.editor.name or ""])

    def edit_order(self) -> None:
        totals, name = self.editor.totals, self.editor.name
        if totals is None or name is None:
            return
        levels = [*(totals.levels or ()), *map(str, totals.special)]
        counts = zip(levels, np.diff(totals.rows[0]).tolist(), strict=False)
        rows = {level: count for level, count in counts if count}
        if (order := ask_order(self, name, rows, totals.order)) and name == self.editor.name:
            self.use_order(order)

    def use_order(self, order: tuple[str, ...] | None) -> None:
        before, name = self.session.project, self.editor.name
        if name is None:
            return
        after = set_order(before, name, order)
        self.session.commit("set order" if order else "clear order", after, name)
        if lost := len(before.variables[name].pins) - len(after.variables[name].pins):
            self.session.said.emit(
                f"Pins that no longer separate the same levels are gone: {lost}."
            )

    def ask_to_copy_bins(self) -> None:
        """For the selected variables if there are several, and otherwise for all."""
        session, selected = self.session, self.variables.selected
        path = choose_file(self, "Copy bins from", PROJECT_FILTER)
        if path is None:
            return
        before, names = session.project, selected if len(selected) > 1 else None

        def job(progress: Progress) -> Copied:
            return copy_bins(
                before, session.dataset, load_project(path), path.name, names, progress
            )

        def done(copied: Copied) -> None:
            if session.project is not before:
                session.tasks.failed.emit("The project changed meanwhile: copy the bins again.")
                return
            session.commit("copy bins", copied.project)
            (session.tasks.failed if copied.skipped else session.said).emit(str(copied))

        session.tasks.start("copy bins", "Copying bins", job, done)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._divide()

    def _divide(self) -> None:
        """The list is as wide as its names need, as far as the editor can spare the room."""
        if not self._parts.property(DRAGGED):
            room = self._parts.width() - self._parts.handleWidth()
            most = min(room - _EDITOR_ROOM, 2 * room // 5)
            listed = max(min(self.variables.wanted_width, most), _NARROWEST_LIST)
            self._parts.setSizes([listed, room - listed])

    def _show(self, name: str | None) -> None:
        if name != self.editor.name:
            self.panel.step.clear()  # a step for months would not suit an income
        self.variables.mark_current(name)
        self.editor.show_variable(name)
        self._show_centre()

    def _show_centre(self) -> None:
        view: QWidget = self.placeholder if self.editor.binning is None else self.bench
        if self._overview is not None and self.session.project.target is not None:
            view = self.overviews[self._overview]
        if view is self.gallery:
            self.gallery.show_names(self.variables.names, self.editor.name)
        elif view is self.placeholder:
            self._explain_absence(self.editor.name)
        self._centre.setCurrentWidget(view)
        for which in self.overviews:
            self.commands[which].setCheckable(True)
            self.commands[which].setChecked(which == self._overview)

    def _explain_absence(self, name: str | None) -> None:
        session, say = self.session, self.placeholder.say
        to_data = "Go to Data", partial(session.page_wanted.emit, PageId.DATA)
        if not session.has_data:
            find = session.find_data_text, session.data_wanted.emit
            say("The data is missing", session.data_problem, *find)
        elif session.project.target is None:
            say("No target yet", "Choose what to predict, and every variable is binned.", *to_data)
        elif session.setup_problem:
            say("Nothing can be binned", session.setup_problem, *to_data)
        elif name is None:
            say("No predictors", "Give at least one column the role of predictor.", *to_data)
        elif failure := session.project.variables[name].failure:
            say("This variable could not be binned", failure, "Try again", self.rebin_selected)
        elif session.paused:
            say(session.why_paused, "Some variables have no bins.", "Go on", session.resume)
        else:
            say("Binning…", "The very first run also compiles the binner, which takes a moment.")
