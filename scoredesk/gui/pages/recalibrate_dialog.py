"""Recalibrating the open model. The result shows at once, and is kept only on request."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.ambiguous_file import options_to_retry
from scoredesk.gui.pages.recalibration_view import RecalibrationView
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner, Placeholder
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Choice, Number, Text
from scoredesk.gui.widgets.file_dialogs import choose_files, data_file_filter
from scoredesk.gui.widgets.layout import STRETCH, button, card, column, form, plain_tip, row
from scoredesk.jobs import recalibrate
from scoredesk.jobs.later_sources import later_file
from scoredesk.model.grades.recalibrate import Aim, Basis, recalibrated
from scoredesk.project.candidates import set_champion
from scoredesk.project.change_log import with_step_reason
from scoredesk.project.monitoring import InEngine
from scoredesk.project.read_options import AmbiguousFile, ReadOptions
from scoredesk.project.recalibration import Adjust
from scoredesk.project.state import Project

_READING = "read rows to recalibrate on"
_FILE = "file"
_ADJUST = {
    Adjust.INTERCEPT: "Intercept",
    Adjust.SLOPE: "Intercept and slope",
    Adjust.RATE: "A long-run rate",
}
_MOVE = {False: "Only the probabilities", True: "The points"}


def ask_to_recalibrate(
    session: Session, parent: QWidget, paths: Sequence[Path | InEngine] = ()
) -> "RecalibrateDialog":
    dialog = RecalibrateDialog(parent, session, paths)
    dialog.open()
    return dialog


class RecalibrateDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, paths: Sequence[Path | InEngine]) -> None:
        super().__init__(parent, f"Recalibrate {session.project.model_name}")
        self._session, self._paths, self._options = session, paths, ReadOptions()
        self._basis: Basis | None = None
        self._unread = ""
        self._result = Computed[Project](session.tasks, "recalibrate", self._show, "Recalibrating")
        project = session.project
        self.rows = Choice(self._sources(), lambda _: self._read(), "The rows to recalibrate on.")
        self.file_button = button("Choose a file…", self._choose)
        self.since = Text("Any date", lambda _: self._read(), "Such as 2011 or 2011-07-01.")
        self.since.setText(project.monitoring.start if paths else None)
        self.before = Text("Any date", lambda _: self._read(), "The first date that is left out.")
        tip = "The intercept moves every PD up or down. The slope also spreads or narrows them."
        offered = _ADJUST if project.scaling.gives_odds else {Adjust.SLOPE: _ADJUST[Adjust.SLOPE]}
        self.adjust = Choice(offered, lambda _: self._adjust_chosen(), tip)
        tip = "The mean PD of the rows becomes this."
        self.rate = Number(0.001, 99.9, self._show, tip, 3, 0.1, "%")
        self.rate.show_value(100 * (project.scaling.population_rate or _mean(project)))
        tip = "Either the points stay and stand for other odds, or the scale stays and they move."
        self.moves = Choice(_MOVE, lambda _: self._show(), tip)
        self.name = QLineEdit(recalibrate.offered_name(project))
        self.reason = QLineEdit(placeholderText="For the change log")
        self.champion = QCheckBox("Make it the champion")
        self.champion.setToolTip(
            plain_tip("The champion is the model that scores and is exported.")
        )
        fields: dict[str, QWidget] = {
            "Fit": self.adjust,
            "Rate": self.rate,
            "Rows": self.rows,
            "File": self.file_button,
            "From": self.since,
            "Before": self.before,
            "Move": self.moves,
            "Name": self.name,
            "Reason": self.reason,
        }
        self._form, panel = form(fields), QWidget()
        self._form.setRowVisible(self.moves, not (project.model and project.model.inherited))
        panel.setLayout(column(self._form, self.champion, STRETCH))
        panel.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 34)
        self.view, self.placeholder, self._stack = (
            RecalibrationView(),
            Placeholder(),
            QStackedWidget(),
        )
        for widget in (self.placeholder, self.view):
            self._stack.addWidget(widget)
        self.problem, self.keep_button = Banner(), button("Add as a model", self._keep, "primary")
        self.lay_out(
            row(panel, card(column(self._stack, margin=1))),
            self.problem,
            row(STRETCH, button("Cancel", self.reject), self.keep_button),
            size=(1100, 640),
        )
        self.finished.connect(self._stop)
        self._read()

    def _sources(self) -> dict[object, str]:
        session = self._session
        samples = session.assignment.open_samples(session.project) if session.assignment else []
        return {_FILE: "Later rows", **{one: f"{one.name.capitalize()} sample" for one in samples}}

    def _choose(self) -> None:
        if paths := choose_files(self, "Later rows", data_file_filter()):
            self._paths, self._options = list(map(later_file, sorted(paths))), ReadOptions()
            self._read()

    def _adjust_chosen(self) -> None:
        lacks_rows = self.rows.value == _FILE and not self._paths
        if self.adjust.value is Adjust.RATE and lacks_rows and self._session.assignment:
            self.rows.show_value(Sample.TRAINING)
            self._read()
        self._show()

    def _read(self) -> None:
        session, self._basis, self._unread = self._session, None, ""
        self._stop()
        source = None if self.rows.value == _FILE else recalibrate.Source(self.rows.value)
        if source is None and self._paths:
            dates = self.since.text(), self.before.text()
            source = recalibrate.Source(self._paths, self._options, *dates)
        if source is not None:
            dataset = session.dataset if session.has_data else None
            job = partial(recalibrate.read_basis, session.project, dataset, source)
            cancelled = partial(self._not_read, ScoreDeskError("Cancelled."))
            session.tasks.start(_READING, "Reading", job, self._was_read, self._not_read, cancelled)
        self._show()

    def _was_read(self, basis: Basis) -> None:
        self._basis = basis
        self._show()

    def _not_read(self, error: ScoreDeskError) -> None:
        if isinstance(error, AmbiguousFile) and (
            options := options_to_retry(self, error, self._options)
        ):
            self._options = options
            self._read()
        else:
            self._unread = str(error)
            self._show()

    def _show(self) -> None:
        project, basis, adjust = self._session.project, self._basis, self.adjust.value
        from_file = self.rows.value == _FILE
        self._form.setRowVisible(self.rate, adjust is Adjust.RATE)
        self._form.setRowVisible(self.file_button, from_file)
        for field in (self.since, self.before):
            self._form.setRowVisible(
                field, from_file and bool(project.monitoring.date or project.time)
            )
        self.file_button.setText(self._file_title())
        done = None
        if basis is not None:
            rate = round(self.rate.value() / 100, 9) if adjust is Adjust.RATE else None
            aim = Aim(adjust, rate, self.moves.value)
            done = self._result.want((basis, aim), partial(recalibrated, project, basis, aim))
        self.keep_button.setEnabled(done is not None)
        if problem := self._unread or self._result.problem:
            self.placeholder.say("No recalibration", problem)
        elif from_file and not self._paths:
            about = "It needs the model's columns, and the outcomes that are known by now."
            self.placeholder.say(
                "Choose a file of later rows", about, "Choose a file…", self._choose
            )
        else:
            self.placeholder.say("Recalibrating…")
        if done is not None:
            self.view.show_record(recalibrate.last_recalibration(done))
        shown = not problem and self._result.last is not None
        self._stack.setCurrentWidget(self.view if shown else self.placeholder)

    def _file_title(self) -> str:
        if not self._paths:
            return "Choose…"
        places = (
            one if isinstance(one, Path) else one.path or one.place.address for one in self._paths
        )
        self.file_button.setToolTip(plain_tip("\n".join(map(str, places))))
        if len(self._paths) > 1:
            return f"{len(self._paths)} files"
        room = self.fontMetrics().horizontalAdvance("0") * 22
        name = self.fontMetrics().elidedText(
            self._paths[0].name, Qt.TextElideMode.ElideMiddle, room
        )
        return name.replace("&", "&&")

    def _keep(self) -> None:
        session, done = self._session, self._result.value
        if done is None:
            return
        before = session.project
        own = {field: getattr(done, field) for field in ("model", "scaling", "policy", "grades")}
        try:
            project = recalibrate.as_new_model(before, replace(before, **own), self.name.text())
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return
        if self.champion.isChecked():
            project = set_champion(project, project.model_name)
        session.commit("recalibrate", project)
        session.amend(with_step_reason(before, session.project, self.reason.text()))
        self.accept()

    def _stop(self) -> None:
        self._session.tasks.drop(_READING)
        self._result.drop()


def _mean(project: Project) -> float:
    return project.model.mean if project.model and 0 < project.model.mean < 1 else 0.05
