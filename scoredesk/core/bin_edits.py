"""Hand edits. Each takes bins and returns new ones, exactly as asked and whatever the limits.

Where the bins' numbers may change, the names are left for `Binning.edited` to pass on.
"""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from scoredesk.core.bins import Bins
from scoredesk.core.codes import Code
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError, not_found

_ONLY_NEIGHBOURS = (
    "These categories are ordered, so only neighbours can share a bin. "
    "Edit the order, or treat them as unordered."
)


def add_cut(bins: Bins, cut: float) -> Bins:
    """Split an interval. Extras placed in it stay with its left part."""
    _need_intervals(bins)
    if cut in bins.cuts:
        raise ScoreDeskError(f"There is already a cut at {write_number(cut)}.")
    split = bisect_right(bins.cuts, cut)
    cuts = (*bins.cuts[:split], float(cut), *bins.cuts[split:])
    homes = tuple(home + (home > split) for home in bins.homes)
    return replace(bins, cuts=cuts, homes=homes, names=())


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
    """Make one bin of several: neighbours or any unordered groups, and any bins of extras."""
    indices = sorted(set(chosen))
    if len(indices) < 2 or indices[0] < 0 or indices[-1] >= bins.size:
        raise ScoreDeskError("Select two or more bins to merge.")
    first = indices[0]
    absorbed = [index for index in indices[1:] if index < bins.regular]
    homes = tuple(
        first if home in indices else home - bisect_right(absorbed, home) for home in bins.homes
    )
    apart = bool(absorbed) and absorbed[-1] - first != len(absorbed)
    if apart and bins.ordered:
        raise ScoreDeskError(_ONLY_NEIGHBOURS)
    if bins.groups is None:
        if apart:
            raise ScoreDeskError("Only neighbouring intervals can be merged.")
        cuts = (*bins.cuts[:first], *bins.cuts[first + len(absorbed) :])
        return replace(bins, cuts=cuts, homes=homes, names=())
    groups = [group for index, group in enumerate(bins.groups) if index not in absorbed]
    for index in absorbed:
        groups[first] += bins.groups[index]
    return replace(bins, groups=tuple(groups), homes=homes, names=())


def place(bins: Bins, extras: Collection[int], into: int | None) -> Bins:
    """Put extras (see `Bins`) into a bin or, with None, each back into a bin of its own."""
    if into is not None and not 0 <= into < bins.size:
        raise ScoreDeskError(f"There is no bin {into}.")
    homes = list(bins.homes)
    for extra in extras:
        homes[extra] = bins.size + extra if into is None else into
    return replace(bins, homes=tuple(homes), names=())


def move_levels(bins: Bins, levels: Sequence[str], into: int | None) -> Bins:
    """Move categories into a group or, with None, a new one. A group left empty goes.

    Ordered categories that move to the next group take along any that lie in between.
    """
    if bins.groups is None:
        raise ScoreDeskError("This variable holds numbers: move its cuts instead.")
    bin_of = _bin_of_levels(bins)
    for level in set(levels) - bin_of.keys():
        raise not_found("category", level, sorted(bin_of))
    if into is not None and not 0 <= into < bins.size:
        raise ScoreDeskError(f"There is no bin {into}.")
    into = bins.size if into is None else into
    if bins.ordered:
        bin_of |= dict.fromkeys(_run_to_move(bin_of, set(levels), into), into)
    else:
        for level in levels:
            if bin_of[level] != into:
                del bin_of[level]  # so that it comes last in its group
                bin_of[level] = into
    return _grouped(bin_of, bins.special, bins.homes, bins.ordered)


def with_contents(
    bins: Bins,
    special: Sequence[Code],
    levels: Collection[str],
    order: Sequence[str] | None = None,
) -> Bins:
    """The same bins under other special codes or another order, or for other `levels`.

    What the analyst placed stays placed, though a group is split where the order runs through it.
    A level that no group holds gets its own, unless the order puts it inside one.
    """
    placed = dict(zip(bins.special, bins.homes, strict=False))
    bin_of = _bin_of_levels(bins)
    if order is not None:  # a level that has left the order keeps its bin
        placed |= {level: bin_of[level] for level in bin_of.keys() - set(order)}
    first_free = bins.size + len(special)
    homes = (
        *(placed.get(code, bins.size + index) for index, code in enumerate(special)),
        *bins.homes[len(bins.special) :],
    )
    if bins.numeric:
        return Bins(bins.cuts, None, tuple(special), homes)
    bin_of |= {code: home for code, home in placed.items() if isinstance(code, str)}
    apart = set(special)
    if order is None:
        members = dict.fromkeys([*_bin_of_levels(bins), *levels])
        bin_of = {
            level: bin_of.get(level, first_free + index)
            for index, level in enumerate(members)
            if level not in apart
        }
    else:
        members = {level: None for level in order if level not in apart}
        bin_of = _along_order(list(members), bin_of, set(levels), first_free)
    return _grouped(bin_of, special, homes, order is not None)


def _bin_of_levels(bins: Bins) -> dict[str, int]:
    return {level: index for index, group in enumerate(bins.groups or ()) for level in group}


def _run_to_move(bin_of: Mapping[str, int], moved: set[str], into: int) -> list[str]:
    """The run of the order that bin `into` becomes."""
    ends = [at for at, (level, home) in enumerate(bin_of.items()) if level in moved or home == into]
    run = list(bin_of)[ends[0] : ends[-1] + 1] if ends else []
    sources = {bin_of[level] for level in moved}
    if any(bin_of[level] not in (into, *sources) for level in run):
        raise ScoreDeskError(_ONLY_NEIGHBOURS)
    return run


def _along_order(
    order: list[str], known: Mapping[str, int], with_rows: set[str], first_free: int
) -> dict[str, int]:
    """Each level's bin. A new one between two bins gets its own, if it has rows to fill it."""
    bin_of = {level: known.get(level, -1) for level in order}
    runs = [(home, list(run)) for home, run in groupby(order, bin_of.__getitem__)]
    homes = [-1, *(home for home, _ in runs), -1]
    for at, (home, run) in enumerate(runs):
        before, after = homes[at], homes[at + 2]
        if home < 0:
            inside = before == after or with_rows.isdisjoint(run)
            beside = before if before >= 0 else after
            bin_of |= dict.fromkeys(run, beside if inside and beside >= 0 else first_free + at)
    return bin_of


def _grouped(
    bin_of: Mapping[str, int], special: Sequence[Code], homes: Sequence[int], ordered: bool
) -> Bins:
    """Bins in which the levels and extras that have the same number are together.

    Ordered levels keep the order that they come in, and extras go with their number's first run.
    """
    levels = list(bin_of) if ordered else sorted(bin_of, key=bin_of.__getitem__)
    runs = [(number, tuple(run)) for number, run in groupby(levels, bin_of.__getitem__)]
    index_of = {number: index for index, (number, _) in reversed(list(enumerate(runs)))}
    homes = tuple(index_of.get(home, len(runs) + home) for home in homes)
    return Bins((), tuple(run for _, run in runs), tuple(special), homes, ordered)


def _need_intervals(bins: Bins) -> None:
    if not bins.numeric:
        raise ScoreDeskError("This variable holds categories: regroup them instead.")
