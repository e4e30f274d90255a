"""Derived variables in the exports, on the engines that need no server."""

import re
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from scoredesk.core.errors import ScoreDeskError
from scoredesk.exports.formats import DIALECTS, Request
from scoredesk.exports.steps import arithmetic, lowering
from scoredesk.exports.steps.calendar import Date
from scoredesk.exports.steps.step import choose, constant
from scoredesk.jobs.export import export
from scoredesk.jobs.export_code import code_for
from tests.exports.derived import (
    DAYS,
    derived_card,
    every_operation,
    lending_card,
    on_duckdb,
    on_sqlite,
    random_card,
    raw_rows,
)
from tests.exports.reading import Page
from tests.exports.runners import pmml_runner, python_runner


@pytest.fixture(scope="module")
def every(tmp_path_factory):
    return every_operation(tmp_path_factory.mktemp("every"))


@pytest.fixture(scope="module")
def lending(tmp_path_factory):
    return lending_card(tmp_path_factory.mktemp("lending"))


def runners(card, **options):
    """Each gives None for a row that gets no score."""
    sqlite, duck = (card.query(dialect, **options) for dialect in ("sqlite", "duckdb"))
    python, pmml = (card.export(kind, **options).read_text("utf-8") for kind in ("python", "pmml"))
    return [
        lambda rows, run=run: [None if pd.isna(one) else round(one, 3) for one in run(rows)]
        for run in (
            lambda rows: on_sqlite(sqlite, rows).score,
            lambda rows: on_duckdb(duck, rows).score,
            python_runner(python),
            pmml_runner(pmml),
        )
    ]


def test_every_operation_scores_the_untouched_file(every):
    scores = every.scores
    assert len(set(scores)) > 400
    for run in runners(every):
        assert run(every.cells) == scores


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "tsql", "oracle", "bigquery"])
def test_every_operation_passes_the_check_in_translation(every, dialect):
    assert every.query(dialect).isascii()


@pytest.mark.parametrize("seed", range(2))
def test_random_formulas(seed, tmp_path):
    card = random_card(tmp_path, seed)
    assert len(card.project.model.names) > 4
    for run in runners(card):
        assert run(card.cells) == card.scores


@pytest.mark.parametrize(
    "form",
    [
        *("%d.%m.%Y", "%m/%d/%y", "%b-%y", "%d%b%Y", "%B %-d, %Y", "%Y-%m", "%Y年%-m月%-d日"),
        *(
            "%Y-%m-%dT08:30:00+02:00",
            "%-d/%-m/%Y 9:05 PM",
            "%Y%m%d",
            "%Y%m",
            "%-dth %b %Y",
            "Excel",
        ),
    ],
)
def test_dates_are_read_as_the_training_file_wrote_them(form, tmp_path):
    def written(days):
        if form == "Excel":
            return [str((day - datetime(1899, 12, 30)).days) for day in days]
        # Not every system's strftime can leave out a leading zero.
        return [
            day.strftime(form.replace("%-d", str(day.day)).replace("%-m", str(day.month)))
            for day in days
        ]

    cells = raw_rows(200)[["bad"]].assign(start_date=np.resize([*written(DAYS), "N/A"], 200))
    card = derived_card(tmp_path, {"days": "start_date - DATE '2000-01-01'"}, cells=cells)
    unmet = pd.date_range("1990-01-07", "2030-01-01", freq="173D")
    rows = pd.DataFrame({"start_date": [*written(unmet), "2012-06-15", "never", None]})
    wanted = card.scores_of(rows)
    assert len(set(wanted)) > 4
    for run in runners(card):
        assert run(rows) == wanted


def test_a_cell_that_fits_no_format_gives_its_row_no_score(lending):
    changes = [{}, {"issue_d": "15/03/2011"}, {"loan_amnt": "$5"}, {"revol_util": "83.7"}]
    rows = pd.DataFrame([lending.cells.iloc[0].to_dict() | one for one in changes])
    for run in runners(lending):
        assert run(rows) == [lending.scores[0], None, None, None]


def test_the_module_takes_dates_and_tells_what_it_derived(lending):
    module = {}
    exec(lending.export("python").read_text("utf-8"), module)
    row = dict.fromkeys(lending.cells, 0) | {"loan_amnt": 1, "annual_inc": 2, "loan_to_income": 9}
    row |= {"issue_d": pd.Timestamp("2011-02-28 23:00"), "earliest_cr_line": date(2010, 1, 31)}
    assert module["derived"](row).items() >= {"loan_to_income": 0.5, "history": 12}.items()
    assert np.isnan(module["derived"](row | {"issue_d": pd.NaT})["history"])
    with pytest.raises(ValueError, match="'issue_d' holds '1/2/3'"):
        module["score"](row | {"issue_d": "1/2/3"})


def test_clean_whole_numbers_are_not_divided_as_whole_numbers(lending):
    rows = lending.typed.astype({"issue_d": str, "earliest_cr_line": str})
    assert rows.loan_amnt.dtype.kind == rows.annual_inc.dtype.kind == "i"
    for run in runners(lending, clean_numbers=True)[:3]:
        assert run(rows) == lending.scores


def test_the_query_adds_only_the_score_and_reads_each_column_once(every):
    rows = every.cells.assign(v1_loan=1, stage1=2)
    for dialect, run in (("sqlite", on_sqlite), ("duckdb", on_duckdb)):
        assert list(run(every.query(dialect), rows)) == [*rows, "score"]
    query = code_for(every.project, every.dataset, Request("sql", "postgres"))
    assert [query.count(f't."{name}" IS NULL') for name in ("x", "use", "home")] == [1, 1, 1]


def test_the_code_grows_no_faster_than_nested_formulas(tmp_path):
    def sizes(depth):
        formulas = {"f0": "x"} | {f"f{n + 1}": f"MOD(f{n} + k, 7)" for n in range(depth)}
        card = derived_card(
            tmp_path, formulas, cells=raw_rows(200)[["x", "k", "bad"]], only_last=True
        )
        return card, np.array(
            [
                len(code_for(card.project, card.dataset, Request(kind)))
                for kind in ("sql", "python", "pmml")
            ]
        )

    (_, short), (_, middle), (deep, long) = map(sizes, (2, 11, 20))
    assert (long - middle < 1.2 * (middle - short)).all()
    for run in runners(deep):
        assert run(deep.cells) == deep.scores
    with pytest.raises(ScoreDeskError, match="MySQL cannot compute 'f20'"):
        deep.query("mysql")


def test_without_the_data_formulas_are_checked_and_dates_must_be_plain(lending, tmp_path):
    done = export(lending.project, None, Request("sql"), tmp_path / "card.sql")
    assert "written as 2024-01-31" in done.notices[-1]
    query, rows = done.path.read_text(), lending.typed.astype({"issue_d": str})
    assert on_sqlite(query, rows.astype({"earliest_cr_line": str})).score.tolist() == lending.scores
    assert on_sqlite(query, lending.cells).score.isna().all()


@pytest.mark.parametrize(
    ("formula", "operation", "wrong"),
    [
        ("ROUND(x / 1000)", "ROUND", lambda x: arithmetic.floor(x + 0.5)),
        ("x / k", "DIVIDE", lambda a, b: arithmetic.divided(a, b) * (1 - 2.0**-52)),
        (
            "x / k",
            "DIVIDE",
            lambda a, b: choose((b.equals(0), 0), otherwise=arithmetic.divided(a, b)),
        ),
        (
            "MONTHS_BETWEEN(end_date, DATE '2000-01-31')",
            "MONTHS_BETWEEN",
            lambda a, b: (a.year - b.year) * 12 + a.month - b.month,
        ),
    ],
    ids=["negative halves", "a value on a cut", "a zero", "a month's end"],
)
def test_the_check_finds_faults_without_any_data(formula, operation, wrong, tmp_path, monkeypatch):
    cells = raw_rows(200)[["k", "applied", "bad"]].rename(columns={"applied": "end_date"})
    cells["x"] = np.resize(np.arange(-4001, 4000, 500), 200)
    card = derived_card(tmp_path, {"f": formula}, cells=cells)
    export(card.project, None, Request("python"), tmp_path / "right.py")
    table = lowering._ON_WHOLE_VALUES if "MONTHS" in operation else lowering._ON_PLAIN_VALUES
    monkeypatch.setitem(table, lowering.tree.Op[operation], wrong)
    with pytest.raises(ScoreDeskError, match="Nothing was exported"):
        export(card.project, None, Request("python"), tmp_path / "wrong.py")


def test_the_calendar_agrees_with_pythons():
    days = [*range(-25_600, -25_400), *range(10_950, 11_100), *range(-719_000, 2_900_000, 9973)]
    for count in days:
        day = date.fromordinal(count + date(1970, 1, 1).toordinal())
        parts = Date.of_days(constant(count)).parts
        assert [one.detail for one in parts] == [day.year, day.month, day.day, count]
        assert Date.of_parts(*parts[:3]).days.detail == count


@pytest.mark.parametrize("card", ["lending", "every"])
def test_the_reports_test_rows_are_raw_and_prove_a_deployment(card, request):
    card = request.getfixturevalue(card)
    book = load_workbook(card.export("xlsx"))
    header, *lines = book["Test rows"].values
    rows = pd.DataFrame(lines, columns=header, dtype=object)
    assert set(header[1:-2]) <= set(card.cells)
    assert on_sqlite(card.query("sqlite"), rows).score.tolist() == rows["Expected score"].tolist()


def test_the_report_and_the_code_give_the_formulas_and_a_case_on_each_cut(lending):
    rows = Page(lending.export("html")).rows
    assert ["loan_to_income", "loan_amnt / annual_inc"] in [row[:2] for row in rows]
    for term in lending.project.model.terms:
        if term.name in ("loan_to_income", "history"):
            tried = [row[4] for row in rows if "on a cut" in row and term.name in row[4]]
            assert tried == [f"{term.name} = {cut:g}" for cut in term.bins.cuts]
    for dialect in DIALECTS:
        query = code_for(lending.project, lending.dataset, Request("sql", dialect))
        notes = " ".join(re.sub("(?m)^--", "", query).split())
        assert "'loan_to_income' is loan_amnt / annual_inc" in notes
        assert "'issue_d' (date)" in notes
