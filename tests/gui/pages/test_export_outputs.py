"""A query's further columns, the reason codes, and other kinds of model on the Export page."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import scoredesk as sd
from scoredesk.gui.pages.export.reason_dialog import CODE, WORDING
from scoredesk.project.candidates import for_use
from tests.exports.outputs import assert_same, on_sqlite
from tests.gui.pages.test_export_page import export_to, pick, tick
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS = loans(900)


def opened(analyst, tmp_path, target, edit=lambda project: project):
    ROWS.to_csv(tmp_path / "loans.csv", index=False)
    project = edit(sd.new_project(tmp_path / "loans.csv", target).fit(force_in=["debt"]))
    project.save(tmp_path / "loans.scoredesk")
    analyst.open(tmp_path / "loans.scoredesk")
    return project, analyst.go_to("Export")


def type_in(analyst, dialog, subject, column, text):
    item = next(item for item, own in dialog.lines.items() if own == subject)
    tree = dialog.tree
    analyst.click(tree.viewport(), tree.visualRect(tree.indexFromItem(item, column)).center())
    analyst.press("F2")
    analyst.type(QApplication.focusWidget(), text)
    QTest.qWait(10)
    return item


def test_a_query_gives_what_is_ticked_and_offers_only_what_the_model_has(analyst, tmp_path):
    project, page = opened(analyst, tmp_path, "bad", lambda project: project.set_cutoff(520))
    extras = page.options.extras
    assert not extras.isVisible()
    pick(analyst, "sql")
    assert not extras.boxes["grade"].isEnabled()
    for name in ("probability", "decision"):
        tick(analyst, extras.boxes[name])
    analyst.type(extras.reasons, "2")
    assert "AS reason_2" in page.preview.code.toPlainText()
    export_to(analyst, tmp_path / "q.sql")
    found = on_sqlite((tmp_path / "q.sql").read_text(), ROWS).drop(columns=list(ROWS))
    assert_same(found, project.score(ROWS, decision=True, reasons=2))


def test_tab_goes_from_a_code_to_its_wording_and_enter_keeps_the_dialog(analyst, tmp_path):
    _, page = opened(analyst, tmp_path, "bad")
    pick(analyst, "python")
    analyst.click(page.buttons["reasons"])
    dialog = QApplication.activeModalWidget()
    analyst.press("F2")
    for text, key in [("R1", "Tab"), ("First", "Tab"), ("R2", "Tab"), ("Second", "Return")]:
        QTest.keyClicks(QApplication.focusWidget(), text)
        analyst.press(key)
    analyst.press("Return")
    assert dialog.isVisible()
    analyst.click(dialog.keep)
    assert analyst.project.reason_codes.wordings == {"R1": "First", "R2": "Second"}


@pytest.mark.parametrize("target", ["age", "home"])
def test_a_model_of_an_amount_or_of_classes_exports(analyst, tmp_path, target):
    project, page = opened(analyst, tmp_path, target)
    pick(analyst, "sql")
    assert not page.buttons["reasons"].isVisible()
    shown = [name for name, box in page.options.extras.boxes.items() if box.isVisible()]
    assert shown == (["probability"] if target == "home" else [])
    export_to(analyst, tmp_path / "q.sql")
    found = on_sqlite((tmp_path / "q.sql").read_text(), ROWS)
    assert_same(found[["prediction"]], project.score(ROWS)[["prediction"]])


@pytest.mark.parametrize("another_is_open", [False, True])
def test_reason_codes_are_typed_as_one_logged_step(analyst, tmp_path, another_is_open):
    _, page = opened(
        analyst, tmp_path, "bad", lambda p: p.copy_model("B") if another_is_open else p
    )
    pick(analyst, "python")
    before = analyst.project
    analyst.click(page.buttons["reasons"])
    dialog = QApplication.activeModalWidget()
    type_in(analyst, dialog, ("debt", ""), WORDING, "<b>Debts</b>")
    type_in(analyst, dialog, ("debt", ""), CODE, "R1")
    assert type_in(analyst, dialog, ("home", ""), CODE, "R1").text(WORDING) == "<b>Debts</b>"
    assert type_in(analyst, dialog, ("age", ""), CODE, "(none)").text(CODE) == ""
    assert dialog.problem.isVisible()
    analyst.click(dialog.keep)
    codes = for_use(analyst.project).reason_codes
    assert (codes.own("debt"), codes.own("home"), codes.own("age")) == ("R1", "R1", "")
    assert codes.wordings == {"R1": "<b>Debts</b>"}
    assert len(analyst.project.changes) == len(before.changes) + 2
    assert "'R1': '<b>Debts</b>'" in page.preview.code.toPlainText()
    analyst.press("Ctrl+Z")
    assert analyst.project == before
