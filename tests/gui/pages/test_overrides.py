"""Names, overrides, fallbacks and the bin table's totals, by mouse and by keys."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from scoredesk.core.overrides import Override, SetTo
from scoredesk.core.samples import Sample
from scoredesk.gui.pages.bins.override_dialog import FallbacksDialog, OverrideDialog
from scoredesk.jobs.overrides import set_overrides
from scoredesk.project.settings import set_target
from tests.gui.editing import Hands
from tests.gui.menus import entry, shown
from tests.modelling import loans


@pytest.fixture
def hands(analyst, tmp_path):
    frame = loans()
    frame["tiny"] = frame["age"] * 1.234e-7
    frame.to_csv(tmp_path / "loans.csv", index=False)
    analyst.open(tmp_path / "loans.csv")
    analyst.choose_target("bad")
    hands = Hands(analyst)
    hands.show("debt")
    return hands


def titles(table):
    return [field.title for field in table.source.fields]


def opened(analyst, kind):
    dialog = shown(analyst, kind)
    dialog.activateWindow()
    analyst.wait_until(dialog.isActiveWindow)
    return dialog


def back_in_window(analyst):
    analyst.window.activateWindow()
    analyst.wait_until(analyst.window.isActiveWindow)


def test_naming_by_mouse_and_by_keys(analyst, hands):
    table, held = hands.bench.table, hands.bins.contents(1)
    analyst.type_in_cell(table, 1, "Bin", "Modest")
    assert analyst.read(table, "Bin")[1] == f"Modest: {held}"
    analyst.press("N")
    assert QApplication.focusWidget().text() == "Modest"
    analyst.type(QApplication.focusWidget(), "(missing)")
    assert "already reads" in hands.bench.refusal.text
    analyst.drag(hands.surface, hands.on_cut(0), hands.in_bin(0))
    assert hands.bins.name(1) == "Modest"
    assert hands.bins.contents(1) != held
    analyst.press("Ctrl+Z")
    analyst.press("Ctrl+Z")
    assert analyst.read(table, "Bin")[1] == held


def test_an_override_by_keys_is_marked_logged_and_undone(analyst, hands):
    table, blanks = hands.bench.table, hands.bins.missing_bin
    analyst.click_cell(table, blanks, "Count")
    analyst.press("H")
    dialog = opened(analyst, OverrideDialog)
    analyst.press("Down")
    QTest.keyClicks(dialog.reason, "Policy")
    analyst.press("Return")
    back_in_window(analyst)
    worst = min(analyst.read(table, "WoE"), key=float)
    assert analyst.read(table, "WoE used")[blanks] == worst
    assert analyst.read(table, "Flags")[blanks] == "by hand"
    assert "Policy" in table.source.fields[-1].tip(blanks)
    assert analyst.project.changes[-1].reason == "Policy"
    analyst.press("Shift+H")
    assert not hands.variable.hand_edited
    analyst.press("Ctrl+Z")
    assert analyst.read(table, "WoE used")[blanks] == worst
    analyst.click(hands.panel.buttons["rebin"])
    assert analyst.read(table, "WoE used")[blanks] == worst
    hands.tick(hands.panel.replace_edits)
    analyst.click(hands.panel.buttons["rebin"])
    assert "no longer set by hand" in hands.panel.lost.text


def test_an_override_by_mouse_refuses_a_bad_number(analyst, hands):
    table = hands.bench.table
    analyst.double_click(table.viewport(), analyst.cell(table, 0, "WoE"))
    dialog = opened(analyst, OverrideDialog)
    analyst.type(dialog.number, "lots")
    assert "not a number" in dialog.problem.text
    analyst.type(dialog.number, "0.3")
    assert hands.variable.binning.tally.encoding[0] == 0.3
    back_in_window(analyst)
    hands.bench._show_menu(table.mapToGlobal(table.rect().center()))
    menu = shown(analyst, QMenu)
    analyst.click(menu, menu.actionGeometry(entry(menu, "Remove the Override")).center())
    assert not hands.variable.binning.overrides


def test_what_a_recount_in_the_background_loses_is_logged_once(analyst, hands):
    session, typed = analyst.session, [Override(0, SetTo.NUMBER, 0.7)]
    session.commit("override", set_overrides(analyst.project, "debt", typed), "debt")
    before = analyst.project
    session.commit("choose target", set_target(before, replace(before.target, events=("0",))))
    analyst.settle()
    added = analyst.project.changes[len(before.changes) :]
    assert [one.after for one in added if one.variable == "debt"] == [hands.panel.lost.text]
    assert "no longer set by hand to 0.7" in hands.panel.lost.text
    analyst.press("Ctrl+Z")
    assert analyst.project == before


def test_fallbacks_are_one_step_for_every_variable(analyst, hands):
    before = analyst.project
    hands.page.commands["fallbacks"].trigger()
    dialog = opened(analyst, FallbacksDialog)
    analyst.choose(dialog.choices["unseen"], "The worst")
    QTest.keyClicks(dialog.reason, "Prudence")
    analyst.click(dialog.apply_button)
    back_in_window(analyst)
    hands.show("home")
    used = hands.variable.binning.tally.encoding
    assert used[-1] == used[-2] == used[:-2].min()
    assert hands.panel.fallbacks.text() == "Unseen: the worst"
    assert analyst.project.changes[-1].reason == "Prudence"
    analyst.press("Ctrl+Z")
    assert analyst.project == before


def test_totals_and_validation_fit_the_table(analyst, hands):
    table = hands.bench.table
    analyst.window.resize(1920, 1080)
    analyst.press("L")
    analyst.wait_until(lambda: "Non-events" in titles(table))
    for sample, (count, woe, iv) in {
        Sample.TRAINING: ("Count", "WoE", "IV"),
        Sample.VALIDATION: ("Val. count", "Val. WoE", "Val. IV"),
    }.items():
        expected = hands.recount(sample=sample)
        assert analyst.read(table, count) == [f"{n:,}" for n in expected["Count"]]
        assert np.array(analyst.read(table, woe), float) == pytest.approx(expected["WoE"], abs=1e-4)
        assert analyst.read(table.totals, count) == [f"{expected['Count'].sum():,}"]
        assert analyst.read(table.totals, iv) == [f"{expected['IV'].sum():.4f}"]
    rate = hands.rows(Sample.VALIDATION)["bad"].mean()
    assert analyst.read(table.totals, "Val. rate") == [f"{rate:.1%}"]
    analyst.window.resize(1366, 768)
    analyst.wait_until(lambda: "Non-events" not in titles(table))
    analyst.settle()
    assert table.horizontalScrollBar().maximum() == 0
    assert sum(title.startswith("V") for title in titles(table)) == 4
    widths = [
        [one.columnWidth(at) for at in range(len(titles(one)))] for one in (table, table.totals)
    ]
    assert widths[0] == widths[1]


def test_a_long_cut_is_shown_whole(analyst, hands):
    hands.show("tiny")
    table = hands.bench.table
    analyst.type_in_cell(table, 0, "Cut", "0.00000234567")
    room = table.columnWidth(titles(table).index("Cut")) - 8
    assert max(map(table.fontMetrics().horizontalAdvance, analyst.read(table, "Cut"))) <= room
