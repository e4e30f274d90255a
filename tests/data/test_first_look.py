"""Columns whose values show that they are no predictors: dates, counts and groups."""

import numpy as np
import pandas as pd
import pytest

from scoredesk.core.target import evident_event
from scoredesk.data.choose_target import choose_target
from scoredesk.data.set_up import new_project
from scoredesk.data.suggestions import Likeness, Suggestion, suggestions
from scoredesk.data.time_axis import with_time_axis
from scoredesk.project import settings
from scoredesk.project.engine_table import DUCKDB, EngineTable
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.state import DataSource, Role
from tests.modelling import loans

DAYS = pd.Series(pd.date_range("2015", periods=3000))


def start(frame):
    project = new_project(frame, DataSource(None, "", len(frame)))
    return with_time_axis(settings.set_target(project, choose_target("bad", frame.bad)), frame)


@pytest.mark.parametrize("outcome", [0, 1])
@pytest.mark.parametrize("never", [pd.NaT, pd.Timestamp("1900-01-01")])
def test_a_date_of_one_outcome_is_not_the_time_axis(outcome, never):
    frame = loans().assign(bad=(np.arange(3000) % 40 == 0) * 1)
    frame["ended"] = DAYS.where(frame.bad == outcome, never)
    project = start(frame)
    assert (project.date, project.variables["ended"].reason) == (None, IgnoredAs.OUTCOME_DATE)
    assert start(frame.assign(opened=DAYS)).date == "opened"


def test_a_date_that_only_rows_without_an_outcome_lack_is_the_time_axis():
    accepted = np.arange(3000) % 3 == 0
    frame = loans().assign(opened=DAYS.where(accepted), bad=lambda rows: rows.bad.where(accepted))
    project = start(frame)
    assert project.date == "opened"
    assert with_time_axis(settings.set_role(project, "opened", Role.IGNORED), frame).date is None


def test_no_other_date_takes_the_place_of_one_that_the_analyst_has_ignored():
    frame = loans().assign(opened=DAYS, born=DAYS - pd.Timedelta(days=9000))
    project = settings.set_role(start(frame), "opened", Role.IGNORED)
    assert with_time_axis(project, frame).date is None


def banded(rows, seed=0):
    frame = loans(rows, seed)
    return frame.assign(age=frame.age // 5, debt=frame.debt.round(1))


@pytest.mark.parametrize("name", ["count", "n_accounts", "volume"])
def test_a_table_of_counts_shows_itself(name):
    single = banded(20_000)
    frame = single.groupby(list(single), dropna=False).size().rename(name).reset_index()
    project = start(frame)
    assert project.predictors == ["age", "debt", "home", "noise"]
    for one in (project, settings.set_role(project, name, Role.WEIGHT)):
        assert suggestions(one, frame) == [Suggestion(Likeness.COUNTS, name, 20_000)]


@pytest.mark.parametrize("rows", [30, 100, 300, 1000])
def test_single_loans_are_not_taken_for_counts_or_groups(rows):
    for seed in range(10):
        frame = banded(rows, seed).assign(enquiries=np.random.default_rng(seed).poisson(6, rows))
        project = start(frame)
        assert (project.with_role(Role.IGNORED), suggestions(project, frame)) == ([], [])


@pytest.mark.parametrize("shape", [lambda n: n + 500_000, "AG/{}".format])
@pytest.mark.parametrize("kept", [["age", "home"], ["month"]])
def test_a_customer_shows_by_its_traits_or_its_months(shape, kept):
    customer = np.arange(3000) // 12
    beside = loans(250).iloc[customer].reset_index().assign(month=np.arange(3000) % 12)
    frame = loans()[["debt", "bad"]].assign(cif=list(map(shape, customer)), **beside[kept])
    project = start(frame.sample(frac=1, random_state=0))
    assert project.predictors == ["debt", *kept]
    assert suggestions(project, frame) == [Suggestion(Likeness.GROUP, "cif", 250)]


def account_months(name, numbers):
    account = np.arange(3000) // 12
    return loans()[["debt", "bad"]].assign(
        **{name: numbers[account]},
        opened=DAYS.to_numpy()[account * 37 % 250],
        month=DAYS.to_numpy()[1000 + np.arange(3000) % 12 * 30],
    )


def test_account_numbers_with_gaps_are_no_predictor():
    project = start(account_months("AccountNo", np.arange(250) * 701))
    assert project.predictors == ["debt"]


def test_the_month_is_the_time_axis_though_the_opening_comes_first():
    frame = account_months("cif", np.arange(250))
    project = start(frame)
    assert project.date == "month"
    assert with_time_axis(settings.set_role(project, "opened", Role.DATE), frame).date == "opened"


def test_numbers_that_count_up_in_the_table_are_known_in_its_sample():
    random = np.random.default_rng(0)
    frame = account_months("cif", np.sort(random.choice(25_000, 250, replace=False)))
    frame["seq"] = random.choice(300_000, 3000, replace=False)
    source = DataSource(None, "", 300_000, engine=EngineTable(DUCKDB, (), 3000))
    project = new_project(frame, source)
    assert project.predictors == ["debt", "bad"]
    (found,) = suggestions(project, frame)
    assert str(found).startswith("'cif' looks like a group: its values repeat.")


def test_a_predictor_with_columns_derived_from_it_is_no_group():
    frame = loans().assign(
        decade=lambda rows: rows.age // 10,
        log_age=lambda rows: np.log(rows.age),
        dealer=[f"D{n % 200}" for n in range(3000)],
        region=[f"R{n % 200 % 7}" for n in range(3000)],
    )
    project = start(frame)
    assert (project.with_role(Role.IGNORED), suggestions(project, frame)) == ([], [])


@pytest.mark.parametrize(
    ("name", "event"),
    [
        *((name, "0") for name in ("goodloan", "loangood", "paidoff", "fullypaid", "nodefault")),
        *((name, "1") for name in ("badloan", "notgood", "goods", "goodwill", "unpaid", "prepaid")),
        ("goodbad", None),
    ],
)
def test_words_run_together_name_the_event(name, event):
    assert evident_event(("0", "1"), name) == event
