"""A card as one SELECT, and running that text on an embedded engine."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlglot
from sqlglot import exp

from scoredesk.core.arrays import Floats
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.scorecard import Scorecard
from scoredesk.exports.formats import DIALECTS
from scoredesk.exports.rules import Rules, Runner, card_rules, commented, unused_name

_ALIAS = "t"
_LONGEST_LIST = 1000  # Oracle's limit for IN
_ORACLE_NAN = "BINARY_DOUBLE_NAN"
# These two ignore letter case and accents unless told otherwise.
_EXACT_TEXT = {
    "mysql": "CAST(x AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
    "tsql": "CAST(x AS NVARCHAR(4000)) COLLATE Latin1_General_BIN2",
}
# SQLite imports a CSV file as text, and would then put 9 above 10.
_AS_NUMBER = {"sqlite": "CAST(x AS REAL)"}
# Where a column of numbers can hold NaN or empty text, that would otherwise fall into an interval.
_IS_NAN = dict.fromkeys(("duckdb", "spark", "snowflake"), "x = CAST('NaN' AS DOUBLE)") | {
    "postgres": "x = CAST('NaN' AS DOUBLE PRECISION)",
    "oracle": f"x = {_ORACLE_NAN}",
    "bigquery": "IS_NAN(x)",
    "sqlite": "x IN ('', 'NaN', 'nan')",
    "mysql": "CAST(x AS CHAR) IN ('', 'NaN', 'nan')",
}


def write_sql(
    card: Scorecard, notes: Sequence[str], dialect: str, table: str, columns: Sequence[str]
) -> str:
    """The table's own columns and `score`. `columns` are those that the table is known to have."""
    folded = [name.casefold() for name in card.names]
    if alike := [name for name in card.names if folded.count(name.casefold()) > 1]:
        raise ScoreDeskError(f"SQL cannot tell the columns {listed(alike)} apart: rename one.")
    if dialect == "bigquery" and (dotted := [name for name in card.names if "." in name]):
        raise ScoreDeskError(f"BigQuery allows no dot in a column's name: rename {listed(dotted)}.")
    total = "\n  + ".join(_case(rules, card, dialect) for rules in card_rules(card))
    if card.scaling.decimals:
        total = f"ROUND({total}, {card.scaling.decimals})"
    score = unused_name("score", columns)
    query = f"SELECT\n  {_ALIAS}.*,\n  {total} AS {score}\nFROM {_table(table).sql(dialect)}\n"
    own = [
        "",
        f"This {DIALECTS[dialect]} query gives every column of the table, and {score}. Names are "
        "quoted, so their letter case must be as the database holds it.",
    ]
    if dialect == "oracle":
        own.append("In SQL*Plus or SQL Developer, run SET DEFINE OFF first.")
    return commented([*notes, *own], "--") + query


def _table(name: str) -> exp.Table:
    parts = [part.strip() for part in name.split(".")]
    if len(parts) > 3 or not all(parts) or not name.isprintable():
        raise ScoreDeskError(f"A table is named as loans or risk.loans, not {name!r}.")
    names = [exp.to_identifier(part, quoted=True) for part in reversed(parts)]
    alias = exp.TableAlias(this=exp.to_identifier(_ALIAS))
    return exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False)), alias=alias)


def _case(rules: Rules, card: Scorecard, dialect: str) -> str:
    # Qualified, because SQLite reads a bare quoted name that it cannot find as text.
    column = exp.column(exp.to_identifier(rules.name, quoted=True), _ALIAS)

    def applied(pattern: str) -> exp.Expr:
        return sqlglot.parse_one(pattern, dialect).transform(
            lambda node: column.copy() if node == exp.column("x") else node
        )

    as_text = "CAST(x AS VARCHAR(200))" if rules.truths else "x"
    value = applied(
        _AS_NUMBER.get(dialect, "x") if rules.numbers else _EXACT_TEXT.get(dialect, as_text)
    )
    missing: exp.Expr = column.is_(exp.null())
    if not rules.numbers:
        missing = exp.Or(this=missing, expression=value.eq(_literal("", dialect)))
    elif dialect in _IS_NAN:
        missing = exp.Or(this=missing, expression=applied(_IS_NAN[dialect]))
    tests = [(missing, rules.missing)]
    for values, points in rules.equal:
        for start in range(0, len(values), _LONGEST_LIST):
            some = [_literal(one, dialect) for one in values[start : start + _LONGEST_LIST]]
            tests.append((exp.In(this=value.copy(), expressions=some), points))
    for code, points in rules.within:
        low, high = _literal(code.low, dialect), _literal(code.high, dialect)
        tests.append((value.between(low, high), points))
    tests += [(value < _literal(cut, dialect), points) for cut, points in rules.below]
    branches = (
        f"    WHEN {test.sql(dialect)} THEN {card.write(points)}\n" for test, points in tests
    )
    return f"CASE\n{''.join(branches)}    ELSE {card.write(rules.other)}\n  END"


def _literal(value: float | str, dialect: str) -> exp.Expr:
    if not isinstance(value, str):
        text = write_number(value)
        # An exponent makes it a double. A long decimal would be rounded on its way to one.
        return exp.Literal(this=text + "e0" * (len(text) > 15 and "e" not in text), is_string=False)
    if dialect == "spark" and "${" in value:  # Spark fills in ${...} before it parses
        before, after = value.split("${", 1)
        parts = [exp.Literal.string(before + "$"), _literal("{" + after, dialect)]
        return exp.Concat(expressions=parts)
    national = dialect == "tsql" or (dialect == "oracle" and not value.isascii())
    return exp.National(this=value) if national else exp.Literal.string(value)


def sql_engine(dialect: str) -> str:
    """What `sql_runner` runs the query on, in words."""
    if dialect == "sqlite":
        return f"on SQLite {sqlite3.sqlite_version}"
    import duckdb

    translated = f" (parsed as {DIALECTS[dialect]} and translated)" * (dialect != "duckdb")
    return f"on DuckDB {duckdb.__version__}{translated}"


def sql_runner(text: str, dialect: str) -> Runner:
    """SQLite and DuckDB run their own text as it is. DuckDB runs the others' in translation."""
    try:
        query = sqlglot.parse_one(text, dialect)
    except sqlglot.errors.SqlglotError as error:
        raise ScoreDeskError(f"The query is not valid {DIALECTS[dialect]}: {error}") from error
    table = query.find(exp.Table)
    assert table is not None
    if dialect not in ("sqlite", "duckdb") or table.db:
        # An embedded engine lacks the schema, and compares text exactly without being told.
        table = table.replace(_table("checked"))
        for collate in list(query.find_all(exp.Collate)):
            collate.replace(collate.find(exp.Column))
        for national in list(query.find_all(exp.National)):
            national.replace(exp.Literal.string(national.name))
        for column in list(query.find_all(exp.Column)):
            if not column.table and column.name == _ORACLE_NAN:
                column.replace(exp.cast(exp.Literal.string("NaN"), "double"))
        text = query.sql("sqlite" if dialect == "sqlite" else "duckdb", comments=False)
    run, name = _on_sqlite if dialect == "sqlite" else _on_duckdb, table.name
    return lambda rows: run(text, name, rows)


def _on_sqlite(text: str, table: str, rows: pd.DataFrame) -> Floats:
    try:
        with closing(sqlite3.connect(":memory:")) as connection:
            rows.to_sql(table, connection, index=False)
            return np.array([row[-1] for row in connection.execute(text)], dtype=np.float64)
    except (sqlite3.Error, ValueError) as error:
        raise ScoreDeskError(f"SQLite could not run the query: {error}") from error


def _on_duckdb(text: str, table: str, rows: pd.DataFrame) -> Floats:
    import duckdb

    try:
        with duckdb.connect(config={"enable_external_access": False}) as connection:
            connection.register(table, pa.Table.from_pandas(rows, preserve_index=False))
            return np.asarray(connection.execute(text).df().iloc[:, -1], dtype=np.float64)
    except duckdb.Error as error:
        raise ScoreDeskError(f"DuckDB could not run the query: {error}") from error
