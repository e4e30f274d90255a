import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import metrics as sk

import scoredesk as sd


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-9)


def graded(weighted, classes=12):
    random = np.random.default_rng(0)
    y = random.choice(classes, 1500, p=softmax(np.arange(classes) / 5))
    chances = softmax(random.integers(0, 3, (len(y), classes)) + 1.5 * np.eye(classes)[y], axis=1)
    return y, chances, random.gamma(2, 1, len(y)) if weighted else None


@pytest.mark.parametrize("weighted", [False, True])
def test_metrics_agree_with_scikit_learn(weighted):
    y, chances, w = graded(weighted)
    labels, weigh = chances.argmax(axis=1), {"sample_weight": w}
    found = sd.evaluate(y, labels, "multiclass", w)
    for average in ("macro", "weighted", "micro"):
        expected = sk.f1_score(y, labels, average=average, **weigh)
        assert found.metrics[f"{average}_f1"] == close(expected)
    assert found.metrics["accuracy"] == close(sk.accuracy_score(y, labels, **weigh))
    by_class = found.tables["classes"]
    order = by_class.index.astype(int)
    expected = sk.precision_recall_fscore_support(y, labels, labels=order, **weigh)
    assert (
        close(np.array(expected)) == by_class[["precision", "recall", "f1", "actual"]].to_numpy().T
    )
    for key, normalize in (("counts", None), ("shares", "true")):
        matrix = sk.confusion_matrix(y, labels, labels=order, normalize=normalize, **weigh)
        assert found.charts[f"confusion_{key}"].heat.values == close(matrix)
    assert found.undefined == {"macro_auc": "It needs class probabilities."}


@pytest.mark.parametrize("weighted", [False, True])
def test_one_against_rest_agrees_with_scikit_learn(weighted):
    y, chances, w = graded(weighted)
    found = sd.evaluate(y, chances, "multiclass", w)
    areas = sk.roc_auc_score(y, chances, multi_class="ovr", average=None, sample_weight=w)
    assert found.metrics["macro_auc"] == close(areas.mean())
    for line in found.charts["roc"].series[:-1]:
        area = areas[int(line.name)]
        assert found.tables["classes"].loc[line.name, "auc"] == close(area)
        assert np.trapezoid(line.y, line.x) == close(area)


def test_named_probability_columns_are_matched_in_any_order():
    chances = pd.DataFrame({"P(AA)": [0.1, 0.8, 0.1], "p_B": [0.2, 0.1, 0.7], "A": [0.7, 0.1, 0.2]})
    assert sd.evaluate(["A", "AA", "B"], chances, "multiclass").metrics["accuracy"] == 1
    with pytest.raises(sd.ScoreDeskError, match="one column for each"):
        sd.evaluate(["A", "AA", "C"], chances, "multiclass")
    with pytest.raises(sd.ScoreDeskError, match="add up to 1, but row 1"):
        sd.evaluate(["A", "AA", "B"], chances * 2, "multiclass")


def test_classes_that_are_never_predicted_or_never_occur():
    y, labels = list("aabbcc"), list("aabbbd")
    found = sd.evaluate(y, labels, "multiclass")
    assert found.metrics["macro_f1"] == close(sk.f1_score(y, labels, average="macro"))
    by_class = found.tables["classes"]
    assert np.isnan([by_class.loc["c", "precision"], by_class.loc["d", "recall"]]).all()
    assert "predicts 'd', which no actual value matches" in found.notices[0]


def test_the_baseline_predicts_the_heaviest_class():
    found = sd.evaluate(list("aabc"), list("abbc"), "multiclass", [1, 1, 5, 1])
    assert found.table.loc["Baseline: most frequent class", "accuracy"] == 5 / 8


def test_bins_are_described_by_their_class_shares():
    x, y = [0] * 100 + [1] * 100, [*"aaab" * 25, *"bccc" * 25]
    binned = sd.bin_variable(x, y, kind="multiclass")
    shares = binned.table[["share_a", "share_b", "share_c"]].to_numpy()
    assert shares.tolist() == [[0.75, 0.25, 0], [0, 0.25, 0.75]]
    assert [line.title for line in binned.view.charts[0].lines] == ["a", "b", "c"]
    assert [m.value for m in binned.view.metrics] == close([sk.mutual_info_score(x, y), 0.75])
