"""Collecting garbage without a crash or a stall, and giving back what jobs have freed."""

import ctypes
import gc
import platform
import sys
import time

from PySide6.QtCore import QTimer

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
_OLDEST, _SLOW_SECONDS = 2, 0.03


def share_one_heap() -> None:
    """Call before any thread starts: glibc gives each its own heap, and trims only the first."""
    if _GLIBC is not None:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    if _GLIBC is not None:
        _GLIBC.malloc_trim(0)
    if pool := getattr(sys.modules.get("pyarrow"), "default_memory_pool", None):
        pool().release_unused()


def collect_garbage_on_this_thread() -> QTimer:
    """A collection that a worker thread set off would destroy Qt objects there, and crash."""

    def collect() -> None:
        due = zip(gc.get_count(), gc.get_threshold(), strict=True)
        generations = [age for age, (count, threshold) in enumerate(due) if count > threshold]
        if not generations:
            return
        start = time.thread_time()
        gc.collect(generations[-1])
        # So many survivors are libraries or a wide project, which would slow every later pass.
        if generations[-1] == _OLDEST and time.thread_time() - start > _SLOW_SECONDS:
            gc.freeze()

    gc.disable()
    timer = QTimer(interval=100)
    timer.timeout.connect(collect)
    timer.start()
    return timer
