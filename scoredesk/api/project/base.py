"""What every part of `sd.Project` stands on: its state, its rows, its file and its change log."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from scoredesk.api.arguments import Location, as_path, is_location, warn_of
from scoredesk.api.connecting import naming_the_keyword
from scoredesk.binning.evidence.study import Study
from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset, assignment_key
from scoredesk.io.project_file import ChangedOnDisk, ProjectFile
from scoredesk.jobs.bin import bin_waiting, bring_up_to_date
from scoredesk.jobs.open import dataset_of, open_data
from scoredesk.jobs.save import file_to_replace, save
from scoredesk.plugin_host.registry import installed
from scoredesk.project import state
from scoredesk.project.change_log import logged, losses, with_reason
from scoredesk.project.log_entry import Change, now

_HOW_TO_FORCE = "overwrite=True"


@dataclass(eq=False)
class Rows:
    """A project's rows, read when first needed and then shared by all that is made from it."""

    dataset: Dataset | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """An engine's rows are opened again when they are needed."""
        return _rows_of, (self.dataset.frame if type(self.dataset) is Dataset else None,)


def _rows_of(frame: pd.DataFrame | None) -> Rows:
    """A copy leaves behind the caches, and their lock, which cannot be pickled."""
    return Rows(None if frame is None else dataset_of(frame))


@dataclass(eq=False)
class Unsealing:
    """When the test sample was opened, by this project or by any that it is related to.

    What has been seen stays seen, so going back to an earlier value does not hide it.
    """

    time: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class ProjectBase:
    """`project` is the state that a file holds: every decision, and no rows."""

    project: state.Project
    file: ProjectFile | None = None
    _rows: Rows = field(default_factory=Rows)
    _unsealing: Unsealing = field(default_factory=Unsealing)
    # The files that this project, or one that it is related to, has written; by their real paths.
    _written: dict[Path, ProjectFile] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.project, state.Project):
            raise ScoreDeskError("Get a project from `new_project` or `open_project`.")

    @classmethod
    def of(cls, project: state.Project, rows: Dataset | pd.DataFrame | None) -> Self:
        """A project with no file. Without `rows`, they are read from its data file if needed."""
        return cls(
            project, None, Rows(dataset_of(rows) if isinstance(rows, pd.DataFrame) else rows)
        )

    @classmethod
    def given(cls, project: "Self | Location") -> Self:
        """The project itself, or the one in a file."""
        if isinstance(project, cls):
            return project
        if not is_location(project):
            raise ScoreDeskError(f"Expected a project or its path, not a {type(project).__name__}.")
        file = ProjectFile(as_path(project))  # type: ignore[arg-type]
        return cls(file.load(), file)

    def __sklearn_clone__(self) -> Self:
        """A project never changes, so the clones of an estimator can share it and its rows."""
        return self

    @property
    def path(self) -> Path | None:
        """The file that it was opened from, if any."""
        return self.file.path if self.file else None

    @property
    def _dataset(self) -> Dataset:
        """The rows. Their file is read once, and must be as it was when the project was saved."""
        if self._rows.dataset is None:
            with naming_the_keyword():
                self._rows.dataset = open_data(self.project)
        return self._rows.dataset

    @property
    def _dataset_if_any(self) -> Dataset | None:
        """None for an imported card that has been given no data."""
        return self._dataset if self.project.data.rows else None

    def save(self, path: Location | None = None, *, overwrite: bool = False) -> None:
        """Write the project and, if its rows have no file, those as Parquet beside it.

        Parameters
        ----------
        path : path ending in `.scoredesk`, optional
            By default the file that it was opened from.
        overwrite : bool, default False
            Replace work that would otherwise stop the save: that of another project in the file,
            or what was saved there since this project last read or wrote it.
        """
        file = self.file if path is None else self._file_at(as_path(path), overwrite)
        if file is None:
            raise ScoreDeskError("This project has no file yet: give `save` a path.")
        try:
            save(self._on_record, self._rows.dataset, file, overwrite=overwrite)
        except ChangedOnDisk as error:
            raise ChangedOnDisk(f"{error} Choose another name, or add {_HOW_TO_FORCE}.") from error
        self._written[file.path.resolve()] = file

    def _file_at(self, path: Path, overwrite: bool) -> ProjectFile:
        path = path.absolute()  # the notebook may change its folder before the next save
        if self.file and self.file.path.resolve() == path.resolve():
            return self.file
        if known := self._written.get(path.resolve()):
            return known
        return ProjectFile(path) if overwrite else file_to_replace(path, _HOW_TO_FORCE)

    @property
    def _on_record(self) -> state.Project:
        """The state for anything that leaves Python, which must say if the test was seen."""
        project, seen = self.project, self._unsealing.time
        return replace(project, test_opened=seen) if seen and not project.test_opened else project

    @cached_property
    def _binned(self) -> state.Project:
        """The state with no bins waiting, as some may be in a file that the window saved."""
        if not self.project.pending:
            return self.project
        return bin_waiting(self.project, self._dataset, installed())

    def _check_column(self, name: object) -> None:
        if not isinstance(name, str):
            raise ScoreDeskError(f"Give one column's name, as text, not {name!r}.")
        self.project.variable(name)

    def _study(self, name: str) -> Study:
        self._check_column(name)
        return Study(self._binned, self._dataset, installed(), name)

    def _edited(self, action: str, project: state.Project, reason: str, variable: str = "") -> Self:
        """The next project: with its samples drawn, its bins up to date, and the step logged."""
        before = self.project
        if project.pending or assignment_key(project) != assignment_key(before):
            waiting = project.pending
            project = bring_up_to_date(project, self._dataset, installed())
            warn_of_failures(project, waiting)
        if project.broken_seal != before.broken_seal:
            warn_of([str(project.broken_seal)])
        warn_of(losses(before, project))
        project = logged(before, project, action)
        if reason:
            if len(project.changes) == len(before.changes):
                entry = Change(now(), variable, action)
                project = replace(project, changes=(*project.changes, entry))
            for index in range(len(before.changes), len(project.changes)):
                project = with_reason(project, index, reason)
        return replace(self, project=project)


def warn_of_failures(project: state.Project, names: list[str]) -> None:
    failures = {name: project.variables[name].failure for name in names}
    warn_of(f"{name!r} is not binned. {cause}" for name, cause in failures.items() if cause)


def sole(names: list[str]) -> str:
    """The variable under which the change log lists a step; none if it took in several."""
    return names[0] if len(names) == 1 else ""
