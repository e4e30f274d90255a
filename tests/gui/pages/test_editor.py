"""The editor on a binary target, worked with the mouse and keys."""

import json

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.gui.widgets import theme
from tests.gui.editing import Hands

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def german(analyst, sample_path):
    analyst.open(sample_path)
    analyst.choose_target("creditability")
    hands = Hands(analyst)
    hands.show("credit_amount")
    return hands


def save_and_reopen(analyst, path):
    saved = analyst.project
    analyst.will_answer(path)
    analyst.press("Ctrl+S")
    analyst.press("Ctrl+W")
    assert analyst.session is None
    analyst.open(path)
    assert analyst.project == saved
    return Hands(analyst)


def test_heloc_from_file_to_reopened_project(analyst, shared_data, tmp_path, capsys):
    analyst.open(shared_data / "heloc.csv")
    assert analyst.page.rows.model().rowCount() == 10_459
    analyst.choose_target("RiskPerformance")
    analyst.type(analyst.page.special, "-7, -8, -9")
    hands = Hands(analyst)
    ivs = [float(iv) for iv in analyst.read(hands.page.variables.table, "IV")]
    assert (len(ivs), ivs) == (23, sorted(ivs, reverse=True))
    assert hands.page.editor.name == "ExternalRiskEstimate"

    command = ["bin", str(shared_data / "heloc.csv"), "--target", "RiskPerformance", "--json"]
    main([*command, "--special=-7,-8,-9"])
    printed = {v["name"]: v["cuts"] for v in json.loads(capsys.readouterr().out)["variables"]}
    called = sd.bin_frame(hands.rows(), "RiskPerformance", special=[-7, -8, -9])
    shown = {n: list(analyst.project.variables[n].binning.bins.cuts) for n in printed}
    assert shown == printed == {name: binned.cuts for name, binned in called.items()}

    surface, states = hands.surface, [hands.bins]

    def edited():
        assert hands.bins != states[-1]
        states.append(hands.bins)
        hands.assert_shows()

    analyst.drag(surface, hands.on_cut(0), hands.in_bin(0))
    edited()
    analyst.double_click(surface, hands.in_bin(0))
    edited()
    analyst.click(surface, hands.in_bin(0))
    analyst.click(surface, hands.in_bin(1), CONTROL)
    analyst.press("M")
    edited()
    analyst.type_in_cell(hands.bench.table, 0, "Cut", "55.5")
    assert hands.bins.cuts[0] == 55.5
    edited()
    analyst.drag(surface, hands.on_bar("-9"), hands.in_bin(0))
    assert hands.bins.label(0) == "< 56 + (special -9)"
    edited()
    for earlier in reversed(states[:-1]):
        analyst.press("Ctrl+Z")
        assert hands.bins == earlier
    for later in states[1:]:
        analyst.press("Ctrl+Shift+Z")
        assert hands.bins == later
    analyst.press("PgDown")
    analyst.choose(hands.panel.form.binner, "Chi-merge")
    assert hands.variable.binning.method.binner == "chi-merge"
    hands.assert_shows()

    hands = save_and_reopen(analyst, tmp_path / "heloc.scoredesk")
    hands.show("ExternalRiskEstimate")
    hands.assert_shows(states[-1])


def test_categories_are_regrouped_saved_and_found_again(analyst, german, tmp_path):
    german.show("purpose")
    first, last = german.bins.groups[0][0], german.bins.groups[-1][0]
    analyst.drag(german.surface, german.on_bar(first), german.on_bar(last))
    assert first in german.bins.groups[-1]
    german.assert_shows()
    analyst.double_click(german.surface, german.on_bar(first))
    assert german.bins.groups[-1] == (first,)

    german.tab("Categories")
    view = german.bench.categories
    QTest.keyClicks(view.search, "EDUC")
    assert analyst.read(view.table, "Category") == ["education"]
    (education,) = view.table.source.items
    analyst.click_cell(view.table, education, "Category")
    analyst.press("1")
    assert "education" in german.bins.groups[0]
    analyst.press("2")
    assert "education" in german.bins.groups[1]
    regrouped = german.bins

    hands = save_and_reopen(analyst, tmp_path / "german.scoredesk")
    hands.show("purpose")
    hands.assert_shows(regrouped)


def test_the_figures_follow_a_drag_which_commits_once_or_is_given_up(analyst, german):
    before, picture = analyst.project, german.surface.grab().toImage()
    analyst.hold_and_move(german.surface, german.on_cut(0), german.in_bin(0))
    preview = german.page.editor.binning.bins
    assert preview.cuts[0] < german.bins.cuts[0]
    assert analyst.project is before
    assert german.surface.grab().toImage() != picture
    german.assert_shows(preview)
    analyst.press("Escape")
    analyst.release(german.surface, german.in_bin(0))
    assert analyst.project is before
    german.assert_shows()

    analyst.drag(german.surface, german.on_cut(0), german.in_bin(0))
    assert german.bins.cuts[0] % 10 == 0
    analyst.press("Ctrl+Z")
    assert analyst.project is before


def test_the_chart_draws_rows_fine_classes_and_the_levels_in_either_theme(german):
    for choice, colours in {"dark": theme.DARK, "light": theme.LIGHT}.items():
        theme.apply(choice)
        german.analyst.settle()
        assert german.pixels(colours.non_event) > 3000
        assert german.pixels(colours.event) > 100
        assert german.pixels(colours.accent) > 300


def test_keys_select_nudge_type_and_delete_a_cut(analyst, german):
    first, *rest = german.bins.cuts
    analyst.press("]")
    analyst.press("Left")
    nudged = german.bins.cuts[0]
    assert nudged < first
    analyst.press("Alt+Right")
    amounts = german.rows()["credit_amount"]
    assert amounts[amounts.between(nudged, german.bins.cuts[0], "left")].nunique() == 1
    analyst.press("T")
    analyst.type(analyst.window.focusWidget(), "1 234,5")
    assert german.bins.cuts == (1234.5, *rest)
    analyst.press("Del")
    assert german.bins.cuts == tuple(rest)
    german.assert_shows()


def test_typed_cuts_stay_against_the_limits_and_are_flagged(analyst, german):
    before, second = german.bins.cuts, sorted(german.rows()["credit_amount"])[1]
    analyst.type(german.bench.new_cut, f"100, {second}, 1400, 1800")
    assert set(german.bins.cuts) == {*before, 100, second, 1400, 1800}
    flags = analyst.read(german.bench.table, "Flags")
    assert (flags[0], flags[1]) == ("empty", "pure +1")
    assert "trend" in flags[2:]


@pytest.mark.parametrize(
    ("typed", "cause"), [("60,120", "could be “60; 120” or “60120”"), ("many", "not a number")]
)
def test_a_cut_that_cannot_be_read_changes_nothing(analyst, german, typed, cause):
    before = analyst.project
    analyst.type(german.bench.new_cut, typed)
    assert cause in german.bench.refusal.text
    assert analyst.project is before


@pytest.mark.parametrize(
    ("typed", "added"), [("60,120,180", {60, 120, 180}), ("36,48", {36, 48}), ("7,5", {7, 5})]
)
def test_commas_part_cuts(analyst, german, typed, added):
    german.show("duration_in_month")
    before = set(german.bins.cuts)
    analyst.type(german.bench.new_cut, typed)
    assert set(german.bins.cuts) == before | added


def test_a_change_of_limits_keeps_hand_edits_unless_told_otherwise(analyst, german):
    analyst.type(german.bench.new_cut, "1234")
    edited, form = german.bins, german.panel.form
    analyst.type(form.max_bins, "2")
    analyst.type(form.min_share, "45")
    analyst.choose(form.binner, analyst.session.registry.binners["chi-merge"].name)
    assert (german.bins, german.variable.hand_edited) == (edited, True)
    assert (form.max_bins.number, german.variable.method.limits.min_share) == (2, 0.45)
    assert "small" in analyst.read(german.bench.table, "Flags")[0]
    german.tick(german.panel.replace_edits)
    analyst.type(form.min_share, "5")
    assert (german.bins.regular, german.variable.hand_edited) == (2, False)


def test_hand_edits_are_flagged_by_the_trend_that_is_asked_for(analyst, german):
    analyst.type(german.bench.new_cut, "1400, 1800")
    edited = german.bins
    for trend, flagged in (("None", False), ("Ascending", True)):
        analyst.choose(german.panel.form.trend, trend)
        assert german.bins == edited
        assert ("trend" in analyst.read(german.bench.table, "Flags")) == flagged


def test_round_cuts_moves_each_hand_set_cut_nearby(analyst, german):
    analyst.type(german.bench.new_cut, "1012 1487 2038 2960")
    before = german.bins.cuts
    analyst.click(german.panel.buttons["round"])
    assert {1000, 1500, 2000, 3000} <= set(german.bins.cuts)
    assert german.bins.cuts == pytest.approx(before, rel=0.2)
    german.assert_shows()


def test_bin_all_keeps_hand_edits_unless_told_otherwise(analyst, german):
    analyst.type(german.bench.new_cut, "1234")
    edited = german.bins
    german.show("duration_in_month")
    analyst.type(german.panel.form.max_bins, "2")
    analyst.click(german.panel.buttons["bin-all"])
    sizes = {n: analyst.project.variables[n].binning.bins for n in analyst.project.predictors}
    assert sizes.pop("credit_amount") == edited
    assert max(bins.regular for bins in sizes.values()) == 2
    analyst.choose(german.page.variables.filter, "Edited")
    assert german.page.variables.names == ["credit_amount"]
    german.tick(german.panel.replace_edits)
    analyst.click(german.panel.buttons["bin-all"])
    assert german.page.variables.names == []
    analyst.press("Ctrl+Z")
    assert analyst.project.variables["credit_amount"].binning.bins == edited


def test_limits_that_cannot_hold_are_named_and_the_bins_stay(analyst, german):
    before = analyst.project
    analyst.type(german.panel.form.min_events, "500")
    assert "500 events, but the training rows have only 240" in german.panel.problem.text
    assert analyst.project is before


def test_a_binner_that_raises_is_named_and_the_bins_stay(analyst, german, monkeypatch):
    monkeypatch.setattr(
        analyst.session.registry.binners["best-ks"], "propose", lambda *_, **__: 1 / 0
    )
    before = analyst.project
    analyst.choose(german.panel.form.binner, "Best KS")
    assert "'best-ks' failed. ZeroDivisionError" in german.panel.problem.text
    assert analyst.project is before


def test_the_list_is_searched_sorted_and_acted_on(analyst, german):
    variables = german.page.variables
    QTest.keyClicks(variables.search, "OTHER")
    header = variables.table.horizontalHeader()
    analyst.click(header.viewport(), QPoint(header.sectionPosition(1) + 20, 8))
    assert variables.names == ["other_debtors_or_guarantors", "other_installment_plans"]
    variables.table.setFocus()
    analyst.press("Ctrl+A")
    analyst.press("X")
    project = analyst.project
    assert [n for n in project.predictors if not project.variables[n].included] == variables.names
    analyst.tick(variables.table, variables.names[0], "")
    assert analyst.project.variables[variables.names[0]].included


def test_blanks_are_merged_and_taken_out_and_odd_names_stay_text(analyst, tmp_path):
    random = np.random.default_rng(0)
    x = random.choice([1, 2, 3, 4, 5, np.nan], 2000)
    bad = random.random(2000) < np.nan_to_num(x, nan=5) / 10
    pd.DataFrame({"<b>x</b>": x, "bad": bad * 1}).to_csv(tmp_path / "few.csv", index=False)
    analyst.open(tmp_path / "few.csv")
    analyst.choose_target("bad")
    hands = Hands(analyst)
    title, apart = hands.bench.header.title, hands.bins
    assert (title.text(), title.textFormat()) == ("<b>x</b>", Qt.TextFormat.PlainText)
    analyst.click_cell(hands.bench.table, apart.regular - 1, "Count")
    analyst.click_cell(hands.bench.table, apart.missing_bin, "Count", CONTROL)
    hands.tool("merge")
    assert hands.bins.missing_bin == apart.regular - 1
    hands.assert_shows()
    hands.tool("take-out")
    assert hands.bins == apart
