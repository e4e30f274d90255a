"""Jobs pause while the window's thread has the right of way, but never for good."""

import subprocess
import sys
import threading

from scoredesk.runtime import priority

# In a process of its own, since an audit hook cannot be removed.
COMPILING = """
import sys
from scoredesk.runtime import warming
pauses = []
warming.give_way = lambda: pauses.append(1)
warming.let_compiling_give_way()
sys.audit("before")
print(len(pauses))
with warming.compiling():
    import numba
print(len(pauses))
"""


def test_a_job_pauses_until_the_way_is_clear(monkeypatch):
    monkeypatch.setattr(priority, "_LONGEST_WAIT", 600)
    job = threading.Thread(target=priority.give_way, daemon=True)
    with priority.right_of_way():
        with priority.right_of_way():
            job.start()
        job.join(0.05)
        assert job.is_alive()
    job.join(60)
    assert not job.is_alive()


def test_a_job_that_the_window_waits_for_pauses_only_once():
    job = threading.Thread(target=lambda: [priority.give_way() for _ in range(1000)], daemon=True)
    with priority.right_of_way():
        job.start()
        job.join(60)
        assert not job.is_alive()


def test_only_the_compiling_thread_pauses_inside_numba():
    done = subprocess.run([sys.executable, "-c", COMPILING], check=True, capture_output=True)
    before, after = map(int, done.stdout.split())
    assert before == 0
    assert after > 100
