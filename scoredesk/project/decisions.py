"""The decisions that the change log watches, besides the bins, each as a function that words it.

A step is logged wherever the words before and after it differ. None stands for nothing to log.
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from scoredesk.core.codes import write_codes
from scoredesk.core.errors import listed
from scoredesk.core.samples import Split, SplitBy, write_percent
from scoredesk.core.target import describe_classes
from scoredesk.project.ordering import cut_name
from scoredesk.project.state import Project, Role, Variable


def split_in_words(split: Split) -> str:
    hashed = split.hash_by and f"by a stable hash of {listed(split.hash_by, 50)}"
    if split.column is None:
        return f"{split.shares}, {hashed or split.by}, seed {split.seed}"
    held = {
        "validation": (split.validation_from, split.validation_values),
        "test": (split.test_from, split.test_values),
    }
    drawn = [
        f"{name} is {'' if hashed else 'a stratified '}{write_percent(share)}% of the other rows, "
        f"{f'{hashed}, ' if hashed else ''}seed {split.seed}"
        for name, share in zip(held, split.by_lot, strict=True)
        if share
    ]
    if split.by is SplitBy.DATE:
        parts = [f"{name} from {start}" for name, (start, _) in held.items() if start]
        return "; ".join([", ".join([f"out of time, by {split.column}", *parts]), *drawn])
    parts = [f"{name} is {listed(values, 50)}" for name, (_, values) in held.items() if values]
    return "; ".join([f"by {split.column}", *parts, *drawn])


def pins_in_words(variable: Variable) -> str:
    pins = [cut_name(pin, variable.order or None) for pin in variable.pins]
    return f"pinned {', '.join(pins)}" if pins else "no pins"


def _target(project: Project) -> str | None:
    """The first choice of a target changes none."""
    target = project.target
    if target is None:
        return "no target" if project.draw else None
    parts = (
        f"target {target.column} ({target.kind})",
        target.events and f"event {listed(target.events, 50)}",
        target.excluded and f"indeterminate {listed(target.excluded, 50)}",
        describe_classes(target),
    )
    return "; ".join(part for part in parts if part)


def _samples(project: Project) -> str | None:
    return split_in_words(project.split) if project.target else None


def _weights(project: Project) -> str | None:
    return f"weights of the kind {project.weight_kind}" if project.weight else None


def _rejects(project: Project) -> str:
    if project.inference is None:
        return "no reject inference"
    scored_on = listed(project.inference.base.names, 20)
    return f"{project.inference.settings}; rejects: {project.rejects}; scored on {scored_on}"


def _recalibrations(project: Project) -> str:
    done = project.model.recalibrations if project.model else ()
    return done[-1].in_short if done else "not recalibrated"


def _role(variable: Variable) -> str | None:
    return None if variable.role is Role.TARGET else f"role {variable.role}"


def _own_codes(variable: Variable) -> str:
    if variable.special is None:
        return "the project's special codes"
    return f"special codes {write_codes(variable.special) or 'none'}"


# A mapping, such as of formulas by their names, gets an entry for each item that differs.
Wording: TypeAlias = Callable[[Project], str | Mapping[str, str] | None]

OF_MODELS: tuple[Wording, ...] = (
    lambda project: f"models {listed(project.candidates, 50)}",
    lambda project: f"champion {project.champion}" if len(project.candidates) > 1 else None,
    lambda project: {
        one.column: f"an incumbent{', where higher is safer' if one.higher_is_safer else ''}"
        for one in project.contest.incumbents
    },
)

OF_PROJECT: tuple[Wording, ...] = (
    _target,
    _samples,
    _weights,
    _rejects,
    lambda project: project.monitoring.in_words,
    _recalibrations,
    lambda project: project.reason_codes.in_words,
    lambda project: f"special codes {write_codes(project.special) or 'none'}",
    lambda project: {n: f"{n} = {project.variables[n].formula}" for n in project.derived},
    lambda project: dict.fromkeys(project.selection.forced, "forced in"),
    lambda project: f"thin values to {project.fallbacks.thin.in_words}",
    lambda project: f"blanks to {project.fallbacks.blank.in_words}",
    lambda project: f"unseen values to {project.fallbacks.unseen.in_words}",
)

# By the field that each puts into words.
OF_COLUMNS: dict[str, Callable[[Variable], str | None]] = {
    "role": _role,
    "special": _own_codes,
    "type": lambda one: "read as categories" if one.type.has_levels else f"read as {one.type}s",
    "included": lambda one: "included" if one.included else "excluded",
    "order": lambda one: f"order {', '.join(one.order)}" if one.order else "no order",
}
