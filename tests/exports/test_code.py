"""The SQL, Python and PMML exports, run here on what is at hand. See test_engines for the rest."""

import io
import math
import runpy
import sqlite3
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.reasons import ReasonCodes
from scoredesk.core.samples import Split
from scoredesk.exports import checks
from scoredesk.exports.formats import DIALECTS, Extras, Request
from scoredesk.exports.inputs import Input
from scoredesk.exports.markup import UNWRITABLE
from scoredesk.exports.outputs import CardOutputs
from scoredesk.exports.pmml import write_pmml
from scoredesk.exports.python import write_python
from scoredesk.exports.rules import variable_rules
from scoredesk.exports.sql import write_sql
from scoredesk.jobs import export_code as exporting
from scoredesk.jobs.export import export
from scoredesk.model.card import Scores, current_card
from scoredesk.model.reasons import CardReasons
from scoredesk.project.input_schema import input_rule
from tests.exports.cards import as_csv, exported, run_alone, trial, tricky, with_a_flag
from tests.exports.loans import scores_by_sqlite
from tests.exports.runners import pmml_runner, python_runner, sql_runner
from tests.modelling import binned, by_hand, fit, loans


@pytest.fixture(params=[0, 3], ids=["whole points", "decimal points"])
def case(request):
    return tricky(request.param)


def test_sqlite(case, tmp_path):
    rows, scores = trial(*case)
    assert scores_by_sqlite(exported(tmp_path, *case, "sql"), rows) == scores.total.tolist()


def test_sqlite_on_a_table_imported_as_text(tmp_path):
    rows, scores = trial(*tricky())
    text = pd.read_csv(io.StringIO(as_csv(rows)), dtype=str, na_filter=False)
    assert scores_by_sqlite(exported(tmp_path, *tricky(), "sql"), text) == scores.total.tolist()


def test_duckdb_keeps_the_columns_and_takes_nan_as_missing(case, tmp_path):
    rows, scores = trial(*case)
    query = exported(tmp_path, *case, "sql", dialect="duckdb").read_text(encoding="utf-8")
    with duckdb.connect() as connection:
        connection.from_df(rows).create("applicants")
        connection.execute(
            """UPDATE applicants SET "debt/income" = coalesce("debt/income", 'NaN')"""
        )
        found = connection.execute(query).df()
    assert list(found) == [*rows, "score"]
    assert found["score"].tolist() == pytest.approx(scores.total, abs=1e-9)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_is_one_select_that_says_how_it_was_checked(dialect, tmp_path):
    request, path = Request("sql", dialect, "risk.order"), tmp_path / "card.sql"
    checked = export(*tricky(), request, path).checked
    assert ("translated" in checked) == (dialect not in ("sqlite", "duckdb"))
    text = path.read_text(encoding="utf-8")
    (query,) = sqlglot.parse(text, dialect)
    assert query.named_selects == ["*", "score"]
    comments = " ".join(word for line in query.comments for word in line.split())
    assert checked in comments
    assert "Intervals are [a, b)" in comments
    assert "'order' (text)" in comments


def test_a_column_that_the_table_lacks_is_an_error_rather_than_a_score(tmp_path):
    query = exported(tmp_path, *tricky(), "sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(":memory:")) as connection:
        trial(*tricky())[0].drop(columns="order").to_sql("applicants", connection)
        with pytest.raises(sqlite3.OperationalError, match="order"):
            connection.execute(query)


def test_the_module_as_a_script_without_any_package(case, tmp_path):
    rows, scores = trial(*case)
    (tmp_path / "rows.csv").write_text(as_csv(rows), encoding="utf-8", newline="")
    found = run_alone(exported(tmp_path, *case, "python"), tmp_path / "rows.csv")
    assert [float(row["score"]) for row in found] == scores.total.tolist()
    assert [float(row["probability"]) for row in found] == pytest.approx(scores.probability)


def test_the_module_gives_reasons_and_names_bad_input(case, tmp_path):
    rows, scores = trial(*case)
    module = runpy.run_path(str(exported(tmp_path, *case, "python")))
    records, names = rows.astype(object).fillna(pd.NA).to_dict("records"), list(rows)
    wanted = [[names[at] for at in row if at >= 0] for row in scores.reasons(3)]
    assert list(map(module["reasons"], records)) == wanted
    with pytest.raises(ValueError, match="'debt/income' holds '30%', unlike any number"):
        module["score"](records[0] | {"debt/income": "30%"})
    with pytest.raises(KeyError, match="needs the column"):
        module["score"]({})


def test_the_pmml_is_a_scorecard_with_a_reason_for_each_loss(tmp_path):
    card, root = current_card(tricky()[0]), ElementTree.parse(exported(tmp_path, *tricky(), "pmml"))
    model = root.find("{http://www.dmg.org/PMML-4_4}Scorecard")
    assert model.get("useReasonCodes") == "true"
    written = model.findall(".//{*}Characteristic[@name]")
    assert [one.get("name") for one in written] == card.names
    for one in written:
        for attribute in one:
            lost = float(attribute.get("partialScore")) < float(one.get("baselineScore"))
            assert (attribute.get("reasonCode") == one.get("name")) == lost


@pytest.mark.parametrize("kind", ["sql", "python", "pmml"])
def test_a_value_on_a_cut_goes_up_and_an_empty_bin_is_neutral(kind, tmp_path):
    frame = pd.DataFrame({"x": [0.1, 0.2, 0.3, 0.4] * 100})
    frame["bad"] = (frame.index % 100 < np.where(frame.x < 0.25, 20, 60)).astype(int)
    project, dataset = binned(frame)
    project = fit(by_hand(project, dataset, "x", cuts=(0.3, 30.0, 60.0)), dataset)
    text = exported(tmp_path, project, dataset, kind).read_text(encoding="utf-8")
    runners = {"python": python_runner, "pmml": pmml_runner}
    run = runners[kind](text) if kind in runners else sql_runner(text, "sqlite")
    # 600 points at 50:1 and 20 to double, at bad rates of 20%, 60% and, overall, 40%.
    safe, risky, neutral = (round(600 + 20 * math.log2(odds / 50)) for odds in (4, 2 / 3, 1.5))
    values = pd.DataFrame({"x": [-5, 0.1, 0.2, 0.3, 0.4, 45, np.nan]})
    assert run(values).tolist() == [safe, safe, safe, risky, risky, neutral, neutral]


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("sql", " < ", " <= "),
        ("sql", "IS NULL", "IS NULL AND 0"),
        ("sql", "IN (-7)", "IN (-8)"),
        ("python", "import bisect_right", "import bisect_left as bisect_right"),
        ("python", ".strip().lower()", ".strip()"),
        ("pmml", 'value="0.35"', 'value="0.350001"'),
    ],
)
def test_a_mismatch_stops_the_export(kind, right, wrong, tmp_path, monkeypatch):
    write = getattr(exporting, f"write_{kind}")
    monkeypatch.setattr(exporting, f"write_{kind}", lambda *a: write(*a).replace(right, wrong))
    (tmp_path / "card").write_text("old")
    with pytest.raises(ScoreDeskError, match="Nothing was exported: the export "):
        export(tricky()[0], None, Request(kind), tmp_path / "card")
    assert (tmp_path / "card").read_text() == "old"


def test_sealed_rows_are_not_tried_and_a_score_column_is_kept(tmp_path):
    frame = loans(1000).rename(columns={"age": "Score"})
    project, dataset = binned(frame, split=Split())
    done = export(fit(project, dataset), dataset, Request("sql"), tmp_path / "card.sql")
    assert "800 rows (not the 200 sealed)" in done.checked
    assert "END AS score_2\n" in done.path.read_text()


def test_truth_values_score_as_booleans_numbers_or_words(tmp_path):
    project, dataset = with_a_flag()
    rows, wanted = dataset.frame, current_card(project).score(dataset.frame).total.tolist()
    query = exported(tmp_path, project, dataset, "sql", dialect="duckdb").read_text()
    score = runpy.run_path(str(exported(tmp_path, project, dataset, "python")))["score"]
    for flag in (rows.flag, rows.flag.astype(int), rows.flag.astype(str).str.upper()):
        held = rows.assign(flag=flag)
        assert duckdb.query_df(held, "applicants", query).df().score.tolist() == wanted
        assert list(map(score, held.to_dict("records"))) == wanted


def test_columns_that_sql_cannot_tell_apart_are_named(tmp_path):
    project, dataset = binned(loans(1500).rename(columns={"debt": "Age"}))
    with pytest.raises(ScoreDeskError, match=r"cannot tell the columns '[aA]ge', '[aA]ge' apart"):
        exported(tmp_path, fit(project, dataset), dataset, "sql")


def test_a_dotted_name_is_one_column_or_else_refused(tmp_path):
    project, dataset = binned(loans(600).rename(columns={"age": "age.in.years"}))
    case = fit(project, dataset), dataset
    assert "`age.in.years`" in exported(tmp_path, *case, "sql", dialect="spark").read_text()
    with pytest.raises(ScoreDeskError, match="BigQuery allows no dot"):
        exported(tmp_path, *case, "sql", dialect="bigquery")


TEXT = st.text(
    st.sampled_from("'\"`\\[]{}$%?:@;-/* \n\t&<>") | st.characters(codec="utf-8"), max_size=6
).filter(lambda text: text.strip() and not UNWRITABLE.search(text))
NUMBERS = st.floats(-1e18, 1e18, allow_subnormal=False).filter(lambda x: not 0 < abs(x) < 1e-18)


@settings(max_examples=40)
@given(
    name=TEXT.filter(str.isprintable),
    levels=st.lists(TEXT, min_size=4, max_size=4, unique=True),
    numbers=st.lists(NUMBERS, min_size=4, max_size=4, unique=True),
    dialect=st.sampled_from(list(DIALECTS)),
)
def test_any_names_levels_and_cuts_score_as_on_the_card(name, levels, numbers, dialect):
    assume(dialect != "bigquery" or "." not in name)
    card = current_card(tricky()[0])
    changes = {
        "order": (f"x{name}", Bins(groups=tuple(zip(levels[1:])), special=(levels[0],))),
        "debt/income": ("y", Bins(tuple(sorted(numbers[1:])), special=(numbers[0],))),
    }
    changed = tuple(
        replace(one, term=replace(one.term, name=new[0], bins=new[1]))
        for one in card.characteristics
        if (new := changes.get(one.name))
    )
    card, notes = replace(card, characteristics=changed), [name, *levels]
    inputs = [Input(one.bins, input_rule(None, one.bins)) for one in changed]
    rules = [
        variable_rules(one, source, clean_numbers=False)
        for one, source in zip(card.names, inputs, strict=True)
    ]
    lone = list(map(checks.Lone, rules, inputs))
    outputs = CardOutputs(CardReasons(card, ReasonCodes()), {}, Extras())
    runs = [python_runner(write_python(outputs, rules, notes))]
    for spoken in ("sqlite", dialect):
        query = write_sql(outputs, rules, notes, Request("sql", spoken, name_case="written"), [])
        assert query.isascii() or (spoken != "postgres" and not name.isascii())
        runs.append(sql_runner(query, spoken))
    runs.append(pmml_runner(write_pmml(outputs, rules, notes)))
    for run in runs:
        for batch in checks.batches(checks.made_up_trials(lone, typed_fields=run is runs[-1])):
            rows = pa.table(
                {header: cells for one in batch for header, cells in one.columns.items()}
            )
            bins = [one.bins[name] for one, name in zip(batch, card.names, strict=True)]
            assert run(rows.to_pandas()).tolist() == Scores(card, bins).total.tolist()
