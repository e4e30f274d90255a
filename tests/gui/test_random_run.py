"""A seeded run of random mouse and key actions. With SCOREDESK_FULL_RUNS=1 it makes 5,000."""

import gc
import os
import random
from collections import Counter

import numpy as np
import pandas as pd
import psutil
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QMessageBox,
    QTabBar,
    QWidget,
)

from scoredesk.core.samples import Sample
from scoredesk.gui.pages.order_dialog import OrderDialog
from scoredesk.io.project_file import load_project
from scoredesk.runtime.memory import return_freed_memory, share_one_heap
from tests.gui.analyst import LEFT, NO_KEY
from tests.gui.working import home, refocus  # noqa: F401
from tests.io.runs import FULL_RUNS
from tests.modelling import loans, save_project
from tests.project.test_ordering import employees

PAGES = ["Data", *["Bins"] * 5, "Model", "Model", "Evaluate", "Export"]
TYPED = ["", "0", "1", "3", "0.3", "42.5", "-9", "1e999", "60/20/20", "rent", "1,250", "<b>", "nan"]
KEYS = ["Left", "Right", "Up", "Down", "PageDown", "Delete", "Space", "Return", "Escape", "Tab"]
WORKED = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QTabBar)

if FULL_RUNS:
    share_one_heap()  # as the program does, before any thread starts


class Monkey:
    """It works whatever the page shows, and only sometimes waits for the jobs that it starts."""

    def __init__(self, analyst, seed):
        self.analyst, self.chance = analyst, random.Random(seed)
        self.done = Counter()
        timer = QTimer(analyst.window, interval=5)
        timer.timeout.connect(self.dismiss)
        timer.start()

    def dismiss(self):
        """Answer questions at random, and cancel other dialogs, so that no file is written."""
        if (popup := QApplication.activePopupWidget()) is not None:
            actions = [action for action in popup.actions() if action.isEnabled()]
            popup.close()
            if actions:
                self.chance.choice(actions).trigger()
        elif isinstance(dialog := QApplication.activeModalWidget(), QMessageBox):
            self.chance.choice(dialog.buttons()).click()
        elif isinstance(dialog, OrderDialog):
            dialog.table.select_items(self.chance.sample(dialog.table.levels, 1))
            QTest.keyClick(dialog.table, self.chance.choice([Qt.Key.Key_Space, Qt.Key.Key_Down]))
            self.chance.choice(list(dialog.buttons.values())).click()
            dialog.ok_button.click()
            dialog.close()
        elif dialog is not None:
            dialog.reject()

    def act(self):
        actions = {
            self.turn_page: 6,
            self.drag_on_chart: 22,
            self.work_a_field: 30,
            self.run_a_command: 20,
            self.press_a_key: 8,
            self.undo: 9,
            self.redo: 5,
        }
        before = self.analyst.session.undo_stack.to_undo
        self.chance.choices(list(actions), list(actions.values()))[0]()
        self.dismiss()
        refocus(self.analyst)
        if self.chance.random() < 0.8:
            self.analyst.settle()
        after = self.analyst.session.undo_stack.to_undo
        if after is not None and after is not before:
            self.done[after.label] += 1
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect(0)

    def shown(self, *kinds):
        widgets = self.analyst.page.findChildren(QWidget)
        return [w for w in widgets if isinstance(w, kinds) and w.isVisible() and w.isEnabled()]

    def point(self, widget):
        return QPoint(*(self.chance.randrange(max(n, 1)) for n in widget.size().toTuple()))

    def turn_page(self):
        self.analyst.go_to(self.chance.choice(PAGES))

    def drag_on_chart(self):
        if not (charts := self.shown(QGraphicsView)):
            return self.work_a_field()
        view = self.chance.choice(charts).viewport()
        start, end = self.point(view), self.point(view)
        if self.chance.random() < 0.4:
            return self.analyst.double_click(view, start)
        for _ in range(30 * (self.chance.random() < 0.7)):  # feel for a cut, as a hand does
            QTest.mouseMove(view, start)
            if view.cursor().shape() is not Qt.CursorShape.ArrowCursor:
                break
            start += QPoint(7, 0)
        self.analyst.hold_and_move(view, start, end)
        return QTest.mouseRelease(view, LEFT, NO_KEY, end)

    def work_a_field(self):
        if not (fields := self.shown(*WORKED)):
            return
        field = self.chance.choice(fields)
        if isinstance(field, QComboBox):
            field.setFocus()
            QTest.keyClick(field, self.chance.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        elif isinstance(field, QLineEdit | QAbstractSpinBox):
            searching = isinstance(field, QLineEdit) and field.isClearButtonEnabled()
            self.analyst.type(field, self.chance.choice(["", "", "e"] if searching else TYPED))
        else:
            surface = field.viewport() if isinstance(field, QAbstractItemView) else field
            keys = self.chance.choice([NO_KEY, NO_KEY, Qt.KeyboardModifier.ShiftModifier])
            QTest.mouseClick(surface, LEFT, keys, self.point(surface))

    def run_a_command(self):
        commands = self.analyst.page.commands
        actions = [commands[command.id] for command in self.analyst.page.command_table()]
        if enabled := [action for action in actions if action.isEnabled()]:
            self.chance.choice(enabled).trigger()

    def press_a_key(self):
        key = getattr(Qt.Key, f"Key_{self.chance.choice(KEYS)}")
        QTest.keyClick(QApplication.focusWidget() or self.analyst.window, key)

    def undo(self):
        self.analyst.window.commands["undo"].trigger()

    def redo(self):
        self.analyst.window.commands["redo"].trigger()


def check_counts(session):
    """Each variable's totals, against its training rows counted afresh."""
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
        np.testing.assert_allclose(binning.tally.count, expected, atol=1e-6, err_msg=name)
    return len(checked)


def footprint():
    gc.collect()
    return_freed_memory()  # as the application does every few seconds
    return psutil.Process().memory_info().rss / 2**20, len(QApplication.allWidgets())


def test_random_actions_keep_the_counts_the_file_and_the_memory(analyst, tmp_path):
    frame = loans(1500)
    frame["opened"] = pd.Timestamp("2022-01-01") + pd.to_timedelta(frame.index % 700, "D")
    frame["income"] = np.random.default_rng(1).lognormal(8, 1, len(frame)).round()
    frame["length"] = employees(len(frame))["length"]
    frame.loc[::30, "age"] = -999
    frame.to_csv(tmp_path / "loans.csv", index=False)
    analyst.open(tmp_path / "loans.csv")
    analyst.choose_target("bad")
    analyst.go_to("Bins")
    monkey = Monkey(analyst, int(os.environ.get("SCOREDESK_SEED", 1)))
    steps, checked, footprints = 5000 if FULL_RUNS else 120, 0, []
    for step in range(1, steps + 1):
        monkey.act()
        assert not (tmp_path / "home" / "errors.log").exists(), (step, analyst.window.banner.text)
        checked += check_counts(analyst.session)
        if step % 10 == 0:
            save_project(analyst.project, tmp_path / "copy.scoredesk")
            assert load_project(tmp_path / "copy.scoredesk") == analyst.project
        if step % 100 == 0 and analyst.session.assignment is None:
            analyst.choose_target("bad")  # or most of the run would have nothing to edit
        if step % 500 == 0:
            footprints.append(footprint())
    print(dict(monkey.done), checked, footprints)
    assert checked > steps
    assert sum(monkey.done.values()) > steps / 20
    if FULL_RUNS:  # by half way, every page is built and every kernel loaded
        (memory, widgets), (memory_at_end, widgets_at_end) = footprints[4], footprints[-1]
        assert memory_at_end < memory + 30
        assert widgets_at_end < widgets + 100
