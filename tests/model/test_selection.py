"""Screening and stepwise selection."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Split, SplitBy
from scoredesk.model import stepwise
from scoredesk.model.chance import freedom
from scoredesk.model.screening import screen
from scoredesk.project.fitted_model import Status
from tests.modelling import binned, by_hand, encoded, fit, fitted, loans, verdict


def test_separation_by_many_variables_together_is_named():
    random = np.random.default_rng(0)
    bad = np.arange(600) % 2
    x = (random.normal(size=(600, 120)) + 0.7 * bad[:, np.newaxis]).round(1)
    model = fitted(pd.DataFrame(x).add_prefix("x").assign(bad=bad)).model
    assert 10 < len(model.terms) <= 50
    assert Status.SEPARATES in {one.status for one in model.selection_results}
    assert max(abs(term.estimate.value) for term in model.terms) < 100


def tangled(rows=4000, seed=0):
    """Twelve variables that share three causes."""
    random = np.random.default_rng(seed)
    causes = random.normal(size=(rows, 3))
    x = causes @ random.normal(size=(3, 12)) + random.normal(size=(rows, 12))
    frame = pd.DataFrame(x.round(1)).add_prefix("x")
    return frame.assign(bad=(causes.sum(axis=1) + random.logistic(size=rows) > 1.5).astype(int))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("small_work", [np.inf, 0], ids=["one by one", "several at once"])
def test_statsmodels_finds_no_move_left(monkeypatch, seed, small_work):
    monkeypatch.setattr(stepwise, "_SMALL_WORK", small_work)
    frame = tangled(seed=seed)
    project, dataset = binned(frame)
    model = fit(project, dataset, min_strength=0, max_chance=1, max_correlation=1, stay=0.05).model
    x, family = encoded(model, frame), sm.families.Binomial()
    peer = sm.GLM(frame.bad, x, family).fit(tol=1e-12)
    assert len(model.terms) > 2
    assert (peer.params.iloc[1:] < 0).all()
    assert (peer.pvalues.iloc[1:] <= 0.05).all()
    for left_out in (one for one in model.selection_results if not one.kept):
        binning = project.variables[left_out.name].binning
        woe = binning.tally.woe[binning.bins.assign(dataset.predictor(project, left_out.name))]
        p_value = float(np.squeeze(peer.score_test(exog_extra=woe[:, None])[1]))
        larger = sm.GLM(frame.bad, x.assign(new=woe), family)
        if left_out.status is Status.WRONG_SIGN:
            assert larger.fit().params["new"] > 0
        elif left_out.reason.startswith("It was tried"):
            assert larger.fit(tol=1e-12).pvalues.iloc[1:].max() > 0.05
        elif left_out.reason == stepwise._OVERFITTED:
            assert abs(woe @ (frame.bad - peer.fittedvalues)) < freedom(binning)
        elif left_out.status is not Status.CONSTANT:
            assert p_value > 0.05
            assert f"p = {p_value:.3f}" in left_out.reason


def suppressed():
    """`echo` looks risky only because it follows `main`; beside it, it is safer."""
    random = np.random.default_rng(0)
    main = random.integers(0, 2, 6000)
    echo = np.where(random.random(6000) < 0.8, main, 1 - main)
    bad = random.logistic(size=6000) < -1.5 + 2.5 * main - 0.7 * echo
    return pd.DataFrame({"main": main, "echo": echo, "bad": bad.astype(int)})


def test_a_wrong_sign_is_never_selected_and_is_flagged_if_forced():
    project, dataset = binned(suppressed())
    automatic = fit(project, dataset, entry=1, stay=1)
    assert automatic.model.names == ["main"]
    assert verdict(automatic, "echo").status is Status.WRONG_SIGN
    assert "Beside 'main'" in verdict(automatic, "echo").reason
    forced = fit(project, dataset, force_in="echo").model
    assert {term.name: term.wrong_sign for term in forced.terms} == {"echo": True, "main": False}
    assert forced.notices[0].startswith("Wrong sign: 'echo'")


def test_a_variable_leaves_once_others_do_its_work():
    random = np.random.default_rng(0)
    a, b = random.integers(0, 2, (2, 8000))
    both = np.where(random.random(8000) < 0.9, a + b, random.integers(0, 3, 8000))
    bad = (random.logistic(size=8000) < -2 + a + b).astype(int)
    model = fitted(pd.DataFrame({"a": a, "b": b, "both": both, "bad": bad})).model
    assert [step.entered for step in model.steps if step.name == "both"] == [True, False]
    assert sorted(model.names) == ["a", "b"]


def test_each_limit_gives_its_reason():
    frame = loans()
    frame["months"] = frame.age * 12 + np.arange(3000) % 60
    frame["sparse"] = frame.bad.where(np.arange(3000) % 25 == 0) + np.arange(3000) % 2
    project, dataset = binned(frame)
    project = by_hand(project, dataset, "noise", cuts=())
    project = fit(project, dataset, force_out="debt", force_in="age", max_variables=1)
    assert {one.name: one.status for one in project.model.selection_results} == {
        "age": Status.FORCED,
        "debt": Status.EXCLUDED,
        "home": Status.NO_ROOM,
        "months": Status.CORRELATED,
        "noise": Status.CONSTANT,
        "sparse": Status.MISSING,
    }
    assert "with 'age'" in verdict(project, "months").reason
    assert verdict(project, "sparse").missing == 0.96
    weak = fit(*binned(frame), min_strength=0.3)
    assert verdict(weak, "home").status is Status.WEAK


def test_a_variable_that_drifts_within_the_training_period_is_flagged_or_dropped():
    frame = loans().assign(day=pd.date_range("2015-01-01", periods=3000))
    frame.loc[:1199, "debt"] = np.nan
    work = binned(frame, split=Split(SplitBy.DATE, column="day", test_from="2022-01-01"))
    assert fit(*work).model.notices[0].startswith("Drift: the PSI of 'debt' is")
    project = fit(*work, max_psi=0.25)
    assert verdict(project, "debt").status is Status.UNSTABLE
    assert verdict(project, "age").psi < 0.05
    assert project.model.psi_between == "the training rows before 2018-07-02 and the rest, by day"


def test_stability_falls_back_on_the_validation_sample_but_never_the_test_sample():
    assert verdict(fitted(loans(), split=Split()), "age").psi is None
    assert 0 < verdict(fitted(loans(), split=Split(validation=0.2)), "age").psi < 0.1


def test_a_copy_is_named_as_collinear_even_if_forced():
    frame = loans().assign(copy=lambda rows: rows.age * 2)
    project = fit(*binned(frame), force_in=["age", "copy"])
    assert verdict(project, "copy").status is Status.COLLINEAR
    assert "'copy' is forced in, but cannot be used. It repeats 'age'" in project.model.notices[0]


@pytest.mark.parametrize("share", [1, 0.3, 0.015])
@pytest.mark.parametrize("small_work", [np.inf, 0])
def test_separation_is_named(monkeypatch, share, small_work):
    monkeypatch.setattr(stepwise, "_SMALL_WORK", small_work)
    frame = loans()
    frame["recovered"] = frame.bad * (np.random.default_rng(1).random(3000) < share)
    project, dataset = binned(frame)
    project = by_hand(project, dataset, "recovered", cuts=(1.0,))
    automatic = fit(project, dataset)
    # With too few rows to be a plain leak, it is still refused.
    assert verdict(automatic, "recovered").status is (
        Status.LEAK if share > 0.2 else Status.SEPARATES
    )
    assert sorted(automatic.model.names) == ["age", "debt", "home"]
    for choice in [{"force_in": "recovered"}, {"allow_separation": True}][
        : 1 if share > 0.2 else 2
    ]:
        kept = fit(project, dataset, **choice).model
        assert kept.notices[0].startswith("Separation: 'recovered' can tell")
        assert -10 < kept.terms[kept.names.index("recovered")].estimate.value < 0


def test_leakage_is_flagged_in_real_data(shared_data):
    frame = pd.read_csv(shared_data / "lendingclub_lgd_derived.csv")
    leaks = {one.name for one in screen(*binned(frame, "lgd")).selection_results if one.leak}
    assert leaks == {"recoveries", "collection_recovery_fee"}
    honest = pd.read_csv(shared_data / "hmeq.csv")
    assert not any(one.leak for one in screen(*binned(honest, "Default")).selection_results)


def test_the_correlation_is_that_of_the_woe():
    frame = tangled()
    model = fitted(frame).model
    expected = encoded(model, frame)[model.names].corr().to_numpy()
    assert np.array(model.correlation) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"force_in": "agee"}, "Did you mean 'age'"),
        ({"force_in": "bad"}, "not a predictor"),
        ({"force_in": "age", "force_out": "age"}, "both in and out"),
        ({"entry": 5}, "p-value to enter must be a number from 0 to 1"),
        ({"pdo": float("nan")}, "double the odds"),
        ({"pdoo": 20}, "Did you mean 'pdo'"),
    ],
)
def test_bad_choices_are_named(choice, message):
    with pytest.raises(ScoreDeskError, match=message):
        fit(*binned(loans(300)), **choice)
