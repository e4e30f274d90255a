"""Bins that a modeller would accept without touching a setting."""

import math
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from scoredesk.core.binning import Flag
from scoredesk.core.bins import Bins
from scoredesk.core.codes import CodeRange
from scoredesk.core.decimals import last_place
from tests.api.test_bin_variable import SUPERVISED, by_hand, rows


def events(random, log_odds):
    return (random.logistic(size=len(log_odds)) < log_odds).astype(int)


def digits(cut):
    return math.floor(math.log10(abs(cut))) - last_place(cut) + 1 if cut else 0


@pytest.fixture(scope="module")
def vintages(shared_data):
    frame = sd.read_table(shared_data / "lendingclub_2007_2011_vintages.csv")
    return frame, frame["loan_status"].str.contains("Charged Off")


@pytest.mark.parametrize("binner", SUPERVISED)
@pytest.mark.parametrize("categorical", [False, True], ids=["ordered", "unordered"])
def test_the_safest_sub_grade_never_shares_a_bin_with_the_riskiest(vintages, binner, categorical):
    frame, bad = vintages
    binned = sd.bin_variable(
        frame["sub_grade"], bad, binner=binner, min_share=0.05, categorical=categorical
    )
    assert binned.iv >= 0.27
    assert binned.woe(["A1"])[0] > 1 > -0.5 > binned.woe(["G3"])[0]
    assert not categorical or binned.proof in ("", "best cuts of the ranked levels")


@pytest.mark.parametrize("binner", SUPERVISED)
@pytest.mark.parametrize("kind", ["binary", "continuous", "multiclass"])
def test_many_small_branches_with_real_differences_are_told_apart(binner, kind):
    random = np.random.default_rng(0)
    effects, branch = random.normal(0, 0.8, 120), np.arange(12_000) % 120
    latent = effects[branch] + random.logistic(size=12_000)
    y = {"binary": latent > 1.5, "continuous": latent, "multiclass": np.digitize(latent, [0, 2])}
    binned = sd.bin_variable(branch, y[kind], binner=binner, kind=kind, categorical=True)
    assert len(binned.groups) >= 3
    assert abs(np.corrcoef(binned.assign(np.arange(120)), effects)[0, 1]) > 0.85


def test_a_level_of_three_rows_is_not_ranked_with_the_extremes():
    large = ((name, bad, 500 - bad) for name, bad in zip("abcde", range(40, 200, 35), strict=True))
    x, y = rows(*large, ("lucky", 0, 3), ("not", 2, 1))
    groups = sd.bin_variable(x, y).groups
    ranked = [level for group in groups for level in group]
    assert (ranked[0], ranked[-1]) == ("a", "e")
    exact = sd.bin_variable(x, y, max_bins=3, min_share=0.05, trend="none").groups
    assert ("lucky" in exact[0], "not" in exact[-1]) == (True, True)


@pytest.mark.parametrize("kind", ["binary", "continuous", "multiclass"])
def test_levels_that_differ_only_by_chance_mostly_form_one_group(kind):
    random = np.random.default_rng(0)
    found = []
    for _ in range(40):
        latent = random.normal(size=3000)
        y = {"binary": latent > 1, "continuous": latent, "multiclass": np.digitize(latent, [0, 1])}
        state = random.zipf(1.5, 3000) % 50
        found.append(sd.bin_variable(state, y[kind], kind=kind, categorical=True))
    alike = [one for one in found if len(one.groups) == 1]
    assert len(alike) >= 28
    assert "by chance" in alike[0].notices[0]


def strength_of(kind, x, y, homes):
    bins, total = np.array(homes)[x], 0.0
    for at in set(homes):
        own = y[bins == at]
        if kind == "continuous":
            total += len(own) * (own.mean() - y.mean()) ** 2 / (len(y) * y.var())
        elif kind == "binary":
            bad, good = own.sum() / y.sum(), (1 - own).sum() / (1 - y).sum()
            total += (good - bad) * math.log(good / bad)
        else:
            lifts = [((own == c).sum(), (own == c).mean() / (y == c).mean()) for c in set(own)]
            total += sum(count * math.log(lift) for count, lift in lifts) / len(y)
    return total


@pytest.mark.parametrize("kind", ["binary", "continuous", "multiclass"])
def test_few_levels_get_the_best_of_all_groupings(kind):
    not_runs = 0
    for seed in range(25):
        random = np.random.default_rng(seed)
        x = np.append(np.arange(60) % 6, random.choice(6, 400, p=random.dirichlet([1.0] * 6)))
        latent = random.normal(0, 0.6, 6)[x] + random.logistic(size=len(x))
        y = {"binary": latent > 0, "continuous": latent, "multiclass": np.digitize(latent, [-1, 1])}
        y = y[kind].astype(float)
        y[:6], y[6:12] = 0, 1
        sizes = np.bincount(x)
        allowed = (
            homes
            for homes in product([0], [0, 1], *[range(3)] * 4)
            if min(filter(None, np.bincount(homes, sizes))) >= 0.2 * len(x)
        )
        limits = {"max_bins": 3, "min_share": 0.2, "trend": "none"}
        binned = sd.bin_variable(x, y, kind=kind, categorical=True, **limits)
        assert binned.strength == pytest.approx(max(strength_of(kind, x, y, h) for h in allowed))
        assert binned.proof == "proven optimal"
        by_mean = binned.assign(np.argsort(np.bincount(x, y) / sizes))
        not_runs += np.count_nonzero(np.diff(by_mean)) >= len(binned.groups)
    assert not_runs


def test_many_levels_under_a_size_limit_claim_only_their_ranking():
    random = np.random.default_rng(0)
    x = random.integers(0, 30, 6000)
    y = events(random, x / 15 - 2)
    limits = {"max_bins": 5, "trend": "none", "categorical": True}
    assert sd.bin_variable(x, y, min_share=0.1, **limits).proof == "best cuts of the ranked levels"
    assert sd.bin_variable(x, y, min_share=0.01, **limits).proof == "proven optimal"


YEARS = ["< 1 year", "1 year", "2 years", "3 years", "5 years", "8 years", "10+ years"]


@pytest.mark.parametrize("binner", SUPERVISED)
@pytest.mark.parametrize("declared", [False, True], ids=["evident", "Categorical"])
def test_in_an_order_only_neighbours_merge_and_the_trend_holds(binner, declared):
    order = ["tin", "bronze", "silver", "gold", "ruby", "opal", "jade"] if declared else YEARS
    x, y = rows(*zip(order, [90, 50, 80, 45, 60, 20, 25], [300] * 7, strict=True))
    x = pd.Categorical(x, order, ordered=True) if declared else x
    binned = sd.bin_variable(x, y, binner=binner, trend="descending")
    assert [level for group in binned.groups for level in group] == order
    assert len(binned.groups) >= 3
    assert binned.table["event_rate"].is_monotonic_decreasing
    pinned = sd.bin_variable(x, y, binner=binner, pins=order[4])
    assert order[4] in [group[0] for group in pinned.groups]


def test_a_level_outside_the_order_has_its_own_bin_and_an_absent_one_its_place():
    x, y = rows((YEARS[0], 90, 300), (YEARS[2], 50, 300), (YEARS[6], 10, 300), ("unknown", 99, 99))
    assert sd.bin_variable(x, y).table["bin"].iloc[-1] == "(special unknown)"
    known = pd.Categorical(x[:-198], YEARS, ordered=True)
    binned = sd.bin_variable(known, y[:-198])
    assert binned.assign(YEARS).tolist() == sorted(binned.assign(YEARS))
    assert binned.unseen(YEARS) == 0


@pytest.mark.parametrize("binner", SUPERVISED)
@pytest.mark.parametrize("flag", [(0, 1), ("no", "yes")])
@pytest.mark.parametrize("limits", [{}, {"max_bins": 4, "min_share": 0.05, "trend": "none"}])
def test_a_flag_that_is_always_bad_has_its_bin(binner, flag, limits):
    binned = sd.bin_variable(*rows((flag[0], 100, 800), (flag[1], 100, 0)), binner=binner, **limits)
    assert binned.table["count"].tolist() == [900, 100]
    assert binned.binning.flags[1] == (Flag.PURE,)
    assert binned.woe([flag[1]])[0] == pytest.approx(math.log((0.8 / 800) / (100.2 / 200)))


@pytest.mark.parametrize("binner", SUPERVISED)
@pytest.mark.parametrize("edge", [90, 99.5], ids=["large", "under the least share"])
def test_a_range_that_is_always_bad_has_its_bin(binner, edge):
    random = np.random.default_rng(0)
    x = random.uniform(0, 100, 8000)
    binned = sd.bin_variable(x, (x >= edge) | (random.random(8000) < 0.1), binner=binner)
    assert binned.cuts[-1] == pytest.approx(edge, abs=0.05)
    assert binned.table["event_rate"].iloc[-1] == 1


@pytest.mark.parametrize("share", [0.5, 0.01])
@pytest.mark.parametrize("min_share", [None, 0.05])
def test_a_perfect_predictor_is_never_constant(share, min_share):
    x = np.arange(1000)
    binned = sd.bin_variable(x, x >= 1000 * (1 - share), min_share=min_share)
    assert roc_auc_score(x >= 1000 * (1 - share), -binned.woe(x)) > 0.97


def test_levels_that_are_each_small_and_always_bad_are_a_bin_together():
    x, y = rows(("none", 0, 2000), *((f"month {at}", 6, 0) for at in range(50)))
    assert sd.bin_variable(x, y, categorical=True).table["count"].tolist() == [2000, 300]


@pytest.mark.parametrize("binner", SUPERVISED)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_few_bad_amounts_beside_a_common_zero_have_their_bin(binner, sign):
    random = np.random.default_rng(0)
    amount = np.where(np.arange(5000) < 150, random.gamma(2, 900, 5000).round() + 1, 0)
    for rate, counts in ((0.58, [4850, 150]), (0.1, [5000])):
        y = random.random(5000) < np.where(amount, rate, 0.1)
        binned = sd.bin_variable(sign * amount, y, binner=binner)
        assert binned.table["count"].tolist()[::sign] == counts


def test_cuts_that_could_be_chance_do_not_ride_on_blanks_that_are_not():
    x, y = rows((1, 140, 860), (2, 150, 850), (3, 160, 840), (None, 80, 220))
    assert (sd.bin_variable(x, y).cuts, len(sd.bin_variable(x[:3000], y[:3000]).cuts)) == ([], 1)


def test_a_rare_value_of_a_handful_of_rows_is_drawn_in_but_stays_the_riskiest():
    table = sd.bin_variable(*rows((0, 200, 1800), (1, 100, 300), (4, 7, 0))).table
    assert table["woe"].iloc[2] < -3.5 < -2.5 < table["woe_used"].iloc[2] < table["woe"].iloc[1]
    assert table["woe_used"].iloc[:2].tolist() == table["woe"].iloc[:2].tolist()


def test_a_few_good_blanks_earn_nothing():
    binned = sd.bin_variable(*rows((1, 200, 1800), (2, 320, 1680), (None, 0, 4)))
    assert binned.woe([np.nan]).tolist() == [0]


def test_lucky_runs_of_rare_events_are_not_chased():
    random = np.random.default_rng(0)
    for _ in range(40):
        binned = sd.bin_variable(random.normal(size=4000), random.random(4000) < 0.01)
        assert not binned.binning.tally.pure.any()


def test_a_safe_bin_without_events_is_no_safer_than_half_an_event_would_make_it():
    binned = sd.bin_variable(*rows((0, 50, 4650), (1, 0, 300)))
    assert binned.table["woe"].iloc[1] > 5
    assert binned.woe([1])[0] == pytest.approx(math.log((300 + 49.5) / 4950 / (0.5 / 50)))


def test_thin_bins_are_never_the_extremes():
    x, y = rows((1, 200, 1800), (2, 260, 1740), (3, 320, 1680), (None, 0, 25), (-9, 2, 1))
    binned = sd.bin_variable(x, y, special=-9)
    table = binned.table
    ordinary, (special, blank) = table["woe"].iloc[:3], table["woe_used"].iloc[3:]
    assert ordinary.min() <= special < 0 < blank <= ordinary.max()
    assert table["woe"].iloc[3] < -2 < 3 < table["woe"].iloc[4]
    assert binned.woe([1, -9, None]).tolist() == [ordinary.iloc[0], special, blank]
    assert binned.binning.flags[3:] == [(Flag.THIN,), (Flag.THIN, Flag.PURE)]


def test_a_thin_bin_is_shrunk_less_as_its_evidence_grows():
    def used(bad, good):
        x, y = rows((1, 400, 9600), (2, 2600, 7400), (None, bad, good))
        blanks = sd.bin_variable(x, y).table.iloc[-1]
        return blanks["woe_used"] / blanks["woe"]

    assert 0 < used(2, 2) < used(8, 8) < 0.5 < 0.85 < used(90, 90) < 1


def test_a_thin_bin_of_amounts_is_shrunk_too():
    random = np.random.default_rng(0)
    x = np.append(np.arange(2000) % 2, [np.nan] * 2)
    binned = sd.bin_variable(
        x, np.append(x[:-2] + random.normal(size=2000), [9, 11]), kind="continuous"
    )
    assert binned.table["mean"].iloc[-1] == pytest.approx(10)
    assert 0.5 < binned.table["mean_used"].iloc[-1] <= binned.table["mean"].iloc[1]


@pytest.mark.parametrize("binner", SUPERVISED)
@pytest.mark.parametrize("kind", ["binary", "continuous", "multiclass"])
def test_a_step_at_a_round_number_is_cut_there(binner, kind):
    random = np.random.default_rng(1)
    x = random.random(6000)
    latent = 2 * (x >= 0.3) + random.logistic(size=6000)
    y = {"binary": latent > 2, "continuous": latent, "multiclass": np.digitize(latent, [0, 2])}
    limits = {"binner": binner, "kind": kind, "max_bins": 2}
    assert sd.bin_variable(x, y[kind], **limits).cuts == [0.3]


@given(seed=st.integers(0, 10**6), trend=st.sampled_from(["ascending", "peak", "none"]))
def test_short_cuts_cost_next_to_nothing_and_keep_the_limits(seed, trend):
    random = np.random.default_rng(seed)
    cause = random.normal(size=3000)
    x, y = np.exp(cause) * 10.0 ** random.integers(-6, 9), events(random, cause - 1)
    exact = sd.bin_variable(x, y, max_bins=6, min_share=0.05, trend=trend)
    short = sd.bin_variable(x, y, max_bins=6, trend=trend)

    assert short.iv >= 0.96 * exact.iv
    assert sum(map(digits, short.cuts)) <= sum(map(digits, exact.cuts)) + 1
    assert short.table["count"].min() >= short.binning.min_share * 3000
    assert not any(short.binning.flags)
    assert short.proof != "proven optimal" or short.iv >= exact.iv


def test_accounts_that_repeat_are_not_each_a_rare_value_that_matters():
    random = np.random.default_rng(0)
    x = random.normal(size=20_000)
    y = events(random, x - 2.5)
    once, monthly = sd.bin_variable(x, y), sd.bin_variable(np.repeat(x, 12), np.repeat(y, 12))
    assert monthly.proof in ("proven optimal", "shortened from the optimum")
    assert monthly.table["count"].min() >= 0.01 * 240_000
    assert monthly.iv == pytest.approx(once.iv, rel=0.03)


def test_the_trend_follows_the_bins_after_a_merge():
    x, y = rows((1, 300, 700), (2, 100, 900), (3, 250, 750), (4, 500, 500))
    assert sd.bin_variable(x, y).binning.trend == "valley"
    for asked in ("auto", "valley"):
        merged = by_hand(x, y, Bins((3.0, 4.0)), trend=asked).binning
        assert (merged.trend, merged.shape, any(merged.flags)) == ("ascending", "ascending", False)


@pytest.mark.parametrize("binner", SUPERVISED)
def test_counts_give_the_bins_of_the_rows_spelt_out(binner):
    x, y, counts = [1, 1, 2, 2, 3, 3], [0, 1] * 3, [9500, 500, 9000, 1000, 8000, 2000]
    counted = sd.bin_variable(x, y, counts, binner, weight_kind="counts")
    spelt_out = sd.bin_variable(np.repeat(x, counts), np.repeat(y, counts), binner=binner)
    assert counted.cuts == [2, 3]
    assert counted.binning == spelt_out.binning
    with pytest.raises(sd.ScoreDeskError, match=r"whole numbers, but row 2 has 0\.5"):
        sd.bin_variable(x, y, [1, 0.5, 1, 1, 1, 1], weight_kind="counts")


def test_sampling_weights_by_class_change_no_bin_and_rows_are_shown():
    random = np.random.default_rng(0)
    x = random.normal(size=2000).round(1)
    y = events(random, x - 2)
    limits = {"min_share": 0, "max_p_value": 0.05}
    plain, weighted = (sd.bin_variable(x, y, w, **limits) for w in (None, np.where(y, 1, 50)))
    assert weighted.cuts == plain.cuts
    assert weighted.table["rows"].tolist() == plain.table["count"].tolist()


def test_ranges_and_words_have_bins_of_their_own():
    numbers = [*((at / 10, 2, 8) for at in range(10)), *((at, 5, 5) for at in range(2, 12))]
    x, y = rows(*numbers, (9997, 5, 5), (9999, 5, 5), ("No hit", 9, 1), ("1o", 1, 0))
    binned = sd.bin_variable(pd.Series(x, dtype=object), y, special=CodeRange(9997, 9999))
    assert dict(zip(binned.table["bin"], binned.table["count"], strict=True)) == {
        "(-inf, 2)": 100,
        "[2, inf)": 100,
        "(special 9997-9999)": 20,
        "(special No hit)": 10,
        "(missing)": 1,
    }
    assert np.bincount(binned.assign(pd.Series(x, dtype=object))).tolist() == [100, 100, 20, 10, 1]


def test_a_series_named_good_is_not_taken_for_the_event():
    x, good = rows((1, 90, 10), (2, 50, 50))
    table = sd.bin_variable(x, pd.Series(good, name="good")).table
    assert table["event_rate"].tolist() == [0.1, 0.5]
    assert all(left > right for left, right in pairwise(table["woe"]))
