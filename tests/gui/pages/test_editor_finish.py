"""What must stay readable in a small window, and typed cuts between ordered levels."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTabBar

from scoredesk.gui.pages.bins.levels.forest import placed_ticks
from scoredesk.gui.pages.model.card import CardTab
from scoredesk.gui.plots.scale import Spacing
from scoredesk.gui.widgets.aligned import writer_for
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.classes import order_classes
from scoredesk.sdk import Column, Style
from tests.gui.editing import Hands
from tests.gui.legible import assert_chart_is_legible, cut_short

GRADES = [f"{letter}{step}" for letter in "ABCDEFG" for step in range(1, 6)]
LONG = "NumberOfTime30-59DaysPastDueNotWorse"


def opened(analyst, tmp_path, target):
    random = np.random.default_rng(0)
    risk, noise = random.normal(size=(2, 4000))
    jobs = np.array([f"Employed in trade number {at}" for at in range(12)])
    columns = {
        "sub_grade": np.array(GRADES)[(np.abs(risk + 1) * 11).astype(int).clip(max=34)],
        LONG: random.poisson(np.exp(noise - 1)),
        "job": jobs[np.digitize(noise - risk, np.linspace(-2, 2, 11))],
        "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, 4000), "D"),
        **{f"AnotherBureauRatio{at}": random.normal(size=4000).round(3) for at in range(20)},
        "ratio": (risk + random.normal(size=4000)).round(3),
        "y": target(risk + noise + random.logistic(size=4000)),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "book.csv", index=False)
    analyst.open(tmp_path / "book.csv")
    analyst.choose_target("y")
    return Hands(analyst)


@pytest.fixture
def hands(analyst, tmp_path):
    return opened(analyst, tmp_path, lambda risk: (risk > 1.5).astype(int))


def type_level(analyst, key, text):
    analyst.press(key)
    dialog = QApplication.activeModalWidget()
    QTest.keyClicks(dialog.level, text)
    QTest.keyClick(dialog.level, Qt.Key.Key_Return)
    still_open = QApplication.activeModalWidget()
    problem = dialog.problem.text if still_open else ""
    if still_open:
        dialog.reject()
    analyst.window.activateWindow()
    analyst.wait_until(analyst.window.isActiveWindow)
    return problem


def test_cuts_between_ordered_levels_are_typed(analyst, hands):
    def starts():
        return [group[0] for group in hands.bins.groups[1:]]

    hands.show("sub_grade")
    hands.chart.setFocus()
    before = starts()
    assert not {"G3", "G4", "A2"} & {*before}
    assert type_level(analyst, "A", "g4") == ""
    assert starts() == sorted([*before, "G4"])
    type_level(analyst, "T", "G3")
    assert starts() == sorted([*before, "G3"])
    type_level(analyst, "T", "A2")  # past every other cut
    assert starts() == ["A2", *before]
    assert "comes first" in type_level(analyst, "T", "A1")
    assert "no level 'H9'" in type_level(analyst, "A", "H9")
    assert sum(hands.bins.groups, ()) == tuple(GRADES)
    analyst.press("Ctrl+Z")
    assert starts() == sorted([*before, "G3"])


@pytest.mark.parametrize("spacing", [Spacing.RANK, Spacing.BIN])
def test_crowded_levels_keep_their_names(analyst, hands, spacing):
    analyst.window.resize(1366, 768)
    hands.show("sub_grade")
    hands.page.editor.set_spacing(spacing)
    analyst.settle()
    assert_chart_is_legible(hands)


def test_long_names_are_whole_in_the_list_the_log_and_the_card(analyst, hands):
    listed = hands.page.variables.table
    assert (cut_short(listed), listed.horizontalScrollBar().maximum()) == ([], 0)
    analyst.window.resize(1366, 768)
    hands.show("sub_grade")
    hands.page.editor.add_cuts([33.0])
    assert cut_short(hands.tab("Changes").table) == []
    page = analyst.go_to("Model")
    analyst.press("F5")
    tabs = next(bar for bar in page.findChildren(QTabBar) if bar.isVisible())
    titles = [tabs.tabText(at) for at in range(tabs.count())]
    analyst.click(tabs, tabs.tabRect(titles.index(CardTab.title)).center())
    card = page.findChild(CardTab).table
    assert LONG in analyst.read(card, "Variable")
    assert cut_short(card) == []
    card.scrollToBottom()
    assert cut_short(card) == []


def test_the_narrowest_scale_beside_the_levels_has_two_ticks(analyst, shared_data):
    analyst.open(shared_data / "german_credit.csv")
    analyst.choose_target("creditability")
    hands = Hands(analyst)
    for name in ("purpose", "property", "credit_history", "housing"):
        hands.show(name)
        figures = hands.bench.categories.grouping.figures
        assert len(placed_ticks(hands.page.fontMetrics(), QRect(0, 0, 72, 20), figures)) > 1


def test_ten_classes_fit_the_bin_table(analyst, tmp_path):
    ratings = np.array(["AAA", "AA", "A", "BBB", "BB", "B", "CCC", "CC", "C", "D"])
    analyst.window.resize(1366, 768)
    hands = opened(analyst, tmp_path, lambda risk: ratings[np.digitize(risk, np.arange(-4, 5))])
    ordered = order_classes(analyst.project, analyst.session.dataset.frame, ratings.tolist())
    analyst.session.commit("order classes", ordered)
    analyst.settle()
    hands.show("ratio")
    table = hands.bench.table
    assert (cut_short(table), table.horizontalScrollBar().maximum()) == ([], 0)
    rows = hands.rows()
    first = rows["y"][rows["ratio"] < hands.bins.cuts[0]]
    assert analyst.read(table, "BBB")[0] == f"{(first == 'BBB').mean():.0%}"


def test_a_row_is_tall_only_while_it_holds_a_long_name(analyst):
    table, fields = TableView("Names"), [Field("Name", str)]
    table.fitting.wrap(0)
    table.resize(150, 200)
    for names in ([LONG, "age"], ["age", LONG]):
        table.show_rows(fields, names)
        table.grab()
        assert table.rowHeight(names.index("age")) < table.rowHeight(names.index(LONG))


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ([0.93, 0.9212, np.nan], ["0.9300", "0.9212", "–"]),
        ([950.25, 1200.0, 48000.0], ["950", "1,200", "48,000"]),
        ([0.004, 5000.0, 6000.0], ["0.004", "5,000", "6,000"]),
    ],
)
def test_amounts_line_up(values, written):
    column = Column("mean", "Mean", np.array(values), Style.AMOUNT)
    assert [*map(writer_for(column), values)] == written


def test_a_long_name_wraps_beside_a_narrow_column_at_the_edge(analyst, shared_data):
    analyst.window.resize(1366, 768)
    analyst.open(shared_data / "german_credit.csv")
    analyst.choose_target("creditability")
    hands = Hands(analyst)
    hands.show("status_of_existing_checking_account")
    assert_chart_is_legible(hands)
    editor, metrics = hands.page.editor, QFontMetrics(hands.chart.layer.font)
    for cut, box in zip(editor.cuts, hands.chart.layer.handles.values(), strict=True):
        assert box.width() > metrics.horizontalAdvance(editor.cut_name(cut))


def test_counts_and_shares_keep_apart_on_the_axis_of_a_low_chart(analyst, shared_data):
    analyst.window.resize(1366, 768)
    analyst.open(shared_data / "corporate_rating.csv")
    analyst.choose_target("Rating")
    hands = Hands(analyst)
    for name in ("Sector", "debtRatio"):
        hands.show(name)
        hands.chart.setFixedHeight(150)
        analyst.settle()
        hands.page.editor.announce()
        heights = [height for height, _ in hands.chart.getAxis("left")._tickLevels[0]]
        above = next(
            at for at, height in enumerate(heights) if height > hands.chart.layer.bands.bars_top
        )
        gap = (heights[above] - heights[above - 1]) * hands.chart.box.height()
        assert gap >= hands.chart.fontMetrics().ascent()
