"""Running one job for many items on all cores, with progress and cancelling."""

import math
import os
import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from itertools import count
from typing import TypeAlias, TypeVar

from scoredesk.runtime.priority import give_way

Item = TypeVar("Item")
Result = TypeVar("Result")

# Called with the steps done and the steps in all. It stops the job by raising `Cancelled`.
Progress: TypeAlias = Callable[[int, int], None]

_SECONDS_BETWEEN_LOOKS = 0.05
# On fewer rows NumPy frees the GIL so briefly that threads only get in each other's way.
_FEW_ROWS = 8192


def no_progress(done: int, total: int) -> None:
    """For callers that do not watch."""


def open_ended(progress: Progress) -> Callable[[], None]:
    """For the last two thirds of a job, whose passes nobody can count beforehand.

    Each call covers a share of what is left.
    """
    passes = count(1)
    return lambda: progress(round(100 - 66 * 0.97 ** next(passes) - 0.6), 100)


def map_columns(
    job: Callable[[Item], Result],
    items: Sequence[Item],
    rows: int,
    progress: Progress = no_progress,
) -> list[Result]:
    """`map_on_cores`, for a job that passes over a column of so many `rows` and runs no plugin."""
    if rows >= _FEW_ROWS:
        return map_on_cores(job, items, progress)
    results: list[Result] = []
    next_look = -math.inf
    for item in items:
        if time.monotonic() >= next_look:
            progress(len(results), len(items))
            next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        give_way()
        results.append(job(item))
    progress(len(results), len(items))
    return results


def map_on_cores(
    job: Callable[[Item], Result], items: Sequence[Item], progress: Progress = no_progress
) -> list[Result]:
    """`job` of each item, in order. The kernels release the GIL, so threads are enough.

    Cancelling waits for no job. An executor would, at the latest on exit, for a plugin that never
    returns: so these are daemon threads.
    """
    results: dict[int, Result] = {}
    waiting = list(enumerate(items))[::-1]
    endings: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()

    def work() -> None:
        try:
            while True:
                try:
                    index, item = waiting.pop()
                except IndexError:
                    break
                give_way()
                results[index] = job(item)
        except BaseException as error:
            endings.put(error)
        else:
            endings.put(None)

    progress(0, len(items))
    working = min(os.cpu_count() or 1, len(items))
    for _ in range(working):
        run = copy_context().run  # which holds the job's watcher
        threading.Thread(target=run, args=(work,), name="scoredesk worker", daemon=True).start()
    try:
        while working:
            with suppress(queue.Empty):
                if (error := endings.get(timeout=_SECONDS_BETWEEN_LOOKS)) is not None:
                    raise error
                working -= 1
            progress(len(results), len(items))
    finally:
        waiting.clear()
    return [results[index] for index in range(len(items))]
