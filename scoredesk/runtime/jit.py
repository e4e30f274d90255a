"""The one way in which kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba on first use, cached on disk and free of the GIL.

    The cache lies beside the source or, if that is read-only, in the user's cache folder. It
    misses edits in other files, so keep a kernel and its helpers in one file.
    """
    # No `parallel`, which can abort when two threads call in, and no `fastmath`, which hides NaN.
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    if compiled is not function:  # as it is under NUMBA_DISABLE_JIT
        with suppress(RuntimeError):  # nowhere to write: compile at each start rather than fail
            compiled.enable_caching()
    return cast(Function, compiled)
