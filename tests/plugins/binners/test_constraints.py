"""Pins, a least gap and a significance limit, against brute force on the rows."""

import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy import stats

import scoredesk as sd
from tests.plugins.binners.reference import TRENDS, random_case

KINDS_AND_TRENDS = [
    *((kind, trend) for kind in ("binary", "continuous") for trend in TRENDS),
    ("multiclass", "none"),
]


def p_value(case, i, j, k):
    scale = case.effective(slice(None))
    if case.kind == "continuous":
        sides = [case.rows(i, j), case.rows(j, k)]
        sizes = [scale * case.w[side].sum() for side in sides]
        if min(sizes) <= 1:
            return 1.0
        spreads = [np.cov(case.y[side], aweights=case.w[side], ddof=0) for side in sides]
        error = math.sqrt(sum(v / (n - 1) for v, n in zip(spreads, sizes, strict=True)))
        return 2 * stats.norm.sf(abs(case.mean(i, j) - case.mean(j, k)) / error) if error else 0.0
    observed = np.array([case.effective_cells(i, j), case.effective_cells(j, k)])
    seen = observed[:, observed.sum(axis=0) > 0]
    statistic = stats.chi2_contingency(seen, correction=False).statistic
    return stats.chi2.sf(statistic, observed.shape[1] - 1)


def gap(case, i, j, k):
    left, right = case.mean(i, j), case.mean(j, k)
    if case.kind == "continuous":
        return abs(left - right)
    return abs(math.log(left / (1 - left)) - math.log(right / (1 - right)))


def allowed(case, edges, pins, min_gap, max_p_value):
    triples = list(zip(edges, edges[1:], edges[2:], strict=False))
    return (
        set(pins) <= set(edges)
        and case.keeps_limits(edges)
        and (not min_gap or all(gap(case, *triple) >= min_gap for triple in triples))
        and (not max_p_value or all(p_value(case, *triple) <= max_p_value for triple in triples))
    )


def constrained(seed, kind, trend):
    case = random_case(seed, rows=160, distinct=10, kind=kind, trend=trend)
    case.min_share = max(min(case.min_share, 0.1), 0.02)
    rng = np.random.default_rng(seed)
    pins = sorted(rng.choice(range(1, case.n), rng.integers(3), replace=False).tolist())
    min_gap = None if kind == "multiclass" else [None, None, 0.31, 0.73][rng.integers(4)]
    max_p_value = [None, None, 0.3, 0.05][rng.integers(4)]
    limits = {"pins": case.values[pins], "min_gap": min_gap, "max_p_value": max_p_value}
    return case, pins, limits


@pytest.mark.parametrize(("kind", "trend"), KINDS_AND_TRENDS)
def test_dp_matches_brute_force_or_names_the_conflict(kind, trend):
    solved = refused = 0
    for seed in range(40):
        case, pins, limits = constrained(seed, kind, trend)
        if pins and not all(case.fits(*bin) for bin in pairwise([0, *pins, case.n])):
            continue
        every = (
            [0, *cuts, case.n]
            for count in range(case.max_bins)
            for cuts in combinations(range(1, case.n), count)
        )
        rules = pins, limits["min_gap"], limits["max_p_value"]
        values = [case.objective(edges) for edges in every if allowed(case, edges, *rules)]
        if not values:
            with pytest.raises(sd.ScoreDeskError, match="pinned cuts"):
                sd.bin_variable(**case.arguments, **limits)
            refused += 1
            continue
        binned = sd.bin_variable(**case.arguments, **limits)
        edges = case.edges_of(binned.cuts)
        assert allowed(case, edges, *rules)
        assert case.objective(edges) == pytest.approx(max(values), abs=1e-9)
        assert binned.proof == "proven optimal"
        solved += 1
    assert solved >= 12
    assert refused


@pytest.mark.parametrize("binner", ["best-ks", "chi-merge"])
def test_the_greedy_binners_keep_the_same_limits(binner):
    solved = 0
    for seed in range(60):
        case, pins, limits = constrained(seed, "binary", None)
        try:
            binned = sd.bin_variable(**case.arguments, **limits, binner=binner)
        except sd.ScoreDeskError:
            assert pins
            continue
        if all(case.fits(*bin) for bin in pairwise([0, *pins, case.n])):
            edges = case.edges_of(binned.cuts)
            assert allowed(case, edges, pins, limits["min_gap"], limits["max_p_value"])
            solved += 1
    assert solved >= 25


@pytest.fixture(scope="module")
def ages():
    rng = np.random.default_rng(0)
    x = rng.uniform(17, 80, 20_000)
    logit = np.where(x < 21, -3, -x / 30)
    return x, rng.random(len(x)) < 1 / (1 + np.exp(-logit))


def test_pins_among_thousands_of_values_are_proven_and_kept_as_typed(ages):
    x, y = ages[0][ages[0] > 21], ages[1][ages[0] > 21]
    limits = {"max_bins": 6, "min_share": 0.05, "trend": "descending"}
    free = sd.bin_variable(x, y, **limits)
    same = sd.bin_variable(x, y, **limits, pins=free.cuts[1::2])
    assert (same.cuts, same.proof) == (free.cuts, "proven optimal")
    pinned = sd.bin_variable(x, y, **limits, pins=[65, 40.123456789])
    assert {65, 40.123456789} < set(pinned.cuts)
    assert pinned.iv < free.iv


def test_a_pin_beyond_the_data_stays_as_an_empty_bin(ages):
    binned = sd.bin_variable(*ages, pins=[10], max_bins=4)
    assert (binned.cuts[0], len(binned.cuts), binned.table["count"].iloc[0]) == (10, 3, 0)


def test_default_limits_give_way_to_pins_and_say_so(ages):
    binned = sd.bin_variable(*ages, pins=[17.1, 65])
    assert {17.1, 65} < set(binned.cuts)
    assert "below 17.1, under the min bin size of" in binned.notices[0]


def test_an_automatic_trend_gives_way_across_a_pin(ages):
    x, y = ages
    rising = np.where((x > 60) & (x < 61.5), np.arange(len(x)) % 4 == 0, y)[x > 21]
    binned = sd.bin_variable(x[x > 21], rising, pins=[60, 61.5])
    assert binned.notices == [
        "The descending trend holds between the pinned cuts, but not across them."
    ]
    assert len(binned.cuts) > 3


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        (
            {"pins": [18, 65], "min_share": 0.05},
            r"1\.\d% of the rows below 18, under the min bin size",
        ),
        ({"pins": [18, 65], "min_events": 50}, "events below 18, under the min of 50"),
        ({"pins": [20, 30, 40], "max_bins": 3}, "make 4 bins, but the most is 3"),
        ({"pins": [21, 30], "trend": "descending"}, r"\(21, 30\) keep the descending trend"),
        ({"pins": [50, 52, 54], "min_gap": 2}, "keep a gap of 2"),
        ({"pins": [math.nan]}, "finite numbers"),
        ({"pins": [1], "categorical": True}, "no cuts to pin"),
    ],
)
def test_a_conflict_is_named(ages, limits, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.bin_variable(*ages, **limits)


def test_limits_between_neighbours_say_when_they_needed_a_grid(ages):
    binned = sd.bin_variable(*ages, min_gap=0.4, trend="none")
    assert binned.proof.startswith("best on a grid of ")
    assert np.abs(np.diff(binned.table["woe"])).min() >= 0.4


def test_an_unsupervised_binner_trades_its_nearest_cut_for_a_pin():
    x = np.arange(100)
    binned = sd.bin_variable(x, x % 3 == 0, binner="equal-frequency", max_bins=4, pins=[55])
    assert binned.cuts == [25, 55, 75]
