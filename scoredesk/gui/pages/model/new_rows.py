"""Scoring a file or a database table from the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.engines.engine import TableExists, TableName
from scoredesk.gui.pages.ambiguous_file import options_to_retry
from scoredesk.gui.pages.database_dialog import DatabaseDialog
from scoredesk.gui.pages.model.destination_dialog import DestinationDialog
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.pages.model_choice import ModelInUse
from scoredesk.gui.widgets.banner import Banner, show_lines
from scoredesk.gui.widgets.fields import Number
from scoredesk.gui.widgets.file_dialogs import choose_file, data_file_filter, last_folder
from scoredesk.gui.widgets.layout import column, form, label, plain_tip
from scoredesk.gui.widgets.questions import ask
from scoredesk.io.tables.cells import counted
from scoredesk.jobs.score import ScoredFile, score_file
from scoredesk.jobs.score_table import score_into_file, score_into_table
from scoredesk.model.scoring import ScoreColumns
from scoredesk.project.candidates import standing_of
from scoredesk.project.engine_table import EngineTable
from scoredesk.project.read_options import AmbiguousFile, ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress

_OUTPUTS = {"CSV (*.csv)": "csv", "Parquet (*.parquet)": "parquet"}


def choose_data(parent: QWidget, title: str) -> Path | None:
    return choose_file(parent, title, data_file_filter())


def settled(
    work: Work, parent: QWidget, error: ScoreDeskError, options: ReadOptions
) -> ReadOptions | None:
    """The options to try again with, if the analyst can settle the matter; else it is shown."""
    if not isinstance(error, AmbiguousFile):
        work.failed(error)
        return None
    return options_to_retry(parent, error, options)


class FileScoring(QWidget):
    """The choice of what to add to a scored file. `result` tells how the last run went."""

    def __init__(self, work: Work) -> None:
        super().__init__()
        self._work = work
        self.result = Banner(closable=True)
        tip = "How many of the variables that cost a row the most points to name."
        self.reasons = Number(1, 20, lambda: None, tip, default="None")
        self.reasons.show_value(None)
        self.reasons.usual = 2
        self.points, self.decision = (
            QCheckBox("Each variable's points"),
            QCheckBox("Approve or decline"),
        )
        self.bins = QCheckBox("Each variable's bin")
        self.grade = QCheckBox("Rating grade")
        self.grade.setChecked(True)
        self.decision.setToolTip(plain_tip("By the cut-off, once you have set one on its tab."))
        self.model = ModelInUse(work.session, "Score with", work.changed.emit)
        heading, reasons = label("Add to a scored file", "heading"), form({"Reasons": self.reasons})
        self._added = QWidget()
        self._added.setLayout(
            column(heading, reasons, self.points, self.bins, self.decision, self.grade, spacing=4)
        )
        self.setLayout(column(self._added, self.model, spacing=4))

    def refresh(self) -> None:
        self._added.setVisible(self._work.kind is Kind.BINARY)
        self.model.refresh()
        self.decision.setEnabled(self.model.project.policy.cutoff is not None)
        self.grade.setVisible(self.model.project.grades is not None)

    def start(self) -> None:
        data = choose_data(self.window(), "Score a file")
        if data and (output := self._choose_output(str(data.parent), data.name.partition(".")[0])):
            self._into_file(data, output, ReadOptions())

    def start_on_table(self) -> None:
        def chosen(place: EngineTable) -> None:
            def into_file() -> None:
                stem = "".join(one if one.isalnum() else "_" for one in place.table[-1])
                if output := self._choose_output(last_folder(), stem):
                    self._into_file(place, output, ReadOptions())

            into_table = partial(self._into_table, place)
            DestinationDialog(self.window(), place.table, into_table, into_file).open()

        near = self._work.session.project.data.engine
        DatabaseDialog(self.window(), "Score a Database Table", chosen, "Next…", near=near).open()

    def _choose_output(self, folder: str, stem: str) -> Path | None:
        dialog = QFileDialog(self.window(), "Save the scores", folder, ";;".join(_OUTPUTS))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("csv")
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(_OUTPUTS[chosen]))
        dialog.selectFile(f"{stem}_scored")
        output = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return output

    def _into_file(self, data: Path | EngineTable, output: Path, options: ReadOptions) -> None:
        def job(project: Project, added: ScoreColumns, progress: Progress) -> ScoredFile:
            if isinstance(data, Path):
                return score_file(project, data, output, added, options, progress)
            place = data.address, data.table
            return score_into_file(project, *place, output, added, options, progress)

        def failed(error: ScoreDeskError) -> None:
            if answered := settled(self._work, self.window(), error, options):
                self._into_file(data, output, answered)

        name = data.name if isinstance(data, Path) else ".".join(data.table)
        self._score(name, str(output), job, failed)

    def _into_table(self, place: EngineTable, into: TableName, *, replace: bool = False) -> None:
        session, name = self._work.session, ".".join(into)
        dataset = session.dataset if session.has_data else None

        def job(project: Project, added: ScoreColumns, progress: Progress) -> ScoredFile:
            given = project, place.address, place.table, into, added
            return score_into_table(*given, replace=replace, dataset=dataset, progress=progress)

        def failed(error: ScoreDeskError) -> None:
            question = f"{error} Replace it? Its rows cannot be brought back."
            if not isinstance(error, TableExists):
                self._work.failed(error)
            elif ask(self.window(), question, ["Replace"], cautious=True):
                self._into_table(place, into, replace=True)

        self._score(".".join(place.table), f"the table {name}", job, failed)

    def _score(
        self,
        name: str,
        output: str,
        job: Callable[[Project, ScoreColumns, Progress], ScoredFile],
        failed: Callable[[ScoreDeskError], object],
    ) -> None:
        work, added = self._work, ScoreColumns()
        project, work.problem = self.model.project, ""
        if work.kind is Kind.BINARY:
            decision = self.decision.isChecked() and self.decision.isEnabled()
            reasons = int(self.reasons.number or 0)
            points, bins = self.points.isChecked(), self.bins.isChecked()
            grade = self.grade.isChecked() and project.grades is not None
            added = ScoreColumns(points, reasons, decision, bins, grade)

        def done(scored: ScoredFile) -> None:
            by = f" with {standing_of(project)}" if len(project.candidates) > 1 else ""
            summary = f"Scored {counted(scored.rows, 'row')} into {output}{by}."
            show_lines(self.result, [summary, *scored.notices], warning=bool(scored.notices))
            work.session.said.emit(summary)

        self.result.hide()
        work.changed.emit()
        scoring = partial(job, project, added)
        work.session.tasks.start(f"score {output}", f"Scoring {name}", scoring, done, failed)
