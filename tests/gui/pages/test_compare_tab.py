"""Named models in the window, worked with the mouse and keys."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from scoredesk.core.samples import Split
from scoredesk.gui.pages.model.compare import CompareTab
from scoredesk.model.card import current_card
from scoredesk.project.candidates import for_use, rename_model
from scoredesk.project.freshness import out_of_date
from scoredesk.project.settings import set_split
from tests.modelling import loans, saved


def graded_loans():
    frame = loans()
    return frame.assign(grade=pd.qcut(frame["age"] + frame.index % 30, 4, list("DCBA")).astype(str))


def will_type(analyst, text):
    def answer():
        if dialog := QApplication.activeModalWidget():
            timer.stop()
            field = dialog.findChild(QLineEdit)
            QTest.keyClicks(field, text)
            QTest.keyClick(field, Qt.Key.Key_Return)

    timer = QTimer(analyst.window, interval=10)
    timer.timeout.connect(answer)
    timer.start()


@pytest.fixture
def page(analyst, tmp_path):
    analyst.open(saved(tmp_path, graded_loans(), split=Split(validation=0.2)))
    page = analyst.go_to("Model")
    assert not analyst.window.workspace.models.isVisible()
    will_type(analyst, "Small")
    analyst.press("Ctrl+Shift+N")
    analyst.type(page.settings.fields["max_variables"], "1")
    page.setFocus()
    analyst.press("Ctrl+M")
    return page


def test_two_models_and_a_grade_side_by_side(analyst, page):
    tab = page.stack.tab(CompareTab)
    analyst.choose(tab.incumbent, "grade")
    assert analyst.read(tab.table, "Model") == ["Model 1", "Small", "grade"]
    assert analyst.read(tab.table, "Variables")[1] == "1"
    assert all(analyst.read(tab.table, "Gini, 5-fold CV"))
    assert analyst.read(tab.table, "Lead")[1].startswith("-")
    assert analyst.read(tab.pair.swaps, "Applicants")[2] == "Swapped out: only by grade"
    analyst.type(tab.pair.approval, "60")
    assert analyst.read(tab.pair.swaps, "Share")[-2:] == ["60.0%", "60.0%"]
    analyst.click(tab.pair.views, tab.pair.views.tabRect(1).center())
    assert "Max variables" in analyst.read(tab.pair.differences, "What")

    assert analyst.go_to("Evaluate").sources.columns.names == ("grade",)
    analyst.go_to("Model")
    analyst.click_cell(tab.table, 2, "Model")
    analyst.click(tab.buttons["delete-model"])
    assert analyst.read(tab.table, "Model") == ["Model 1", "Small"]


def test_the_champion_scores_and_is_exported(analyst, page, tmp_path):
    def scored():
        analyst.will_answer(tmp_path / "data.csv", tmp_path / "out.csv")
        analyst.click(analyst.go_to("Model").score_button)
        found = pd.read_csv(tmp_path / "out.csv")["score"].tolist()
        (tmp_path / "out.csv").unlink()
        return found

    def expected(name):
        return current_card(for_use(analyst.project, name)).score(graded_loans()).total.tolist()

    assert scored() == expected("Model 1") != expected("Small")
    assert analyst.go_to("Export").model.project.model_name == "Model 1"
    analyst.go_to("Model")
    analyst.click_cell(page.stack.tab(CompareTab).table, 1, "Model")
    analyst.click(page.stack.tab(CompareTab).buttons["champion"])
    assert scored() == expected("Small")
    assert analyst.go_to("Export").model.project.model_name == "Small"
    analyst.session.undo()
    assert analyst.page.model.name == "Model 1"


def test_the_selection_follows_a_new_champion_to_the_top(analyst, page):
    tab = page.stack.tab(CompareTab)
    analyst.click_cell(tab.table, 1, "Model")
    analyst.click(tab.buttons["champion"])
    assert (analyst.read(tab.table, "Model")[0], tab.table.selected) == ("Small", [0])
    assert not tab.buttons["delete-model"].isEnabled()


def test_long_names_hide_no_figure(analyst, page):
    tab = page.stack.tab(CompareTab)
    name = "One variable only, for the credit committee's March meeting"
    analyst.session.commit("rename", rename_model(analyst.project, "Small", name))
    analyst.settle()
    tab.grab()
    for table in (tab.table, tab.pair.swaps):
        assert table.horizontalHeader().length() <= table.viewport().width()
    assert tab.pair.swaps.geometry().bottom() < tab.pair.rules.y()


def test_opening_a_model_changes_no_bins_and_logs_nothing(analyst, page):
    log = analyst.project.changes
    analyst.choose(analyst.window.workspace.models.box, "Model 1 (champion)")
    assert page.settings.fields["max_variables"].number == 50
    assert analyst.project.changes == log
    assert not out_of_date(analyst.project)


def test_models_that_are_out_of_date_are_named_and_fitted_together(analyst, page):
    analyst.session.commit("split", set_split(analyst.project, Split(validation=0.3)))
    analyst.settle()
    tab = page.stack.tab(CompareTab)
    assert all(kind.endswith("out of date") for kind in analyst.read(tab.table, "Kind"))
    analyst.click(tab.buttons["fit-each"])
    assert analyst.read(tab.table, "Kind") == ["WoE card, champion", "WoE card"]
    assert analyst.project.model_name == "Small"
