"""What must be cleared up when a signal ends the program, since Python then does none of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_duties: list[Callable[[], object]] = []


def on_stop(duty: Callable[[], object]) -> None:
    _duties.append(duty)


@contextmanager
def if_stopped(duty: Callable[[], object]) -> Iterator[None]:
    on_stop(duty)
    try:
        yield
    finally:
        _duties.remove(duty)


def clear_up() -> None:
    """The latest first, so that a query has stopped before its files go."""
    for duty in _duties[::-1]:
        with suppress(Exception):
            duty()
