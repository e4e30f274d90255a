"""Saving a project, with its rows beside it if they have no file of their own."""

import pandas as pd

from scoredesk.io.project_file import ProjectFile, check_project_name
from scoredesk.io.sources import with_data_beside
from scoredesk.project.state import Project


def save(
    project: Project, frame: pd.DataFrame | None, file: ProjectFile, *, overwrite: bool = False
) -> None:
    """`frame` holds the project's rows, or is None where they are not at hand.

    Raises `ChangedOnDisk` rather than lose someone else's work, unless told to overwrite.
    """
    check_project_name(file.path)
    if project.data.path is None and frame is not None:
        project = with_data_beside(project, frame, file.path)
    file.save(project, overwrite=overwrite)
