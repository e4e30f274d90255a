"""Saying where the rejects are and how to infer their outcomes."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QRadioButton, QScrollArea, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.rejects import possible_marks
from scoredesk.gui.pages.model.new_rows import choose_data, settled
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Choice, Number
from scoredesk.gui.widgets.layout import (
    STRETCH,
    ElidedLabel,
    Item,
    button,
    column,
    form,
    label,
    plain_tip,
    row,
)
from scoredesk.jobs.rejects import Inferred, WantedRejects, infer_rejects
from scoredesk.project.candidates import copy_model, unused_name
from scoredesk.project.read_options import AmbiguousFile, ReadOptions
from scoredesk.project.rejects import MOST_FACTOR, InferBy, InferenceSettings

TASK = "infer rejects"
_NOTE = (
    "A card fitted on the accepts scores the declined applicants, and gives them outcomes. Then "
    "the bins and the model are learnt again, and hand-made bins are kept."
)
_METHODS = {
    InferBy.FUZZY: "Each reject counts as part bad and part good, by its probability.",
    InferBy.PARCELLING: "In each score band, a share of the rejects is drawn and labelled bad.",
    InferBy.CUTOFF: "Rejects that fail a cut-off are labelled bad, and all the others good.",
}


class Ticks(QScrollArea):
    """Some things to tick. It is hidden if there are none."""

    def __init__(self, name: str, captions: dict[str | None, str], ticked: set[str | None]) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.boxes = {value: QCheckBox(text.replace("&", "&&")) for value, text in captions.items()}
        for value, box in self.boxes.items():
            box.setChecked(value in ticked)
        inner = QWidget()
        inner.setLayout(column(*self.boxes.values(), spacing=4))
        self.setWidget(inner)
        self.setFixedHeight(min(inner.sizeHint().height(), 8 * self.fontMetrics().height()) + 2)
        self.setHidden(not captions)

    @property
    def ticked(self) -> list[str | None]:
        return [value for value, box in self.boxes.items() if box.isChecked()]


class RejectDialog(Dialog):
    """It stays open until the inference has worked, so that a mistake can be put right."""

    def __init__(self, parent: QWidget, work: Work) -> None:
        super().__init__(parent, "Infer Rejects")
        self._work, project = work, work.session.project
        before = project.inference.settings if project.inference else InferenceSettings()
        where = self._source_fields()
        self._settings_fields(before)
        gaps = project.inference.gaps if project.inference else ()
        lacking = dict.fromkeys(before.keep, "") | {g.name: f": {g}" for g in gaps if g.lacking}
        title = "Use as they are, although rejects lack them"
        self.keep = Ticks(
            title, {name: name + why for name, why in lacking.items()}, {*before.keep}
        )
        self.as_new = QCheckBox("As a new model, to compare with this one")
        self.as_new.setHidden(project.model is None)
        self.problem, self.ok_button = Banner(), button("Infer and fit", self._start, "primary")
        self.lay_out(
            label(_NOTE, "muted", wrap=True),
            label("Where the rejects are", "heading"),
            *where,
            label("How they are inferred", "heading"),
            self._form,
            self._about,
            *([label(title, "heading"), self.keep] if lacking else []),
            self.as_new,
            self.problem,
            STRETCH,
            row(STRETCH, button("Cancel", self.reject), self.ok_button),
        )
        self.setMinimumWidth(540)
        self.resize(self.minimumSize())
        self.ok_button.setDefault(True)
        self.rejected.connect(partial(work.session.tasks.drop, TASK))
        self._show_fields()

    def _source_fields(self) -> list[Item]:
        session = self._work.session
        project, source = session.project, session.project.rejects
        assert project.target is not None
        self._path = Path(source.path) if source and source.path else None
        self._options: ReadOptions = source.options if source else ReadOptions()
        self.in_file = QRadioButton("In a file of their own")
        self.file_name = ElidedLabel("muted")
        self.file_name.setText(str(source) if source and source.fingerprint else "None chosen")
        self.choose_button = button("Choose…", self._choose)
        marks = possible_marks(project, session.dataset)
        ticked: set[str | None] = set(source.values if source else ())
        if source is None or source.blank:
            ticked.add(None)
        captions = {mark: "(blank)" if mark is None else mark for mark in marks}
        self.marks = Ticks("Values that mark a reject", captions, ticked)
        self.in_data = QRadioButton("In this data, where the target is:")
        self.in_data.setHidden(not marks)
        own_rows = not source.fingerprint if source else None in marks
        (self.in_data if own_rows and marks else self.in_file).setChecked(True)
        for box in self.marks.boxes.values():
            box.clicked.connect(self.in_data.click)
        file = row(self.in_file, self.file_name, self.choose_button)
        file.setStretch(1, 1)
        return [file, self.in_data, row(24, self.marks)]

    def _settings_fields(self, before: InferenceSettings) -> None:
        show = self._show_fields
        self.method = Choice({one: one.caption for one in InferBy}, lambda _: show())
        tip = "A reject's odds of bad, over those of an accept with the same score. Often 2 to 4."
        self.factor = Number(1 / MOST_FACTOR, MOST_FACTOR, show, tip, 2, 0.5, " ×")
        tip = "The share of all applicants that was accepted. Give it if the rejects are a sample."
        self.accept_rate = Number(0.1, 99.9, show, tip, 1, 0.1, "%", "As in the data")
        self.accept_rate.usual = 70
        tip = "Rejects that are riskier than this score on the accepts-only card are bad."
        scaling = self._work.session.project.scaling
        self.cutoff = Number(-1e6, 1e6, show, tip, scaling.decimals, default="By the odds factor")
        self.cutoff.usual = scaling.base_points
        self.seed = Number(0, 2**31, show, "Another seed draws other rejects.")
        self.method.show_value(before.method)
        self.factor.show_value(before.factor)
        self.accept_rate.show_value(before.accept_rate and 100 * before.accept_rate)
        self.cutoff.show_value(before.cutoff)
        self.seed.show_value(before.seed)
        self._about = label(role="muted", wrap=True)
        self._form = form(
            {
                "Method": self.method,
                "Odds factor": self.factor,
                "Accept rate": self.accept_rate,
                "Cut-off score": self.cutoff,
                "Seed": self.seed,
            }
        )

    def _show_fields(self) -> None:
        method = self.method.value
        self._form.setRowVisible(self.cutoff, method is InferBy.CUTOFF)
        self._form.setRowVisible(self.seed, method is InferBy.PARCELLING)
        self.factor.setEnabled(method is not InferBy.CUTOFF or self.cutoff.number is None)
        self._about.setText(_METHODS[method])
        self._make_room()

    def _make_room(self) -> None:
        """Wrapped text does not make a dialog grow, so the fields would be squeezed."""
        width = max(self.width(), self.minimumWidth())
        self.resize(width, self.heightForWidth(width))

    def _choose(self) -> None:
        if path := choose_data(self, "Choose the file of rejects"):
            self._path, self._options = path, ReadOptions()
            self.file_name.setText(path.name)
            self.file_name.setToolTip(plain_tip(str(path)))
            self.in_file.setChecked(True)

    def _wanted(self) -> WantedRejects:
        if self.in_data.isChecked():
            if not (marks := self.marks.ticked):
                raise ScoreDeskError("Tick the values of the target that mark a reject.")
            return WantedRejects(values=list(filter(None, marks)), blank=None in marks)
        source = self._work.session.project.rejects
        if self._path is None and not (source and source.fingerprint):
            raise ScoreDeskError("Choose the file that holds the rejects.")
        return WantedRejects(self._path, self._options)

    def _settings(self) -> InferenceSettings:
        method, rate = self.method.value, self.accept_rate.number
        return InferenceSettings(
            method,
            self.factor.value(),
            rate and round(rate / 100, 6),
            self.cutoff.number if method is InferBy.CUTOFF else None,
            int(self.seed.value()),
            tuple(filter(None, self.keep.ticked)),
        )

    def _start(self) -> None:
        session = self._work.session
        project = session.project
        try:
            wanted, settings = self._wanted(), self._settings()
            if self.as_new.isChecked():
                project = copy_model(project, unused_name(project, "With rejects"))
        except ScoreDeskError as error:
            self._failed(error)
            return

        def done(found: Inferred) -> None:
            self._work.problem = ""
            session.commit(TASK, found.project)
            session.said.emit(" ".join(["Inferred the rejects, and fitted again.", *found.notices]))
            self.accept()

        self.problem.show_notice("Inferring…")
        self._make_room()
        self.ok_button.setEnabled(False)
        job = partial(infer_rejects, project, session.dataset, session.registry, wanted, settings)
        session.tasks.start(TASK, "Inferring rejects", job, done, self._failed)

    def _failed(self, error: ScoreDeskError) -> None:
        self.ok_button.setEnabled(True)
        self.problem.show_error(error)
        self._make_room()
        if isinstance(error, AmbiguousFile):
            self.problem.hide()
            if answered := settled(self._work, self, error, self._options):
                self._options = answered
                self._start()
