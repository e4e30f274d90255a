"""The jobs that read a data file or a project, off the GUI thread."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from scoredesk.binning.variables import work_out_strengths
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.data.dataset import Dataset
from scoredesk.data.profiles import column_type
from scoredesk.data.set_up import new_project, on_changed_data
from scoredesk.gui.pages.page import PageId
from scoredesk.gui.session import Session
from scoredesk.gui.shell.page_list import import_pages
from scoredesk.io.recovery import Recovery
from scoredesk.io.sources import describe, reopen_source
from scoredesk.io.tables import DataTable, load_table
from scoredesk.io.tables.cells import Watch
from scoredesk.plugin_host.registry import Registry, installed
from scoredesk.project.read_options import AmbiguousFile, ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress


@dataclass(frozen=True)
class Read:
    """A table; where there are `doubts`, as read with the first answer to each."""

    table: DataTable
    doubts: tuple[AmbiguousFile, ...] = ()


@dataclass(frozen=True)
class Opened:
    """A project and its rows. With a `problem`, there are none.

    `recounted` is the project as it would be on these rows, if they are not its own.
    """

    project: Project
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    notices: tuple[str, ...] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict)
    problem: str = ""
    recounted: Project | None = None
    # Loaded here, off the GUI thread, since a plugin may be slow to import.
    registry: Registry = field(default_factory=installed)

    def __post_init__(self) -> None:
        work_out_strengths(self.project.variables.values())
        import_pages(PageId.DATA, PageId.BINS)

    def session(self) -> Session:
        notices = (*self.notices, *_plugin_notices(self.project, self.registry))
        session = Session(self.project, Dataset(self.frame), self.registry, None, notices)
        session.descriptions, session.data_problem = self.descriptions, self.problem
        return session


def read_data(origin: Path | bytes, options: ReadOptions, progress: Progress) -> Read:
    doubts: list[AmbiguousFile] = []
    while True:
        try:
            return Read(load_table(origin, options, _in_percent(progress)), tuple(doubts))
        except AmbiguousFile as doubt:
            doubts.append(doubt)
            first: dict[str, Any] = {doubt.option: next(iter(doubt.choices.values()))}
            options = replace(options, **first)


def start_project(table: DataTable, path: Path | None, progress: Progress) -> Opened:
    project = new_project(table.frame, describe(table, path), table.special, progress)
    return Opened(project, table.frame, table.notices, table.descriptions)


def find_data(project: Project, path: Path | None, progress: Progress) -> Opened:
    """The project with its data at `path`, or without data and with the reason."""
    if path is None:
        return Opened(project, problem="This project's data was never saved.")
    if not path.exists():
        return Opened(project, problem=f"The data is no longer at {path}.")
    try:
        table, source = reopen_source(project, path, _in_percent(progress))
    except AmbiguousFile as doubt:
        return Opened(project, problem=f"{path} has changed. {doubt.question}")
    except ScoreDeskError as error:
        return Opened(project, problem=str(error))
    if source.fingerprint == project.data.fingerprint:
        same = project if source == project.data else replace(project, data=source)
        return Opened(same, table.frame, (), table.descriptions)
    try:
        recounted = on_changed_data(project, table.frame, source)
    except ScoreDeskError as error:
        return Opened(project, problem=f"{path} does not fit this project. {error}")
    return Opened(project, table.frame, table.notices, table.descriptions, recounted=recounted)


def read_again(
    project: Project, before: pd.DataFrame, table: DataTable, path: Path | None
) -> Opened:
    """The project on its data as read with other options."""
    source, frame = describe(table, path), table.frame
    shared = before.columns.intersection(frame.columns)
    retyped = {name for name in shared if column_type(before[name]) is not column_type(frame[name])}
    if source.fingerprint == project.data.fingerprint:
        project = replace(project, data=source)
    else:
        project = on_changed_data(project, frame, source, retyped)
    return Opened(project, frame, table.notices, table.descriptions)


def recover(recovery: Recovery, progress: Progress) -> Opened:
    project, frame = recovery.load()
    if frame is not None:
        return Opened(project, frame)
    return find_data(project, data_path(project), progress)


def data_path(project: Project) -> Path | None:
    return None if project.data.path is None else Path(project.data.path)


def _in_percent(progress: Progress) -> Watch:
    return lambda share: progress(round(100 * share), 100)


def _plugin_notices(project: Project, registry: Registry) -> list[str]:
    used = {one.binning.method.binner for one in project.variables.values() if one.binning}
    notices = list(map(str, registry.failures))
    if missing := sorted(used.difference(registry.binners)):
        notices.append(
            f"The binner {listed(missing)} is not installed. Its bins are kept, and can be edited."
        )
    return notices
