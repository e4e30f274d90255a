"""Collecting garbage on one thread, and without long stalls.

A collection that a worker thread set off would destroy Qt objects there, and crash. A full pass
over a project of 6,000 variables takes 300 ms, so the survivors of a slow pass are frozen.
"""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

_OLDEST, _SLOW_SECONDS = 2, 0.03

_may_freeze = False


@contextmanager
def manual_collection(*, own_process: bool) -> Iterator[None]:
    """Meanwhile, garbage is collected only by `collect_if_due`."""
    global _may_freeze
    was_enabled = gc.isenabled()
    # Thawing is all or nothing, and would release what another program has frozen.
    _may_freeze = own_process or not gc.get_freeze_count()
    gc.disable()
    try:
        yield
    finally:
        thaw()
        _may_freeze = False
        if was_enabled:
            gc.enable()


def collect_if_due() -> None:
    due = zip(gc.get_count(), gc.get_threshold(), strict=True)
    generations = [age for age, (count, threshold) in enumerate(due) if count > threshold]
    if not generations:
        return
    start = time.thread_time()
    gc.collect(generations[-1])
    if _may_freeze and generations[-1] == _OLDEST and time.thread_time() - start > _SLOW_SECONDS:
        gc.freeze()


def thaw() -> None:
    """Let the collector look at frozen objects again, as when their project is closed."""
    if _may_freeze:
        gc.unfreeze()
