"""The Monitor page: how a model fares on later files."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from scoredesk.core.target import Kind
from scoredesk.evaluation.monitoring.results import Monitored
from scoredesk.gui.pages.ambiguous_file import options_to_retry
from scoredesk.gui.pages.connecting import answered
from scoredesk.gui.pages.model_choice import ModelInUse
from scoredesk.gui.pages.monitor.files_dialog import FilesDialog, add_files, add_folder, add_table
from scoredesk.gui.pages.monitor.overview import Overview
from scoredesk.gui.pages.monitor.settings_dialog import SettingsDialog
from scoredesk.gui.pages.monitor.work import Work
from scoredesk.gui.pages.page import Page, PageId
from scoredesk.gui.pages.recalibrate_dialog import ask_to_recalibrate
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Command, command_button
from scoredesk.gui.widgets.banner import Banner, Placeholder, show_lines
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.file_dialogs import last_folder
from scoredesk.gui.widgets.layout import ElidedLabel, column, row
from scoredesk.gui.widgets.theme import MARGIN
from scoredesk.jobs.monitor_report import REPORT_SUFFIXES, write_monitoring_report
from scoredesk.project.freshness import out_of_date
from scoredesk.project.monitoring import PeriodBy
from scoredesk.project.read_options import AmbiguousFile
from scoredesk.report.monitoring import wording

_PERIODS = {by: "Automatic periods" if by is PeriodBy.AUTO else f"By {by}" for by in PeriodBy}


class MonitorPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._found: Monitored | None = None
        self.work = Work(session, self._refresh_if_shown)
        self.model = ModelInUse(session, "Monitor", self._refresh_if_shown)
        self.title, self.facts = ElidedLabel("title"), ElidedLabel("muted")
        self.by = Choice(_PERIODS, self._divide_by, "A period for each file, or by their dates.")
        self.by.setAccessibleName("Periods")
        self.by.fit_contents()
        self.buttons = {
            "files": command_button(self.commands["files"], "Files…"),
            "settings": command_button(self.commands["settings"], "Limits…"),
            "recalibrate": command_button(self.commands["recalibrate"], "Recalibrate…"),
            "export": command_button(self.commands["export"], "Export…", "primary"),
        }
        top = row(column(self.title, self.facts, spacing=0), self.model, self.by)
        top.setStretch(0, 1)
        self._header = QWidget()
        self._header.setLayout(row(top, *self.buttons.values()))
        self.notes, self.problem = Banner(), Banner(closable=True)
        open_bins = command_button(self.commands["bins"], "Show bins", "link")
        self.overview, self.placeholder = Overview(open_bins, self.commands.refresh), Placeholder()
        self._stack = QStackedWidget()
        for part in (self.placeholder, self.overview):
            self._stack.addWidget(part)
        layout = column(self._header, self.problem, self.notes, self._stack, margin=MARGIN)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)

    def command_table(self) -> list[Command]:
        def has_files() -> bool:
            return bool(self.session.project.monitoring.files)

        def can_recalibrate() -> bool:
            found = self._found
            return bool(found and found.kind is Kind.BINARY and found.whole.known)

        periods = (
            Command(f"by {by}", text, partial(self._divide_by, by), submenu="&Periods")
            for by, text in _PERIODS.items()
        )
        return [
            Command("add", "&Add Files…", self._add, ("Ctrl+D",), "Choose later files to monitor"),
            Command(
                "add folder",
                "Add a F&older…",
                lambda: add_folder(self, self.session),
                tip="Count a folder of Parquet or CSV files as one table, where it lies",
            ),
            Command(
                "add table",
                "Add a &Database Table…",
                lambda: add_table(self.window(), self.session),
                tip="Count a table's rows in PostgreSQL or Spark",
            ),
            Command(
                "files",
                "&Files…",
                lambda: FilesDialog(self.window(), self.session).open(),
                tip="Add, remove or reorder the later files",
                enabled=has_files,
            ),
            Command("again", "&Read Again", self._read_again, ("F5",), enabled=has_files),
            *periods,
            Command(
                "settings",
                "&Limits and Dates…",
                lambda: SettingsDialog(self.window(), self.session).open(),
                ("Ctrl+L",),
                "Set the limits, the dates, and when a period is mature",
            ),
            Command(
                "bins",
                "Show &Bins",
                self._show_bins,
                tip="Open the chosen variable in the editor",
                enabled=lambda: self._found and self.overview.variable,
                starts_group=True,
            ),
            Command(
                "recalibrate",
                "Re&calibrate…",
                self._recalibrate,
                tip="Make a new model whose probabilities suit the later rows",
                enabled=can_recalibrate,
            ),
            Command(
                "export",
                "&Export…",
                self._export,
                ("Ctrl+E",),
                "Write the monitoring report, as HTML or Excel",
                lambda: self._found,
            ),
        ]

    def refresh(self) -> None:
        project, self._found = self.model.project, None
        self.model.refresh()
        self.by.show_value(project.monitoring.by)
        self._header.setVisible(bool(project.monitoring.files))
        shown = None
        if not self._explained():
            self._found = self.work.result(project)
            shown = self._found or (None if self.work.problem else self.work.last)
            if shown is None:
                self._explain_wait()
        self._stack.setCurrentWidget(self.overview if shown else self.placeholder)
        self.buttons["recalibrate"].setVisible(bool(shown and shown.kind is Kind.BINARY))
        self.title.setText(wording.verdict(shown) if shown else "Monitor")
        self.facts.setText(wording.scope(shown) if shown else "")
        show_lines(self.notes, wording.notes_of(shown) if shown else [], warning=False, most=2)
        if shown is not None:
            self.overview.show_result(shown)

    def _explained(self) -> bool:
        """Say what must be done first, if anything."""
        project, say = self.model.project, self.placeholder.say
        to_model = partial(self.session.page_wanted.emit, PageId.MODEL)
        if project.model is None:
            say("No model yet", "Fit a model, and it can be monitored.", "Go to Model", to_model)
        elif why := out_of_date(project):
            text = f"{why[0].upper()}{why[1:]}. Fit it again."
            say("The model is out of date", text, "Go to Model", to_model)
        elif not project.monitoring.files:
            text = (
                "Choose one later file with dates, or one for each period. "
                "Rows without an outcome count for stability. "
                "The Monitor menu adds a folder or a database table."
            )
            say("See how the model holds up", text, "Add files…", self._add)
        else:
            return False
        return True

    def _explain_wait(self) -> None:
        work, say = self.work, self.placeholder.say
        doubt = work.doubt[0] if work.doubt else None
        if isinstance(doubt, AmbiguousFile):
            say("A file can be read in two ways", doubt.question, "Answer…", self._answer)
        elif doubt is not None:
            say("The later rows lie in a database", str(doubt), "Connect…", self._answer)
        elif work.problem:
            say("Cannot monitor these files", work.problem, "Try again", self._read_again)
        else:
            say("Reading the later files…")

    def _answer(self) -> None:
        doubt = self.work.doubt[0]
        if not isinstance(doubt, AmbiguousFile):
            if answered(self, doubt):
                self._read_again()
        elif options := options_to_retry(self, doubt, self.work.options):
            self.work.options = options
            self._refresh_if_shown()

    def _add(self) -> None:
        add_files(self, self.session)

    def _read_again(self) -> None:
        self.work.read_again()
        self._refresh_if_shown()

    def _divide_by(self, by: PeriodBy) -> None:
        project = self.session.project
        changed = replace(project, monitoring=project.monitoring.changed(by))
        self.session.commit("set periods", changed)

    def _show_bins(self) -> None:
        name = self.overview.variable
        self.session.open_model(self.model.name)
        self.session.page_wanted.emit(PageId.BINS)
        self.session.variable_wanted.emit(name)

    def _recalibrate(self) -> None:
        paths = self.work.to_recalibrate_on()
        self.session.open_model(self.model.name)
        ask_to_recalibrate(self.session, self.window(), paths)

    def _export(self) -> None:
        session, found, project = self.session, self._found, self.model.project
        assert found is not None
        kinds = {f"{title} (*{suffix})": suffix for suffix, title in REPORT_SUFFIXES.items()}
        folder = str(QSettings().value("exports", "") or last_folder())
        dialog = QFileDialog(self, "Export the monitoring report", folder, ";;".join(kinds))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(".html")
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(kinds[chosen]))
        dialog.selectFile(f"{Path(session.path or project.data.path or 'model').stem}_monitoring")
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        if path is None:
            return
        QSettings().setValue("exports", str(path.parent))
        self.problem.hide()
        session.tasks.start(
            "export monitoring",
            "Exporting",
            partial(write_monitoring_report, project, found, path, ()),
            lambda _: session.said.emit(f"Wrote {path}"),
            self.problem.show_error,
        )
