"""Limits, noise and resamples under sampling weights, counts and groups."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoredesk.binning.evidence import certainty, periods, resampling
from scoredesk.binning.evidence.drift import drifts
from scoredesk.binning.evidence.round_nearby import rounded_nearby
from scoredesk.binning.evidence.study import Study
from scoredesk.binning.variables import bin_pending
from scoredesk.core.bins import Bins
from scoredesk.core.clustering import design_effect, discounted
from scoredesk.core.cumulative_counts import tally_by
from scoredesk.core.outcome import Outcome, WeightKind
from scoredesk.core.samples import Sample, Split
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.profiles import profile, profile_columns
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.state import ColumnType, Role
from scoredesk.sdk import Statistic
from tests.modelling import binned, loans

RATES = np.array([0.01, 0.02, 0.04, 0.06])


def sample(random, design):
    """Rows of a population with those event rates, drawn in one of three ways."""
    bins = random.integers(0, 4, 60_000 if design == "by class" else 6000)
    y = random.random(len(bins)) < RATES[bins]
    if design == "by class":
        kept = random.random(len(y)) < np.where(y, 0.2, 0.02)
        return bins[kept], y[kept], np.where(y[kept], 5.0, 50.0)
    return bins, y, random.lognormal(0, 0.8 if design == "lognormal" else 0, len(y))


@pytest.mark.parametrize("design", ["equal", "by class", "lognormal"])
def test_limits_on_event_rates_cover_about_95_in_100(design):
    random, covered = np.random.default_rng(0), []
    for _ in range(250):
        bins, y, weights = sample(random, design)
        tally = tally_by(bins, 4, Outcome(Kind.BINARY, y * 1.0, weights))
        low, high = certainty.limits(tally)[Statistic.MEAN][0]
        covered.append((low <= RATES) & (high >= RATES))
    assert 0.93 < np.mean(covered) < 0.975


def test_limits_on_means_and_classes_cover_about_95_in_100():
    random, means, shares = np.random.default_rng(0), [], []
    for _ in range(300):
        bins, weights = random.integers(0, 3, 1500), random.lognormal(0, 0.8, 1500)
        amounts = Outcome(Kind.CONTINUOUS, bins + random.normal(size=1500), weights)
        low, high = certainty.limits(tally_by(bins, 3, amounts))[Statistic.MEAN][0]
        means.append((low <= range(3)) & (high >= range(3)))
        y = random.integers(0, 3, 1500)
        classes = Outcome(Kind.MULTICLASS, y * 1.0, np.array([1.0, 4, 15])[y], ("a", "b", "c"))
        found = certainty.limits(tally_by(bins, 3, classes))[Statistic.CLASS_SHARE]
        shares += [
            (lo <= p) & (hi >= p) for (lo, hi), p in zip(found, (0.05, 0.2, 0.75), strict=True)
        ]
    assert 0.93 < np.mean(means) < 0.975
    assert 0.93 < np.mean(shares) < 0.975


def test_limits_cover_about_95_in_100_when_accounts_repeat():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        bins = random.integers(0, 4, 800)
        y = random.random(800) < 8 * RATES[bins]
        groups = np.repeat(np.arange(800), random.integers(1, 13, 800))
        outcome = Outcome(Kind.BINARY, y[groups] * 1.0, groups=groups)
        effect = design_effect(bins[groups], outcome)
        tally = discounted(tally_by(bins[groups], 4, outcome), effect)
        low, high = certainty.limits(tally)[Statistic.MEAN][0]
        covered.append((low <= 8 * RATES) & (high >= 8 * RATES))
    assert 0.93 < np.mean(covered) < 0.975


def test_shuffles_and_resamples_move_whole_groups():
    random = np.random.default_rng(0)
    groups = random.permutation(np.repeat(np.arange(400) * 3, [2] * 200 + [5] * 200))
    outcome = Outcome(Kind.BINARY, groups % 2.0, groups=groups)
    for rows in resampling.shuffles(outcome, 3, random):
        assert sorted(rows) == list(range(len(groups)))
        assert (pd.Series(groups[rows]).groupby(groups).nunique() == 1).all()
        assert np.mean(groups[rows] == groups) < 0.1
    for rows in resampling.resamples(outcome, 3, random):
        times = pd.Series(np.bincount(rows, minlength=len(groups))).groupby(groups)
        assert (times.nunique() == 1).all()
        assert times.first().sum() == 400


def test_noise_is_as_strong_as_the_groups_make_it():
    accounts = loans(500).assign(customer=lambda rows: rows.index)
    project, dataset = binned(accounts.loc[accounts.index.repeat(12)].reset_index(drop=True))
    by_row = certainty.noise_strength(Study(project, dataset, installed(), "debt"))
    grouped = bin_pending(settings.set_role(project, "customer", Role.GROUP), dataset, installed())
    assert certainty.noise_strength(Study(grouped, dataset, installed(), "debt")) > 4 * by_row
    assert Study(grouped, dataset, installed(), "debt").design_effect == pytest.approx(12, rel=0.02)


def test_counts_give_the_evidence_of_the_rows_that_they_count():
    frame = loans(600).assign(n=lambda rows: rows.index % 4)
    frame["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.index, "D")
    spelt_out = frame.loc[frame.index.repeat(frame["n"])].drop(columns="n").reset_index(drop=True)
    project, dataset = binned(frame, weight="n")
    project = settings.outdate(replace(project, weight_kind=WeightKind.COUNTS))
    answers = []
    for each, rows in ((bin_pending(project, dataset, installed()), dataset), binned(spelt_out)):
        study = Study(each, rows, installed(), "debt")
        by_period = periods.over_time(each, rows, "debt")
        blanks = profile_columns(each, rows, study.assignment, lambda *_: None)["debt"].blanks
        answers.append(([p.tally for p in by_period], certainty.noise_strength(study), blanks))
    assert answers[0] == answers[1]


def test_profiles_of_counted_rows_leave_out_the_sealed_ones():
    frame = loans(600).assign(n=3)
    project, dataset = binned(frame, weight="n", split=Split())
    project = replace(project, weight_kind=WeightKind.COUNTS)
    assignment = dataset.assignment(project)
    found = profile_columns(project, dataset, assignment, lambda *_: None)["age"]
    assert found.rows == 1800 - assignment.sizes[Sample.TEST]


def test_a_profile_counts_infinities_and_words():
    found = profile(pd.Series([1, 5, np.inf, None, "No hit", "No hit"]), ColumnType.NUMBER)
    assert (found.blanks, found.infinite, found.words, found.distinct) == (1, 1, 2, 4)
    assert found.summary == "1 to 5, No hit"


def test_copied_bins_are_held_against_their_development_sample():
    before = binned(loans())[0].variables["age"].binning
    older = loans(seed=1).assign(age=lambda rows: rows["age"] + 15)
    project, dataset = binned(older)
    recounted = before.recounted(before.bins, dataset.totals(project, "age"))
    copied = replace(project.variables["age"], binning=recounted, development=before)
    found = drifts(project.with_variables({"age": copied}), dataset, ["age", "debt"])
    then, now = (np.bincount(np.digitize(f["age"], before.bins.cuts)) for f in (loans(), older))
    held = now > 0
    assert list(found) == ["age"]
    assert found["age"].psi >= ((now - then)[held] / 3000) @ np.log(now[held] / then[held]) > 0.1


@pytest.mark.parametrize(
    ("cuts", "pins", "step", "rounded"),
    [
        ((24, 38.7, 61), (), None, (25, 40, 60)),
        ((25, 40, 60), (), None, (25, 40, 60)),
        ((24, 38.7, 61), (24,), None, (24, 40, 60)),
        ((39, 40.5, 41.3), (), None, (39, 41, 42)),
        ((24, 38.7, 61), (), 6, (24, 36, 60)),
        ((39, 41, 42), (), 10, (40, 41, 50)),
        ((-33.3, 300.916), (), None, (-30, 300)),
    ],
)
def test_hand_set_cuts_are_rounded_in_place(cuts, pins, step, rounded):
    frame = loans()
    project, _ = binned(frame)
    totals = Dataset(frame).totals(project, "age")
    found = rounded_nearby(Bins(cuts), totals, pins, step)
    assert ((totals.tally(found).count > 0) >= (totals.tally(Bins(cuts)).count > 0)).all()
    assert found.cuts == rounded
