from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import scoredesk as sd
from scoredesk.runtime.warming import compiling
from scoredesk.sdk import kernel
from scoredesk_plugins.binners import dp
from tests.plugins.binners.reference import TRENDS, brute_force, plain_recurrence, random_case

KINDS_AND_TRENDS = [
    *((kind, trend) for kind in ("binary", "continuous") for trend in TRENDS),
    ("multiclass", "none"),
]


def assert_optimal(case, best):
    binned = sd.bin_variable(**case.arguments)
    edges = case.edges_of(binned.cuts)
    if case.has_one_class_bin(edges):
        # It must beat the best of the bins that hold both classes, and claim no more.
        assert binned.binning.tally.contribution[: len(edges) - 1].sum() > best
        assert not binned.proof or case.n == 2
        return
    assert case.keeps_limits(edges)
    assert case.objective(edges) == pytest.approx(best, abs=1e-9)
    assert binned.proof == "proven optimal"


@pytest.mark.parametrize(("kind", "trend"), KINDS_AND_TRENDS)
def test_matches_brute_force(kind, trend):
    for seed in range(40):
        case = random_case(seed, rows=70, distinct=11, kind=kind, trend=trend)
        assert_optimal(case, brute_force(case))


@pytest.mark.parametrize(("kind", "trend"), KINDS_AND_TRENDS)
def test_matches_the_plain_recurrence(kind, trend):
    for seed in range(100, 106):
        case = random_case(seed, rows=300, distinct=45, kind=kind, trend=trend)
        assert_optimal(case, plain_recurrence(case))


def quadratic_search(x, y, max_bins, min_share, trend):
    """The recurrence over every pair of thousands of distinct values, in NumPy."""
    order = np.argsort(x)
    bad, rows = np.append(0, np.cumsum(y[order])), np.arange(len(x) + 1)
    size, events = rows[None] - rows[:, None], bad[None] - bad[:, None]
    fits = (size >= min_share * len(x)) & (events > 0) & (events < size)
    with np.errstate(all="ignore"):
        b, g, rate = events / bad[-1], (size - events) / (len(x) - bad[-1]), events / size
        value = np.where(fits, (g - b) * np.log(g / b), -np.inf)
    first, last = {
        "ascending": (1, 1),
        "descending": (-1, -1),
        "peak": (1, -1),
        "valley": (-1, 1),
    }.get(trend, (0, 0))

    def extend(best, sign):
        """For each bin [j, k), the best of the bins [i, j) that may come before it."""
        result = np.full_like(best, -np.inf)
        for j in np.flatnonzero(np.isfinite(best).any(axis=0)):
            before = np.flatnonzero(np.isfinite(best[:, j]))
            if not sign:
                result[j] = best[before, j].max()
                continue
            before = before[np.argsort(sign * rate[before, j])]
            running = np.append(-np.inf, np.maximum.accumulate(best[before, j]))
            result[j] = running[np.searchsorted(sign * rate[before, j], sign * rate[j])]
        return result + value

    early = np.where(rows[:, None] == 0, value, -np.inf)
    late, found = early, early[0, -1]
    for _ in range(max_bins - 1):
        early = extend(early, first)
        late = early if first == last else np.maximum(early, extend(late, last))
        found = max(found, late[:, -1].max())
    return found


@pytest.mark.parametrize("trend", TRENDS)
@pytest.mark.parametrize(("max_bins", "min_share"), [(6, 0.05), (9, 0.01), (7, 0.12)])
def test_is_exact_over_hundreds_of_distinct_values(trend, max_bins, min_share):
    for seed, strength in enumerate([0.0, 0.5, -3.0]):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=600)
        y = rng.random(600) < 1 / (1 + np.exp(1 - strength * (x + 0.4 * x**2)))
        binned = sd.bin_variable(x, y, max_bins=max_bins, min_share=min_share, trend=trend)
        assert binned.iv == pytest.approx(
            quadratic_search(x, y, max_bins, min_share, trend), abs=1e-9
        )


def test_monotonic_is_the_better_direction():
    for seed in range(40):
        arguments = random_case(seed, rows=300, distinct=60).arguments
        up, down, either = (
            sd.bin_variable(**arguments | {"trend": trend}).iv
            for trend in ("ascending", "descending", "monotonic")
        )
        assert either == pytest.approx(max(up, down), abs=1e-10)


def test_auto_turns_only_on_strong_evidence():
    rng = np.random.default_rng(0)
    x = rng.normal(size=8000)

    def trend_of(logit):
        return sd.bin_variable(x, rng.random(8000) < 1 / (1 + np.exp(-logit))).binning.trend

    assert trend_of(0.6 * x**2 - 2) == "valley"
    assert trend_of(-0.6 * x**2) == "peak"
    assert trend_of(-x) == "descending"
    assert {trend_of(0 * x - 1) for _ in range(20)} == {"ascending", "descending"}


def test_past_its_budget_it_says_that_it_used_a_grid(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    arguments = {"x": x, "y": rng.random(4000) < 0.5 + 0.3 * np.sin(3 * x), "trend": "none"}
    arguments |= {"max_bins": 8, "min_share": 0.02}
    exact = sd.bin_variable(**arguments)
    monkeypatch.setattr(dp, "_BUDGET", 10.0)
    on_grid = sd.bin_variable(**arguments)
    assert (exact.proof, on_grid.proof) == ("proven optimal", "best on a grid of 1,000, refined")
    assert 0.97 * exact.iv < on_grid.iv <= exact.iv


def test_refining_a_grid_comes_near_the_optimum_for_several_classes(monkeypatch):
    limits = {"max_bins": 6, "min_share": 0.05, "trend": "none"}
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=2500)
        y = np.digitize(0.6 * x + rng.logistic(size=2500), [-1, 0, 1.5])
        refined = sd.bin_variable(x, y, kind="multiclass", **limits)
        with monkeypatch.context() as patch:
            patch.setattr(dp, "_GRID", 2500)
            exact = sd.bin_variable(x, y, kind="multiclass", **limits)
        assert (exact.proof, refined.proof) == ("proven optimal", "best on a grid of 200, refined")
        assert 0.98 * exact.strength < refined.strength <= exact.strength + 1e-12


def test_while_the_search_compiles_its_source_gives_the_same_bins(monkeypatch):
    cases = [random_case(seed, rows=300, distinct=60).arguments for seed in range(25)]
    compiled = [sd.bin_variable(**case).cuts for case in cases]
    unready = kernel(dp.hull_search.search.py_func)
    monkeypatch.setattr(dp.hull_search, "search", unready)
    with compiling(), ThreadPoolExecutor(1) as other_thread:
        found = list(other_thread.map(lambda case: sd.bin_variable(**case).cuts, cases))
    assert (found, unready.signatures) == (compiled, [])


def test_published_optimum_of_mean_radius(shared_data):
    frame = sd.read_table(shared_data / "breast_cancer.csv")
    binned = sd.bin_variable(
        frame["mean radius"], frame["target"], max_bins=7, min_share=0.05, trend="descending"
    )
    assert binned.iv == pytest.approx(5.17397810, abs=5e-9)
