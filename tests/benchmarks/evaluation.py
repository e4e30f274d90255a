"""Judging a million rows, and dragging the threshold over them in the window."""

import os

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from tests.benchmarks.timing import best_time

ROWS = 1_000_000
FRAME_SECONDS = 0.016


def run() -> list[dict]:
    random = np.random.default_rng(0)
    risk = 1 / (1 + np.exp(2 - random.normal(size=ROWS)))
    bad = (random.random(ROWS) < risk).astype(np.int64)
    weights = random.uniform(0.5, 2, ROWS)
    rows = [
        {
            "job": f"All classification metrics and curves, 1,000,000 {kind}rows",
            "ours": best_time(lambda w=w: sd.evaluate(bad, risk, weights=w).charts),
            "peer": "scikit-learn roc_auc_score",
            "peer_seconds": best_time(lambda w=w: roc_auc_score(bad, risk, sample_weight=w)),
            "target": 5,
        }
        for kind, w in (("", None), ("weighted ", weights))
    ]
    frame = pd.DataFrame({"bad": bad, "risk": risk})
    frame["other"] = (risk + random.random(ROWS)) / 2
    return rows + [
        {
            "job": f"One step of a threshold drag, repainted, 1,000,000 rows, {what}",
            "ours": _drag(frame, names),
            "limit": FRAME_SECONDS,
        }
        for what, names in (("one model", ["risk"]), ("two models", ["risk", "other"]))
    ]


def _drag(frame, names):
    """From the mouse event to the repainted window, at 1920x1080 with six charts showing."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from scoredesk.data.dataset import Dataset
    from scoredesk.data.set_up import new_project
    from scoredesk.gui.session import Session
    from scoredesk.gui.shell.window import MainWindow
    from scoredesk.gui.widgets import theme
    from scoredesk.plugin_host.registry import installed
    from scoredesk.project.state import DataSource
    from tests.gui.analyst import LEFT, Analyst

    application = QApplication.instance() or QApplication([])
    theme.apply("light")
    window = MainWindow()
    window.resize(1920, 1080)
    window.show()
    project = new_project(frame, DataSource(None, "", len(frame)))
    window.show_session(Session(project, Dataset(frame), installed()))
    analyst = Analyst(window)
    page = analyst.go_to("Evaluate")
    analyst.choose(page.sources.actual_box, "bad")
    for name in names:
        analyst.tick(page.sources.table, name, "Column")
    view = page.charts.cards[0].view
    places = [view.point_at(x, 0.7) for x in np.linspace(0.1, 0.9, 40)]
    QTest.mousePress(view.viewport(), LEFT, pos=places[-1])
    seen = set()

    def sweep():
        for place in places:
            QTest.mouseMove(view.viewport(), place)
            # A chart is told of its changes in one round of events, and painted in the next.
            for _ in range(3):
                application.processEvents()
            seen.add(page.headline.threshold.text())

    seconds = best_time(sweep) / len(places)
    assert len(seen) == len(places), "the drag did not move the threshold at each step"
    QTest.mouseRelease(view.viewport(), LEFT)
    window.show_session(None)
    window.close()
    return seconds
