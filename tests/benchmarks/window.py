"""The real window, off screen at 1920x1080, from an event to its repaint: a million rows of 10
variables with a date, and 16,000 rows of 6,000. A drag is the 90th percentile of its steps, and the
other actions the worst of several. A stall is the longest that a 2 ms timer waited during the job.
Each page and tab is timed at its first showing, and a page's tabs by the worst of them.

Many figures lie near their limits, and fall on either side as the machine's speed varies. Replacing
an open project misses by most: the garbage collector then makes one full pass, which is what frees
the old project's rows.
"""

import os
import statistics
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.wide import wide_frame

FRAME, INSTANT = 0.016, 0.1


def tall_frame(rows=1_000_000):
    random = np.random.default_rng(0)
    causes = random.normal(size=(10, rows))
    risk = np.linspace(0.6, 0.1, 10) @ causes - 2.2 + random.logistic(size=rows)
    columns = {
        f"x{at}": np.exp(9 + cause).round(2) if at % 2 else cause for at, cause in enumerate(causes)
    }
    columns["x9"] = pd.Series(np.digitize(causes[9], np.linspace(-2, 2, 19))).map("L{}".format)
    sub_grades = np.array([letter + digit for letter in "ABCDEFG" for digit in "12345"])
    columns["x8"] = sub_grades[np.digitize(causes[8], np.linspace(-2, 2, 34))]
    opened = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1400, rows), "D")
    return pd.DataFrame(columns).assign(opened=opened, bad=(risk > 0).astype(int))


@contextmanager
def working():
    """A window at 1920x1080, set up as the program sets it up."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from scoredesk.gui.shell import application
    from tests.gui.analyst import Analyst

    application.start_application()
    with application.guarded(application.new_window()) as window:
        window.resize(1920, 1080)
        window.show()
        analyst = Analyst(window)
        analyst.settle()
        yield analyst
        window.show_session(None)
        window.close()


def repainted(act):
    from PySide6.QtWidgets import QApplication

    start = time.perf_counter()
    act()
    for _ in range(3):  # a chart is told of its changes in one round, and painted in the next
        QApplication.processEvents()
    return time.perf_counter() - start


def longest_stall(analyst, act):
    """The longest that a 2 ms timer was kept waiting, until every job had ended."""
    from PySide6.QtCore import QTimer

    ticks, timer = [time.perf_counter()], QTimer(interval=2)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    act()
    analyst.settle()
    analyst.wait_until(lambda: not analyst.window.files.autosave.tasks.running)
    timer.stop()
    return max(later - earlier for earlier, later in pairwise([*ticks, time.perf_counter()]))


def worst_tab(analyst):
    """The longest stall in turning to each of the page's other tabs."""
    from PySide6.QtWidgets import QTabBar

    return max(
        longest_stall(analyst, partial(analyst.click, bar, bar.tabRect(at).center()))
        for bar in analyst.page.findChildren(QTabBar)
        for at in range(bar.count())
        if bar.isVisible() and bar.isTabVisible(at) and at != bar.currentIndex()
    )


def monitor(analyst, path):
    """The project's own file stands in for a later one."""
    project = analyst.project
    watched = replace(project.monitoring, files=(str(path),))
    analyst.session.commit("add files", replace(project, monitoring=watched))
    analyst.wait_until(lambda: analyst.page.work.last or analyst.page.work.problem)
    assert not analyst.page.work.problem, analyst.page.work.problem


def key(keys):
    from PySide6.QtGui import QKeySequence
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    combination = QKeySequence(keys)[0]
    QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())


def drag(hands):
    from PySide6.QtTest import QTest

    from tests.gui.analyst import LEFT

    start, end = hands.on_cut(2), hands.in_bin(3)
    QTest.mousePress(hands.surface, LEFT, pos=start)
    seen, times = set(), []
    for step in [*range(1, 11), *range(9, -1, -1)] * 3 + [10]:
        place = start + (end - start) * (step / 10)
        times.append(repainted(lambda at=place: QTest.mouseMove(hands.surface, at)))
        seen.add(hands.page.editor.cuts)
    assert len(seen) > (3 if hands.bins.numeric else 1), "the drag did not move the cut"
    hands.analyst.release(hands.surface, end)
    return statistics.quantiles(times, n=10)[-1]


def measure(analyst, path, size):
    from tests.gui.editing import Hands

    stalls = {"opening": longest_stall(analyst, lambda: analyst.open(path))}
    stalls["binning"] = longest_stall(analyst, lambda: analyst.choose_target("bad"))
    stalls["the Bins page"] = longest_stall(analyst, lambda: analyst.go_to("Bins"))
    hands = Hands(analyst)
    binned = {n: analyst.project.variables[n].binning.bins for n in hands.page.variables.names}
    for what, name in (
        ("between levels", next((n for n, bins in binned.items() if bins.ordered), None)),
        ("between numbers", next(n for n, bins in binned.items() if bins.cuts[3:])),
    ):
        if name is None:
            continue
        hands.show(name)
        hands.chart.setFocus()
        for _ in range(hands.bench.spacing.count()):
            analyst.press("Shift+W")
            axis = hands.bench.spacing.currentText().lower()
            yield f"Drag a cut {what}, {axis}, {size}", drag(hands), FRAME
            analyst.press("Ctrl+Z")
    stalls["evidence"] = longest_stall(analyst, lambda: [analyst.press(each) for each in "ILB"])
    yield f"Drag a cut with every layer on, {size}", drag(hands), FRAME

    def worst(*keys):
        times = []
        for each in keys * 3:
            times.append(repainted(lambda each=each: key(each)))
            analyst.settle()
        return max(times)

    yield f"Undo, {size}", worst("Ctrl+Z", "Ctrl+Y"), INSTANT

    def switch():
        before = hands.chart.layer.picture.binning
        key("PgDown")
        analyst.wait_until(lambda: hands.chart.layer.picture.binning is not before)

    times = []
    for _ in range(5):
        times.append(repainted(switch))
        analyst.settle()
    yield f"Switch to a variable not yet seen, {size}", max(times), INSTANT
    hands.page.variables.table.setFocus()
    yield f"Select all variables, {size}", worst("Ctrl+A"), INSTANT
    yield f"Mark them all reviewed, {size}", worst("V"), INSTANT
    stalls["the gallery"] = longest_stall(analyst, lambda: [analyst.press("Ctrl+G") for _ in "12"])
    stalls["the Bins page's tabs"] = worst_tab(analyst)
    saved = path.with_suffix(".scoredesk")
    stalls["saving"] = longest_stall(analyst, lambda: analyst.window.files.save_to(saved))
    stalls["fitting"] = longest_stall(
        analyst, lambda: analyst.go_to("Model").commands["fit"].trigger()
    )
    stalls["the Model page's tabs"] = worst_tab(analyst)
    for page in ("Evaluate", "Export", "Data", "Monitor"):
        stalls[f"the {page} page"] = longest_stall(analyst, partial(analyst.go_to, page))
        if page in ("Evaluate", "Data"):
            stalls[f"the {page} page's tabs"] = worst_tab(analyst)
    stalls["monitoring"] = longest_stall(analyst, partial(monitor, analyst, path))
    stalls["the Monitor page's tabs"] = worst_tab(analyst)
    analyst.window.files.save_to(saved)
    analyst.settle()
    stalls["replacing the project"] = longest_stall(analyst, partial(analyst.open, saved))
    for job, seconds in stalls.items():
        yield f"Longest stall, {size}: {job}", seconds, INSTANT


def run():
    for size, make in (("1,000,000 rows", tall_frame), ("6,000 variables", wide_frame)):
        with tempfile.TemporaryDirectory() as folder, working() as analyst:
            path = Path(folder, "loans.parquet")
            make().to_parquet(path)
            for job, seconds, limit in measure(analyst, path, size):
                yield {"job": job, "ours": seconds, "limit": limit}
