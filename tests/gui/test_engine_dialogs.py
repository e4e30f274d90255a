"""The window's dialogs, and saving, on a table that stays where it lies."""

# ruff: noqa: F811

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scoredesk.io.project_file import load_project
from tests.gui.analyst import LEFT
from tests.gui.pages.test_formula_editor import opened
from tests.gui.pages.test_waterfall import write
from tests.gui.test_engine_tables import census, hands, table, training  # noqa: F401
from tests.gui.working import home, menu, refocus  # noqa: F401


def test_the_dialogs_count_all_the_rows_or_name_the_sample(analyst, hands, table, tmp_path):
    page, trained = analyst.go_to("Data"), len(training(analyst, table))
    dialog = opened(analyst, "define-target")
    write(analyst, dialog.event_condition, "age > 60")
    seen = table[~census(analyst, table).sealed(analyst.project)]
    assert analyst.read(dialog.counts, "Rows")[0] == f"{(seen.age > 60).sum():,}"
    dialog.reject()
    dialog = opened(analyst, "cross")
    assert dialog._table.value.tally.count.sum() == trained
    analyst.click(dialog.confirm_button)
    dialog = opened(analyst, "add-variable")
    write(analyst, dialog.formula, "balance / age")
    assert dialog.preview.rows.text().endswith(f"training rows in {analyst.session.sample}.")
    analyst.click(dialog.confirm_button)
    dialog = opened(analyst, "exclude-rows")
    write(analyst, dialog.condition, "age > 70")
    assert analyst.read(dialog.counts, "Rows")[0] == f"{(table.age > 70).sum():,}"
    analyst.click(dialog.confirm_button)
    refocus(analyst)
    analyst.choose(page.samples.hash_by, "balance")
    assert analyst.project.split.hash_by == ("balance",)
    assert analyst.session.assignment.sizes == census(analyst, table).sizes

    analyst.click(analyst.go_to("Model").fit_button)
    analyst.click(opened(analyst, "find-grades").find_button)
    assert analyst.project.grades is not None
    dialog = opened(analyst, "recalibrate")
    analyst.choose(dialog.rows, "Training sample")
    dialog.reject()
    refocus(analyst)
    page = analyst.go_to("Evaluate")
    analyst.tick(page.sources.table, "bureau", "Column")
    analyst.will_answer("Open it")
    analyst.click(page.sources.open_test)
    analyst.click(page.sources.cross_validate)
    assert analyst.session.sample in " ".join(page.comparison.notices)
    page = analyst.go_to("Export")
    analyst.will_answer(tmp_path)
    page.commands["all"].trigger()
    analyst.settle()
    assert (tmp_path / "main_accounts_report.html").exists(), page.problem.text


@pytest.mark.parametrize("how", ["down", "held"])
def test_work_is_saved_though_the_server_does_not_answer(
    analyst, hands, server, tmp_path, monkeypatch, how
):
    monkeypatch.setattr("scoredesk.jobs.baselines._counted", {})
    analyst.session.fit()  # the Model page would count the scores, and leave nothing to saving
    analyst.settle()
    asked = len(server.asked)
    setattr(server, how, True)
    analyst.window.files.save_to(tmp_path / "card.scoredesk")
    if how == "held":
        analyst.wait_until(lambda: server.waiting and analyst.window.progress.isVisible(), 20)
        QTest.mouseClick(analyst.window.progress.cancel_button, LEFT)
    analyst.settle()
    assert len(server.asked) == asked + 1
    assert not analyst.session.unsaved
    assert load_project(tmp_path / "card.scoredesk").variables == analyst.project.variables


def test_a_moved_table_is_found_again(analyst, hands, server):
    before = analyst.project.variables
    server.database.execute("ALTER TABLE accounts RENAME TO moved")
    menu(analyst, "find-data")
    dialog = QApplication.activeModalWidget()
    analyst.wait_until(lambda: not dialog.tasks.running)
    analyst.click_cell(dialog.tables, ("main", "moved"), "Table")
    analyst.click(dialog.confirm_button)
    assert (analyst.project.data.name, analyst.project.variables) == ("main.moved", before)


def test_the_sample_is_made_larger_and_the_work_stays(analyst, hands):
    before = analyst.project.variables
    menu(analyst, "find-data")
    dialog = QApplication.activeModalWidget()
    analyst.wait_until(lambda: not dialog.tasks.running)
    analyst.click_cell(dialog.tables, ("main", "accounts"), "Table")
    analyst.click(dialog.sample_button)
    analyst.type(dialog.sample_rows.lineEdit(), "6000")
    analyst.click(dialog.confirm_button)
    assert len(analyst.session.dataset.frame) == pytest.approx(6000, rel=0.1)
    assert analyst.project.variables == before
    assert analyst.session.unsaved
