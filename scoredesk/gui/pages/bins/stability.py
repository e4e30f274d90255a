"""Keeping each listed variable's PSI up to date, a batch at a time in the background."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from scoredesk.binning.evidence.drift import Drift, can_drift, drifts
from scoredesk.core.binning import Binning
from scoredesk.data.dataset import open_rows_key
from scoredesk.gui.computed import Computed
from scoredesk.gui.session import Session

_BATCH = 200
# A variable's own, and any that it was copied with.
_Bins: TypeAlias = tuple[Binning, Binning | None]


class Drifts:
    """`possible` is False without a date column, a validation sample or copied bins."""

    def __init__(self, session: Session, told: Callable[[], object]) -> None:
        self._session, self._told = session, told
        self._batch = Computed[dict[str, Drift]](session.tasks, "drift", self._ended)
        self._sought: dict[str, _Bins] = {}
        self._known: dict[str, tuple[_Bins, Drift | None]] = {}
        self._known_for: object = None
        self.possible = False

    def of(self, name: str) -> Drift | None:
        """The last found, so that an edit does not drop a variable from a filtered list."""
        return self._known[name][1] if name in self._known else None

    def follow(self) -> None:
        session, project = self._session, self._session.project
        rows = open_rows_key(project), project.time
        if rows != self._known_for:
            self._known_for, self._known = rows, {}
            self._batch.drop()
        self.possible = session.assignment is not None and can_drift(project, session.dataset)
        if not self.possible or self._batch.waiting or self._batch.stalled:
            return
        sought: dict[str, _Bins] = {}
        for name in project.predictors:
            variable = project.variables[name]
            if variable.current is None:
                continue
            bins = variable.current, variable.development
            if name not in self._known or self._known[name][0] != bins:
                sought[name] = bins
                if len(sought) == _BATCH:
                    break
        if sought:
            self._sought = sought
            self._batch.run(sought, partial(drifts, project, session.dataset, list(sought)))

    def _ended(self) -> None:
        if self._batch.stalled:
            return
        found = self._batch.value or {}  # if it failed, the Over time tab names the cause
        self._known |= {name: (bins, found.get(name)) for name, bins in self._sought.items()}
        self._told()
