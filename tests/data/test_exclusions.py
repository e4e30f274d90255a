"""Exclusions and the waterfall, against pandas; and what they may tell of the sealed rows."""

import json
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoredesk as sd
from scoredesk.binning.copying import copy_bins
from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.exclusion import Exclusion
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.data.set_up import new_project
from scoredesk.project.exclusions import put_exclusion
from scoredesk.project.state import DataSource
from tests.data.test_sample_assignment import book, recount

CONDITIONS = {
    "age > 60": lambda frame: frame.age > 60,
    "NOT (debt < 0.7)": lambda frame: frame.debt >= 0.7,
    "YEAR(opened) = 2020": lambda frame: frame.opened.dt.year == 2020,
    "home = 'rent' AND income < 2500": lambda frame: (frame.home == "rent") & (frame.income < 2500),
}


@pytest.fixture(scope="module")
def frame():
    table = book(2000).drop(columns=["loss", "customer", "insured"]).reset_index(drop=True)
    return table.assign(id=np.arange(2000) * 7)[["id", *table.columns]]


@pytest.fixture(scope="module")
def project(frame):
    return sd.new_project(frame, "bad", split="60/20/20")


def samples(project):
    return project._dataset.assignment(project.project).samples


@settings(max_examples=25)
@given(st.lists(st.sampled_from(list(CONDITIONS)), unique=True))
def test_exclusions_take_out_their_rows_and_move_no_other(frame, project, chosen):
    state, dataset = project.project, project._dataset
    before, gone = samples(project), np.zeros(len(frame), bool)
    for condition in chosen:
        state = put_exclusion(state, condition)
        gone |= CONDITIONS[condition](frame).to_numpy()
    assignment = dataset.assignment(state)
    assert (assignment.samples == np.where(gone, Sample.SET_ASIDE, before)).all()
    assert (assignment.sealed(state) == (before == Sample.TEST)).all()


def test_the_waterfall_accounts_for_every_row_at_its_first_cause(frame):
    at = frame.index
    status = frame.bad.map({0: "good", 1: "bad"}).mask(at % 11 == 0, "late").mask(at % 13 == 0)
    table = frame.drop(columns="bad").assign(
        status=status,
        w=np.where(at % 17 == 0, 0, 1.5 + at % 3),
        opened=frame.opened.mask(at % 19 == 0),
    )
    found = sd.new_project(
        table,
        "status",
        "bad",
        exclude="late",
        weight="w",
        exclude_rows={"Old": "age > 60", "Debt": "NOT (debt < 0.7)"},
        test_from="2022-03-01",
        split="75/25",
    ).waterfall()
    causes = {
        "Old": table.age > 60,
        "Debt": table.debt >= 0.7,
        "Blank target": status.isna(),
        "Zero weight": table.w == 0,
        "Blank date": table.opened.isna(),
        "Indeterminate": (status == "late") & (table.opened < "2022-03-01"),
    }
    assert list(found.index) == [
        *("All rows", *causes, "Modelling population"),
        *("Training", "Validation", "Test"),
    ]
    left = pd.Series(True, at)
    for name, rows in causes.items():
        assert found.rows[name] == (rows & left).sum() > 0
        left &= ~rows
        assert found.left[name] == left.sum()
    assert found.rows.iloc[-3:].sum() == found.rows["Modelling population"] == left.sum()
    seen = table[causes["Old"] & ~(table.opened >= "2022-03-01") & (table.w > 0)]
    seen = seen[seen.status.isin(["good", "bad"])]
    assert found.events["Old"] == (seen.status == "bad").sum()
    assert found["mean"]["Old"] == pytest.approx(np.average(seen.status == "bad", weights=seen.w))
    assert found.loc["Test", ["weight", "events", "mean"]].isna().all()


@pytest.mark.parametrize(
    "condition",
    ["age > 60", "bad = 1 AND age > 40", "recovered > 0 AND age > 40", "marked = 1 AND age > 40"],
)
def test_no_figure_depends_on_a_sealed_outcome(frame, condition):
    def waterfall(bad):
        table = frame.assign(bad=bad, recovered=bad * 100.0)
        started = sd.new_project(table, "bad", test_from="2022-03-01")
        return started.derive("marked", "bad * 1").exclude_rows(condition).waterfall()

    flipped = frame.bad.where(frame.opened < "2022-03-01", 1 - frame.bad)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pd.testing.assert_frame_equal(waterfall(frame.bad), waterfall(flipped))


def test_an_exclusion_that_tells_the_outcome_reaches_the_test_sample_once_it_is_open(frame):
    project = sd.new_project(frame, "bad")
    tested, meets = (
        samples(project) == Sample.TEST,
        frame.eval("bad == 1 and home == 'rent' and age > 50"),
    )
    excluded = project.exclude_rows("bad = 1 AND home = 'rent' AND age > 50").fit()
    assert excluded.waterfall().rows["Test"] == tested.sum()
    opened = excluded.open_test()
    assert opened.waterfall().rows["Test"] == (tested & ~meets).sum()
    assert not opened.out_of_date


def test_bins_are_those_of_the_training_rows_that_are_left(frame, project):
    training = frame[(samples(project) == Sample.TRAINING) & ~(frame.age > 60)]
    expected = sd.bin_variable(training.debt, training.bad).table
    pd.testing.assert_frame_equal(project.exclude_rows("age > 60").bins["debt"].table, expected)


def test_only_a_change_of_rows_outdates_the_model_and_each_edit_is_logged(project, tmp_path):
    fitted = project.exclude_rows("age > 60", reason="Policy").exclude_rows("debt > 0.9").fit()
    tidied = fitted.edit_exclusion("debt > 0.9", name="Debt").edit_exclusion("Debt", position=0)
    assert tidied.exclusions == {"Debt": "debt > 0.9", "Policy": "age > 60"}
    assert not tidied.out_of_date
    for changed in (tidied.edit_exclusion("Debt", "debt > 0.8"), tidied.remove_exclusion("Debt")):
        assert "exclusions" in changed.out_of_date
        assert changed.project.broken_seal is None
    logged = [(one.after, one.reason) for one in tidied.project.changes if "exclusion" in one.after]
    assert logged == [
        ("exclusion Policy: age > 60", "Policy"),
        ("exclusion debt > 0.9", ""),
        ("exclusion Debt: debt > 0.9", ""),
        ("exclusions in the order Debt; Policy", ""),
    ]
    tidied.save(tmp_path / "p.scoredesk")
    reopened = sd.open_project(tmp_path / "p.scoredesk")
    pd.testing.assert_frame_equal(reopened.waterfall(), tidied.waterfall())
    assert not reopened.out_of_date


def test_a_special_code_is_met_only_by_name_and_changing_it_outdates_all(frame):
    table = frame.assign(age=frame.age.mask(frame.index < 100, -9))
    young = sd.new_project(table, "bad", exclude_rows="age < 25").fit()
    coded = young.set_special(-9, "age")
    assert young.waterfall().rows.iloc[1] - coded.waterfall().rows.iloc[1] == 100
    assert coded.bins["debt"].table["count"].sum() == coded.waterfall().rows["Training"]
    assert coded.out_of_date
    assert coded.exclude_rows("age = -9").waterfall().rows["age = -9"] == 100


def test_an_excluded_row_is_scored_but_is_in_no_comparison_with_new_rows(frame, project, tmp_path):
    fitted = project.set_role("income", "ignored").exclude_rows("income < 2500", "Low")
    fitted = fitted.exclude_rows("opened >= '2022-06-01'", "Immature").fit().open_test()
    assert fitted.score(frame).score.notna().all()
    frame.to_csv(tmp_path / "new.csv", index=False)
    kept = frame[frame.income >= 2500].drop(columns="income")
    with pytest.warns(UserWarning, match="Not applied|leave out") as told:
        found = [fitted.stability(new).psi.tolist() for new in (kept, frame, tmp_path / "new.csv")]
    assert found[0] == found[1] == found[2]
    assert {str(one.message) for one in told} == {
        "Not applied, being of a period or an outcome: 'Immature'.",
        "Not applied, for want of their columns: 'Low'.",
        f"The project's exclusions leave out {(frame.income < 2500).sum():,} new rows.",
    }


def test_an_exclusion_of_young_accounts_does_not_empty_a_later_file(frame, tmp_path):
    table = frame.assign(on_book=frame.index % 60, product=np.where(frame.index % 7 < 2, "A", "B"))
    rules = {"Young": "on_book < 12", "Other product": "product <> 'A'"}
    fitted = sd.new_project(table, "bad", split="100", ignore=["on_book"], exclude_rows=rules).fit()
    later = table.assign(on_book=frame.index % 14)
    later.to_csv(tmp_path / "new.csv", index=False)
    ours = later[later["product"] == "A"].drop(columns="on_book")
    with pytest.warns(UserWarning, match="Not applied|leave out") as told:
        found = [fitted.stability(new).psi.tolist() for new in (ours, later, tmp_path / "new.csv")]
    assert found[0] == found[1] == found[2]
    said = "Not applied: 'Young', which would leave out 86% of the new rows, against 20%"
    assert any(str(one.message).startswith(said) for one in told)
    with pytest.warns(UserWarning, match="Not applied|leave out"):
        assert fitted.monitor(later, by="file").periods.rows.tolist() == [len(ours)]


def test_a_recount_keeps_the_exclusions_and_needs_their_columns(frame, project):
    excluded = project.set_role("income", "ignored").exclude_rows("income < 2000", "Low")
    fewer = frame.iloc[:1500]
    assert excluded.recount(fewer).waterfall().rows["Low"] == (fewer.income < 2000).sum()
    with pytest.raises(ScoreDeskError, match="no longer has these columns: 'income'"):
        excluded.recount(frame.drop(columns="income"))


def test_counts_are_excluded_as_rows(frame):
    table = frame.iloc[:400].assign(n=3)
    found = sd.new_project(table, "bad", weight="n", weight_kind="counts", exclude_rows="age > 60")
    assert found.waterfall().rows.iloc[:2].tolist() == [1200, 3 * (table.age > 60).sum()]


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("agee > 60", "Did you mean 'age'"),
        ("age", "Expected a condition"),
        ("age > 0", "every training row"),
        ("bad = 1", "no row is an event"),
        (" ", "needs a condition"),
        (60, "must be text"),
    ],
)
def test_a_faulty_condition_is_refused(project, condition, cause):
    with pytest.raises(ScoreDeskError, match=cause):
        project.exclude_rows(condition)


def test_a_condition_that_no_row_meets_is_warned_of(project):
    with pytest.warns(UserWarning, match="excludes nothing"):
        project.exclude_rows("home LIKE 'rnet%'")


def test_a_name_comes_before_a_colon_outside_quotes():
    assert Exclusion.read("Policy: term > 60") == Exclusion("Policy", "term > 60")
    assert Exclusion.read("note = 'a: b'").condition == "note = 'a: b'"


def test_the_command_line_and_both_reports_show_the_waterfall(frame, tmp_path, capsys):
    data, saved = str(tmp_path / "loans.csv"), str(tmp_path / "p.scoredesk")
    frame.to_csv(data, index=False)
    flags = ["--target", "bad", "--exclude-rows", "Policy <b>: age > 60", "-o", saved]
    assert main(["bin", data, *flags]) == 0
    assert "Excluded: Policy <b>" in capsys.readouterr().out
    assert main(["samples", saved, "--json"]) == 0
    line = json.loads(capsys.readouterr().out)["waterfall"][1]
    assert (line["condition"], line["rows"]) == ("age > 60", (frame.age > 60).sum())
    for name in ("r.html", "r.xlsx"):
        sd.open_project(saved).export(tmp_path / name)
    assert "Excluded: Policy &lt;b&gt;" in (tmp_path / "r.html").read_text()
    with zipfile.ZipFile(tmp_path / "r.xlsx") as book_file:
        assert any(b"Excluded: Policy &lt;b&gt;" in book_file.read(n) for n in book_file.namelist())


def test_data_that_an_exclusion_would_empty_does_not_break_the_seal(frame, project):
    fitted = project.exclude_rows("age > 40").fit().project
    older = frame[frame.age > 40]
    recounted = recount(fitted, older)
    assert recounted.broken_seal is None
    assert recounted.exclusions == fitted.exclusions


def test_copied_bins_bring_the_exclusions_that_work_on_the_new_data(frame, project):
    source = project.exclude_rows("age > 60", "Old").exclude_rows("YEAR(opened) = 2022", "Late")
    later = frame[frame.opened.dt.year == 2022].assign(id=lambda rows: rows.id + 1)
    blank = new_project(later, DataSource(None, "", len(later)))
    copied = copy_bins(blank, Dataset(later), source.project, "last year")
    assert copied.project.exclusions == (Exclusion("Old", "age > 60"),)
    assert "No training row" in copied.skipped["The exclusion Late"]


def test_a_condition_that_tells_an_amount_spares_the_sealed_rows(frame):
    loss = np.where(frame.index % 20 == 0, 0.1, 0.9) + frame.index / 1e5
    table = frame.drop(columns="bad").assign(loss=loss, recovered=(1 - loss) * 1000)
    found = sd.new_project(table, "loss", exclude_rows=["recovered > 500", "age > 60"]).waterfall()
    assert found.deferred.iloc[1:3].tolist() == [True, False]


def test_declined_applicants_are_neither_indeterminate_nor_sealed(frame):
    status = frame.bad.map({0: "good", 1: "bad"}).mask(frame.index % 7 == 0, "late")
    status = status.mask(frame.index % 5 == 0, "declined")
    table = frame.drop(columns="bad").assign(status=status)
    project = sd.new_project(table, "status", "bad", exclude=["late", "declined"], seed=2)
    inferred = project.infer_rejects(values="declined").fit()
    found = inferred.waterfall()
    assert found.rows["Declined applicants"] == 400
    assert found.rows["Test"] == pytest.approx(320, abs=1)
    placed = inferred.indeterminates().groupby("outcome").rows.sum()
    assert placed["indeterminate"] == found.rows["Indeterminate"]
