"""Starting and ending the desktop application."""

import gc
import os
import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from scoredesk.gui import theme
from scoredesk.gui.tasks import unexpected, wait_for_threads
from scoredesk.gui.window import MainWindow


def run_window(path: Path | None) -> int:
    application = QApplication(["scoredesk"])
    application.setOrganizationName("ScoreDesk")
    application.setApplicationName("ScoreDesk")
    theme.apply(str(QSettings().value("theme", "system")))
    application.styleHints().colorSchemeChanged.connect(theme.repaint)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The GUI thread waits this long for the GIL at every callback while a job runs Python code.
    sys.setswitchinterval(0.0005)
    collector = _collect_garbage_on_this_thread()

    window = MainWindow()

    def show_error(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        traceback.print_exception(error)
        window.banner.show_error(unexpected(error))

    sys.excepthook = show_error
    window.show()
    if path is not None:
        window.files.open(path)
    window.tasks.start("warm-up", "", lambda _: _warm_up(), lambda _: gc.freeze())
    status = application.exec()
    collector.stop()
    if not wait_for_threads(0.5):
        # A job that is compiling, or stuck in a plugin, cannot be interrupted. Nothing is unsaved.
        QSettings().sync()
        os._exit(status)
    return status


def _collect_garbage_on_this_thread() -> QTimer:
    """A collection that a worker thread set off would destroy Qt objects there, and crash."""

    def collect() -> None:
        due = zip(gc.get_count(), gc.get_threshold(), strict=True)
        generations = [age for age, (count, threshold) in enumerate(due) if count > threshold]
        if generations:
            gc.collect(generations[-1])

    gc.disable()
    timer = QTimer(interval=200)
    timer.timeout.connect(collect)
    timer.start()
    return timer


def _warm_up() -> None:
    """Import and compile while the analyst is still choosing a file and a target."""
    from scoredesk.workflow.api import bin_variable

    bin_variable([1, 1, 1, 2, 2, 2], [0, 0, 1, 0, 1, 1])
