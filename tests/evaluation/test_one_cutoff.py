"""A card has one cut-off and one probability everywhere, and the cut-off moves with the scale."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.cutoff import cutoff_of, probability_at, threshold_of
from scoredesk.core.model_settings import Scaling
from scoredesk.core.samples import Sample, Split
from scoredesk.evaluation.by_sample import evaluate_project
from scoredesk.evaluation.cases import Columns, Rows
from scoredesk.evaluation.cross_validation import cross_validate
from scoredesk.model.card import current_card
from scoredesk.model.choices import with_choices
from scoredesk.model.diagnostics import diagnose_model
from scoredesk.model.fit import fit_model
from scoredesk.model.scoring import ScoreColumns, Scorer
from scoredesk.plugin_host.registry import installed
from tests.modelling import binned, loans, saved


@pytest.fixture(scope="module")
def modelled():
    project, dataset = binned(loans(), split=Split(validation=0.3))
    return fit_model(project, dataset), dataset


def figures(entry):
    return {metric.key: metric.value for metric in entry.metrics}


@given(st.integers(300_000, 800_000), st.integers(10, 80), st.integers(0, 3))
def test_a_threshold_flags_exactly_the_scores_under_its_cutoff(thousandths, pdo, decimals):
    cutoff, scaling = thousandths / 1000, Scaling(pdo=pdo, decimals=decimals)
    scores = (round(cutoff, decimals) + np.arange(-3, 4) / 10**decimals).round(decimals)
    threshold = threshold_of(cutoff, scaling)
    assert ((probability_at(scores, scaling) >= threshold) == (scores < cutoff)).all()
    assert cutoff_of(threshold, scaling) == scores[scores >= cutoff].min()


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"gain": 2, "loss": 3},
        {"cutoff": 520},
        {"cutoff": 520.5},
        {"cutoff": 471.37, "decimals": 2, "pdo": 35},
        {"population_rate": 0.03},
        {"population_rate": 0.03, "cutoff": 580},
    ],
)
def test_evaluating_agrees_with_the_cutoff_tab_and_with_scoring(modelled, choices):
    project, dataset = with_choices(modelled[0], **choices), modelled[1]
    review, assignment = diagnose_model(project, dataset), dataset.assignment(project)
    cutoff, rate = review.cutoff(project.policy), choices.get("population_rate")
    scorer = Scorer(with_choices(project, cutoff=cutoff), ScoreColumns(decision=True))
    for sample in (Sample.TRAINING, Sample.VALIDATION):
        (entry,) = evaluate_project(project, dataset, samples=[Rows[sample.name]]).entries
        found, decision = figures(entry), review.cutoffs[sample].at(cutoff, project.policy)
        assert found["cutoff"] == pytest.approx(cutoff + 0.5 * (cutoff == 520.5))
        assert 1 - found["flagged"] == pytest.approx(decision.approval_rate)
        assert found["recall"] == pytest.approx(decision.bads_declined)
        assert found["profit"] == pytest.approx(decision.profit)

        rows, own = dataset.frame.iloc[assignment.rows(sample)], assignment.training.mean
        scored = scorer.columns(rows)
        assert (
            (scored["probability"] >= found["threshold"]) == (scored["decision"] == "decline")
        ).all()
        weights = np.where(rows.bad, rate / own, (1 - rate) / (1 - own)) if rate else None
        brier = brier_score_loss(rows.bad, scored["probability"], sample_weight=weights)
        assert found["brier"] == pytest.approx(brier)


@pytest.mark.parametrize("cutoff", [-1e6, 1e6])
def test_a_cutoff_beyond_every_score_flags_nobody_or_all(modelled, cutoff):
    found = evaluate_project(with_choices(modelled[0], cutoff=cutoff), modelled[1])
    assert figures(found.entries[0])["flagged"] == (cutoff > 0)


def test_a_population_rate_changes_neither_the_auc_nor_its_interval(modelled):
    project, dataset = with_choices(modelled[0], decimals=6), modelled[1]
    plain, restated = (
        figures(evaluate_project(with_choices(project, population_rate=rate), dataset).entries[0])
        for rate in (None, 0.03)
    )
    assert restated["event_rate"] == pytest.approx(0.03)
    for key in ("auc", "auc_low", "auc_high", "ks"):
        assert restated[key] == pytest.approx(plain[key], abs=1e-6)


@pytest.mark.parametrize("cutoff", [None, 580])
def test_cross_validation_stands_at_the_cards_cutoff_in_its_population(modelled, cutoff):
    project, dataset = with_choices(modelled[0], population_rate=0.03, cutoff=cutoff), modelled[1]
    case, wanted = (
        cross_validate(project, dataset, installed(), 3),
        diagnose_model(project, dataset),
    )
    found = case.predictions
    assert np.average(found.predicted, weights=found.actual.weights) == pytest.approx(
        0.03, abs=0.003
    )
    beside = evaluate_project(project, dataset, extra=[case])
    alone = evaluate_project(project, dataset, model=False, columns=Columns(("age",)), extra=[case])
    for entry in (*beside.entries, alone.entries[-1]):
        assert entry.cutoff.value == wanted.cutoff(project.policy)
    assert alone.entries[0].cutoff is None
    (unfitted,) = evaluate_project(
        replace(project, model=None), dataset, model=False, extra=[case]
    ).entries
    if cutoff is None:
        best = unfitted.at(unfitted.evaluation.threshold.best["profit"])
        assert figures(unfitted)["profit"] == pytest.approx(figures(best)["profit"])
    else:
        assert unfitted.cutoff.value == cutoff


@pytest.mark.parametrize(
    ("change", "moved"),
    [
        ({"base_points": 660}, 580),
        ({"base_odds": 100}, 500),
        ({"pdo": 40}, 440),
        ({"decimals": 2}, 520),
        ({"base_points": 1000, "pdo": 50, "base_odds": 25}, 850),
        ({"population_rate": 0.03}, None),
    ],
)
def test_the_cutoff_moves_with_the_scale_and_approves_the_same_applicants(modelled, change, moved):
    project, frame = with_choices(modelled[0], cutoff=520), modelled[1].frame
    scores, after = current_card(project).score(frame).total, with_choices(project, **change)
    assert moved in (None, after.policy.cutoff)
    approved = current_card(after).score(frame).total >= after.policy.cutoff
    # Only rounding can move a row across, and it does not where every score gains the same.
    clear = np.abs(scores - 519.5) > (0 if len(change) == 1 and moved in (580, 500) else 2)
    assert (approved == (scores >= 520))[clear].all()
    back = with_choices(after, **{name: getattr(project.scaling, name) for name in change})
    assert back.policy.cutoff == 520
    assert with_choices(project, **change, cutoff=555).policy.cutoff == 555
    assert with_choices(modelled[0], **change).policy.cutoff is None


def test_the_command_line_and_the_api_move_it_and_judge_at_it(tmp_path, capsys):
    path = saved(tmp_path, loans())
    for flags in ("--cutoff 540", "--base-points 660"):
        assert main(["fit", str(path), *flags.split()]) == 0
    project = sd.open_project(path)
    assert project.fit(pdo=40).project.policy.cutoff == 540
    capsys.readouterr()
    assert main(["evaluate", str(path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["metrics"]
    declined = project.score(loans(), decision=True).decision == "decline"
    assert (found["cutoff"], found["flagged"]) == (600, declined.mean())


def test_approval_rates_say_whom_they_count():
    frame = loans()
    declined = frame.age < 25
    project, dataset = binned(frame.assign(bad=frame.bad.mask(declined)))
    project = fit_model(project, dataset)
    approved = current_card(project).score(frame).total >= 520
    review = diagnose_model(project, dataset)
    found = review.cutoffs[Sample.TRAINING].at(520, project.policy)
    assert found.approval_rate == pytest.approx(approved[~declined].mean())
    assert review.whom_counted(520) == (
        f"Approval rates count only the rows with a known outcome. Of the {declined.sum()} without "
        f"one, such as declined applicants, {approved[declined].mean():.1%} score 520 or more."
    )
    assert f"not judged: {declined.sum()}." in evaluate_project(project, dataset).notices[0]
