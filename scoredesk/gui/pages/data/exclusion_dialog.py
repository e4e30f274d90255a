"""Typing an exclusion, with a count of its rows that follows each key."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.pages.data.condition_dialog import ConditionDialog
from scoredesk.gui.widgets.layout import form
from scoredesk.gui.widgets.table import Field
from scoredesk.jobs.exclusions import Preview, preview_exclusion
from scoredesk.project.exclusions import position_of, put_exclusion
from scoredesk.project.state import Project
from scoredesk.report.waterfall import SEALED_NOTE, figures_of, text_of
from scoredesk.runtime.parallel import Progress
from scoredesk.sdk import Figure

_ABOUT = (
    "Rows for which the condition is true are left out of every sample; a blank excludes nothing. "
    "No other row changes its sample."
)


class ExclusionDialog(ConditionDialog[Preview]):
    """`done` is given the exclusion's name once it is in the project."""

    def __init__(
        self, parent: QWidget, changes: Changes, old: str | None, done: Callable[[str], object]
    ) -> None:
        title = "Exclude rows" if old is None else "Edit exclusion"
        super().__init__(parent, changes, title, "Exclude" if old is None else "Apply")
        self._old, self._done = old, done
        self.condition = self.condition_field("Such as term > 60, or YEAR(opened) = 2007")
        self.name = QLineEdit(placeholderText="For the reports, such as Policy declines")
        self.name.returnPressed.connect(self.confirm)
        if old is not None:
            project = changes.session.project
            exclusion = project.exclusions[position_of(project, old)]
            self.condition.set_text(exclusion.condition)
            self.name.setText(exclusion.own_name)
        self.arrange(_ABOUT, form({"Condition": self.condition, "Name": self.name}), lines=2)

    def counting(self, project: Project) -> Callable[[Progress], Preview]:
        dataset, condition, old = self.changes.session.dataset, self.condition.text(), self._old
        return partial(preview_exclusion, project, dataset, condition, old)

    def show_count(self, found: Preview) -> None:
        project, lines = self.changes.session.project, [found.taken, found.kept]

        def cells(figure: Figure) -> Field:
            return Field(figure.title, lambda line: text_of(line, figure), 9, True, figure.help)

        fields = [Field("", lambda line: line.name), *map(cells, figures_of(project, lines))]
        self.counts.show_rows(fields, lines)
        said = ["No row meets this condition."] if not found.taken.rows + found.earlier else []
        said += found.notices
        if found.earlier:
            said.append(f"Earlier exclusions take out {found.earlier:,} more of its rows.")
        if found.taken.deferred:
            said.append("It tells the outcome, so it spares the test sample until that is opened.")
        elif found.kept.sealed or found.taken.sealed:
            said.append(SEALED_NOTE)
        self.note.setText(" ".join(said))

    def commit(self, found: Preview) -> None:
        project = self.changes.session.project
        changed = put_exclusion(project, self.condition.text(), self.name.text(), self._old)
        at = -1 if self._old is None else position_of(project, self._old)
        label = "exclude rows" if self._old is None else "edit exclusion"
        self.changes.apply(label, lambda _: changed)
        self._done(changed.exclusions[at].name)
