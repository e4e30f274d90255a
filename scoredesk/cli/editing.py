"""Changing a saved project by the API's own edits, so that each is checked and logged alike."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.output import tell

if TYPE_CHECKING:
    from scoredesk.api.project import Project


def edit_saved(path: Path, edit: "Callable[[Project], Project]") -> "Project":
    """Nothing is saved unless every step of the edit works."""
    from scoredesk.api.project import Project

    before = Project.given(path)
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as told:
        project = edit(before)
    if project.project == before.project:
        return project
    project.save()
    for notice in told or ():
        tell(str(notice.message))
    if project.out_of_date:
        tell(f"The model is out of date, because {project.out_of_date}: run `scoredesk fit`.")
    tell(f"Saved {path}")
    return project
