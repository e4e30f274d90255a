"""The Export page, worked with the mouse and keys."""

import threading

import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from scoredesk.exports.formats import FORMATS
from scoredesk.io.project_file import load_project
from scoredesk.jobs import export as exporting
from scoredesk.jobs import export_code
from scoredesk.model.card import current_card
from tests.exports.loans import EVENTS, FILE, TEST_FROM, check_exports, scores_by_sqlite
from tests.exports.reading import Page
from tests.gui.analyst import LEFT
from tests.modelling import by_hand, loans, saved


def tick(analyst, box):
    analyst.click(box, QPoint(8, box.height() // 2))


def pick(analyst, key):
    tick(analyst, analyst.page.options.formats[key])


def export_to(analyst, path, *answers, button="export"):
    asked = analyst.will_answer(path, *answers)
    analyst.click(analyst.page.buttons[button])
    return asked


def edit_a_bin(analyst):
    edited = by_hand(analyst.project, analyst.session.dataset, "age", cuts=(40.0,))
    analyst.session.commit("cut", edited)
    analyst.settle()


@pytest.fixture
def page(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans(1200)))
    return analyst.go_to("Export")


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def test_public_loans_from_the_file_to_all_five_exports(analyst, shared_data, tmp_path, out):
    analyst.open(shared_data / FILE)
    analyst.choose_target("loan_status")
    data = analyst.page
    analyst.choose(data.target.kind, "Event or not")
    for value in data.target.counts.rows:
        if (value in analyst.project.target.events) != (value in EVENTS):
            analyst.tick(data.target.values, value, "Event")
    assert analyst.project.target.events == EVENTS
    analyst.choose(data.samples.way, "Out of time")
    analyst.type(data.samples.marks["test"], TEST_FROM)

    model = analyst.go_to("Model")
    analyst.click(model.fit_button)
    analyst.will_answer(shared_data / FILE, tmp_path / "scored.csv")
    analyst.click(model.score_button)

    evaluate = analyst.go_to("Evaluate")
    analyst.will_answer("Open it")
    analyst.click(evaluate.sources.open_test)
    assert evaluate.headline.focus.currentText() == "Test"
    gini = float(evaluate.headline.figures.labels["gini"][1].text())
    assert gini > 0.35

    page = analyst.go_to("Export")
    export_to(analyst, out, button="all")
    assert page.result.text.count("42,535 rows") == 3
    paths = {key: next(out.glob(f"*{one.suffix}")) for key, one in FORMATS.items()}
    check_exports(shared_data / FILE, tmp_path / "scored.csv", paths, gini)


def test_the_preview_follows_the_options_and_is_what_gets_written(analyst, page, out):
    assert "Coefficients" in analyst.read(page.preview.contents, "Section")
    tick(analyst, page.options.bins_only)
    assert "Coefficients" not in analyst.read(page.preview.contents, "Section")
    pick(analyst, "sql")
    analyst.choose(page.options.dialect, "SQL Server")
    analyst.type(page.options.table, "risk.loans")
    query = page.preview.code.toPlainText().partition("\nSELECT")[2]
    assert "FROM [risk].[loans]" in query
    export_to(analyst, out / "card")
    assert (out / "card.sql").read_text().endswith(query)
    assert "parsed as SQL Server" in page.result.text
    assert "Every score matched" in page.result.text
    analyst.type(page.options.table, "a..b")
    assert "A table is named as" in page.preview.placeholder.text


def test_clean_numbers_and_the_case_of_names_reach_the_file(analyst, page, out):
    pick(analyst, "sql")
    analyst.choose(page.options.dialect, "Snowflake")
    assert page.options.name_case.currentText() == "UPPER CASE"
    assert 'CAST(t."AGE" AS DOUBLE) < ' in page.preview.code.toPlainText()
    analyst.choose(page.options.name_case, "As written")
    tick(analyst, page.options.clean_numbers)
    export_to(analyst, out / "card")
    assert 'WHEN t."age" < ' in (out / "card.sql").read_text()


def test_an_edit_is_noticed_and_leaves_only_the_bin_tables(analyst, page, out):
    export_to(analyst, out / "report.html")
    edit_a_bin(analyst)
    assert "has changed since you exported 'report.html'" in page.result.text
    assert page.preview.placeholder.text.startswith("The model is out of date")
    assert not any(page.buttons[name].isEnabled() for name in ("export", "all"))
    tick(analyst, page.options.bins_only)
    asked = export_to(analyst, out, button="all")
    assert asked == ["Export all"]
    assert {one.name for one in out.iterdir()} == {"report.html", "p_report.html", "p_report.xlsx"}
    assert "40+" in Page(out / "p_report.html").text


def test_export_all_asks_before_it_replaces(analyst, page, out):
    (out / "p.sql").write_text("mine")
    assert "'p.sql'" in export_to(analyst, out, "Cancel", button="all")[1]
    assert [one.read_text() for one in out.iterdir()] == ["mine"]


def test_a_mismatch_is_shown_and_stops_the_reports_too(analyst, page, out, monkeypatch):
    write = export_code.write_sql
    monkeypatch.setattr(export_code, "write_sql", lambda *a: write(*a).replace(" < ", " <= "))
    export_to(analyst, out, button="all")
    assert page.problem.text.startswith("Nothing was exported: the export ")
    assert not list(out.iterdir())


def test_cancelling_writes_nothing(analyst, page, out, monkeypatch):
    begun, go_on, write = threading.Event(), threading.Event(), exporting.write_html

    def slowly(*given):
        begun.set()
        go_on.wait(30)
        return write(*given)

    monkeypatch.setitem(exporting._REPORT_WRITERS, "html", slowly)
    analyst.will_answer(out / "report.html")
    QTest.mouseClick(page.buttons["export"], LEFT)
    analyst.wait_until(begun.is_set)
    assert not page.buttons["export"].isEnabled()
    worker = next(one for one in threading.enumerate() if one.name == "scoredesk export")
    analyst.window.commands["cancel"].trigger()
    go_on.set()
    worker.join(30)
    analyst.settle()
    assert page.buttons["export"].isEnabled()
    assert not list(out.iterdir())


def test_before_a_model_there_are_only_reports(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans(600), with_model=False))
    page = analyst.go_to("Export")
    assert page.buttons["export"].isEnabled()
    pick(analyst, "pmml")
    assert not page.buttons["export"].isEnabled()
    analyst.click(page.preview.placeholder.button)
    assert analyst.page.fit_button.isVisible()


def test_without_its_data_the_card_still_shows_scores_and_exports(analyst, tmp_path, out):
    project = load_project(saved(tmp_path, loans(1200)))
    moved = (tmp_path / "data.csv").rename(tmp_path / "moved.csv")
    analyst.will_answer("Go on without it")
    analyst.open(tmp_path / "p.scoredesk")
    model, shown = analyst.go_to("Model"), []
    for at in range(model.tabs.count()):
        analyst.click(model.tabs, model.tabs.tabRect(at).center())
        if model.placeholder.isVisible():
            assert model.placeholder.text.startswith("This needs the data")
        else:
            shown.append(model.tabs.tabText(at))
    assert shown == ["Variables", "Coefficients", "Scorecard"]
    assert not model.fit_button.isEnabled()
    assert not model.settings.fields["entry"].isEnabled()
    analyst.will_answer(moved, tmp_path / "scored.csv")
    analyst.click(model.score_button)
    wanted = current_card(project).score(loans(1200)).total.tolist()
    assert pd.read_csv(tmp_path / "scored.csv").score.tolist() == wanted

    page = analyst.go_to("Export")
    export_to(analyst, out, button="all")
    assert len(list(out.iterdir())) == 5
    assert "The data was not available" in page.warnings.text
    assert scores_by_sqlite(out / "p.sql", loans(1200)) == wanted

    analyst.go_to("Model")
    analyst.will_answer(moved)
    analyst.click(model.placeholder.button)
    assert analyst.go_to("Model").fit_button.isEnabled()
