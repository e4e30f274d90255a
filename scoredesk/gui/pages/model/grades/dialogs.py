"""Finding the grades under some limits, and typing or pasting them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.master_scale import MOST_GRADES, Edges, MasterScale
from scoredesk.evaluation.calibration.scale import scale_table
from scoredesk.gui.pages.result_table import show_table
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Choice, Number
from scoredesk.gui.widgets.layout import STRETCH, button, form, label, row
from scoredesk.gui.widgets.table import TableView
from scoredesk.jobs.grades import find_grades, set_grades, type_grades
from scoredesk.model.grades.search import DEFAULT_GRADES, GradeLimits
from scoredesk.model.grades.typed import write_scale
from scoredesk.project.state import Project

_FINDING = "find grades"
_BY = {Edges.SCORE: "Scores", Edges.PD: "PDs"}
_ABOUT_EDGES = "Through a recalibration, score edges keep their applicants and PD edges stay put."


class FindDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, found: Callable[[], object]) -> None:
        super().__init__(parent, "Find Grades")
        self._session, self._found = session, found
        old = session.project.grades

        def share(tip: str, usual: float) -> Number:
            field = Number(0.1, 100, lambda: None, tip, 1, suffix="%", default="Automatic")
            field.usual = usual
            field.show_value(None)
            return field

        self.most = Number(2, MOST_GRADES, lambda: None, "Fewer are made if the limits need it.")
        self.most.show_value(len(old.names) if old else DEFAULT_GRADES)
        self.largest = share("By default 25% of the rows, or more where the grades are few.", 25)
        self.smallest = share("By default enough rows for about 40 bads, from 1% to 5%.", 3)
        tip = "Each grade's bad rate must differ from its neighbours' with this p-value or less."
        self.p_value = Number(0.001, 1, lambda: None, tip, 3, 0.01, default="No limit")
        self.p_value.usual = 0.05
        self.p_value.show_value(None)
        self.by = Choice(_BY, lambda _: None, _ABOUT_EDGES)
        self.by.show_value(old.by if old else Edges.SCORE)
        self.by.setEnabled(session.project.scaling.gives_odds)
        self.problem, self.find_button = Banner(), button("Find", self._find, "primary")
        fields: dict[str, QWidget] = {
            "Max grades": self.most,
            "Max share": self.largest,
            "Min share": self.smallest,
            "Max p-value": self.p_value,
            "Edges": self.by,
        }
        about = "Bins the training scores so that the bad rate rises from each grade to the next."
        self.lay_out(
            label(about, "muted", wrap=True),
            form(fields),
            self.problem,
            STRETCH,
            row(STRETCH, button("Cancel", self.reject), self.find_button),
            size=(380, 260),
        )
        self.find_button.setDefault(True)
        self.most.selectAll()
        self.finished.connect(lambda: session.tasks.drop(_FINDING))

    def _find(self) -> None:
        session = self._session
        for field in (self.most, self.largest, self.smallest, self.p_value):
            field.interpretText()
        largest, least = (one.number and one.number / 100 for one in (self.largest, self.smallest))
        try:
            limits = GradeLimits(int(self.most.value()), largest, least, self.p_value.number)
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return

        def done(found: Project) -> None:
            session.commit(_FINDING, set_grades(session.project, found.grades))
            self._found()
            self.accept()

        job = partial(find_grades, session.project, session.dataset, limits, self.by.value)
        session.tasks.start(_FINDING, "Finding grades", job, done, self.problem.show_error)


class TypeDialog(Dialog):
    """What the text is taken to mean is shown beside it."""

    def __init__(self, parent: QWidget, session: Session, typed: Callable[[], object]) -> None:
        super().__init__(parent, "Type or Paste Grades")
        self._session, self._typed = session, typed
        self._scale: MasterScale | None = None
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName("Grades and their edges")
        self.text.setPlaceholderText("A  0.5%\nB  2%\nC  8%\nD")
        self.by = Choice({None: "As they look", **_BY}, lambda _: self._read(), _ABOUT_EDGES)
        self.by.fit_contents()
        self.table, self.problem = TableView("The scale as it is read"), Banner()
        self.use_button = button("Use these grades", self._use, "primary")
        about = (
            "Give a line for each grade: its name, and then the PD at which it ends or its "
            "riskiest score. A range in two columns also does. The riskiest grade needs no edge."
        )
        sides = row(self.text, self.table)
        sides.setStretch(0, 2)
        sides.setStretch(1, 3)
        self.lay_out(
            label(about, "muted", wrap=True),
            sides,
            self.problem,
            row(form({"Edges": self.by}), STRETCH, button("Cancel", self.reject), self.use_button),
            size=(680, 440),
        )
        if old := session.project.grades:
            self.text.setPlainText(write_scale(old))
            self.text.selectAll()
        self.text.textChanged.connect(self._read)
        self.text.setFocus()
        self._read()

    def _read(self) -> None:
        project, text = self._session.project, self.text.toPlainText()
        self._scale, problem = None, ""
        try:
            self._scale = type_grades(project, text, self.by.value).grades if text.strip() else None
        except ScoreDeskError as error:
            problem = str(error)
        self.problem.show_error(problem)
        self.use_button.setEnabled(self._scale is not None)
        if self._scale is None:
            self.table.show_rows([], [])
        else:
            show_table(self.table, scale_table(self._scale, project.scaling), stretch=True)

    def _use(self) -> None:
        self._session.commit("set grades", set_grades(self._session.project, self._scale))
        self._typed()
        self.accept()
