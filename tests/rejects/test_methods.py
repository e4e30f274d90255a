"""Each method against a plain version, and on applicants whose hidden outcomes are known."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

import scoredesk as sd
from tests.rejects.applicants import (
    ACCEPTS,
    REJECTS,
    accepts_only,
    applicants,
    inferred,
    notices,
    quietly,
    rows_of,
    two_files,
)


@cache
def scored_by_hand():
    """The rejects on a card of the accepts that does without the term."""
    return accepts_only().fit(force_out=["term"]).score(REJECTS)


def raised(factor):
    odds = factor * scored_by_hand()["probability"] / (1 - scored_by_hand()["probability"])
    return (odds / (1 + odds)).to_numpy()


def stacked(bad, weight=1.0):
    """As the textbooks do it: the accepts, then each reject as a bad and as a good."""
    parts = [
        ACCEPTS.assign(weight=1.0),
        REJECTS.assign(bad=1, weight=weight * bad),
        REJECTS.assign(bad=0, weight=weight * (1 - bad)),
    ]
    return pd.concat(parts, ignore_index=True).query("weight > 0")


def assert_learnt_from(project, table):
    """The card's totals are the table's, and its coefficients a plain regression's on them."""
    terms = project.project.model.terms
    for term in terms:
        cells = (
            table.groupby([table["bad"], term.assign(table)])["weight"].sum().unstack().fillna(0)
        )
        cells = cells.reindex(columns=range(term.bins.size), fill_value=0)
        np.testing.assert_allclose(term.tally.matrix[1:], cells.loc[[1, 0]], atol=1e-6)
    woe = np.column_stack([np.take(term.encoding, term.assign(table)) for term in terms])
    plain = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000)
    plain.fit(woe, table["bad"], table["weight"])
    expected = [*plain.intercept_, *plain.coef_[0]]
    np.testing.assert_allclose(project.coefficients["coefficient"], expected, atol=1e-5)


def test_fuzzy_augmentation_enters_each_reject_twice():
    weight = len(ACCEPTS) * 0.45 / 0.55 / len(REJECTS)
    assert_learnt_from(inferred(factor=3, accept_rate=0.55), stacked(raised(3), weight))


def test_a_hard_cutoff_labels_those_under_it_bad():
    cutoff = float(scored_by_hand()["score"].quantile(0.4, interpolation="lower"))
    bad = (scored_by_hand()["score"] < cutoff).to_numpy(float)
    assert_learnt_from(inferred(method="cutoff", cutoff=cutoff), stacked(bad))


def test_a_hard_cutoff_follows_the_factor_unless_it_is_given():
    scores, expected = scored_by_hand()["score"], raised(3).sum()
    best = min(scores.unique(), key=lambda score: abs((scores < score).sum() - expected))
    np.testing.assert_array_equal(rows_of(inferred(method="cutoff", factor=3)).bad, scores < best)


def test_a_hard_cutoff_holds_where_higher_is_riskier():
    turned = accepts_only().set_scaling(higher_is_riskier=True)
    found, usual = (rows_of(inferred(one, method="cutoff")) for one in (turned, None))
    assert found.scores[found.bad == 1].min() > found.cutoff >= found.scores[found.bad == 0].max()
    assert (found.bad == usual.bad).mean() > 0.98
    typed = rows_of(inferred(turned, method="cutoff", cutoff=found.cutoff))
    np.testing.assert_array_equal(typed.bad, found.bad)


def test_parcelling_labels_each_bands_share_by_lot():
    project = inferred(method="parcelling", factor=3)
    bad = rows_of(project).bad
    band = np.digitize(scored_by_hand()["score"], project.project.inference.bands.cuts)
    assert set(bad) == {0, 1}
    np.testing.assert_array_equal(np.bincount(band, bad), np.bincount(band, raised(3)).round())
    assert_learnt_from(project, stacked(bad))
    applied = project.reject_rates()[["accepts", "rejects"]].sum(axis=1)
    np.testing.assert_allclose(applied / applied.sum(), 0.1, atol=0.025)


def test_parcels_follow_the_seed_and_not_the_order_of_the_rows():
    first = rows_of(inferred(method="parcelling")).bad
    backwards = rows_of(inferred(rejects=REJECTS[::-1], method="parcelling")).bad
    other = rows_of(inferred(method="parcelling", seed=2)).bad
    np.testing.assert_array_equal(first, backwards[::-1])
    assert other.sum() == first.sum()
    assert 0.2 < (other != first).mean() < 0.5


@settings(max_examples=12)
@example("cutoff", 12.0, 0.5)
@given(
    st.sampled_from(["fuzzy", "parcelling", "cutoff"]), st.floats(0.2, 20), st.floats(0.05, 0.95)
)
def test_every_table_adds_up_to_the_stated_accept_rate(method, factor, rate):
    project = inferred(method=method, factor=factor, accept_rate=rate)
    # A cut-off cannot part equal scores, so it may miss by half of the largest tie.
    tied = np.unique(rows_of(project).scores, return_counts=True)[1].max() / len(REJECTS)
    slack = tied / 2 if method == "cutoff" else 0.01
    for name in (None, *project.project.model.names):
        table = project.reject_rates(name)
        assert table["accepts"].sum() == pytest.approx(len(ACCEPTS))
        assert len(ACCEPTS) / table[["accepts", "rejects"]].sum().sum() == pytest.approx(rate)
        assert (table["accepts"] * table["known_bad_rate"]).sum() == pytest.approx(
            ACCEPTS["bad"].sum()
        )
        bads = (table["rejects"] * table["inferred_bad_rate"]).sum()
        assert bads / table["rejects"].sum() == pytest.approx(raised(factor).mean(), abs=slack)


def test_oversampled_accepts_give_the_card_that_their_weights_would():
    thinned = ACCEPTS[(ACCEPTS["bad"] == 1) | (ACCEPTS.index % 3 == 0)]
    weights = np.where(thinned["bad"] == 1, 1.0, 3.0)
    rate = np.average(thinned["bad"], weights=weights)
    weighted = sd.new_project(thinned.assign(w=weights), "bad", weight="w", split="100")
    restated = sd.new_project(thinned, "bad", split="100").set_scaling(population_rate=rate)
    one, other = (inferred(each, accept_rate=0.6) for each in (weighted, restated))
    for project in (one, other):
        table = project.reject_rates()
        assert table["accepts"].sum() / table["rejects"].sum() == pytest.approx(1.5)
    means = [each.score(REJECTS)["probability"].mean() for each in (one, other)]
    assert means[0] == pytest.approx(means[1], abs=0.01)


# The factor at which the first rejects' inferred bad rate is their hidden one.
TRUE_FACTOR = 1.93


@cache
def simulation():
    accepts, rejects = two_files(applicants(30_000, seed=1))
    project = sd.new_project(accepts.drop(columns="term"), "bad", split="100")
    return project.fit(force_out=["whim"]), rejects, applicants(30_000, seed=2)


@pytest.mark.parametrize("method", ["fuzzy", "parcelling", "cutoff"])
def test_the_card_comes_nearer_to_the_hidden_outcomes(method):
    before, rejects, later = simulation()
    after = inferred(before, rejects, method=method, factor=TRUE_FACTOR)
    old, new = (one.score(later)["probability"] for one in (before, after))
    truth = later["bad"]
    assert old.mean() < truth.mean() - 0.025
    assert new.mean() == pytest.approx(truth.mean(), abs=0.01)
    assert roc_auc_score(truth, new) > roc_auc_score(truth, old) - 0.005
    # A hard cut-off gets the level right, but makes the card too sure of itself.
    assert (log_loss(truth, new) < log_loss(truth, old)) == (method != "cutoff")


def test_the_cutoff_view_foretells_what_all_applicants_would_do():
    before, rejects, later = simulation()
    after = inferred(before, rejects, factor=TRUE_FACTOR)
    missed = {}
    for name, project in {"before": before, "after": after}.items():
        approved = later[project.score(later)["score"] >= 530]
        told = quietly(project.cutoffs).query("cutoff >= 530").iloc[0]
        actual = np.array([len(approved) / len(later), approved["bad"].mean()])
        missed[name] = np.abs(told[["approval_rate", "bad_rate"]].to_numpy(float) - actual)
    assert (missed["after"] < 0.008).all()
    assert (missed["before"] > 0.015).all()


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({"factor": 0.2}, "Rejects look safer than accepts: "),
        ({"method": "cutoff"}, "of the 10 score bands, and in some bins of 'bureau'"),
    ],
)
def test_rejects_that_look_safer_are_warned_of(choices, said):
    with pytest.warns(UserWarning, match="Rejects") as caught:
        project = accepts_only().infer_rejects(REJECTS, **choices)
    assert said in str(caught[0].message)
    table = project.reject_rates()
    assert table["rejects_safer"].any()
    assert table.query("rejects_safer").eval("inferred_bad_rate < known_bad_rate").all()
    assert "safer" not in notices(inferred(factor=4))
