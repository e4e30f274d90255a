"""Score bands, cut-offs and PSI, against counting by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoredesk.core.model_settings import Policy
from scoredesk.core.samples import Sample, Split
from scoredesk.core.stability import Shift, Spread, spread
from scoredesk.jobs.stability import stability_of
from scoredesk.model.bands import even_bands
from scoredesk.model.card import current_card
from scoredesk.model.choices import with_choices
from scoredesk.model.diagnostics import diagnose_model
from scoredesk.model.fit import fit_model
from scoredesk.project.read_options import ReadOptions
from tests.modelling import binned, loans


@pytest.fixture(scope="module")
def work():
    frame = loans().assign(w=np.random.default_rng(0).integers(1, 5, 3000))
    project, dataset = binned(frame, weight="w", split=Split(validation=0.2))
    project = fit_model(project, dataset)
    scores = current_card(project).score(frame).total
    return project, dataset, frame.assign(score=scores, part=dataset.assignment(project).samples)


def shift(expected, actual):
    return Shift("", (), *(Spread(*[np.array(counts, float)] * 2) for counts in (expected, actual)))


def test_psi_keeps_an_empty_band():
    found = shift([2, 48, 50], [0, 50, 50])
    first = 0.02 * np.log((0.02 + 1 / 200) / (1 / 200))
    assert found.psi == pytest.approx(first + 0.02 * np.log(50 / 48))
    assert found.smoothed.tolist() == [True, False, False]
    assert shift([10, 0, 30], [20, 0, 60]).psi == 0


def test_an_empty_band_is_smoothed_by_one_effective_row():
    bands, weights = np.array([0, 1, 1, 1]), np.array([10.0, 30, 30, 130])
    expected, actual = spread(bands, 2, weights), spread(np.ones(6, int), 2)
    one_row = 1 / (200**2 / (weights**2).sum() + 6)
    wanted = 0.05 * np.log((0.05 + one_row) / one_row) + 0.05 * np.log(1 / 0.95)
    assert Shift("", (), expected, actual).psi == pytest.approx(wanted)


def test_a_tally_has_the_effective_rows_of_its_weights(work):
    project, _, frame = work
    weights = frame.w[frame.part == Sample.TRAINING]
    found = Spread.of(project.variables["age"].binning.tally).effective_rows.sum()
    assert found == pytest.approx(weights.sum() ** 2 / (weights**2).sum())


def test_bands_are_tenths_by_weight_and_ties_make_fewer():
    scores = np.arange(100.0)
    assert even_bands(scores, np.full(100, 0.01), on_scores=True).cuts == tuple(range(10, 100, 10))
    heavy_top = np.where(scores < 91, 1.0, 91.0)
    assert even_bands(scores, heavy_top, on_scores=True).cuts == tuple(range(91, 100))
    assert even_bands(scores // 50, np.ones(100), on_scores=True).cuts == (1,)


def test_the_test_sample_is_left_out_until_it_is_opened(work):
    project, dataset, _ = work
    sealed = diagnose_model(project, dataset)
    assert Sample.TEST not in {*sealed.bands, *sealed.cutoffs, *sealed.stability}
    assert Sample.TEST in diagnose_model(replace(project, test_opened="now"), dataset).stability


def test_cutoffs_agree_with_counting(work):
    project, dataset, frame = work
    rows, policy = frame[frame.part == Sample.VALIDATION], Policy(gain=2, loss=7)
    cutoffs = diagnose_model(project, dataset).cutoffs[Sample.VALIDATION]
    profits = {}
    for cutoff in sorted(set(rows.score)):
        approved, found = rows[rows.score >= cutoff], cutoffs.at(cutoff, policy)
        profits[cutoff] = (approved.w * np.where(approved.bad, -7, 2)).sum()
        assert found.approval_rate == pytest.approx(approved.w.sum() / rows.w.sum())
        assert found.bad_rate == pytest.approx(np.average(approved.bad, weights=approved.w))
        assert found.profit == profits[cutoff]
    assert cutoffs.best(policy) == max(profits, key=profits.get)
    nobody = cutoffs.at(9999, policy)
    assert (nobody.approval_rate, nobody.profit, nobody.bads_declined) == (0, 0, 1)
    assert np.isnan(nobody.bad_rate)


def test_bands_and_psi_agree_with_counting(work):
    project, dataset, frame = work
    review = diagnose_model(project, dataset)
    edges = [-np.inf, *(float(label[1:].split(",")[0]) for label in review.labels[1:]), np.inf]
    frame = frame.assign(band=pd.cut(frame.score, edges, right=False), bads=frame.w * frame.bad)
    sums = frame.groupby(["part", "band"])[["w", "bads"]].sum()
    expected, actual = (sums.w[part] / sums.w[part].sum() for part in (0, 1))
    assert review.bands[Sample.TRAINING].share == pytest.approx(expected.tolist())
    assert review.bands[Sample.VALIDATION].bad_rate == pytest.approx(
        (sums.bads / sums.w)[1].tolist()
    )
    psi = ((actual - expected) * np.log(actual / expected)).sum()
    assert review.stability[Sample.VALIDATION].score.psi == pytest.approx(psi)


def test_a_population_rate_restates_the_bad_rate(work):
    project, dataset, _ = work
    review = diagnose_model(with_choices(project, population_rate=0.02), dataset)
    assert review.cutoffs[Sample.TRAINING].bad_rate[0] == pytest.approx(0.02)
    bands = review.bands[Sample.TRAINING]
    assert bands.share @ bands.predicted_rate == pytest.approx(0.02, abs=0.001)


def test_new_rows_show_which_variable_moved(work):
    project, dataset, _ = work
    new = loans(2000, 1).drop(columns="bad").assign(age=lambda rows: rows.age + 20)
    whole = stability_of(project, new, ReadOptions(), dataset)
    assert whole.rows == 2000
    readings = {one.name: one.reading for one in whole.variables}
    assert readings == {"age": "large shift", "debt": "stable", "home": "stable"}


@pytest.mark.parametrize("target", ["age", "home"])
def test_other_kinds_have_stability_but_no_bands(target):
    project, dataset = binned(loans(), target, split=Split(validation=0.3))
    review = diagnose_model(fit_model(project, dataset), dataset)
    assert review.stability[Sample.VALIDATION].score.reading == "stable"
    assert not review.bands
