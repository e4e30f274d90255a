"""The three regressions, against other libraries and published figures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.outliers_influence import variance_inflation_factor

from scoredesk.core.bin_stats import BinStats
from scoredesk.core.errors import Cancelled, ScoreDeskError
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample, Split, SplitBy
from scoredesk.core.target import Kind
from scoredesk.io.project_file import load_project
from scoredesk.model.design import Design
from scoredesk.model.fit import fit_model
from scoredesk.model.predict import predict
from scoredesk.model.regression import Regression, inverse
from scoredesk.project.settings import outdate
from tests.modelling import binned, by_hand, encoded, fit, fitted, loans, save_project


def figures(model):
    estimates = [model.intercepts[0], *(term.estimate for term in model.terms)]
    return np.array([(one.value, one.error, one.p_value) for one in estimates])


def assert_agrees(model, peer):
    assert figures(model)[:, 0] == pytest.approx(peer.params.to_numpy(), rel=1e-9)
    assert figures(model)[:, 1] == pytest.approx(peer.bse.to_numpy(), rel=1e-7)
    assert figures(model)[:, 2] == pytest.approx(peer.pvalues.to_numpy(), rel=1e-5)


@pytest.mark.parametrize("weight", [None, "w"])
def test_logistic_agrees_with_statsmodels(weight):
    frame = loans(9000)
    weights = np.ones(len(frame))
    if weight:
        weights = frame["w"] = np.random.default_rng(1).gamma(2, 50, len(frame))
    model = fitted(frame, weight=weight).model
    x = encoded(model, frame)
    family = sm.families.Binomial()
    peer = sm.GLM(frame.bad, x, family, var_weights=weights / weights.mean())
    peer = peer.fit(tol=1e-13, cov_type="HC0" if weight else "nonrobust")
    assert sorted(model.names) == ["age", "debt", "home"]
    assert_agrees(model, peer)
    assert model.deviance == pytest.approx(peer.deviance)
    assert model.null_deviance == pytest.approx(peer.null_deviance)
    assert predict(model, frame) == pytest.approx(peer.fittedvalues.to_numpy(), rel=1e-9)


def test_vif_agrees_with_statsmodels():
    frame = loans()
    frame["tenure"] = frame.age + np.random.default_rng(2).integers(-6, 6, len(frame))
    model = fit(*binned(frame), force_in=["age", "tenure"]).model
    x = encoded(model, frame).to_numpy()
    expected = [variance_inflation_factor(x, at) for at in range(1, x.shape[1])]
    assert [term.vif for term in model.terms] == pytest.approx(expected)
    assert any(n.startswith("Collinearity: 'age'") and "'tenure'" in n for n in model.notices)


def fit_on_raw_values(x, outcome):
    """Give each distinct value a bin whose encoding is the value itself."""
    tallies, codes = [], []
    for _, column in x.items():
        values, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        tallies.append(BinStats(Kind.CONTINUOUS, (counts, values * counts, values**2 * counts)))
        codes.append(places.astype(np.uint16))
    design = Design(list(x), tallies, codes, outcome, [1.0] * x.shape[1])
    columns = np.arange(x.shape[1] + 1)
    regression = Regression(design, lambda: None)
    return regression, regression.fit(columns, np.zeros(len(columns)))


def test_the_published_fit_of_german_credit(shared_data):
    frame = pd.read_csv(shared_data / "german_credit.csv")
    x = frame[["age_in_years", "credit_amount", "present_residence_since"]]
    good = (frame.creditability == "good").to_numpy(float)
    regression, point = fit_on_raw_values(x, Outcome(Kind.BINARY, good))
    uncentre = np.append(1, -regression.design.centres[1:])
    covariance = inverse(point.information)
    published = [0.6360894980, 0.0215127873, -0.0001159332, -0.0514901312]
    assert [uncentre @ point.beta, *point.beta[1:]] == pytest.approx(published, abs=2e-9)
    errors = np.sqrt([uncentre @ covariance @ uncentre, covariance[1, 1], covariance[3, 3]])
    assert errors.round(4).tolist() == [0.2774, 0.0068, 0.0658]


def test_longley(shared_data):
    frame = pd.read_csv(shared_data / "longley.csv")
    outcome = Outcome(Kind.CONTINUOUS, frame.pop("y").to_numpy(float))
    regression, point = fit_on_raw_values(frame, outcome)
    assert point.deviance == pytest.approx(836424.055505915, rel=1e-10)
    assert 1 - point.deviance / regression.null.deviance == pytest.approx(
        0.995479004577296, rel=1e-12
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_least_squares_agrees_with_statsmodels(weighted):
    frame, random = loans().drop(columns="bad"), np.random.default_rng(3)
    frame["price"] = 500 + frame.age + 20 * (frame.home == "own") + random.normal(0, 30, len(frame))
    frame["w"] = random.gamma(2, 3, len(frame)) if weighted else 4.0
    model = fitted(frame, "price", weight="w").model
    peer = sm.WLS(frame.price, encoded(model, frame), frame.w)
    peer = peer.fit(cov_type="HC0" if weighted else "nonrobust", use_t=True)
    assert {"age", "home"} <= set(model.names)
    assert_agrees(model, peer)
    assert model.explained == pytest.approx(peer.rsquared)
    assert predict(model, frame) == pytest.approx(peer.fittedvalues.to_numpy())


def graded():
    frame = loans(1500)
    frame["grade"] = np.where(frame.pop("bad"), "C", np.where(frame.age % 7 < 3, "A", "B"))
    frame.loc[0, "grade"] = "D"
    return frame


def test_multinomial_agrees_with_scikit_learn():
    frame = graded().assign(w=np.random.default_rng(4).gamma(2, 3, 1500))
    model = fitted(frame, "grade", weight="w").model
    x = np.hstack([np.eye(term.bins.size)[term.assign(frame)] for term in model.terms])
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    peer.fit(x, frame.grade, frame.w / frame.w.mean())
    assert model.classes == ("A", "B", "C", "D")
    assert predict(model, frame) == pytest.approx(peer.predict_proba(x), abs=1e-5)


def test_a_class_without_training_rows_is_named_and_never_predicted():
    frame = graded().assign(part=["test"] + ["train"] * 1499)
    split = Split(SplitBy.COLUMN, column="part", test_values=("test",))
    model = fitted(frame, "grade", split=split).model
    assert predict(model, frame)[:, 3].max() < 1e-12
    assert "'D'" in model.notices[0]


@pytest.mark.parametrize("target", ["bad", "grade", "debt"])
def test_a_model_survives_the_project_file(tmp_path, target):
    project = fitted(graded() if target == "grade" else loans(), target)
    save_project(project, tmp_path / "p.scoredesk")
    assert load_project(tmp_path / "p.scoredesk") == project


def test_test_rows_never_reach_the_model():
    frame = loans().assign(part=np.tile(["train", "train", "test"], 1000))
    split = Split(SplitBy.COLUMN, column="part", test_values=("test",))
    project, dataset = binned(frame, split=split)
    other = frame.copy()
    rows = dataset.assignment(project).rows(Sample.TEST)
    other.loc[rows, ["age", "debt", "bad"]] = [99, np.nan, 1]
    opened = replace(binned(other, split=split)[0], test_opened="now")
    assert fit_model(opened, type(dataset)(other)).model == fit_model(project, dataset).model


def test_row_order_and_the_scale_of_weights_do_not_matter():
    frame = loans().assign(w=np.random.default_rng(5).integers(1, 5, 3000))
    other = frame.sample(frac=1, random_state=0).assign(w=lambda rows: rows.w / 100)
    one, two = (fitted(rows, weight="w").model for rows in (frame, other))
    assert one.names == two.names
    assert figures(one) == pytest.approx(figures(two), rel=1e-7)


def test_with_no_variable_the_model_predicts_the_base_rate():
    frame = loans()[["noise", "bad"]]
    model = fitted(frame).model
    assert predict(model, frame) == pytest.approx(frame.bad.mean())
    assert model.notices == ("No variable was selected, so every row gets the same prediction.",)


def test_an_empty_bin_and_an_unseen_level_are_neutral_for_a_continuous_target():
    frame = pd.DataFrame({"x": [1, 2, 98, 99] * 20, "y": [1.5, 2.5, 10.5, 11.5] * 20})
    project, dataset = binned(frame, "y", kind=Kind.CONTINUOUS)
    model = fit_model(by_hand(project, dataset, "x", cuts=(30.0, 60.0)), dataset).model
    new = pd.DataFrame({"x": [-5, 45, np.nan, 900]})
    assert predict(model, new) == pytest.approx([2, 6.5, 6.5, 11])


def test_unbinned_predictors_and_missing_columns_are_named():
    project, dataset = binned(loans())
    with pytest.raises(ScoreDeskError, match="'age' must be binned"):
        fit_model(outdate(project, ["age"]), dataset)
    with pytest.raises(ScoreDeskError, match="needs 'debt'"):
        predict(fit_model(project, dataset).model, loans().drop(columns="debt"))


@pytest.mark.parametrize("target", ["bad", "grade"])
def test_progress_rises_and_can_cancel(target):
    project, dataset = binned(graded() if target == "grade" else loans(), target)
    shares = []
    fit_model(project, dataset, lambda done, total: shares.append(done / total))
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def cancel(done, total):
        if done / total > 0.35:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit_model(project, dataset, cancel)


@settings(max_examples=120)
@given(st.integers(0, 10**6), st.integers(4, 80), st.sampled_from(list(Kind)), st.booleans())
def test_any_small_table_fits_and_saves(tmp_path_factory, seed, rows, kind, force):
    random = np.random.default_rng(seed)
    y = np.append([0, 1], random.integers(0, 2 if kind is Kind.BINARY else 4, rows - 2))
    frame = pd.DataFrame(random.integers(0, 4, (rows, 5)), columns=list("abcde"), dtype=float)
    frame = frame.assign(twin=frame.a, y=y, w=random.lognormal(0, 2, rows))
    frame["leak"] = np.where(random.random(rows) < seed % 3 / 2, y, np.nan)
    project, dataset = binned(frame, "y", kind=kind, weight="w" if seed % 2 else None)
    project = fit(
        project, dataset, force_in=project.predictors if force else [], entry=0.5, stay=0.5
    )
    assert np.isfinite(predict(project.model, frame)).all()
    assert all(one.kept or one.reason for one in project.model.selection_results)
    assert force or not any(term.wrong_sign for term in project.model.terms)
    save_project(project, tmp_path_factory.getbasetemp() / "any.scoredesk")
