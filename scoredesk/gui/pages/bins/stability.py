"""Keeping each listed variable's PSI up to date, a batch at a time in the background."""

from collections.abc import Callable

from scoredesk.binning.evidence.drift import Drift, can_drift, drifts
from scoredesk.core.binning import Binning
from scoredesk.data.dataset import assignment_key
from scoredesk.gui.session import Session

_BATCH = 200


class Drifts:
    """`possible` is False without a date column, a validation sample or copied bins."""

    def __init__(self, session: Session, told: Callable[[], object]) -> None:
        self._session, self._told = session, told
        self._known: dict[str, tuple[Binning, Drift | None]] = {}
        self._known_for: object = None
        self.possible = False

    def of(self, name: str) -> Drift | None:
        """The last found, so that an edit does not drop a variable from a filtered list."""
        return self._known[name][1] if name in self._known else None

    def follow(self) -> None:
        session, project = self._session, self._session.project
        rows = assignment_key(project), project.time, project.test_opened
        if rows != self._known_for:
            self._known_for, self._known = rows, {}
            session.tasks.drop("drift")
        self.possible = session.assignment is not None and can_drift(project, session.dataset)
        if not self.possible or "drift" in session.tasks.running:
            return
        waiting = {}
        for name in project.predictors:
            binning = project.variables[name].current
            if binning and (name not in self._known or self._known[name][0] is not binning):
                waiting[name] = binning
                if len(waiting) == _BATCH:
                    break

        def done(found: dict[str, Drift]) -> None:
            self._known |= {name: (binning, found.get(name)) for name, binning in waiting.items()}
            self._told()

        if waiting:
            session.tasks.start(
                "drift",
                "",
                lambda progress: drifts(project, session.dataset, list(waiting), progress),
                done,
                lambda _: done({}),  # the Over time tab names the cause
            )
