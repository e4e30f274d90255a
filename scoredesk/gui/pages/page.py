"""What every page has in common."""

from collections.abc import Sequence
from enum import StrEnum

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Actions, Command
from scoredesk.runtime.priority import right_of_way


class PageId(StrEnum):
    """In the order of the work. The value is the page's title."""

    DATA = "Data"
    BINS = "Bins"
    MODEL = "Model"
    EVALUATE = "Evaluate"
    EXPORT = "Export"
    MONITOR = "Monitor"


class Page(QWidget):
    """While a page shows, its commands make a menu under its title and their keys work."""

    # With its title, for a part that is built later than the page.
    part_built = Signal(QWidget, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.commands = Actions(self, self.command_table())
        session.changed.connect(self._refresh_if_shown)

    def command_table(self) -> Sequence[Command]:
        """Called before a subclass has built its widgets, so reach those through lambdas."""
        return ()

    def refresh(self) -> None:
        """Draw the session as it is now. A hidden page waits until it is shown."""
        raise NotImplementedError

    def finish_typing(self) -> None:
        """Commit what is half typed in a field, before the project is saved or closed."""
        focused = self.focusWidget()
        if focused is not None and focused.hasFocus():
            focused.clearFocus()
            (focused if focused.isVisible() else self).setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh_if_shown()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            with right_of_way():
                self.refresh()
                self.commands.refresh()
