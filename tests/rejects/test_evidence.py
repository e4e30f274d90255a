"""Inferred outcomes are no evidence, and nothing that is held out reaches them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import chi2_contingency
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from scoredesk.binning.evidence import certainty
from scoredesk.core.samples import Sample, draw_folds
from scoredesk.evaluation.cross_validation import cross_validate
from scoredesk.plugin_host.registry import installed
from scoredesk.sdk import Statistic
from tests.rejects.applicants import (
    ACCEPTS,
    REJECTS,
    accepts_only,
    applicants,
    inferred,
    notices,
    one_file,
    quietly,
    rows_of,
    two_files,
)


def binning(project, name):
    return project.project.variables[name].binning


def test_what_only_decided_the_rejection_is_not_selected():
    everyone = applicants(seed=3)
    everyone["accepted"] = everyone["whim"] + np.random.default_rng(0).normal(size=6000) / 2 > -0.3
    accepts, rejects = two_files(everyone)
    project = inferred(sd.new_project(accepts, "bad", split="100"), rejects, factor=6)
    assert binning(project, "whim").tally.strength > 0.2
    assert "whim" not in project.project.model.names


def test_rejects_bring_no_variable_onto_a_joint_card():
    """This one follows the bureau score and decides the rejection, but tells nothing more."""
    for seed in range(4):
        everyone = applicants(seed=seed)
        everyone["whim"] += (everyone["bureau"] - 680) / 50
        everyone["accepted"] = everyone["whim"] + np.random.default_rng(9).normal(size=6000) / 2 > 0
        accepts, rejects = two_files(everyone)
        before = sd.new_project(accepts, "bad", split="100").fit(method="joint", force_out=["term"])
        after = inferred(before, rejects, factor=4)
        assert {*after.project.model.names} <= {*before.project.model.names}


@pytest.mark.parametrize("method", ["fuzzy", "cutoff"])
def test_each_z_is_that_of_the_known_outcomes(method):
    project = inferred(method=method, accept_rate=0.2)
    terms = project.project.model.terms
    woe = np.column_stack([np.take(term.encoding, term.assign(ACCEPTS)) for term in terms])
    plain = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000).fit(woe, ACCEPTS["bad"])
    p, x = expit(plain.decision_function(woe)), np.column_stack([np.ones(len(woe)), woe])
    errors = np.sqrt(np.diag(np.linalg.inv(x.T * (p * (1 - p)) @ x)))[1:]
    table = project.coefficients.iloc[1:]
    np.testing.assert_allclose(
        table["coefficient"] / table["std_error"], plain.coef_[0] / errors, rtol=1e-3
    )
    assert project.project.model.rows == len(ACCEPTS)


def test_hand_made_bins_are_recounted_and_their_tests_and_intervals_gain_nothing():
    before = accepts_only().set_cuts("bureau", [620, 660, 700])
    old, new = binning(before, "bureau"), binning(inferred(before, accept_rate=0.1), "bureau")
    assert new.hand_edited
    assert new.bins.cuts == (620, 660, 700)
    assert new.tally.count.sum() == pytest.approx(10 * len(ACCEPTS))
    np.testing.assert_array_equal(new.tally.row_counts, old.tally.matrix)
    assert certainty.neighbours(new) == certainty.neighbours(old)
    (was,), (now,) = (certainty.limits(one.tally)[Statistic.WOE] for one in (old, new))
    np.testing.assert_allclose(now[1] - now[0], was[1] - was[0])
    assert ((now[0] < new.tally.woe) & (new.tally.woe < now[1]))[:4].all()


def test_limits_on_events_and_p_values_count_known_outcomes():
    project = inferred(method="cutoff", accept_rate=0.3)

    def known(rebinned, name):
        return pd.crosstab(
            np.digitize(ACCEPTS[name], binning(rebinned, name).bins.cuts), ACCEPTS.bad
        )

    assert known(project.rebin("bureau", min_events=90), "bureau")[1].min() >= 90
    assert known(project, "bureau")[1].min() < 90
    for name in ("bureau", "debt", "whim"):
        cells = known(project.rebin(name, max_p_value=0.01), name).to_numpy()
        for at in range(len(cells) - 1):
            assert chi2_contingency(cells[at : at + 2], correction=False).pvalue < 0.012
    assert binning(project, "bureau").min_share == binning(accepts_only(), "bureau").min_share


def test_performance_and_drift_are_of_the_accepts():
    project = inferred(accepts_only("70/30/0"), accept_rate=0.3)
    samples = project._dataset.assignment(project.project).samples
    scores, table = project.score(ACCEPTS)["probability"], project.evaluate().table
    for sample in (Sample.TRAINING, Sample.VALIDATION):
        rows = samples == sample
        expected = roc_auc_score(ACCEPTS["bad"][rows], scores[rows])
        assert table["auc"].iloc[sample] == pytest.approx(expected)
    assert project.drift()["psi"].max() < 0.03


@pytest.mark.parametrize("filler", [np.nan, 0, "Not funded"])
def test_a_variable_that_rejects_lack_is_named_and_stays_off_both_cards(filler):
    before = accepts_only().force_in("term")
    term = pd.Series([36, 60] + [filler] * (len(REJECTS) - 2), dtype=object)
    project = inferred(before, REJECTS.assign(term=term))
    assert "term" in before.fit().project.model.names
    assert "term" not in project.project.model.names + project.project.inference.base.names
    assert "Rejects lack 'term'" in notices(project)
    assert "'term' is forced in, but cannot be used" in notices(project)
    assert binning(project, "term").tally == binning(before, "term").tally
    with pytest.raises(sd.ScoreDeskError, match="count only the accepts"):
        project.reject_rates("term")


def test_a_formula_cannot_hide_what_rejects_lack():
    project = inferred(accepts_only().derive("mixed", "COALESCE(term, 0) + debt"))
    assert project.selection.loc["mixed", "status"] == "rejects lack it"
    assert "made from 'term', which is blank in 100.0%" in project.selection.loc["mixed", "reason"]
    later = quietly(inferred().derive("late", "COALESCE(term, 0) + debt").fit)
    assert later.selection.loc["late", "status"] == "rejects lack it"


def test_the_analyst_may_keep_it():
    project = inferred(keep="term")
    assert "term" in project.project.inference.base.names
    assert project.reject_rates("term").loc["(missing)", "rejects"] == pytest.approx(len(REJECTS))


def test_a_level_that_only_rejects_have_is_named():
    project = inferred(
        rejects=REJECTS.assign(home=REJECTS["home"].mask(REJECTS.index % 5 == 0, "van"))
    )
    assert "20% of the rejects have a value of 'home' that no accept has" in notices(project)


def test_a_thin_code_that_only_rejects_have_is_neutral():
    coded = REJECTS.assign(bureau=REJECTS["bureau"].mask(REJECTS.index % 50 == 0, -1))
    found = binning(inferred(quietly(accepts_only().set_special, [-1]), coded, factor=8), "bureau")
    at = found.bins.homes[0]
    assert found.tally.woe[at] < -0.5
    assert found.tally.encoding[at] == 0


def test_a_few_rejects_with_one_value_do_not_lack_it():
    assert [gap.name for gap in inferred(rejects=REJECTS[:1]).project.inference.gaps] == ["term"]


def test_scattered_blanks_of_rejects_get_no_bin_of_their_own():
    patchy = REJECTS.assign(bureau=REJECTS["bureau"].mask(REJECTS.index % 3 == 0))
    project = inferred(rejects=patchy)
    tally = binning(project, "bureau").tally
    assert "bureau" in project.project.model.names
    assert "blank far more often than accepts in 'bureau'" in notices(project)
    assert (tally.count[-1], tally.encoding[-1]) == (0, 0)
    assert tally.count.sum() == pytest.approx(len(ACCEPTS) + len(REJECTS))


@pytest.mark.parametrize("method", ["fuzzy", "parcelling", "cutoff"])
def test_no_sealed_accept_or_reject_changes_anything(method):
    def dated(frame):
        return frame.assign(day=pd.Timestamp(2020, 1, 1) + pd.to_timedelta(frame.index % 500, "D"))

    def built(accepts, rejects):
        project = sd.new_project(accepts, "bad", split_by="day", test_from="2021-01-01")
        return inferred(project, rejects, method=method, accept_rate=0.5)

    accepts, rejects = dated(ACCEPTS), dated(REJECTS)
    rejects["debt"] = rejects["debt"].mask(rejects.index % 7 == 0)
    late, declined_late = (frame["day"] >= "2021" for frame in (accepts, rejects))
    one = built(accepts, rejects)
    other = built(
        accepts.assign(bad=accepts["bad"].mask(late, 1 - accepts["bad"])),
        rejects.assign(**{n: rejects[n].mask(declined_late, 300) for n in ("debt", "bureau")}),
    )
    assert len(rows_of(one).rejects.training) == (~declined_late).sum()
    pd.testing.assert_frame_equal(one.card, other.card)
    pd.testing.assert_frame_equal(one.reject_rates(), other.reject_rates())
    pd.testing.assert_frame_equal(quietly(one.cutoffs), quietly(other.cutoffs))


def test_rejects_without_the_date_that_decides_the_samples_are_refused():
    accepts = ACCEPTS.assign(day=pd.Timestamp(2020, 1, 1) + pd.to_timedelta(ACCEPTS.index, "h"))
    project = sd.new_project(accepts, "bad", split_by="day", test_from="2020-05-01")
    with pytest.raises(sd.ScoreDeskError, match="lack 'day', which decides the samples"):
        project.infer_rejects(REJECTS)


def test_a_customers_rejects_share_the_sample_of_the_accepted_rows():
    accepts, rejects = (f.assign(customer=f.index * 13 % 900) for f in (ACCEPTS, REJECTS))
    project = inferred(sd.new_project(accepts, "bad", split="60/20/20", group="customer"), rejects)
    samples = project._dataset.assignment(project.project).samples
    theirs = rejects["customer"].map(dict(zip(accepts["customer"], samples, strict=True)))
    np.testing.assert_array_equal(rows_of(project).rejects.samples, theirs)


def test_other_samples_make_the_inference_wait_for_the_next_fit():
    moved = quietly(inferred().set_split, "50/50")
    assert moved.out_of_date
    assert binning(moved, "bureau").tally.known is None
    with pytest.raises(sd.ScoreDeskError, match="set-up has changed"):
        moved.reject_rates()
    again = quietly(moved.fit)
    assert again.project.inference.base.rows == pytest.approx(len(ACCEPTS) / 2, abs=1)
    assert binning(again, "bureau").tally.known is not None


@pytest.mark.parametrize("group", [None, "customer"])
def test_cross_validation_infers_again_inside_each_fold(group):
    everyone = applicants(3000).assign(**({group: np.arange(3000) // 3} if group else {}))
    accepts, rejects = two_files(everyone)
    project = inferred(sd.new_project(accepts, "bad", split="100", group=group), rejects, factor=3)
    found = cross_validate(project.project, project._dataset, installed(), 3)
    training = project._dataset.assignment(project.project).training
    for part, fold in zip(draw_folds(training, 3, 2), found.folds, strict=True):
        rest = sd.new_project(accepts.drop(index=part), "bad", split="100", group=group)
        allowed = rejects[~rejects[group].isin(accepts[group][part])] if group else rejects
        plain = inferred(rest, allowed, factor=3, accept_rate=len(accepts) / len(everyone))
        np.testing.assert_allclose(fold.predicted, plain.score(accepts.iloc[part])["probability"])


def test_rejects_in_the_same_file_are_held_out_too():
    project = sd.new_project(one_file(applicants(), None), "bad", split="80/20")
    rejects = rows_of(inferred(project, None, blank=True)).rejects
    assert len(rejects.of(Sample.TEST)) == pytest.approx(0.2 * len(REJECTS), rel=0.1)
    assert len(rejects.training) + len(rejects.of(Sample.TEST)) == len(REJECTS)
