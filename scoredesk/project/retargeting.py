"""A WoE, mean or points typed as a number belong to the target for which they were typed."""

from dataclasses import replace

from scoredesk.core.column_names import name_key
from scoredesk.core.target import Target
from scoredesk.project.state import Candidate, Project, Role, Variable


def is_another_target(before: Target | None, after: Target | None) -> bool:
    """One with more or fewer events, or other indeterminates, still points the same way."""
    if before is None or after is None:
        return False
    events = ({event.casefold() for event in one.events} for one in (before, after))
    same_column = name_key(before.column) == name_key(after.column)
    other_events = bool(before.events) and not set.intersection(*events)
    return not same_column or before.kind is not after.kind or other_events


def for_another_target(variable: Variable) -> Variable:
    if variable.binning is None:
        return variable
    binning = variable.binning.for_another_target()
    return variable if binning is variable.binning else replace(variable, binning=binning)


def last_target(project: Project) -> Target | None:
    """While a project has no target, the record of its samples still holds the one it had."""
    return project.target or (project.draw.sampling.target if project.draw else None)


def shelved_target(candidate: Candidate) -> Target | None:
    """The target that it was last open under, by the name that its column has since been given."""
    target = candidate.fit_inputs.target
    columns = (name for name, one in candidate.variables.items() if one.role is Role.TARGET)
    return target and replace(target, column=next(columns, target.column))


def retargeted(project: Project, before: Target | None) -> Project:
    """The open model's variables, without the numbers that were typed for the earlier target."""
    if not is_another_target(before, project.target):
        return project
    return project.with_variables(
        {name: for_another_target(variable) for name, variable in project.variables.items()}
    )
