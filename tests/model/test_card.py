"""Points, scores, reasons, and whether the model is out of date."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import Scaling
from scoredesk.core.samples import Split
from scoredesk.model.card import current_card, make_scorecard
from scoredesk.model.choices import with_choices
from scoredesk.model.fit import fit_model
from scoredesk.model.predict import predict
from scoredesk.project import settings
from scoredesk.project.freshness import out_of_date
from scoredesk.project.state import Role
from tests.modelling import binned, by_hand, fitted, loans


@pytest.fixture(scope="module")
def project():
    return fitted(loans())


def test_600_points_at_50_to_1_and_620_at_100_to_1():
    frame = pd.DataFrame({"x": [0] * 5100 + [1] * 10100, "bad": 0})
    frame.loc[5000:5199, "bad"] = 1
    project, dataset = binned(frame)
    card = current_card(fit_model(by_hand(project, dataset, "x", cuts=(1.0,)), dataset))
    scores = card.score(pd.DataFrame({"x": [0, 1]}))
    assert scores.total.tolist() == [600, 620]
    assert scores.probability == pytest.approx([1 / 51, 1 / 101])


@given(st.integers(100, 900), st.integers(1, 100), st.integers(5, 80), st.integers(0, 6))
def test_a_score_is_the_sum_of_the_printed_points(project, points, odds, pdo, decimals):
    frame, card = loans(50, 1), make_scorecard(project.model, Scaling(points, odds, pdo, decimals))
    scores = card.score(frame)
    printed = [[card.write(one) for one in scores.points(at)] for at in range(len(card.names))]
    units = np.char.replace(printed, ".", "").astype(int).sum(axis=0)
    assert scores.total.tolist() == (units / 10**decimals).tolist()
    bad = predict(project.model, frame)
    exact = points + pdo / np.log(2) * np.log((1 - bad) / bad / odds)
    assert np.abs(scores.total - exact).max() <= len(card.names) / 2 / 10**decimals


def test_the_correction_undoes_oversampling():
    frame = loans(60_000)
    sample = frame[(frame.bad == 1) | (frame.index % 4 == 0)]
    model = fitted(sample).model
    plain = make_scorecard(model, Scaling(decimals=3))
    corrected = make_scorecard(model, Scaling(decimals=3, population_rate=frame.bad.mean()))
    assert plain.score(frame).probability.mean() > frame.bad.mean() + 0.2
    assert corrected.score(frame).probability.mean() == pytest.approx(frame.bad.mean(), abs=0.003)


def test_edges_ends_and_an_empty_bin():
    frame = pd.DataFrame({"x": [1, 2, 98, 99] * 50, "bad": ([1, 0, 0, 0] * 4 + [1, 0, 1, 0]) * 10})
    project, dataset = binned(frame)
    card = current_card(fit_model(by_hand(project, dataset, "x", cuts=(30.0, 60.0)), dataset))
    low, neutral, high, blank = card.characteristics[0].points
    new = pd.DataFrame({"x": [-np.inf, -5, 30, 45, 60, 900, np.inf, np.nan]})
    assert card.score(new).total.tolist() == [low, low, neutral, neutral, high, high, high, blank]
    assert neutral == blank == round(600 + 20 * np.log2(0.7 / 0.3 / 50))
    assert low < neutral < high


def test_reasons_are_the_largest_shortfalls(project):
    card = current_card(project)
    scores = card.score(loans(400, 2))
    reasons = scores.reasons(4)
    for row, found in enumerate(reasons.tolist()):
        lost = [one.best - scores.points(at)[row] for at, one in enumerate(card.characteristics)]
        expected = sorted((at for at in range(3) if lost[at] > 0), key=lambda at: -lost[at])
        assert found == (expected + [-1] * 4)[:4]
    assert (reasons[:, 2] == -1).any()


def test_each_change_puts_the_model_out_of_date_and_is_named(project):
    dataset = binned(loans())[1]
    changes = {
        "the bins of 'age'": by_hand(project, dataset, "age", cuts=(40.0,)),
        "the bins of 'age', 'debt'": settings.outdate(project, ["age", "debt"]),
        "include 'home'": settings.set_included(project, ["home"], False),
        "the role of 'debt'": settings.set_role(project, "debt", Role.IGNORED),
        "the weights": settings.set_role(project, "age", Role.WEIGHT),
        "the samples": settings.set_split(project, Split()),
        "the target": settings.set_role(project, "bad", Role.IGNORED),
        "the data": replace(project, data=replace(project.data, fingerprint="other")),
        "the selection settings": with_choices(project, force_in="noise"),
    }
    for cause, changed in changes.items():
        assert cause in out_of_date(changed)
        with pytest.raises(ScoreDeskError, match="out of date"):
            current_card(changed)


def test_taking_an_edit_back_or_rescaling_leaves_the_model_current(project):
    dataset, cuts = binned(loans())[1], project.variables["age"].binning.bins.cuts
    edited = by_hand(project, dataset, "age", cuts=(40.0,))
    assert out_of_date(by_hand(edited, dataset, "age", cuts=cuts)) == ""
    assert out_of_date(replace(with_choices(project, pdo=40, cutoff=500), test_opened="now")) == ""


def test_a_few_lucky_rows_are_flagged_and_set_no_standard_for_reasons():
    frame = loans()
    frame.loc[frame.index[frame.bad == 0][:25], "age"] = 99
    project, dataset = binned(frame)
    project = fit_model(by_hand(project, dataset, "age", cuts=(30.0, 45.0, 90.0)), dataset)
    age = next(one for one in current_card(project).characteristics if one.name == "age")
    assert age.points[3] > age.best == age.points[2]
    assert age.flags(project.variables["age"].binning)[2:] == [(), ("small", "pure"), ()]
    assert age.flags(None)[2:] == [(), ("pure",), ()]
