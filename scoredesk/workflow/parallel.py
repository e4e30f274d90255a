"""Running one job for many items on all cores, with progress and cancelling."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Called with the steps done and the steps in all. It stops the job by raising `Cancelled`.
Progress: TypeAlias = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    """For callers that do not watch."""


def map_on_cores(
    job: Callable[[Item], Result], items: Sequence[Item], progress: Progress = no_progress
) -> list[Result]:
    """`job` of each item, in order. The kernels release the GIL, so threads are enough."""
    results: list[Result] = []
    progress(0, len(items))
    pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="scoredesk")
    try:
        for result in pool.map(job, items):
            results.append(result)
            progress(len(results), len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
