import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

import scoredesk as sd
from scoredesk_plugins.evaluators.classification.ratings import rate


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-9)


def scored(rows=2000, decimals=2, weighted=False, seed=0):
    random = np.random.default_rng(seed)
    risk = random.beta(2, 6, rows)
    bad = (random.random(rows) < risk).astype(int)
    return bad, risk.round(decimals), random.gamma(2, 1, rows) if weighted else None


EVERY_WAY = pytest.mark.parametrize(
    ("decimals", "weighted"), [(1, False), (2, True), (15, False), (15, True)]
)


@EVERY_WAY
def test_metrics_agree_with_scikit_learn(decimals, weighted):
    y, p, w = scored(decimals=decimals, weighted=weighted)
    found = sd.evaluate(y, p, weights=w, threshold=0.3, beta=2)
    flagged, weigh = p >= 0.3, {"sample_weight": w}
    false_rate, true_rate, _ = sk.roc_curve(y, p, **weigh)
    expected = {
        "auc": sk.roc_auc_score(y, p, **weigh),
        "gini": 2 * sk.roc_auc_score(y, p, **weigh) - 1,
        "ks": np.abs(true_rate - false_rate).max(),
        "accuracy": sk.accuracy_score(y, flagged, **weigh),
        "precision": sk.precision_score(y, flagged, **weigh),
        "recall": sk.recall_score(y, flagged, **weigh),
        "specificity": sk.recall_score(y, flagged, pos_label=0, **weigh),
        "f1": sk.f1_score(y, flagged, **weigh),
        "f_beta": sk.fbeta_score(y, flagged, beta=2, **weigh),
        "average_precision": sk.average_precision_score(y, p, **weigh),
        "brier": sk.brier_score_loss(y, p, **weigh),
    }
    assert {key: found.metrics[key] for key in expected} == close(expected)
    matrix = sk.confusion_matrix(y, flagged, labels=[1, 0], **weigh)
    assert found.tables["confusion"].to_numpy() == close(matrix)
    assert found.metrics["profit"] == close(matrix[1, 1] - 5 * matrix[0, 1])


def test_ks_is_the_two_sample_statistic_in_either_direction():
    y, p, _ = scored()
    expected = stats.ks_2samp(p[y == 1], p[y == 0]).statistic
    assert [sd.evaluate(y, s).metrics["ks"] for s in (p, -p)] == close([expected] * 2)


@pytest.mark.parametrize("weighted", [False, True])
def test_every_curve_is_its_definition_at_each_threshold(weighted):
    y, p, w = scored(300, weighted=weighted)
    charts = sd.evaluate(y, p, weights=w, tp_value=2, fp_value=-1).charts
    w = np.ones(len(y)) if w is None else w
    flags = p >= np.unique(p)[::-1, np.newaxis]
    tp, fp = flags @ (w * y), flags @ (w * (1 - y))
    events, others = w @ y, w @ (1 - y)
    share, response = (tp + fp) / w.sum(), tp / (tp + fp)
    expected = {
        "roc": (fp / others, tp / events),
        "gini": (tp / events, fp / others),
        "ks": (share, tp / events),
        "gain": (share, tp / events),
        "response": (share, response),
        "lift": (share, response / (events / w.sum())),
        "profit": (share, 2 * tp - fp - 5 * (events - tp) + (others - fp)),
        "precision_recall": (tp / events, response),
    }
    for key, (across, up) in expected.items():
        line = charts[key].series[0]
        assert (line.x[1:], line.y[1:]) == (close(across), close(up)), key
    assert charts["ks"].series[1].y[1:] == close(fp / others)


def test_distribution_and_calibration_agree_with_plain_counting():
    y, p, w = scored(decimals=15, weighted=True)
    found = sd.evaluate(y, p, weights=w)
    for series, label in zip(found.charts["distribution"].series, (1, 0), strict=True):
        counts, _ = np.histogram(p[y == label], 40, (p.min(), p.max()), weights=w[y == label])
        assert series.y[1:-1:2] == close(counts / counts.sum())
    line = found.charts["calibration"].series[0]
    for at, band in enumerate(found.tables["deciles"].to_dict("records")):
        rows = (p <= band["from"]) & (p >= band["to"])
        assert line.x[at] == close(np.average(p[rows], weights=w[rows]))
        assert line.y[at] == close(np.average(y[rows], weights=w[rows]))
        assert band["count"] == close(w[rows].sum()) == pytest.approx(w.sum() / 10, rel=0.05)


def test_deciles_match_sorted_tenths_and_keep_ties_whole():
    y, p, _ = scored(1000, decimals=15)
    table = sd.evaluate(y, p).tables["deciles"]
    events = y[np.argsort(-p)].reshape(10, 100).sum(axis=1)
    assert table["events"].tolist() == events.tolist()
    assert table["gain"].tolist() == close(events.cumsum() / y.sum())
    assert table["lift"].iloc[0] == close(events[0] / 100 / y.mean())
    tied = sd.evaluate([1] * 4 + [0] * 6, [0.9] * 3 + [0.1] * 7).tables["deciles"]
    assert (list(tied.index), tied["count"].tolist()) == (["1–3", "4–10"], [3, 7])


@pytest.mark.parametrize("y", [[1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]])
def test_equal_scores_tell_nothing_in_any_order(y):
    found = sd.evaluate(y, [0.3] * 4)
    assert (found.metrics["ks"], found.metrics["auc"]) == (0, 0.5)
    assert {*found.charts["lift"].series[0].y, *found.tables["deciles"]["lift"]} == {1}


def test_the_drawn_curve_has_the_area():
    found = sd.evaluate([1, 0, 1, 0], [0.9, 0.7, 0.4, 0.2])
    line = found.charts["roc"].series[0]
    assert found.metrics["auc"] == np.trapezoid(line.y, line.x) == 0.75


def test_a_thinned_curve_keeps_its_area_its_ks_and_the_corners_of_a_large_tie():
    y, p, _ = scored(200_000, decimals=15)
    p[(p > 0.2) & (p < 0.4)] = 0.3
    found = sd.evaluate(y, p)
    line = found.charts["roc"].series[0]
    assert len(line.x) < 1100
    assert np.trapezoid(line.y, line.x) == pytest.approx(found.metrics["auc"], abs=1e-5)
    assert (line.y - line.x).max() == close(found.metrics["ks"])
    assert {(p[y == 0] > 0.3).mean(), (p[y == 0] >= 0.3).mean()} <= {*line.x}


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_leaves_ranking_metrics_undefined_with_the_cause(label):
    found = sd.evaluate([label] * 3, [0.2, 0.6, 0.9])
    for key in ("auc", "gini", "ks"):
        assert found.metrics[key] is None
        assert "only one class" in found.undefined[key]
    assert found.metrics["accuracy"] == close((1 + label) / 3)
    assert "ratings" not in found.tables


def test_f1_is_zero_without_a_true_positive_and_precision_undefined_without_a_flag():
    found = sd.evaluate([0, 0, 1, 1, 1], [0.9, 0.8, 0.1, 0.2, 0.3])
    assert (found.metrics["f1"], found.metrics["f_beta"]) == (0, 0)
    assert found.at(2).undefined == {"precision": "No row is flagged."}


def test_float32_weights_are_added_in_full():
    weights = np.array([16777216, 1, 1], dtype=np.float32)
    found = sd.evaluate([1, 1, 0], [0.9, 0.8, 0.7], weights=weights)
    assert found.metrics["weight"] == found.tables["confusion"].to_numpy().sum() == 16777218


ROWS = st.lists(
    st.tuples(st.booleans(), st.integers(0, 8), st.integers(1, 4)), min_size=2, max_size=30
).filter(lambda rows: len({row[0] for row in rows}) == 2)


@given(ROWS, st.sampled_from([0.01, 1, 100]), st.randoms())
def test_weights_act_as_repeats_at_any_scale_and_in_any_order(rows, scale, random):
    y, p, w = map(np.array, zip(*rows, strict=True))
    repeated = sd.evaluate(y.repeat(w), p.repeat(w) / 8, threshold="ks").metrics
    order = random.sample(range(len(y)), len(y))
    weighted = sd.evaluate(y[order], p[order] / 8, weights=scale * w[order], threshold="ks").metrics
    for key in repeated.keys() - {"rows", "profit", "auc_low", "auc_high"}:
        assert weighted[key] == (None if repeated[key] is None else close(repeated[key])), key


@given(ROWS, st.booleans())
def test_the_best_thresholds_beat_every_other_and_each_point_gives_its_own(rows, safer):
    y, p, w = map(np.array, zip(*rows, strict=True))
    found = sd.evaluate(y, p * 10, weights=w, beta=2, higher_is_safer=safer)
    every = [found.at(threshold).metrics for threshold in range(-10, 100, 10)]
    for name, key in (("f-beta", "f_beta"), ("profit", "profit")):
        assert found.at(name).metrics[key] == close(max(one[key] for one in every))
    at_ks = found.at("ks").metrics
    assert abs(at_ks["recall"] + at_ks["specificity"] - 1) == close(at_ks["ks"])
    line = found.charts["roc"].series[0]
    for point in range(len(line.x)):
        (marker,) = found.at(line.threshold_at(point)).charts["roc"].markers
        assert (marker.x, marker.y) == (line.x[point], line.y[point])


def test_points_where_higher_is_safer_mirror_the_probability():
    y, p, _ = scored()
    points = 700 - np.round(200 * p)
    plain = sd.evaluate(y, p, threshold=0.3).metrics
    safer = sd.evaluate(y, points, threshold=640, higher_is_safer=True)
    for key in ("auc", "ks", "f1", "accuracy", "auc_low"):
        assert safer.metrics[key] == close(plain[key])
    assert "calibration" not in safer.charts
    unswitched = sd.evaluate(y, points)
    assert unswitched.metrics["auc"] == close(1 - plain["auc"])
    assert "higher is safer" in unswitched.notices[0]
    assert "not probabilities" in unswitched.notices[1]
    good = sd.evaluate(y, 1 - p, higher_is_safer=True)
    assert good.metrics["brier"] == close(plain["brier"])


def by_pairs(y, scores):
    """DeLong's AUCs and their covariance, from every pair of an event and a non-event."""
    wins = np.array([(np.sign(s[y == 1, None] - s[y == 0]) + 1) / 2 for s in scores])
    sides = wins.mean(axis=2), wins.mean(axis=1)
    return wins.mean(axis=(1, 2)), sum(np.cov(side) / side.shape[1] for side in sides)


@EVERY_WAY
def test_interval_and_test_agree_with_delong_by_pairs(decimals, weighted):
    y, p, _ = scored(400, decimals)
    # A weight for each class changes neither the AUC nor the evidence for it.
    w = np.where(y, 1, 50) if weighted else None
    other = (p + np.random.default_rng(1).normal(0, 0.1, len(p))).round(decimals)
    areas, covariance = by_pairs(y, (p, other))
    found = sd.compare(y, {"a": p, "b": -other}, weights=w, higher_is_safer=["b"])
    interval = stats.norm.interval(0.95, areas[0], np.sqrt(covariance[0, 0]))
    assert found.table.loc["a", ["auc_low", "auc_high"]].tolist() == close(interval)
    z = (areas[0] - areas[1]) / np.sqrt(np.array([1, -1]) @ covariance @ [1, -1])
    test = found.tables["tests"].loc["a against b"]
    assert (test["z"], test["p_value"]) == close((z, 2 * stats.norm.sf(abs(z))))


def test_the_same_ranking_twice_has_no_p_value():
    y, p, w = scored(weighted=True)
    test = sd.compare(y, {"a": p, "b": p**2}, weights=w).tables["tests"].iloc[0]
    assert test["difference"] == close(0)
    assert pd.isna(test["p_value"])


@pytest.mark.parametrize(
    ("scale", "metric", "readings"),
    [
        ("KS alone", "ks", {0.199: "no disc", 0.2: "barely", 0.41: "good", 0.51: "very good"}),
        ("KS alone", "ks", {0.61: "excellent", 0.75: "excellent", 0.7501: "abnormal"}),
        ("Joint scale", "ks", {0.19: "no disc", 0.2: "very poor", 0.3: "accept", 0.5: "very good"}),
        ("Joint scale", "ks", {0.75: "very good", 0.7501: "possibly"}),
        ("Joint scale", "gini", {-0.2: "no disc", 0: "no disc", 0.001: "very poor"}),
        ("Joint scale", "gini", {2 * 0.7 - 1: "accept", 0.6: "very good", 0.8: "possibly"}),
        ("Joint scale", "auc", {0.5: "no disc", 0.7: "accept", 0.8: "very good", 0.9: "possibly"}),
        ("AUC alone", "auc", {0.5: "no disc", 0.55: "weak", 0.65: "moderate", 0.71: "robust"}),
    ],
)
def test_rating_bands_and_their_edges(scale, metric, readings):
    for value, start in readings.items():
        rated = {(r.scale, r.metric): r.reading for r in rate(ks=value, gini=value, auc=value)}
        assert rated[scale, metric].startswith(start), value


def test_only_a_result_too_good_to_be_true_is_warned_of():
    y, p, _ = scored()
    assert not sd.evaluate(y, p).notices
    assert "too good to be true" in sd.evaluate(y, (p + y) / 2).notices[0]


def test_the_baseline_is_the_most_frequent_class():
    y, p, _ = scored()
    for labels in (y, 1 - y):
        baseline = sd.evaluate(labels, p).table.loc["Baseline: most frequent class"]
        assert (baseline["accuracy"], baseline["auc"]) == close((1 - y.mean(), 0.5))
        assert baseline["brier"] == close(y.var())
