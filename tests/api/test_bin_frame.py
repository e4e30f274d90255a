from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.binning.variables import bin_pending
from scoredesk.core.errors import Cancelled
from scoredesk.core.samples import Sample, Split, SplitBy
from scoredesk.core.target import Kind
from scoredesk.data.choose_target import suggest_target
from scoredesk.data.dataset import Dataset
from scoredesk.data.profiles import profile_columns
from scoredesk.data.set_up import new_project
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.state import DataSource, Role
from scoredesk.runtime.parallel import map_on_cores


@pytest.fixture
def loans():
    rng = np.random.default_rng(0)
    income = rng.permutation(np.arange(400) * 173 + 9000)
    return pd.DataFrame(
        {
            "row": np.arange(400),
            "customer_id": rng.permutation(10**6)[:400],
            "reference": [f"AB-{n}" for n in range(400)],
            "comment": [f"called about loan {n}" for n in range(400)],
            "country": "NL",
            "nothing": np.nan,
            "opened": pd.date_range("2020", periods=400),
            "income": income,
            "flag": np.where(rng.random(400) < 0.3, 1, np.nan),
            "home": rng.choice(["own", "rent"], 400),
            "weight": rng.lognormal(size=400),
            "bad": (rng.random(400) < 9000 / income) * 1,
        }
    )


def start(frame):
    project = new_project(frame, DataSource(None, "", len(frame)))
    return settings.set_target(project, suggest_target("bad", frame["bad"]))


def test_ids_constants_and_free_text_are_ignored_with_the_reason(loans):
    project = start(loans)
    assert {name: project.variables[name].reason for name in project.with_role(Role.IGNORED)} == {
        "row": "an ID",
        "customer_id": "an ID",
        "reference": "an ID",
        "comment": "free text",
        "country": "constant",
        "nothing": "all blank",
    }
    assert (project.date, project.predictors) == ("opened", ["income", "flag", "home", "weight"])


@pytest.mark.parametrize("threads", [1, 4])
def test_a_frame_gives_what_each_variable_gives(loans, monkeypatch, threads):
    monkeypatch.setattr("os.cpu_count", lambda: threads)
    found = sd.bin_frame(loans, "bad", weights="weight", special={"income": [9000]})
    assert list(found) == ["income", "flag", "home"]
    for name, binned in found.items():
        special = [9000] * (name == "income")
        assert binned == sd.bin_variable(
            loans[name], loans["bad"], loans["weight"], special=special
        )


def test_labels_need_not_be_text_and_columns_can_be_named(loans):
    frame = loans[["row", "income", "bad"]].set_axis([0, 1, 2], axis=1)
    assert list(sd.bin_frame(frame, 2)) == [1]
    assert list(sd.bin_frame(frame, 2, columns=[0], weights=np.ones(400))) == [0]


def test_nothing_learnt_or_shown_depends_on_a_sealed_row(loans):
    def by_column(frame):
        return settings.set_split(
            start(frame), Split(SplitBy.COLUMN, column="part", test_values=("test",))
        )

    loans = loans.assign(part=np.where(np.arange(len(loans)) % 5, "train", "test"))

    def learn(frame):
        dataset = Dataset(frame)
        project = bin_pending(by_column(frame), dataset, installed())
        profiles = profile_columns(project, dataset, dataset.assignment(project), lambda *_: None)
        return project.variables, {name: (p.summary, p.distinct) for name, p in profiles.items()}

    sealed = Dataset(loans).assignment(by_column(loans)).rows(Sample.TEST)
    changed = loans.copy()
    changed.loc[sealed, ["income", "home"]] = [5, "boat"]
    assert learn(changed) == learn(loans)


def test_blank_and_excluded_targets_are_set_aside_and_counted():
    frame = pd.DataFrame({"x": range(10), "bad": [*"ggggbbb", "late", "late", None]})
    project = start(frame.assign(bad=["a", "b"] * 5))
    target = replace(project.target, events=("b",), excluded=("late",))
    assignment = Dataset(frame).assignment(settings.set_target(project, target))
    assert assignment.sizes[Sample.SET_ASIDE] == 3
    assert sd.bin_frame(frame, "bad", "b", exclude="late")["x"].table["count"].sum() == 7


def test_the_window_guesses_the_events_by_their_names():
    status = pd.Series(["Fully Paid", "Charged Off", "Policy: Charged Off", "Policy: Fully Paid"])
    assert suggest_target("s", status, Kind.BINARY).events == ("Charged Off", "Policy: Charged Off")
    assert suggest_target("s", pd.Series([1, 1, 2])).events == ("2",)


def test_cancelling_stops_the_remaining_items():
    done = []

    def progress(count, _):
        if count:
            raise Cancelled

    with pytest.raises(Cancelled):
        map_on_cores(
            lambda item: done.append(np.sort(np.arange(10**5))[item]), range(2000), progress
        )
    assert len(done) < 2000


def test_counts_give_the_bins_of_the_rows_that_they_count():
    counts = pd.DataFrame(
        {
            "x": [1, 1, 2, 2, 3, 3],
            "bad": [1, 0, 1, 0, 1, 0],
            "n": [500, 9500, 1000, 9000, 2000, 8000],
        }
    )
    rows = counts.loc[counts.index.repeat(counts.n), ["x", "bad"]]
    counted = sd.bin_frame(counts, "bad", weights="n", weight_kind="counts")["x"]
    assert counted.binning == sd.bin_frame(rows, "bad")["x"].binning
    assert counted.cuts == [2, 3]
    with pytest.raises(sd.ScoreDeskError, match="counts, but there are none"):
        sd.bin_frame(rows, "bad", weight_kind="counts")
    with pytest.raises(sd.ScoreDeskError, match="kind of weights"):
        sd.bin_frame(counts, "bad", weights="n", weight_kind="count")
