"""Grades, recalibrations, inherited cards, reports and exports on an engine, against a frame's."""

import runpy
from dataclasses import replace

import numpy as np
import pytest

from scoredesk.core.samples import Sample
from scoredesk.evaluation.model_effect import model_effect
from scoredesk.exports.formats import usual_source
from scoredesk.jobs.grades import calibration_tests, find_grades
from scoredesk.model.grades.recalibrate import Aim, own_basis, recalibrated
from scoredesk.model.grades.search import GradeLimits
from scoredesk.model.worth import worth_of_variables
from scoredesk.plugin_host.registry import installed
from scoredesk.project.engine_table import EngineTable
from scoredesk.project.recalibration import Adjust
from scoredesk.report.build import build_report
from tests.engines.accounts import accounts, as_parts, pair, project_on
from tests.engines.test_same_figures import assert_same, both, fitted


@pytest.fixture(scope="module", params=[None, "weight"])
def cards(request, tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("cards"), weight=request.param, split="60/20/20")


def test_grades_and_their_tests_are_the_frames(cards):
    graded = both(find_grades, cards, GradeLimits())
    assert graded[0].grades == graded[1].grades
    ours, theirs = (
        calibration_tests(project, one._dataset) for project, one in zip(graded, cards, strict=True)
    )
    assert_same(ours.summary, theirs.summary)
    assert_same(ours.table(Sample.VALIDATION), theirs.table(Sample.VALIDATION))


@pytest.mark.parametrize(
    "aim", [Aim(), Aim(Adjust.SLOPE, None, True), Aim(Adjust.RATE, 0.05, True)]
)
def test_a_recalibration_on_a_sample_is_the_frames(cards, aim):
    ours, theirs = (
        recalibrated(one.project, basis, aim).model.recalibrations[-1]
        for one, basis in zip(cards, both(own_basis, cards, Sample.VALIDATION), strict=True)
    )
    assert_same(replace(ours, time=theirs.time), theirs, within=1e-7)


def test_a_report_has_the_frames_tables_from_one_scan(cards):
    traffic = cards[0]._dataset.opened.table.engine.traffic
    before = traffic.queries
    ours, theirs = ({one.title: one for one in r.sections} for r in both(build_report, cards))
    assert traffic.queries - before == 1
    assert list(ours) == list(theirs)
    for title in ours.keys() - {"Summary", "Data and samples", "Selection", "Changes"}:
        assert_same(ours[title], theirs[title], title, within=1e-5)
    (facts, *tables), (_, *wanted) = (one["Data and samples"].blocks for one in (ours, theirs))
    assert_same(tables[:-1], wanted[:-1])
    for words in ("DuckDB", "30,000 rows", "a stable hash of 'account_id'", "rest on a sample of"):
        assert words in repr(facts)


def test_what_rests_on_the_sample_says_so(cards):
    engine = cards[0]
    sample = engine._dataset.which_rows(engine.project)
    assert sample in worth_of_variables(engine.project, engine._dataset).caveat
    sections = {one.title: one for one in build_report(engine.project, engine._dataset).sections}
    (steps,) = (one for one in sections["Selection"].blocks if getattr(one, "title", "") == "Steps")
    assert sample in steps.help
    edited = engine.set_cuts("bureau", [550, 650])
    assert sample in str(model_effect(edited.project, edited._dataset, installed()))


def test_an_inherited_card_is_counted_on_all_the_rows(tmp_path):
    projects = pair(accounts(), tmp_path)
    projects[0].fit().export(tmp_path / "card.pmml")
    theirs, ours = (one.import_card(tmp_path / "card.pmml") for one in projects)
    assert ours.project.model.rows == theirs.project.model.rows > 20_000
    assert_same(*([term.tally for term in one.project.model.terms] for one in (ours, theirs)))


def test_a_query_is_for_the_projects_own_engine_and_table(cards, tmp_path):
    assert "DuckDB" in cards[0].export(tmp_path / "ours.sql").checked
    assert "SQLite" in cards[0].export(tmp_path / "ours.sql", dialect="sqlite").checked
    table = EngineTable("postgresql://db/risk", ("risk", "loans"))
    assert usual_source(table) == ("postgres", "risk.loans")
    assert usual_source(EngineTable("spark", ("parquet", "/data/loans"))) == ("spark", "applicants")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("sample_rows", [4000, 50_000])
def test_code_reads_the_tables_own_spellings_without_reading_its_files(tmp_path, sample_rows):
    frame = accounts()
    frame["bureau"] = frame.bureau.map("{:,.2f}".format).where(frame.noise > 0, "N/A")
    frame.loc[:8, "home"] = " RENT"
    project = project_on(
        as_parts(frame, tmp_path / "parts"), engine="duckdb", sample_rows=sample_rows
    ).fit()
    assert {"home", "bureau"} <= {*project.project.model.names}
    done = project.export(tmp_path / "card.py")
    assert not done.notices
    assert ("a sample of" in done.checked) == (sample_rows == 4000)
    score, rows = runpy.run_path(tmp_path / "card.py")["score"], frame[:300]
    found = [score(row) for row in rows.astype(object).where(rows.notna(), None).to_dict("records")]
    np.testing.assert_array_equal(found, project.score(rows)["score"])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_code_shows_no_spelling_that_only_sealed_rows_have(tmp_path):
    frame = accounts()
    late = frame["month"] >= "2024-04-01"
    frame.loc[late & (frame["home"] == "rent") & (frame["noise"] == 0), "home"] = "Rent."
    project = project_on(as_parts(frame, tmp_path / "a"), engine="duckdb", test_from="2024-04-01")
    fitted = project.fit()
    fitted.export(tmp_path / "sealed.py")
    fitted.open_test().export(tmp_path / "open.py")
    assert "rent." not in (tmp_path / "sealed.py").read_text("utf-8").lower().replace("rent. ", "")
    assert "rent.'" in (tmp_path / "open.py").read_text("utf-8").lower().replace('"', "'")


def test_the_groups_that_a_date_parts_are_given_as_a_round_estimate(tmp_path):
    exact, rough = (
        one._dataset.census(one.project).straddling_groups
        for one in pair(accounts(), tmp_path, group="account_id", test_from="2024-01-01")
    )
    assert rough % 100 == 0
    assert rough == pytest.approx(exact, rel=0.1)
