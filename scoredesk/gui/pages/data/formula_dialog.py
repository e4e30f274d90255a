"""Adding or editing a derived variable, with a preview that follows the typing."""

from collections.abc import Callable
from itertools import count

from PySide6.QtWidgets import QBoxLayout, QLineEdit, QWidget

from scoredesk.binning.formula_preview import QUICK_ROWS, FormulaPreview, preview_formula
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.functions import FUNCTIONS
from scoredesk.core.formula.tokens import meant_by, write_name
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.data.formula_builder import FormulaBuilder
from scoredesk.gui.pages.data.formula_edit import FormulaEdit
from scoredesk.gui.pages.data.formula_preview import PreviewPane
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import STRETCH, ElidedLabel, button, column, form, row
from scoredesk.jobs.derive import derive, followers_notice
from scoredesk.project.formula_edits import checked_name, put_formula, rename_derived
from scoredesk.project.formulas import named_in, scope_of, why_ignored
from scoredesk.project.state import Project

_HINT = "Such as  loan / income   or   CASE WHEN age < 25 THEN 'young' ELSE 'older' END"
_KEYS = "Ctrl+Space lists names. Shift+Enter starts a line."


def free_name(project: Project, stem: str) -> str:
    names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if not meant_by(name, project.variables))


class FormulaDialog(Dialog):
    """`editing` names the variable, or is empty for a new one. `done` gets its name at the end."""

    def __init__(
        self, parent: QWidget, session: Session, editing: str, done: Callable[[str], object]
    ) -> None:
        super().__init__(parent, "Edit a Derived Variable" if editing else "Add a Variable")
        self._session, self._editing, self._done = session, editing, done
        project = session.project
        self._trial: tuple[Project, str] | None = None
        self._notices: list[str] = []
        self._quick = Computed[FormulaPreview](session.tasks, "formula preview", self._previewed)
        self._full = Computed[FormulaPreview](session.tasks, "full preview", self._previewed)
        self.name = QLineEdit(editing, placeholderText=free_name(project, "derived"))
        self.name.textEdited.connect(lambda _: self._check())
        self.name.returnPressed.connect(self.confirm)
        self.formula = FormulaEdit(_HINT, lines=4)
        self.builder = FormulaBuilder(project, editing, self._built)
        names = {name: name for name in project.variables if name != editing}
        self.columns = self._inserter("Insert a column", names, write_name)
        calls = {name: f"{name}({one.arguments})" for name, one in FUNCTIONS.items()}
        self.functions = self._inserter("Insert a function", calls, "{}()".format)
        self.advice, self.message, self.preview = (
            ElidedLabel("muted"),
            Banner(),
            PreviewPane(session.sample),
        )
        self.confirm_button = button("Save" if editing else "Add", self.confirm, "primary")

        typing = QWidget()
        typing.setLayout(
            column(self.formula, row(self.columns, self.functions, self.advice), spacing=4)
        )
        fields = form({"Name": self.name, "Start from": self.builder, "Formula": typing})
        fields.setRowVisible(self.builder, self.builder.usable and not editing)
        buttons = row(STRETCH, button("Cancel", self.reject), self.confirm_button)
        self.lay_out(fields, self.message, self.preview, buttons, size=(900, 600))
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.setStretchFactor(self.preview, 1)

        self.formula.changed.connect(self._check)
        self.formula.entered.connect(self.confirm)
        self.formula.cursorPositionChanged.connect(self._advise)
        self.formula.setPlainText(project.variables[editing].formula if editing else "")
        self.formula.set_scope(scope_of(project))
        self.formula.setFocus()
        session.changed.connect(self._check)
        self.finished.connect(self._stop)

    def _inserter(self, hint: str, captions: dict[str, str], spell: Callable[[str], str]) -> Choice:
        def insert(name: str) -> None:
            box.show_value(None)
            self.formula.put(spell(name))

        box = Choice(captions, insert)
        box.setAccessibleName(hint)
        box.setPlaceholderText(hint)
        box.setMinimumContentsLength(len(hint) - 3)
        box.view().setMinimumWidth(280)
        box.show_value(None)
        return box

    def _built(self, formula: str, name: str) -> None:
        self.name.setPlaceholderText(free_name(self._session.project, name))
        self.formula.set_text(formula)
        self._check()

    def _advise(self) -> None:
        self.advice.setText(self.formula.advice or _KEYS)

    def _named(self, project: Project) -> tuple[Project, str]:
        """The project with the variable renamed, if it is, and its name."""
        typed = self.name.text().strip() or self._editing or self.name.placeholderText()
        name = checked_name(project, typed, self._editing)
        return rename_derived(project, self._editing, name) if self._editing else project, name

    def _check(self) -> None:
        self._advise()
        self._trial, self._notices = None, []
        problem = str(self.formula.error or "")
        try:
            project, name = self._named(self._session.project)
            if self.formula.expression is not None:
                tried = put_formula(project, name, self.formula.text())
                self._trial = tried, name
                self._notices = [why_ignored(tried, name), followers_notice(project, tried, name)]
        except ScoreDeskError as error:
            problem = problem or str(error)
        if self._trial is None:
            self.message.show_error(problem)
        else:
            self._warn()
        self.confirm_button.setEnabled(self._trial is not None)
        # Half a formula keeps the last preview, greyed, so that the dialog does not flicker.
        self.preview.setEnabled(self._trial is not None)
        self._want(self._quick, QUICK_ROWS)

    def _warn(self) -> None:
        found = self._full.value or self._quick.value
        notices = [*self._notices, *(found.notices if found else ())]
        self.message.show_warning(" ".join(filter(None, notices)))

    def _want(self, preview: Computed[FormulaPreview], most_rows: int | None) -> None:
        session = self._session
        waiting = session.project.target is not None and session.assignment is None
        inputs = None if self._trial is None or waiting else self.formula.expression
        if inputs != self._full.inputs:
            self._full.drop()
        if self._trial is None or inputs is None:
            preview.drop()
            return
        project, name = self._trial
        given = project, session.dataset, session.registry, name, most_rows
        preview.want(inputs, lambda _: preview_formula(*given))

    def _previewed(self) -> None:
        found = self._full.value or self._quick.value
        if found is None:
            self.preview.clear()
            self.message.show_warning(self._quick.problem)
            return
        project = self._session.project
        self.preview.show_preview(found, project, named_in(project, self.formula.text()))
        self._warn()
        if not found.whole:
            self._want(self._full, None)

    def confirm(self) -> None:
        if self._trial is None:
            return
        session, before, formula = self._session, self._session.project, self.formula.text()
        renamed, name = self._named(before)

        def derived(project: Project) -> None:
            if session.project is not before:  # bins have arrived meanwhile
                self.confirm()
                return
            self.accept()
            session.commit("edit formula" if self._editing else "add variable", project)
            self._done(name)

        def job(_: object) -> Project:
            return derive(renamed, session.dataset, name, formula)

        session.tasks.start("derive", "", job, derived, self.message.show_error)

    def _stop(self) -> None:
        self._session.changed.disconnect(self._check)
        self._session.tasks.drop("derive")
        self._quick.drop()
        self._full.drop()
