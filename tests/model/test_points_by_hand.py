"""Points fixed by hand, a score range, and a scale on which higher is riskier."""

import runpy

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.model.card import current_card
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FRAME = loans(4000)


@pytest.fixture(scope="module")
def woe():
    return sd.new_project(FRAME, "bad", split="100").fit()


@pytest.fixture(scope="module", params=["woe", "joint"])
def project(request, woe):
    return woe.fit(method=request.param)


def points(project, name):
    return project.card.query("variable == @name")["points"].tolist()


def gini(project):
    return 2 * roc_auc_score(FRAME["bad"], project.score(FRAME)["probability"]) - 1


def test_fixed_points_read_as_typed_and_the_card_stays_calibrated(project):
    before = points(project, "age")
    with pytest.warns(UserWarning, match="fixed by hand in 'age'. That costs"):
        fixed = project.fix_points("age", 0, before[0] + 45, reason="Policy")
    after = points(fixed, "age")
    assert after[0] == before[0] + 45
    assert np.abs(np.subtract(after, before)[1:]).max() <= 1
    assert fixed.score(FRAME)["probability"].mean() == pytest.approx(FRAME["bad"].mean(), abs=0.004)
    assert fixed.fixing_cost == pytest.approx(gini(project) - gini(fixed))
    assert fixed.fixing_cost > 0.02
    assert fixed.changes.iloc[-1][["variable", "reason"]].tolist() == ["age", "Policy"]
    assert points(fixed.free_points("age"), "age") == before


@pytest.mark.parametrize("index", [0, 1])
def test_the_refit_does_not_undo_what_was_fixed(project, index):
    halves = project.set_cuts("age", [45]).fit()
    fixed = halves.fix_points("age", index, points(halves, "age")[index] - 15)
    moved = fixed.score(FRAME)["score"] - halves.score(FRAME)["score"]
    inside = (FRAME["age"] >= 45) == index
    assert moved[inside].mean() - moved[~inside].mean() == pytest.approx(-15, abs=1.5)


def test_the_rest_is_the_regression_with_an_offset(woe):
    fixed = woe.fix_points("debt", "(missing)", points(woe, "debt")[-1] - 20)
    model, table = fixed.project.model, woe.woe(FRAME, fixed.project.model.names)
    blank = FRAME["debt"].isna()
    offset = woe.coefficients["coefficient"]["debt"] * table.pop("debt") + blank * np.log(2)
    plain = sm.GLM(
        FRAME["bad"], sm.add_constant(table), sm.families.Binomial(), offset=offset
    ).fit()
    others = fixed.coefficients.drop("debt")
    assert others["coefficient"].to_numpy() == pytest.approx(plain.params, abs=1e-6)
    assert others["std_error"].to_numpy() == pytest.approx(plain.bse, rel=1e-4)
    assert model.names == woe.project.model.names


def test_fixed_points_outlast_edits_refits_and_saving(tmp_path, project):
    wanted = points(project, "age")[-2] - 9
    fixed = project.fix_points("age", len(points(project, "age")) - 2, wanted)
    cuts = fixed.bins["age"].cuts
    edited = fixed.set_cuts("age", [*cuts[1:-1], cuts[-1] + 1]).force_out("home").fit()
    edited.save(tmp_path / "p.scoredesk")
    assert points(sd.open_project(tmp_path / "p.scoredesk"), "age")[-2] == wanted
    assert "age" in edited.fit(max_variables=1, force_in=["debt"]).project.model.names


def test_on_another_scale_fixed_points_move_like_the_rest(woe):
    fixed = woe.fix_points("age", 0, points(woe, "age")[0] + 30)
    doubled = fixed.set_scaling(pdo=40)
    assert not doubled.out_of_date
    assert np.diff(points(doubled, "age")) == pytest.approx(
        2 * np.diff(points(fixed, "age")), abs=2
    )
    pd.testing.assert_frame_equal(doubled.set_scaling(pdo=20).card, fixed.card)


def test_points_that_cannot_be_fixed(woe):
    for arguments, cause in (
        (("noise", 0, 100), "not on the card"),
        (("age", 0, 170.5), "whole numbers"),
        (("age", 0, 6000), "too far"),
    ):
        with pytest.raises(sd.ScoreDeskError, match=cause):
            woe.fix_points(*arguments)


def test_one_variable_must_stay_free(project):
    with pytest.raises(sd.ScoreDeskError, match="every variable"):
        project.fit(max_variables=1).fix_points("age", 0, 500)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(-200, 400), st.integers(30, 900), st.integers(0, 2), st.booleans())
def test_a_range_is_reached_and_never_passed(woe, low, width, decimals, riskier):
    scaled = woe.set_scaling(
        score_range=(low, low + width), decimals=decimals, higher_is_riskier=riskier
    )
    by_variable = scaled.card.groupby("variable")["points"]
    ends = by_variable.min().sum(), by_variable.max().sum()
    assert ends == pytest.approx((low, low + width))


def test_a_refit_keeps_the_range_and_the_applicants_approved(project):
    scaled = project.set_scaling(score_range=(300, 850)).set_cutoff(600)
    fixed = scaled.force_out("home").fit().fix_points("debt", 0, 400)
    assert current_card(fixed.project).range == (300, 850)
    assert points(fixed, "debt")[0] == 400
    odds = [current_card(p.project).probability(p.project.policy.cutoff) for p in (scaled, fixed)]
    assert odds[0] == pytest.approx(odds[1], abs=0.004)
    assert fixed.set_scaling(pdo=20).project.scaling.score_range is None


def test_a_riskier_scale_makes_the_same_decisions(tmp_path, woe):
    safer = woe.set_scaling(decimals=3).set_cutoff(530)
    riskier = safer.set_scaling(higher_is_riskier=True)
    one, other = (p.score(FRAME, decision=True, reasons=2) for p in (safer, riskier))
    assert (one["score"] + other["score"]).to_numpy() == pytest.approx(1200, abs=0.005)
    assert other["probability"].to_numpy() == pytest.approx(one["probability"], abs=1e-4)
    columns = ["decision", "reason_1", "reason_2"]
    pd.testing.assert_frame_equal(one[columns], other[columns])
    for cutoff in (None, 540):
        ours, theirs = safer.set_cutoff(cutoff), riskier.set_cutoff(cutoff and 1200 - cutoff)
        found = [p.evaluate()["Training"].metrics for p in (ours, theirs)]
        assert found[0]["recall"] == found[1]["recall"]
        assert found[0]["cutoff"] + found[1]["cutoff"] == pytest.approx(1200, abs=0.005)
    rates = [p.cutoffs()["approval_rate"].to_numpy() for p in (safer, riskier)]
    assert rates[0] == pytest.approx(rates[1])

    riskier.export(tmp_path / "card.py")
    riskier.export(tmp_path / "card.pmml")
    module, rows = runpy.run_path(str(tmp_path / "card.py")), FRAME.head(40).to_dict("records")
    assert list(map(module["probability"], rows)) == pytest.approx(other["probability"][:40])
    reasons = [module["reasons"](row)[0] for row in rows if module["reasons"](row)]
    assert reasons == other["reason_1"][:40].dropna().tolist()


def test_the_command_line_and_the_report(tmp_path, woe):
    path = str(tmp_path / "p.scoredesk")
    woe.save(path)
    flags = ["--score-range", "300-850", "--fix-points", "debt", "(missing)", "180"]
    assert main(["fit", path, *flags, "--reason", "Thin file"]) == 0
    saved = sd.open_project(path)
    assert (points(saved, "debt")[-1], current_card(saved.project).range) == (180, (300, 850))
    saved.export(tmp_path / "report.html")
    assert "debt, (missing): 180 points. Thin file" in (tmp_path / "report.html").read_text()
