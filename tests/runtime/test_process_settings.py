"""ScoreDesk leaves another program's process as it found it."""

import csv
import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest

from scoredesk.runtime import collector
from scoredesk.runtime.csv_limit import long_csv_cells
from scoredesk.runtime.priority import quick_switching

# A new interpreter, so that what importing does is seen too.
NOTEBOOK = """
import sys
from pathlib import Path

import sklearn.base  # which sets some environment variables of its own
from tests.runtime.process import process_settings

before = process_settings()

def unchanged(after):
    now = process_settings()
    assert now == before, f"{after} changed {[key for key in now if now[key] != before[key]]}"

import scoredesk as sd
from tests.modelling import loans, saved

unchanged("importing")
folder, frame = Path(sys.argv[1]), loans(600)
x, y = frame.drop(columns="bad"), frame["bad"]
path = saved(folder, frame, with_model=False)
calls = [
    "sd.read_table(folder / 'data.csv')",
    "sd.bin_variable(x['age'], y)",
    "sd.bin_frame(frame, 'bad')",
    "sd.evaluate(y, -x['age'])",
    "project = sd.open_project(path).fit()",
    "project.score(frame)",
    "project.export(folder / 'card.html')",
    "project.export(folder / 'card.sql')",
    "project.save()",
    "sd.ScorecardClassifier().fit(x, y).predict_proba(x)",
]
for call in calls:
    exec(call)
    unchanged(call)
"""


def test_no_call_of_the_api_changes_the_process(tmp_path):
    command = [sys.executable, "-c", NOTEBOOK, tmp_path]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_shared_setting_lasts_until_the_last_job_ends():
    usual = csv.field_size_limit(1000)
    first, second = long_csv_cells(), long_csv_cells()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert list(csv.reader(["x" * 2000])) == [["x" * 2000]]
    assert csv.field_size_limit(usual) == 1000


@pytest.mark.parametrize("microseconds", [5000, 1001, 249, 3])
def test_the_switch_interval_comes_back_exactly(microseconds):
    with quick_switching():
        sys.setswitchinterval((microseconds + 0.5) / 1e6)
        before = sys.getswitchinterval()
        with quick_switching():
            # Windows drops the part of a millisecond, so one microsecond less is no wait at all.
            assert round(sys.getswitchinterval() * 1e6) == (1000 if os.name == "nt" else 100)
        assert sys.getswitchinterval() == before


@pytest.mark.parametrize("frozen_before", [False, True])
def test_the_collector_thaws_only_what_it_froze(monkeypatch, frozen_before):
    monkeypatch.setattr(collector, "_SLOW_SECONDS", -1)
    monkeypatch.setattr(gc, "get_count", lambda: (10**6,) * 3)
    monkeypatch.setattr(gc, "get_threshold", lambda: (1,) * 3)
    (gc.freeze if frozen_before else gc.unfreeze)()
    try:
        with collector.manual_collection(own_process=False):
            collector.collect_if_due()
            assert gc.get_freeze_count()
            assert not gc.isenabled()
        assert (gc.get_freeze_count() > 0, gc.isenabled()) == (frozen_before, True)
    finally:
        gc.unfreeze()
