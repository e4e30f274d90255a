"""The exports on real engines. `.ci/engines` starts those and sets SCOREDESK_ENGINES."""

import os
import subprocess
from datetime import date

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.core.reasons import NO_REASON
from scoredesk.model.card import current_card
from scoredesk.model.choices import with_choices
from tests.api.messy import trained_on
from tests.exports import outputs
from tests.exports.cards import as_csv, exported, run_alone, trial, tricky, with_a_flag
from tests.exports.derived import (
    derived_card,
    every_operation,
    lending_card,
    on_duckdb,
    on_sqlite,
    random_card,
    raw_rows,
)
from tests.exports.pmml_evaluators import in_jpmml, in_pypmml
from tests.modelling import binned, fit, loans

pytestmark = pytest.mark.skipif(
    not os.environ.get("SCOREDESK_ENGINES"), reason="needs the engines that .ci/engines starts"
)


@pytest.fixture(
    params=["whole points", "decimal points", "higher is riskier", "the sample", "public loans"]
)
def case(request, sample_path):
    if request.param == "the sample":
        project, dataset = binned(sd.read_table(sample_path), "creditability")
        return fit(project, dataset), dataset
    if request.param == "public loans":
        return request.getfixturevalue("vintages")
    if request.param == "higher is riskier":
        project, dataset = tricky()
        return with_choices(project, higher_is_riskier=True), dataset
    return tricky(0 if request.param == "whole points" else 3)


@pytest.fixture(params=[in_jpmml, in_pypmml], ids=["JPMML", "PyPMML"])
def in_pmml(request):
    return request.param


def client(command, script, **environment):
    return [float(line) for line in printed_by(command, script, **environment).split()]


def printed_by(command, script, **environment):
    environment = os.environ | environment
    done = subprocess.run(command, input=script.encode(), capture_output=True, env=environment)
    assert not done.returncode, done.stderr.decode()
    return done.stdout.decode()


def postgresql(script, client=client):
    socket = os.environ["SCOREDESK_ENGINES"]
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-h", socket, "-U", "postgres"]
    return client(command, script, PGCLIENTENCODING="UTF8")


def mariadb(script, client=client):
    socket = f"--socket={os.environ['SCOREDESK_ENGINES']}/mariadb"
    flags = ["--no-defaults", "-N", "--raw", "--comments", "--default-character-set=utf8mb4"]
    return client(["mariadb", *flags, socket], script)


def is_number(column):
    return column.dtype.kind in "fi"


def is_date(column):
    return pd.api.types.infer_dtype(column) == "date"


def typed_as(column, number):
    return number if is_number(column) else "date" if is_date(column) else "text"


def in_postgresql(rows, number="double precision"):
    """A script that loads the table `applicants`, and never commits it."""
    columns = ", ".join(f'"{name}" {typed_as(column, number)}' for name, column in rows.items())
    return (
        f"BEGIN; CREATE TABLE applicants (n int, {columns});\n"
        f"COPY applicants FROM STDIN (FORMAT csv, HEADER);\n{as_csv(rows)}\\.\n"
    )


def in_mariadb(rows, number="double"):
    def cell(value):
        if isinstance(value, str):
            return f"_utf8mb4 X'{value.encode().hex()}'"
        if isinstance(value, date) and not pd.isna(value):
            return f"'{value}'"
        if number == "text":
            return "''" if pd.isna(value) else f"'{value!r}'"
        return "NULL" if pd.isna(value) else f"{value:.17e}"

    columns = ", ".join(f"`{name}` {typed_as(column, number)}" for name, column in rows.items())
    values = (f"({n}, {', '.join(map(cell, row))})" for n, row in enumerate(rows.to_numpy()))
    return (
        "CREATE OR REPLACE DATABASE risk COLLATE utf8mb4_general_ci; USE risk;\n"
        f"CREATE TABLE applicants (n int, {columns});\n"
        f"INSERT INTO applicants VALUES {', '.join(values)};\n"
    )


def scores_of(query):
    return f"SELECT score FROM (\n{query}) scored ORDER BY n;\n"


@pytest.mark.parametrize("number", ["double precision", "numeric"])
def test_postgresql(case, number, tmp_path):
    rows, scores = trial(*case)
    query = exported(tmp_path, *case, "sql", dialect="postgres", table="risk.order").read_text()
    names = {name: '"' + name.replace('"', '""') + '"' for name in rows.columns}
    numbers = [names[name] for name in rows.select_dtypes("number")]
    columns = ", ".join(f"{one} {number if one in numbers else 'text'}" for one in names.values())
    read = f"SELECT score FROM (\n{query}) scored ORDER BY n;\n"
    script = (
        f'BEGIN; CREATE SCHEMA risk; CREATE TABLE risk."order" (n int, {columns});\n'
        f'COPY risk."order" FROM STDIN (FORMAT csv, HEADER);\n{as_csv(rows)}\\.\n{read}'
        + "".join(
            f"UPDATE risk.\"order\" SET {one} = 'NaN' WHERE {one} IS NULL;\n" for one in numbers
        )
        + f"{read}ROLLBACK;"
    )
    assert postgresql(script) == scores.total.tolist() * 2


@pytest.mark.parametrize("number", ["double", "text"])
def test_mysql_dialect_on_mariadb(case, number, tmp_path):
    rows, scores = trial(*case)
    query = exported(tmp_path, *case, "sql", dialect="mysql").read_text()
    assert mariadb(in_mariadb(rows, number) + scores_of(query)) == scores.total.tolist()


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.mark.parametrize("blank", [None, float("nan")])
def test_spark(case, blank, spark, tmp_path):
    import pyarrow as pa

    rows, scores = trial(*case)
    query = exported(tmp_path, *case, "sql", dialect="spark").read_text()
    columns = {
        name: pa.array(c, from_pandas=blank is None or c.dtype.kind != "f")
        for name, c in rows.items()
    }
    table = pa.table({"n": np.arange(len(rows)), **columns})
    spark.createDataFrame(table).createOrReplaceTempView("applicants")
    found = spark.sql(query).orderBy("n").select("score").collect()
    assert [float(row.score) for row in found] == scores.total.tolist()


def test_pmml_in_an_independent_evaluator(case, in_pmml, tmp_path):
    rows, scores = trial(*case)
    found = in_pmml(exported(tmp_path, *case, "pmml"), rows)
    assert found["score"].tolist() == scores.total.tolist()
    assert found["probability"].to_numpy() == pytest.approx(scores.probability, rel=1e-12)
    # PyPMML breaks ties in no fixed order, so each reason is judged by the points lost.
    card = scores.card
    lost = [
        one.sign * (one.best - scores.points(at)) for at, one in enumerate(card.characteristics)
    ]
    lost = np.column_stack([*lost, np.zeros(len(rows))]).round(6)
    places = found[["reason_1", "reason_2", "reason_3"]].map([*card.names, NO_REASON].index)
    given, wanted = (np.take_along_axis(lost, at, 1) for at in (places.values, scores.reasons(3)))
    assert given.tolist() == wanted.tolist()


def test_a_level_within_any_spaces_in_pmml(in_pmml, tmp_path):
    project, dataset = binned(loans(), "bad")
    project = fit(project, dataset)
    homes = [f"{space}Rent{space}" for space in ("", " ", "\t", "\x85", "\xa0", "\u3000", "_")]
    rows = pd.DataFrame({"age": 30, "debt": 0.5, "home": homes})
    found = in_pmml(exported(tmp_path, project, dataset, "pmml"), rows).score
    rent, unseen = current_card(project).score(rows.assign(home=["rent"] * 6 + ["?"])).total[-2:]
    assert rent != unseen
    assert found.tolist() == [rent] * 6 + [unseen]


def test_a_boolean_column_on_each(spark, tmp_path):
    case = with_a_flag()
    rows = pd.DataFrame({"age": 30, "debt": 0.5, "noise": 0, "flag": [False, True]})
    wanted = current_card(case[0]).score(rows).total.tolist()
    assert wanted[0] != wanted[1]
    table = " UNION ALL ".join(
        f"SELECT 30 AS age, 0.5 AS debt, 0 AS noise, {flag} AS flag" for flag in rows.flag
    )

    def script(dialect):
        query = exported(tmp_path, *case, "sql", dialect=dialect).read_text()
        return f"WITH applicants AS ({table}) SELECT score FROM (\n{query}) scored ORDER BY flag"

    assert postgresql(script("postgres")) == wanted
    assert mariadb(f"CREATE OR REPLACE DATABASE risk; USE risk; {script('mysql')}") == wanted
    assert [row.score for row in spark.sql(script("spark")).collect()] == wanted
    for in_pmml in (in_jpmml, in_pypmml):
        assert in_pmml(exported(tmp_path, *case, "pmml"), rows).score.tolist() == wanted


@pytest.mark.parametrize("encoding", ["UTF8", "WIN1252", "GBK"])
def test_the_untouched_file_on_postgresql_in_any_client_encoding(messy, encoding):
    script = f"{in_postgresql(messy.cells)}\\encoding {encoding}\n"
    assert postgresql(script + scores_of(messy.query("postgres"))) == messy.scores


@pytest.mark.parametrize("number", ["double precision", "numeric", "real"])
def test_clean_numbers_of_each_type_on_postgresql(generated, number):
    table = in_postgresql(generated.with_clean_numbers, number)
    assert postgresql(table + scores_of(generated.query("postgres"))) == generated.scores
    if number != "real":
        query = generated.query("postgres", "--clean-numbers")
        assert postgresql(table + scores_of(query)) == generated.scores


def test_an_enum_and_a_boolean_on_postgresql(generated):
    levels = ", ".join("'" + cell.replace("'", "''") + "'" for cell in set(generated.cells.home))
    script = (
        f"{in_postgresql(generated.cells)}CREATE TYPE home AS ENUM ({levels});\n"
        "ALTER TABLE applicants ALTER home TYPE home USING home::home,"
        " ALTER flag TYPE boolean USING flag::boolean;\n"
    )
    assert postgresql(script + scores_of(generated.query("postgres"))) == generated.scores


@pytest.mark.parametrize("held", ["cells", "with_clean_numbers"])
def test_the_messy_file_on_mariadb_and_spark(generated, held, spark):
    import pyarrow as pa

    rows = getattr(generated, held)
    table = in_mariadb(rows.rename(columns=str.strip))  # a name cannot end in a space
    assert mariadb(table + scores_of(generated.query("mysql"))) == generated.scores
    table = pa.Table.from_pandas(rows.assign(n=range(len(rows))))
    spark.createDataFrame(table).createOrReplaceTempView("applicants")
    found = spark.sql(generated.query("spark")).orderBy("n").select("score").collect()
    assert [row.score for row in found] == generated.scores


def test_the_messy_file_in_an_independent_pmml_evaluator(messy, in_pmml):
    assert (
        in_pmml(messy.export("card.pmml"), messy.cells[:400]).score.tolist() == messy.scores[:400]
    )


@pytest.mark.parametrize("change", [{"use": "$5"}, {"Schuld €": "0.837"}])
def test_an_independent_pmml_evaluator_gives_no_score_for_an_unknown_format(
    generated, change, in_pmml
):
    row = generated.cells[:1]
    found = in_pmml(generated.export("card.pmml"), pd.concat([row, row.assign(**change)]))
    assert found.score.isna().tolist() == [False, True]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("mark", ["'", "\u00a0"])
def test_a_misplaced_thousands_mark_is_a_blank_on_postgresql_and_mariadb(mark, tmp_path):
    frame = loans(900)
    amounts = [f"{1000 * age:,.2f}".replace(",", mark) for age in frame.age]
    pd.DataFrame({"x": amounts, "bad": frame.bad}).to_csv(tmp_path / "data.csv", index=False)
    saved = sd.open_project(trained_on(tmp_path / "data.csv", tmp_path)[0])
    rows = pd.DataFrame({"x": [*amounts[:20], f"12{mark}50"]})
    wanted = saved.score(rows.replace(f"12{mark}50", "")).score.tolist()
    for dialect, run, table in (
        ("postgres", postgresql, in_postgresql),
        ("mysql", mariadb, in_mariadb),
    ):
        query = saved.export(tmp_path / "card.sql", dialect=dialect).path.read_text()
        assert run(table(rows) + scores_of(query)) == wanted


def on_postgresql(query, rows):
    # A session's way of writing dates must not matter.
    return postgresql(f"{in_postgresql(rows)}SET DateStyle = German;\n{scores_of(query)}")


def on_mariadb(query, rows):
    return mariadb(in_mariadb(rows) + scores_of(query))


def on_spark(spark, folder, query, rows):
    import pyarrow as pa
    from pyarrow import parquet

    table = pa.Table.from_pandas(rows.assign(n=range(len(rows))), preserve_index=False)
    # Spark compiles a query on a file, and only interprets one on rows that it was handed.
    path = folder / f"{len(list(folder.iterdir()))}.parquet"
    parquet.write_table(table, path)
    spark.read.parquet(str(path)).createOrReplaceTempView("applicants")
    found = spark.sql(query).toArrow()
    assert found.column_names == [*table.column_names, "score"]
    return [float(score) for score in found.sort_by("n")["score"].to_pylist()]


@pytest.fixture(scope="module", params=["every operation", "made-up loans", "public loans"])
def derived(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("derived")
    if request.param == "every operation":
        return every_operation(folder)
    public = request.param == "public loans"
    return lending_card(folder, request.getfixturevalue("shared_data") if public else None)


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", "mysql", "spark"])
def test_formulas_from_the_raw_columns_in_each_database(derived, dialect, request, tmp_path):
    run = {
        "sqlite": lambda *given: on_sqlite(*given).score.tolist(),
        "duckdb": lambda *given: on_duckdb(*given).score.tolist(),
        "postgres": on_postgresql,
        "mysql": on_mariadb,
        "spark": lambda *given: on_spark(request.getfixturevalue("spark"), tmp_path, *given),
    }[dialect]
    query, scores = derived.query(dialect), derived.scores
    assert len(set(scores)) > 50
    assert run(query, derived.cells) == scores
    assert run(query, derived.typed) == scores


def test_formulas_from_the_raw_columns_in_python_and_in_an_independent_pmml_evaluator(derived):
    scores, some = derived.scores, slice(None, None, len(derived.cells) // 500)
    found = run_alone(derived.export("python"), derived.project.data.path)
    assert [float(row["score"]) for row in found] == scores
    for in_pmml in (in_jpmml, in_pypmml):
        assert in_pmml(derived.export("pmml"), derived.cells[some]).score.tolist() == scores[some]


@pytest.mark.parametrize("seed", range(3))
def test_random_formulas(seed, tmp_path):
    card = random_card(tmp_path, 100 + seed)
    assert on_postgresql(card.query("postgres"), card.cells) == card.scores
    assert on_mariadb(card.query("mysql"), card.cells) == card.scores
    for in_pmml in (in_jpmml, in_pypmml):
        assert in_pmml(card.export("pmml"), card.cells[:150]).score.tolist() == card.scores[:150]


def test_an_unknown_date_gets_no_score_and_a_timestamp_counts_by_its_day(tmp_path):
    card = lending_card(tmp_path)
    query, rows = card.query("postgres"), card.cells[:50]
    stamped = (
        "ALTER TABLE applicants ALTER earliest_cr_line TYPE timestamp"
        " USING earliest_cr_line::date + time '23:59';\n"
    )
    assert postgresql(in_postgresql(rows) + stamped + scores_of(query)) == card.scores[:50]
    unknown = rows[:1].assign(issue_d="15/03/2011")
    assert postgresql(f"{in_postgresql(unknown)}SELECT count(score) FROM (\n{query}) s;") == [0]
    for in_pmml in (in_jpmml, in_pypmml):
        found = in_pmml(card.export("pmml"), pd.concat([rows[:1], unknown]))
        assert found.score.isna().tolist() == [False, True]


def test_whole_numbers_in_pmml_neither_overflow_nor_lose_a_remainder(in_pmml, tmp_path):
    formulas = {
        "large": "FLOOR(x * 10000000000) / 10000000000",
        "floors": "FLOOR(x) / FLOOR(k)",
        "lengths": "LENGTH(home) / LENGTH(home || 'abc')",
    }
    card = derived_card(tmp_path, formulas)
    assert in_pmml(card.export("pmml"), card.cells[:200]).score.tolist() == card.scores[:200]


def test_a_formula_on_many_levels(tmp_path):
    states = [f"{'ÉST'[number % 3]}t {number}" for number in range(40)]
    cells = raw_rows()[["bad"]].assign(state=np.resize(states, 500))
    card = derived_card(tmp_path, {"region": "LEFT(state, 2)"}, cells=cells)
    rows = pd.DataFrame({"state": [*states, " sT 1 ", "Tt new", "st new", "N/A"]})
    wanted = card.scores_of(rows)
    assert on_sqlite(card.query("sqlite"), rows).score.tolist() == wanted
    assert on_postgresql(card.query("postgres"), rows) == wanted
    assert on_mariadb(card.query("mysql"), rows) == wanted
    for in_pmml in (in_jpmml, in_pypmml):
        assert in_pmml(card.export("pmml"), rows).score.tolist() == wanted
    for dialect in ("tsql", "oracle", "spark"):  # each is checked as it is written
        assert " THEN " in card.query(dialect)


@pytest.mark.parametrize("model", [*outputs.CARDS, *outputs.REGRESSIONS])
@pytest.mark.parametrize("dialect", ["postgres", "mysql", "spark"])
def test_every_output_in_each_database(model, dialect, request, tmp_path):
    """SQLite and DuckDB, which need no server, run these in test_outputs.py."""
    rows = outputs.new_rows().drop(columns="Score")
    query, wanted = outputs.query_of(model, tmp_path, dialect), outputs.expected(model, rows)
    ordered = f"SELECT * FROM (\n{query}) scored ORDER BY n;\n"
    if dialect == "spark":
        spark, path = request.getfixturevalue("spark"), tmp_path / "rows.parquet"
        rows.assign(n=range(len(rows))).to_parquet(path)
        spark.read.parquet(str(path)).createOrReplaceTempView("applicants")
        found = spark.sql(ordered).toArrow().to_pandas()
    else:
        if dialect == "postgres":
            settings = "\\pset null NULL\n\\pset fieldsep '\\t'\n"
            text = postgresql(settings + in_postgresql(rows) + ordered, printed_by)
        else:
            text = mariadb(in_mariadb(rows) + ordered, printed_by)
        found = pd.DataFrame(line.split("\t") for line in text.splitlines()).replace("NULL", None)
    if dialect != "mysql":  # which keeps its workings
        assert len(found.columns) == 1 + len(rows.columns) + len(wanted.columns)
    outputs.assert_same(found.iloc[:, -len(wanted.columns) :], wanted)


@pytest.mark.parametrize("model", [*outputs.CARDS, *outputs.REGRESSIONS])
def test_every_output_in_an_independent_pmml_evaluator(model, in_pmml, tmp_path):
    rows = outputs.new_rows()[:80]
    wanted = outputs.expected(model, rows)
    found = in_pmml(outputs.written(model, tmp_path / "m.pmml"), rows)
    found = found.rename(columns={"probability_high_2": "probability_high"}).sort_index(axis=1)
    plain = wanted.filter(regex="^(?!points_|reason_)")
    outputs.assert_same(found[list(plain)], plain)
    if model in outputs.CARDS and in_pmml is in_jpmml:
        reasons = found.filter(like="reason_")
        assert reasons.notna().all(axis=1).tolist() == wanted.score.notna().tolist()
        outputs.assert_same(reasons.replace(NO_REASON, None), wanted[list(reasons)])
    elif model in outputs.CARDS:
        # PyPMML breaks ties in no fixed order, so each reason is judged by the points lost.
        wordings = outputs.modelled(model).project.reason_codes.wordings
        scored = wanted.score.notna().to_numpy()
        for (_, row), lost in zip(
            found[scored].iterrows(), outputs.plain_losses(model, rows[scored]), strict=True
        ):
            codes = list(row.filter(regex=r"^reason_\d$"))
            losses = [*sorted(lost.values(), reverse=True), 0, 0, 0, 0][: len(codes)]
            assert [(lost[code], code == NO_REASON) for code in codes] == [
                (n, not n) for n in losses
            ]
            assert list(row.filter(like="_text")) == [wordings.get(code, code) for code in codes]
