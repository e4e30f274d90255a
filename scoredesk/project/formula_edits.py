"""Adding, editing, renaming and removing derived variables."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.exclusion import Exclusion
from scoredesk.core.formula.tokens import meant_by, with_exact_names
from scoredesk.core.formula.tree import Type, columns_of
from scoredesk.core.model_settings import Selection
from scoredesk.project.formulas import expression_of, named_in, row_meaning, users_of
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.settings import follow_inference, follow_inputs, outdate
from scoredesk.project.state import ColumnType, Project, Role, Variable

MOST_FORMULAS = 1_000
_LONGEST_NAME = 128
_HELD_AS = {Type.TEXT: ColumnType.CATEGORY, Type.DATE: ColumnType.DATE}


def held_as(kind: Type) -> ColumnType:
    """The type of column that holds a formula's values."""
    return _HELD_AS.get(kind, ColumnType.NUMBER)


def put_formula(project: Project, name: str, formula: str) -> Project:
    """Add a derived variable, or give one another formula. Hand-made bins are counted again."""
    earlier = project.variables.get(name) if name in project.derived else None
    name = name if earlier else checked_name(project, name)
    if earlier is None and len(project.derived) >= MOST_FORMULAS:
        raise ScoreDeskError(f"A project has at most {MOST_FORMULAS:,} formulas.")
    expression = expression_of(project, formula)
    if not columns_of(expression):
        raise ScoreDeskError("The formula uses no column, so it is the same in every row.")
    formula = with_exact_names(formula.strip(), project.variables, {})
    if earlier and earlier.formula == formula:
        return project
    kind = held_as(expression.type)
    # The project's special codes are not its own: a difference of -9 means no more than that.
    variable = Variable(kind, special=(), formula=formula)
    if kind is ColumnType.DATE:
        variable = replace(variable, role=Role.IGNORED, reason=IgnoredAs.DATE)
    if earlier is not None:
        if held_as(expression_of(project, earlier.formula).type) is kind:
            variable = replace(earlier, formula=formula, reviewed=False, development=None)
        elif earlier.role is Role.TARGET:
            raise ScoreDeskError(f"{name!r} is the target, so its values must keep their type.")
    return follow_inputs(project, project.with_variables({name: variable}))


def checked_name(project: Project, typed: str, instead_of: str = "") -> str:
    """Databases ignore letter case, so a name must differ from every other by more than that."""
    name = " ".join(typed.split()) if isinstance(typed, str) else ""
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise ScoreDeskError(
            f"A variable's name is from 1 to {_LONGEST_NAME} printable characters."
        )
    if taken := meant_by(name, [other for other in project.variables if other != instead_of]):
        raise ScoreDeskError(f"There is already a column named {taken[0]!r}.")
    return name


def rename_derived(project: Project, old: str, new: str) -> Project:
    """Its bins stay, and whatever names it follows. A model that has it must be fitted again."""
    _check_derived(project, old)
    if (new := checked_name(project, new, old)) == old:
        return project

    def respelt(formula: str) -> str:
        return with_exact_names(formula, project.variables, {old: new})

    def renamed(variables: dict[str, Variable]) -> dict[str, Variable]:
        return {
            new if name == old else name: (
                replace(one, formula=respelt(one.formula)) if one.formula else one
            )
            for name, one in variables.items()
            if name != new  # a shelved model may remember one that has since been removed
        }

    target = project.target
    incumbents = tuple(
        replace(one, column=new) if one.column == old else one for one in project.contest.incumbents
    )
    changed = _in_every_model(
        project,
        renamed,
        lambda forced: tuple(new if name == old else name for name in forced),
        target=replace(target, column=new) if target and target.column == old else target,
        exclusions=tuple(
            Exclusion.of(respelt(one.condition), one.own_name) for one in project.exclusions
        ),
        contest=replace(project.contest, incumbents=incumbents),
        reason_codes=project.reason_codes.renamed(old, new),
    )
    shelved = {
        name: one and replace(one, reason_codes=one.reason_codes.renamed(old, new))
        for name, one in changed.candidates.items()
    }
    changed = replace(changed, candidates=shelved)
    if row_meaning(changed) != row_meaning(project):
        return outdate(changed)
    return follow_inference(project, changed)


def remove_derived(project: Project, name: str) -> Project:
    _check_derived(project, name)
    if project.variables[name].role is Role.TARGET:
        raise ScoreDeskError(f"{name!r} is the target. Choose another target first.")
    if users := users_of(project, name):
        raise ScoreDeskError(f"{name!r} cannot be removed while {listed(users)} uses it.")
    for one in project.exclusions:
        if name in named_in(project, one.condition):
            raise ScoreDeskError(
                f"{name!r} cannot be removed while the exclusion {one.name!r} uses it."
            )
    changed = _in_every_model(
        project,
        lambda variables: {other: one for other, one in variables.items() if other != name},
        lambda forced: tuple(other for other in forced if other != name),
    )
    return follow_inference(project, changed)


def _check_derived(project: Project, name: str) -> None:
    if not project.variable(name).formula:
        raise ScoreDeskError(f"{name!r} is a column of the data, and has no formula.")


def _in_every_model(
    project: Project,
    variables: Callable[[dict[str, Variable]], dict[str, Variable]],
    forced: Callable[[tuple[str, ...]], tuple[str, ...]],
    **shared: Any,
) -> Project:
    def selection(own: Selection) -> Selection:
        return replace(own, forced=forced(own.forced))

    candidates = {
        name: one
        and replace(one, variables=variables(one.variables), selection=selection(one.selection))
        for name, one in project.candidates.items()
    }
    return replace(
        project,
        variables=variables(project.variables),
        selection=selection(project.selection),
        candidates=candidates,
        **shared,
    )
