"""Special codes that no row has, which are most likely mistyped."""

from scoredesk.core.codes import Code, code_name, unmatched
from scoredesk.core.errors import listed
from scoredesk.data.dataset import Dataset
from scoredesk.project.state import Project


def unmatched_notices(project: Project, dataset: Dataset) -> tuple[str, ...]:
    """A line for the project's codes that match in no predictor, and one for columns' own codes."""
    shared: list[Code] = list(project.special)
    own = []
    for name in project.predictors:
        codes = project.variables[name].special
        if codes is None and shared:
            shared = unmatched(shared, dataset.predictor(project, name))
        elif codes:
            absent = unmatched(codes, dataset.predictor(project, name))
            own += [f"{code_name(code)} in {name}" for code in absent]
    return tuple(
        f"No value matches the special code{'s' if len(names) > 1 else ''} {listed(names)}."
        for names in (list(map(code_name, shared)), own)
        if names
    )
