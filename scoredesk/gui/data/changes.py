"""Committing the Data page's changes, or showing why one cannot be made."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import StrEnum

from scoredesk.core import settings
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.project import ColumnType, Project, Role
from scoredesk.core.target import Kind, Target
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.workflow.profiles import check_levels, column_type
from scoredesk.workflow.projects import suggest_target


class Changes:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.banner = Banner(closable=True)

    def apply(self, label: str, change: Callable[[Project], Project]) -> None:
        try:
            changed = change(self.session.project)
        except ScoreDeskError as error:
            self._refuse(error)
        else:
            self.banner.hide()
            self.session.commit(label, changed)

    def choose_target(self, name: str, kind: Kind | None = None) -> None:
        column = self.session.dataset.frame[name]
        self.session.tasks.start(
            "target",
            "Reading the target",
            lambda _: suggest_target(name, column, kind),
            lambda target: self.apply("choose target", lambda p: _with_target(p, target)),
            self._refuse,
        )

    def assign(self, names: Sequence[str], choice: StrEnum) -> None:
        """Give columns a role or a type."""

        def change(project: Project) -> Project:
            if choice in (Role.PREDICTOR, ColumnType.CATEGORY):
                for name in names:
                    if ColumnType.CATEGORY in (choice, project.variables[name].type):
                        check_levels(name, self.session.dataset.frame[name])
            if isinstance(choice, Role):
                return settings.set_roles(project, names, choice)
            assert isinstance(choice, ColumnType)
            for name in names:
                held = column_type(self.session.dataset.frame[name])
                if held is ColumnType.DATE:
                    raise ScoreDeskError(f"{name!r} holds dates, which cannot be another type.")
                if choice is ColumnType.NUMBER:
                    self.session.dataset.values(name, numeric=True)  # raises at the first word
                project = settings.set_type(project, name, choice)
            return project

        if len(names) > 1 and choice in (Role.TARGET, Role.WEIGHT, Role.DATE):
            self._refuse(ScoreDeskError(f"Only one column can be the {choice}."))
        elif choice is Role.TARGET:
            self.choose_target(names[0])
        elif names:
            self.apply("change role" if isinstance(choice, Role) else "change type", change)

    def _refuse(self, error: ScoreDeskError) -> None:
        self.banner.show_error(error)
        self.session.changed.emit()  # the fields go back to what the project holds


def _with_target(project: Project, target: Target) -> Project:
    """The form hides the limits that a kind of target cannot keep, so they must not linger."""
    own = {
        name: replace(variable, method=variable.method.for_kind(target.kind))
        for name, variable in project.variables.items()
        if variable.method is not None
    }
    project = replace(project.with_variables(own), method=project.method.for_kind(target.kind))
    return settings.set_target(project, target)
