"""From a checked formula to steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

from scoredesk.core.formula import tree
from scoredesk.core.formula.tree import Call, Column, Constant, Expression, Type
from scoredesk.exports.steps import arithmetic, numerals
from scoredesk.exports.steps.arithmetic import tamed
from scoredesk.exports.steps.calendar import Date, months_between
from scoredesk.exports.steps.step import (
    ALWAYS,
    NEVER,
    Kind,
    Op,
    Step,
    all_of,
    any_of,
    blank,
    choose,
    constant,
    step,
)


@dataclass(frozen=True)
class Truth:
    """A condition is blank where neither test holds."""

    true: Step
    false: Step

    @property
    def opposite(self) -> "Truth":
        return Truth(self.false, self.true)


Value: TypeAlias = Step | Date | Truth


def lowered(formulas: Mapping[str, Expression], read: Callable[[Column], Value]) -> dict[str, Step]:
    """Each formula's number or text. `read` gives a column's value."""
    done: dict[Expression, Value] = {}
    for part in tree.steps(*formulas.values()):
        if isinstance(part, Call):
            done[part] = _call(part, [done[one] for one in part.args])
        else:
            done[part] = read(part) if isinstance(part, Column) else _constant(part)
    return {name: _plain(done[formula]) for name, formula in formulas.items()}


def _constant(given: Constant) -> Value:
    kind = Kind.TEXT if given.type is Type.TEXT else Kind.NUMBER
    return typed(blank(kind) if given.value is None else constant(given.value), given.type)


def typed(value: Step, wanted: Type) -> Value:
    """A date from its days, or a condition from 1 and 0."""
    if wanted is not Type.TRUTH:
        return Date.of_days(value) if wanted is Type.DATE else value
    return Truth(value.differs(0), value.equals(0))


def _plain(value: Value) -> Step:
    if isinstance(value, Truth):
        return choose((value.true, 1), (value.false, 0))
    return value.days if isinstance(value, Date) else value


def _call(call: Call, values: list[Any]) -> Value:
    op = call.op
    if op in _ON_TEXT:
        given = [one.value for one in call.args[1:] if isinstance(one, Constant)]
        return _ON_TEXT[op](values[0], *given)
    if op in _ON_WHOLE_VALUES:
        return _ON_WHOLE_VALUES[op](*values)
    if op is tree.Op.CASE:
        *branches, otherwise = values
        tests = [one.true for one in branches[::2]]
        return _chosen(tests, [*branches[1::2], otherwise], call.type)
    if op is tree.Op.COALESCE and call.type is Type.DATE:
        return _chosen([one.days.known for one in values[:-1]], values, call.type)
    found = _ON_PLAIN_VALUES[op](*map(_plain, values))
    return typed(found, call.type) if isinstance(found, Step) else found


def _chosen(tests: list[Step], results: list[Any], kind: Type) -> Value:
    def among(values: Any) -> Step:
        return choose(*zip(tests, values, strict=False), otherwise=values[-1])

    if kind is Type.DATE:
        return Date(*map(among, zip(*(one.parts for one in results), strict=True)))
    return typed(among([_plain(one) for one in results]), kind)


def _equal(one: Step, other: Step) -> Truth:
    return Truth(one.equals(other), one.differs(other))


def _less(one: Step, other: Step) -> Truth:
    return Truth(one < other, one >= other)


def _where_known(value: Step, test: Step) -> Truth:
    return Truth(test, value.known & test.fails)


def _among(value: Step, *listed: Step) -> Truth:
    values = [one.detail for one in listed if one.detail is not None]
    if value.is_constant:
        return _where_known(value, ALWAYS if value.detail in values else NEVER)
    return _where_known(value, value.among(values))


def unless_empty(text: Step) -> Step:
    """Text of nothing but spaces is a blank."""
    return choose((text.holds("[^ ]"), text))


def _text(op: Op, text: Step, detail: object = None) -> Step:
    return step(op, Kind.TEXT, text, detail=detail)


def _joined(*texts: Step) -> Step:
    # Some languages pass over a blank when they join.
    joined = reduce(lambda one, other: step(Op.JOIN, Kind.TEXT, one, other), texts)
    return unless_empty(choose((all_of(one.known for one in texts), joined)))


def _in_case(op: Op, text: Step) -> Step:
    return _text(op, text) if text.op is Op.LEVEL else unless_empty(_text(op, text))


_ON_TEXT: dict[tree.Op, Callable[..., Value]] = {
    tree.Op.LOWER: lambda text: _in_case(Op.LOWER, text),
    tree.Op.UPPER: lambda text: _in_case(Op.UPPER, text),
    tree.Op.TRIM: lambda text: unless_empty(_text(Op.TRIM, text)),
    tree.Op.LENGTH: lambda text: step(Op.LENGTH, Kind.NUMBER, text),
    tree.Op.TO_NUMBER: numerals.leading_number,
    tree.Op.SUBSTRING: lambda text, start, length: unless_empty(text.part(int(start), int(length))),
    tree.Op.RIGHT: lambda text, length: unless_empty(_text(Op.LAST, text, int(length))),
    tree.Op.REPLACE: lambda text, old, new: unless_empty(_text(Op.REPLACE, text, (old, new))),
    tree.Op.CONTAINS: lambda text, part: _where_known(
        text, step(Op.CONTAINS, Kind.TEST, text, detail=part)
    ),
}
_ON_WHOLE_VALUES: dict[tree.Op, Callable[..., Value]] = {
    tree.Op.AND: lambda *parts: Truth(
        all_of(one.true for one in parts), any_of(one.false for one in parts)
    ),
    tree.Op.OR: lambda *parts: Truth(
        any_of(one.true for one in parts), all_of(one.false for one in parts)
    ),
    tree.Op.NOT: lambda truth: truth.opposite,
    tree.Op.YEAR: lambda date: date.year,
    tree.Op.MONTH: lambda date: date.month,
    tree.Op.DAY: lambda date: date.day,
    tree.Op.MONTHS_BETWEEN: months_between,
}
_ON_PLAIN_VALUES: dict[tree.Op, Callable[..., Step | Truth]] = {
    tree.Op.ADD: lambda one, other: one + other,
    tree.Op.SUBTRACT: lambda one, other: one - other,
    tree.Op.DAYS_BETWEEN: lambda one, other: one - other,
    tree.Op.MULTIPLY: lambda one, other: tamed(one * other),
    tree.Op.DIVIDE: arithmetic.divided,
    tree.Op.MODULO: arithmetic.remainder,
    tree.Op.NEGATE: lambda number: -number,
    tree.Op.ABS: abs,
    tree.Op.FLOOR: arithmetic.floor,
    tree.Op.CEILING: arithmetic.ceiling,
    tree.Op.TRUNCATE: arithmetic.truncated,
    tree.Op.ROUND: arithmetic.rounded,
    tree.Op.SQRT: arithmetic.root,
    tree.Op.LN: arithmetic.natural_log,
    tree.Op.LOG10: arithmetic.common_log,
    tree.Op.EXP: arithmetic.exponential,
    tree.Op.POWER: arithmetic.power,
    tree.Op.LEAST: lambda *numbers: arithmetic.least(list(numbers)),
    tree.Op.GREATEST: lambda *numbers: arithmetic.greatest(list(numbers)),
    tree.Op.EQUAL: _equal,
    tree.Op.NOT_EQUAL: lambda one, other: _equal(one, other).opposite,
    tree.Op.LESS: _less,
    tree.Op.LESS_OR_EQUAL: lambda one, other: _less(other, one).opposite,
    tree.Op.GREATER: lambda one, other: _less(other, one),
    tree.Op.GREATER_OR_EQUAL: lambda one, other: _less(one, other).opposite,
    tree.Op.IN: _among,
    tree.Op.IS_NULL: lambda value: Truth(value.blank, value.known),
    tree.Op.COALESCE: lambda *values: step(Op.COALESCE, values[0].kind, *values),
    tree.Op.CONCAT: _joined,
    tree.Op.TO_TEXT: numerals.whole_as_text,
}
