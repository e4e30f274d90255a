"""The exports on real engines. `.ci/engines` starts those and sets SCOREDESK_ENGINES."""

import os
import subprocess

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.core.freshness import current_card
from scoredesk.exports.pmml import NO_REASON
from tests.exports.cards import as_csv, exported, trial, tricky, with_a_flag
from tests.modelling import binned, fit

pytestmark = pytest.mark.skipif(
    not os.environ.get("SCOREDESK_ENGINES"), reason="needs the engines that .ci/engines starts"
)


@pytest.fixture(params=["whole points", "decimal points", "the sample", "public loans"])
def case(request, sample_path):
    if request.param == "the sample":
        project, dataset = binned(sd.read_table(sample_path), "creditability")
        return fit(project, dataset), dataset
    if request.param == "public loans":
        return request.getfixturevalue("vintages")
    return tricky(0 if request.param == "whole points" else 3)


def client(command, script):
    done = subprocess.run(command, input=script.encode(), capture_output=True)
    assert not done.returncode, done.stderr.decode()
    return [float(line) for line in done.stdout.split()]


def postgresql(script):
    socket = os.environ["SCOREDESK_ENGINES"]
    return client(
        ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-h", socket, "-U", "postgres"], script
    )


def mariadb(script):
    socket = f"--socket={os.environ['SCOREDESK_ENGINES']}/mariadb"
    flags = ["--no-defaults", "-N", "--comments", "--default-character-set=utf8mb4"]
    return client(["mariadb", *flags, socket], script)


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

    def cell(value):
        if isinstance(value, str):
            return f"_utf8mb4 X'{value.encode().hex()}'"
        if number == "text":
            return "''" if pd.isna(value) else f"'{value!r}'"
        return "NULL" if pd.isna(value) else f"{value:.17e}"

    numbers = set(rows.select_dtypes("number"))
    columns = ", ".join(f"`{n}` {number if n in numbers else 'text'}" for n in rows.columns)
    values = (f"({n}, {', '.join(map(cell, row))})" for n, row in enumerate(rows.to_numpy()))
    script = (
        "CREATE OR REPLACE DATABASE risk COLLATE utf8mb4_general_ci; USE risk;\n"
        f"CREATE TABLE applicants (n int, {columns});\n"
        f"INSERT INTO applicants VALUES {', '.join(values)};\n"
        f"SELECT score FROM (\n{query}) scored ORDER BY n;"
    )
    assert mariadb(script) == scores.total.tolist()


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


def test_pmml_in_an_independent_evaluator(case, tmp_path):
    from pypmml import Model

    rows, scores = trial(*case)
    model = Model.load(str(exported(tmp_path, *case, "pmml")))
    records = [
        {k: None if pd.isna(v) else v for k, v in row.items()} for row in rows.to_dict("records")
    ]
    found = pd.DataFrame([dict(model.predict(record)) for record in records])
    assert found["score"].tolist() == scores.total.tolist()
    assert found["probability"].to_numpy() == pytest.approx(scores.probability, rel=1e-12)
    # This evaluator breaks ties in no fixed order, so each reason is judged by the points lost.
    card = scores.card
    lost = [one.best - scores.points(at) for at, one in enumerate(card.characteristics)]
    lost = np.column_stack([*lost, np.zeros(len(rows))]).round(6)
    places = found[["reason_1", "reason_2", "reason_3"]].map([*card.names, NO_REASON].index)
    given, wanted = (np.take_along_axis(lost, at, 1) for at in (places.values, scores.reasons(3)))
    assert given.tolist() == wanted.tolist()


def test_a_boolean_column_on_each(spark, tmp_path):
    from pypmml import Model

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
    model = Model.load(str(exported(tmp_path, *case, "pmml")))
    assert [model.predict(row)["score"] for row in rows.to_dict("records")] == wanted
