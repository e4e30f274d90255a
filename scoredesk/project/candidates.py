"""A project's named models. They share its data, roles and samples; each has its own bins.

One is open at a time, and the rest of the program sees only that one. A change of the shared
set-up reaches another when it is next opened.
"""

from collections.abc import Callable
from dataclasses import fields, replace
from itertools import count
from operator import attrgetter

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.project.formulas import changed_meanings
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.ordering import kept_pins
from scoredesk.project.rejects import RejectSource
from scoredesk.project.retargeting import retargeted, shelved_target
from scoredesk.project.settings import outdate
from scoredesk.project.state import FIRST_MODEL, Candidate, Project, Variable

MOST_MODELS = 30
_LONGEST_NAME = 60
_SET_UP = ("fit_inputs", "special", "variables")
_OWN_SETTINGS = tuple(field.name for field in fields(Candidate) if field.name not in _SET_UP)
_OWN_CHOICES = ("included", "method", "reviewed")
_OWN_BINS = ("binning", "stale", "failure", "development")
_OWN = ("pins", *_OWN_CHOICES, *_OWN_BINS)
_shared_parts = attrgetter(*(field.name for field in fields(Variable) if field.name not in _OWN))


def open_model(project: Project, name: str) -> Project:
    """The project with another of its models open."""
    name = known_name(project, name)
    wanted = project.candidates[name]
    if wanted is None:
        return project
    candidates = project.candidates | {project.model_name: _shelved(project), name: None}
    settings = {field: getattr(wanted, field) for field in _OWN_SETTINGS}
    settings["rejects"] = wanted.rejects or project.rejects  # one without any is offered these
    variables = {
        column: _restored(shared, wanted.variables.get(column))
        for column, shared in project.variables.items()
    }
    opened = replace(project, candidates=candidates, variables=variables, **settings)
    opened = outdate(opened, _counted_otherwise(opened, wanted))
    return retargeted(opened, shelved_target(wanted))


def for_use(project: Project, name: str | None = None) -> Project:
    """The project as it scores and is exported: with its champion open, unless another is named."""
    return open_model(project, project.champion if name is None else name)


def each_model(project: Project) -> dict[str, Project]:
    """The project with each of its models open, the champion first."""
    names = dict.fromkeys([project.champion, *project.candidates])
    return {name: open_model(project, name) for name in names}


def in_model(project: Project, name: str, edit: Callable[[Project], Project]) -> Project:
    """Edit one model, and leave open the one that was."""
    return open_model(edit(open_model(project, name)), project.model_name)


def copy_model(project: Project, name: str) -> Project:
    """Open a copy of the open model, under a new name."""
    if len(project.candidates) >= MOST_MODELS:
        raise ScoreDeskError(f"A project keeps at most {MOST_MODELS} models. Delete one first.")
    added = {project.model_name: _shelved(project), _new_name(project, name): None}
    return replace(project, candidates=project.candidates | added)


def model_to_fit(project: Project, name: str) -> Project:
    """Open the model of this name, which starts as a copy of the open one if it is new."""
    if _spelt_alike(project, name):
        return open_model(project, name)
    if project.model is None and list(project.candidates) == [FIRST_MODEL]:
        return rename_model(project, FIRST_MODEL, name)  # an unfitted champion could not score
    return copy_model(project, name)


def rename_model(project: Project, old: str, new: str) -> Project:
    old = known_name(project, old)
    new = _new_name(project, new, old)

    def renamed(name: str) -> str:
        return new if name == old else name

    candidates = {renamed(name): one for name, one in project.candidates.items()}
    return replace(project, candidates=candidates, champion=renamed(project.champion))


def delete_model(project: Project, name: str) -> Project:
    name = known_name(project, name)
    if name == project.champion:
        raise ScoreDeskError(f"{name!r} is the champion. Make another model the champion first.")
    if name == project.model_name:
        project = for_use(project)
    others = {other: one for other, one in project.candidates.items() if other != name}
    return replace(project, candidates=others)


def set_champion(project: Project, name: str) -> Project:
    chosen = open_model(project, name)
    if chosen.model is None:
        raise ScoreDeskError(f"{name!r} has not been fitted, so it cannot be the champion.")
    return replace(project, champion=chosen.model_name)


def with_reject_sources(
    project: Project, change: Callable[[RejectSource], RejectSource]
) -> Project:
    """With a change to the rejects of every model that has some."""
    candidates = {
        name: replace(one, rejects=change(one.rejects)) if one and one.rejects else one
        for name, one in project.candidates.items()
    }
    rejects = project.rejects and change(project.rejects)
    return replace(project, candidates=candidates, rejects=rejects)


def standing_of(project: Project) -> str:
    """The open model's name, and how it stands to the champion."""
    name, champion = project.model_name, project.champion
    return f"{name}, the champion" if name == champion else f"{name}; the champion is {champion}"


def champion_notices(project: Project, name: str | None) -> list[str]:
    """Whoever has just worked on another model might take the champion's scores for that one's."""
    if name is not None or project.model_name == project.champion:
        return []
    return [
        f"This uses the champion, {project.champion!r}. To use {project.model_name!r}, name it as "
        "the model or make it the champion."
    ]


def known_name(project: Project, name: str) -> str:
    if (found := _spelt_alike(project, name)) is None:
        raise not_found("model", name, project.candidates)
    return found


def unused_name(project: Project, stem: str = "") -> str:
    """The stem itself if it is free, or else with a number. By default, `Model 2` and so on."""
    numbered = (f"{stem or 'Model'} {number}" for number in count(2))
    if stem and not _spelt_alike(project, stem):
        return stem
    return next(name for name in numbered if not _spelt_alike(project, name))


def _spelt_alike(project: Project, name: str) -> str | None:
    if not isinstance(name, str):
        raise ScoreDeskError(f"A model's name is text, not {name!r}.")
    wanted = " ".join(name.split()).casefold()
    return next((known for known in project.candidates if known.casefold() == wanted), None)


def _new_name(project: Project, typed: str, instead_of: str | None = None) -> str:
    if _spelt_alike(project, typed) not in (None, instead_of):
        raise ScoreDeskError(f"There is already a model named {typed!r}.")
    name = " ".join(typed.split())
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise ScoreDeskError(f"A model's name is from 1 to {_LONGEST_NAME} printable characters.")
    return name


def _shelved(project: Project) -> Candidate:
    settings = {field: getattr(project, field) for field in _OWN_SETTINGS}
    settings["rejects"] = project.rejects if project.inference else None
    return Candidate(fit_inputs_of(project), project.special, project.variables, **settings)


def _restored(shared: Variable, own: Variable | None) -> Variable:
    """A column as it is set up now, with a model's own choices, and its bins if they still suit."""
    if own is not None and _shared_parts(own) == _shared_parts(shared):
        return own  # as nearly all are, of thousands
    fresh = Variable(shared.type)
    own = own or fresh
    binned = own if own.type.has_levels == shared.type.has_levels else fresh
    kept = {field: getattr(own, field) for field in _OWN_CHOICES}
    kept |= {field: getattr(binned, field) for field in _OWN_BINS}
    same_order = binned.order == shared.order
    pins = binned.pins if same_order else kept_pins(binned.pins, binned.order, shared.order)
    return replace(shared, pins=pins, **kept)


def _counted_otherwise(opened: Project, shelved: Candidate) -> list[str]:
    """The columns whose bins were counted under another set-up than the present one."""
    if fit_inputs_of(opened) != shelved.fit_inputs:
        return list(opened.variables)

    def reading(one: Variable, special: object) -> object:
        return one.type, one.order, one.formula, special if one.special is None else one.special

    earlier = replace(opened, target=None, variables=shelved.variables, special=shelved.special)
    return changed_meanings(earlier, opened) + [
        name
        for name, then in shelved.variables.items()
        if (now := opened.variables.get(name))
        and (now is not then or opened.special != shelved.special)
        and reading(now, opened.special) != reading(then, shelved.special)
    ]
