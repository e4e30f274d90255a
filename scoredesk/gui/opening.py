"""The jobs that read a data file or a project, off the GUI thread."""

from dataclasses import dataclass, replace
from pathlib import Path

from scoredesk.core.project import Project
from scoredesk.core.read_options import ReadOptions
from scoredesk.registry import installed
from scoredesk.storage.project_file import load_project
from scoredesk.storage.sources import open_source
from scoredesk.workflow.dataset import Dataset
from scoredesk.workflow.parallel import Progress
from scoredesk.workflow.projects import new_project, on_changed_data


@dataclass(frozen=True)
class Opened:
    """`saved` is the project as its file has it; without a `dataset`, its data was not found."""

    project: Project
    dataset: Dataset | None
    notices: tuple[str, ...] = ()
    saved: Project | None = None


def open_data(path: Path, options: ReadOptions, progress: Progress) -> Opened:
    table, source = open_source(path, options)
    project = new_project(table.frame, source, table.special, progress)
    return Opened(project, Dataset(table.frame), (*table.notices, *_plugin_notices()))


def open_project(path: Path, moved_data: Path | None, progress: Progress) -> Opened:
    saved = load_project(path)
    data = moved_data or Path(saved.data.path or "")
    if not data.is_file():
        return Opened(saved, None)
    progress(0, 0)
    table, source = open_source(data, saved.data.options)
    if source.fingerprint != saved.data.fingerprint:
        project = on_changed_data(saved, table.frame, source)
    else:
        project = replace(saved, data=source) if moved_data else saved
    return Opened(project, Dataset(table.frame), _plugin_notices(), saved)


def _plugin_notices() -> tuple[str, ...]:
    return tuple(map(str, installed().failures))
