"""A question that is answered in the background, and asked again only when its inputs change."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from scoredesk.gui.session import Session
from scoredesk.runtime.parallel import Progress

Answer = TypeVar("Answer")


class Inquiry(Generic[Answer]):
    """`answer` is None while it is sought, or if it failed, and then `problem` says why.

    The last few answers are kept, so that going back to a variable, or an undo, costs nothing.
    """

    def __init__(
        self,
        session: Session,
        name: str,
        told: Callable[[], object],
        title: str = "",
        kept: int = 16,
    ) -> None:
        self._tasks, self._name, self._told, self._title = session.tasks, name, told, title
        self._known: deque[tuple[object, Answer]] = deque(maxlen=kept)
        self._inputs: object = None
        self.answer: Answer | None = None
        self.problem = ""

    def ask(self, inputs: object, job: Callable[[Progress], Answer]) -> Answer | None:
        if inputs != self._inputs:
            self.drop()
            self._inputs = inputs
            self.answer = next((answer for key, answer in self._known if key == inputs), None)
            if self.answer is None:
                cancelled = partial(self._failed, "Cancelled.")
                self._tasks.start(self._name, self._title, job, self._done, self._failed, cancelled)
        return self.answer

    @property
    def waiting(self) -> bool:
        return self._name in self._tasks.running

    def drop(self) -> None:
        self._tasks.drop(self._name)
        self._inputs, self.answer, self.problem = None, None, ""

    def _done(self, answer: Answer) -> None:
        self._known.append((self._inputs, answer))
        self.answer = answer
        self._told()

    def _failed(self, error: object) -> None:
        self.problem = str(error)
        self._told()
