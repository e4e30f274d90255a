"""How much of the development data each exclusion takes out, as a yardstick for later rows."""

from scoredesk.data.dataset import Dataset
from scoredesk.project.state import Project


def excluded_shares(project: Project, dataset: Dataset) -> dict[str, float]:
    """By condition, each taken alone, among the rows that are not sealed."""
    rows = dataset.condensed(project)
    assignment = rows.assignment(project)
    seen, count = ~assignment.sealed(project), assignment.outcome.rows_in
    return {
        one.condition: count(rows.matching(project, one)[0] & seen) / count(seen)
        for one in project.exclusions
    }
