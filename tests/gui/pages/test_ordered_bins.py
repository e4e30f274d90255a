"""Ordered categories, likely special codes and leaks on the Bins page."""

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scoredesk.core.samples import Split
from scoredesk.gui.pages.bins.workbench import TABS
from scoredesk.project.settings import set_pins
from scoredesk.project.state import ColumnType
from tests.gui.editing import Hands
from tests.modelling import loans, saved
from tests.project.test_ordering import YEARS, employees


@pytest.fixture
def hands(analyst, tmp_path):
    analyst.open(saved(tmp_path, employees(), with_model=False, split=Split(validation=0.2)))
    hands = Hands(analyst)
    hands.show("length")
    return hands


def in_the_dialog(work):
    def run():
        dialog = QApplication.activeModalWidget()
        try:
            work(dialog)
        finally:
            dialog.close()

    QTimer.singleShot(0, run)


def test_levels_show_in_order_and_only_neighbours_merge(analyst, hands):
    assert tuple(bar.name for bar in hands.chart.strip.bars if bar.levels) == YEARS
    before = hands.bins
    analyst.drag(hands.surface, hands.on_bar(YEARS[0]), hands.on_bar(YEARS[-1]))
    assert hands.bins == before
    assert "only neighbours" in hands.bench.refusal.text
    analyst.drag(hands.surface, hands.on_bar(before.groups[1][0]), hands.in_bin(0))
    assert hands.bins.groups[0] == (*before.groups[0], before.groups[1][0])
    analyst.double_click(hands.surface, hands.on_bar(YEARS[0]))
    assert hands.bins.groups[0] == YEARS[:1]
    assert sum(hands.bins.groups, ()) == YEARS


def test_a_pin_holds_through_edits_and_a_trend(analyst, hands):
    start = hands.bins.groups[1][0]
    analyst.press("]")
    analyst.press("P")
    assert hands.variable.pins == (YEARS.index(start),)
    assert analyst.project.changes[-1].after == f"pinned {start}"
    analyst.press("Del")
    assert f"The cut at {start} is pinned" in hands.bench.refusal.text
    analyst.choose(hands.panel.form.trend, "Descending")
    analyst.type(hands.panel.form.max_bins, "2")
    assert [group[0] for group in hands.bins.groups] == [YEARS[0], start]
    assert hands.bench.facts.text().endswith("1 pinned · rate falls, WoE rises")


def test_every_layer_and_tab_works(analyst, hands):
    hands.chart.setFocus()
    for key in "ILB":
        analyst.press(key)
    overlay, borders = hands.chart.layer.picture.overlay, hands.chart.strip.borders
    regular = hands.bins.regular
    assert np.isfinite([overlay.limits[0][:regular], overlay.validation[0, :regular]]).all()
    assert set(borders) <= set(overlay.resampled.round(9)) <= set(range(1, len(YEARS)))
    hands.hover(hands.on_cut(0))
    assert f"of resamples cut near {hands.bins.groups[1][0]}" in hands.bench.legend.read_out
    for title in list(TABS)[1:4]:
        tab = hands.tab(title)
        assert (tab.message.text(), len(tab.table.source.items) > 1) == ("", True)


def test_the_order_is_edited_by_mouse_and_keys(analyst, hands):
    def work(dialog):
        table = dialog.table
        assert table.levels == ["ash", "elm", "fir", "oak"]
        start, end = (analyst.cell(table, town, "Level") for town in ("oak", "ash"))
        analyst.drag(table.viewport(), start, end)
        analyst.click(dialog.buttons["down"])
        for key in (Qt.Key.Key_Down, Qt.Key.Key_Space):
            QTest.keyClick(table, key)
        assert analyst.read(table, "Place") == ["1", "2", "outside", "3"]
        QTest.keyClick(table, Qt.Key.Key_Return)

    hands.show("town")
    assert not hands.panel.form.trend.isEnabled()
    in_the_dialog(work)
    hands.tick(hands.bench.ordered)
    assert hands.variable.order == ("ash", "oak", "fir")
    assert (hands.bins.special, hands.panel.form.trend.isEnabled()) == (("elm",), True)
    assert analyst.project.changes[-1].after == "order ash, oak, fir"
    analyst.press("Ctrl+Z")
    in_the_dialog(lambda dialog: dialog.reject())
    hands.tick(hands.bench.ordered)
    assert (hands.variable.type, hands.bench.ordered.isChecked()) == (ColumnType.CATEGORY, False)


def test_hand_made_groups_survive_a_switch_to_unordered(analyst, hands):
    analyst.press("]")
    analyst.press("Del")
    made = hands.bins.groups
    hands.tick(hands.bench.ordered)
    assert (hands.bins.ordered, hands.bins.special) == (False, ())
    assert hands.bins.groups[: len(made)] == made


def test_likely_codes_are_set_apart_with_one_click(analyst, tmp_path):
    frame = loans()
    frame.loc[::9, "age"], frame.loc[::20, "debt"] = -999, 999
    analyst.open(saved(tmp_path, frame, with_model=False))
    hands = Hands(analyst)
    hands.show("age")
    offer = hands.bench.offer
    assert offer.text == "-999 looks like a special code."
    analyst.click(offer.here)
    assert (hands.bins.special, offer.text) == ((-999,), "")
    assert analyst.project.special_for("debt") == ()
    analyst.press("Ctrl+Z")
    analyst.click(offer.everywhere)
    assert [analyst.project.special_for(name) for name in ("age", "debt")] == [(-999,), (999,)]


def test_a_thin_bin_shows_the_woe_used_beside_the_one_observed(analyst, tmp_path):
    frame = loans().astype({"age": float})
    frame.loc[frame.index[frame["bad"] == 0][:25], "age"] = np.nan
    analyst.open(saved(tmp_path, frame, with_model=False))
    hands = Hands(analyst)
    hands.show("age")
    table, blanks = hands.bench.table, hands.bins.missing_bin
    observed, used = (float(analyst.read(table, title)[blanks]) for title in ("WoE", "WoE used"))
    assert not any(analyst.read(table, "WoE used")[:blanks])
    assert 0 < used < observed / 2
    assert "Non-events" not in [field.title for field in table.source.fields]
    assert "nearer to neutral" in table.source.fields[-1].tip(blanks)
    drawn = hands.chart.layer.picture.overlay.used
    assert drawn[blanks] == pytest.approx(used, abs=1e-4)
    assert np.isnan(drawn[:blanks]).all()


def test_the_label_follows_a_valley_merged_into_a_slope(analyst, tmp_path):
    frame = loans(6000)
    risk = np.select([frame["age"] < 40, frame["age"] < 65], [0.6, 0.1], 0.35)
    frame["bad"] = (np.random.default_rng(0).random(6000) < risk).astype(int)
    analyst.open(saved(tmp_path, frame, with_model=False))
    hands = Hands(analyst)
    hands.show("age")
    assert hands.bench.facts.text().endswith("rate dips, WoE peaks")
    while hands.bins.cuts[-1] > 40:
        analyst.click(hands.surface, hands.on_cut(len(hands.bins.cuts) - 1))
        analyst.press("Del")
    assert hands.bench.facts.text() == "Edited by hand · rate falls, WoE rises"
    listed = hands.page.variables
    assert analyst.read(listed.table, "Shape")[listed.names.index("age")] == "↗"
    assert not any(analyst.read(hands.bench.table, "Flags"))


def test_a_leak_is_flagged_in_the_list_and_over_the_chart(analyst, tmp_path):
    frame = loans().assign(recoveries=lambda rows: rows["bad"] * rows["age"])
    analyst.open(saved(tmp_path, frame, with_model=False))
    hands = Hands(analyst)
    hands.show("recoveries")
    assert "leaves it out unless you force it in" in hands.bench.leak.text
    hands.show("age")
    assert hands.bench.leak.text == ""
    listed = hands.page.variables
    analyst.choose(listed.filter, "Leaks")
    assert listed.names == ["recoveries"]
    assert listed.table.source.index(0, 2).data() == "⚠"


def test_a_pinned_level_that_becomes_a_special_code_can_be_seen_and_unpinned(analyst, hands):
    pinned = hands.bins.groups[1][0]
    analyst.press("]")
    analyst.press("P")
    analyst.type(analyst.go_to("Data").special, pinned)
    analyst.go_to("Bins")
    editor = hands.page.editor
    at = [group[0] for group in hands.bins.groups[1:]].index(YEARS[YEARS.index(pinned) + 1])
    assert list(hands.chart.layer.picture.overlay.pinned) == [at]
    hands.chart.setFocus()
    while editor.cut != at:
        analyst.press("]")
    analyst.press("P")
    assert hands.variable.pins == ()


def test_a_pin_that_makes_no_cut_is_named_and_can_be_removed(analyst, hands):
    analyst.session.commit("pin", set_pins(analyst.project, "length", [len(YEARS) - 1.0]))
    analyst.type(analyst.go_to("Data").special, YEARS[-1])
    analyst.go_to("Bins")
    assert "1 pinned without a cut" in hands.bench.facts.text()
    hands.page.commands["unpin-all"].trigger()
    assert hands.variable.pins == ()
