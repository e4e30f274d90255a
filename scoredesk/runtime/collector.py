"""Collecting garbage on one thread, and without long stalls.

A collection that a worker thread set off would destroy Qt objects there, and crash. A full pass
over a project of 6,000 variables takes 300 ms, so the survivors of a slow pass are frozen, and
a generation that fills quickly is collected early, while that is still cheap.
"""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

_OLDEST, _SLOW_SECONDS, _HEAVY_SECONDS = 2, 0.015, 0.0075

_may_freeze = False
# For each generation, how long the passes took whose survivors have joined it since its own.
_inherited = [0.0] * (_OLDEST + 1)


@contextmanager
def manual_collection(*, own_process: bool) -> Iterator[None]:
    """Meanwhile, garbage is collected only by `collect_if_due`."""
    global _may_freeze
    was_enabled = gc.isenabled()
    # Thawing is all or nothing, and would release what another program has frozen.
    _may_freeze = own_process or not gc.get_freeze_count()
    _inherited[:] = [0.0] * len(_inherited)
    gc.disable()
    try:
        yield
    finally:
        thaw()
        _may_freeze = False
        if was_enabled:
            gc.enable()


def collect_if_due() -> None:
    counts, thresholds = gc.get_count(), gc.get_threshold()
    due = [age for age in range(_OLDEST + 1) if counts[age] > thresholds[age] or _is_heavy(age)]
    if not due:
        return
    age, start = due[-1], time.thread_time()
    gc.collect(age)
    seconds = time.thread_time() - start
    _inherited[: age + 1] = [0.0] * (age + 1)
    if age < _OLDEST:
        _inherited[age + 1] += seconds
    elif _may_freeze and seconds > _SLOW_SECONDS:
        gc.freeze()


def _is_heavy(age: int) -> bool:
    """Python's thresholds count passes, and one of ours may cover any number of objects."""
    return _may_freeze and _inherited[age] > _HEAVY_SECONDS


def thaw() -> None:
    """Let the collector look at frozen objects again, as when their project is closed."""
    if _may_freeze:
        gc.unfreeze()
