"""Names and overrides follow their bins through edits, or are reported as lost."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest

from scoredesk.core import bin_edits
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.overrides import NO_FALLBACKS, Override, SetTo
from tests.modelling import binned, by_hand, loans

GROUPS = (("a", "b", "c"), ("d",), ("e", "f"))


@pytest.fixture(scope="module")
def project():
    frame = loans()
    frame["shop"] = np.random.default_rng(1).choice(list("aaaaabcdef"), len(frame))
    project, dataset = binned(frame)
    project = by_hand(project, dataset, "debt", cuts=(0.1, 0.2, 0.5))
    return by_hand(project, dataset, "shop", groups=GROUPS), dataset


def marked(project, name, names, *overrides):
    project, dataset = project
    binning = project.variables[name].binning
    names = [names.get(at, "") for at in range(binning.bins.size)]
    binning = replace(binning, bins=binning.bins.named(names)).adjusted(overrides, NO_FALLBACKS)
    totals = dataset.totals(project, name)
    return lambda edit, *how: binning.edited(edit(binning.bins, *how), totals)


def set_bins(binning):
    return [one.bin for one in binning.overrides]


def test_intervals(project):
    after = marked(project, "debt", {1: "Low", 3: "High"}, Override(1, SetTo.NUMBER, 0.5))
    for index, cut in ((1, 0.49), (1, 0.101), (0, 0.199)):  # however many rows cross
        dragged = after(bin_edits.move_cut, index, cut)
        assert (dragged.bins.names[:4], set_bins(dragged)) == (("", "Low", "", "High"), [1])
        assert dragged.tally.encoding[1] == 0.5
    split = after(bin_edits.add_cut, 0.11)
    assert (split.bins.names[:5], set_bins(split)) == (("", "", "Low", "", "High"), [1, 2])
    with_fewer = after(bin_edits.merge, [0, 1])
    assert (with_fewer.bins.name(0), set_bins(with_fewer), with_fewer.lost) == ("Low", [0], ())
    with_more = after(bin_edits.merge, [1, 2])
    assert (with_more.bins.names[:3], set_bins(with_more)) == (("", "", "High"), [])
    assert with_more.lost == (
        "The WoE of Low is no longer set by hand to 0.5.",
        "No bin is named 'Low' any more.",
    )
    assert with_more.tally.used is None


def test_groups_keep_theirs_whatever_moves_in_or_out(project):
    after = marked(project, "shop", {0: "Old", 1: "Small"}, Override(1, SetTo.BIN, like=2))
    moved = after(bin_edits.move_levels, ["a"], 1)
    assert (moved.bins.names[:3], set_bins(moved), moved.lost) == (("Old", "Small", ""), [1], ())
    assert moved.tally.encoding[1] == moved.tally.woe[2]
    joined = after(bin_edits.merge, [1, 2])
    assert (joined.bins.names[:2], set_bins(joined), len(joined.lost)) == (("Old", "Small"), [], 1)


def test_a_bin_follows_another_through_a_change_of_numbers(project):
    after = marked(project, "debt", {4: "Unknown"}, Override(4, SetTo.BIN, like=3))
    for edited in (after(bin_edits.add_cut, 0.05), after(bin_edits.merge, [0, 1])):
        bins, used = edited.bins, edited.tally.encoding
        assert used[bins.missing_bin] == used[bins.regular - 1] != edited.tally.woe[-1]
        assert bins.label(bins.missing_bin) == "Unknown"
    placed = after(bin_edits.place, [0], 0)
    assert (placed.overrides, placed.bins.names, len(placed.lost)) == ((), (), 2)


@pytest.mark.parametrize("seed", range(30))
def test_nothing_goes_without_a_word(project, seed):
    random, name = np.random.default_rng(seed), ("debt", "shop")[seed % 2]
    overrides = Override(0, SetTo.NUMBER, 0.7, reason="0"), Override(2, SetTo.BIN, 0, 1, "2")
    now = marked(project, name, {0: "A", 1: "B", 2: "C"}, *overrides)(lambda bins: bins)
    totals = project[1].totals(project[0], name)
    for _ in range(8):
        one, other = random.integers(now.bins.size, size=2).tolist()
        edits = [
            (bin_edits.merge, [one, one + 1]),
            (bin_edits.place, [0], random.choice([None, other])),
            (bin_edits.add_cut, round(random.random(), 2)),
            (bin_edits.move_levels, [str(random.choice(list("abcdef")))], other),
            (bin_edits.move_levels, [str(random.choice(list("abcdef")))], None),
        ]
        edit, *how = edits[random.integers(len(edits))]
        before = now
        with contextlib.suppress(ScoreDeskError):
            now = now.edited(edit(now.bins, *how), totals)
        gone = {*before.bins.names} - {*now.bins.names, ""}
        gone |= {one.reason for one in before.overrides} - {one.reason for one in now.overrides}
        assert len(gone) <= len(now.lost)
        assert len(set(now.bins.labels)) == now.bins.size
        for override in now.overrides:
            used = now.tally.encoding
            assert used[override.bin] == (0.7 if override.reason == "0" else used[override.like])
