"""Changes to a project's exclusions. Only a change of the rows that they leave outdates bins."""

from dataclasses import replace
from itertools import count

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.exclusion import MOST_EXCLUSIONS, Exclusion
from scoredesk.core.formula.tokens import with_exact_names
from scoredesk.project.settings import outdate
from scoredesk.project.state import Project


def position_of(project: Project, name: str) -> int:
    names = [exclusion.name for exclusion in project.exclusions]
    if name not in names:
        raise not_found("exclusion", str(name), names)
    return names.index(name)


def unused_name(project: Project, stem: str) -> str:
    taken, stem = {exclusion.name for exclusion in project.exclusions}, " ".join(stem.split())
    numbered = (f"{stem} ({number})" for number in count(2))
    return stem if stem not in taken else next(name for name in numbered if name not in taken)


def put_exclusion(
    project: Project, condition: str, name: str = "", old: str | None = None
) -> Project:
    """Add an exclusion, or put it in the place of `old`. Without a name, its condition is one."""
    condition = with_exact_names(condition, project.variables, {})
    exclusions = list(project.exclusions)
    at = len(exclusions) if old is None else position_of(project, old)
    exclusions[at : at + 1] = [Exclusion.of(condition, name)]
    if [one.name for one in exclusions].count(exclusions[at].name) > 1:
        raise ScoreDeskError(f"There is already an exclusion named {exclusions[at].name!r}.")
    if len(exclusions) > MOST_EXCLUSIONS:
        raise ScoreDeskError(f"A project has at most {MOST_EXCLUSIONS} exclusions.")
    return _with(project, exclusions)


def remove_exclusion(project: Project, name: str) -> Project:
    exclusions = list(project.exclusions)
    del exclusions[position_of(project, name)]
    return _with(project, exclusions)


def move_exclusion(project: Project, name: str, position: int) -> Project:
    """The order decides only which exclusion a row is counted under. The first is at 0."""
    exclusions = list(project.exclusions)
    moved = exclusions.pop(position_of(project, name))
    if position not in range(len(project.exclusions)):
        raise ScoreDeskError(f"The position must be from 0 to {len(exclusions)}, not {position!r}.")
    exclusions.insert(int(position), moved)
    return _with(project, exclusions)


def _with(project: Project, exclusions: list[Exclusion]) -> Project:
    changed = replace(project, exclusions=tuple(exclusions))
    return changed if changed.exclusion_rules == project.exclusion_rules else outdate(changed)
