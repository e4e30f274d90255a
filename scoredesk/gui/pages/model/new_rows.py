"""Scoring a file from the window."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.gui.pages.ambiguous_file import options_to_retry
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.pages.model_choice import ModelInUse
from scoredesk.gui.widgets.banner import Banner, show_lines
from scoredesk.gui.widgets.fields import Number
from scoredesk.gui.widgets.file_dialogs import data_file_filter, last_folder
from scoredesk.gui.widgets.layout import column, form, label, plain_tip
from scoredesk.io.tables.cells import counted
from scoredesk.jobs.score import ScoredFile, score_file
from scoredesk.model.scoring import ScoreColumns
from scoredesk.project.candidates import standing_of
from scoredesk.project.read_options import AmbiguousFile, ReadOptions

_OUTPUTS = {"CSV (*.csv)": "csv", "Parquet (*.parquet)": "parquet"}


def choose_data(parent: QWidget, title: str) -> Path | None:
    folder, filters = last_folder(), f"{data_file_filter()};;All files (*)"
    name = QFileDialog.getOpenFileName(parent, title, folder, filters)[0]
    return Path(name) if name else None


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
        page = self.window()
        data = choose_data(page, "Score a file")
        if data is None:
            return
        dialog = QFileDialog(page, "Save the scores", str(data.parent), ";;".join(_OUTPUTS))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("csv")
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(_OUTPUTS[chosen]))
        dialog.selectFile(f"{data.name.partition('.')[0]}_scored")
        if dialog.exec():
            self._score(data, Path(dialog.selectedFiles()[0]), ReadOptions())
        dialog.deleteLater()

    def _score(self, data: Path, output: Path, options: ReadOptions) -> None:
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

        def failed(error: ScoreDeskError) -> None:
            if answered := settled(work, self.window(), error, options):
                self._score(data, output, answered)

        self.result.hide()
        work.changed.emit()
        work.session.tasks.start(
            f"score {output}",
            f"Scoring {data.name}",
            lambda progress: score_file(project, data, output, added, options, progress),
            done,
            failed,
        )
