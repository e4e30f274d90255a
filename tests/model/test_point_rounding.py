"""Whole-number points, against the exact ones."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.model_settings import Scaling
from scoredesk.model.card import make_scorecard
from scoredesk.model.point_rounding import round_together
from tests.modelling import fitted, loans

# Each variable's bins: an effect in hundredths of a point, so that some tie, and the rows.
BINS = st.lists(st.tuples(st.integers(-300, 300), st.integers(0, 50)), min_size=2, max_size=7)
CARDS = st.lists(BINS.filter(lambda bins: any(rows for _, rows in bins)), min_size=1, max_size=12)


def parts(card):
    lines = [np.array(bins, float).T for bins in card]
    return [line[0] / 100 for line in lines], [line[1] / line[1].sum() for line in lines]


@given(CARDS, st.floats(-900, 900), st.integers(0, 2))
def test_rounding_keeps_the_mean_score_the_order_and_the_ties(card, constant, decimals):
    effects, shares = parts(card)
    rounded, place = round_together(constant, effects, shares, decimals), 10.0**-decimals
    bias = -constant
    for exact, points, share in zip(effects, rounded, shares, strict=True):
        bias += (points - exact) @ share
        assert points == pytest.approx(points.round(decimals), abs=1e-9)
        assert (points[:, None] <= points)[exact[:, None] <= exact].all()
        assert np.ptp(points - exact) < place + 1e-9
        assert abs((points - exact) @ share - constant / len(card)) < place + 1e-9
    assert abs(bias) <= place / 2 + 1e-9


@given(CARDS, st.integers(0, 10_000), st.integers(-300, 300))
def test_more_base_points_add_just_that_to_every_score(card, start, more):
    constant = start / np.pi
    before, after = (round_together(c, *parts(card), 0) for c in (constant, constant + more))
    gained = [set(new - old) for old, new in zip(before, after, strict=True)]
    assert {len(each) for each in gained} == {1}
    assert sum(each.pop() for each in gained) == more


def test_errors_that_would_all_lean_one_way_cancel():
    effects, shares = [np.array([-10.0, 10.0])] * 10, [np.array([0.5, 0.5])] * 10
    # Rounded alone, each variable's 50.4 points would be 50.
    assert sum(line.mean() for line in round_together(504, effects, shares, 0)) == 504


def test_a_model_of_format_1_rounds_each_bin_alone():
    model, scaling = replace(fitted(loans()).model, balanced_rounding=False), Scaling(601)
    factor = 20 / np.log(2)
    each = (601 - factor * (np.log(50) + model.intercepts[0].value)) / len(model.terms)
    for one in make_scorecard(model, scaling).characteristics:
        assert list(one.points) == (each - factor * one.term.effects[0]).round().tolist()


def test_the_vintages_cards_mean_probability_is_the_observed_rate(shared_data, tmp_path):
    data, path = shared_data / "lendingclub_2007_2011_vintages.csv", tmp_path / "v.scoredesk"
    frame = sd.read_table(data)
    bad = frame.loan_status.str.contains("Charged Off")
    events = [f"--event={value}" for value in frame.loan_status[bad].unique()]
    flags = ["--target", "loan_status", *events, "--split", "100", "-o", str(path)]
    assert main(["bin", str(data), *flags]) == main(["fit", str(path)]) == 0
    assert sd.open_project(path).score(frame).probability.mean() == pytest.approx(
        bad.mean(), abs=0.0005
    )
