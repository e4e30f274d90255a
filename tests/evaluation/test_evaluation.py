from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from scoredesk.core.errors import Cancelled, ScoreDeskError
from scoredesk.core.samples import Sample, Split, SplitBy, draw_folds
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.by_sample import evaluate_project, open_test
from scoredesk.evaluation.cases import Columns, Rows
from scoredesk.evaluation.cross_validation import cross_validate
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.model.card import current_card
from scoredesk.model.choices import Use, set_use, with_choices
from scoredesk.model.fit import fit_model
from scoredesk.model.predict import predict
from scoredesk.plugin_host.registry import installed
from scoredesk.sdk import Evaluator
from tests.modelling import binned, by_hand, fit, fitted, loans

THREE_WAYS = Split(validation=0.2, test=0.2)


def figure(comparison, key):
    return {entry.name: entry.evaluation.metric(key).value for entry in comparison.entries}


def folded(project, dataset, folds=5):
    case = cross_validate(project, dataset, installed(), folds)
    return evaluate_project(project, dataset, model=False, extra=[case])


@pytest.fixture(scope="module")
def modelled():
    frame = loans().assign(weight=lambda rows: 1 + rows.index % 3)
    project, dataset = binned(frame, weight="weight", split=THREE_WAYS)
    return fit_model(project, dataset), dataset


def test_each_sample_is_judged_on_its_own_weighted_rows_once_it_is_open(modelled):
    project, dataset = modelled
    assert list(figure(evaluate_project(project, dataset), "auc")) == ["Training", "Validation"]
    with pytest.raises(ScoreDeskError, match="sealed"):
        evaluate_project(project, dataset, samples=[Rows.TEST])
    opened = open_test(project)
    assert open_test(replace(opened, test_opened="then")).test_opened == "then"
    for name, auc in figure(evaluate_project(opened, dataset), "auc").items():
        rows = dataset.frame.iloc[dataset.assignment(project).rows(Sample[name.upper()])]
        scores = current_card(project).score(rows).total
        expected = roc_auc_score(rows.bad, -scores, sample_weight=rows.weight)
        assert auc == pytest.approx(expected, abs=1e-9)


def test_sealed_rows_change_no_result():
    frame = loans().assign(weight=lambda rows: 1 + rows.index % 3, part=list("abcde") * 600)
    split = Split(SplitBy.COLUMN, column="part", validation_values=("a",), test_values=("b",))
    project, dataset = binned(frame.copy(), weight="weight", split=split)
    project = fit(project, dataset, population_rate=0.03)
    sealed = dataset.assignment(project).rows(Sample.TEST)
    frame.loc[sealed, ["age", "debt", "home", "weight"]] = 99, np.nan, "boat", 50

    def everything(rows):
        case = cross_validate(project, rows, installed(), 3)
        found = evaluate_project(
            project, rows, columns=Columns(("age",)), samples=[Rows.ALL], extra=[case]
        )
        assert "its 600 rows are left out" in found.notices[0]
        return [table.values for table in found.tables]

    assert everything(Dataset(frame)) == everything(dataset)


def test_the_model_is_tested_against_a_column_on_each_sample(modelled):
    found = evaluate_project(*modelled, columns=Columns(("age",), safer=("age",)))
    assert [row[0] for row in found.tests.rows] == [
        f"Model · {sample} against age · {sample}" for sample in ("Training", "Validation")
    ]


def test_profit_follows_the_projects_gain_and_loss(modelled):
    project, dataset = modelled
    found = evaluate_project(with_choices(project, gain=3, loss=7), dataset).entries[0].evaluation
    (_, _, missed), (_, _, passed) = found.threshold.matrix.values
    assert found.metric("profit").value == 3 * passed - 7 * missed


def test_a_held_out_samples_baseline_is_learnt_from_the_training_rows():
    project, dataset = binned(loans(), "age", kind=Kind.CONTINUOUS, split=THREE_WAYS)
    found = evaluate_project(fit_model(project, dataset), dataset).entries[1].evaluation
    rows = dataset.assignment(project).rows
    training, held = (dataset.frame.age[rows(one)] for one in (Sample.TRAINING, Sample.VALIDATION))
    baseline = {metric.key: metric.value for metric in found.baselines["mean"]}
    assert baseline["mae"] == pytest.approx((held - training.mean()).abs().mean(), rel=1e-12)


def test_a_model_that_is_out_of_date_is_refused(modelled):
    project, dataset = modelled
    with pytest.raises(ScoreDeskError, match="out of date"):
        evaluate_project(by_hand(project, dataset, "age", cuts=(40.0,)), dataset)


def test_a_failing_evaluator_is_named(modelled):
    class Broken(Evaluator):
        id, name, kind = "broken", "Broken", Kind.BINARY

        def evaluate(self, predictions):
            return 1 / 0

    with pytest.raises(ScoreDeskError, match=r"'broken' failed\. ZeroDivisionError"):
        evaluate_project(*modelled, EvaluatorRun(Broken()))


def test_folds_share_out_every_row_and_each_class_evenly():
    project, dataset = binned(loans(1003))
    outcome = dataset.assignment(project).training
    folds = draw_folds(outcome, 7, seed=1)
    assert sorted(np.concatenate(folds)) == list(range(1003))
    assert np.ptp([len(rows) for rows in folds]) <= 1
    assert np.ptp([outcome.y[rows].sum() for rows in folds]) <= 1


@pytest.mark.parametrize(
    ("target", "kind"), [("home", None), ("age", Kind.CONTINUOUS), ("bad", None)]
)
def test_each_fold_is_a_project_started_afresh_without_its_rows(target, kind):
    frame = loans(900)
    project, dataset = binned(frame, target, kind=kind)
    case = cross_validate(project, dataset, installed(), 3)
    folds = draw_folds(dataset.assignment(project).training, 3, project.split.seed + 1)
    for rows, fold in zip(folds, case.folds, strict=True):
        afresh, held = fitted(frame.drop(index=rows), target, kind=kind), frame.iloc[rows]
        if target == "bad":
            expected = current_card(afresh).score(held).probability
        else:
            expected = predict(afresh.model, held)
        assert fold.predicted == pytest.approx(expected, abs=1e-9)
        pooled = case.predictions.predicted[rows]
        if target == "bad":  # pooled by rank, which keeps the order and hardly moves a value
            assert (np.diff(pooled[np.argsort(fold.predicted)]) >= 0).all()
            assert np.abs(pooled - expected).mean() < 0.03
        else:
            assert (pooled == fold.predicted).all()


def noise(rows, columns, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")
    return frame.assign(bad=(random.random(rows) < 0.3).astype(int))


@pytest.mark.parametrize(
    ("folds", "rows", "columns", "seeds", "near"),
    [(5, 1000, 8, 10, 0.04), (None, 50, 2, 30, 0.12)],
)
def test_on_pure_noise_the_gini_is_near_zero(folds, rows, columns, seeds, near):
    """`near` is about two standard errors of the mean over so many data sets."""
    learnt, honest = [], []
    for seed in range(seeds):
        project, dataset = binned(noise(rows, columns, seed))
        project = set_use(project, project.predictors, Use.IN)
        learnt += figure(evaluate_project(fit(project, dataset), dataset), "gini").values()
        honest += figure(folded(project, dataset, folds), "gini").values()
    assert np.mean(learnt) > 2 * near
    assert abs(np.mean(honest)) < near


@pytest.mark.parametrize("folds", [7, None])
def test_a_model_with_no_variables_has_a_gini_of_exactly_zero(folds):
    project, dataset = binned(noise(60, 1, 0).assign(w=np.arange(1, 61)), weight="w")
    found = folded(with_choices(project, min_strength=99), dataset, folds)
    assert list(figure(found, "gini").values()) == [0]
    assert any("No variable was selected in" in notice for notice in found.notices)


def test_hand_set_bins_are_kept_and_said_to_have_seen_the_data():
    project, dataset = binned(loans()[["age", "bad"]])
    project = by_hand(project, dataset, "age", cuts=(40.0,))
    case = cross_validate(project, dataset, installed())
    assert {len(set(fold.predicted)) for fold in case.folds} == {2}
    assert "hand-set bins of 'age'" in case.notes[0]
    assert "have seen the data" in case.notes[0]


def test_the_spread_is_that_of_the_folds(modelled):
    (entry,) = folded(*modelled).entries
    ginis = [fold.metric("gini").value for fold in entry.folds]
    spread = {row[0]: row[entry.spread.keys.index("gini")] for row in entry.spread.values}
    assert (spread["Mean"], spread["Std dev"]) == (np.mean(ginis), np.std(ginis, ddof=1))
    assert entry.charts[-1].series[0].y.tolist() == ginis


def test_folds_report_progress_and_stop_when_cancelled(modelled):
    seen = []

    def progress(done, total):
        seen.append((done, total))
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        cross_validate(*modelled, installed(), 5, progress)
    assert sorted(set(seen)) == [(0, 5), (1, 5), (2, 5)]


def test_impossible_folds_are_named():
    project, dataset = binned(noise(40, 1, 0).assign(bad=[1] + [0] * 39))
    with pytest.raises(ScoreDeskError, match="from 2 to 40, not 1"):
        cross_validate(project, dataset, installed(), 1)
    with pytest.raises(ScoreDeskError, match=r"Fold 5 of 5: .* no row is an event"):
        cross_validate(project, dataset, installed(), 5)
