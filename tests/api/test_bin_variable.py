"""The conventions, on small inputs of the kinds that binning tools get wrong."""

import doctest
import math
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from scoredesk.api import binning as api
from scoredesk.core import bin_edits
from scoredesk.core.binning import Flag
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import count_values
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.core.values import as_values
from tests.plugins.binners.reference import random_case

SUPERVISED = ["dp", "best-ks", "chi-merge"]
BINNERS = [*SUPERVISED, "equal-width", "equal-frequency"]


def rows(*parts):
    """Each part is a value, its number of events and its number of non-events."""
    x = [value for value, bad, good in parts for _ in range(bad + good)]
    return x, [event for _, bad, good in parts for event in [1] * bad + [0] * good]


def by_hand(x, y, bins, **arguments):
    totals = count_values(
        as_values(x), Outcome(Kind.BINARY, np.array(y, dtype=float)), bins.special
    )
    return sd.BinnedVariable("x", sd.bin_variable(x, y, **arguments).binning.edited(bins, totals))


def test_the_docstring_example_runs():
    assert doctest.testmod(api) == (0, 4)


def test_close_cuts_have_labels_that_parse_back():
    labels = Bins((0.0412, 0.0437)).labels
    assert [float(n) for n in re.findall(r"[\d.]+", labels[1])] == [0.0412, 0.0437]


def test_a_value_on_a_cut_goes_right():
    x = [0.1, 0.2, 0.3, 0.4]
    binned = by_hand(x, [0, 1, 0, 1], Bins((0.3,)))
    assert binned.table["count"].tolist() == [2, 2]
    assert binned.assign(x).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("binner", BINNERS)
def test_large_neighbours_and_few_values_are_told_apart(binner):
    assert sd.bin_variable(*rows((20000000, 5, 45), (20000001, 30, 20)), binner=binner).cuts == [
        20000001
    ]
    assert sd.bin_variable(*rows((3, 5, 95), (4, 20, 80), (5, 50, 50)), binner=binner).cuts == [
        4,
        5,
    ]


def test_neighbouring_floats():
    after = math.nextafter(1, 2)
    binned = sd.bin_variable(*rows((1, 5, 95), (after, 20, 80), (2, 50, 50)), max_bins=5)
    assert binned.cuts == [after, 2]
    assert binned.table["count"].tolist() == [100] * 3


def test_values_beyond_the_training_range_take_the_end_bins():
    binned = sd.bin_variable(*rows(*((v, v, 41 - v) for v in range(1, 41))))
    assert binned.woe([-5, 900]).tolist() == binned.table["woe"].iloc[[0, -1]].tolist()


@pytest.mark.parametrize("binner", BINNERS)
def test_infinities_are_counted_in_the_end_bins(binner):
    x, y = rows((-np.inf, 5, 95), (0.4, 20, 80), (2, 50, 50), (np.inf, 80, 20))
    binned = sd.bin_variable(x, y, binner=binner)
    assert binned.cuts
    assert np.isfinite(binned.cuts).all()
    assert binned.table["count"].sum() == 400
    assert binned.assign([-np.inf, np.inf]).tolist() == [0, len(binned.cuts)]


def test_blanks_have_their_real_woe():
    binned = sd.bin_variable(*rows((None, 6, 4), (1, 4, 86)))
    assert (
        binned.woe([np.nan])[0] == binned.table["woe"].iloc[-1] == pytest.approx(-2.6027, abs=5e-5)
    )


def test_blanks_codes_and_numbers_never_mix():
    table = sd.bin_variable([-7, None, 2, 9], [1, 0, 1, 0], special=[-7]).table
    assert table[["bin", "count"]].to_numpy().tolist() == [
        ["(-inf, inf)", 2],
        ["(special -7)", 1],
        ["(missing)", 1],
    ]
    assert sd.bin_variable([-1, -1, None, 8], [1, 0, 1, 0]).table["count"].tolist() == [3, 1]


@pytest.mark.parametrize("binner", BINNERS)
@pytest.mark.parametrize(
    ("value", "notice"),
    [
        (-9, "blank or special"),
        (np.nan, "blank or special"),
        (4, "only one value"),
        ("a", "only one value"),
    ],
)
def test_nothing_to_cut_gives_a_notice(binner, value, notice):
    binned = sd.bin_variable([value] * 4, [0, 1, 0, 1], special=-9, binner=binner)
    assert (binned.iv, binned.table["count"].sum()) == (0, 4)
    assert notice in binned.notices[0]


def test_a_pure_bin_gets_one_average_row_and_a_flag():
    binned = sd.bin_variable(*rows((None, 5, 0), (1, 5, 90)))
    missing = binned.table.iloc[-1]
    assert missing["event_rate"] == 1
    assert missing["woe"] == pytest.approx(math.log((0.9 / 90) / (5.1 / 10)))
    assert binned.binning.flags[-1] == (Flag.PURE,)


def test_typed_cuts_stay_against_the_trend_with_a_flag():
    x, y = rows((5, 10, 90), (15, 30, 70), (25, 15, 85))
    binned = by_hand(x, y, Bins((10.0, 20.0)), trend="ascending")
    assert binned.cuts == [10, 20]
    assert binned.binning.flags[:3] == [(), (), (Flag.AGAINST_TREND,)]


def test_an_empty_bin_stays_and_is_neutral():
    binned = by_hand([1, 2, 98, 99], [0, 1, 1, 1], Bins((30.0, 60.0)))
    assert binned.table["count"].tolist() == [2, 0, 2]
    assert (binned.woe([45])[0], binned.unseen([45, 1])) == (0, 1)


@pytest.mark.parametrize("binner", SUPERVISED)
def test_limits_that_cannot_hold_are_named(binner):
    x, y = rows((1, 5, 45), (2, 30, 20))
    assert "60.0% of the rows" in sd.bin_variable(x, y, binner=binner, min_share=0.6).notices[0]
    assert "10 events" in sd.bin_variable(x, y, binner=binner, min_events=10).notices[0]
    assert "descending" in sd.bin_variable(x, y, binner=binner, trend="descending").notices[0]
    with pytest.raises(sd.ScoreDeskError, match=r"must have 50 events.*only 35"):
        sd.bin_variable(x, y, binner=binner, min_events=50)


def test_an_unseen_category_is_neutral_unless_placed():
    x, y = rows(("rent", 30, 20), ("own", 5, 45))
    binned = sd.bin_variable(x, y)
    assert (binned.woe(["boat", None]).tolist(), binned.unseen(["boat", "own"])) == ([0, 0], 1)
    placed = by_hand(x, y, bin_edits.place(binned.binning.bins, [1], 1))
    assert placed.woe(["boat"]) == placed.woe(["rent"]) < 0


def test_levels_that_look_alike_stay_apart():
    levels = ["007", "07", "7", "car, used", "a%,%b", "missing", "(missing)", None]
    x, y = rows(*((level, 10 * (at + 1), 100 - 10 * at) for at, level in enumerate(levels)))
    binned = sd.bin_variable(x, y, max_bins=10)
    assert binned.groups == [[level] for level in levels[:-1]]
    assert binned.table["bin"].nunique() == 8


@pytest.mark.parametrize("binner", SUPERVISED)
@pytest.mark.parametrize("flag", [(0, 1), ("no", "yes")])
def test_by_default_a_rare_flag_that_matters_keeps_its_bin(binner, flag):
    x, y = rows((flag[0], 500, 9500), (flag[1], 18, 12))
    assert sd.bin_variable(x, y, binner=binner).table["count"].tolist() == [10000, 30]
    assert len(sd.bin_variable(x, y, binner=binner, min_share=0.01).table) == 1
    assert (
        len(sd.bin_variable(*rows((flag[0], 500, 9500), (flag[1], 3, 27)), binner=binner).table)
        == 1
    )


def test_a_rare_value_that_matters_frees_no_other_bin_from_the_least_share():
    rng = np.random.default_rng(0)
    x = np.append(rng.normal(size=5000), [99.0] * 20)
    y = rng.random(5020) < np.where(x == 99, 0.9, 0.1 / (1 + np.exp(-x)))
    binned = sd.bin_variable(x, y)
    counts = binned.table["count"].tolist()
    assert counts[-1] == 20
    assert min(counts[:-1]) >= binned.binning.min_share * 5020


def test_a_further_bin_must_earn_its_place_unless_the_most_bins_is_given():
    x, y = rows((1, 20, 80), (2, 21, 79), (3, 50, 50))
    assert (sd.bin_variable(x, y).cuts, sd.bin_variable(x, y, max_bins=8).cuts) == ([3], [2, 3])


@pytest.mark.parametrize("binner", BINNERS)
@given(seed=st.integers(0, 10**6), scale=st.sampled_from([0.01, 100, 1 / 3]), words=st.booleans())
def test_row_order_index_and_weight_scale_do_not_matter(binner, seed, scale, words):
    case = random_case(seed, rows=120, distinct=15)
    arguments = case.arguments | {"binner": binner, "categorical": words}
    if seed % 2:
        arguments |= {"max_bins": None, "min_share": None, "trend": "auto"}
    order = np.random.default_rng(seed).permutation(120)
    shuffled = {
        "x": pd.Series(case.x[order], index=order % 7),
        "y": case.y[order],
        "weights": case.w[order] * scale,
    }
    first, second = sd.bin_variable(**arguments), sd.bin_variable(**arguments | shuffled)
    assert (first.cuts, first.groups) == (second.cuts, second.groups)
    np.testing.assert_allclose(first.table["woe"], second.table["woe"], atol=1e-9)


def test_weights_add_up_exactly():
    assert sd.bin_variable([1, None, 3], [0, 1, 1], [2, 5, 1]).table["count"].tolist() == [3, 5]
    heavy = np.array([16777216, 1, 1], dtype=np.float32)
    assert sd.bin_variable([1, 1, 1], [0, 1, 1], heavy).table["count"].sum() == 16777218


def test_ks_and_gini_agree_with_the_woe_as_a_score():
    case = random_case(3, rows=3000, distinct=200, trend="none")
    binned = sd.bin_variable(case.x, case.y, trend="none", max_bins=6)
    figures, risk = {m.key: m.value for m in binned.view.metrics}, -binned.woe(case.x)
    assert figures["gini"] == pytest.approx(2 * roc_auc_score(case.y, risk) - 1)
    gaps = [(risk[case.y == 1] >= t).mean() - (risk[case.y == 0] >= t).mean() for t in set(risk)]
    assert figures["ks"] == pytest.approx(max(gaps))


def test_nullable_and_named_targets():
    x = pd.Series([1, 1, 2, 2, 2, None, 1], dtype="Int64")
    y = pd.Series(["late", "paid", "lost", "paid", "lost", "paid", None], dtype="category")
    table = sd.bin_variable(x, y, event=["late", "LOST"]).table
    assert (table["count"].sum(), table["events"].sum()) == (6, 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"y": [1, 1, 1, 1]}, "only one value"),
        ({"y": [1, 2, 1, 2]}, "Which value of 'y' is the event"),
        ({"y": [0, 1]}, "x has 4 rows, but y has 2"),
        ({"x": [], "y": []}, "No training row"),
        ({"x": [[1, 2], [3, 4]]}, "one column"),
        ({"x": pd.date_range("2020", periods=4)}, "Dates are not binned"),
        ({"event": 7}, "no 'y' value '7'"),
        ({"weights": [1, -1, 1, 1]}, "row 2 is negative"),
        ({"weights": [1, 1, None, 1]}, "row 3 is blank"),
        ({"binner": "bestks"}, "Did you mean 'best-ks'"),
        ({"trend": "up"}, "no trend 'up'"),
        ({"max_bins": 0}, "whole number from 1"),
        ({"min_share": 5}, "0.05 for 5%"),
        ({"maxbins": 3}, "no dp option 'maxbins'"),
        ({"binner": "chi-merge", "significance": 2}, "a number from"),
    ],
)
def test_mistakes_name_their_cause(arguments, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.bin_variable(**{"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]} | arguments)


def test_published_information_values(sample_path):
    frame = sd.read_table(sample_path)
    y = frame["creditability"] == "bad"
    amount = by_hand(frame["credit_amount"], y, Bins((1400.0, 1800.0, 4000.0, 9200.0)))
    assert amount.iv == pytest.approx(0.1812204, abs=5e-8)
    assert sd.bin_variable(frame["housing"], y, max_bins=3).iv == pytest.approx(
        0.08329343, abs=5e-9
    )
    checking = sd.bin_variable(frame["status_of_existing_checking_account"], y, max_bins=4)
    assert checking.iv == pytest.approx(0.666, abs=5e-4)


def test_published_table_of_mean_radius(shared_data):
    frame = sd.read_table(shared_data / "breast_cancer.csv")
    cuts = (11.425, 12.33, 13.095, 13.705, 15.045, 16.925)
    binned = by_hand(frame["mean radius"], frame["target"], Bins(cuts))
    assert binned.table["count"].tolist() == [118, 79, 68, 49, 83, 54, 118]
    assert binned.iv == pytest.approx(5.04392547, abs=5e-9)
