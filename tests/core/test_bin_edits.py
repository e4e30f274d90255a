from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoredesk.core import bin_edits
from scoredesk.core.bins import Bins
from scoredesk.core.codes import CodeRange
from scoredesk.core.cumulative_counts import count_values
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.core.values import as_values

NUMBERS = Bins((10.0, 20.0), special=(-7.0, -8.0))
GROUPS = Bins(groups=(("a", "b"), ("c",), ("d",)))


def test_extras_follow_their_interval():
    placed = bin_edits.place(NUMBERS, [0], 1)
    assert placed.labels == [
        "(-inf, 10)",
        "[10, 20) + (special -7)",
        "[20, inf)",
        "(special -8)",
        "(missing)",
    ]
    assert bin_edits.add_cut(placed, 5).label(2) == "[10, 20) + (special -7)"
    assert bin_edits.add_cut(placed, 15).label(1) == "[10, 15) + (special -7)"
    assert bin_edits.remove_cut(placed, 0).label(0) == "(-inf, 20) + (special -7)"
    assert bin_edits.place(placed, [0], None) == NUMBERS


def test_extras_merge_with_each_other():
    assert bin_edits.merge(NUMBERS, [3, 5]).labels[3:] == [
        "(special -7) + (missing)",
        "(special -8)",
    ]


def test_a_cut_typed_past_its_neighbour_is_kept():
    assert bin_edits.move_cut(NUMBERS, 0, 25).cuts == (20, 25)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda: bin_edits.merge(NUMBERS, [0, 2]), "neighbouring"),
        (lambda: bin_edits.add_cut(NUMBERS, 10), "already a cut at 10"),
        (lambda: bin_edits.add_cut(NUMBERS, np.inf), "finite"),
        (lambda: bin_edits.add_cut(GROUPS, 1), "categories"),
        (lambda: bin_edits.move_levels(GROUPS, ["e"], 0), "no category 'e'"),
    ],
)
def test_impossible_edits_name_their_cause(edit, cause):
    with pytest.raises(ScoreDeskError, match=cause):
        edit()


def test_regrouping():
    assert bin_edits.move_levels(GROUPS, ["c"], 0).groups == (("a", "b", "c"), ("d",))
    assert bin_edits.move_levels(GROUPS, ["a"], None).groups == (("b",), ("c",), ("d",), ("a",))
    assert bin_edits.merge(GROUPS, [0, 2]).groups == (("a", "b", "d"), ("c",))
    assert bin_edits.move_levels(GROUPS, ["a"], 3).labels[3] == "a + (missing)"
    emptied = bin_edits.move_levels(bin_edits.place(GROUPS, [0], 1), ["c"], 2)
    assert emptied.labels == ["a | b", "d | c", "(missing)", "(unseen)"]


def test_other_special_codes_keep_what_was_placed():
    changed = bin_edits.with_contents(bin_edits.place(NUMBERS, [1, 2], 2), (-8.0, -9.0), ())
    assert changed.labels[2:] == ["[20, inf) + (special -8) + (missing)", "(special -9)"]
    regrouped = bin_edits.with_contents(
        bin_edits.place(GROUPS, [0], 2), ("c",), ("a", "b", "d", "e")
    )
    assert regrouped.labels == ["a | b", "d + (missing)", "e", "(special c)", "(unseen)"]


RUNS = Bins(groups=(("a", "b", "c"), ("d", "e"), ("f",)), special=("n/a",), ordered=True)


def runs(bins):
    assert bins.ordered
    return ["".join(group) for group in bins.groups]


def test_ordered_levels_move_only_as_runs():
    assert runs(bin_edits.merge(RUNS, [1, 2])) == ["abc", "def"]
    assert runs(bin_edits.move_levels(RUNS, ["b"], None)) == ["a", "b", "c", "de", "f"]
    assert runs(bin_edits.move_levels(RUNS, ["b"], 1)) == ["a", "bcde", "f"]
    assert runs(bin_edits.move_levels(RUNS, ["e"], 0)) == ["abcde", "f"]
    assert bin_edits.move_levels(RUNS, ["e"], 3).labels[2] == "e + (special n/a)"
    for edit in (
        lambda: bin_edits.merge(RUNS, [0, 2]),
        lambda: bin_edits.move_levels(RUNS, ["a"], 2),
    ):
        with pytest.raises(ScoreDeskError, match="only neighbours"):
            edit()


def test_groups_survive_another_order_where_they_can():
    def under(order, special=("n/a",), levels="abcdef"):
        return bin_edits.with_contents(bin_edits.place(RUNS, [0], 1), special, [*levels], order)

    assert runs(under([*"fedcba"])) == ["f", "ed", "cba"]
    assert runs(under([*"abdecf"])) == ["ab", "de", "c", "f"]
    assert runs(under([*"axbcydefz"], levels="abcdefxy")) == ["axbc", "y", "de", "fz"]
    left_out = under([*"abcdf"], ("e", "n/a"))
    assert left_out.labels[1] == "d + (special e) + (special n/a)"
    plain = under(None, (), [*"abcdef", "n/a"])
    assert (plain.ordered, plain.groups[1]) == (False, ("d", "e", "n/a"))


def test_words_and_ranges_stay_where_they_were_placed():
    codes = (CodeRange(97, 99), "No hit")
    placed = bin_edits.place(Bins((10.0,), special=codes), [0, 1], 0)
    changed = bin_edits.with_contents(placed, (-1.0, codes[0], "Deceased", "No hit"), ())
    assert changed.homes == (2, 0, 3, 0, 4)


@given(st.lists(st.tuples(*[st.integers(0, 30)] * 3), max_size=15), st.permutations("abcdef"))
def test_after_any_edits_ordered_groups_are_runs_of_the_order(steps, order):
    bins = bin_edits.with_contents(RUNS, RUNS.special, order, order)
    for action, a, b in steps:
        with suppress(ScoreDeskError):
            if action % 2:
                bins = bin_edits.merge(bins, [a % bins.size, b % bins.size])
            else:
                moved = [order[a % 6], order[action // 2 % 6]]
                bins = bin_edits.move_levels(bins, moved, b % bins.size if b % 5 else None)
        assert "".join(runs(bins)) == "".join(order)


@given(st.booleans(), st.lists(st.tuples(*[st.integers(0, 30)] * 3), max_size=25))
def test_after_any_edits_the_totals_equal_a_recount(numeric, steps):
    rng = np.random.default_rng(0)
    raw = rng.choice([*range(30), -7, -8, np.nan], 400)
    column, weights = as_values(raw, numeric=numeric), rng.lognormal(size=400)
    y = (rng.random(400) < 0.3) * 1.0
    totals = count_values(column, Outcome(Kind.BINARY, y, weights), (-7.0, -8.0))
    bins = Bins((), None if numeric else (totals.levels,), totals.special)
    for action, a, b in steps:
        into = b % (bins.size + 1) if b % (bins.size + 1) < bins.size else None
        with suppress(ScoreDeskError):
            if action % 3 == 0:
                bins = (
                    bin_edits.add_cut(bins, a)
                    if numeric
                    else bin_edits.move_levels(bins, [str(a)], into)
                )
            elif action % 3 == 1:
                bins = bin_edits.merge(bins, [a % bins.size, b % bins.size])
            else:
                bins = bin_edits.place(bins, [a % len(bins.homes)], into)
    found, tally = bins.assign(column), totals.tally(bins)
    for line, counted in zip(tally.matrix, (weights, weights * y, weights * (1 - y)), strict=True):
        np.testing.assert_allclose(line, np.bincount(found, counted, bins.size), atol=1e-9)
    assert len(set(bins.labels)) == bins.size
