"""Letting the window's thread go before background jobs.

While a job runs Python code, each call from Qt into Python queues for the GIL. That took 5 ms at
Python's own switch interval and 0.2 ms at ours, which is still 0.2 s for every thousand calls.
"""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT = 0.25
# Windows waits in whole milliseconds. It takes less for no wait, and the waiting thread then spins.
_SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0001

_way_is_clear = threading.Event()
_way_is_clear.set()
_lapses_at = 0.0


@contextmanager
def quick_switching() -> Iterator[None]:
    before = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        # Python keeps whole microseconds and rounds down, so `before` itself could lose one.
        sys.setswitchinterval(before + 5e-7)


@contextmanager
def right_of_way() -> Iterator[None]:
    """Jobs pause at their next step meanwhile.

    Painting a table calls into Python thousands of times, and would queue for the GIL at each.
    The right soon lapses, since a job may have paused with a lock that this thread needs.
    """
    global _lapses_at
    nested = not _way_is_clear.is_set()
    _lapses_at = time.monotonic() + _LONGEST_WAIT
    _way_is_clear.clear()
    try:
        yield
    finally:
        if not nested:
            _way_is_clear.set()


def give_way() -> None:
    if not _way_is_clear.is_set():
        _way_is_clear.wait(_lapses_at - time.monotonic())
