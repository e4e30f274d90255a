"""Dates that pandas has left as text stay off a card, as those of a file do."""

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd

SPELLINGS = {
    "month": lambda days: days.strftime("%b-%Y"),
    "iso": lambda days: days.strftime("%Y-%m-%d"),
    "day first": lambda days: days.strftime(" %d/%m/%Y "),
    "objects": lambda days: days.date,
    "categorical": lambda days: pd.Categorical(days.strftime("%Y-%m")),
    "blank words": lambda days: days.strftime("%Y-%m").where(days.month > 3, "N/A"),
}


def loans(spell):
    random = np.random.default_rng(0)
    month, income = random.integers(12, size=2000), random.normal(size=2000)
    bad = random.random(2000) < 1 / (1 + np.exp(2 + income - month / 5))
    issued = spell(pd.date_range("2011-01-01", periods=12, freq="MS")[month])
    band = random.choice(["1-2000", "2001-5000", "5001+"], 2000)
    return pd.DataFrame({"issued": issued, "band": band, "income": income, "bad": bad.astype(int)})


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_text_dates_are_left_out_and_bands_are_not(spell):
    frame = loans(spell)
    with pytest.warns(UserWarning, match="Dates held as text are left out: 'issued'"):
        project = sd.new_project(frame, "bad")
    assert project.project.predictors == ["band", "income"]
    assert list(sd.bin_frame(frame, "bad")) == ["band", "income"]


@pytest.mark.parametrize("estimator", ["WoeEncoder", "ScorecardClassifier"])
def test_an_estimator_bins_them_only_if_they_are_named(estimator):
    rows, make = loans(SPELLINGS["month"]), getattr(sd, estimator)
    bad = rows.pop("bad")
    with pytest.warns(UserWarning, match="Dates held as text are left out: 'issued'"):
        assert list(make().fit(rows, bad).bins_) == ["band", "income"]
    asked = make(variables={"issued": {"categorical": True}}).fit(rows, bad)
    assert asked.bins_["issued"].iv > 0.1
    assert "issued" in make(project=asked.project_).fit(rows, bad).bins_


def test_they_can_be_asked_for():
    frame = loans(SPELLINGS["month"])
    assert sd.bin_frame(frame, "bad", columns=["issued"])["issued"].iv > 0.1
    with pytest.warns(UserWarning, match="held as text"):
        project = sd.new_project(frame, "bad")
    assert "issued" in project.set_role("issued", "predictor").fit().project.model.names
