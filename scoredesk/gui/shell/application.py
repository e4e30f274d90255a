"""Starting and ending the desktop application."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.resources import files
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.shell.window import MainWindow
from scoredesk.gui.tasks import unexpected, wait_for_threads
from scoredesk.gui.widgets import theme
from scoredesk.io import is_project
from scoredesk.runtime.collector import collect_if_due, manual_collection
from scoredesk.runtime.memory import return_freed_memory, share_one_heap
from scoredesk.runtime.priority import quick_switching
from scoredesk.runtime.stopping import clear_up
from scoredesk.runtime.warming import compiling, let_compiling_give_way


def run_window(path: Path | None) -> int:
    """The program: a window, on `path` if given, until the analyst quits."""
    share_one_heap()
    let_compiling_give_way()
    application = start_application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with guarded(new_window(), own_process=True) as window:
        window.show()
        QTimer.singleShot(0, window, partial(_begin, window, path))
        status = application.exec()
    if not wait_for_threads(0.5):
        # A job that is compiling cannot be interrupted. Nothing is unsaved.
        clear_up()
        QSettings().sync()
        os._exit(status)
    return status


def _begin(window: MainWindow, path: Path | None) -> None:
    # Opening a project offers that project's unsaved work by itself.
    recovering = not (path and is_project(path)) and window.files.opener.offer_recovery()
    if path is not None and not recovering:
        window.files.open(path)


def start_application() -> QApplication:
    """The Qt application, named and themed. One that exists already is reused."""
    existing = QApplication.instance()
    application = existing if isinstance(existing, QApplication) else QApplication(["scoredesk"])
    if application.organizationName() != "ScoreDesk":
        application.setOrganizationName("ScoreDesk")
        application.setApplicationName("ScoreDesk")
        application.setWindowIcon(QIcon(str(files("scoredesk_resources") / "icons/scoredesk.svg")))
        theme.apply(str(QSettings().value("theme", "system")))
        application.styleHints().colorSchemeChanged.connect(theme.repaint)
    return application


def new_window() -> MainWindow:
    """A main window, not yet shown, that is warming up in the background."""
    window = MainWindow()
    window.tasks.start("warm-up", "", lambda _: _warm_up(), lambda _: None)
    return window


@contextmanager
def guarded(window: MainWindow, *, own_process: bool = False) -> Iterator[MainWindow]:
    """Set the interpreter up for as long as `window` runs, and put it back afterwards.

    Unexpected errors go to the window's banner, and garbage is collected on this thread only.
    """

    def show_error(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        window.banner.show_error(error if isinstance(error, ScoreDeskError) else unexpected(error))

    collector, trimmer = QTimer(interval=50), QTimer(interval=10_000)
    collector.timeout.connect(collect_if_due)
    trimmer.timeout.connect(partial(_trim, window))
    with quick_switching(), manual_collection(own_process=own_process):
        hook, sys.excepthook = sys.excepthook, show_error
        collector.start()
        trimmer.start()
        try:
            yield window
        finally:
            collector.stop()
            trimmer.stop()
            sys.excepthook = hook


def _trim(window: MainWindow) -> None:
    window.tasks.start("trim", "", lambda _: return_freed_memory(), lambda _: None)


def _warm_up() -> None:
    """Import and compile while the analyst is still choosing a file and a target."""
    from scoredesk.api.binning import bin_variable
    from scoredesk.gui.pages.page import PageId
    from scoredesk.gui.shell.page_list import PAGES, import_pages

    with compiling():
        import_pages(PageId.DATA, PageId.BINS)
        bin_variable([1, 1, 1, 2, 2, 2], [0, 0, 1, 0, 1, 1])
    import_pages(*PAGES)
