"""The window, opened from a notebook or a script."""

import gc
import signal
import threading
from collections.abc import Hashable
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from scoredesk.api.edited import NO_FILE, EditedProject, on_frame, with_rows
from scoredesk.api.saved import SavedProject
from scoredesk.core.codes import as_codes
from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.shell.system import check_qt_can_start
from scoredesk.plugin_host.registry import installed

if TYPE_CHECKING:
    from scoredesk.gui.session import Session
    from scoredesk.gui.shell.window import MainWindow

_HINT = "Close this window to return the project to Python."
_SECONDS_FOR_JOBS_TO_END = 3


def edit(
    data: pd.DataFrame | SavedProject,
    target: Hashable | None = None,
    event: Any = None,
    *,
    kind: str | None = None,
    weights: Hashable | None = None,
    weight_kind: str | None = None,
    group: Hashable | None = None,
    special: Any = (),
) -> EditedProject:
    """Open the window on a DataFrame, wait until it is closed, and return the edited project.

    Interrupting the notebook closes the window too, and loses nothing.

    Parameters
    ----------
    data : DataFrame, or a project from `edit` or `open_project`
        The frame is not changed. A project brings its own settings, so takes no other argument.
    target : column name, optional
        Without it, choose one on the Data page. The rows are split 80/20, as for a file.
    event, kind, special
        As for `bin_variable`.
    weights : column name, optional
    weight_kind : {"sampling", "counts"}, default "sampling"
        Whether a weight of 7 is one row that stands for 7, or 7 rows.
    group : column name, optional
        Rows that share its value, such as one customer's, stay in one sample and one fold.

    Examples
    --------
    >>> import scoredesk as sd
    >>> project = sd.edit(loans, target="bad")  # doctest: +SKIP
    >>> project.bins["age"].woe(loans["age"])  # doctest: +SKIP
    """
    if threading.current_thread() is not threading.main_thread():
        raise ScoreDeskError("Qt opens a window only from the main thread.")
    if isinstance(data, SavedProject):
        given = target, event, kind, weights, weight_kind, group
        if any(one is not None for one in given) or as_codes(special):
            raise ScoreDeskError("A project has its own settings: change them in the window.")
        start = with_rows(data)
    else:
        start = on_frame(data, target, event, kind, weights, special, weight_kind, group)
    check_qt_can_start()

    from PySide6.QtCore import QEvent

    from scoredesk.gui.session import Session
    from scoredesk.gui.shell.application import guarded, new_window, start_application
    from scoredesk.gui.shell.default_limits import default_method
    from scoredesk.gui.tasks import wait_for_threads

    application, project = start_application(), start.project
    if not isinstance(data, SavedProject):
        method = default_method(installed(), project.target.kind if project.target else None)
        project = replace(project, method=method)
    with guarded(new_window()) as window:
        path = None if start.path == NO_FILE else start.path
        notices = [str(failure) for failure in installed().failures]
        session = Session(project, start.dataset, installed(), path, notices)
        session.file = copy(start.file) or session.file
        _run_until_closed(window, session)
        # With a file, closing has asked whether to save, so what is unsaved was discarded.
        project = (session.saved if session.file else None) or session.project
        edited = EditedProject(session.path or NO_FILE, project, start.dataset, file=session.file)
        window.show_session(None)
        window.deleteLater()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        application.processEvents()
        del window, session
        gc.collect()  # here, and not later on some worker thread, which must not free Qt objects
    wait_for_threads(_SECONDS_FOR_JOBS_TO_END)
    return edited


def _run_until_closed(window: "MainWindow", session: "Session") -> None:
    from PySide6.QtCore import QEventLoop, QTimer

    def hand_back() -> None:
        """The caller gets the work, so there is nothing to ask about."""
        if window.workspace is not None and window.session is session and session.file is None:
            window.workspace.current.finish_typing()
            session.mark_saved(session.project, None)

    loop = QEventLoop()
    window.closing.connect(hand_back)
    window.closed.connect(loop.quit)
    window.show_session(session)
    window.banner.show_notice(_HINT)
    window.show()
    window.raise_()
    window.activateWindow()
    before = signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window, window.close))
    try:
        loop.exec()
    finally:
        signal.signal(signal.SIGINT, before)
