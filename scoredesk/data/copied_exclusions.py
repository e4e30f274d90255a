"""Taking over another project's exclusions, with the rest of its set-up."""

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.project.exclusions import put_exclusion
from scoredesk.project.state import Project


def with_exclusions_of(
    project: Project, source: Project, dataset: Dataset
) -> tuple[Project, dict[str, str]]:
    """With those that work on this data; and for each of the others, why it does not."""
    refused = {}
    for exclusion in source.exclusions:
        try:
            wanted = put_exclusion(project, exclusion.condition, exclusion.own_name)
            dataset.assignment(wanted)
        except ScoreDeskError as error:
            refused[f"The exclusion {exclusion.name}"] = str(error)
        else:
            project = wanted
    return project, refused
