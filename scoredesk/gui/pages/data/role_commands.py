"""The commands that give the selected columns a role or a type."""

from collections.abc import Callable
from functools import partial

from scoredesk.gui.pages.data.columns import ColumnsTable
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.widgets.actions import Command
from scoredesk.project.state import ColumnType, Role

_TEXTS: dict[Role | ColumnType, str] = {
    Role.TARGET: "Use as the &Target",
    Role.PREDICTOR: "Use as &Predictors",
    Role.WEIGHT: "Use as the &Weight",
    Role.DATE: "Use as the &Date",
    Role.GROUP: "Use as the &Group",
    Role.IGNORED: "&Ignore",
    ColumnType.NUMBER: "Treat as &Numbers",
    ColumnType.CATEGORY: "Treat as &Categories",
    ColumnType.ORDERED: "Put in &Order…",
}


def role_commands(
    changes: Callable[[], Changes], columns: Callable[[], ColumnsTable]
) -> list[Command]:
    def assign(choice: Role | ColumnType) -> None:
        changes().assign(columns().selected, choice)

    def selected() -> bool:
        return changes().session.has_data and columns().selectionModel().hasSelection()

    return [
        Command(
            f"{type(choice).__name__.lower()}-{choice}",
            text,
            partial(assign, choice),
            enabled=selected,
            starts_group=choice is Role.TARGET or choice is ColumnType.NUMBER,
        )
        for choice, text in _TEXTS.items()
    ]
