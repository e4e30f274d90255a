"""What single formulas mean, and which are refused, and where the fault is said to be."""

import sys
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoredesk.core.codes import CodeRange
from scoredesk.core.formula.completion import completions, function_at
from scoredesk.core.formula.parse import parse
from scoredesk.core.formula.tokens import KEYWORDS, names_in, with_exact_names, write_name
from scoredesk.core.formula.tree import (
    MAX_NESTING,
    Column,
    FormulaError,
    Operand,
    Type,
    columns_of,
)
from scoredesk.data.formula_values import values_of

FRAME = pd.DataFrame(
    {
        "a": [7, -7, 0, None],
        "score": pd.Series([640, -9, "No hit", 9998], dtype=object),
        "Home Type": ["Rent", "own", "N/K", None],
        "grade": ["A", "C", "B", "other"],
        "opened": pd.to_datetime(
            ["2020-01-31 23:59", "2020-02-29 00:00", "1969-12-31 12:00", None]
        ),
        "end": [1.0, 2.0, np.inf, 1e-200],
    }
)
SCOPE = {
    "a": Operand(Column("a", Type.NUMBER)),
    "score": Operand(Column("score", Type.NUMBER), (-9.0, CodeRange(9997, 9999))),
    "Home Type": Operand(Column("Home Type", Type.TEXT), ("N/K",)),
    "grade": Operand(Column("grade", Type.TEXT), order=("A", "B", "C")),
    "opened": Operand(Column("opened", Type.DATE)),
    "end": Operand(Column("end", Type.NUMBER)),
}
_ = None


def computed(formula):
    values = values_of(parse(formula, SCOPE), FRAME)
    read = float if values.levels is None else lambda at: values.levels[int(at)]
    return [None if np.isnan(one) else read(one) for one in values.numbers]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a / 2", [3.5, -3.5, 0, _]),
        ("14 / a", [2, -2, _, _]),
        ("a % 4", [3, -3, 0, _]),
        ("MOD(a, -4)", [3, -3, 0, _]),
        ("a--1", [8, -6, 1, _]),
        ("ROUND(a / 2)", [4, -4, 0, _]),
        ("ROUND(a / 8, 2)", [0.88, -0.88, 0, _]),
        ("ROUND(a * 5, -1)", [40, -40, 0, _]),
        ("TRUNC(a / 2)", [3, -3, 0, _]),
        ("SQRT(a * 7)", [7, _, 0, _]),
        ("LOG10(a / 7 * 1000)", [3, _, _, _]),
        ("LN(a)", [1.94591014906, _, _, _]),
        ("EXP(a * 100)", [_, 0, 1, _]),
        ("POWER(a, 2)", [49, 49, 0, _]),
        ("POWER(a, -1)", [0.142857142857, -0.142857142857, _, _]),
        ("POWER(a * 7, 0.5)", [7, _, 0, _]),
        ("POWER(a, 0)", [1, 1, 1, _]),
        ("POWER(1, a)", [1, 1, 1, _]),
        ("a * 1e99 * 10", [_, _, 0, _]),
        ('"end" + 0', [1, 2, _, 0]),
        ("LEAST(a, 1, 2)", [1, -7, 0, _]),
        ("(a > 0) + (a >= 0)", [2, 0, 1, _]),
        ("a > 0 OR TRUE", [1, 1, 1, 1]),
        ("a > 0 AND FALSE", [0, 0, 0, 0]),
        ("NOT a > 0", [0, 1, 1, _]),
        ("IF(a > 0, 1, 2)", [1, 2, 2, 2]),
        ("NULLIF(a, 0)", [7, -7, _, _]),
        # A special code is a blank, unless the comparison names one.
        ("score + 1", [641, _, _, _]),
        ("score < 700", [1, _, _, _]),
        ("score = 640", [1, _, _, _]),
        ("score IS NULL", [0, 1, 1, 1]),
        ("COALESCE(score, 0)", [640, 0, 0, 0]),
        ("score = -9", [0, 1, _, 0]),
        ("-9 <> score", [1, 0, _, 1]),
        ("score IN (640, 9998)", [1, 0, _, 1]),
        ("score BETWEEN 9997 AND 9999", [0, 0, _, 1]),
        ("score BETWEEN -9 AND 700", [1, _, _, _]),
        ("CASE score WHEN -9 THEN 1 ELSE 2 END", [2, 1, 2, 2]),
        ("score = 'no HIT'", [0, 0, 1, 0]),
        ("score IN (-9, 'No hit')", [0, 1, 1, 0]),
        ("RAW(score) < 0", [0, 1, _, 0]),
        ("home_type = 'RENT'", [1, 0, _, _]),
        ("RAW([Home Type]) = 'RENT'", [0, 0, 0, _]),
        ("`home type` = 'n/k'", [0, 0, 1, _]),
        ("\"Home Type\" || '/' || LOWER(grade)", ["Rent/a", "own/c", _, _]),
        ("SUBSTRING(grade, 2)", [_, _, _, "ther"]),
        ("home_type NOT LIKE '%NT'", [0, 1, _, _]),
        ("grade <= 'b'", [1, 0, 1, _]),
        ("'A' < grade", [0, 1, 1, _]),
        ("opened - '1970-01-01'", [18292, 18321, -1, _]),
        ("opened = DATE '2020-01-31'", [1, 0, 0, _]),
        ("MONTHS_BETWEEN('2020-03-30', opened)", [1, 1, 602, _]),
        ("MONTHS_BETWEEN(opened, '2020-03-30')", [-1, -1, -602, _]),
        ("YEARS_BETWEEN('2021-02-28', opened)", [1, 0, 51, _]),
        (
            "YEAR(opened) * 100 + MONTH(opened) + DAY(opened) / 100",
            [202001.31, 202002.29, 196912.31, _],
        ),
    ],
)
def test_a_formula_means_what_the_manual_says(formula, expected):
    assert computed(formula) == expected


@pytest.mark.parametrize(
    ("formula", "marked", "says"),
    [
        ("a + scor", "scor", "Did you mean 'score'?"),
        ('grade = "A1"', '"A1"', "single quotes: 'A1'"),
        ("Home Type = 'x'", "Type", '"Home Type"'),
        ("a + SQRTT(a)", "SQRTT", "Did you mean 'SQRT'?"),
        ("LOG(a)", "LOG", "LN or LOG10"),
        ("a ^ 2", "^", "POWER"),
        ("a + LOWER(grade)", "LOWER(grade)", "Expected a number"),
        ("a = '7'", "'7'", "Expected a number"),
        ("grade > 36", "grade", "is text"),
        ("grade IN ('A', 1)", "grade", "is text"),
        ("a = NULL", "NULL", "IS NULL"),
        ("a IS NULL OR a <> NULL", "NULL", "IS NULL"),
        ("ROUND(a, 1, 2)", "ROUND", "ROUND(x, [places])"),
        ("LEFT(grade, a)", "a", "whole number"),
        ("LEAST(a,, 1)", ",", "value is missing"),
        ("(a + 1", "(", "no ) to close"),
        ("a + 1)", ")", "closes nothing"),
        ("a +", "+", "value is missing"),
        ("CASE WHEN a > 1 ELSE 2 END", "ELSE", "THEN is expected"),
        ("CASE WHEN a > 1 THEN 1 ELSE 'x' END", "'x'", "Expected a number"),
        ("grade = 'A", "'A", "never closed"),
        ("home_type < 'x'", "home_type", "no order"),
        ("grade < 'D'", "'D'", "no level 'D'"),
        ("opened > '31/01/2020'", "'31/01/2020'", "'2008-01-31'"),
        ("0 < a < 9", "0 < a < 9", "two things at a time"),
        ("a IN (1, score)", "score", "plain numbers"),
        ("a + 1e400", "1e400", "too large"),
        ("SUM(a)", "SUM", "no function"),
        ("read_csv('x.csv')", "read_csv", "no function"),
        ("a IN (SELECT 1)", "1", "operator is missing"),
        ("a; DROP TABLE t", ";", "no meaning"),
        ("__import__('os')", "__import__", "no function"),
    ],
)
def test_a_fault_is_named_where_it_is(formula, marked, says):
    with pytest.raises(FormulaError) as caught:
        parse(formula, SCOPE)
    assert caught.value.start == formula.rindex(marked)
    assert formula[caught.value.start : caught.value.end] == marked
    assert says in str(caught.value)


@pytest.mark.parametrize(
    "formula",
    [
        "(" * 5000 + "a" + ")" * 5000,
        "ABS(" * 17 + "a" + ")" * 17,
        "NOT " * 3000 + "a > 1",
        "a" + " BETWEEN NOT a AND NOT a" * 1000,
        "-" * 9000 + "a",
        "a" + "+a" * 3000,
        "CASE WHEN a > 1 THEN " * 500 + "1" + " END" * 500,
        "SIGN(" * 12 + "a" + ")" * 12,
        "a" + " " * 60_000,
        "REPLACE(" * 6 + "grade" + ", 'a', 'aaaaaaaaaa')" * 6,
    ],
    ids=lambda formula: formula[:12],
)
def test_what_is_too_long_or_deep_is_refused(formula):
    with pytest.raises(FormulaError, match=r"at most|times as long"):
        parse(formula, SCOPE)


@pytest.mark.parametrize("level", ["ABS({})", "({})", "CASE WHEN a > 0 THEN {} END"])
def test_the_deepest_formula_leaves_room_on_the_stack(level):
    formula = "a"
    for _level in range(MAX_NESTING):
        formula = level.format(formula)

    def from_deep_down(frames):
        return from_deep_down(frames - 1) if frames else computed(formula)

    assert from_deep_down(sys.getrecursionlimit() // 4)[0] == 7


PIECES = [
    *(*KEYWORDS, "a", "grade", "opened", "score", "1", "-9", "'A'", "''", "'2020-01-01'"),
    *("(", ")", ")", ",", "+", "-", "*", "/", "%", "||", "=", "<", "<>"),
    *("ABS(", "LEFT(", "COALESCE(", "IF(", "NULLIF(", "RAW(", "YEAR(", "LEAST(", "CONCAT("),
]


def test_any_run_of_tokens_is_either_computed_or_refused():
    random, worked = np.random.default_rng(0), 0
    for _try in range(30_000):
        formula = " ".join(random.choice(PIECES, random.integers(1, 7)))
        try:
            worked += len(computed(formula)) == len(FRAME)
        except FormulaError as error:
            place = error.start, error.end
        else:
            continue
        assert 0 <= place[0] <= place[1] <= len(formula), formula
    assert worked > 500


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_name_can_be_written_and_renamed(name, new):
    formula = f"{write_name(name)} + 1"
    assert columns_of(parse(formula, {name: Operand(Column(name, Type.NUMBER))})) == [name]
    assert names_in(with_exact_names(formula, [name], {name: new})) == (new,)


def test_whole_months_are_those_of_the_calendar():
    from dateutil.relativedelta import relativedelta

    random = np.random.default_rng(1)
    # Past the 28th, dateutil counts the end of a shorter month as a whole month, and we do not.
    days = [
        date(*map(int, parts)) for parts in random.integers((1960, 1, 1), (2030, 13, 29), (600, 3))
    ]
    frame = pd.DataFrame({"x": pd.to_datetime(days[::2]), "y": pd.to_datetime(days[1::2])})
    scope = {name: Operand(Column(name, Type.DATE)) for name in frame}
    gaps = [relativedelta(*pair) for pair in zip(days[::2], days[1::2], strict=True)]
    months = values_of(parse("MONTHS_BETWEEN(x, y)", scope), frame).numbers
    assert months.tolist() == [12 * gap.years + gap.months for gap in gaps]
    years = values_of(parse("YEARS_BETWEEN(x, y)", scope), frame).numbers
    assert years.tolist() == [gap.years for gap in gaps]


def test_completions_follow_what_is_typed():
    def offered(formula, asked=False):
        return completions(formula, len(formula), SCOPE, asked=asked)

    assert offered("1 + s")[:2] == ["score", "SIGN()"]
    assert offered("typ") == offered('"ho') == ['"Home Type"']
    assert offered("score") == offered("a AND") == offered("grade = 's") == offered("a + ") == []
    assert offered("a + ", asked=True)[:2] == ["a", "score"]
    assert function_at("ROUND(ABS(a), (1", 16) == "ROUND"
