import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics as sk

import scoredesk as sd


def close(value):
    return pytest.approx(value, rel=1e-9)


@pytest.mark.parametrize("weighted", [False, True])
def test_metrics_agree_with_statsmodels_and_scikit_learn(weighted):
    random = np.random.default_rng(0)
    x = sm.add_constant(random.normal(size=(300, 3)))
    y = (x @ [5, 1, 2, 0] + random.normal(size=300)).round(1)
    w = random.gamma(2, 7, 300) if weighted else np.ones(300)
    fit = sm.WLS(y, x, w / w.mean()).fit()
    found = sd.evaluate(y, fit.fittedvalues, "regression", w if weighted else None, predictors=3)
    expected = {
        "r2": fit.rsquared,
        "sst": fit.centered_tss,
        "ssr": fit.ess,
        "sse": fit.ssr,
        "mae": sk.mean_absolute_error(y, fit.fittedvalues, sample_weight=w),
        "mse": sk.mean_squared_error(y, fit.fittedvalues, sample_weight=w),
        "rmse": sk.root_mean_squared_error(y, fit.fittedvalues, sample_weight=w),
    }
    if not weighted:
        expected |= {"adjusted_r2": fit.rsquared_adj, "aic": fit.aic, "bic": fit.bic}
    assert {key: found.metrics[key] for key in expected} == close(expected)


def test_longley_gives_the_certified_figures(shared_data):
    frame = pd.read_csv(shared_data / "longley.csv")
    x = frame.drop(columns="y")
    fitted = sm.OLS(frame.y, sm.add_constant((x - x.mean()) / x.std())).fit().fittedvalues
    found = sd.evaluate(frame.y, fitted, "regression", predictors=6).metrics
    certified = [0.995479004577296, 184172401.944494, 836424.055505915]
    assert [found["r2"], found["ssr"], found["sse"]] == close(certified)


def test_what_is_undefined_says_why():
    constant = sd.evaluate([0.1] * 3, [0.1, 0.2, 0.3], "regression", predictors=1)
    assert (constant.metrics["r2"], constant.metrics["sst"]) == (None, 0)
    assert "all the same" in constant.undefined["r2"]
    unknown = sd.evaluate([1, 2, 3], [1, 2, 4], "regression").undefined
    assert list(unknown) == ["adjusted_r2", "aic", "bic"]
    exact = sd.evaluate([1, 2, 3], [1, 2, 3], "regression", predictors=2).undefined
    assert "too few rows" in exact["adjusted_r2"]
    assert "exact" in exact["aic"]


def test_a_negative_r2_is_not_clipped():
    found = sd.evaluate([1, 2, 3], [3, 2, 1], "regression")
    assert found.metrics["r2"] == -3
    assert "negative" in found.notices[0]


@pytest.mark.parametrize("weights", [[1, 1, 1, 1], [1, 2, 1, 2], [5, 1, 1, 1]])
def test_baselines_are_the_mean_and_the_median(weights):
    y = np.array([1.0, 2, 4, 50])
    table = sd.evaluate(y, y + 1, "regression", np.array(weights) / 10).table
    rows = y.repeat(weights)
    assert table.loc["Baseline: mean", "mse"] == close(rows.var())
    assert table.loc["Baseline: median", "mse"] == close(((rows - np.median(rows)) ** 2).mean())


def test_many_rows_become_few_points_that_keep_every_row_and_the_outlier():
    random = np.random.default_rng(0)
    y = random.normal(size=300_000)
    predicted = y + random.normal(size=len(y))
    assert not any(key.endswith("_all") for key in sd.evaluate(y, predicted, "regression").charts)
    y[0], predicted[0] = 900, -9
    found = sd.evaluate(y, predicted, "regression")
    left_out = int(found.notices[-1].removesuffix(".").rpartition(" ")[2])
    assert 1 <= left_out < 30
    for key, outlier in (("predicted", (900, -9)), ("residuals", (-9, 909))):
        bulk, whole = (found.charts[name].series[0] for name in (key, f"{key}_all"))
        assert 2000 < len(bulk.x) < 6000
        assert bulk.counts.sum() == len(y) - left_out
        assert whole.counts.sum() == len(y)
        assert outlier in zip(whole.x, whole.y, strict=True)


def test_bins_are_described_by_their_mean_and_spread():
    y = 1e6 + np.array([1, 3] * 50 + [10, 20] * 50)
    binned = sd.bin_variable([0] * 100 + [1] * 100, y, kind="continuous")
    assert (binned.table["mean"] - 1e6).tolist() == [2, 15]
    assert binned.view.charts[0].spread[:2].tolist() == binned.table["sd"].tolist() == [1, 5]
    assert [m.value for m in binned.view.metrics] == close([1 - 13 / y.var(), 13**0.5])
