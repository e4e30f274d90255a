"""Opening the test sample, which undo does not seal again: what has been seen stays seen."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from scoredesk.core.samples import Sample
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.questions import ask
from scoredesk.jobs.evaluate import open_test

_QUESTION = (
    "Open the test sample?\n\nIt gives an honest result only once: whatever you change after "
    "seeing it has been tuned to it. The project records when it was opened, and this cannot be "
    "undone."
)


def ask_to_open_test(parent: QWidget, session: Session) -> bool:
    broken = session.project.broken_seal
    if not ask(parent, f"{_QUESTION}\n\n{broken}" if broken else _QUESTION, ["Open it"]):
        return False
    when = open_test(session.project).test_opened

    def record() -> None:
        if session.project.is_sealed(Sample.TEST):
            session.amend(replace(session.project, test_opened=when))

    session.changed.connect(record)
    record()
    return True
