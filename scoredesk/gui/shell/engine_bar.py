"""The one line that says why an engine's rows cannot be counted, and offers what to do."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout

from scoredesk.core.errors import ScoreDeskError
from scoredesk.engines.engine import TableChanged
from scoredesk.gui.pages.connecting import answered, wants_an_answer
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.layout import button


class EngineBar(Banner):
    """It goes when no job is stalled any longer. Nothing is tried again unasked."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._changed_table: ScoreDeskError | None = None
        self._run: Callable[[], object] = session.try_again
        self.button = button("", lambda: self._run(), "link")
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.addWidget(self.button)
        session.tasks.changed.connect(self._refresh)
        session.changed.connect(self._refresh)
        session.tasks.raised.connect(self._note)
        self._refresh()

    @property
    def _error(self) -> ScoreDeskError | None:
        errors = (stall.error for stall in reversed(self._session.tasks.stalled.values()))
        return next(filter(None, errors), None)

    def _note(self, error: ScoreDeskError) -> None:
        if isinstance(error, TableChanged) and self._session.project.data.sampled:
            self._changed_table = error

    def _refresh(self) -> None:
        session, find = self._session, self._session.data_wanted.emit
        if not session.has_data and session.project.data.server:
            saved = "The bins and the card are as saved."
            self._offer(f"{session.data_problem} {saved}", session.find_data_text, find)
        elif self._changed_table is not None:
            self._offer(str(self._changed_table), "Recount…", session.recount_wanted.emit)
        elif self._error is not None:
            self._offer(f"{self._error} Your work is intact.", "Try again", self._try_again)
        elif session.tasks.stalled and session.project.data.sampled:
            self._offer(
                "Counting was cancelled. Your work is intact.", "Try again", self._try_again
            )
        else:
            self.hide()

    def _offer(self, text: str, action: str, run: Callable[[], object]) -> None:
        self.button.setText(action)
        self._run = run
        self.show_warning(text)

    def _try_again(self) -> None:
        if not wants_an_answer(self._error) or answered(self.window(), self._error):
            self._session.try_again()
