"""Committing the Data page's changes, or showing why one cannot be made."""

from collections.abc import Callable, Sequence

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.data.choose_target import suggest_target
from scoredesk.data.level_counts import count_levels
from scoredesk.gui.pages.order_dialog import ask_order
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.jobs.edit_columns import adopt_target, check_cells, set_roles, set_types
from scoredesk.project.ordering import set_order
from scoredesk.project.state import ColumnType, Project, Role
from scoredesk.runtime.parallel import Progress


class Changes:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.banner = Banner(closable=True)
        self.edit_classes: Callable[[], object] = lambda: None

    def apply(self, label: str, change: Callable[[Project], Project]) -> None:
        try:
            changed = change(self.session.project)
        except ScoreDeskError as error:
            self._refuse(error)
        else:
            self.banner.hide()
            self.session.commit(label, changed)

    def choose_target(self, name: str, kind: Kind | None = None) -> None:
        before, dataset = self.session.project, self.session.dataset

        def job(_: object) -> Project:
            target = suggest_target(name, dataset.column(before, name), kind)
            return adopt_target(before, dataset, target)

        def done(chosen: Project) -> None:
            if self.session.project is before:
                self.apply("choose target", lambda _: chosen)
            else:  # edited meanwhile
                self.choose_target(name, kind)

        self.session.tasks.start("target", "Reading the target", job, done, self._refuse)

    def assign(self, names: Sequence[str], choice: Role | ColumnType) -> None:
        """Give columns a role or a type."""

        def change(project: Project) -> Project:
            if isinstance(choice, Role):
                return set_roles(project, self.session.dataset, names, choice)
            return set_types(project, self.session.dataset, names, choice)

        if len(names) > 1 and choice is ColumnType.ORDERED:
            self._refuse(ScoreDeskError("Put one column in order at a time."))
        elif len(names) == 1 and choice is Role.TARGET:
            self.choose_target(names[0])
        elif choice is ColumnType.ORDERED and list(names) == [self._column_of_classes]:
            self.edit_classes()
        elif names and choice is ColumnType.ORDERED:
            self._ask_order(names[0])
        elif names:
            self.apply("change role" if isinstance(choice, Role) else "change type", change)

    @property
    def _column_of_classes(self) -> str | None:
        target = self.session.project.target
        return target.column if target and target.kind is Kind.MULTICLASS else None

    def _ask_order(self, name: str) -> None:
        session = self.session
        project, assignment = session.project, session.assignment

        def count(progress: Progress) -> dict[str, int]:
            check_cells(project, session.dataset, name, ColumnType.ORDERED)
            rows = count_levels(project, session.dataset, name, assignment, progress).rows
            return {level: count for level, count in rows.items() if count}

        def counted(rows: dict[str, int]) -> None:
            if order := ask_order(self.banner.window(), name, rows, project.order_for(name)):
                self.apply("set order", lambda p: set_order(p, name, order))

        session.tasks.start("order", "Reading the levels", count, counted, self._refuse)

    def _refuse(self, error: ScoreDeskError) -> None:
        self.banner.show_error(error)
        self.session.changed.emit()  # the fields go back to what the project holds
