"""The program as a process: killed at random moments, and quitting in the middle of a job.

With SCOREDESK_FULL_RUNS=1 it is killed 100 times.
"""

import os
import random
import subprocess
import sys
import time

import pytest

from scoredesk.gui.pages.page import PageId
from scoredesk.io.project_file import load_project
from tests.conftest import ROOT
from tests.gui.finished import finished
from tests.gui.killed import edit_number
from tests.gui.working import home  # noqa: F401
from tests.io.runs import FULL_RUNS
from tests.modelling import loans

# `scoredesk FILE`, which quits as soon as a job with the given key is running.
QUITTING = """
import sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from scoredesk.cli import main
from scoredesk.gui.shell.application import start_application
from scoredesk.runtime.stopping import on_stop

on_stop(lambda: print("cleared up", flush=True))

def step():
    window = next(w for w in QApplication.topLevelWidgets() if hasattr(w, "files"))
    session, key = window.session, sys.argv[2]
    if session is not None and key == "stuck" and key not in session.tasks.running:
        session.tasks.start(key, "Stuck", lambda _: time.sleep(600), print)
    elif key in window.tasks.running or (session is not None and key in session.tasks.running):
        print("quit during", key, session and session.project.data.rows, flush=True)
        window.close()

timer = QTimer(start_application(), interval=0)
timer.timeout.connect(step)
timer.start()
sys.exit(main([sys.argv[1]]))
"""


@pytest.fixture
def environment(tmp_path):
    return os.environ | {"XDG_CONFIG_HOME": str(tmp_path / "settings")}


def entries(journal):
    lines = journal.read_text().split("\n")[:-1] if journal.exists() else []
    return [(int(line.split()[0]), float(line.split()[1])) for line in lines]


def test_a_kill_loses_at_most_two_seconds(tmp_path, environment):
    path, chance = finished(tmp_path, 900), random.Random(6)
    recoverable, worst = 0, 0.0
    for turn in range(100 if FULL_RUNS else 2):
        # Every other run never saves, so that the autosave alone has its work.
        save_every, journal = turn % 2 * chance.choice([1, 3, 20]), tmp_path / f"{turn}.txt"
        command = [sys.executable, "-m", "tests.gui.killed", path, journal, str(save_every)]
        command.append(list(PageId)[turn // 2 % len(PageId)])
        with subprocess.Popen(command, cwd=ROOT, env=environment) as program:
            try:
                deadline = time.monotonic() + 120
                while not entries(journal):
                    assert (program.poll(), time.monotonic() < deadline) == (None, True)
                    time.sleep(0.01)
                time.sleep(chance.uniform(0, 1) if save_every else chance.uniform(2.2, 3))
                assert program.poll() is None
            finally:
                killed_at = time.time()
                program.kill()
        done = entries(journal)
        assert done[0][0] == recoverable
        in_file = edit_number(load_project(path))
        copies = list(tmp_path.glob("home/recovery/*/work.scoredesk"))
        assert len(copies) <= 1
        recoverable = edit_number(load_project(copies[0])) if copies else in_file
        lost = [killed_at - when for number, when in done if number > recoverable]
        worst = max(worst, *lost, 0)
        assert worst <= 2
    assert not (tmp_path / "home" / "errors.log").exists()
    print(f"Of {recoverable} edits, the most that a kill lost was {worst:.2f} s of work.")


def test_importing_the_pages_in_a_job_makes_no_qt_class():
    """Doing so while the window made one too crashed the program at its start, now and then."""
    program = """
import sys
import scoredesk.gui.tasks

def made():
    qt = {name: module for name, module in sys.modules.items() if name.startswith("PySide6.Qt")}
    return {(name, member) for name, module in qt.items() for member in vars(module)}

before = made()
from scoredesk.gui.shell.page_list import PAGES, import_pages
import_pages(*PAGES)
import scoredesk.gui.shell.open_tasks
print(sorted(made() - before))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize("job", ["open", "profiles", "stuck"])
def test_quitting_during_a_job_exits_cleanly(tmp_path, environment, job):
    loans(50_000).to_csv(tmp_path / "loans.csv", index=False)
    command = [sys.executable, "-c", QUITTING, tmp_path / "loans.csv", job]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert ended.stdout.startswith(f"quit during {job} {None if job == 'open' else 50_000}")
    if job == "stuck":  # Python then does none of its own clearing up
        assert ended.stdout.endswith("cleared up\n")
    complaints = [line for line in ended.stderr.splitlines() if "This plugin does not" not in line]
    assert (ended.returncode, complaints) == (0, [])
    assert not (tmp_path / "home" / "errors.log").exists()
