"""The report's details, typed on the Export page."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scoredesk.project.document import Document, SignOff
from tests.modelling import loans, saved


def test_details_are_typed_checked_and_undone(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans()))
    analyst.click(analyst.go_to("Export").buttons["details"])
    dialog = QApplication.activeModalWidget()
    QTest.keyClicks(dialog.title, "Car loans")
    analyst.type(dialog.signers[0][1], "Risk team")
    assert "needs a role" in dialog.problem.text
    analyst.type(dialog.signers[0][0], "Validator")
    signed = (SignOff("Validator", "Risk team"),)
    assert analyst.project.document == Document("Car loans", sign_offs=signed)
    analyst.session.undo()
    assert analyst.project.document == Document()
