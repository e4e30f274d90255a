"""Naming bins, setting their WoE by hand, and the project's fallbacks. None needs the rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from scoredesk.binning.variables import work_out_strengths
from scoredesk.core.binning import Binning
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.overrides import FIGURE_NAMES, Fallback, Fallbacks, Override, SetTo, followed
from scoredesk.core.target import Kind
from scoredesk.project.state import Project

LONGEST_NAME = 80
# Odds of 500 million to one: more is a slip of the finger, such as points typed for a WoE.
_LARGEST_WOE = 20
# Its square must still be a number.
_LARGEST_MEAN = 1e100


def name_bin(project: Project, variable: str, index: int, name: str) -> Project:
    """An empty name, or the bin's own contents, takes its name away."""
    binning = _binning(project, variable)
    bins, name = binning.bins, " ".join(name.split())
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise ScoreDeskError(f"A bin's name must be at most {LONGEST_NAME} printable characters.")
    others = [at for at in range(bins.size) if at != index]
    if name and any(name in (bins.name(at), bins.contents(at)) for at in others):
        raise ScoreDeskError(f"Another bin of {variable!r} already reads {name!r}.")
    names = [bins.name(at) for at in range(bins.size)]
    names[index] = "" if name == bins.contents(index) else name
    return _with(project, variable, replace(binning, bins=bins.named(names)))


def set_overrides(project: Project, variable: str, overrides: Sequence[Override]) -> Project:
    """Each replaces any that its bin had."""
    binning = _binning(project, variable)
    kind, bins = binning.tally.kind, binning.bins
    _need_one_figure(kind)
    largest = _LARGEST_WOE if kind is Kind.BINARY else _LARGEST_MEAN
    tidy = (replace(one, reason=" ".join(one.reason.split())) for one in overrides)
    wanted = {one.bin: one for one in (*binning.overrides, *tidy)}
    for one in overrides:
        if one.to is SetTo.NUMBER and abs(one.value) > largest:
            raise ScoreDeskError(
                f"A {FIGURE_NAMES[kind]} must be from {-largest:g} to {largest:g}, "
                f"not {one.value:g}."
            )
        if followed(wanted, one.bin) is None:
            other = "itself" if one.like == one.bin else f"{bins.label(one.like)}, which follows it"
            raise ScoreDeskError(f"The bin {bins.label(one.bin)} cannot follow {other}.")
    return _with(project, variable, binning.adjusted(wanted.values(), binning.fallbacks))


def clear_overrides(project: Project, variable: str, indices: Collection[int]) -> Project:
    binning = _binning(project, variable)
    kept = [one for one in binning.overrides if one.bin not in indices]
    return _with(project, variable, binning.adjusted(kept, binning.fallbacks))


def set_fallbacks(project: Project, fallbacks: Fallbacks) -> Project:
    """No row changes its bin, so nothing is binned again."""
    if fallbacks == project.fallbacks:
        return project
    if project.target is not None and fallbacks != Fallbacks():
        _need_one_figure(project.target.kind)
    changed = replace(project, fallbacks=fallbacks).with_variables(project.variables)
    work_out_strengths(changed.variables.values())
    return changed


def change_fallbacks(project: Project, typed: Mapping[str, str | None]) -> Project:
    """From the words for `thin`, `blank` and `unseen`. None leaves one as it is."""
    chosen = {which: Fallback(word) for which, word in typed.items() if word is not None}
    return set_fallbacks(project, replace(project.fallbacks, **chosen))


def _need_one_figure(kind: Kind) -> None:
    if kind is Kind.MULTICLASS:
        raise ScoreDeskError(
            "With several classes a bin has no one WoE to set. Merge it with another bin instead."
        )


def _binning(project: Project, variable: str) -> Binning:
    binning = project.variable(variable).current
    if binning is None:
        raise ScoreDeskError(f"{variable!r} has no bins.")
    return binning


def _with(project: Project, variable: str, binning: Binning) -> Project:
    before = project.variables[variable]
    if binning == before.binning:
        return project
    return project.with_variables({variable: replace(before, binning=replace(binning, lost=()))})
