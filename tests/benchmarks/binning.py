"""One made-up variable through `bin_variable`, with 6 bins of at least 5% unless the job says
otherwise. The peers get the same limits, and search only their pre-bins. Where ours is proven
optimal, the benchmark fails if optbinning's cuts are stronger. toad's chi-merge is quadratic, so it
is not run on a million rows.
"""

import numpy as np
import optbinning
import pandas as pd
import toad
from fastbinning import NumericalBinning

import scoredesk as sd
from tests.benchmarks.timing import best_time

SMALL, LARGE = 16_000, 1_000_000
USUAL = {"max_bins": 6, "min_share": 0.05, "trend": "monotonic"}
THEIR_TRENDS = {"monotonic": "auto_asc_desc", "none": None}


def variable(rows, shape="plain"):
    """A predictor of this shape, a latent risk that follows it, and the events."""
    random = np.random.default_rng(rows + len(shape))
    cause = random.normal(size=rows)
    slope = {"pure noise": 0, "peak": -0.5 * cause, "valley": 0.5 * cause}.get(shape, 0.6)
    risk = slope * cause - (5 if shape == "rare events" else 1.8) + random.logistic(size=rows)
    x = {
        "skewed": lambda: np.exp(10 + 1.5 * cause).round(2),
        "heavily tied": lambda: np.floor(np.exp(1 + cause / 2)),
        "mostly missing": lambda: np.where(random.random(rows) < 0.7, np.nan, cause),
        "categories": lambda: pd.Series(np.digitize(cause, np.linspace(-2, 2, 29))).map(
            "L{}".format
        ),
    }.get(shape, lambda: cause)()
    return x, risk, (risk > 0).astype(np.int32)


def optimal_binning(x, y, weights=None, kind="binary", *, max_bins, min_share, trend):
    settings = {"max_n_bins": max_bins, "min_bin_size": min_share}
    settings |= {"min_prebin_size": min_share, "monotonic_trend": THEIR_TRENDS.get(trend, trend)}
    if kind == "continuous":
        return optbinning.ContinuousOptimalBinning(**settings).fit(x, y)
    if kind == "multiclass":
        del settings["min_bin_size"]  # it raises with this, which its pre-bins already keep
        return optbinning.MulticlassOptimalBinning(**settings).fit(x, y)
    if isinstance(x, pd.Series):
        x, settings = x.to_numpy(dtype=object), settings | {"dtype": "categorical"}
    return optbinning.OptimalBinning(**settings).fit(x, y, sample_weight=weights)


def with_cuts(x, y, cuts, kind="binary"):
    """Another tool's cuts, counted our way: all pinned, with no room for more."""
    return sd.bin_variable(x, y, kind=kind, binner="equal-width", pins=cuts, max_bins=len(cuts) + 1)


def against_optbinning(job, target, x, y, weights=None, kind="binary", **changed):
    limits = USUAL | changed

    def ours():
        return sd.bin_variable(x, y, weights, kind=kind, **limits)

    def theirs():
        return optimal_binning(x, y, weights, kind, **limits)

    found, fitted = ours(), theirs()
    if found.proof == "proven optimal" and found.cuts is not None and weights is None:
        same = with_cuts(x, y, fitted.splits, kind)
        assert same.strength <= found.strength + 1e-9, f"optbinning found better bins: {job}"
    row = {"job": f"{job}, {len(y):,} rows", "ours": best_time(ours, 0.5), "peer": "optbinning"}
    return row | {
        "peer_seconds": best_time(theirs, 0.5, least=1 if len(y) > SMALL else 3),
        "target": target,
    }


def against_fastbinning(job, x, y):
    return {
        "job": f"{job}, {len(y):,} rows",
        "ours": best_time(lambda: sd.bin_variable(x, y, **USUAL), 0.5),
        "peer": "fastbinning",
        "peer_seconds": best_time(lambda: NumericalBinning(6, 0.05, 1.0).fit(x, y), 0.5),
        "target": 2,
    }


def against_toad(binner, method, rows):
    x, _, y = variable(rows)
    limits = USUAL | {"trend": "none", "binner": binner}
    return {
        "job": f"`{binner}`, {rows:,} rows",
        "ours": best_time(lambda: sd.bin_variable(x, y, **limits), 0.5),
        "peer": f"toad {method}",
        "peer_seconds": best_time(
            lambda: toad.merge(x, y, method=method, n_bins=6, min_samples=0.05), 0.5, least=1
        ),
        "target": 10,
    }


def run():
    for rows in (SMALL, LARGE):
        x, _, y = variable(rows)
        yield against_optbinning("Monotonic `dp`", 40, x, y)
        yield against_fastbinning("Monotonic `dp`", x, y)
    for rows in (SMALL, LARGE):
        for shape in ("skewed", "heavily tied", "mostly missing", "pure noise", "rare events"):
            yield against_fastbinning(f"Monotonic `dp`, {shape}", *variable(rows, shape)[::2])
    for rows in (SMALL, LARGE):
        x, risk, y = variable(rows)
        for trend in ("auto", "none"):
            yield against_optbinning(f"`dp`, trend {trend}", 10, x, y, trend=trend)
        for trend in ("peak", "valley"):
            yield against_optbinning(f"`dp`, {trend}", 10, *variable(rows, trend)[::2], trend=trend)
        weights = np.random.default_rng(0).uniform(0.5, 2, rows)
        yield against_optbinning("`dp`, weighted", 25, x, y, weights)
        yield against_optbinning("`dp`, 30 categories", 10, *variable(rows, "categories")[::2])
        yield against_optbinning("`dp`, continuous target", 10, x, risk, kind="continuous")
        classes = np.digitize(risk, [-3, -1.5, 0])
        yield against_optbinning(
            "`dp`, four classes", 10, x, classes, kind="multiclass", trend="none"
        )
        yield against_optbinning("`dp`, 10 bins of 1%", 10, x, y, max_bins=10, min_share=0.01)
    yield against_toad("best-ks", "dt", SMALL)
    yield against_toad("best-ks", "dt", LARGE)
    yield against_toad("chi-merge", "chi", SMALL)
