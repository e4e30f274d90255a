"""What a project's formulas mean, and what follows for them when another column changes."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.formula.tokens import meant_by, names_in
from scoredesk.core.formula.tree import Expression, FormulaError, Operand, Type
from scoredesk.project.derived import Derived, Formulas, RawInput
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.input_schema import levels_of
from scoredesk.project.state import ColumnType, Project, Role, Variable

# A column that is ignored for one of these reasons may tell the outcome, or may not be allowed.
_UNSAFE = (
    *(IgnoredAs.UNSAID, IgnoredAs.OUTCOME_DATE, IgnoredAs.MAKES_TARGET, IgnoredAs.FORMER_TARGET),
    *(IgnoredAs.LIKELY_WEIGHT, IgnoredAs.LIKELY_COUNTS, IgnoredAs.FORMER_WEIGHT),
    *(IgnoredAs.USES_IGNORED, IgnoredAs.USES_TARGET),
)
_INHERITED = (IgnoredAs.USES_IGNORED, IgnoredAs.USES_TARGET)


@dataclass(frozen=True, eq=False)
class Scope(Mapping[str, Operand]):
    """What each column's name stands for. Only the names that are asked for are worked out."""

    project: Project

    def __getitem__(self, name: str) -> Operand:
        if name not in self:
            raise KeyError(name)
        return formulas_of(self.project, [name]).operands[name]

    def __contains__(self, name: object) -> bool:
        return name in self.project.variables

    def __iter__(self) -> Iterator[str]:
        return iter(self.project.variables)

    def __len__(self) -> int:
        return len(self.project.variables)


def scope_of(project: Project) -> Mapping[str, Operand]:
    return Scope(project)


def expression_of(project: Project, formula: str, wanted: Type | None = None) -> Expression:
    """A formula as it was typed, in terms of raw columns. Raises `FormulaError`."""
    from scoredesk.core.formula.parse import parse  # sqlglot is slow to load

    if not isinstance(formula, str):
        raise FormulaError(f"A formula is text, not {formula!r}.")
    return parse(formula, Scope(project), wanted)


def named_in(project: Project, formula: str) -> list[str]:
    """The columns that a formula names, as the project spells them."""
    return [name for typed in names_in(formula) for name in meant_by(typed, project.variables)]


def formulas_of(project: Project, names: Iterable[str]) -> Formulas:
    """These columns, and all from which they are made."""
    uses: dict[str, tuple[str, ...]] = {}
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) not in uses:
            uses[name] = names_in(project.variable(name).formula)
            waiting += uses[name]
    try:
        in_order = list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        circle = " uses ".join(map(repr, reversed(error.args[1])))
        raise ScoreDeskError(f"A formula cannot use itself, but {circle}.") from None
    derived, inputs = {}, {}
    for name in in_order:
        variable, order = project.variables[name], project.order_for(name) or ()
        if variable.formula:
            derived[name] = Derived(variable.formula, project.special_for(name), order)
        else:
            inputs[name] = _raw_input(project, name, order)
    return Formulas(derived, inputs)


def formulas_among(project: Project, names: Iterable[str]) -> Formulas:
    """The formulas of those of these columns that are derived."""
    return formulas_of(project, [name for name in names if is_derived(project, name)])


def is_derived(project: Project, name: str) -> bool:
    return name in project.variables and bool(project.variables[name].formula)


def meaning(project: Project, name: str) -> Expression | None:
    """Equal for projects in which a derived column holds the same values. None for a raw one."""
    return formulas_of(project, [name]).expression(name) if is_derived(project, name) else None


def meanings(project: Project) -> Formulas:
    """Equal for projects whose derived columns all hold the same values."""
    return formulas_of(project, project.derived)


def raw_columns(project: Project, name: str) -> list[str]:
    """The columns of the data from which a column is made: itself, unless it is derived."""
    return formulas_of(project, [name]).raw_names([name])


def formula_type(project: Project, name: str) -> Type:
    """What a formula sees in a raw column. Numbers stay numbers, however they are binned."""
    kind, schema = project.variables[name].type, project.data.schema.get(name)
    if kind is ColumnType.DATE:
        return Type.DATE
    return Type.NUMBER if kind is ColumnType.NUMBER or (schema and schema.numbers) else Type.TEXT


def _raw_input(project: Project, name: str, order: tuple[str, ...]) -> RawInput:
    kind, binning = formula_type(project, name), project.variables[name].binning
    levels: tuple[str, ...] = ()
    if binning is not None and binning.bins.numeric == (kind is Type.NUMBER):
        levels = levels_of(binning.bins)
    return RawInput(kind, project.data.schema.get(name), project.special_for(name), order, levels)


def row_deciders(project: Project) -> list[str]:
    """The columns that the exclusions name, and the target if it is derived."""
    names = [name for one in project.exclusions for name in named_in(project, one.condition)]
    target = project.target
    return [*names, target.column] if target and is_derived(project, target.column) else names


def row_meaning(project: Project) -> str:
    """A digest of how the `row_deciders` are read and made; empty if there are none."""
    if not (names := row_deciders(project)):
        return ""
    formulas = formulas_of(project, names)
    read = [(name, raw.type.value, raw.special, raw.order) for name, raw in formulas.inputs.items()]
    made = [(name, one.formula, one.special, one.order) for name, one in formulas.derived.items()]
    return hashlib.sha256(ascii(sorted(map(ascii, [*read, *made]))).encode()).hexdigest()[:16]


def changed_meanings(before: Project, after: Project) -> list[str]:
    """The derived columns whose values may differ. Raises if one can no longer be computed."""
    then, now = meanings(before), meanings(after)
    if then == now:
        return []
    try:
        found = now.operands
    except FormulaError as error:
        raise ScoreDeskError(f"That would break a formula. {error}") from None
    return [
        name
        for name in now.derived
        if name not in then.derived or found[name].value != then.operands[name].value
    ]


def formula_faults(project: Project) -> Iterator[str]:
    """What is wrong with the formulas of a project that has been read from a file."""
    try:
        formulas = meanings(project)
        for name in project.derived:
            held, kind = formulas.expression(name).type, project.variables[name].type
            dates = (held is Type.DATE) == (kind is ColumnType.DATE)
            if not dates or (held is Type.TEXT and not kind.has_levels):
                yield f"The formula of {name!r} does not suit its type."
        if project.model is not None:
            _ = project.model.formulas.operands
    except ScoreDeskError as error:
        yield f"A formula is damaged. {error}"


def users_of(project: Project, name: str) -> list[str]:
    """The derived columns whose formulas name a column."""
    return [one for one in project.derived if name in names_in(project.variables[one].formula)]


def unsafe_inputs(project: Project, formula: str) -> list[str]:
    """The columns in a formula from which no predictor should be made unasked."""
    return [name for name in named_in(project, formula) if _is_unsafe(project.variables[name])]


def _is_unsafe(variable: Variable) -> bool:
    if variable.role is not Role.IGNORED:
        return variable.role in (Role.TARGET, Role.WEIGHT)
    # No date is a predictor, so to ignore one says nothing against it.
    harmless = variable.type is ColumnType.DATE and variable.reason is IgnoredAs.UNSAID
    return variable.reason in _UNSAFE and not harmless


def with_safe_roles(before: Project, after: Project) -> Project:
    """Ignore what is made from the target, or from a column that has just become unsafe.

    The analyst may make the second kind a predictor, and it then stays one.
    """
    from_target = {after.target.column} if after.target else set()
    for name, one in meanings(after).derived.items():
        if not from_target.isdisjoint(names_in(one.formula)):
            from_target.add(name)
        variable, earlier = after.variables[name], before.variables.get(name)
        if variable.role is not Role.PREDICTOR and variable.reason not in _INHERITED:
            continue
        unsafe = set(unsafe_inputs(after, one.formula))
        accepted = unsafe_inputs(before, earlier.formula) if earlier else []
        if name in from_target:
            role, reason = Role.IGNORED, IgnoredAs.USES_TARGET
            if earlier and earlier.reason is reason and variable.role is Role.PREDICTOR:
                raise ScoreDeskError(f"{name!r} is made from the target, so it cannot predict it.")
        elif unsafe.difference(accepted) or (unsafe and variable.role is Role.IGNORED):
            role, reason = Role.IGNORED, IgnoredAs.USES_IGNORED
        elif variable.type is ColumnType.DATE:
            role, reason = Role.IGNORED, IgnoredAs.DATE
        else:
            role, reason = Role.PREDICTOR, IgnoredAs.UNSAID
        if (role, reason) != (variable.role, variable.reason):
            after = after.with_variables({name: replace(variable, role=role, reason=reason)})
    return after


def why_ignored(project: Project, name: str) -> str:
    """What to tell of a derived variable that its inputs keep from being a predictor."""
    variable = project.variables[name]
    if variable.reason is IgnoredAs.USES_TARGET:
        return f"{name!r} is made from the target, so it cannot be a predictor."
    if variable.reason is not IgnoredAs.USES_IGNORED:
        return ""
    return (
        f"{name!r} is ignored, because it uses {listed(unsafe_inputs(project, variable.formula))}, "
        "which the model may not. Make it a predictor if it is known before the outcome."
    )
