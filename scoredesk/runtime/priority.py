"""Letting the window paint before background jobs go on."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT = 0.25

_way_is_clear = threading.Event()
_way_is_clear.set()


@contextmanager
def right_of_way() -> Iterator[None]:
    """Jobs pause at their next step meanwhile.

    Painting a table calls into Python thousands of times, and would queue for the GIL at each.
    """
    nested = not _way_is_clear.is_set()
    _way_is_clear.clear()
    try:
        yield
    finally:
        if not nested:
            _way_is_clear.set()


def give_way() -> None:
    if not _way_is_clear.is_set():
        _way_is_clear.wait(_LONGEST_WAIT)
