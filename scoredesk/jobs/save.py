"""Saving a project, with its rows beside it if they have no file of their own."""

from dataclasses import replace
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.io.project_file import ProjectFile, check_project_name
from scoredesk.io.reject_table import with_rejects_beside
from scoredesk.io.sources import with_data_beside
from scoredesk.jobs.baselines import own_rows, with_baselines
from scoredesk.project.settings import holds_work
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


def file_to_replace(path: Path, how_to_force: str) -> ProjectFile:
    """The file for a project that did not come from it. It may hold only automatic bins."""
    check_project_name(path)
    file = ProjectFile(path)
    if path.exists():
        project = file.load()
        by_hand = holds_work(replace(project, model=None))
        held = {
            "a fitted model": project.model is not None,
            "an opened test sample": project.test_opened is not None,
            "hand-edited bins, pins, reviews or choices of variables": by_hand,
        }
        if lost := [what for what, there in held.items() if there]:
            raise ScoreDeskError(
                f"{path} holds {' and '.join(lost)}. Choose another name, or add {how_to_force}."
            )
    return file


def save(
    project: Project,
    dataset: Dataset | None,
    file: ProjectFile,
    progress: Progress = no_progress,
    *,
    overwrite: bool = False,
    count: bool = True,
) -> None:
    """`dataset` holds the project's rows, or is None where they are not at hand.

    Raises `ChangedOnDisk` rather than lose someone else's work, unless told to overwrite.
    Without `count`, no rows are counted to give a model the figures that monitoring needs.
    """
    check_project_name(file.path)
    if project.data.unsaved and dataset is not None:
        project = with_data_beside(project, dataset.frame, file.path)
    place = project.data.engine
    if count and (dataset is not None or place is None or place.embedded):  # saving never connects
        project = with_baselines(project, own_rows(project, dataset, progress), progress)
    file.save(with_rejects_beside(project, file.path), overwrite=overwrite)
