"""A costly value that is kept for as long as it is asked for under the same key."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Latest(Generic[Value]):
    """Threads that ask at once wait for the first, rather than each find the value."""

    def __init__(self) -> None:
        self._held: tuple[object, Value] | None = None
        self._lock = threading.Lock()

    def get(self, key: object, find: Callable[[], Value]) -> Value:
        with self._lock:
            if self._held is None or self._held[0] != key:
                self._held = key, find()
            return self._held[1]
