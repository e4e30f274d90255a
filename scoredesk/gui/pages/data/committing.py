"""Committing the Data page's changes, or showing why one cannot be made."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind, Target
from scoredesk.core.values import as_values, holds_numbers
from scoredesk.data.level_counts import count_levels
from scoredesk.data.profiles import check_levels, column_type
from scoredesk.data.set_up import suggest_target
from scoredesk.gui.pages.order_dialog import ask_order
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.project import settings
from scoredesk.project.ordering import set_order
from scoredesk.project.state import ColumnType, Project, Role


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

    def assign(self, names: Sequence[str], choice: Role | ColumnType) -> None:
        """Give columns a role or a type."""

        def change(project: Project) -> Project:
            if choice is Role.PREDICTOR:
                for name in names:
                    if project.variables[name].type.has_levels:
                        check_levels(name, self.session.dataset.frame[name])
            if isinstance(choice, Role):
                return settings.set_roles(project, names, choice)
            for name in names:
                self._check_type(name, choice)
                if choice is ColumnType.CATEGORY:
                    project = set_order(project, name, None)
                else:
                    project = settings.set_type(project, name, choice)
            return project

        if len(names) > 1 and choice in (Role.TARGET, *settings.SOLE_ROLES):
            self._refuse(ScoreDeskError(f"Only one column can be the {choice}."))
        elif len(names) > 1 and choice is ColumnType.ORDERED:
            self._refuse(ScoreDeskError("Put one column in order at a time."))
        elif names and choice is Role.TARGET:
            self.choose_target(names[0])
        elif names and choice is ColumnType.ORDERED:
            self._ask_order(names[0])
        elif names:
            self.apply("change role" if isinstance(choice, Role) else "change type", change)

    def _check_type(self, name: str, wanted: ColumnType) -> None:
        column = self.session.dataset.frame[name]
        if column_type(column) is ColumnType.DATE:
            raise ScoreDeskError(f"{name!r} holds dates, which cannot be another type.")
        if wanted is ColumnType.NUMBER:
            # Raises at the first word, unless the words stand among numbers.
            as_values(column, numeric=True, words=holds_numbers(column))
        else:
            check_levels(name, column)

    def _ask_order(self, name: str) -> None:
        session = self.session
        project, assignment = session.project, session.assignment

        def count(_: object) -> dict[str, int]:
            self._check_type(name, ColumnType.ORDERED)
            rows = count_levels(project, session.dataset, name, assignment).rows
            return {level: count for level, count in rows.items() if count}

        def counted(rows: dict[str, int]) -> None:
            if order := ask_order(self.banner.window(), name, rows, project.order_for(name)):
                self.apply("set order", lambda p: set_order(p, name, order))

        session.tasks.start("order", "Reading the levels", count, counted, self._refuse)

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
