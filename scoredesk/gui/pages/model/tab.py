"""What the Model page's tabs have in common."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from scoredesk.core.target import Kind
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.table import Field
from scoredesk.sdk import Style


class Tab(QWidget):
    title = ""
    needs_card = False

    def __init__(self, work: Work, commands: Actions) -> None:
        """`commands` are the page's, for the tabs that have buttons for them."""
        super().__init__()
        self.work = work

    @classmethod
    def wanted(cls, work: Work) -> bool:
        """Whether the project has anything for this tab."""
        return work.kind in (None, Kind.BINARY) or not cls.needs_card

    def refresh(self) -> None:
        """Draw the project as it is now, or raise `NotYet`."""
        raise NotImplementedError


def figure(
    title: str,
    value: Callable[[Any], float | None],
    write: Style | Callable[[float], str],
    explanation: str,
    colour: Callable[[Any], str | None] | None = None,
    width: float = 7,
) -> Field:
    """A column of numbers that sorts by value, with a dash for None."""
    written = write.write if isinstance(write, Style) else write
    return Field(
        title,
        lambda item: "–" if (number := value(item)) is None else written(number),
        width,
        numeric=True,
        help=explanation,
        colour=colour,
        key=lambda item: (value(item) is not None, value(item) or 0),
    )
