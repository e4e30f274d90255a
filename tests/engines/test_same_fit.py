"""A fit that starts on a sample ends where a fit on all the rows does."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.jobs.evaluate import cross_validate
from scoredesk.model.all_rows import nudge_for
from scoredesk.model.predict import predict
from scoredesk.plugin_host.registry import installed
from scoredesk.project.fitted_model import Status
from tests.engines.accounts import accounts, pair

pytestmark = pytest.mark.filterwarnings("ignore:The model is fitted on")


@pytest.mark.parametrize(
    "set_up",
    [
        {},
        {"weight": "weight"},
        {"target": "loss"},
        {"target": "loss", "weight": "weight"},
        {"target": "share"},
        {"group": "account_id"},
    ],
    ids=str,
)
def test_coefficients_are_those_of_all_the_training_rows(tmp_path, set_up):
    frame = accounts()
    if set_up.get("target") == "share":
        frame["share"] = (frame["loss"] / 150).clip(0, 1)
    whole, engine = (one.fit().project.model for one in pair(frame, tmp_path, **set_up))
    assert (engine.names, engine.rows, engine.fractional) == (
        whole.names,
        whole.rows,
        whole.fractional,
    )
    for ours, theirs in zip(
        *([*one.intercepts, *(term.estimate for term in one.terms)] for one in (engine, whole)),
        strict=True,
    ):
        assert ours.value == pytest.approx(theirs.value, abs=0.03 * theirs.error)
        assert ours.error == pytest.approx(theirs.error, rel=0.15)
    assert (engine.deviance, engine.null_deviance) == pytest.approx(
        (whole.deviance, whole.null_deviance), rel=1e-4
    )


def test_the_card_is_the_maximum_that_statsmodels_finds(tmp_path):
    frame = accounts()
    whole, engine = pair(frame, tmp_path)
    model = engine.fit().project.model
    rows = frame.iloc[whole._dataset.assignment(whole.project).rows(Sample.TRAINING)]
    woe = np.column_stack([np.take(term.encoding, term.assign(rows)) for term in model.terms])
    best = sm.Logit(rows["bad"], sm.add_constant(woe)).fit(disp=False)
    np.testing.assert_allclose(predict(model, rows), best.predict(), atol=5e-4)
    assert np.abs(engine.fit().score(frame)["score"] - whole.fit().score(frame)["score"]).max() <= 1


def test_a_variable_that_only_the_sample_favours_is_taken_out(tmp_path):
    frame = accounts()
    sampled = pair(frame, tmp_path)[1]._dataset.frame["account_id"]
    random = np.random.default_rng(1)
    # It echoes the bureau score everywhere, but the outcome too in the sample.
    luck = frame["bad"].fillna(0) * np.where(frame["account_id"].isin(sampled), -25, 4)
    frame["echo"] = (frame["bureau"].clip(400) + luck + random.normal(0, 70, len(frame))).round()
    (tmp_path / "again").mkdir()
    model = pair(frame, tmp_path / "again")[1].fit().project.model
    verdict = next(one for one in model.selection_results if one.name == "echo")
    assert "echo" not in model.names
    assert verdict.status in (Status.INSIGNIFICANT, Status.WRONG_SIGN)
    assert len(model.correlation) == len(model.terms)


def test_a_joint_card_is_calibrated_on_all_the_rows_and_nearly_as_strong(tmp_path):
    frame, later = accounts(), accounts(seed=1).dropna(subset="bad")
    whole, engine = (one.fit(method="joint") for one in pair(frame, tmp_path))
    rows = frame.iloc[whole._dataset.assignment(whole.project).rows(Sample.TRAINING)]
    model = engine.project.model
    assert predict(model, rows).mean() == pytest.approx(rows["bad"].mean(), abs=1e-4)
    assert all(term.tally.count.sum() == len(rows) for term in model.terms)
    theirs, ours = (
        roc_auc_score(later["bad"], predict(one.project.model, later)) for one in (whole, engine)
    )
    assert ours > theirs - 0.005


def rare_outcome(rows, seed):
    """A sample of 4,000 rows has about 60 events in training, too few to show the `weak` ones."""
    random = np.random.default_rng(seed)
    names = ["strong", "weak_1", "weak_2", "weak_3"]
    frame = pd.DataFrame(random.normal(size=(rows, 4)).round(1), columns=names)
    frame["code"] = [f"P{n}" for n in random.integers(0, 1500, rows)]
    risk = -4.4 + frame[names] @ [0.8, 0.2, -0.2, 0.2]
    risk += 0.5 * np.sin(frame["code"].str[1:].astype(int))
    bad = risk + random.logistic(size=rows) > 0
    return frame.assign(account_id=np.arange(rows), bad=bad.astype(int))


@pytest.mark.parametrize("ignored", [["code"], []])
def test_a_joint_search_finds_what_the_sample_is_too_small_to_show(tmp_path, ignored):
    frame, later = rare_outcome(120_000, 0), rare_outcome(120_000, 1)
    whole, engine = (one.fit(method="joint") for one in pair(frame, tmp_path, ignore=ignored))
    theirs, ours = (
        roc_auc_score(later["bad"], predict(one.project.model, later)) for one in (whole, engine)
    )
    assert {*engine.project.model.names} >= {"strong", "weak_1", "weak_2", "weak_3"}
    assert ours > theirs - 0.005


def test_a_column_that_no_row_at_hand_has_sways_no_other():
    curvature = np.array([[2.0, 0.0, 1.0], [0.0, 0.0, 0.0], [1.0, 0.0, 2.0]])
    assert nudge_for(np.array([3.0, 5.0, 3.0]), curvature) == pytest.approx([1, 0, 1])


def test_a_larger_sample_keeps_the_work_and_the_seal(tmp_path):
    whole, engine = (one.set_cuts("age", [40]).fit() for one in pair(accounts(), tmp_path))
    larger = engine.recount(sample_rows=12_000)
    assert len(larger._dataset.frame) == pytest.approx(12_000, rel=0.1)
    assert larger.project.variables == engine.project.variables
    assert not larger.out_of_date
    every = engine.recount(sample_rows=30_000).fit()
    assert every.project.broken_seal is None
    assert larger.recount().project.broken_seal is None
    assert every.coefficients.std_error.tolist() == pytest.approx(
        whole.coefficients.std_error.tolist()
    )
    with pytest.raises(ScoreDeskError, match="Only a table that an engine counts"):
        whole.recount(tmp_path / "accounts", sample_rows=2000)


def test_classes_and_cross_validation_say_that_they_use_the_sample(tmp_path):
    engine = pair(accounts(), tmp_path, "state")[1].fit()
    words = engine._dataset.which_rows(engine.project)
    assert f"fitted on {words}" in engine.project.model.notices[0]
    case = cross_validate(engine.project, engine._dataset, installed(), 2)
    assert words in case.notes[0]
    assert len(case.predictions.predicted) < len(engine._dataset.frame)
