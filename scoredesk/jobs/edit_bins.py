"""The edits of a variable's bins, each counted on the training rows."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from scoredesk.binning.copying import Copied, copy_bins
from scoredesk.binning.evidence.rounding import round_cuts
from scoredesk.binning.evidence.study import Study
from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.target import match_levels
from scoredesk.project import settings
from scoredesk.project.ordering import cut_name, cuts_of
from scoredesk.project.state import Project

__all__ = [
    "Copied",
    "PinnedCut",
    "copy_bins",
    "pin_and_rebin",
    "round_cuts",
    "set_bins",
    "set_cuts",
    "set_groups",
]


class PinnedCut(ScoreDeskError):
    """An edit would remove a cut that is pinned."""


def set_bins(project: Project, name: str, bins: Bins, totals: CumulativeCounts) -> Project:
    """Make these a variable's hand-made bins. The project itself, if it has them already.

    `totals` is `Dataset.totals` of the variable, so that an edit costs no pass over the rows.
    """
    binning = project.variable(name).binning
    return project if binning and bins == binning.bins else _by_hand(project, name, bins, totals)


def set_cuts(study: Study, cuts: Collection[float]) -> Project:
    """Exactly these cuts. Blanks and codes in an interval go where most of its rows go."""
    bins = study.binning.bins
    if study.order is not None:
        starts, runs = {study.order[int(cut)] for cut in cuts}, list[list[str]]()
        for level in _levels(bins):
            if not runs or level in starts:
                runs.append([])
            runs[-1].append(level)
        return set_groups(study, runs)
    wanted = tuple(sorted(set(cuts)))
    # A lower bound stands for its interval, which may hold no rows.
    values = np.concatenate([study.totals.values, [-np.inf], bins.cuts])
    weights = np.append(_weights(study.totals), np.zeros(bins.regular))
    old, new = (np.searchsorted(one, values, side="right") for one in (bins.cuts, wanted))
    homes = _homes(bins, len(wanted) + 1, old, new, weights)
    return _by_hand(
        study.project, study.name, replace(bins, cuts=wanted, homes=homes), study.totals
    )


def set_groups(study: Study, typed: Sequence[Sequence[str]]) -> Project:
    """These groups. Levels that none names stay together as they were.

    Blanks and codes in a group go where most of its rows go.
    """
    bins = study.binning.bins
    if bins.groups is None:
        raise ScoreDeskError(f"{study.name!r} holds numbers: set its cuts instead.")
    levels = _levels(bins)
    groups = [match_levels(group, levels, study.name) for group in typed]
    if not all(groups):
        raise ScoreDeskError("A group needs at least one category.")
    named = Counter(level for group in groups for level in group)
    if twice := [level for level, times in named.items() if times > 1]:
        raise ScoreDeskError(f"{listed(twice)} cannot be in two groups.")
    rest = (tuple(level for level in group if level not in named) for group in bins.groups)
    groups += filter(None, rest)
    if bins.ordered:
        groups = _as_runs(groups, levels)
    group_of = {level: at for at, group in enumerate(groups) for level in group}
    weight_of = dict(zip(study.totals.levels or (), _weights(study.totals), strict=True))
    old = np.repeat(np.arange(bins.regular), list(map(len, bins.groups)))
    new = np.array([group_of[level] for level in levels])
    weights = np.array([weight_of.get(level, 0.0) for level in levels])
    homes = _homes(bins, len(groups), old, new, weights)
    regrouped = replace(bins, groups=tuple(groups), homes=homes)
    return _by_hand(study.project, study.name, regrouped, study.totals)


def pin_and_rebin(study: Study, pins: Iterable[float]) -> Project:
    """Make these the pinned cuts, and have the variable's binner find the rest."""
    pinned = replace(study, project=settings.set_pins(study.project, study.name, pins))
    return settings.set_binning(pinned.project, study.name, pinned.rebinned(pinned.totals))


def _by_hand(project: Project, name: str, bins: Bins, totals: CumulativeCounts) -> Project:
    variable = project.variable(name)
    assert variable.binning is not None
    before, order = variable.binning.bins, totals.order
    if lost := {*variable.pins} & ({*cuts_of(before, order)} - {*cuts_of(bins, order)}):
        raise PinnedCut(f"The cut at {cut_name(min(lost), order)} is pinned. Unpin it first.")
    binning = variable.binning.edited(bins, totals)
    edited = replace(variable, binning=binning, stale=variable.stale or binning.rough, failure="")
    return project.with_variables({name: edited})


def _weights(totals: CumulativeCounts) -> Floats:
    """Of each distinct value or level."""
    return np.diff(totals.sums[0, : len(totals.values) + 1])


def _homes(bins: Bins, regular: int, old: Ints, new: Ints, weights: Floats) -> tuple[int, ...]:
    """The extras' bins, once each value has gone from its `old` bin to its `new` of `regular`."""

    def heir(home: int) -> int:
        takers, which = np.unique(new[old == home], return_inverse=True)
        return int(takers[np.bincount(which, weights[old == home]).argmax()])

    return tuple(heir(home) if home < bins.regular else regular + home for home in bins.homes)


def _levels(bins: Bins) -> list[str]:
    return [level for group in bins.groups or () for level in group]


def _as_runs(groups: list[tuple[str, ...]], order: list[str]) -> list[tuple[str, ...]]:
    place = {level: at for at, level in enumerate(order)}
    runs = [tuple(sorted(group, key=place.__getitem__)) for group in groups]
    runs.sort(key=lambda run: place[run[0]])
    if [level for run in runs for level in run] != order:
        raise ScoreDeskError(
            "These categories are ordered, so only neighbours can share a bin. "
            "Change the order, or take it away."
        )
    return runs
