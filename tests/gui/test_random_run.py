"""Seeded runs of random mouse and key actions. With SCOREDESK_FULL_RUNS=1 each makes 2,500."""

import gc
import os
import shutil

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from scoredesk.core.samples import Sample
from scoredesk.io.project_file import load_project
from scoredesk.runtime.memory import return_freed_memory, share_one_heap
from tests.gui.finished import finished
from tests.gui.monkey import Monkey
from tests.gui.working import home  # noqa: F401
from tests.io.runs import FULL_RUNS
from tests.modelling import save_project

if FULL_RUNS:
    share_one_heap()  # as the program does, before any thread starts


def check_counts(session):
    """Each variable's totals of known outcomes, against its training rows counted afresh."""
    project, frame = session.project, session.dataset.frame
    if session.assignment is None:
        return 0
    rows = session.assignment.rows(Sample.TRAINING)
    weights = None if project.weight is None else frame[project.weight].to_numpy()[rows]
    checked = [name for name in project.predictors if project.variables[name].current]
    for name in checked:
        binning = project.variables[name].current
        places = binning.bins.assign(session.dataset.predictor(project, name))[rows]
        expected = np.bincount(places, weights, binning.bins.size)
        np.testing.assert_allclose(binning.tally.observed.count, expected, atol=1e-6, err_msg=name)
    return len(checked)


def footprint():
    # The widgets of a project that was just closed wait for the event loop to delete them.
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return_freed_memory()  # as the application does every few seconds
    return psutil.Process().memory_info().rss / 2**20, len(QApplication.allWidgets())


def open_afresh(analyst, path):
    analyst.window.show_session(None)
    analyst.open(shutil.copyfile(path, path.with_stem("worked")))


@pytest.mark.parametrize("start", ["a finished project", "a data file"])
def test_random_actions_keep_the_counts_the_file_and_the_memory(
    analyst, tmp_path, monkeypatch, start
):
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)  # no file manager opens
    path = finished(tmp_path)
    if start == "a data file":
        analyst.open(tmp_path / "loans.csv")
        analyst.choose_target("bad")
        analyst.go_to("Bins")
    else:
        open_afresh(analyst, path)
        analyst.go_to("Model")
    monkey = Monkey(analyst, int(os.environ.get("SCOREDESK_SEED", 1)), tmp_path)
    steps, checked, footprints = 2500 if FULL_RUNS else 50, 0, []
    for step in range(1, steps + 1):
        monkey.act()
        assert not (tmp_path / "home" / "errors.log").exists(), (step, analyst.window.banner.text)
        checked += check_counts(analyst.session)
        if step % 10 == 0:
            save_project(analyst.project, tmp_path / "copy.scoredesk")
            assert load_project(tmp_path / "copy.scoredesk") == analyst.project
        if step % 100 == 0 and start == "a finished project":
            open_afresh(analyst, path)  # since random edits soon leave no model to work on
        elif step % 500 == 200:
            analyst.choose_target("home")  # whose classes have a dialog of their own
        elif step % 500 == 300 or (step % 100 == 0 and analyst.session.assignment is None):
            analyst.choose_target("bad")  # or most of the run would have nothing to edit
        if step % 500 == 0:
            footprints.append(footprint())
    print(dict(monkey.done), dict(monkey.reached), checked, footprints)
    assert checked > steps
    assert sum(monkey.done.values()) > steps / 20
    if FULL_RUNS:  # by now, every page is built and every kernel loaded
        (memory, widgets), (memory_at_end, widgets_at_end) = footprints[2], footprints[-1]
        assert memory_at_end < memory + 30
        assert widgets_at_end < widgets + 100
