"""A value that is computed in the background, and again only when its inputs change."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from scoredesk.core.errors import ScoreDeskError
from scoredesk.engines.engine import EngineError
from scoredesk.gui.tasks import Tasks
from scoredesk.runtime.parallel import Progress

Value = TypeVar("Value")


class Computed(Generic[Value]):
    """`inputs` must hold all that the value depends on, and nothing else. A result that arrives
    for other inputs than the present ones is dropped. `ended` follows each job that is not.

    `value` is None while it is sought, or if that failed, and then `problem` says why. `last` is
    the latest value whatever its inputs, for a view that must not flicker. The values of the
    last `kept` inputs are remembered, so that going back to a variable, or an undo, costs nothing.

    A job that an engine fails is `stalled`: the window names the cause once, for all such jobs.
    """

    def __init__(
        self, tasks: Tasks, key: str, ended: Callable[[], object], title: str = "", kept: int = 0
    ) -> None:
        self._tasks, self._key, self._ended, self.title = tasks, key, ended, title
        self._known: deque[tuple[object, Value]] = deque(maxlen=kept)
        self.inputs: object = None
        self.value: Value | None = None
        self.last: Value | None = None
        self.problem, self.cancelled = "", False

    @property
    def waiting(self) -> bool:
        return self._key in self._tasks.running

    @property
    def stalled(self) -> bool:
        return self._key in self._tasks.stalled

    def want(self, inputs: object, job: Callable[[Progress], Value]) -> Value | None:
        """The value for these inputs if it is at hand. Otherwise the job starts, unless it has."""
        if inputs != self.inputs:
            known = next((value for key, value in self._known if key == inputs), None)
            if known is None:
                self.run(inputs, job)
            else:
                self._reset(inputs)
                self.value = self.last = known
        return self.value

    def run(self, inputs: object, job: Callable[[Progress], Value]) -> None:
        """Compute it afresh, whatever is known."""
        self._reset(inputs)
        again = partial(self.run, inputs, job)
        failed, cancel = partial(self._failed, again), partial(self._cancel, again)
        self._tasks.start(self._key, self.title, job, self._done, failed, cancel)

    def drop(self) -> None:
        """Stop, and let go of the value. Whatever failed is tried again when next wanted."""
        self._reset(None)
        self.last = None

    def tell_problem(self) -> None:
        """In the window's banner, for a value that has no place of its own to say so."""
        if self.problem and not self.stalled:
            self._tasks.failed.emit(self.problem)

    def _reset(self, inputs: object) -> None:
        self.inputs, self.value, self.problem, self.cancelled = inputs, None, "", False
        self._tasks.drop(self._key)

    def _done(self, value: Value) -> None:
        self._known.append((self.inputs, value))
        self.value = self.last = value
        self._ended()

    def _failed(self, again: Callable[[], object], error: ScoreDeskError) -> None:
        self.problem = str(error)
        if isinstance(error, EngineError):
            self.problem = "The rows could not be counted."
            self._tasks.stall(self._key, error, again)
        self._ended()

    def _cancel(self, again: Callable[[], object]) -> None:
        self.problem, self.cancelled = "Cancelled.", True
        self._tasks.stall(self._key, None, again)
        self._ended()
