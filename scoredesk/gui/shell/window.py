"""The main window. It shows before pandas and numba are imported, so it imports neither."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer, Signal
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMenu

from scoredesk.gui.shell import layouts
from scoredesk.gui.shell.file_menu import Files
from scoredesk.gui.shell.frame import Frame
from scoredesk.gui.shell.tool_menus import ToolMenus
from scoredesk.gui.shell.welcome import Welcome
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.actions import Actions, Command
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.file_dialogs import recent_projects
from scoredesk.gui.widgets.tab_order import order_tabs


class MainWindow(Frame):
    """`closing` comes before any question about unsaved work, and `closed` once it has closed."""

    closing = Signal()
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        QGuiApplication.setDesktopFileName("scoredesk")  # by which Wayland finds the icon
        self.files = Files(self)
        self.tools = ToolMenus(self)
        self.welcome = Welcome(self.files, partial(self.tools.show_guide, "guide.md"))
        self.commands = Actions(self, self._command_table())
        self._may_close = False
        self._stack.addWidget(self.welcome)
        self.session_changed.connect(self._refresh)
        self._build_menus()
        self.setAcceptDrops(True)
        layouts.restore_window(self)
        self._refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closing.emit()
        if self._may_close or self.files.nothing_to_lose():
            if self.session is not None:
                self.session.tasks.stop_all()
            self.tasks.stop_all()
            layouts.remember_window(self)
            for dialog in self.findChildren(Dialog):
                dialog.close()
            event.accept()
            self.closed.emit()
        else:
            event.ignore()
            self.files.when_safe_to_leave(self._close_for_good)

    def focusNextPrevChild(self, forward: bool) -> bool:
        order_tabs(self)
        return super().focusNextPrevChild(forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Later, so that the file manager is not held up by a question about unsaved work.
        QTimer.singleShot(0, self, partial(self.files.open, paths[0]))

    def _close_for_good(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)  # Qt ignores a close from within a close event

    def _command_table(self) -> list[Command]:
        return [
            *self.files.opening_commands(),
            *self.files.in_place_commands(),
            *self.files.project_commands(),
            Command("quit", "&Quit", self.close, ("Ctrl+Q",)),
            Command(
                "undo",
                "&Undo",
                lambda: self.session.undo() if self.session else None,
                ("Ctrl+Z",),
                enabled=lambda: self.session and self.session.undo_stack.to_undo,
            ),
            Command(
                "redo",
                "&Redo",
                lambda: self.session.redo() if self.session else None,
                ("Ctrl+Shift+Z", "Ctrl+Y"),
                enabled=lambda: self.session and self.session.undo_stack.to_redo,
            ),
            Command("cancel", "&Cancel Running Jobs", self.progress.cancel, starts_group=True),
            Command("layout", "&Reset Layout", partial(layouts.reset_layout, self)),
            *self.tools.edit_commands(),
            *self.tools.tool_commands(),
            *self.tools.help_commands(),
        ]

    def _build_menus(self) -> None:
        bar, fill = self.menuBar(), self.commands.fill
        file_menu = fill(bar.addMenu("&File"), _ids(self.files.opening_commands()))
        fill(file_menu.addMenu("Open &Large Data in Place"), _ids(self.files.in_place_commands()))
        recent = file_menu.addMenu("Open &Recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        fill(file_menu, [*_ids(self.files.project_commands()), "quit"])
        fill(bar.addMenu("&Edit"), ["undo", "redo", "cancel", *_ids(self.tools.edit_commands())])
        bar.addMenu(self._page_menu)
        view = bar.addMenu("&View")
        view.addMenu(self._go_menu)
        themes, group = view.addMenu("&Theme"), QActionGroup(self)
        for choice in theme.CHOICES:
            action = group.addAction(themes.addAction(choice.title(), partial(_use_theme, choice)))
            action.setCheckable(True)
            action.setChecked(choice == QSettings().value("theme", "system"))
        fill(view, ["layout"])
        fill(bar.addMenu("&Tools"), _ids(self.tools.tool_commands()))
        fill(bar.addMenu("&Help"), _ids(self.tools.help_commands()))

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_projects():
            menu.addAction(str(path).replace("&", "&&"), partial(self.files.open, path))
        if menu.isEmpty():
            menu.addAction("No projects yet").setEnabled(False)

    def _refresh(self) -> None:
        session = self.session
        self.commands.refresh()
        self.commands["connect"].setVisible(bool(session and session.project.data.server))
        self._go_menu.setEnabled(session is not None)
        undo, redo = (
            (session.undo_stack.to_undo, session.undo_stack.to_redo) if session else (None, None)
        )
        self.commands["undo"].setText(f"&Undo {undo.label}" if undo else "&Undo")
        self.commands["redo"].setText(f"&Redo {redo.label}" if redo else "&Redo")
        if session is None:
            self.setWindowTitle("ScoreDesk[*]")
        else:
            name = session.path.name if session.path else session.project.data.name or "Untitled"
            self.setWindowTitle(f"{name}[*] – ScoreDesk")
        self.setWindowModified(session is not None and session.unsaved)


def _ids(commands: list[Command]) -> list[str]:
    return [command.id for command in commands]


def _use_theme(choice: str) -> None:
    QSettings().setValue("theme", choice)
    theme.apply(choice)
