"""Asking the analyst to choose."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Answer = TypeVar("Answer", bound=str)


def ask(
    parent: QWidget,
    question: str,
    answers: Sequence[Answer],
    neither: str = "",
    *,
    cautious: bool = False,
) -> Answer | None:
    """The chosen answer, or None for Cancel, which `neither` renames.

    The first is the default, or Cancel where the question is `cautious`.
    """
    box = QMessageBox(QMessageBox.Icon.Question, "ScoreDesk", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    role = QMessageBox.ButtonRole.AcceptRole
    buttons = [box.addButton(answer.replace("&", "&&"), role) for answer in answers]
    cancel = box.addButton(QMessageBox.StandardButton.Cancel)
    if neither:
        cancel.setText(neither)
    box.setDefaultButton(cancel if cautious else buttons[0])
    box.exec()
    chosen = [
        a for a, button in zip(answers, buttons, strict=True) if button is box.clickedButton()
    ]
    box.deleteLater()
    return chosen[0] if chosen else None
