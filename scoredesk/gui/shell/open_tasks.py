"""The jobs that read a data file or a project, off the GUI thread."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from scoredesk.core.errors import listed
from scoredesk.gui.pages.page import PageId
from scoredesk.gui.session import Session
from scoredesk.gui.shell.page_list import import_pages
from scoredesk.io.recovery import Recovery
from scoredesk.io.tables import DataTable, load_table
from scoredesk.jobs.bin import prepare_ranking
from scoredesk.jobs.create import start_on_table
from scoredesk.jobs.open import Found, data_path, dataset_of, find_data, in_percent, read_again
from scoredesk.plugin_host.registry import Registry, installed
from scoredesk.project.engine_table import EngineTable
from scoredesk.project.read_options import AmbiguousFile, ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress


@dataclass(frozen=True)
class Read:
    """A table; where there are `doubts`, as read with the first answer to each."""

    table: DataTable
    doubts: tuple[AmbiguousFile, ...] = ()


@dataclass(frozen=True)
class Opened(Found):
    """What was found, made ready for the window."""

    # Loaded here, off the GUI thread, since a plugin may be slow to import.
    registry: Registry = field(default_factory=installed)

    def __post_init__(self) -> None:
        prepare_ranking(self.project)
        import_pages(PageId.DATA, PageId.BINS)

    def session(self) -> Session:
        notices = (*self.notices, *_plugin_notices(self.project, self.registry))
        session = Session(self.project, self.dataset, self.registry, None, notices)
        session.descriptions, session.data_problem = self.descriptions, self.problem
        return session


def read_data(origin: Path | bytes, options: ReadOptions, progress: Progress) -> Read:
    doubts: list[AmbiguousFile] = []
    while True:
        try:
            return Read(load_table(origin, options, in_percent(progress)), tuple(doubts))
        except AmbiguousFile as doubt:
            doubts.append(doubt)
            first: dict[str, Any] = {doubt.option: next(iter(doubt.choices.values()))}
            options = replace(options, **first)


def start_project(table: DataTable, path: Path | None, progress: Progress) -> Opened:
    project = start_on_table(table, path, progress)
    return Opened(project, dataset_of(table.frame), table.notices, table.descriptions)


def start_in_engine(
    place: EngineTable, path: Path | None, options: ReadOptions, progress: Progress
) -> Opened:
    from scoredesk.jobs.engine_tables import open_rows, start_on_rows

    rows = open_rows(place, path, options, progress)
    return Opened(start_on_rows(rows, progress), rows.dataset, rows.notices)


def open_data(project: Project, path: Path | None, progress: Progress) -> Opened:
    return Opened(**vars(find_data(project, path, progress)))


def open_again(
    project: Project, before: pd.DataFrame, table: DataTable, path: Path | None
) -> Opened:
    return Opened(**vars(read_again(project, before, table, path)))


def recover(recovery: Recovery, progress: Progress) -> Opened:
    project, frame = recovery.load()
    if frame is not None:
        return Opened(project, dataset_of(frame))
    return open_data(project, data_path(project), progress)


def _plugin_notices(project: Project, registry: Registry) -> list[str]:
    used = {one.binning.method.binner for one in project.variables.values() if one.binning}
    notices = list(map(str, registry.failures))
    if missing := sorted(used.difference(registry.binners)):
        notices.append(
            f"The binner {listed(missing)} is not installed. Its bins are kept, and can be edited."
        )
    return notices
