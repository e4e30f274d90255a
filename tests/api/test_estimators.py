import doctest
import pickle
import shutil

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import scoredesk as sd
from scoredesk.api import estimators
from scoredesk.model.choices import with_choices
from scoredesk.model.fit import fit_model
from tests.modelling import binned, by_hand, loans, save_project

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@parametrize_with_checks([sd.WoeEncoder(), sd.ScorecardClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_examples_run():
    for module in (estimators.classifier, estimators.encoder):
        assert doctest.testmod(module) == (0, 2)


def test_the_encoder_gives_the_woe_of_bin_variable_under_the_same_names():
    x = loans().set_axis([7, 7, 40] * 1000)
    y, weights = x.pop("bad"), np.arange(3000) % 3 + 1
    encoder = sd.WoeEncoder(max_bins=4).set_output(transform="pandas")
    woe = encoder.fit_transform(x, y, weights=weights)
    assert woe.index.equals(x.index)
    for name in x:
        expected = sd.bin_variable(x[name], y, weights, max_bins=4).woe(x[name])
        assert woe[name].tolist() == expected.tolist()


def test_both_cross_validate_on_mixed_columns_with_blanks():
    x = loans()
    y = x.pop("bad")
    for model in (make_pipeline(sd.WoeEncoder(), LogisticRegression()), sd.ScorecardClassifier()):
        assert cross_val_score(model, x, y, cv=3, scoring="roc_auc").min() > 0.7


def test_bad_is_the_event_though_it_sorts_first():
    x = loans()
    y = x.pop("bad")
    named = sd.ScorecardClassifier().fit(x, y.map({1: "bad", 0: "good"}))
    plain = pickle.loads(pickle.dumps(sd.ScorecardClassifier().fit(x, y)))
    assert named.event_ == "bad"
    assert named.points(x).tolist() == plain.points(x).tolist()
    assert named.predict_proba(x)[:, 0].tolist() == plain.predict_proba(x)[:, 1].tolist()


def test_a_target_named_good_gives_the_same_card():
    x = loans()
    y = x.pop("bad")
    named = sd.ScorecardClassifier().fit(x, (1 - y).rename("good"))
    assert named.event_ == 0
    assert named.points(x).tolist() == sd.ScorecardClassifier().fit(x, y).points(x).tolist()


def test_bins_come_from_a_saved_project(tmp_path):
    frame, path = loans(), tmp_path / "p.scoredesk"
    project, dataset = binned(frame)
    project = by_hand(project, dataset, "age", cuts=(33.0, 61.0))
    save_project(fit_model(with_choices(project, pdo=40, force_out="noise"), dataset), path)
    other = loans(500, 1)
    encoder = sd.WoeEncoder(project=path).fit(other, other.bad)
    assert encoder.get_feature_names_out().tolist() == ["age", "debt", "home"]
    assert encoder.bins_["age"].cuts == [33, 61]
    assert encoder.bins_["age"].table["count"].sum() == 500
    classifier = sd.ScorecardClassifier(project=path).fit(frame, frame.bad)
    assert classifier.points(other).tolist() == sd.open_project(path).score(other).score.tolist()


def test_the_manual(tmp_path, monkeypatch, sample_path, doc_examples):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_path, tmp_path)
    names = {}
    for example in doc_examples("scikit-learn.md"):
        exec(example, names)
    best, x = names["search"].best_estimator_, names["X"]
    assert best.weight_kind_ == "sampling"
    assert sd.open_project("card.scoredesk").score(x).score.tolist() == best.points(x).tolist()
    assert names["encoder"].bins_["age_in_years"].cuts == [25, 40]
    assert (tmp_path / "age.svg").exists()
