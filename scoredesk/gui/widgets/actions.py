"""Commands as a table: each gets a menu entry, and may also get a key and a button."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QToolButton, QWidget

from scoredesk.gui.widgets.layout import button


@dataclass(frozen=True)
class Command:
    """`keys` are as Qt writes them, such as "Ctrl+S". `starts_group` puts a line above it.

    In its page's menu it may lie in a `submenu`, which keeps that short enough for a small screen.
    """

    id: str
    text: str
    run: Callable[[], object]
    keys: tuple[str, ...] = ()
    tip: str = ""
    enabled: Callable[[], object] = lambda: True
    starts_group: bool = False
    submenu: str = ""


class Actions:
    """The Qt actions of some commands. Call `refresh` when what enables them may have changed."""

    def __init__(self, owner: QWidget, commands: Sequence[Command]) -> None:
        self._commands = {command.id: command for command in commands}
        self._actions = {command.id: _action(owner, command) for command in commands}

    def __getitem__(self, command_id: str) -> QAction:
        return self._actions[command_id]

    def __iter__(self) -> Iterator[Command]:
        return iter(self._commands.values())

    def refresh(self) -> None:
        for command_id, command in self._commands.items():
            self[command_id].setEnabled(bool(command.enabled()))

    def fill(self, menu: QMenu, command_ids: Sequence[str] | None = None) -> QMenu:
        menus = {"": menu}
        for command_id in self._commands if command_ids is None else command_ids:
            command = self._commands[command_id]
            title = command.submenu if command_ids is None else ""
            if command.starts_group:
                menus.get(title, menu).addSeparator()
            if title not in menus:
                menus[title] = menu.addMenu(title)
            menus[title].addAction(self[command_id])
        return menu

    def button(self, command_id: str, text: str) -> QToolButton:
        self[command_id].setIconText(text)
        button = QToolButton()
        button.setDefaultAction(self[command_id])
        return button


def _action(owner: QWidget, command: Command) -> QAction:
    action = QAction(command.text, owner)
    action.setShortcuts([QKeySequence(key) for key in command.keys])
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip((command.tip or action.iconText()) + (f" ({key})" if key else ""))
    action.triggered.connect(lambda: command.run())
    return action


def command_button(action: QAction, text: str, role: str = "") -> QPushButton:
    """A framed button, for a command that stands alone rather than in a row of tools."""
    widget = button(text, action.trigger, role)
    widget.setToolTip(action.toolTip())
    widget.setEnabled(action.isEnabled())
    action.enabledChanged.connect(widget.setEnabled)
    return widget
