import numpy as np
import pandas as pd
import pytest

from scoredesk.sdk import Style
from tests.modelling import loans


@pytest.fixture
def frame():
    days = pd.date_range("2020-01-01", periods=1000)
    part = np.repeat(["build", "check", "later"], [700, 200, 100])
    return loans(1000).assign(day=days, part=part, amount=np.arange(1000) % 400 + 0.5)


@pytest.fixture
def form(analyst, frame, tmp_path):
    frame.to_csv(tmp_path / "loans.csv", index=False)
    analyst.open(tmp_path / "loans.csv")
    analyst.choose_target("bad")
    return analyst.page.samples


def sizes(analyst):
    table = analyst.page.samples.sizes
    return dict(zip(analyst.read(table, "Sample"), analyst.read(table, "Rows"), strict=True))


def rates(*parts):
    return [Style.PERCENT.write(part.bad.mean()) for part in parts]


def test_shares_and_the_seed_are_typed_and_undone(analyst, form):
    assert sizes(analyst) == {"Training": "800", "Test": "200"}
    assert analyst.read(form.sizes, "Event rate")[1] == "sealed"
    analyst.choose(form.way, "Random")
    analyst.type(form.shares, "60/25/15")
    assert sizes(analyst) == {"Training": "600", "Validation": "250", "Test": "150"}
    before = analyst.session.assignment.samples
    analyst.type(form.seed, "7")
    assert (analyst.session.assignment.samples != before).any()
    analyst.type(form.shares, "60/60")
    assert "add up to 100" in analyst.page.changes.banner.text
    assert form.shares.text() == "60/25/15"
    analyst.session.undo()
    analyst.settle()
    assert form.seed.value() == 1
    assert (analyst.session.assignment.samples == before).all()


def test_out_of_time(analyst, form, frame):
    analyst.choose(form.way, "Out of time")
    assert sizes(analyst) == {"Training": "800", "Test": "200"}
    assert not form.shares.isVisible()
    analyst.type(form.marks["validation"], "2021")
    assert form.marks["validation"].text() == "from 2021-01-01"
    assert analyst.read(form.sizes, "Event rate") == [*rates(frame[:366], frame[366:800]), "sealed"]
    for text, cause in [("next May", "year-month-day"), ("2020-06", "must start before")]:
        analyst.type(form.marks["test"], text)
        assert cause in analyst.page.changes.banner.text
    analyst.type(form.marks["validation"], "")
    analyst.type(form.marks["test"], "2030")
    assert "No row is held out" in form.notice.text
    analyst.type(form.marks["test"], "2019")
    assert "No training row" in analyst.page.problem.text


def test_by_a_column(analyst, form, frame):
    analyst.choose(form.way, "By a column")
    assert form.column.currentText() == "part"
    assert form.column.findText("bad") == form.column.findText("day") == -1
    assert "No row is held out" in form.notice.text
    analyst.type(form.marks["test"], "latter")
    assert "Did you mean 'later'" in analyst.page.changes.banner.text
    analyst.type(form.marks["test"], "Later")
    analyst.type(form.marks["validation"], "check")
    assert not form.notice.text
    assert analyst.read(form.sizes, "Event rate") == [*rates(frame[:700], frame[700:900]), "sealed"]
    assert "part" not in analyst.project.predictors
    analyst.choose(form.way, "Stratified")
    assert "part" in analyst.project.predictors
    assert sizes(analyst) == {"Training": "800", "Test": "200"}


def test_a_share_draws_one_sample_at_random_beside_the_other(analyst, form):
    analyst.choose(form.way, "Out of time")
    assert not form.seed.isVisible()
    analyst.type(form.marks["validation"], "25%")
    assert form.marks["validation"].text() == "25% at random"
    assert sizes(analyst) == {"Training": "600", "Validation": "200", "Test": "200"}
    assert form.seed.isVisible()
    analyst.type(form.marks["test"], "10%")
    analyst.type(form.marks["validation"], "2022-06-19")
    assert sizes(analyst) == {"Training": "810", "Validation": "100", "Test": "90"}
