"""The Categories tab of the real window, off screen at 1920x1080, from an event to its repaint: one
variable of 5,000 levels in a million rows. Each figure is the median of several, in CPU time of the
window's thread.
"""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.window import FRAME, INSTANT, working


def shops(rows, levels=5000):
    random = np.random.default_rng(0)
    shop = random.integers(0, levels, rows)
    risk = random.normal(0, 0.7, levels)[shop] - 2 + random.logistic(size=rows)
    names = pd.Categorical.from_codes(shop, [f"shop {at}" for at in range(levels)])
    return pd.DataFrame(
        {"shop": names, "age": random.integers(18, 80, rows), "bad": (risk > 0) * 1}
    )


def median_time(acts, between=lambda: None):
    from PySide6.QtWidgets import QApplication

    times = []
    for act in acts:
        start = time.thread_time()
        act()
        for _ in range(3):
            QApplication.processEvents()
        times.append(time.thread_time() - start)
        between()
    return statistics.median(times)


def run(rows=1_000_000):
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest

    from scoredesk.project.state import Role
    from tests.gui.analyst import LEFT, NO_KEY
    from tests.gui.editing import Hands

    with tempfile.TemporaryDirectory() as folder, working() as analyst:
        shops(rows).to_parquet(path := Path(folder) / "shops.parquet")
        analyst.open(path)
        analyst.choose_target("bad")
        analyst.page.changes.assign(["shop"], Role.PREDICTOR)
        analyst.settle()
        hands = Hands(analyst)
        view, show = hands.bench.categories, hands.page.show_variable
        table, bar, surface = view.table, view.table.verticalScrollBar(), view.table.viewport()

        def leave():
            analyst.settle()
            show("age")
            analyst.settle()

        def timed(job, limit, *measured):
            return {"job": job, "limit": limit, "ours": median_time(*measured)}

        hands.show("shop")
        leave()
        yield timed("Show the variable", INSTANT, [lambda: show("shop")] * 5, leave)
        hands.show("shop")
        yield timed("Scroll a step", FRAME, [lambda: bar.setValue(bar.value() + 3)] * 30)
        yield timed("Scroll a page", INSTANT, [lambda: bar.setValue(bar.value() + 99)] * 20)
        typing = [lambda text=text: view.search.setText(text) for text in ("s", "1", "12", "")]
        yield timed("Type in the search", INSTANT, typing * 2)
        sorts = [lambda column=column: table.sort_by(column) for column in (1, 2, 4, 0)]
        yield timed("Sort", INSTANT, sorts * 2)
        largest = max(view.grouping.members, key=len)
        view.grouping.choose(largest)
        yield timed(f"Sort with {len(largest):,} selected", INSTANT, sorts * 2)
        view.grouping.choose(table.source.items[:20])
        table.scrollToTop()
        start = QPoint(80, 30)
        QTest.mousePress(surface, LEFT, NO_KEY, start)
        steps = [
            lambda y=y: QTest.mouseMove(surface, start + QPoint(0, y)) for y in range(20, 200, 5)
        ]
        yield timed("Drag within a bin", FRAME, steps)
        board = view.board
        over = [analyst.cell(board, into, "Bin") for into in board.source.items]
        places = [surface.mapFromGlobal(board.viewport().mapToGlobal(point)) for point in over]
        steps = [lambda place=place: QTest.mouseMove(surface, place) for place in places]
        yield timed("Drag onto another bin, with its preview", FRAME, steps * 2)
        analyst.release(surface, places[1])
        moves = [lambda key=key: QTest.keyClick(table, key) for key in "1212"]
        yield timed("Move 20 levels", INSTANT, moves, analyst.settle)
