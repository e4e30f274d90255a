"""Changes to a project's set-up. Each returns a new project, with outdated bins marked stale."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from scoredesk.core.binning import Binning
from scoredesk.core.codes import Code
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Split
from scoredesk.core.target import Target
from scoredesk.project.derived_target import target_formulas, without_target_sources
from scoredesk.project.formulas import changed_meanings, row_meaning, with_safe_roles
from scoredesk.project.freshness import current_inference
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.retargeting import last_target, retargeted
from scoredesk.project.seal import Sampling
from scoredesk.project.state import ColumnType, Project, Role, Variable

_NEEDED_TYPE = {Role.WEIGHT: ColumnType.NUMBER, Role.DATE: ColumnType.DATE}
_FORMER = {
    Role.WEIGHT: IgnoredAs.FORMER_WEIGHT,
    Role.DATE: IgnoredAs.FORMER_DATE,
    Role.GROUP: IgnoredAs.FORMER_GROUP,
}
# The roles that only one column can have, besides the target's.
SOLE_ROLES = tuple(_FORMER)


def sampling_of(project: Project) -> Sampling:
    if project.target is None:
        raise ScoreDeskError("Choose a target first.")
    weights = project.weight, project.weight_kind
    return Sampling(
        project.target, project.split, *weights, project.group, target_formulas(project)
    )


def on_sample(project: Project) -> Project:
    """For a job that takes the rows at hand to be all, and says so."""
    if not project.data.sampled:
        return project
    return replace(project, data=replace(project.data, engine=None))


def holds_work(project: Project) -> bool:
    """Whether it holds a model or a choice made by looking at the training rows.

    Automatic bins are neither: they are found anew whenever the samples change.
    """
    chosen = project.selection.forced or len(project.candidates) > 1
    return bool(project.model or chosen) or any(
        one.hand_edited or one.pins or one.reviewed or not one.included
        for one in project.variables.values()
    )


def set_target(project: Project, target: Target) -> Project:
    if target == project.target:
        return project
    # A former target most likely tells the new one's answer.
    former = {
        name: replace(project.variables[name], role=Role.IGNORED, reason=IgnoredAs.FORMER_TARGET)
        for name in project.with_role(Role.TARGET)
    }
    chosen = replace(project.variable(target.column), role=Role.TARGET, reason=IgnoredAs.UNSAID)
    variables = project.variables | former | {target.column: chosen}
    before, changed = project.target, replace(project, target=target, variables=variables)
    changed = follow_inputs(project, changed)
    same_values = before and (before.column, before.kind) == (target.column, target.kind)
    changed = outdate(changed) if same_values else _to_divide_anew(changed)
    return retargeted(changed, last_target(project))


def set_role(project: Project, name: str, role: Role) -> Project:
    """Give a column any role but the target's, which `set_target` gives."""
    variable = project.variable(name)
    if role is variable.role:
        return project
    if role is Role.TARGET:
        raise ScoreDeskError("A target needs its kind and event: use set_target.")
    if variable.type is not _NEEDED_TYPE.get(role, variable.type):
        raise ScoreDeskError(f"{name!r} cannot be the {role}: it is not a {_NEEDED_TYPE[role]}.")
    if role in (Role.WEIGHT, Role.GROUP):
        _check_raw(project, name, f"be the {role}")
    if role is Role.PREDICTOR and variable.type is ColumnType.DATE:
        raise ScoreDeskError(
            f"{name!r} is a date, and new applicants' dates will lie past every bin. "
            "Derive a variable such as the months since that date."
        )
    changed = {
        other: replace(project.variables[other], role=Role.IGNORED, reason=_FORMER[role])
        for other in (project.with_role(role) if role in SOLE_ROLES else ())
    }
    changed[name] = replace(variable, role=role, reason=IgnoredAs.UNSAID)
    target = None if variable.role is Role.TARGET else project.target
    result = replace(project, target=target, variables=project.variables | changed)
    result = follow_inputs(project, result)
    if result.weight != project.weight:
        result = replace(result, weight_kind=WeightKind.SAMPLING)
    same = (target, result.weight, result.group) == (project.target, project.weight, project.group)
    return result if same else _to_divide_anew(result)


def _check_raw(project: Project, name: str, use: str) -> None:
    """Editing a formula must move no row to another sample."""
    if project.variable(name).formula:
        raise ScoreDeskError(f"{name!r} is derived, and only a column of the data can {use}.")


def set_weight_kind(project: Project, kind: WeightKind) -> Project:
    if project.weight is None:
        raise ScoreDeskError("The kind of weights needs a weight column: name that too.")
    if kind is project.weight_kind:
        return project
    return _to_divide_anew(replace(project, weight_kind=kind))


def _to_divide_anew(project: Project) -> Project:
    """Until work rests on the samples, they are drawn as for a new project with these settings."""
    return outdate(project if holds_work(project) else replace(project, draw=None))


def set_roles(project: Project, names: Sequence[str], role: Role) -> Project:
    """`set_role` for many columns, in time that grows only with their number."""
    plain = (Role.PREDICTOR, Role.IGNORED)
    switched = []
    for name in names:
        variable = project.variable(name)
        if role in plain and variable.role in plain and variable.type is not ColumnType.DATE:
            switched.append(name)
        else:
            project = set_role(project, name, role)
    changed = {
        name: replace(project.variables[name], role=role, reason=IgnoredAs.UNSAID)
        for name in switched
    }
    return follow_inputs(project, project.with_variables(changed))


def set_type(project: Project, name: str, column_type: ColumnType) -> Project:
    """Treat a column's numbers as categories, or as numbers again. Its bins go."""
    variable = project.variable(name)
    if variable.type is column_type:
        return project
    if column_type is ColumnType.ORDERED:
        raise ScoreDeskError("An ordered category needs its order: use set_order.")
    if variable.role in _NEEDED_TYPE:
        raise ScoreDeskError(f"{name!r} is the {variable.role}, so it must stay a {variable.type}.")
    unbinned = replace(variable, binning=None, development=None, stale=False, failure="", pins=())
    changed = replace(unbinned, type=column_type, order=())
    return follow_inputs(project, project.with_variables({name: changed}))


def set_split(project: Project, split: Split) -> Project:
    """Lots that were drawn by a stable hash go on being so, by the same columns unless told."""
    split = split.hashed(split.hash_by or project.split.hash_by)
    for name in split.hash_by:
        _check_raw(project, name, "draw the samples")
    if split == project.split:
        return project
    if split.column is not None:
        _check_raw(project, split.column, "divide the samples")
    if (split.by, split.seed) != (project.split.by, project.split.seed):
        split = replace(split, by_row_number=False)
    for name, variable in project.variables.items():
        if variable.reason == IgnoredAs.DIVIDER and name != split.column:
            project = set_role(project, name, Role.PREDICTOR)
    if split.column is not None and project.variable(split.column).role is Role.PREDICTOR:
        marker = replace(
            project.variables[split.column], role=Role.IGNORED, reason=IgnoredAs.DIVIDER
        )
        project = project.with_variables({split.column: marker})
    return outdate(replace(project, split=split))


def set_special(project: Project, codes: tuple[Code, ...]) -> Project:
    """Set the special codes of every column that has none of its own."""
    if codes == project.special:
        return project
    following = [name for name, variable in project.variables.items() if variable.special is None]
    return follow_inputs(project, outdate(replace(project, special=codes), following))


def set_own_special(project: Project, name: str, codes: tuple[Code, ...] | None) -> Project:
    """Set one column's special codes; None returns it to the project's."""
    changed = project.with_variables({name: replace(project.variable(name), special=codes)})
    same = changed.special_for(name) == project.special_for(name)
    return changed if same else follow_inputs(project, outdate(changed, [name]))


def set_included(project: Project, names: Iterable[str], included: bool) -> Project:
    return project.with_variables(
        {name: replace(project.variable(name), included=included) for name in names}
    )


def set_reviewed(project: Project, names: Iterable[str], reviewed: bool) -> Project:
    return project.with_variables(
        {name: replace(project.variable(name), reviewed=reviewed) for name in names}
    )


def set_pins(project: Project, name: str, pins: Iterable[float]) -> Project:
    return project.with_variables({name: replace(project.variable(name), pins=tuple(sorted(pins)))})


def set_binning(project: Project, name: str, binning: Binning) -> Project:
    """Adopt bins, together with the method that made them."""
    own = None if binning.method == project.method else binning.method
    binning = binning.in_place_of(project.variable(name).binning)
    variable = replace(
        project.variable(name), binning=binning, method=own, stale=binning.rough, failure=""
    )
    return project.with_variables({name: variable})


def follow_inputs(before: Project, after: Project) -> Project:
    """Outdate or ignore what formulas, exclusions and an inference make of changed columns."""
    if after.derived or after.exclusions:
        changed = changed_meanings(before, after)
        same_rows = row_meaning(before) == row_meaning(after)
        safe = with_safe_roles(before, without_target_sources(before, after))
        after = outdate(safe, changed if same_rows else None)
    return follow_inference(before, after)


def follow_inference(before: Project, after: Project) -> Project:
    """Bins count the inferred rejects, so all are outdated when those lapse or come back."""
    return after if current_inference(before) is current_inference(after) else outdate(after)


def outdate(project: Project, names: Iterable[str] | None = None) -> Project:
    """Mark bins to be found again or, where they were made by hand, counted again."""

    def outdated(variable: Variable) -> Variable:
        binning = variable.binning
        if binning and binning.lost:  # from here on, it tells only what this change takes away
            binning = replace(binning, lost=())
        return replace(variable, binning=binning, stale=binning is not None, failure="")

    chosen = (
        (name, project.variables[name]) for name in (project.variables if names is None else names)
    )
    return project.with_variables(
        {name: outdated(v) for name, v in chosen if v.current or v.failure}
    )
