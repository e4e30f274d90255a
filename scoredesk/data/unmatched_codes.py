"""Special codes that no row has, which are most likely mistyped."""

from scoredesk.core.codes import Code, code_name, unmatched
from scoredesk.core.errors import listed
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByValue
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


def unmatched_notices(
    project: Project, dataset: Dataset, progress: Progress = no_progress
) -> tuple[str, ...]:
    """A line for the project's codes that match in no predictor, and one for columns' own codes."""
    shared: list[Code] = list(project.special)
    own = []
    coded = [
        n for n in project.predictors if project.special_for(n) and dataset.can_count(project, n)
    ]
    counted = dataset.condensed_each(project, [(ByValue(name),) for name in coded], progress)
    for name, rows in zip(coded, counted, strict=True):
        codes = project.variables[name].special
        if codes is None and shared:
            shared = unmatched(shared, rows.predictor(project, name))
        elif codes:
            absent = unmatched(codes, rows.predictor(project, name))
            own += [f"{code_name(code)} in {name}" for code in absent]
    return tuple(
        f"No value matches the special code{'s' if len(names) > 1 else ''} {listed(names)}."
        for names in (list(map(code_name, shared)), own)
        if names
    )
