"""The Categories tab and the classes of a target, worked by mouse and by keyboard."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from scoredesk.core.ramp import ramp_colour
from scoredesk.gui.pages.bins.levels.grouping import NEW_BIN
from scoredesk.gui.pages.data.classes_dialog import ClassesDialog
from tests.gui.editing import Hands

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
TOWNS = [f"town {number}" for number in range(1, 41)]
RATINGS = ["AAA", "AA", "A", "BBB", "BB", "B"]


class Grouper(Hands):
    def __init__(self, analyst, name):
        super().__init__(analyst)
        self.show(name)
        if name == "town":  # so that the first bin outlasts the loss of two levels
            self.page.editor.move_levels(self.bins.groups[1], 0)
        self.view = self.tab("Categories")
        self.table, self.board = self.view.table, self.view.board

    def level(self, name):
        return self.view.grouping.names.index(name)

    def pick(self, first, *others):
        self.analyst.click_cell(self.table, self.level(first), "Category")
        for name in others:
            self.analyst.click_cell(self.table, self.level(name), "Category", CTRL)

    def listed(self, title="Category"):
        return self.analyst.read(self.table, title)

    def price(self, into):
        text = self.analyst.read(self.board, self.board.source.fields[-1].title)
        return float(text[self.board.source.items.index(into)].replace("−", "-"))

    def on_board(self, into, column="Bin"):
        """A bin's first line, in the board's viewport."""
        cell = self.board.visualRect(
            self.board.indexAt(self.analyst.cell(self.board, into, column))
        )
        return QPoint(cell.center().x(), cell.top() + 8)

    def from_list(self, point, widget):
        return self.table.viewport().mapFromGlobal(widget.mapToGlobal(point))

    @property
    def strength(self):
        return self.variable.binning.tally.strength


def open_towns(analyst, tmp_path, target):
    random = np.random.default_rng(0)
    town, band = random.integers(0, 41, 6000), random.integers(0, 6, 6000)
    loss = town % 5 / 2 + band / 3 + random.normal(size=6000)
    targets = {
        "bad": (loss > 2.5) * 1,
        "loss": loss.round(3),
        "rating": np.array(RATINGS)[np.digitize(loss, [-0.5, 0.5, 1.5, 2.5, 3.5])],
    }
    columns = {
        "town": np.array([*TOWNS, None])[town],
        "band": [f"Band {at + 1}" for at in band],
        "age": random.integers(18, 80, 6000),
    }
    pd.DataFrame(columns | {target: targets[target]}).to_csv(tmp_path / "towns.csv", index=False)
    analyst.open(tmp_path / "towns.csv")
    analyst.choose_target(target)


@pytest.fixture
def towns(analyst, tmp_path):
    open_towns(analyst, tmp_path, "bad")
    return Grouper(analyst, "town")


def test_every_level_is_listed_sorted_and_found(analyst, towns):
    rows = towns.rows().fillna({"town": "(missing)"})
    bad = rows.groupby("town").bad.agg(["size", "sum", "mean"]).loc[towns.listed()]
    woe = np.log((1 - bad["mean"]) / bad["mean"] * rows.bad.mean() / (1 - rows.bad.mean()))
    assert len(bad) == 41
    assert towns.listed("Count") == [f"{count:,}" for count in bad["size"]]
    assert towns.listed("Events") == [f"{count:,}" for count in bad["sum"]]
    assert towns.listed("Rate") == [f"{rate:.1%}" for rate in bad["mean"]]
    assert towns.listed("WoE") == [f"{value:z.3f}" for value in woe]

    towns.pick("town 7")
    analyst.press("Shift+N")
    assert towns.listed() == ["(missing)", *TOWNS]
    header = towns.table.horizontalHeader()
    analyst.click(header.viewport(), QPoint(header.sectionViewportPosition(4) + 15, 8))
    assert bad["mean"][towns.listed()].is_monotonic_increasing
    assert towns.table.selected == [towns.level("town 7")]

    analyst.press("/")
    QTest.keyClicks(QApplication.focusWidget(), "TOWN 1, town 22")
    assert sorted(towns.listed()) == ["town 1", "town 22"]
    assert towns.view.grouping.chosen == []  # what is hidden must not move
    analyst.press("Return")
    analyst.press("G")
    assert sorted(towns.bins.groups[-1]) == ["town 1", "town 22"]
    towns.assert_shows()


@pytest.mark.parametrize("target", ["bad", "loss", "rating"])
def test_a_drag_shows_the_price_that_it_then_costs(analyst, tmp_path, target):
    open_towns(analyst, tmp_path, target)
    towns = Grouper(analyst, "town")
    moved, before, strength = towns.bins.groups[0][:2], analyst.project, towns.strength
    towns.pick(*moved)
    price, surface = towns.price(1), towns.table.viewport()
    start = analyst.cell(towns.table, towns.level(moved[0]), "Category")
    end = towns.from_list(towns.on_board(1), towns.board.viewport())
    analyst.hold_and_move(surface, start, end)
    assert analyst.project is before
    assert towns.view.tag.isVisible()
    assert towns.page.editor.binning.tally.strength == pytest.approx(strength + price, abs=6e-5)
    analyst.press("Esc")
    analyst.release(surface, end)
    assert analyst.project is before
    assert towns.page.editor.binning is towns.variable.binning

    analyst.drag(surface, start, end)
    assert set(moved) < set(towns.bins.groups[1])
    assert towns.strength == pytest.approx(strength + price, abs=6e-5)
    analyst.press("Ctrl+Z")
    assert towns.bins == before.variables["town"].binning.bins


def test_by_keyboard_a_move_is_tried_before_it_is_made(analyst, towns):
    before, first = towns.bins, towns.listed()[:2]
    for key in ("Alt+1", "Alt+6", "Down", "Ctrl+Home", "Shift+Down", "Right", "Right"):
        analyst.press(key)
    assert towns.bins == before
    assert set(first) < set(towns.page.editor.binning.bins.groups[2])
    assert f"{towns.page.editor.binning.tally.strength:.4f}" in towns.view.status.text()
    analyst.press("Shift+C")  # any command gives the trial up
    assert towns.page.editor.binning.bins == before
    analyst.press("Right")
    analyst.press("Return")
    assert set(first) < set(towns.bins.groups[1])
    analyst.press("1")
    assert set(first) < set(towns.bins.groups[0])

    analyst.press("Shift+M")
    menu = QApplication.activePopupWidget()
    assert menu.actions()[0].text() == f"Move to Bin 2\tIV {towns.price(1):+.4f}".replace("-", "−")
    QTest.keyClick(menu, Qt.Key.Key_Down)
    QTest.keyClick(menu, Qt.Key.Key_Return)
    analyst.settle()
    assert set(first) < set(towns.bins.groups[1])

    analyst.press("F2")
    analyst.type(towns.board.findChild(QLineEdit), "North & <b>south")
    assert towns.bins.name(1) == "North & <b>south"
    assert analyst.read(towns.board, "Bin")[1] == "2  North & <b>south"


def test_by_mouse_chips_prices_rows_and_the_chart_all_take_a_move(analyst, towns):
    towns.tool("enlarge")
    board, name = towns.board.viewport(), towns.bins.groups[0][0]
    chip = towns.board.chip_area(towns.level(name)).center()
    analyst.drag(board, chip, towns.on_board(1))
    assert name in towns.bins.groups[1]
    towns.tool("enlarge")

    towns.pick(name, "(missing)")
    steps = len(analyst.project.changes)
    analyst.click(board, towns.on_board(NEW_BIN, "Δ IV"))
    assert towns.bins.groups[-1] == (name,)
    assert towns.bins.missing_bin == towns.bins.regular - 1
    assert len(analyst.project.changes) == steps + 1

    towns.pick(name)
    start = analyst.cell(towns.table, towns.level(name), "Category")
    analyst.drag(towns.table.viewport(), start, towns.from_list(towns.in_bin(0), towns.surface))
    assert name in towns.bins.groups[0]

    neighbour = towns.bins.groups[1][0]
    analyst.cell(towns.table, towns.level(name), "Category")
    end, start = (analyst.cell(towns.table, towns.level(one), "Count") for one in (neighbour, name))
    analyst.drag(towns.table.viewport(), start, end)
    assert name in towns.bins.groups[1]

    analyst.double_click(board, towns.on_board(0))
    analyst.type(towns.board.findChild(QLineEdit), "Safe")
    assert towns.bins.name(0) == "Safe"
    towns.assert_shows()


def test_ordered_levels_go_only_to_a_neighbour(analyst, towns):
    bands = Grouper(analyst, "band")
    before = bands.bins
    bands.pick("Band 1")
    assert analyst.read(bands.board, "Δ IV")[2] == ""
    analyst.press("3")
    assert "only neighbours" in bands.bench.refusal.text
    assert bands.bins == before
    analyst.press("2")
    assert bands.bins.groups[0] == before.groups[0] + before.groups[1]


def test_the_tab_comes_and_goes_with_the_variable_and_can_take_the_charts_room(analyst, towns):
    tabs, height = towns.bench.tabs, towns.table.height()
    towns.tool("enlarge")
    assert not towns.chart.isVisible()
    assert towns.table.height() > height + 150
    towns.show("age")
    assert towns.chart.isVisible()
    assert towns.bench.table.isVisible()
    towns.show("town")
    assert towns.view.isVisible()
    assert tabs.tabRect(tabs.count() - 1).right() < tabs.width()


def test_long_names_wrap_and_leave_room_for_the_limits(analyst, sample_path):
    analyst.open(sample_path)
    analyst.choose_target("creditability")
    history = Grouper(analyst, "credit_history")
    table = history.table
    table.repaint()
    longest = history.listed().index(max(history.listed(), key=len))
    assert table.rowHeight(longest) >= 2 * table.fontMetrics().height()
    assert table.columnWidth(len(table.source.fields) - 1) >= 80
    assert table.horizontalHeader().length() == table.viewport().width()


def test_classes_are_ordered_and_merged_in_one_step_each(analyst, tmp_path):
    open_towns(analyst, tmp_path, "rating")
    form = analyst.page.target
    analyst.click(form.classes.use_evident)
    assert analyst.session.assignment.outcome.classes == tuple(RATINGS)

    analyst.click(form.classes.edit_button)
    dialog = analyst.window.findChild(ClassesDialog)
    analyst.click_cell(dialog.table, "AAA", "Class")
    analyst.click_cell(dialog.table, "A", "Class", CTRL)
    analyst.click(dialog.buttons["merge"])
    assert "only neighbours" in dialog.problem.text
    analyst.click_cell(dialog.table, "BB", "Class")
    analyst.click_cell(dialog.table, "B", "Class", SHIFT)
    analyst.click(dialog.buttons["merge"])
    analyst.type_in_cell(dialog.table, "BB to B", "Class", "Junk")
    assert dialog.isVisible()
    analyst.click(dialog.ok_button)
    assert analyst.session.assignment.outcome.classes == (*RATINGS[:4], "Junk")
    assert "Junk merges BB, B" in analyst.project.changes[-1].after

    towns = Grouper(analyst, "town")
    assert towns.pixels(ramp_colour(1)) > 100
    rows = towns.rows().fillna({"town": "(missing)"})
    notch = rows.rating.map(RATINGS.index).clip(upper=4).add(1).groupby(rows.town).mean()
    assert towns.listed("Notch") == [f"{value:.2f}" for value in notch[towns.listed()]]
    analyst.choose(towns.view.measure, "Share of Junk")
    junk = rows.rating.isin(["BB", "B"]).groupby(rows.town).mean()
    assert towns.listed("% Junk") == [f"{value:.1%}" for value in junk[towns.listed()]]

    for _ in ("regroup", "set classes"):
        analyst.press("Ctrl+Z")
    assert analyst.session.assignment.outcome.classes == tuple(RATINGS)
    assert towns.view.measure.currentText() == "Mean notch"


def test_classes_are_merged_by_keyboard(analyst, tmp_path):
    open_towns(analyst, tmp_path, "rating")
    analyst.page.commands["classes"].trigger()
    dialog = analyst.window.findChild(ClassesDialog)
    dialog.activateWindow()
    analyst.wait_until(dialog.isActiveWindow)
    for key in ("Alt+Down", "Shift+Down", "Alt+M"):
        analyst.press(key)
    assert dialog.table.levels[:2] == ["AA", "AAA to A"]
    QTest.keyClick(dialog.table, Qt.Key.Key_Return)
    assert dialog.problem.text == ""
    analyst.settle()
    assert analyst.session.assignment.outcome.classes == ("AA", "AAA to A", *RATINGS[3:])


def test_a_change_of_aim_repaints_all_that_it_changes(analyst, tmp_path):
    open_towns(analyst, tmp_path, "bad")
    hands = Grouper(analyst, "town")
    hands.pick(hands.listed()[0])
    for _ in range(3):
        analyst.press("Right")
        analyst.settle()
        painted = analyst.window.screen().grabWindow(analyst.window.winId()).toImage()
        analyst.window.repaint()
        whole = analyst.window.screen().grabWindow(analyst.window.winId()).toImage()
        assert hands.view.grouping.aim is not None
        assert painted == whole
