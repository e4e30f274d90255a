import numpy as np
import pytest
from scipy.stats import chi2

import scoredesk as sd
from tests.plugins.binners import reference

KINDS = ("binary", "continuous", "multiclass")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("criterion", ["ks", "gini", "entropy"])
def test_best_ks_matches_a_plain_version(kind, criterion):
    for seed in range(30):
        case = reference.random_case(seed, rows=200, distinct=25, kind=kind)
        binned = sd.bin_variable(**case.arguments, binner="best-ks", criterion=criterion)
        edges = case.edges_of(binned.cuts)
        assert case.has_one_class_bin(edges) or edges == reference.best_ks(case, criterion), seed


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("significance", [1.0, 0.05])
def test_chi_merge_matches_a_plain_version(kind, significance):
    least_chi = chi2.isf(significance, 2 if kind == "multiclass" else 1)
    for seed in range(30):
        case = reference.random_case(seed, rows=200, distinct=25, kind=kind)
        binned = sd.bin_variable(**case.arguments, binner="chi-merge", significance=significance)
        edges = case.edges_of(binned.cuts)
        if case.has_one_class_bin(edges):
            continue
        assert edges == reference.chi_merge(case, least_chi), seed
        assert case.keeps_limits(edges)


@pytest.mark.parametrize("binner", ["best-ks", "chi-merge"])
def test_no_greedy_binner_beats_the_exact_one(binner):
    for seed in range(60):
        arguments = reference.random_case(seed, rows=2000, distinct=800).arguments
        greedy, exact = (sd.bin_variable(**arguments, binner=one).iv for one in (binner, "dp"))
        assert greedy <= exact + 1e-10


def test_equal_width():
    x = np.arange(101) / 100
    binned = sd.bin_variable(x, np.arange(101) % 2, binner="equal-width", max_bins=10)
    assert binned.cuts == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]


def test_equal_frequency_follows_the_weights():
    x, y = np.arange(12), np.arange(12) % 2
    arguments = {"binner": "equal-frequency", "max_bins": 3}
    assert sd.bin_variable(x, y, **arguments).cuts == [4, 8]
    assert sd.bin_variable(x, y, [10, 10] + [1] * 10, **arguments).cuts == [1, 2]
