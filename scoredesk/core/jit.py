"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba on first use, cached on disk and free of the GIL.

    The cache misses edits in other files, so keep a kernel and its helpers in one file.
    """
    # No `parallel`, which can abort when two threads call in, and no `fastmath`, which hides NaN.
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
