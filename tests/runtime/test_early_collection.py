"""The collector goes by how much a generation holds, and not only by a count of passes."""

import gc
from itertools import count
from types import SimpleNamespace

import pytest

from scoredesk.runtime import collector


@pytest.mark.parametrize(
    ("seconds", "frozen_before", "passes"),
    [
        (0.001, False, [0, 0, 0, 0]),
        (0.005, False, [0, 0, 1, 0]),
        (0.01, False, [0, 1, 2, 0]),
        # Where nothing may be frozen, an early full pass would be as long as a late one.
        (0.01, True, [0, 0, 0, 0]),
    ],
)
def test_survivors_of_slow_passes_are_collected_early(monkeypatch, seconds, frozen_before, passes):
    made, clock = [], count(step=seconds)
    monkeypatch.setattr(collector, "time", SimpleNamespace(thread_time=lambda: next(clock)))
    monkeypatch.setattr(gc, "get_count", lambda: (10**6, 0, 0))
    monkeypatch.setattr(gc, "get_freeze_count", lambda: int(frozen_before))
    monkeypatch.setattr(gc, "collect", made.append)
    with collector.manual_collection(own_process=False):
        for _ in passes:
            collector.collect_if_due()
    assert made == passes
