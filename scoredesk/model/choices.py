"""The analyst's word on the model: forcing variables in or out, and changing its settings."""

from collections.abc import Iterable
from dataclasses import fields, replace
from enum import StrEnum
from typing import Any

from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.model_settings import Policy, Scaling, Selection
from scoredesk.core.target import Kind
from scoredesk.model.score_range import on_scale, scaled_to_range
from scoredesk.project.settings import follow_inference, set_included
from scoredesk.project.state import Project, Role

# Each setting's name, and the field of the project that holds it.
SETTINGS = {
    field.name: group.__name__.lower()
    for group in (Selection, Scaling, Policy)
    for field in fields(group)
    if field.name not in ("forced", "as_written", "gives_odds")
}


class Use(StrEnum):
    AUTOMATIC = "automatic"
    IN = "force in"
    OUT = "force out"


def use_of(project: Project, name: str) -> Use:
    if not project.variables[name].included:
        return Use.OUT
    return Use.IN if name in project.selection.forced else Use.AUTOMATIC


def set_use(project: Project, names: Iterable[str], use: Use) -> Project:
    chosen = list(names)
    for name in chosen:
        role = project.variable(name).role
        if role is not Role.PREDICTOR:
            raise ScoreDeskError(f"{name!r} is not a predictor: its role is {role}.")
    forced = set(project.selection.forced).difference(chosen).union(chosen if use is Use.IN else ())
    selection = replace(project.selection, forced=tuple(forced))
    return replace(set_included(project, chosen, use is not Use.OUT), selection=selection)


def with_choices(
    project: Project,
    force_in: Iterable[str] = (),
    force_out: Iterable[str] = (),
    automatic: Iterable[str] = (),
    **settings: Any,
) -> Project:
    """Force variables, and change any fields of the selection, scaling and policy by name.

    A cut-off moves with the scale, unless a new one is given. Base points or a PDO take the place
    of a score range.
    """
    before, scaling = project, project.scaling
    kind = project.target.kind if project.target else Kind.BINARY
    uses = {Use.AUTOMATIC: automatic, Use.IN: force_in, Use.OUT: force_out}
    names = {use: [given] if isinstance(given, str) else list(given) for use, given in uses.items()}
    if both := sorted(set(names[Use.IN]) & set(names[Use.OUT])):
        raise ScoreDeskError(f"{listed(both)} cannot be forced both in and out.")
    if settings.keys() & {"base_points", "pdo"}:
        if settings.get("score_range") is not None:
            raise ScoreDeskError("A score range decides the base points and the PDO: give only it.")
        settings["score_range"] = None
    elif isinstance(settings.get("score_range"), list):
        settings["score_range"] = tuple(settings["score_range"])
    for name, value in settings.items():
        if name not in SETTINGS:
            raise not_found("setting", name, SETTINGS)
        if SETTINGS[name] != "selection" and kind is not Kind.BINARY:
            raise ScoreDeskError(f"{name!r} is for a scorecard, which needs a binary target.")
        changed = replace(getattr(project, SETTINGS[name]), **{name: value})
        project = replace(project, **{SETTINGS[name]: changed})
    if scaling.as_written:
        project = replace(project, scaling=_restated(scaling, project.scaling, settings))
    if project.scaling != scaling and project.model:
        project = replace(project, scaling=scaled_to_range(project.model, project.scaling))
    moved = on_scale(replace(project, scaling=scaling), project.scaling)
    project = replace(moved, policy=project.policy) if "cutoff" in settings else moved
    for use, chosen in names.items():
        project = set_use(project, chosen, use)
    return follow_inference(before, project)


def _restated(old: Scaling, new: Scaling, given: Iterable[str]) -> Scaling:
    """An inherited card's scale says what its points stand for, and moves none of them."""
    if (new.decimals, new.score_range, new.population_rate) != (
        old.decimals,
        old.score_range,
        old.population_rate,
    ):
        raise ScoreDeskError("An inherited card's points stay as written: refit it to change them.")
    parts = {"base_points", "base_odds", "pdo"}
    if old.gives_odds or parts.isdisjoint(given):
        return new
    if not parts.issubset(given):
        raise ScoreDeskError("This card has no scale yet: give its base points, odds and PDO.")
    return replace(new, gives_odds=True)
