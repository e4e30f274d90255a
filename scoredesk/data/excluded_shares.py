"""How much of the development data each exclusion takes out, as a yardstick for later rows."""

from scoredesk.data.dataset import Dataset
from scoredesk.data.exclusions import excluded_by
from scoredesk.project.state import Project


def excluded_shares(project: Project, dataset: Dataset) -> dict[str, float]:
    """By condition, each taken alone, among the rows that are not sealed."""
    divider, seen = dataset.divider(project), ~dataset.assignment(project).sealed(project)
    return {
        one.condition: float(excluded_by(project, dataset.frame, divider, one)[0][seen].mean())
        for one in project.exclusions
    }
