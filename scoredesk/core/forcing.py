"""The analyst's word on a variable: leave it to the selection, or force it in or out."""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.project import Project, Role
from scoredesk.core.settings import set_included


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
