"""Asking the analyst before connecting to a project's database, and for its password."""

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.engines.addresses import NeedsPassword, NotAgreed, agree
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import STRETCH, button, form, label, row
from scoredesk.gui.widgets.questions import ask

_QUESTION = (
    "This project's rows lie in a database.\n\nAddress: {}\nTable: {!r}\n\nConnect only if you "
    "know both. Otherwise, only what the project has saved is shown."
)


def wants_an_answer(error: ScoreDeskError | None) -> bool:
    return isinstance(error, NotAgreed | NeedsPassword)


def answered(parent: QWidget, error: ScoreDeskError | None) -> bool:
    """Whether the analyst has given the leave or the password that the error asks for."""
    if isinstance(error, NeedsPassword):
        return PasswordDialog(parent, error).exec() == QDialog.DialogCode.Accepted
    if isinstance(error, NotAgreed):
        # Enter must not connect unread.
        question = _QUESTION.format(error.address, ".".join(error.table))
        if ask(parent, question, ["Connect"], "Not now", cautious=True):
            agree(error.address)
            return True
    return False


class PasswordDialog(Dialog):
    def __init__(self, parent: QWidget, error: NeedsPassword) -> None:
        super().__init__(parent, "Password")
        self._address = error.address
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.password.returnPressed.connect(self._confirm)
        self.lay_out(
            label(error.address, "heading", wrap=True),
            label(str(error), wrap=True),
            form({"Password": self.password}),
            label("It is kept in memory until ScoreDesk closes, and never saved.", "muted"),
            row(
                STRETCH, button("Cancel", self.reject), button("Connect", self._confirm, "primary")
            ),
        )
        self.setMinimumWidth(480)

    def _confirm(self) -> None:
        agree(self._address, self.password.text())
        self.accept()
