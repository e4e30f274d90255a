"""The Export page: choose a format, look it over, and write it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.exports.formats import FORMATS, Request
from scoredesk.exports.outputs import possible_extras
from scoredesk.gui.pages.export.document_dialog import DocumentDialog
from scoredesk.gui.pages.export.options import Options
from scoredesk.gui.pages.export.preview import Obstacle, Preview
from scoredesk.gui.pages.export.reason_dialog import ReasonDialog
from scoredesk.gui.pages.model_choice import ModelInUse
from scoredesk.gui.pages.page import Page, PageId
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Command, command_button
from scoredesk.gui.widgets.banner import Banner, show_lines
from scoredesk.gui.widgets.layout import STRETCH, ElidedLabel, card, column, row, side_panel
from scoredesk.gui.widgets.questions import ask
from scoredesk.gui.widgets.theme import MARGIN
from scoredesk.jobs.export import Exported, export
from scoredesk.project.freshness import out_of_date
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress


class ExportPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The project as it was last exported, and the files written from it.
        self._exported: tuple[Project, list[Path]] | None = None
        self.options, self.preview = Options(self._refresh_if_shown), Preview(session)
        self.model = ModelInUse(session, "Export", self._refresh_if_shown)
        self.title, self.facts = ElidedLabel("title"), ElidedLabel("muted")
        self.result, self.warnings, self.problem = (Banner(closable=True) for _ in range(3))
        self.buttons = {
            "folder": command_button(self.commands["folder"], "Show folder"),
            "details": command_button(self.commands["details"], "Report details…"),
            "reasons": command_button(self.commands["reasons"], "Reason codes…"),
            "all": command_button(self.commands["all"], "Export all…"),
            "export": command_button(self.commands["export"], "Export…", "primary"),
        }
        header = row(column(self.title, self.facts, spacing=0), *self.buttons.values())
        header.setStretch(0, 1)
        view = card(column(self.preview, margin=4))
        centre = column(header, self.problem, self.result, self.warnings, view, spacing=6)
        centre.setStretchFactor(view, 1)
        panel = side_panel(self.model, self.options, STRETCH, width=300)
        self.setLayout(row(panel, centre, margin=MARGIN))
        session.tasks.changed.connect(self.commands.refresh)

    def command_table(self) -> list[Command]:
        def idle() -> bool:
            return "export" not in self.session.tasks.running

        def can(key: str) -> bool:
            return idle() and not self._obstacle(key)

        each = (
            Command(
                key,
                f"{one.title}…",
                partial(self._export_one, key),
                enabled=partial(can, key),
                starts_group=not at,
            )
            for at, (key, one) in enumerate(FORMATS.items())
        )
        return [
            Command(
                "export",
                "&Export…",
                lambda: self._export_one(self.options.chosen),
                ("Ctrl+E",),
                "Write the chosen export",
                lambda: can(self.options.chosen),
            ),
            Command(
                "all",
                "Export &All…",
                self._export_all,
                ("Ctrl+Shift+E",),
                "Write every export that this project has into one folder",
                lambda: any(map(can, FORMATS)),
            ),
            Command(
                "details",
                "Report &Details…",
                lambda: DocumentDialog(self.window(), self.session).open(),
                tip="The reports' title, author, version, purpose and sign-off",
            ),
            Command(
                "reasons",
                "&Reason Codes…",
                lambda: ReasonDialog(self.window(), self.session, self.model.project).open(),
                tip="The code and wording in which each variable or bin is given as a reason",
                enabled=self._has_card,
            ),
            Command(
                "folder",
                "Show &Folder",
                self._show_folder,
                tip="Open the folder of the last export",
                enabled=lambda: self._exported,
            ),
            *each,
        ]

    def refresh(self) -> None:
        key, project = self.options.chosen, self.model.project
        self.model.refresh()
        self.options.follow(project.data.engine)
        self.options.offer(possible_extras(project))
        self.buttons["reasons"].setVisible(FORMATS[key].scores and self._has_card())
        self.buttons["details"].setVisible(not FORMATS[key].scores)
        self.title.setText(FORMATS[key].title)
        if FORMATS[key].scores:
            rows = "on your rows and " if self.session.has_data else ""
            self.facts.setText(f"It is run {rows}on every edge case before it is written.")
        elif not self.session.has_data:
            self.facts.setText("Without the data, whatever needs its rows is left out.")
        elif project.model is None or self.options.bins_only.isChecked():
            self.facts.setText("The data, the samples and every variable's bins, without a model.")
        else:
            sealed = " Sealed rows stay out of it." if project.is_sealed(Sample.TEST) else ""
            self.facts.setText(f"From the data to the evaluation.{sealed}")
        if obstacle := self._obstacle(key):
            self.preview.explain(obstacle)
        else:
            self.preview.show_export(project, self.options.request(key))
        if self._exported and self._exported[0] != self.session.project:
            names = listed(path.name for path in self._exported[1])
            self.result.show_warning(f"The project has changed since you exported {names}.")
            self.warnings.hide()
        elif self.result.property("role") == "warning":  # the change was undone
            self.result.hide()

    def _has_card(self) -> bool:
        model = self.model.project.model
        return bool(model and model.terms and model.kind is Kind.BINARY)

    def _obstacle(self, key: str) -> Obstacle | None:
        """Why a format cannot be written now, and which page mends that. None if it can."""
        session, project = self.session, self.model.project
        scores = FORMATS[key].scores
        inherited = project.model and project.model.inherited
        if not (project.target or inherited) or (session.has_data and session.setup_problem):
            cause = session.setup_problem or "Choose what to predict first."
            return Obstacle("Nothing to export yet", cause, PageId.DATA)
        # Scoring code needs only the model's own variables.
        waiting = project.pending and not (scores and project.model and not out_of_date(project))
        if waiting and project.model_name != session.project.model_name:
            text = f"Open {project.model_name} to bring its bins up to date."
            return Obstacle("That model's bins are not ready", text, PageId.MODEL)
        if session.has_data and (session.assignment is None or waiting):
            return Obstacle("The bins are not ready", "Exports wait for them.", PageId.BINS)
        if scores and not (project.model and project.model.terms):
            if project.target and project.target.kind is not Kind.BINARY:
                return Obstacle("No model yet", "Fit one, and it can be exported.", PageId.MODEL)
            return Obstacle(
                "No scorecard yet", "Fit a model, and its card can be exported.", PageId.MODEL
            )
        if (scores or not self.options.bins_only.isChecked()) and (why := out_of_date(project)):
            otherwise = "" if scores else ", or export the bin tables only"
            text = f"{why[0].upper()}{why[1:]}. Fit it again{otherwise}."
            return Obstacle("The model is out of date", text, PageId.MODEL)
        return None

    def _name(self, key: str) -> str:
        path = self.session.path
        stem = path.stem if path else self.session.project.data.stem or "scorecard"
        if key == "python":  # a name that can be imported, and that hides no other module
            stem = "scorecard_" + "".join(one if one.isalnum() else "_" for one in stem)
        elif not FORMATS[key].scores:  # the data may itself be a workbook
            stem += "_report"
        return stem + FORMATS[key].suffix

    def _folder(self) -> str:
        return str(QSettings().value("exports", "") or QSettings().value("folder", ""))

    def _export_one(self, key: str) -> None:
        one = FORMATS[key]
        self.options.formats[key].setChecked(True)
        dialog = QFileDialog(self, "Export", self._folder(), f"{one.title} (*{one.suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(one.suffix)
        dialog.selectFile(self._name(key))
        if dialog.exec():
            self._write({Path(dialog.selectedFiles()[0]): self.options.request(key)})
        dialog.deleteLater()

    def _export_all(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, "Export all", self._folder())
        if not folder:
            return
        keys = [key for key in FORMATS if not self._obstacle(key)]
        wanted = {Path(folder, self._name(key)): self.options.request(key) for key in keys}
        there = [path.name for path in wanted if path.exists()]
        if not there or ask(self, f"Replace {listed(there)}?", ["Replace"]):
            self._write(wanted)

    def _write(self, wanted: Mapping[Path, Request]) -> None:
        session = self.session
        project, dataset = self.model.project, session.dataset if session.has_data else None
        QSettings().setValue("exports", str(next(iter(wanted)).parent))
        whole, written = session.project, list[Exported]()

        def job(progress: Progress) -> None:
            # Code first: if its check fails, no report of the same card goes out.
            for path in sorted(wanted, key=lambda one: not FORMATS[wanted[one].format].scores):
                written.append(export(project, dataset, wanted[path], path, progress))

        def ended(error: ScoreDeskError | None = None) -> None:
            self.problem.show_error(error or "")
            if written:
                self._exported = whole, [one.path for one in written]
                folder, name = written[0].path.parent, written[0].path.name
                what = name if len(written) == 1 else f"{len(written)} files"
                lines = [f"Wrote {what} to {folder}", *(one.checked for one in written)]
                notices = list(dict.fromkeys(line for one in written for line in one.notices))
                show_lines(self.result, list(filter(None, lines)), warning=False)
                show_lines(self.warnings, notices, warning=True, most=4)
                self.session.said.emit(f"Exported to {folder}")
            self._refresh_if_shown()

        self._exported = None
        for banner in (self.problem, self.result, self.warnings):
            banner.hide()
        self.session.tasks.start("export", "Exporting", job, ended, ended, on_cancel=ended)

    def _show_folder(self) -> None:
        assert self._exported is not None
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._exported[1][0].parent)))
