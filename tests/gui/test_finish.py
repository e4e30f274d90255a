"""Long names and tiny cuts on every page, and what the themes and headings must keep apart."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTabBar

from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.table import TableView
from tests.gui.editing import Hands
from tests.gui.legible import assert_chart_is_legible, cut_short

LATE, TINY = "NumberOfTime30-59DaysPastDueNotWorse", "RevolvingUtilizationOfUnsecuredLines"


@pytest.fixture
def hands(analyst, tmp_path):
    random = np.random.default_rng(0)
    risk, noise = random.normal(size=(2, 4000))
    jobs = np.array(["Self-employed", "Permanent employee", "Agency worker", "Retired"])
    columns = {
        LATE: random.poisson(np.exp(risk - 1.5)),
        TINY: (0.000123 * np.exp(0.7 * risk + noise)).round(9),
        "job": jobs[np.digitize(risk - noise, [-1, 0, 1])],
        "grade": np.array([*"ABCD"])[np.digitize(risk + noise, [-1, 0, 1])],
        "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, 4000), "D"),
        "bad": (1.3 * risk + random.logistic(size=4000) > 2).astype(int),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "long.csv", index=False)
    analyst.open(tmp_path / "long.csv")
    analyst.choose_target("bad")
    return Hands(analyst)


def tables_in_sight(page):
    return [table for table in page.findChildren(TableView) if table.isVisible()]


def test_the_bins_page_fits_the_smallest_window_with_every_label_whole(analyst, hands):
    for name in (TINY, LATE, "job", "grade"):
        hands.show(name)
        hands.tab("Bins")
        assert_chart_is_legible(hands)
        assert [cell for table in tables_in_sight(hands.page) for cell in cut_short(table)] == []
        assert hands.page.variables.table.horizontalScrollBar().maximum() == 0
        assert hands.bench.tabs.width() >= hands.bench.tabs.sizeHint().width()
        assert analyst.window.width() == 1280


def test_names_are_whole_on_the_other_pages(analyst, hands):
    analyst.window.resize(1920, 1080)
    analyst.go_to("Model")
    analyst.press("F5")
    read = 0
    for title in ("Data", "Model", "Evaluate"):
        page = analyst.go_to(title)
        tabs = next((bar for bar in page.findChildren(QTabBar) if bar.isVisible()), None)
        for at in range(tabs.count() if tabs else 1):
            if tabs:
                analyst.click(tabs, tabs.tabRect(at).center())
            for table in tables_in_sight(page):
                read += 1
                assert [cell for cell in cut_short(table) if cell in (LATE, TINY)] == [], title
    assert read >= 10


def test_a_column_that_the_analyst_has_dragged_keeps_its_width(analyst, hands):
    table = analyst.go_to("Data").columns
    header, width = table.horizontalHeader(), table.columnWidth(0)
    analyst.drag(header.viewport(), QPoint(width - 1, 8), QPoint(width - 121, 8))
    analyst.window.resize(1500, 800)
    analyst.settle()
    assert table.columnWidth(0) == width - 120


def test_over_time_names_its_bins_and_no_two_psis_share_a_heading(analyst, hands):
    hands.show(LATE)
    tab = hands.tab("Over time")
    assert [series.name for series in tab.chart.chart.series][:2] == hands.bins.labels[:2]
    listed = {field.title for field in hands.page.variables.table.source.fields}
    periods = {field.title for field in tab.table.source.fields}
    assert ("Drift" in listed, "Period PSI" in periods, listed & periods) == (True, True, set())


@pytest.mark.parametrize("look", ["light", "dark"])
def test_a_ticked_box_stands_out(analyst, hands, look):
    theme.apply(look)
    hands.show("grade")
    image = hands.bench.ordered.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint32)
    # The box is 14 pixels square, and its tick covers a part of it.
    assert 80 < (pixels == QColor(theme.colours().accent).rgb()).sum() < 170
