"""Excluding rows and defining the target on the Data page, by mouse and by keyboard."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scoredesk.core.samples import Sample
from scoredesk.data.waterfall import Step
from scoredesk.gui.pages.model.grades.tab import GradesTab
from scoredesk.gui.pages.model.page import TABS
from scoredesk.project.freshness import out_of_date
from tests.data.test_derived_target import arrears

TESTED = "2021-09-01"


@pytest.fixture
def frame():
    table = arrears(2600)
    return table.assign(bad=(table.dpd >= 90).astype(int), home=["own", "rent"] * 1300)


@pytest.fixture
def page(analyst, frame, tmp_path):
    frame.to_csv(tmp_path / "loans.csv", index=False)
    analyst.open(tmp_path / "loans.csv")
    return analyst.go_to("Data")


@pytest.fixture
def dated(analyst, page):
    analyst.choose_target("bad")
    analyst.choose(page.samples.way, "Out of time")
    analyst.type(page.samples.marks["test"], TESTED)
    return page


def write(analyst, field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    field.completer.popup().hide()
    analyst.settle()


def exclude(analyst, page, condition, name):
    analyst.click(page.lower_pane.exclude)
    dialog = QApplication.activeModalWidget()
    write(analyst, dialog.condition, condition)
    analyst.type(dialog.name, name)


def rows(analyst, page):
    table = page.waterfall.table
    names = (name.removeprefix("−").strip() for name in analyst.read(table, "Step"))
    return dict(zip(names, analyst.read(table, "Rows"), strict=True))


def test_the_count_follows_the_typing_and_a_fault_keeps_the_dialog_open(analyst, dated, frame):
    analyst.press("Ctrl+Shift+X")
    dialog = QApplication.activeModalWidget()
    for text, cause in [("agge > 60", "Did you mean 'age'"), ("age > 1", "every training row")]:
        write(analyst, dialog.condition, text)
        assert cause in dialog.problem.text
        assert not dialog.confirm_button.isEnabled()
    write(analyst, dialog.condition, "age > 60")
    old, seen = frame.age > 60, frame.day < TESTED
    assert analyst.read(dialog.counts, "Rows") == [f"{old.sum():,}", f"{(~old).sum():,}"]
    assert analyst.read(dialog.counts, "Events")[0] == str(frame.bad[old & seen].sum())
    write(analyst, dialog.condition, "age > 60 OR home = 'castle'")
    assert "'home' is never 'castle'" in dialog.note.text()
    write(analyst, dialog.condition, "bad = 1 AND age < 30")
    assert analyst.read(dialog.counts, "Rows")[0] == str(frame.bad[seen & (frame.age < 30)].sum())
    assert "tells the outcome" in dialog.note.text()
    dialog.reject()
    assert not analyst.project.exclusions


def test_exclusions_are_added_moved_edited_removed_and_undone(analyst, dated, frame):
    old, indebted, table = frame.age > 60, frame.debt > 0.9, dated.waterfall.table
    exclude(analyst, dated, "age > 60", "Old")
    exclude(analyst, dated, "debt > 0.9", "Debt")
    assert rows(analyst, dated)["Debt"] == str((indebted & ~old).sum())
    shown = ((frame.day < TESTED) & ~old & ~indebted).sum()
    assert f"of {shown:,} rows" in dated.described.text()
    assert dated.columns.profiles["age"].summary == "20 to 60"
    analyst.press("Alt+Up")
    assert rows(analyst, dated)["Debt"] == str(indebted.sum())
    analyst.click_cell(table, (Step.EXCLUSION, "Old"), "Rows")
    analyst.click(dated.lower_pane.edits["edit-exclusion"])
    dialog = QApplication.activeModalWidget()
    analyst.type(dialog.name, "Debt")
    assert "already an exclusion" in dialog.problem.text
    analyst.type(dialog.name, "Retired")
    assert [one.name for one in analyst.project.exclusions] == ["Debt", "Retired"]
    analyst.press("Del")
    assert "Retired" not in rows(analyst, dated)
    analyst.press("Ctrl+Z")
    assert rows(analyst, dated)["Retired"] == str((old & ~indebted).sum())


def test_the_target_is_defined_from_its_list_and_edited(analyst, page, frame):
    analyst.choose(page.target.column, "Define by a condition…")
    dialog = QApplication.activeModalWidget()
    write(analyst, dialog.event_condition, "dpd >= 90")
    write(analyst, dialog.indeterminate, "dpd >= 30")
    bad, late = frame.dpd >= 90, frame.dpd.between(30, 89)
    assert analyst.read(dialog.counts, "Rows")[:2] == [f"{bad.sum():,}", f"{late.sum():,}"]
    assert "'dpd'" in dialog.note.text()
    analyst.click(dialog.confirm_button)
    assert page.target.column.currentText() == "outcome"
    assert "dpd" not in analyst.project.predictors
    before = analyst.session.assignment.sealed(analyst.project)
    analyst.click(page.target.definition)
    dialog = QApplication.activeModalWidget()
    assert dialog.indeterminate.text() == "dpd >= 30"
    write(analyst, dialog.event_condition, "dpd >= 60")
    analyst.type(dialog.name, "default")
    assert analyst.project.derived == ["default"]
    assert (analyst.session.assignment.sealed(analyst.project) == before).all()
    analyst.click(page.lower_pane.tabs, page.lower_pane.tabs.tabRect(1).center())
    assert rows(analyst, page)["Indeterminate"] == f"{frame.dpd[~before].between(30, 59).sum():,}"
    analyst.go_to("Model")
    analyst.press("F5")
    analyst.page.tabs.setCurrentIndex(TABS.index(GradesTab))
    analyst.settle()
    assert "Indeterminate rows" in analyst.page.stack.tab(GradesTab).bands.indeterminates.text()


def test_opening_the_test_sample_applies_an_exclusion_that_spared_it(analyst, dated, frame):
    exclude(analyst, dated, "bad = 1 AND debt < 0.5", "Fraud")
    later = frame[frame.day >= TESTED]
    assert rows(analyst, dated)["Test"] == str(len(later))
    analyst.go_to("Model")
    analyst.press("F5")
    page = analyst.go_to("Evaluate")
    analyst.will_answer("Open it")
    analyst.click(page.sources.open_test)
    kept = len(later) - len(later.query("bad == 1 and debt < 0.5"))
    assert page.sources.sample_boxes["Test"].text() == f"Test ({kept})"
    assert kept < len(later)
    assert not out_of_date(analyst.project)
    analyst.press("Ctrl+Z")
    assert analyst.session.assignment.sizes[Sample.TEST] == kept
