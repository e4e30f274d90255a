"""Hand edits. Each takes bins and returns new ones, exactly as asked and whatever the limits."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace

from scoredesk.core.bins import Bins
from scoredesk.core.codes import Code
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError, not_found


def add_cut(bins: Bins, cut: float) -> Bins:
    """Split an interval. Extras placed in it stay with its left part."""
    _need_intervals(bins)
    if cut in bins.cuts:
        raise ScoreDeskError(f"There is already a cut at {write_number(cut)}.")
    split = bisect_right(bins.cuts, cut)
    cuts = (*bins.cuts[:split], float(cut), *bins.cuts[split:])
    return replace(bins, cuts=cuts, homes=tuple(home + (home > split) for home in bins.homes))


def remove_cut(bins: Bins, index: int) -> Bins:
    _need_intervals(bins)
    return merge(bins, [index, index + 1])


def move_cut(bins: Bins, index: int, cut: float) -> Bins:
    """Move a cut. Past a neighbouring cut, that is a merge here and a split there."""
    _need_intervals(bins)
    if bins.bounds(index)[0] < cut < bins.bounds(index + 1)[1]:
        return replace(bins, cuts=(*bins.cuts[:index], float(cut), *bins.cuts[index + 1 :]))
    return add_cut(remove_cut(bins, index), cut)


def merge(bins: Bins, chosen: Collection[int]) -> Bins:
    """Make one bin of several: neighbouring intervals or any groups, and any bins of extras."""
    indices = sorted(set(chosen))
    if len(indices) < 2 or indices[0] < 0 or indices[-1] >= bins.size:
        raise ScoreDeskError("Select two or more bins to merge.")
    first = indices[0]
    absorbed = [index for index in indices[1:] if index < bins.regular]
    homes = tuple(
        first if home in indices else home - bisect_right(absorbed, home) for home in bins.homes
    )
    if bins.groups is None:
        if absorbed and absorbed[-1] - first != len(absorbed):
            raise ScoreDeskError("Only neighbouring intervals can be merged.")
        cuts = (*bins.cuts[:first], *bins.cuts[first + len(absorbed) :])
        return replace(bins, cuts=cuts, homes=homes)
    groups = [group for index, group in enumerate(bins.groups) if index not in absorbed]
    for index in absorbed:
        groups[first] += bins.groups[index]
    return replace(bins, groups=tuple(groups), homes=homes)


def place(bins: Bins, extras: Collection[int], into: int | None) -> Bins:
    """Put extras (see `Bins`) into a bin or, with None, each back into a bin of its own."""
    if into is not None and not 0 <= into < bins.size:
        raise ScoreDeskError(f"There is no bin {into}.")
    homes = list(bins.homes)
    for extra in extras:
        homes[extra] = bins.size + extra if into is None else into
    return replace(bins, homes=tuple(homes))


def move_levels(bins: Bins, levels: Sequence[str], into: int | None) -> Bins:
    """Move categories into a group or, with None, a new one. A group left empty goes."""
    if bins.groups is None:
        raise ScoreDeskError("This variable holds numbers: move its cuts instead.")
    known = {level for group in bins.groups for level in group}
    moved = dict.fromkeys(levels)
    for level in moved.keys() - known:
        raise not_found("category", level, sorted(known))
    if into is not None and not 0 <= into < bins.size:
        raise ScoreDeskError(f"There is no bin {into}.")
    homes = [home + (home >= bins.regular) for home in bins.homes]  # room for a new group
    if into is None or into >= bins.regular:
        if into is not None:
            homes = [bins.regular if home == into + 1 else home for home in homes]
        into = bins.regular
    groups = [
        tuple(dict.fromkeys((*group, *moved)))
        if index == into
        else tuple(level for level in group if level not in moved)
        for index, group in enumerate((*bins.groups, ()))
    ]
    emptied = [index for index, group in enumerate(groups) if not group]
    # The extras of an emptied group stay together, in a bin of their own.
    homes = [
        home + bins.size + 1 if home in emptied else home - bisect_right(emptied, home)
        for home in homes
    ]
    return replace(bins, groups=tuple(filter(None, groups)), homes=tuple(homes))


def with_contents(bins: Bins, special: Sequence[Code], levels: Collection[str]) -> Bins:
    """The same bins under other special codes, or for rows that hold other `levels`.

    What the analyst placed stays placed. A level that no group holds gets a group of its own.
    """
    if bins.groups is not None:
        grouped = {level for group in bins.groups for level in group}
        now_special = [code for code in special if isinstance(code, str) and code in grouped]
        if now_special:
            bins = move_levels(bins, now_special, None)
        kept = [group for group in bins.groups or () if group[0] not in now_special]
        groups = (*kept, *((level,) for level in levels if level not in grouped))
        homes = [home if home < len(kept) else home + len(groups) for home in bins.homes]
    else:
        groups, homes = None, list(bins.homes)
    placed = dict(zip(bins.special, homes, strict=False))
    unused = max(*homes, bins.regular, len(groups or ())) + 1
    code_homes = (placed.get(code, unused + index) for index, code in enumerate(special))
    return Bins(bins.cuts, groups, tuple(special), (*code_homes, *homes[len(bins.special) :]))


def _need_intervals(bins: Bins) -> None:
    if not bins.numeric:
        raise ScoreDeskError("This variable holds categories: regroup them instead.")
