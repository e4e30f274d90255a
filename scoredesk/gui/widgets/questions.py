"""Asking the analyst to choose."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def ask(parent: QWidget, question: str, answers: Sequence[str]) -> str | None:
    """The chosen answer, or None for Cancel. The first is the default."""
    box = QMessageBox(QMessageBox.Icon.Question, "ScoreDesk", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    role = QMessageBox.ButtonRole.AcceptRole
    buttons = [box.addButton(answer.replace("&", "&&"), role) for answer in answers]
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0])
    box.exec()
    chosen = [
        a for a, button in zip(answers, buttons, strict=True) if button is box.clickedButton()
    ]
    box.deleteLater()
    return chosen[0] if chosen else None
