"""Opening a project's data: where it was, where it has moved to, or as it has since become."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.data.profiles import column_type
from scoredesk.data.set_up import on_changed_data
from scoredesk.io.reject_table import read_rejects
from scoredesk.io.sources import describe, describe_frame, project_frame, reopen_source
from scoredesk.io.tables import DataTable
from scoredesk.io.tables.cells import Watch
from scoredesk.jobs.import_card import with_first_data
from scoredesk.project.read_options import AmbiguousFile
from scoredesk.project.state import DataSource, Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True)
class Found:
    """A project and its rows. With a `problem`, there are none.

    `recounted` is the project as it would be on these rows, if they are not its own. `cause` is the
    error behind a problem, where there was one.
    """

    project: Project
    dataset: Dataset = field(default_factory=lambda: dataset_of(pd.DataFrame()))
    notices: tuple[str, ...] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict)
    problem: str = ""
    recounted: Project | None = None
    cause: ScoreDeskError | None = None


def open_data(project: Project, progress: Progress = no_progress) -> Dataset:
    """The project's rows. Raises unless they are as they were when it was saved."""
    if project.data.engine is None:
        return dataset_of(project_frame(project))
    source, dataset, _ = _in_engine(project, data_path(project), progress)
    if source.fingerprint != project.data.fingerprint:
        raise ScoreDeskError(
            f"{source.name} has changed since the project was saved. "
            "Open the project in the window to recount its bins, or call `recount` in Python."
        )
    return dataset


def _in_engine(
    project: Project, path: Path | None, progress: Progress
) -> tuple[DataSource, Dataset, tuple[str, ...]]:
    # Imported here, so that a project on a file loads none of the engines.
    from scoredesk.jobs.engine_tables import open_rows

    assert project.data.engine is not None
    rows = open_rows(project.data.engine, path, project.data.options, progress)
    return rows.source, rows.dataset, rows.notices


def dataset_of(frame: pd.DataFrame) -> Dataset:
    """A project's rows, from which its rejects' own table is found when it is needed."""
    return Dataset(frame, read_rejects)


def data_path(project: Project) -> Path | None:
    return None if project.data.path is None else Path(project.data.path)


def with_sample_size(project: Project, rows: int) -> Project:
    """The project as it is to be found again, with so many of its table's rows at hand."""
    if project.data.engine is None:
        raise ScoreDeskError("Only a table that an engine counts has a sample.")
    place = replace(project.data.engine, sample_rows=rows)
    return replace(project, data=replace(project.data, engine=place))


def find_data(project: Project, path: Path | None, progress: Progress = no_progress) -> Found:
    """The project with its data at `path`, or without data and with the reason."""
    place, descriptions = project.data.engine, dict[str, str]()
    on_server = place is not None and not place.embedded
    if path is None and not project.data.rows:
        return Found(project, problem="This card has been given no data.")
    if path is None and not on_server:
        return Found(project, problem="This project's data was never saved.")
    if path is not None and not path.exists():
        return Found(project, problem=f"The data is no longer at {path}.")
    name = path or project.data.name
    try:
        if path is None or (place is not None and place.embedded):
            source, dataset, notices = _in_engine(project, path, progress)
        else:
            table, source = reopen_source(project, path, in_percent(progress))
            dataset, notices = dataset_of(table.frame), table.notices
            descriptions = dict(table.descriptions)
    except AmbiguousFile as doubt:
        return Found(project, problem=f"{name} has changed. {doubt.question}")
    except ScoreDeskError as error:
        return Found(project, problem=str(error), cause=error)
    if source.fingerprint == project.data.fingerprint:
        same = project if source == project.data else replace(project, data=source)
        return Found(same, dataset, (), descriptions)
    try:
        recounted = on_changed_data(project, dataset.frame, source)
        if not project.data.rows:
            return Found(with_first_data(recounted, dataset), dataset, notices, descriptions)
    except ScoreDeskError as error:
        return Found(project, problem=f"{name} does not fit this project. {error}")
    return Found(project, dataset, notices, descriptions, recounted=recounted)


def read_again(
    project: Project, before: pd.DataFrame, table: DataTable, path: Path | None
) -> Found:
    """The project on its data as read with other options. `before` is how it was read."""
    frame = table.frame
    shared = before.columns.intersection(frame.columns)
    retyped = {name for name in shared if column_type(before[name]) is not column_type(frame[name])}
    project = _on_rows(project, frame, describe(table, path), retyped)
    return Found(project, dataset_of(frame), table.notices, table.descriptions)


def on_frame(project: Project, frame: pd.DataFrame) -> Project:
    """The project on a caller's frame, which may hold its own rows or others."""
    source = describe_frame(frame)
    if source.fingerprint == project.data.fingerprint:
        # How the cells were first written shows only in the file that they came from.
        source = replace(source, schema=project.data.schema, options=project.data.options)
    return _on_rows(project, frame, source, set())


def in_percent(progress: Progress) -> Watch:
    return lambda share: progress(round(100 * share), 100)


def _on_rows(
    project: Project, frame: pd.DataFrame, source: DataSource, retyped: set[str]
) -> Project:
    if source.fingerprint == project.data.fingerprint:
        return replace(project, data=source)
    return on_changed_data(project, frame, source, retyped)
