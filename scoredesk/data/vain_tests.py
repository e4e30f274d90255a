"""Comparisons in a formula that are valid, but can hardly be what the analyst meant."""

from collections.abc import Iterator
from difflib import get_close_matches

import pandas as pd

from scoredesk.core.arrays import Bools
from scoredesk.core.decimals import write_number
from scoredesk.core.formula.tokens import Kind, tokens
from scoredesk.core.formula.tree import Call, Column, Constant, Expression, Op, Type, steps
from scoredesk.core.words import ASCII_LOWER
from scoredesk.data.formula_values import column_of
from scoredesk.project.formulas import expression_of
from scoredesk.project.state import Project

_MATCHES = (Op.EQUAL, Op.NOT_EQUAL, Op.IN)
_BOUNDS = (Op.LESS, Op.LESS_OR_EQUAL, Op.GREATER, Op.GREATER_OR_EQUAL)
_MOST = 3


def vain_tests(
    project: Project, formula: str, frame: pd.DataFrame, seen: Bools | None = None
) -> list[str]:
    """A notice for a misspelt level, and for 80 where a column of percentages holds 0.8.

    Only the rows that may be `seen` are looked at, and only constants that `formula` itself has.
    """
    found = tokens(formula)
    texts = {one.text.translate(ASCII_LOWER): one.text for one in found if one.kind is Kind.TEXT}
    numbers = {float(one.text) for one in found if one.kind is Kind.NUMBER}
    rows = slice(None) if seen is None else seen
    where = "the rows that can be seen"
    if project.data.sampled:
        where = f"a sample of {len(frame):,} rows"
    notices: list[str] = []
    for test in steps(expression_of(project, formula)):
        if not (isinstance(test, Call) and (column := _tested(test))):
            continue
        constants = [arg.value for arg in test.args if isinstance(arg, Constant)]
        schema = project.data.schema.get(column.name)
        if column.type is Type.TEXT and test.op in _MATCHES:
            folded = (str(one).translate(ASCII_LOWER) for one in constants)
            if typed := [texts[one] for one in folded if one in texts]:
                held = column_of(column, frame, column.name)[rows].dropna().unique()
                codes = [one for one in project.special_for(column.name) if isinstance(one, str)]
                notices += _misspelt(column.name, typed, [*held, *codes], where)
        elif schema and schema.percent and test.op in _BOUNDS:
            bounds = [one for one in numbers if one > 1 and one in constants]
            if bounds and (column_of(test.args[0], frame, "")[rows].max() < (bound := max(bounds))):
                notices.append(
                    f"{column.name!r} holds percentages as fractions, so it never reaches "
                    f"{write_number(bound)}. For that many percent, write {bound / 100:g}."
                )
    return list(dict.fromkeys(notices))[:_MOST]


def _tested(test: Call) -> Column | None:
    """The column that is the first argument, apart from its letter case and special codes."""
    value: Expression = test.args[0]
    if isinstance(value, Call) and value.op is Op.LOWER:
        value = value.args[0]
    if isinstance(value, Call) and value.op is Op.CASE:
        results = value.args[1:]
        value = results[-1] if results[:-1] == (Constant(None, value.type),) else value
    return value if isinstance(value, Column) else None


def _misspelt(name: str, typed: list[str], held: list[str], where: str) -> Iterator[str]:
    levels = {level.translate(ASCII_LOWER): level for level in held}
    for text in typed:
        if (folded := text.translate(ASCII_LOWER)) not in levels:
            nearest = get_close_matches(folded, levels, n=1)
            hint = f" Did you mean {levels[nearest[0]]!r}?" if nearest else ""
            yield f"{name!r} is never {text!r} in {where}.{hint}"
