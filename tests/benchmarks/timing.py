"""Timing a job, the same way for us and for a peer."""

import time


def best_time(job, seconds=2.0, most=200, least=3):
    """The least time of repeated runs, after one that warms caches and compiles."""
    job()
    times = []
    while len(times) < least or (sum(times) < seconds and len(times) < most):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
