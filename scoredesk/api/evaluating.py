"""Judging a project that is given as an object or as a path."""

from typing import Any

from scoredesk.api.arguments import Location, as_path
from scoredesk.api.predictions import Compared
from scoredesk.api.project import Project
from scoredesk.api.project.model import HOW_TO_OPEN, question_of
from scoredesk.jobs.evaluate import evaluate_file
from scoredesk.plugin_host.registry import installed


def evaluate_project(path: Location | Project, **keywords: Any) -> Compared:
    """Judge a project's model on each sample that is not sealed.

    Parameters
    ----------
    path : path or Project
    **keywords
        Those of `Project.evaluate`, such as `folds=5`. Given a path, `open_test=True` is recorded
        in the file at once.
    """
    if isinstance(path, Project):
        return path.evaluate(**keywords)
    return Compared(evaluate_file(as_path(path), installed(), question_of(**keywords), HOW_TO_OPEN))
