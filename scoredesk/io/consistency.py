"""Whether the parts of a project file, each valid in itself, belong together."""

import math
from collections.abc import Iterator

import msgspec

from scoredesk.core.bin_stats import BinStats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.project.candidates import open_model
from scoredesk.project.fitted_model import Model
from scoredesk.project.formulas import formula_faults
from scoredesk.project.state import ColumnType, Project, Role

_LINES = {Kind.BINARY: 3, Kind.CONTINUOUS: 3}
# Far beyond any fit, and still small enough to turn into points.
_LARGEST_LOG_ODDS = 1e12


def check_consistent(project: Project) -> None:
    shelved = project.candidates.values()
    if sum(one is None for one in shelved) != 1 or project.champion not in project.candidates:
        raise ScoreDeskError("Its list of models is damaged.")
    for name in project.candidates:
        for fault in _faults(open_model(project, name)):
            raise ScoreDeskError(fault)


def _faults(project: Project) -> Iterator[str]:
    target, model = project.target, project.model
    fewest_rows = 0 if model and model.inherited else 1
    if (
        not project.variables
        or project.data.rows < fewest_rows
        or "\0" in (project.data.path or "")
    ):
        yield "It does not describe any data."
    if project.with_role(Role.TARGET) != ([target.column] if target else []):
        yield "Its target and its columns' roles disagree."
    if project.split.column not in (None, *project.variables):
        yield f"It is split by {project.split.column!r}, which is not one of its columns."
    yield from formula_faults(project)
    for name, variable in project.variables.items():
        if variable.development and not _adds_up(variable.development.tally):
            yield f"The counts that {name!r} was copied with do not add up."
        binning = variable.binning
        if binning is None:
            continue
        if binning.bins.numeric != (variable.type is ColumnType.NUMBER):
            yield f"The bins of {name!r} do not suit its type."
        other_kind = target and not variable.stale and binning.tally.kind is not target.kind
        uncounted = variable.stale and not binning.tally.matrix.any()
        if other_kind or not (uncounted or _adds_up(binning.tally)):
            yield f"The counts of {name!r} do not add up."
    if model is not None:
        yield from _model_faults(model)
    if project.inference is not None:
        yield from _model_faults(project.inference.base)


def _model_faults(model: Model) -> Iterator[str]:
    largest = math.inf if model.kind is Kind.CONTINUOUS else _LARGEST_LOG_ODDS
    if len(set(model.names)) < len(model.names):
        yield "The model has a variable twice."
    if any(abs(intercept.value) > largest for intercept in model.intercepts):
        yield "The model's intercept is out of range."
    for term in model.terms:
        uncounted = model.inherited and not (model.counted or term.tally.matrix.any())
        if term.tally.kind is not model.kind or not (uncounted or _adds_up(term.tally)):
            yield f"The model's counts of {term.name!r} do not add up."
        written = term.written is not None and any(one is not None for one in term.written.points)
        if written != bool(model.inherited):
            yield f"The model's points for {term.name!r} do not suit its method."
        if bool(term.bin_effects) != (model.joint or written):
            yield f"The model's figures for {term.name!r} do not suit its method."
        if (term.estimate is None) != model.by_bin:
            yield f"The model has no coefficient for {term.name!r}."
        if not term.class_effects and abs(term.effects).max() > largest:
            yield f"The model's figures for {term.name!r} are out of range."
    try:
        msgspec.json.encode(model)
    except UnicodeEncodeError:
        yield "The model's text is garbled."
    if model.correlation:
        sides = {len(model.correlation), *map(len, model.correlation)}
        if sides != {len(model.terms)}:
            yield "The model's correlations do not match its variables."


def _adds_up(tally: BinStats) -> bool:
    weights, *parts = tally.sums
    if len(tally.sums) != _LINES.get(tally.kind, len(tally.sums)):
        return False
    if tally.rows is not None and len(tally.rows) != (
        1 if tally.kind is Kind.CONTINUOUS else len(tally.sums)
    ):
        return False
    # Totals are differences of running sums, so they carry the rounding of the largest.
    slack = 1e-6 * sum(weights)
    if not slack > 0 or min(weights) < -slack:
        return False
    return tally.kind is Kind.CONTINUOUS or all(
        abs(weight - sum(classes)) <= slack and min(classes) >= -slack
        for weight, *classes in zip(weights, *parts, strict=True)
    )
