"""How a job says what it is waiting for, and learns that nobody wants its result any more."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

# Called now and then with words such as "the binner 'mine'". It ends the wait by raising.
Watcher: TypeAlias = Callable[[str], None]

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(by: Watcher = lambda _: None) -> Iterator[None]:
    """Meanwhile, this job runs each outside plugin in a process of its own, so it can stop it."""
    token = watcher.set(by)
    try:
        yield
    finally:
        watcher.reset(token)
