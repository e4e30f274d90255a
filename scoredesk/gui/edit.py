"""The window, opened from a notebook or a script."""

import gc
import signal
import threading
from collections.abc import Hashable
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scoredesk.api.arguments import (
    AnyTable,
    Location,
    as_path,
    column_name,
    is_location,
    level_names,
    special_codes,
    target_kind,
)
from scoredesk.api.opening import start
from scoredesk.api.project import Project, as_project
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import WeightKind
from scoredesk.gui.shell.system import check_qt_can_start
from scoredesk.io import is_project
from scoredesk.jobs.bin import draw_samples
from scoredesk.jobs.create import SetUp
from scoredesk.plugin_host.registry import installed

if TYPE_CHECKING:
    from scoredesk.gui.session import Session
    from scoredesk.gui.shell.window import MainWindow

_HINT = "Close this window to return the project to Python."
_SECONDS_FOR_JOBS_TO_END = 3


def edit(
    data: AnyTable | Project | Location,
    target: Hashable | None = None,
    event: Any = None,
    *,
    kind: str | None = None,
    weights: Hashable | None = None,
    weight_kind: str | None = None,
    group: Hashable | None = None,
    special: Any = (),
) -> Project:
    """Open the window on data or a project, wait until it is closed, and return the project.

    Interrupting the notebook closes the window too, and loses nothing.

    Parameters
    ----------
    data : a pandas, polars or Arrow table, a Project, or the path of either
        A table is not changed. A project brings its own settings, so takes no other argument.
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
    for_all, own = special_codes(special)
    resumed = isinstance(data, Project) or (is_location(data) and is_project(as_path(data)))
    if resumed:
        given = target, event, kind, weights, weight_kind, group
        if any(one is not None for one in given) or for_all or own:
            raise ScoreDeskError("A project has its own settings: change them in the window.")
        first = as_project(data)
    else:
        wanted = SetUp(
            target=column_name("target", target),
            events=level_names(event),
            kind=target_kind(kind),
            weight=column_name("weights", weights),
            weight_kind=None if weight_kind is None else WeightKind(weight_kind),
            group=column_name("group", group),
            special=for_all,
            own_special=own,
        )
        first = start(data, wanted, {})
    project, dataset = first._on_record, first._dataset
    if project.target is not None and not resumed:
        project = draw_samples(project, dataset)
    check_qt_can_start()

    from PySide6.QtCore import QEvent

    from scoredesk.gui.session import Session
    from scoredesk.gui.shell.application import guarded, new_window, start_application
    from scoredesk.gui.shell.default_limits import default_method
    from scoredesk.gui.tasks import wait_for_threads

    application = start_application()
    if not resumed:
        method = default_method(installed(), project.target.kind if project.target else None)
        project = replace(project, method=method)
    with guarded(new_window()) as window:
        notices = [str(failure) for failure in installed().failures]
        session = Session(project, dataset, installed(), first.path, notices)
        session.file = copy(first.file) or session.file
        _run_until_closed(window, session)
        # With a file, closing has asked whether to save, so what is unsaved was discarded.
        project = (session.saved if session.file else None) or session.project
        # The test sample stays seen, even if the rest of the work was discarded.
        first._unsealing.time = session.project.test_opened or first._unsealing.time
        edited = replace(first, project=project, file=session.file)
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
