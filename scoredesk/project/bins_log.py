"""The change log's entries for one variable's bins, names, overrides and fixed points."""

from collections import defaultdict
from collections.abc import Iterator

from scoredesk.core.bin_heirs import unchanged_bins
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import listed
from scoredesk.core.overrides import FIGURE_NAMES
from scoredesk.project.log_entry import LONGEST_TEXT, Change, contrasted, now, shortened


def changes_of_bins(name: str, action: str, old: Binning, new: Binning) -> Iterator[Change]:
    """No entry where they read the same, as when there is only one more special code."""
    was, becomes = _described(old.bins, new.bins), _described(new.bins, old.bins)
    if max(len(was), len(becomes)) > LONGEST_TEXT:
        was, becomes = _moves(old.bins, new.bins) or (was, becomes)
    # An override that passes to a merged or split bin decides other rows than it was made for.
    before, after = _overrides_in_words(old), _overrides_in_words(new)
    was = "; ".join([was, *(one for one in before if one not in after)])
    becomes = "; ".join([becomes, *(one for one in after if one not in before)])
    if was == becomes:
        return
    strength = old.tally.strength, new.tally.strength
    yield Change(now(), name, action, *contrasted(was, becomes), strength)


def changes_of_marks(name: str, action: str, old: Binning, new: Binning) -> Iterator[Change]:
    """For bins that are the same."""
    for find in (_of_names, _of_overrides, _of_fixed_points):
        yield from find(name, action, old, new)


def in_full(binning: Binning) -> str:
    labels = map(binning.bins.full_label, binning.listed)
    return shortened("; ".join([*_overrides_in_words(binning), *labels]))


def _overrides_in_words(binning: Binning) -> list[str]:
    bins = binning.bins
    return [
        f"{FIGURE_NAMES[binning.tally.kind]} of {bins.full_label(one.bin)[:80]} set to "
        f"{one.in_words(bins)[:80]}"
        for one in binning.overrides
    ]


def _described(bins: Bins, other: Bins) -> str:
    """The cuts and whatever is placed with them; or the groups that `other` does not have."""
    shared = {home for home in bins.homes if home < bins.regular or bins.homes.count(home) > 1}
    if bins.numeric:
        cuts = ", ".join(map(write_number, bins.cuts)) or "no cuts"
        return "; ".join([cuts, *map(bins.full_label, sorted(shared))])
    unchanged = unchanged_bins(bins, other).heir
    changed = sorted({*range(bins.regular), *shared} - unchanged.keys())
    return "; ".join(map(bins.full_label, changed))


def _moves(old: Bins, new: Bins) -> tuple[str, str] | None:
    """Where the levels that moved were and are, for groups that are too long to list."""
    home_of = {level: at for at, group in enumerate(old.groups or ()) for level in group}
    ways = defaultdict[tuple[int, int], list[str]](list)
    for after, group in enumerate(new.groups or ()):
        for level in filter(home_of.__contains__, group):
            ways[home_of[level], after].append(level)
    # Numbers may shift, so a bin counts as staying wherever most of its levels stay together.
    stayed: dict[int, int] = {}
    was, becomes = [], []
    for (before, after), levels in sorted(ways.items(), key=lambda way: -len(way[1])):
        if before in stayed or after in stayed.values():
            was.append(f"{listed(levels)} in bin {before + 1}")
            becomes.append(f"{listed(levels)} in bin {after + 1}")
        else:
            stayed[before] = after
    return ("; ".join(was), "; ".join(becomes)) if was else None


def _of_names(name: str, action: str, old: Binning, new: Binning) -> Iterator[Change]:
    if old.bins.names == new.bins.names:
        return
    for at in range(new.bins.size):
        if old.bins.name(at) != new.bins.name(at):
            was, becomes = (shortened(one.bins.full_label(at)) for one in (old, new))
            yield Change(now(), name, action, was, becomes)


def _of_overrides(name: str, action: str, old: Binning, new: Binning) -> Iterator[Change]:
    def in_words(binning: Binning, at: int) -> str:
        tally, bins = binning.tally, binning.bins
        if tally.kind not in FIGURE_NAMES:
            return ""
        own = [f", set to {one.in_words(bins)}," for one in binning.overrides if one.bin == at]
        figure = f"{FIGURE_NAMES[tally.kind]} {tally.encoding[at]:z.4f}"
        return shortened(f"{figure}{''.join(own)[:150]} for {bins.label(at)}")

    reasons = {one.bin: one.reason for one in new.overrides}
    for at in sorted({one.bin for one in {*old.overrides} ^ {*new.overrides}}):
        texts = in_words(old, at), in_words(new, at)
        yield Change(now(), name, action, *texts, reason=reasons.get(at, ""))


def _of_fixed_points(name: str, action: str, old: Binning, new: Binning) -> Iterator[Change]:
    was, now_fixed = ({one.bin: one for one in binning.fixed} for binning in (old, new))
    for at in sorted(was | now_fixed):
        texts = [
            f"{new.bins.label(at)[:100]}: "
            + (f"fixed at {fixed[at].points:g} points" if at in fixed else "points fitted")
            for fixed in (was, now_fixed)
        ]
        if texts[0] != texts[1]:
            reason = now_fixed[at].reason if at in now_fixed else ""
            yield Change(now(), name, action, texts[0], texts[1], reason=reason)
