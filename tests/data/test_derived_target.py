"""A target that is made by conditions, and where its indeterminate rows fall."""

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.model.indeterminates import Indeterminates, Placing, Standing
from scoredesk.project.derived_target import Definition
from tests.data.test_exclusions import samples

BAD, LATE = "dpd >= 90", "dpd BETWEEN 30 AND 89"


def arrears(rows=3000):
    random = np.random.default_rng(3)
    age, debt = random.integers(20, 70, rows), random.random(rows).round(4)
    risk = (45 - age) / 15 + 2 * debt + random.normal(0, 1, rows)
    dpd = np.clip(40 * (risk - 0.7), 0, None).round()
    dpd[::50] = np.nan
    day = pd.date_range("2020-01-01", periods=rows, freq="6h").normalize()
    return pd.DataFrame({"dpd": dpd, "age": age, "debt": debt, "day": day})


@pytest.fixture(scope="module")
def frame():
    return arrears()


@pytest.fixture(scope="module")
def project(frame):
    how = {"event_when": BAD, "indeterminate_when": LATE, "test_from": "2021-09-01"}
    return sd.new_project(frame, "default", **how).fit()


def test_each_row_gets_its_outcome_and_the_source_is_no_predictor(frame, project):
    found, seen = project.waterfall(), frame[frame.day < "2021-09-01"]
    assert found.rows["Blank target"] == frame.dpd.isna().sum()
    assert found.rows["Indeterminate"] == seen.dpd.between(30, 89).sum()
    assert found.events["Training"] == (seen.dpd >= 90).sum()
    assert set(project.bins) == {"age", "debt"}
    assert project.score(frame[["age", "debt"]]).score.notna().all()


def test_how_many_sealed_rows_are_indeterminate_is_told_only_once_they_are_open(frame):
    how = {"event_when": BAD, "indeterminate_when": LATE, "test_from": "2021-09-01"}
    project, later = sd.new_project(frame, "default", **how), frame.dpd[frame.day >= "2021-09-01"]
    assignment = project._dataset.assignment(project.project)
    assert project.waterfall().rows["Test"] == later.count()
    assert assignment.sealed_count(project.project) == later.count()
    opened = project.open_test().waterfall().rows
    assert opened["Test"] == later.count() - later.between(30, 89).sum()
    assert opened["Indeterminate"] == frame.dpd.between(30, 89).sum()


def test_whatever_else_is_made_from_the_source_is_no_predictor_either(frame):
    started = sd.new_project(frame.assign(flag=frame.index % 2), "flag")
    started = started.derive("months_late", "dpd / 30").derive("over", "dpd >= 90")
    assert set(started.set_target("over").bins) == {"age", "debt"}
    assert set(started.define_target("default", "months_late >= 3").bins) == {"age", "debt"}


def test_indeterminates_are_placed_among_the_open_rows(frame, project):
    seen = frame[frame.day < "2021-09-01"].dropna()
    scores = project.score(seen).score
    outcome = pd.cut(seen.dpd, [-1, 29, 89, np.inf], labels=["good", "indeterminate", "bad"])
    found = project.indeterminates().groupby("outcome")
    for name, own in scores.groupby(outcome, observed=True):
        bands = found.get_group(name)
        assert bands["mean"].iloc[0] == pytest.approx(own.mean())
        edges = [float(label[1:].split(",")[0]) for label in bands.band[1:]]
        counts = np.bincount(np.searchsorted(edges, own, "right"), minlength=len(bands))
        assert bands.rows.tolist() == counts.tolist()


def test_the_report_says_where_they_fall(project, tmp_path):
    project.export(tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text()
    assert "on average, between the bads" in text
    assert "Bad if dpd &gt;= 90; otherwise indeterminate if dpd BETWEEN 30 AND 89" in text


def test_another_definition_or_matured_arrears_move_no_row(frame):
    project = sd.new_project(frame, "default", event_when=BAD).fit()
    stricter = project.define_target("default", "dpd >= 60")
    assert stricter.out_of_date
    assert stricter.waterfall().events["Training"] > project.waterfall().events["Training"]
    for changed in (stricter, project.recount(frame.assign(dpd=frame.dpd + 10))):
        assert (samples(changed) == samples(project)).all()
        assert changed.project.broken_seal is None
    assert (samples(project) == Sample.TEST).sum() == pytest.approx(0.2 * frame.dpd.count(), abs=1)


def test_a_definition_is_found_again_in_its_formula():
    nested = Definition("CASE WHEN a > 1 THEN b ELSE c END > 2", "note = 'WHEN'")
    assert Definition.behind(nested.formula) == nested
    assert Definition.behind("CASE WHEN a THEN 'x' WHEN b THEN 'y' END") is None


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"event_when": "dpd > 9999"}, "No row is bad"),
        ({"event_when": "dpd >= 0"}, "No row is good"),
        ({"event_when": BAD, "event": 1}, "takes no event="),
        ({"indeterminate_when": LATE}, "needs event_when="),
    ],
)
def test_a_faulty_definition_is_refused(frame, how, cause):
    with pytest.raises(ScoreDeskError, match=cause):
        sd.new_project(frame, "default", **how)


def test_the_command_line(frame, project, tmp_path, capsys):
    data, saved = str(tmp_path / "loans.csv"), str(tmp_path / "p.scoredesk")
    frame.to_csv(data, index=False)
    flags = ["--event-when", BAD, "--indeterminate-when", LATE, "--test-from", "2021-09-01"]
    assert main(["bin", data, "--target", "default", *flags, "-o", saved]) == 0
    assert main(["fit", saved]) == main(["samples", saved]) == 0
    assert "Of indeterminates" in capsys.readouterr().out
    pd.testing.assert_frame_equal(sd.open_project(saved).indeterminates(), project.indeterminates())


def test_the_manual(frame, tmp_path, monkeypatch, doc_examples):
    monkeypatch.chdir(tmp_path)
    days = frame.day - pd.DateOffset(years=10)
    frame.assign(day=days, term=36 + frame.index % 3 * 24).to_csv("loans.csv", index=False)
    names = {}
    exec(*doc_examples("samples.md"), names)
    assert names["project"].waterfall().rows["Policy"] == 1000


@pytest.mark.parametrize(
    ("means", "where"),
    [((500, 520, 540), "between"), ((540, 520, 500), "between"), ((500, 490, 540), "beyond")],
)
def test_the_verdict_suits_a_scale_of_either_direction(means, where):
    one = np.ones(1)
    placings = dict(zip(Standing, (Placing(mean, one, one) for mean in means), strict=False))
    assert f"{where} the bads" in Indeterminates(("all",), placings).verdict
