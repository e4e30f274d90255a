"""Keeping track, in the background, of the variables that seem too good to be true."""

from PySide6.QtCore import QObject, Signal

from scoredesk.gui.computed import Computed
from scoredesk.gui.session import Session
from scoredesk.model.leakage import Leak, likely_leaks

LEAK_MARK = "⚠"


class Leaks(QObject):
    """The last answer stands until the next, so that no warning flickers at each edit."""

    found = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._leaks = Computed[dict[str, Leak]](session.tasks, "leaks", self._ended, kept=8)
        self._known: dict[str, Leak] = {}

    def of(self, name: str) -> Leak | None:
        return self._known.get(name)

    def warning(self, name: str) -> str:
        leak = self.of(name)
        if leak is None:
            return ""
        if not leak.plain:
            return f"Possibly a leak. {leak.reason} Check that it is known before the outcome."
        if name in self._session.project.selection.forced:
            return f"Likely a leak. {leak.reason} You have forced it into the model."
        return f"Likely a leak. {leak.reason} The model leaves it out unless you force it in."

    def follow(self) -> None:
        session, project = self._session, self._session.project
        # A leak stands out against the other variables, so all of them must have their bins.
        if self._leaks.waiting or (project.pending and not session.paused):
            return
        binned = {n: b for n in project.predictors if (b := project.variables[n].current)}
        if (
            found := self._leaks.want(binned, lambda progress: likely_leaks(binned, progress))
        ) is not None:
            self._adopt(found)

    def _ended(self) -> None:
        found = self._leaks.value
        if found is None:
            self._leaks.tell_problem()
        else:
            self._adopt(found)
        self.follow()

    def _adopt(self, found: dict[str, Leak]) -> None:
        if found != self._known:
            self._known = found
            self.found.emit()
