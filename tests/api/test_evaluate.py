import doctest
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.api import predictions as api
from scoredesk.api.evaluating import evaluate_project
from scoredesk.core.samples import Split
from scoredesk.io.project_file import load_project
from tests.modelling import loans, saved

Y, P = [1, 0, 1, 0], [0.9, 0.7, 0.4, 0.2]


def test_the_docstring_example():
    assert doctest.testmod(api) == (0, 1)


@pytest.mark.parametrize(
    ("actual", "event"),
    [
        (np.array(Y, dtype=bool), None),
        (pd.Series(Y, index=[40, 7, 7, 12], dtype="Int64"), None),
        (["bad", "good", "bad", "good"], None),
        (pd.Categorical(["x", "y", "z", "y"]), ["x", "z"]),
        ([0, 1, 0, 1], 0),
        ([2, 1, 2, 1], 2),
    ],
)
def test_actual_values_in_any_form(actual, event):
    assert sd.evaluate(actual, pd.Series(P), event=event).metrics["auc"] == 0.75


@pytest.mark.parametrize(
    ("names", "event"),
    [((0, 1), None), ((False, True), None), (("ok", "no"), "no"), ((2, 1), 1), ((1, 0), 0)],
)
def test_predicted_labels_in_any_form(names, event):
    actual, predicted = ([names[at] for at in rows] for rows in ([1, 1, 1, 0, 0], [1, 1, 0, 0, 0]))
    metrics = sd.evaluate(actual, predicted, event=event).metrics
    assert (metrics["precision"], metrics["recall"]) == (1, 2 / 3)


@pytest.mark.parametrize(
    ("arguments", "keywords", "cause"),
    [
        ((Y, [0.9, None, 0.4, np.nan]), {}, r"blank in row 2 \(2 in all\)"),
        ((Y, [0.9, np.inf, 0.4, 0.2]), {}, "infinite or too large in row 2"),
        ((Y, P[:3]), {}, "4 actual values but 3 predictions"),
        ((Y, 0.5), {}, "4 actual values but 1 predictions"),
        ((Y, np.column_stack((P, P))), {}, "2 columns.*the event's probability"),
        ((list("abca"), P), {}, "3 values.*multiclass or regression"),
        ((Y, P), {"weights": [1e200] * 4}, "rescale"),
        ((Y, P), {"weights": [1e-200] * 4}, "rescale"),
        (([1e200, 1, 2, 3], P, "regression"), {}, "too large"),
        ((P, P, "regression"), {"higher_is_safer": True}, "for a binary target"),
        ((Y, P), {"threshold": [1]}, "finite"),
        ((Y, ["yes", "no", "yes", "no"]), {}, "labels do not match.*'no', 'yes'.*'0', '1'"),
        ((Y * 2, [*map(str, P), "0.1", "high", "0.3", "0.5"]), {}, "numbers, but has 'high'"),
        ((Y * 2, [*map(str, P), "0.1", "n/a", "0.3", "0.5"]), {}, "blank in row 6"),
        (([1, 2, "lots", 4], P, "regression"), {}, "numbers, but has 'lots'"),
        ((["a", "b", "a", "b"], P), {}, "Which value .* is the event"),
        ((["a", "b", "a", "b"], P), {"event": "c"}, "no 'actual' value 'c'"),
        ((["a"] * 4, P), {}, "only one value"),
        (([], []), {}, "no row has"),
        (([np.nan] * 4, P), {}, "no row has"),
        ((Y, P), {"weights": [1, -1, 1, 1]}, "row 2 is negative"),
        ((Y, P), {"weights": [1, 1]}, "2 weights"),
        ((Y, P), {"weights": [0] * 4}, "no row has"),
        ((Y, P), {"threshold": np.nan}, "finite"),
        ((Y, P), {"threshold": "best"}, "no best threshold"),
        ((Y, P), {"beta": 0}, "beta must be"),
        ((Y, P), {"tp_valu": 1}, "Did you mean 'tp_value'"),
        ((Y, P, "regresion"), {}, "Did you mean 'regression'"),
        ((Y, P, "regression"), {"predictors": -1}, "whole number"),
        ((P, [1, 2, None, 4], "regression"), {}, "blank in row 3"),
        (([1, 2, np.inf, 4], P, "regression"), {}, "infinite"),
        ((list("abca"), [1, 2, 3, 1], "multiclass"), {}, "labels do not match"),
        ((list("abca"), list("abCa"), "multiclass"), {}, "labels do not match.*'C'"),
        ((list("abca"), ["a", None, "c", "a"], "multiclass"), {}, "blank in row 2"),
    ],
)
def test_bad_input_gets_a_named_cause(arguments, keywords, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.evaluate(*arguments, **keywords)


def test_rows_without_an_outcome_or_weight_are_left_out_and_counted():
    found = sd.evaluate([*Y, np.nan, 1], [*P, np.nan, 0.0], weights=[1] * 5 + [0])
    assert (found.metrics["rows"], found.metrics["auc"]) == (4, 0.75)
    assert found.notices == ["Rows with no actual value or no weight are left out: 2."]


def test_skipping_blanks_keeps_compared_models_on_the_same_rows():
    models = pd.DataFrame({"a": [*P, np.nan, 0.0], "b": [*P, 0.0, np.nan]})
    found = sd.compare([*Y, 1, 1], models, skip_blanks=True)
    assert found.table["rows"].tolist() == [4, 4, 4]
    assert found["a"].metrics["auc"] == found["b"].metrics["auc"] == 0.75
    assert len(found.notices) == 2


def test_models_share_charts_and_a_threshold_where_their_scales_agree():
    models = {"a": P, "b": P[::-1], "points": [500, 520, 510, 530]}
    found = sd.compare(Y, models, threshold=0.8, higher_is_safer=["points"])
    assert found.table["threshold"].tolist()[:3] == [0.8, 0.8, 510]
    roc = found.charts["roc"]
    assert [(s.name, s.colour) for s in roc.series] == [
        *zip(models, range(3), strict=True),
        ("Baseline", None),
    ]
    assert [marker.colour for marker in roc.markers] == [0, 1, 2]
    assert {"distribution: a, b", "distribution: points"} <= found.charts.keys()
    assert found.notices[0].startswith("b: The AUC is under 0.5")
    assert "Baseline: most frequent class" in repr(found)


def test_the_callers_arrays_are_left_alone():
    y, p, w = np.array(Y, dtype=float), np.array(P), np.arange(1.0, 5)
    for array in (y, p, w):
        array.flags.writeable = False
    for safer, auc in ((False, 9 / 12), (True, 3 / 12)):
        assert sd.evaluate(y, p, weights=w, higher_is_safer=safer).metrics["auc"] == auc


@pytest.mark.parametrize("predicted", [np.array([P]).T, pd.DataFrame({"p": P}), list(map(str, P))])
def test_scores_as_a_table_of_one_column_or_as_text(predicted):
    assert sd.evaluate(Y, predicted).metrics["auc"] == 0.75


@pytest.mark.parametrize("safer", ["ab", ["ab"], {"ab"}])
def test_higher_is_safer_names_whole_models(safer):
    found = sd.compare(Y, {"a": P, "ab": P}, higher_is_safer=safer)
    assert found.table["auc"].tolist() == [0.75, 0.25, 0.5]


def test_mistakes_in_comparing_are_named():
    for predicted, keywords, cause in [
        ([P, P], {}, "dict or a DataFrame"),
        ({1: P, "1": P}, {}, "same name"),
        ({"a": P}, {"higher_is_safer": ["b"]}, "no model 'b'"),
    ]:
        with pytest.raises(sd.ScoreDeskError, match=cause):
            sd.compare(Y, predicted, **keywords)
    with pytest.raises(sd.ScoreDeskError, match="no result 'b'"):
        sd.compare(Y, {"a": P})["b"]


def test_a_notebook_shows_tables_in_which_names_stay_text():
    name = "<script>x</script> & $y$"

    def shown(result):
        root = ElementTree.fromstring(result._repr_html_())
        assert root.find(".//script") is None
        rows = [[cell.text for cell in row] for row in root.iter("tr")]
        return rows, [title.text for title in root.iter("h4")], [p.text for p in root.iter("p")]

    rows, titles, notices = shown(sd.compare(Y, {name: P[::-1], "b": P}))
    assert rows[0][:3] == ["Predictions", name, "b"]
    assert ["AUC", "0.2500", "0.7500", "0.5000"] in rows
    assert titles == ["Side by side", "Ratings", "DeLong's test"]
    assert notices[0].startswith(f"{name}: The AUC is under 0.5")
    rows, titles, _ = shown(sd.evaluate([name, "b", "c"], [name, "b", "b"], "multiclass"))
    assert titles == ["Side by side", "Classes", "Confusion matrix"]
    assert [name, "1", "0", "0"] in rows


def test_a_project_is_judged_with_its_test_sample_sealed_until_asked(tmp_path):
    path = saved(tmp_path, loans(1000), split=Split())
    sealed = evaluate_project(path, folds=3)
    assert sealed.table["rows"].tolist() == [800] * 3
    assert len(sealed.tables["folds"]) == 4 + 3
    assert "open_test=True" in sealed.notices[-1]
    assert load_project(path).test_opened is None
    assert evaluate_project(path, open_test=True)["Test"].metrics["rows"] == 200
    assert load_project(path).test_opened


def test_the_documented_examples(doc_examples, tmp_path, monkeypatch):
    saved(tmp_path, loans(1000), split=Split()).rename(tmp_path / "loans.scoredesk")
    monkeypatch.chdir(tmp_path)
    examples, names = doc_examples("evaluation.md"), {}
    for example in examples:
        exec(example, names)
    assert len(examples) == 2
    assert names["result"].metrics["auc"] == 0.75
    assert list(names["judged"].table.index[:2]) == ["Training", "5-fold CV"]
