"""Defining the target by conditions, with a count of each outcome that follows each key."""

from collections.abc import Callable
from functools import partial
from itertools import count

from PySide6.QtWidgets import QLineEdit, QWidget

from scoredesk.core.errors import listed
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.pages.data.condition_dialog import ConditionDialog
from scoredesk.gui.widgets.layout import form
from scoredesk.gui.widgets.table import Field
from scoredesk.jobs.derive_target import TargetPreview, define_target, preview_target
from scoredesk.project.derived_target import Definition, definition_of
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress
from scoredesk.sdk import Style

_ABOUT = (
    "A row that meets the first condition is bad. Of the others, one that meets the second is "
    "indeterminate: left out of fitting, but counted and scored. The rest are good."
)
_COUNTED = "Sealed and excluded rows are left out."


class TargetDialog(ConditionDialog[TargetPreview]):
    def __init__(self, parent: QWidget, changes: Changes) -> None:
        super().__init__(parent, changes, "Define the target", "Use as the target")
        project = changes.session.project
        self.event_condition = self.condition_field("Such as dpd >= 90")
        self.indeterminate = self.condition_field("Optional, such as dpd BETWEEN 30 AND 89")
        self.name = QLineEdit(_unused_name(project))
        self.name.returnPressed.connect(self.confirm)
        if project.target and (present := definition_of(project)):
            self.event_condition.set_text(present.event)
            self.indeterminate.set_text(present.indeterminate)
            self.name.setText(project.target.column)
        self._first_name = self.name.text()
        fields = {
            "Bad if": self.event_condition,
            "Indeterminate if": self.indeterminate,
            "Name": self.name,
        }
        self.arrange(_ABOUT, form(fields), lines=4)

    @property
    def _typed_definition(self) -> Definition:
        return Definition(self.event_condition.text().strip(), self.indeterminate.text().strip())

    def counting(self, project: Project) -> Callable[[Progress], TargetPreview]:
        dataset, wanted = self.changes.session.dataset, self._typed_definition
        return partial(preview_target, project, dataset, self._first_name, wanted)

    def show_count(self, found: TargetPreview) -> None:
        rows, total = found.rows, sum(found.rows.values())

        def share(outcome: str) -> str:
            return Style.PERCENT.write(rows[outcome] / total if total else None)

        fields = [
            Field("Outcome", str.capitalize),
            Field("Rows", lambda outcome: f"{rows[outcome]:,}", 10, True, _COUNTED),
            Field("Share", share, 9, True, f"Of the rows counted here. {_COUNTED}"),
        ]
        self.counts.show_rows(fields, list(rows))
        said = [f"These cease to be predictors: {listed(found.ignored)}."] if found.ignored else []
        said = [*found.notices, *said]
        self.note.setText(" ".join([*said, _COUNTED] if found.partial else said))

    def commit(self, found: TargetPreview) -> None:
        session, name = self.changes.session, self.name.text()
        edited = self._first_name if self._first_name in session.project.derived else None
        defined = define_target(
            session.project, session.dataset, name, self._typed_definition, edited
        )
        self.changes.apply("define target", lambda _: defined)


def _unused_name(project: Project) -> str:
    taken = {name.casefold() for name in project.variables}
    names = (f"outcome_{number}" if number > 1 else "outcome" for number in count(1))
    return next(name for name in names if name not in taken)
