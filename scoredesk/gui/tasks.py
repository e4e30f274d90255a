"""Jobs that run off the GUI thread. A job takes a snapshot, owns no QObject and returns a value."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

# PySide makes each of its classes on first use, and crashes if two threads do that at once. Jobs
# import the pages, so all that those use is made here first: pyqtgraph touches every common class.
import pyqtgraph  # noqa: F401
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtSvg import QSvgGenerator  # noqa: F401

from scoredesk.core.errors import Cancelled, ScoreDeskError
from scoredesk.io.error_log import log_error
from scoredesk.runtime.parallel import Progress
from scoredesk.runtime.priority import give_way
from scoredesk.runtime.waiting import watched

Result = TypeVar("Result")

# A job that is still waiting says so more often than this.
_SECONDS_TO_FORGET = 0.5


def unexpected(error: BaseException) -> str:
    """Log an error that nobody foresaw, and say what to tell the analyst."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    log = log_error(error)
    cause = f"{type(error).__name__}: {str(error)[:300]}"
    where = "" if log is None else f" The details, without any of your data, are in {log}."
    return f"Something unexpected went wrong ({cause}). Your work is intact.{where}"


def wait_for_threads(seconds: float) -> bool:
    """Wait up to so long for dropped jobs to end, and say whether they have."""
    ours = [thread for thread in threading.enumerate() if thread.name.startswith("scoredesk")]
    deadline = time.monotonic() + seconds
    for thread in ours:
        thread.join(max(deadline - time.monotonic(), 0))
    return not any(thread.is_alive() for thread in ours)


@dataclass(eq=False)
class Task:
    key: str
    title: str
    on_cancel: Callable[[], object] | None
    done: int = 0
    total: int = 0
    cancelled: bool = False
    query_title: str = ""
    _awaited: tuple[str, float] = ("", 0.0)

    def progress(self, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        give_way()
        self.done, self.total = done, total
        if not total:  # as an engine reports each query that it sends
            self.title = self.title or self.query_title

    def wait_for(self, plugin: str) -> None:
        if self.cancelled:
            raise Cancelled
        self._awaited = plugin, time.monotonic()

    @property
    def awaited(self) -> str:
        """The plugin that is holding it up, if any."""
        plugin, when = self._awaited
        return plugin if time.monotonic() - when < _SECONDS_TO_FORGET else ""

    @property
    def visible(self) -> bool:
        return bool(self.title or self.awaited)


@dataclass(frozen=True)
class Stall:
    """A job that an engine's `error` has stopped, or else the analyst. `again` takes it up."""

    error: ScoreDeskError | None
    again: Callable[[], object]


class Tasks(QObject):
    """`changed` follows every start and end; `failed` carries errors that no caller handles.

    `raised` carries every error. A job without a title takes `query_title` if it sends a query.
    """

    changed = Signal()
    failed = Signal(str)
    raised = Signal(object)
    _ended = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: dict[str, Task] = {}
        self.stalled: dict[str, Stall] = {}
        self.query_title = ""
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        key: str,
        title: str,
        job: Callable[[Progress], Result],
        done: Callable[[Result], object],
        failed: Callable[[ScoreDeskError], object] | None = None,
        on_cancel: Callable[[], object] | None = None,
    ) -> None:
        """Run a job, dropping any earlier one with the same key.

        The callbacks run on the GUI thread. With a title, or while it waits for a plugin, the
        status bar shows the job and lets the user cancel it, which calls `on_cancel`.
        """
        self.drop(key)
        task = self.running[key] = Task(key, title, on_cancel, query_title=self.query_title)

        def report(error: ScoreDeskError) -> None:
            self.raised.emit(error)
            if failed is None:
                self.failed.emit(str(error))
            else:
                failed(error)

        def work() -> None:
            ending: Callable[[], Any]
            try:
                with watched(task.wait_for):
                    ending = partial(done, job(task.progress))
            except Cancelled:
                return
            except ScoreDeskError as error:
                ending = partial(report, error)
            except BaseException as error:  # a plugin may call sys.exit
                ending = partial(report, ScoreDeskError(unexpected(error)))
            with suppress(RuntimeError):  # the window has closed
                self._ended.emit(task, ending)

        threading.Thread(target=work, name=f"scoredesk {key}", daemon=True).start()
        self.changed.emit()

    def drop(self, key: str) -> None:
        """Stop a job at its next step, and ignore its result."""
        if key in self.running:
            self.running.pop(key).cancelled = True
            self.changed.emit()
        if self.stalled.pop(key, None):
            self.changed.emit()

    def stall(self, key: str, error: ScoreDeskError | None, again: Callable[[], object]) -> None:
        """Keep a job for `try_again`, until its key is started or dropped."""
        self.stalled[key] = Stall(error, again)
        self.changed.emit()

    def try_again(self) -> None:
        for key in list(self.stalled):
            if stall := self.stalled.pop(key, None):  # an earlier one may have overtaken it
                stall.again()
        self.changed.emit()

    def cancel_visible(self) -> None:
        for task in [task for task in self.running.values() if task.visible]:
            self.drop(task.key)
            if task.on_cancel is not None:
                task.on_cancel()

    def stop_all(self) -> None:
        for key in list(self.running):
            self.drop(key)

    def _deliver(self, task: Task, ending: Callable[[], object]) -> None:
        if self.running.get(task.key) is task:
            del self.running[task.key]
            try:
                ending()
            finally:
                self.changed.emit()
