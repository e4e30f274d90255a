"""Running a model's query on an embedded engine."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlglot
from sqlglot import exp

from scoredesk.core.errors import ScoreDeskError
from scoredesk.exports.formats import DIALECTS
from scoredesk.exports.rules import Runner
from scoredesk.exports.sql_cells import ALIAS
from scoredesk.exports.sql_dialects import ORACLE_NAN, SPOKEN

_CELLS_AT_ONCE = 999
_TABLE = "checked"


def sql_engine(dialect: str) -> str:
    """What `sql_runner` runs the query on, in words."""
    if dialect == "sqlite":
        return f"on SQLite {sqlite3.sqlite_version}"
    import duckdb

    translated = "" if dialect == "duckdb" else f" (parsed as {DIALECTS[dialect]} and translated)"
    return f"on DuckDB {duckdb.__version__}{translated}"


def sql_runner(text: str, dialect: str, added: int) -> Runner:
    """SQLite and DuckDB run their own text as it is. DuckDB runs the others' in translation.

    The query's last `added` columns are its outputs.
    """
    if dialect not in ("sqlite", "duckdb"):
        return partial(_on_duckdb, _translated(text, dialect), added)
    # An embedded engine lacks the table's schema, which only one line names.
    *_, source = re.finditer(f'^FROM ".*" {ALIAS}$', text, re.MULTILINE)
    own_table = f"{text[: source.start()]}FROM {_TABLE} {ALIAS}{text[source.end() :]}"
    return partial(_on_sqlite if dialect == "sqlite" else _on_duckdb, own_table, added)


def _translated(text: str, dialect: str) -> str:
    try:
        query = sqlglot.parse_one(text, dialect)
    except sqlglot.errors.SqlglotError as error:
        raise ScoreDeskError(f"The query is not valid {DIALECTS[dialect]}: {error}") from error
    (table,) = (one for one in query.find_all(exp.Table) if one.this.args.get("quoted"))
    table.replace(exp.to_table(_TABLE).as_(ALIAS))
    _stack_stages(query)
    is_text = sqlglot.parse_one(SPOKEN[dialect].is_text.format("x"), dialect)
    for test in list(query.find_all(type(is_text))):
        column = test.find(exp.Column)
        if column is not None and test == _with_column(is_text, "x", column):
            test.replace(exp.Typeof(this=column.copy()).eq("VARCHAR"))
    # Inner nodes first, so that each is rewritten from parts that are final.
    for node in reversed(list(query.walk())):
        if (rewritten := _for_duckdb(node, dialect)) is not node:
            node.replace(rewritten)
    return query.sql("duckdb", comments=False, copy=False)


def _stack_stages(query: exp.Expr) -> None:
    """Joined to the row, they would put DuckDB's rows in another order."""
    assert isinstance(query, exp.Select)
    for clause in query.ctes:
        clause.this.set("limit", None)
    for number, join in enumerate(query.args.pop("joins", None) or ()):
        columns = join.find(exp.Select).expressions
        stage = exp.Select(expressions=[exp.Star(), *columns], from_=query.args["from_"])
        query.with_(f"{_TABLE}{number}", stage, copy=False)
        query.from_(exp.to_table(f"{_TABLE}{number}").as_(ALIAS), copy=False)


def _with_column(pattern: exp.Expr, name: str, value: exp.Expr) -> exp.Expr:
    return pattern.transform(lambda node: value.copy() if node == exp.column(name) else node)


def _for_duckdb(node: exp.Expr, dialect: str) -> exp.Expr:
    """What sqlglot does not translate, or not to the same effect."""
    match node:
        case exp.Collate():  # DuckDB compares text exactly without being told
            return node.left
        case exp.Cast() if not node.to.is_type("interval", *exp.DataType.INTEGER_TYPES):
            textual = node.to.this in (*exp.DataType.TEXT_TYPES, exp.DType.CHARACTER_SET)
            return exp.TryCast(
                this=node.this, to=exp.DataType.build("text" if textual else "double")
            )
        case exp.Anonymous() if node.name == "TO_NCHAR":
            return exp.cast(node.expressions[0], "text")
        case exp.Convert() | exp.JSONBExtractScalar():  # the text of a stored date
            return exp.cast(next(node.find_all(exp.Column)), "text")
        case exp.Add() if node.right.is_string and not node.left.is_string:
            return exp.DPipe(this=node.left, expression=node.right)
        case exp.Column() if not node.table and node.name == ORACLE_NAN:
            return exp.cast(exp.Literal.string("NaN"), "double")
        case exp.Like() if dialect == "tsql":  # whose LIKE knows character classes
            pattern = exp.Literal.string(node.right.name.replace("%", "*").replace("[^", "[!"))
            holds = exp.Glob(this=node.left, expression=pattern)
            return exp.not_(holds) if node.args.get("negate") else holds
        case exp.Subquery() if values := node.find(exp.Values):  # SQL Server's way to the greatest
            first, *others = (row.expressions[0] for row in values.expressions)
            return exp.Greatest(this=first, expressions=others, ignore_nulls=True)
        case exp.Subquery() if not isinstance(node.parent, exp.From):  # it would reorder the rows
            (named,) = node.this.args["from_"].this.this.expressions
            return _with_column(node.this.expressions[0], named.alias, named.this)
    text = _spelled(node)
    return node if text is None else exp.Literal.string(text)


def _spelled(node: exp.Expr) -> str | None:
    """The text of a literal that is written in a database's own way."""
    match node:
        case exp.National() | exp.ByteString():
            return node.name
        case exp.Introducer():
            return bytes.fromhex(node.expression.name).decode()
        case exp.Anonymous() if node.name == "NCHAR":
            return chr(int(node.expressions[0].name))
        case exp.Anonymous() if node.name == "UNISTR":
            escaped = node.expressions[0].name
            return _paired(re.sub(r"\\(....)", lambda code: chr(int(code[1], 16)), escaped))
        case exp.Add() if node.left.is_string and node.right.is_string:
            return _paired(node.left.name + node.right.name)
    return None


def _paired(text: str) -> str:
    """With each pair of UTF-16 surrogates as one letter."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _on_sqlite(
    text: str, added: int, rows: pd.DataFrame, names: Sequence[str]
) -> list[Sequence[Any]]:
    try:
        with closing(sqlite3.connect(":memory:")) as connection:
            rows.iloc[:0].to_sql(_TABLE, connection, index=False)
            _insert(connection, rows)
            # Fetching the table's own columns again would take longer than scoring them.
            outputs = connection.execute(text).description[-added:][: len(names)]
            quoted = (exp.to_identifier(one[0], quoted=True).sql("sqlite") for one in outputs)
            found = connection.execute(f"SELECT {', '.join(quoted)} FROM (\n{text})").fetchall()
            return [[row[at] for row in found] for at in range(len(names))]
    except (sqlite3.Error, ValueError) as error:
        raise ScoreDeskError(f"SQLite could not run the query: {error}") from error


def _insert(connection: sqlite3.Connection, rows: pd.DataFrame) -> None:
    """Many rows to a statement, which is about twice as quick as one."""
    cells = np.empty(rows.shape, object)
    for at, (_, column) in enumerate(rows.items()):
        cells[:, at] = pa.array(column).to_numpy(False)
    marks, step = f"({', '.join('?' * rows.shape[1])})", max(_CELLS_AT_ONCE // rows.shape[1], 1)
    for start in range(0, len(rows), step):
        some = cells[start : start + step]
        values = ", ".join([marks] * len(some))
        connection.execute(f"INSERT INTO {_TABLE} VALUES {values}", some.ravel().tolist())


def _on_duckdb(
    text: str, added: int, rows: pd.DataFrame, names: Sequence[str]
) -> list[Sequence[Any]]:
    import duckdb

    try:
        with duckdb.connect(config={"enable_external_access": False}) as connection:
            connection.register(_TABLE, pa.Table.from_pandas(rows, preserve_index=False))
            outputs = connection.sql(text).to_arrow_table().columns[-added:][: len(names)]
    except duckdb.Error as error:
        raise ScoreDeskError(f"DuckDB could not run the query: {error}") from error
    return [
        (one if one.type == pa.string() else one.cast(pa.float64(), safe=False)).to_numpy()
        for one in outputs
    ]
