import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline

import scoredesk as sd
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X = loans(1200)
Y = X.pop("bad")
WHOLE = np.random.default_rng(1).integers(0, 5, len(X))
FRACTIONS = np.where(Y == 1, 0.3, 1.0) * np.random.default_rng(2).uniform(1, 3, len(X))
FOLDS = list(StratifiedKFold(2).split(X, Y))


@pytest.fixture(params=[False, True], ids=["plain", "routed"])
def routed(request):
    with sklearn.config_context(enable_metadata_routing=request.param):
        yield request.param


def asking(estimator, routed):
    return estimator.set_fit_request(sample_weight=True) if routed else estimator


def points(*, weight_kind=None, **weights):
    return sd.ScorecardClassifier(weight_kind=weight_kind).fit(X, Y, **weights).points(X).tolist()


def card_of(rows, **parameters):
    card = sd.ScorecardClassifier(**parameters)
    return card.fit(X.iloc[rows], Y.iloc[rows], weights=FRACTIONS[rows])


def test_whole_sample_weights_are_repeated_rows_and_say_so():
    rows = np.repeat(np.arange(len(X)), WHOLE)
    repeated = sd.ScorecardClassifier().fit(X.iloc[rows], Y.iloc[rows]).points(X).tolist()
    with pytest.warns(UserWarning, match="counts as 7 observations"):
        assert points(sample_weight=WHOLE) == repeated
    with warnings.catch_warnings(action="error"):
        sd.WoeEncoder(weight_kind="counts").fit(X, Y, sample_weight=WHOLE)
    assert points(weights=WHOLE, weight_kind="counts") == repeated != points(weights=WHOLE)


def test_the_scale_of_sampling_weights_does_not_matter():
    assert points(sample_weight=FRACTIONS * 1000) == points(weights=FRACTIONS) != points()
    assert points(sample_weight=WHOLE * 8, weight_kind="sampling") == points(weights=WHOLE)


def test_weights_that_undo_an_undersampling_add_no_evidence():
    weights = np.where(Y == 1, 1, 20)
    assert points(sample_weight=weights) == points(weights=weights / 7)


def test_a_project_says_what_kind_its_weights_are():
    for kind in ("sampling", "counts"):
        project = sd.WoeEncoder(weight_kind=kind).fit(X, Y, weights=WHOLE).project_
        assert sd.WoeEncoder(project=project).fit(X, Y, sample_weight=WHOLE).weight_kind_ == kind
        assert sd.WoeEncoder(project=project).fit(X, Y).weight_kind_ is None


@pytest.mark.parametrize(
    ("kind", "given", "cause"),
    [
        (None, {"weights": WHOLE, "sample_weight": WHOLE}, "not both"),
        (None, {"sample_weight": WHOLE[1:]}, "1,200 rows"),
        (None, {"sample_weight": -WHOLE}, "negative"),
        (None, {"sample_weight": WHOLE * 10**6}, 'weight_kind="sampling"'),
        (None, {"sample_weight": Y}, "Only one class"),
        ("counts", {"sample_weight": FRACTIONS}, "whole numbers"),
        ("counts", {}, "there are none"),
        ("count", {"weights": WHOLE}, "Did you mean 'counts'"),
    ],
)
def test_weights_that_make_no_sense_are_refused(kind, given, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.WoeEncoder(weight_kind=kind).fit(X, Y, **given)


def test_weights_go_by_position_whatever_their_index():
    weights = pd.Series(FRACTIONS, index=X.index[::-1])
    assert points(sample_weight=weights) == points(weights=FRACTIONS)


def test_a_search_weights_each_fold(routed):
    scorer = make_scorer(roc_auc_score, response_method="decision_function")
    if routed:
        scorer.set_score_request(sample_weight=True)
    card = asking(sd.ScorecardClassifier(), routed)
    search = GridSearchCV(card, {"max_bins": [2, 5]}, scoring=scorer, cv=FOLDS, error_score="raise")
    search.fit(X, Y, sample_weight=FRACTIONS)
    train, test = FOLDS[0]
    risk = -card_of(train, max_bins=2).points(X.iloc[test])
    expected = roc_auc_score(Y.iloc[test], risk, sample_weight=FRACTIONS[test])
    assert search.cv_results_["split0_test_score"][0] == pytest.approx(expected)
    best = card_of(np.arange(len(X)), **search.best_params_)
    assert search.best_estimator_.points(X).tolist() == best.points(X).tolist()


def test_calibration_weights_the_card_too(routed):
    calibrated = CalibratedClassifierCV(asking(sd.ScorecardClassifier(), routed), cv=FOLDS)
    calibrated.fit(X, Y, sample_weight=FRACTIONS)
    inner = calibrated.calibrated_classifiers_[0].estimator
    assert inner.points(X).tolist() == card_of(FOLDS[0][0]).points(X).tolist()
    predicted = np.average(calibrated.predict_proba(X)[:, 1], weights=FRACTIONS)
    assert predicted == pytest.approx(np.average(Y, weights=FRACTIONS), abs=0.01)


def test_a_pipeline_weights_the_encoder(routed):
    pipeline = make_pipeline(asking(sd.WoeEncoder(), routed), asking(LogisticRegression(), routed))
    pipeline.fit(X, Y, **{"sample_weight" if routed else "woeencoder__sample_weight": FRACTIONS})
    expected = sd.bin_variable(X.age, Y, FRACTIONS).woe(X.age)
    assert pipeline[0].transform(X)[:, 0] == pytest.approx(expected)
