"""Random formulas against three independent answers: plain Python, SQLite and DuckDB.

Each formula is drawn with its own plain function and its own SQL, so none of those sees our tree.
"""

import math
import operator
import random
import sqlite3
from dataclasses import dataclass
from datetime import date, timedelta

import duckdb
import numpy as np
import pandas as pd
import pytest

from scoredesk.core.formula.parse import parse
from scoredesk.core.formula.tree import Column, Operand, Type
from scoredesk.data.formula_values import values_of

SCOPE = {
    "x": Operand(Column("x", Type.NUMBER)),
    "y": Operand(Column("y", Type.NUMBER), (-9.0,)),
    "t": Operand(Column("t", Type.TEXT)),
    "u": Operand(Column("u", Type.TEXT)),
    "d": Operand(Column("d", Type.DATE)),
    "e": Operand(Column("e", Type.DATE)),
}
NUMBERS = [0.0, 1.0, -1.0, 2.5, -2.5, 0.1, 3.0, 7.0, 1000.0, 0.125, 36.75]
TEXTS = ["ab", "AB", "Abc", "b c", "zz", "中文b"]
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass
class Drawn:
    formula: str
    sql: str
    plain: object


def strict(formula, sql, function, *args):
    """An operation that gives a blank if any argument is one."""

    def plain(row):
        values = [arg.plain(row) for arg in args]
        return None if None in values else function(*values)

    return lenient(formula, sql, plain, *args)


def lenient(formula, sql, plain, *args):
    formulas, sqls = [arg.formula for arg in args], [arg.sql for arg in args]
    return Drawn(formula.format(*formulas), f"({(sql or formula).format(*sqls)})", plain)


def half_away(number, places):
    return math.copysign(math.floor(abs(number) * 10**places + 0.5), number) / 10**places


def months(later, earlier):
    """By stepping, a month at a time."""
    if later < earlier:
        return -months(earlier, later)
    year, month, count = earlier.year, earlier.month, -1
    while (year, month, earlier.day) <= (later.year, later.month, later.day):
        year, month, count = year + month // 12, month % 12 + 1, count + 1
    return count


def part_of(column, start, length):
    return f"CAST(SUBSTR({column}, {start}, {length}) AS DOUBLE)"


def number(draw, depth):
    if depth == 0:
        value, name = draw.choice(NUMBERS), draw.choice("de")
        stamp = "({} * 1200 + {} * 100 + {})"
        d, e = (stamp.format(*(part_of(n, *at) for at in ((1, 4), (6, 2), (9, 2)))) for n in "de")
        d_, e_ = (Drawn(n, n, operator.itemgetter(n)) for n in "de")
        return draw.choice(
            [
                *[Drawn("x", "x", operator.itemgetter("x"))] * 3,
                *[Drawn("y", "NULLIF(y, -9)", lambda row: None if row["y"] == -9 else row["y"])]
                * 3,
                *[Drawn(str(value), f"CAST('{value}' AS DOUBLE)", lambda _: value)] * 2,
                Drawn(f"YEAR({name})", part_of(name, 1, 4), lambda r: r[name] and r[name].year),
                strict("MONTHS_BETWEEN({}, {})", f"TRUNC(({d} - {e}) / 100)", months, d_, e_),
            ]
        )
    a, b = number(draw, depth - 1), number(draw, draw.randrange(depth))
    whole = "CASE WHEN {0} < 0 THEN -1 ELSE 1 END * FLOOR(ABS({0}) * 100 + 0.5) / 100"
    either = "CASE WHEN {0} %s {1} THEN {0} WHEN {0} IS NOT NULL THEN {1} END"
    choices = [
        lambda: strict("({} + {})", "", operator.add, a, b),
        lambda: strict("({} - {})", "", operator.sub, a, b),
        lambda: strict("({} * {})", "", operator.mul, a, b),
        lambda: strict("({} / {})", "{} / NULLIF({}, 0)", lambda p, q: p / q if q else None, a, b),
        lambda: strict(
            "({} % {})",
            "{0} - {1} * TRUNC({0} / NULLIF({1}, 0))",
            lambda p, q: p - q * math.trunc(p / q) if q else None,
            *(a, b),
        ),
        lambda: strict("(-{})", "- {}", operator.neg, a),
        lambda: strict("ABS({})", "", abs, a),
        lambda: strict("FLOOR({})", "", lambda p: float(math.floor(p)), a),
        lambda: strict("CEIL({})", "", lambda p: float(math.ceil(p)), a),
        lambda: strict("ROUND({}, 2)", whole, lambda p: half_away(p, 2), a),
        lambda: strict(
            "SQRT({})",
            "CASE WHEN {0} >= 0 THEN SQRT({0}) END",
            lambda p: math.sqrt(p) if p >= 0 else None,
            a,
        ),
        lambda: strict("LEAST({}, {})", either % "<", min, a, b),
        lambda: strict("GREATEST({}, {})", either % ">", max, a, b),
        lambda: strict("LENGTH({})", "CAST(LENGTH({}) AS DOUBLE)", len, text(draw, depth - 1)),
        lambda: coalesce(a, b),
        lambda: case(truth(draw, depth - 1), a, b),
    ]
    return draw.choice(choices)()


def coalesce(a, b):
    def plain(row):
        return b.plain(row) if a.plain(row) is None else a.plain(row)

    return lenient("COALESCE({}, {})", "", plain, a, b)


def case(test, a, b):
    def plain(row):
        return a.plain(row) if test.plain(row) else b.plain(row)

    return lenient("CASE WHEN {} THEN {} ELSE {} END", "", plain, test, a, b)


def text(draw, depth):
    if depth == 0:
        name, value = draw.choice("tu"), draw.choice(TEXTS)
        column = Drawn(name, name, operator.itemgetter(name))
        return draw.choice([column, column, Drawn(f"'{value}'", f"'{value}'", lambda _: value)])
    a, b = text(draw, depth - 1), text(draw, draw.randrange(depth))

    def cut(formula, sql, function):
        kept = f"CASE WHEN TRIM({sql}) <> '' THEN {sql} END"
        return strict(formula, kept, lambda p: function(p) if function(p).strip() else None, a)

    choices = [
        lambda: strict("({} || {})", "", operator.add, a, b),
        lambda: strict("UPPER({})", "", str.upper, a),
        lambda: strict("TRIM({})", "", str.strip, a),
        lambda: cut("SUBSTR({}, 2, 2)", "SUBSTR({0}, 2, 2)", lambda p: p[1:3]),
        lambda: cut("LEFT({}, 2)", "SUBSTR({0}, 1, 2)", lambda p: p[:2]),
        lambda: cut("REPLACE({}, 'z', '')", "REPLACE({0}, 'z', '')", lambda p: p.replace("z", "")),
        lambda: coalesce(a, b),
        lambda: case(truth(draw, depth - 1), a, b),
    ]
    return draw.choice(choices)()


def connected(word, deciding, a, b):
    def plain(row):
        both = a.plain(row), b.plain(row)
        return deciding if deciding in both else None if None in both else not deciding

    return lenient(f"({{}} {word} {{}})", "", plain, a, b)


def truth(draw, depth):
    if depth and draw.random() < 0.5:
        p, q = truth(draw, depth - 1), truth(draw, depth - 1)
        denied = strict("(NOT {})", "", operator.not_, p)
        return draw.choice([connected("AND", False, p, q), connected("OR", True, p, q), denied])
    a, b, s, t = number(draw, depth), number(draw, 0), text(draw, depth), text(draw, 0)
    sign = draw.choice(list(ORDERS))
    return draw.choice(
        [
            strict(f"({{}} {sign} {{}})", "", ORDERS[sign], a, b),
            strict("({} <> {})", "", operator.ne, a, b),
            strict("({} BETWEEN 0 AND 3)", "", lambda p: 0 <= p <= 3, a),
            strict("({} NOT IN (1, -2.5, 7))", "", lambda p: p not in (1, -2.5, 7), a),
            lenient("({} IS NULL)", "", lambda row: a.plain(row) is None, a),
            strict("({} = {})", "LOWER({}) = LOWER({})", lambda p, q: p.lower() == q.lower(), s, t),
            strict("({} LIKE '%B')", "LOWER({}) LIKE '%b'", lambda p: p[-1] in "bB", s),
        ]
    )


@pytest.fixture(scope="module")
def rows():
    draw = random.Random(0)
    days = [date(2019, 11, 25) + timedelta(draw.randrange(500)) for _ in range(40)]
    pools = {"x": NUMBERS, "y": [*NUMBERS, -9.0], "t": TEXTS, "u": TEXTS, "d": days, "e": days}
    return [{name: draw.choice([*pool, None]) for name, pool in pools.items()} for _ in range(60)]


@pytest.fixture(scope="module")
def drawn(rows):
    """Formulas, each with our answer."""
    frame = pd.DataFrame(rows).astype({"d": "datetime64[us]", "e": "datetime64[us]"})
    draw, found = random.Random(1), []
    for kind in [number, number, text, truth] * 150:
        one = kind(draw, draw.randint(1, 3))
        values = values_of(parse(one.formula, SCOPE), frame)
        read = float if values.levels is None else lambda at, own=values.levels: own[int(at)]
        found.append((one, [None if np.isnan(at) else read(at) for at in values.numbers]))
    return found


def test_a_plain_version_agrees_to_the_bit(rows, drawn):
    for one, ours in drawn:
        assert ours == [one.plain(row) for row in rows], one.formula
    assert sum(len(set(ours)) > 2 for _, ours in drawn) > len(drawn) / 2


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect], ids=["SQLite", "DuckDB"])
def test_a_database_agrees_to_the_bit(rows, drawn, connect):
    database = connect(":memory:")
    database.execute("CREATE TABLE r (n INT, x DOUBLE, y DOUBLE, t TEXT, u TEXT, d TEXT, e TEXT)")
    cells = [
        [at, *(str(cell) if isinstance(cell, date) else cell for cell in row.values())]
        for at, row in enumerate(rows)
    ]
    database.executemany("INSERT INTO r VALUES (?, ?, ?, ?, ?, ?, ?)", cells)
    for one, ours in drawn:
        theirs = database.execute(f"SELECT {one.sql} FROM r ORDER BY n").fetchall()
        assert ours == [value for (value,) in theirs], one.formula
    database.close()
