"""Undo and redo, as a list of snapshots."""

from dataclasses import dataclass, replace

from scoredesk.project.change_log import logged
from scoredesk.project.state import Project

_MOST_STEPS = 500


@dataclass(frozen=True)
class Step:
    """A project, what was done to reach it, and to which variable if only one."""

    project: Project
    label: str = ""
    variable: str | None = None


class UndoStack:
    def __init__(self, project: Project) -> None:
        self._past = [Step(project)]
        self._future: list[Step] = []

    @property
    def project(self) -> Project:
        return self._past[-1].project

    @property
    def to_undo(self) -> Step | None:
        return self._past[-1] if len(self._past) > 1 else None

    @property
    def to_redo(self) -> Step | None:
        return self._future[-1] if self._future else None

    def push(self, step: Step, *, same_gesture: bool = False) -> None:
        """Add a step, and log it. One that goes on with the last one's gesture replaces it."""
        last, project = self._past[-1], step.project
        if same_gesture and (last.label, last.variable) == (step.label, step.variable):
            self._past.pop()
            project = replace(project, changes=self.project.changes)
        step = replace(step, project=logged(self.project, project, step.label))
        self._past = [*self._past[-_MOST_STEPS:], step]
        self._future.clear()

    def amend(self, project: Project) -> None:
        """Complete the present step, as when the bins that it called for arrive."""
        self._past[-1] = replace(self._past[-1], project=project)

    def undo(self) -> Step:
        self._future.append(self._past.pop())
        return self._future[-1]

    def redo(self) -> Step:
        self._past.append(self._future.pop())
        return self._past[-1]
