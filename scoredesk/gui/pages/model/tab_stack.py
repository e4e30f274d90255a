"""The Model page's tabs. Each is built when first needed, as all at once would stall the window."""

from typing import TypeVar, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoredesk.gui.pages.model.tab import Tab
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.widgets.actions import Actions

OneTab = TypeVar("OneTab", bound=Tab)


class TabStack(QStackedWidget):
    built = Signal(QWidget, str)

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__()
        self._work, self._commands = work, commands
        self._tabs: dict[type[Tab], Tab] = {}

    def tab(self, kind: type[OneTab]) -> OneTab:
        if kind not in self._tabs:
            tab = self._tabs[kind] = kind(self._work, self._commands)
            self.addWidget(tab)
            self.built.emit(tab, kind.title)
        return cast(OneTab, self._tabs[kind])

    def shows(self, kind: type[Tab]) -> bool:
        return isinstance(self.currentWidget(), kind)
