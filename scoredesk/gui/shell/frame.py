"""The main window without its menus: what the menus and dialogs work on."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from scoredesk.gui.tasks import Tasks
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.layout import column
from scoredesk.gui.widgets.progress import TaskProgress
from scoredesk.gui.widgets.theme import style_window
from scoredesk.runtime.collector import thaw
from scoredesk.runtime.priority import right_of_way

if TYPE_CHECKING:  # these need pandas, which the window does not wait for
    from scoredesk.gui.session import Session
    from scoredesk.gui.shell.workspace import Workspace


class Frame(QMainWindow):
    """A banner, the open project's pages and a status bar. A subclass supplies `commands`."""

    # Another project is open, or the open one has changed.
    session_changed = Signal()
    plugins_changed = Signal()
    commands: Actions

    def __init__(self) -> None:
        super().__init__()
        style_window(self)
        self.workspace: Workspace | None = None
        self.tasks = Tasks(self)
        self.banner = Banner(closable=True)
        self.progress = TaskProgress()
        self._stack = QStackedWidget()
        self._page_menu, self._go_menu = QMenu(self.menuBar()), QMenu("&Go to", self.menuBar())
        self._page_menu.menuAction().setVisible(False)
        central = QWidget()
        central.setLayout(column(self.banner, self._stack, spacing=0))
        self.setCentralWidget(central)
        self.statusBar().addPermanentWidget(self.progress)
        self.statusBar().setSizeGripEnabled(False)
        self._watch(self.tasks)

    @property
    def session(self) -> "Session | None":
        return self.workspace.session if self.workspace else None

    @right_of_way()
    def show_session(self, session: "Session | None") -> None:
        """Replace the open project, without asking."""
        if self.workspace is not None:
            self.workspace.session.tasks.stop_all()
            self.progress.forget(self.workspace.session.tasks)
            self._stack.removeWidget(self.workspace)
            self.workspace.deleteLater()
            thaw()  # or the collector would never look at the old project's rows again
        self.workspace = None
        self.banner.hide()
        self.statusBar().clearMessage()
        self._page_menu.menuAction().setVisible(False)
        self._go_menu.clear()
        if session is not None:
            from scoredesk.gui.shell import default_limits
            from scoredesk.gui.shell.workspace import Workspace

            if default_limits.start_with_defaults(session):
                self.say(default_limits.IN_USE)
            self.workspace = Workspace(session, self.commands, self._page_menu, self._go_menu)
            self._stack.setCurrentIndex(self._stack.addWidget(self.workspace))
            self.workspace.current.setFocus()
            session.changed.connect(self.session_changed)
            session.said.connect(self.say)
            self.plugins_changed.connect(session.changed)
            self._watch(session.tasks)
        self.session_changed.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() is not QEvent.Type.UpdateRequest:
            return super().event(event)
        with right_of_way():  # all that has changed in the window is painted now
            return super().event(event)

    def say(self, message: str) -> None:
        self.statusBar().showMessage(message, 8000)

    def _watch(self, tasks: Tasks) -> None:
        tasks.failed.connect(self.banner.show_error)
        self.progress.watch(tasks)
