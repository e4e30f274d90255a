"""The Model page, worked with the mouse and keys."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSplitter

from scoredesk.core.samples import Sample, Split
from scoredesk.gui import session
from scoredesk.gui.pages.model.card import CardTab
from scoredesk.gui.pages.model.coefficients import CoefficientsTab
from scoredesk.gui.pages.model.correlation import CorrelationTab
from scoredesk.gui.pages.model.cutoff import CutoffTab
from scoredesk.gui.pages.model.grades.tab import GradesTab
from scoredesk.gui.pages.model.stability import StabilityTab
from scoredesk.gui.pages.model.tab import Tab
from scoredesk.gui.pages.model.variables import VariablesTab
from scoredesk.gui.widgets import theme
from scoredesk.model.card import current_card
from scoredesk.project.freshness import out_of_date
from tests.gui.analyst import LEFT
from tests.modelling import by_hand, loans, saved


def open_page(analyst, folder, frame, target="bad", split=None):
    analyst.open(
        saved(folder, frame, target, with_model=False, split=split or Split(validation=0.2))
    )
    return analyst.go_to("Model")


@pytest.fixture
def page(analyst, tmp_path):
    page = open_page(analyst, tmp_path, loans())
    analyst.press("F5")
    return page


def show(analyst, tab):
    tabs = analyst.page.tabs
    index = [tabs.tabText(at) for at in range(tabs.count())].index(tab.title)
    analyst.click(tabs, tabs.tabRect(index).center())
    return tab


def statuses(analyst):
    table = analyst.page.stack.tab(VariablesTab).table
    return dict(zip(analyst.read(table, "Variable"), analyst.read(table, "Status"), strict=True))


def test_a_tab_is_built_when_first_shown_and_keeps_its_divider(analyst, page, tmp_path):
    assert [type(tab) for tab in page.findChildren(Tab)] == [VariablesTab]
    divider = show(analyst, page.stack.tab(CoefficientsTab)).findChild(QSplitter)
    usual, handle = divider.sizes(), divider.handle(1)
    analyst.drag(handle, handle.rect().center(), handle.rect().center() - QPoint(0, 20))
    moved = divider.sizes()
    assert moved[0] < usual[0]
    analyst.window.files.save_to(tmp_path / "again.scoredesk")
    analyst.settle()
    analyst.open(tmp_path / "again.scoredesk")
    again = show(analyst, analyst.go_to("Model").stack.tab(CoefficientsTab)).findChild(QSplitter)
    assert again is not divider
    assert again.sizes() == moved


def test_candidates_show_before_the_fit_and_reasons_after(analyst, tmp_path):
    page = open_page(analyst, tmp_path, loans())
    assert statuses(analyst)["age"] == "Candidate"
    assert not page.score_button.isEnabled()
    show(analyst, page.stack.tab(CoefficientsTab))
    assert page.placeholder.text.startswith("No model yet")
    analyst.click(page.placeholder.button)
    assert sorted(analyst.read(page.stack.tab(CoefficientsTab).table, "Variable")) == [
        "(intercept)",
        "age",
        "debt",
        "home",
    ]
    show(analyst, page.stack.tab(VariablesTab))
    assert statuses(analyst)["age"] == "Selected"
    assert analyst.read(page.stack.tab(VariablesTab).table, "Why")[-1]


def test_forcing_refits_in_one_undoable_step(analyst, page):
    before = analyst.project
    analyst.click_cell(page.stack.tab(VariablesTab).table, "home", "Variable")
    analyst.press("O")
    assert statuses(analyst)["home"] == "Forced out"
    assert "home" not in current_card(analyst.project).names
    assert page.stack.tab(VariablesTab).table.selected == ["home"]
    analyst.press("I")
    assert statuses(analyst)["home"] == "Forced in"
    analyst.press("Ctrl+Z")
    analyst.press("Ctrl+Z")
    assert analyst.project == before


def test_typing_in_the_search_box_forces_nothing(analyst, page):
    before = analyst.project
    analyst.click_cell(page.stack.tab(VariablesTab).table, "home", "Variable")
    analyst.type(page.stack.tab(VariablesTab).search, "o")
    assert set(statuses(analyst)) == {"home", "noise"}
    assert analyst.project is before


def test_limits_refit_and_scaling_only_rescales(analyst, page):
    analyst.type(page.settings.fields["max_variables"], "2")
    model = analyst.project.model
    assert len(model.terms) == 2
    points = analyst.read(show(analyst, page.stack.tab(CardTab)).table, "Points")
    analyst.type(page.settings.fields["base_points"], "700")
    assert analyst.read(page.stack.tab(CardTab).table, "Points") == [
        str(int(one) + 50) for one in points
    ]
    analyst.type(page.settings.fields["population_rate"], "2.5")
    assert analyst.project.scaling.population_rate == 0.025
    assert analyst.project.model is model


def test_p_values_are_automatic_until_typed_and_the_chance_can_be_lifted(analyst, page):
    fields = page.settings.fields
    assert (fields["entry"].text(), fields["stay"].text()) == ("Automatic", "Automatic")
    analyst.type(fields["entry"], "0.2")
    analyst.type(fields["max_chance"], "1")
    selection = analyst.project.model.fit_inputs.selection
    assert (selection.entry, selection.stay, selection.max_chance) == (0.2, None, 1)


def test_editing_a_bin_marks_the_model_out_of_date_until_undone(analyst, page):
    show(analyst, page.stack.tab(CutoffTab))
    analyst.session.commit(
        "cut", by_hand(analyst.project, analyst.session.dataset, "age", cuts=(40.0,))
    )
    analyst.settle()
    assert "Out of date, because the bins of 'age'" in page.notices.text
    assert page.placeholder.isVisible()
    assert not page.score_button.isEnabled()
    analyst.press("Ctrl+Z")
    assert (page.notices.text, page.stack.tab(CutoffTab).isVisible()) == ("", True)


def test_a_slow_fit_never_overwrites_a_later_edit(analyst, tmp_path, monkeypatch):
    page, go_on, real = open_page(analyst, tmp_path, loans()), threading.Event(), session.fit
    monkeypatch.setattr(session, "fit", lambda *given: go_on.wait(30) and real(*given))
    QTest.mouseClick(page.fit_button, LEFT)
    edited = by_hand(analyst.project, analyst.session.dataset, "age", cuts=(40.0,))
    analyst.session.commit("cut", edited)
    edited = analyst.project
    go_on.set()
    analyst.settle()
    assert analyst.project is edited


def test_dragging_the_cutoff_moves_the_figures_and_commits_once(analyst, page):
    tab, frame = show(analyst, page.stack.tab(CutoffTab)), loans()
    start, end = (tab.rates.point_at(score, 0.5) for score in (490, 515))
    before = analyst.read(tab.table, "Approval rate")
    analyst.hold_and_move(tab.rates.viewport(), start, end)
    assert analyst.project.policy.cutoff is None
    assert tab.unset.isVisible()
    assert analyst.read(tab.table, "Approval rate") != before
    analyst.release(tab.rates.viewport(), end)
    assert not tab.unset.isVisible()
    cutoff = analyst.project.policy.cutoff
    assert cutoff == pytest.approx(515, abs=1)
    training = frame.iloc[analyst.session.assignment.rows(Sample.TRAINING)]
    approved = training[current_card(analyst.project).score(training).total >= cutoff]
    assert analyst.read(tab.table, "Approval rate")[0] == f"{len(approved) / len(training):.1%}"
    assert analyst.read(tab.table, "Bad rate")[0] == f"{approved.bad.mean():.1%}"
    assert tab.table.verticalScrollBar().maximum() == 0
    analyst.press("Ctrl+Z")
    assert analyst.read(tab.table, "Approval rate") == before


def test_the_cutoff_moves_with_the_scale_in_one_undoable_step(analyst, page):
    tab = show(analyst, page.stack.tab(CutoffTab))
    analyst.type(tab.cutoff, "540")
    before = analyst.read(tab.table, "Approval rate")
    assert not tab.caption.isVisible()
    analyst.type(page.settings.fields["base_points"], "660")
    assert (tab.cutoff.value(), analyst.read(tab.table, "Approval rate")) == (600, before)
    analyst.click(tab.table.viewport())
    analyst.press("Ctrl+Z")
    assert (analyst.project.scaling.base_points, tab.cutoff.value()) == (600, 540)


def test_weak_bins_rows_and_those_without_an_outcome_are_shown(analyst, tmp_path):
    frame = loans().assign(w=2)
    frame.loc[frame.index[frame.bad == 0][:25], "age"] = np.nan
    frame.loc[frame.index[-200:], "bad"] = np.nan
    analyst.open(saved(tmp_path, frame, weight="w"))
    page = analyst.go_to("Model")
    table = show(analyst, page.stack.tab(CardTab)).table
    rows = zip(*(analyst.read(table, one) for one in ("Variable", "Rows", "Flags")), strict=True)
    assert [row for row in rows if row[2]] == [("age", "25", "thin, pure")]
    tab = show(analyst, page.stack.tab(CutoffTab))
    analyst.type(tab.cutoff, "540")
    approved = current_card(analyst.project).score(frame).total >= 540
    assert analyst.read(tab.table, "Approved rows") == [f"{approved[:-200].sum():,}"]
    assert tab.caption.isVisible()
    assert "Of the 200 without one" in tab.caption.text()
    assert f"{approved[-200:].mean():.1%} score 540 or more" in tab.caption.text()
    assert (
        sum(map(int, analyst.read(show(analyst, page.stack.tab(GradesTab).bands).table, "Weight")))
        == 5600
    )


def test_the_test_sample_shows_only_once_opened(analyst, page):
    assert analyst.read(show(analyst, page.stack.tab(CutoffTab)).table, "Sample") == [
        "Training",
        "Validation",
    ]
    assert show(analyst, page.stack.tab(GradesTab).bands).chart.legend.names == [
        "Predicted",
        "Training",
        "Validation",
    ]
    analyst.session.commit("open", replace(analyst.project, test_opened="now"))
    analyst.settle()
    assert sum(map(int, analyst.read(page.stack.tab(GradesTab).bands.table, "Test rows"))) == 600


def test_the_card_chart_draws_its_bins_and_selects_them(analyst, page):
    tab = show(analyst, page.stack.tab(CardTab))
    place, dot = min(tab.chart.dots.items(), key=lambda one: one[1].x())
    assert tab.chart.grab().toImage().pixelColor(dot.toPoint()) == QColor(theme.LIGHT.accent)
    analyst.click(tab.chart, dot.toPoint())
    assert tab.table.selected == [place]
    assert tab.chart.grab().toImage().pixelColor(dot.toPoint()) == QColor(theme.LIGHT.event)


def test_the_heat_map_is_darker_where_variables_overlap(analyst, tmp_path):
    frame = loans().assign(months=lambda rows: rows.age * 12 + rows.index % 30)
    table = show(analyst, open_page(analyst, tmp_path, frame).stack.tab(CorrelationTab)).table
    at = {name.split()[1]: row for row, name in enumerate(analyst.read(table, "Variable"))}
    image = table.viewport().grab().toImage()
    twin, other = (
        image.pixelColor(analyst.cell(table, at[name], str(at["age"] + 1)) + QPoint(30, 0))
        for name in ("months", "home")
    )
    assert twin.lightness() < 150 < 230 < other.lightness()


def test_stability_against_a_file(analyst, tmp_path):
    page = open_page(analyst, tmp_path, loans(), split=Split())
    analyst.press("F5")
    show(analyst, page.stack.tab(StabilityTab))
    assert "the test sample is sealed" in page.placeholder.text
    loans(900, 1).assign(home="rent").to_csv(tmp_path / "new.csv", index=False)
    analyst.will_answer(tmp_path / "new.csv")
    analyst.click(page.placeholder.button)
    table = page.stack.tab(StabilityTab).table
    assert page.stack.tab(StabilityTab).against.currentText() == "new.csv (900 rows)"
    home = analyst.read(table, "Variable").index("home")
    assert analyst.read(table, "Reading")[home] == "Large shift"
    analyst.click_cell(table, home, "Variable")
    assert "100.0%" in analyst.read(page.stack.tab(StabilityTab).detail, "Compared")
    assert "Smoothed" in analyst.read(page.stack.tab(StabilityTab).detail, "")
    assert page.stack.tab(StabilityTab).chart.legend.names == ["Training", "Compared"]


def test_scoring_a_file(analyst, page, tmp_path):
    new = loans(50, 1).assign(home="<b>boat</b>")
    new.to_csv(tmp_path / "new.csv", index=False)
    analyst.type(page.scoring.reasons, "2")
    analyst.will_answer(tmp_path / "new.csv", tmp_path / "scored")
    analyst.click(page.score_button)
    out = pd.read_csv(tmp_path / "scored.csv")
    assert list(out)[-4:] == ["score", "probability", "reason_1", "reason_2"]
    assert np.array_equal(out.score, current_card(analyst.project).score(new).total)
    assert "50 rows have an unseen value, such as '<b>boat</b>'" in page.scoring.result.text
    new.drop(columns="age").to_csv(tmp_path / "new.csv", index=False)
    analyst.will_answer(tmp_path / "new.csv", tmp_path / "other")
    analyst.click(page.score_button)
    assert "needs 'age'" in page.problem.text


@pytest.mark.parametrize("target", ["age", "home"])
def test_other_kinds_fit_without_a_card(analyst, tmp_path, target):
    page = open_page(analyst, tmp_path, loans(), target)
    analyst.press("F5")
    assert out_of_date(analyst.project) == ""
    seen = []
    for _ in range(6):
        seen.append(page.tabs.tabText(page.tabs.currentIndex()))
        assert not page.placeholder.isVisible()
        analyst.press("Ctrl+PgDown")
    assert seen == [
        "Variables",
        "Correlation",
        "Coefficients",
        "Contributions",
        "Stability",
        "Compare",
    ]
    assert "bad" in analyst.read(page.stack.tab(CoefficientsTab).table, "Variable")


def test_without_a_target_the_page_says_what_to_do(analyst, tmp_path):
    loans().to_csv(tmp_path / "data.csv", index=False)
    analyst.open(tmp_path / "data.csv")
    page = analyst.go_to("Model")
    assert page.placeholder.text.startswith("No target yet")
    assert not page.fit_button.isEnabled()
