"""Getting on with small jobs while the kernels compile, which takes seconds on a first run.

With an empty cache, the sample's bins are drawn 2.5 s after the start. Without this it takes 11 s.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from scoredesk.runtime.priority import give_way

Function = TypeVar("Function", bound=Callable[..., Any])

# About as many values as the interpreter searches in a tenth of a second.
_SMALL = 2000

_compiling: set[int] = set()


@contextmanager
def compiling() -> Iterator[None]:
    """Marks the thread that is compiling the kernels ahead of need."""
    _compiling.add(threading.get_ident())
    try:
        yield
    finally:
        _compiling.discard(threading.get_ident())


def let_compiling_give_way() -> None:
    """numba has no steps of ours at which to pause, but it raises audit events all the time.

    This cannot be undone, so it is never done in another program's process.
    """

    def pause(event: str, arguments: object) -> None:
        if _compiling and threading.get_ident() in _compiling:
            give_way()

    sys.addaudithook(pause)


def without_waiting(kernel: Function, size: int) -> Function:
    """The kernel or, for a small job while another thread compiles it, its source interpreted."""
    if not _compiling or threading.get_ident() in _compiling or size > _SMALL:
        return kernel
    return kernel if getattr(kernel, "signatures", True) else cast(Function, _interpreted(kernel))


@cache
def _interpreted(kernel: Any) -> Callable[..., Any]:
    """A twin whose helpers are interpreted too, and which divides by zero as quietly."""
    scope = dict(kernel.py_func.__globals__)
    for name, value in scope.items():
        if isinstance(value, type(kernel)):
            scope[name] = FunctionType(value.py_func.__code__, scope)
    twin: Callable[..., Any] = scope[kernel.__name__]
    return np.errstate(all="ignore")(twin)
