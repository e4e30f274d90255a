"""Intervals and tests under sampling weights, counts and groups, and rows beside weights."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import confusion_matrix

import scoredesk as sd
from scoredesk.sdk import Kind, Outcome, Predictions
from scoredesk_plugins.evaluators.classification.delong import auc_interval, delong_test
from scoredesk_plugins.evaluators.ranking import rank

# Events score one standard deviation higher.
TRUE_AUC = stats.norm.cdf(1 / np.sqrt(2))
Y = np.repeat([1.0, 0.0], [200, 1000])


def draw(random, design):
    """Two equally good scores, and the outcome as this design of sample gives it."""
    noise, weights, groups = random.normal(size=(2, len(Y))), None, None
    if design == "by class":
        weights = np.where(Y, 1.0, 50.0)
    elif design == "lognormal":
        weights = random.lognormal(0, 1.2, len(Y))
    elif design == "by score":
        # High scores are sampled more often, and weigh less for it.
        noise += 0.4
        weights = np.exp(-0.4 * noise.sum(axis=0))
    elif design == "repeated customers":
        groups = np.arange(len(Y)) // 4
        noise = 0.95**0.5 * random.normal(size=(2, len(Y)))[:, groups] + 0.05**0.5 * noise
    actual = Outcome(Kind.BINARY, Y, weights, groups=groups)
    return [Predictions(actual, Y + line) for line in noise]


@pytest.mark.parametrize("design", ["by class", "lognormal", "by score", "repeated customers"])
def test_intervals_cover_the_truth_95_times_in_100(design):
    random, covered, kept = np.random.default_rng(0), [], []
    for _ in range(600):
        one, other = draw(random, design)
        low, high = auc_interval(rank(one.predicted, one.actual), one)
        covered.append(low.value <= TRUE_AUC <= high.value)
        kept.append(delong_test(one, other)[-1].value > 0.05)
    # Nearly three standard errors of so many draws.
    assert [np.mean(covered), np.mean(kept)] == pytest.approx([0.95, 0.95], abs=0.025)


@pytest.mark.parametrize("tied", [False, True])
def test_the_interval_is_the_larger_of_the_sandwich_and_the_effective_size(tied):
    random = np.random.default_rng(1)
    score = (Y + random.normal(size=len(Y))).round(1 if tied else 12)
    w = random.lognormal(0, 0.5, len(Y)) * np.exp(-0.7 * score)
    bad, good = w[Y == 1], w[Y == 0]
    wins = (np.sign(score[Y == 1, None] - score[Y == 0]) + 1) / 2
    pairs = []
    for placed, own in ((wins @ good / good.sum(), bad), (bad @ wins / bad.sum(), good)):
        sandwich = sm.WLS(placed, np.ones(len(own)), own).fit(cov_type="HC2").bse[0] ** 2
        pairs.append((sandwich, np.cov(placed, aweights=own) * (own @ own) / own.sum() ** 2))
    assert [sandwich > effective for sandwich, effective in pairs] == [True, False]
    found = sd.evaluate(Y, score, weights=w).metrics
    error = np.sqrt(sum(map(max, pairs)))
    assert (found["auc_low"], found["auc_high"]) == pytest.approx(
        stats.norm.interval(0.95, found["auc"], error)
    )


def test_a_class_of_one_row_has_no_interval_whatever_its_weight():
    found = sd.evaluate([1, 0, 0, 0], [0.5, 0.6, 0.2, 0.1], weights=[900, 1, 2, 3])
    assert "more than one event" in found.undefined["auc_low"]


def test_noise_gains_no_adjusted_r2_and_no_aic_from_unequal_weights():
    random, adjusted, charged = np.random.default_rng(0), [], []
    for _ in range(150):
        x, y = sm.add_constant(random.normal(size=(2000, 4))), random.normal(size=2000)
        w = random.lognormal(0, 0.9, 2000)
        found = sd.evaluate(y, sm.WLS(y, x, w).fit().fittedvalues, "regression", w, predictors=4)
        adjusted.append(found.metrics["adjusted_r2"])
        charged.append(found.metrics["aic"] - found.table.loc["Baseline: mean", "aic"])
    assert np.mean(adjusted) == pytest.approx(0, abs=0.0006)
    # As without weights: four useless predictors gain 4 in likelihood and are charged 8.
    assert np.mean(charged) == pytest.approx(4, abs=0.7)


COUNTED = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, 2), st.integers(0, 2), st.integers(0, 6)),
    max_size=20,
).map(lambda rows: np.array([(0, 0, 0, 1), (1, 1, 1, 2), (2, 2, 2, 1), *rows]).T)


@pytest.mark.parametrize("kind", ["classification", "multiclass", "regression"])
@given(COUNTED)
def test_counts_give_what_the_rows_spelt_out_give(kind, columns):
    y, a, b, counts = columns
    y = np.minimum(y, 1) if kind == "classification" else y
    counted = sd.compare(y, {"a": a, "b": b}, kind, counts, predictors=1, weight_kind="counts")
    rows = {"a": a.repeat(counts), "b": b.repeat(counts)}
    for key, table in sd.compare(y.repeat(counts), rows, kind, predictors=1).tables.items():
        pd.testing.assert_frame_equal(counted.tables[key], table)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"weights": [1, 2.5, 3]}, "whole numbers, but row 2 has 2.5"),
        ({"weights": [7, 2, 3], "predicted": [0.5, None, 0.1]}, r"blank in row 2 \(1 in all\)"),
        ({}, "there are none"),
        ({"weights": [1, 2, 3], "weight_kind": "count"}, "Did you mean 'counts'"),
    ],
)
def test_mistakes_with_counts_are_named_by_the_rows_as_given(given, cause):
    usual = {"actual": [1, 0, 1], "predicted": [0.5, 0.3, 0.1], "weight_kind": "counts"}
    with pytest.raises(ValueError, match=cause):
        sd.evaluate(**usual | given)


def test_weighted_tables_count_the_rows_too():
    random = np.random.default_rng(2)
    risk, w = random.random(len(Y)).round(2), random.lognormal(size=len(Y))
    tables = sd.evaluate(Y, risk, weights=w, threshold=0.3).tables
    rows = confusion_matrix(Y, risk >= 0.3, labels=[1, 0])
    assert (tables["confusion_rows"].to_numpy() == rows).all()
    for band in tables["deciles"].to_dict("records"):
        within = (risk <= band["from"]) & (risk >= band["to"])
        assert (band["rows"], band["event_rows"]) == (within.sum(), Y[within].sum())
    assert "confusion_rows" not in sd.evaluate(Y, risk).tables

    actual, guess = random.integers(0, 3, (2, len(Y)))
    tables = sd.evaluate(actual, guess, "multiclass", w).tables
    assert (tables["confusion_rows"].to_numpy() == confusion_matrix(actual, guess)).all()
    assert tables["classes"]["actual_rows"].tolist() == np.bincount(actual).tolist()
    assert tables["classes"]["predicted_rows"].tolist() == np.bincount(guess).tolist()
