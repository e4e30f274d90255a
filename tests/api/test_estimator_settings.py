import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import scoredesk as sd
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X = loans()
Y = X.pop("bad")
BOTH = [sd.WoeEncoder, sd.ScorecardClassifier]


@pytest.mark.parametrize("estimator", BOTH)
@pytest.mark.parametrize(
    "limits",
    [{"min_events": 150}, {"min_gap": 0.6}, {"max_p_value": 1e-6}, {"trend": "ascending"}],
)
def test_each_limit_acts_as_in_bin_variable(estimator, limits):
    expected = sd.bin_variable(X.age, Y, **limits).cuts
    assert expected != sd.bin_variable(X.age, Y).cuts
    assert estimator(**limits).fit(X, Y).bins_["age"].cuts == expected
    own = estimator(variables={"age": limits}).fit(X, Y).bins_
    assert own["age"].cuts == expected
    assert own["debt"].cuts == sd.bin_variable(X.debt, Y).cuts


def test_a_binner_gets_its_options():
    expected = sd.bin_variable(X.debt, Y, binner="best-ks", max_bins=2, criterion="gini").cuts
    assert expected != sd.bin_variable(X.debt, Y, binner="best-ks", max_bins=2).cuts
    for given in (
        {"binner": "best-ks", "binner_options": {"criterion": "gini"}},
        {"variables": {"debt": {"binner": "best-ks", "criterion": "gini"}}},
    ):
        assert clone(sd.WoeEncoder(max_bins=2, **given)).fit(X, Y).bins_["debt"].cuts == expected


def test_a_variable_takes_cuts_groups_pins_codes_and_an_order():
    x = X.assign(tenure=X.home, code=X.age // 20)
    variables = {
        "age": {"cuts": [25, 40], "special": [18]},
        "debt": {"pins": [0.123]},
        "home": {"groups": [["own", "rent"], ["owner's flat"]]},
        "tenure": {"order": ["own", "rent", "owner's flat"], "trend": "peak"},
        "code": {"categorical": True},
    }
    bins = sd.WoeEncoder(max_bins=3, special=[79], variables=variables).fit(x, Y).bins_
    masks = [x.age.between(19, 24), x.age.between(25, 39), x.age.between(40, 78)]
    masks += [x.age == 79, x.age == 18]
    assert bins["age"].table["events"].tolist() == [Y[rows].sum() for rows in masks]
    assert bins["debt"].cuts == sd.bin_variable(x.debt, Y, max_bins=3, pins=[0.123]).cuts
    assert sorted(map(sorted, bins["home"].groups)) == [["own", "rent"], ["owner's flat"]]
    assert bins["tenure"].groups == [["own"], ["rent"], ["owner's flat"]]
    assert {level for group in bins["code"].groups for level in group} == {*"0123"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"variables": {"agee": {"max_bins": 3}}}, "no column of X named 'agee'.*'age'"),
        ({"variables": {"bad": {}}}, "no column of X named 'bad'"),
        ({"special": {"income": [-1]}}, "no column of X named 'income'"),
        ({"face_value_columns": ["income"]}, "no column of X named 'income'"),
        ({"variables": ["age"]}, "as a dict"),
        ({"variables": {"age": [25, 40]}}, "settings of 'age' as a dict"),
        ({"variables": {"age": {"maxbins": 3}}}, "'maxbins'"),
        ({"variables": {"age": {"cuts": [30], "max_bins": 3}}}, "`max_bins` would have no effect"),
        ({"variables": {"home": {"cuts": [30]}}}, "holds categories"),
        ({"variables": {"home": {"trend": "ascending"}}}, "has no order"),
        ({"variables": {"home": {"order": [], "categorical": True}}}, "`categorical` would"),
        ({"variables": {"age": {"binner": "equal-width", "min_gap": 1}}}, "`min_gap` would"),
        ({"binner": "equal-width", "min_share": 0.1}, "`min_share` would have no effect"),
        ({"binner_options": {"criterion": "gini"}}, "no dp option 'criterion'"),
        ({"selection": ["age"]}, "selection as a dict"),
        ({"pdo": 30, "selection": {"pdo": 40}}, "'pdo' once"),
        ({"selection": {"force_in": ["income"]}}, "no column 'income'"),
    ],
)
def test_an_argument_that_would_be_ignored_is_refused(given, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.ScorecardClassifier(**given).fit(X, Y)


@pytest.mark.parametrize(
    "given",
    [
        {"binner": "best-ks"},
        {"max_bins": 3},
        {"min_events": 9},
        {"trend": "none"},
        {"special": 0},
        {"special": np.array([-1, -2])},
        {"variables": {"age": {"max_bins": 2}}},
    ],
)
def test_a_project_leaves_no_choice_of_bins(given):
    project = sd.WoeEncoder().fit(X, Y).project_
    with pytest.raises(sd.ScoreDeskError, match=f"`{next(iter(given))}` would have no effect"):
        sd.WoeEncoder(project=project, **given).fit(X, Y)


def test_a_table_without_columns_is_refused():
    with pytest.raises(sd.ScoreDeskError, match="X is empty"):
        sd.WoeEncoder().fit(X[[]], Y)


def test_a_fit_that_fails_leaves_no_model():
    card = sd.ScorecardClassifier().fit(X, Y)
    with pytest.raises(sd.ScoreDeskError):
        card.set_params(pdo=-1).fit(X, 1 - Y)
    with pytest.raises(NotFittedError):
        card.predict(X)


def test_unseen_values_are_neutral_and_reported():
    new = X.head(3).assign(home=["boat", "boat", "rent"], age=[30, 30, np.nan])
    encoder, card = (estimator().fit(X, Y) for estimator in BOTH)
    for call in (encoder.transform, card.points, card.predict_proba, card.decision_function):
        with pytest.warns(UserWarning, match="'age': 1 row|'home': 2 rows") as caught:
            call(new)
        assert len(caught) == 2
    assert encoder.transform(new)[[0, 1, 2], [2, 2, 0]].tolist() == [0, 0, 0]


def test_numbers_in_another_unit_are_refused_unless_they_are_meant():
    huge, oldest = X.assign(age=X.age * 120), X.assign(age=79)
    card, meant = sd.ScorecardClassifier().fit(X, Y), {"face_value_columns": ["age"]}
    with pytest.raises(sd.ScoreDeskError, match="another unit"):
        card.points(huge)
    told = sd.ScorecardClassifier(**meant).fit(X, Y)
    assert told.points(huge).tolist() == card.points(oldest).tolist()
    with pytest.raises(sd.ScoreDeskError, match="another unit"):
        sd.WoeEncoder(project=card.project_).fit(huge, Y)
    encoder = sd.WoeEncoder(project=card.project_, **meant).fit(huge, Y)
    assert encoder.bins_["age"].table["count"].iloc[-1] == len(X)
    with pytest.raises(sd.ScoreDeskError, match="would have no effect"):
        sd.WoeEncoder(**meant).fit(X, Y)


@pytest.mark.parametrize("y", [Y, Y == 1, Y.map({1: "bad", 0: "good"}), Y.rename("age"), Y * 1.0])
def test_the_saved_project_has_the_same_scores_and_fits_the_same_again(y, tmp_path):
    x = X.rename(columns={"debt": "weight"}).set_axis([7, 7, 40] * 1000)
    card = sd.ScorecardClassifier(pdo=40, variables={"age": {"cuts": [25, 40]}})
    card.fit(x, y, sample_weight=np.arange(3000) % 3 + 0.5)
    card.project_.save(tmp_path / "card.scoredesk")
    opened, new = sd.open_project(tmp_path / "card.scoredesk"), x.head(300)
    assert not opened.out_of_date
    for project in (opened, opened.fit()):
        assert project.score(new).score.tolist() == card.points(new).tolist()
    assert expit(card.decision_function(new)) == pytest.approx(card.predict_proba(new)[:, 1])


def test_a_project_object_gives_its_bins_and_its_way_of_reading_cells(tmp_path):
    written = X.assign(bad=Y, debt=X.debt.map("{:.1%}".format).where(X.debt.notna()))
    written.to_csv(tmp_path / "loans.csv", index=False)
    project = sd.new_project(tmp_path / "loans.csv", "bad", split="100").set_cuts("age", [33])
    project = project.fit(pdo=30)
    card = clone(sd.ScorecardClassifier(project=project)).fit(written, Y)
    assert card.bins_["age"].cuts == [33]
    assert card.points(written).tolist() == project.score(written).score.tolist()
    with pytest.raises(sd.ScoreDeskError, match="forces in 'noise', which X lacks"):
        sd.ScorecardClassifier(project=project.force_in("noise")).fit(X[["age"]], Y)


def test_a_pickle_holds_no_training_rows(tmp_path):
    x = X.assign(income=np.random.default_rng(0).random(len(X)))
    first = sd.ScorecardClassifier().fit(x, Y)
    card = sd.ScorecardClassifier(project=first.project_).fit(x, Y)
    stored = pickle.dumps(card)
    assert x.income.to_numpy()[:4].tobytes() not in stored
    assert len(card.project_._dataset.frame) == len(x)
    loaded = pickle.loads(stored)
    assert loaded.points(x).tolist() == card.points(x).tolist()
    loaded.project_.export(tmp_path / "card.sql")
    assert "score" in (tmp_path / "card.sql").read_text()


def test_the_callers_table_is_left_alone_and_may_change_afterwards():
    x = X.copy()
    encoder = sd.WoeEncoder().fit(x, Y)
    pd.testing.assert_frame_equal(x, X)
    x.loc[:, "age"] = 0
    assert encoder.project_.rebin("age").bins["age"].cuts == encoder.bins_["age"].cuts


def test_an_arrow_table_gives_the_same_woe():
    table = pa.Table.from_pandas(X)
    expected = sd.WoeEncoder().fit_transform(X, Y)
    assert sd.WoeEncoder().fit_transform(table, Y).tolist() == expected.tolist()
