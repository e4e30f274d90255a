"""The parts of a formula while it is checked: their types, special codes and comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from scoredesk.core.codes import Code, CodeRange, codes_for, covered
from scoredesk.core.errors import not_found
from scoredesk.core.formula.tokens import Kind, tokens
from scoredesk.core.formula.tree import (
    Call,
    Column,
    Constant,
    Expression,
    FormulaError,
    Op,
    Type,
    as_column,
)
from scoredesk.core.words import ASCII_LOWER

EPOCH = date(1970, 1, 1)
IN_WORDS = {
    Type.NUMBER: "a number",
    Type.TEXT: "text",
    Type.DATE: "a date",
    Type.TRUTH: "a condition",
}
_MIRRORED = {
    Op.LESS: Op.GREATER,
    Op.LESS_OR_EQUAL: Op.GREATER_OR_EQUAL,
    Op.GREATER: Op.LESS,
    Op.GREATER_OR_EQUAL: Op.LESS_OR_EQUAL,
}
_TURNING = {
    (Type.TEXT, Type.NUMBER): " TO_NUMBER reads the number at the start of a text.",
    (Type.NUMBER, Type.TEXT): " TO_TEXT writes a whole number as text.",
}
_LONGEST_QUOTED = 40


@dataclass(frozen=True)
class Part:
    """`raw` is its value before its `special` codes are blanked. `exact` text keeps its case."""

    raw: Expression
    formula: str
    start: int
    end: int
    special: tuple[Code, ...] = ()
    order: tuple[str, ...] = ()
    exact: bool = False

    @property
    def type(self) -> Type:
        return self.raw.type

    @property
    def is_null(self) -> bool:
        return isinstance(self.raw, Constant) and self.raw.value is None

    @property
    def constant(self) -> float | str | None:
        return self.raw.value if isinstance(self.raw, Constant) else None

    @property
    def codes(self) -> tuple[Code, ...]:
        if self.type not in (Type.NUMBER, Type.TEXT):
            return ()
        return codes_for(self.special, numeric=self.type is Type.NUMBER)

    @property
    def value(self) -> Expression:
        """Blank where it is a special code."""
        raw, codes = self.raw, self.codes
        single = [code for code in codes if not isinstance(code, CodeRange)]
        if raw.type is Type.NUMBER:  # a word among numbers is blank already
            single = [code for code in single if not isinstance(code, str)]
        tests: list[Expression] = [_is_among(raw, single, exact=False)] if single else []
        tests += [
            _within(raw, number(code.low), number(code.high))
            for code in codes
            if isinstance(code, CodeRange)
        ]
        if not tests:
            return raw
        return Call(Op.CASE, (joined(Op.OR, tests), Constant(None, raw.type), raw), raw.type)

    def fault(self, message: str) -> FormulaError:
        """`{}` in the message stands for the part as it was typed."""
        typed = " ".join(self.formula[self.start : self.end].split())
        shown = typed if 0 < len(typed) <= _LONGEST_QUOTED else "this"
        return FormulaError(message.replace("{}", shown, 1), self.start, self.end)

    def to(self, wanted: Type) -> Expression:
        """Its value. A condition counts as 1 or 0, and text such as '2008-01-31' as a date."""
        if self.is_null:
            return Constant(None, wanted)
        if self.constant == "":
            return Constant(None, self.type) if wanted is Type.TEXT else self._refuse(wanted)
        if self.type is wanted:
            return self.value
        if (self.type, wanted) == (Type.TRUTH, Type.NUMBER):
            return as_column(self.raw)
        if wanted is Type.DATE and isinstance(self.constant, str):
            return self.as_date(self.constant)
        return self._refuse(wanted)

    def _refuse(self, wanted: Type) -> Expression:
        flag = wanted is Type.TRUTH and isinstance(self.raw, Column) and self.type is not Type.DATE
        advice = " If it is a flag, add = TRUE." if flag else _TURNING.get((self.type, wanted), "")
        raise self.fault(f"Expected {IN_WORDS[wanted]}, but {{}} is {IN_WORDS[self.type]}.{advice}")

    def as_date(self, text: str) -> Constant:
        try:
            return Constant(float((date.fromisoformat(text) - EPOCH).days), Type.DATE)
        except ValueError:
            raise self.fault("Expected a date such as '2008-01-31', but found {}.") from None

    def seeing(self, others: Sequence["Part"]) -> "Part":
        """With its special codes as they are, if one of the others names one of them."""
        return replace(self, special=()) if any(map(self.has_code, others)) else self

    def has_code(self, other: "Part") -> bool:
        named = other.constant
        if isinstance(named, str):
            return lower(named) in [lower(code) for code in self.codes if isinstance(code, str)]
        numbers = [code for code in self.codes if not isinstance(code, str)]
        return named is not None and any(covered(code, np.array(named)) for code in numbers)


def number(value: float) -> Constant:
    return Constant(float(value), Type.NUMBER)


def truth(op: Op, *args: Expression) -> Call:
    return Call(op, args, Type.TRUTH)


def lower(text: str) -> str:
    return text.translate(ASCII_LOWER)


def is_numeral(text: str) -> bool:
    return [token.kind for token in tokens(text.removeprefix("-"))] == [Kind.NUMBER]


def lowered(text: Expression) -> Expression:
    if isinstance(text, Constant):
        return replace(text, value=lower(text.value)) if isinstance(text.value, str) else text
    return Call(Op.LOWER, (text,), Type.TEXT)


def joined(op: Op, args: Sequence[Expression]) -> Expression:
    """An operation that takes any number of arguments, and gives their own type."""
    return args[0] if len(args) == 1 else Call(op, tuple(args), args[0].type)


def common_type(parts: Sequence[Part]) -> Type:
    types = [part.type for part in parts if not part.is_null] or [Type.NUMBER]
    if Type.DATE in types:
        return Type.DATE
    return Type.NUMBER if types[0] is Type.TRUTH and Type.NUMBER in types else types[0]


def alike(parts: Sequence[Part]) -> list[Expression]:
    shared = common_type(parts)
    return [part.to(shared) for part in parts]


def compare(op: Op, left: Part, right: Part) -> Expression:
    for side in (left, right):
        if side.is_null or side.constant == "":
            raise side.fault("Nothing can be compared with a blank. Use IS NULL or IS NOT NULL.")
    if left.constant is not None and right.constant is None:
        return compare(_MIRRORED.get(op, op), right, left)
    if op not in _MIRRORED and right.constant is not None:
        found = is_in(left, [right])
        return found if op is Op.EQUAL else negated(found)
    shared = common_type([left, right])
    if shared is Type.TEXT and op in _MIRRORED:
        return _by_order(op, left, right)
    sides = [side.to(Type.NUMBER if shared is Type.TRUTH else shared) for side in (left, right)]
    if shared is Type.TEXT and not (left.exact or right.exact):
        sides = [lowered(side) for side in sides]
    return truth(op, *sides)


def negated(condition: Expression) -> Expression:
    if isinstance(condition, Call) and condition.op is Op.EQUAL:
        return replace(condition, op=Op.NOT_EQUAL)
    return truth(Op.NOT, condition)


def between(part: Part, low: Part, high: Part) -> Expression:
    if part.has_code(low) and part.has_code(high):
        part = part.seeing([low])
    ends = compare(Op.GREATER_OR_EQUAL, part, low), compare(Op.LESS_OR_EQUAL, part, high)
    return truth(Op.AND, *ends)


def is_in(part: Part, listed: Sequence[Part]) -> Expression:
    for one in listed:
        if one.constant in (None, ""):
            raise one.fault("IN lists plain numbers, text or dates, which {} is not.")
        if part.type is Type.TEXT and one.type is not Type.TRUTH:
            _check_comparable(part, one)
    part = part.seeing(listed)
    words = [one.constant for one in listed if one.type is Type.TEXT]
    if words and part.type is Type.NUMBER and isinstance(part.raw, Column):
        return _among_words_or_numbers(part, part.raw.name, listed)
    shared = Type.NUMBER if part.type is Type.TRUTH else part.type
    values = [_truth_as(shared, one).to(shared) for one in listed]
    constants = [one.value for one in values if isinstance(one, Constant)]
    return _is_among(part.to(shared), constants, exact=part.exact)


def _truth_as(wanted: Type, listed: Part) -> Part:
    """A column of flags holds 1 and 0, or else the words True and False."""
    if listed.type is not Type.TRUTH:
        return listed
    if wanted is Type.TEXT:
        return replace(listed, raw=Constant(str(bool(listed.constant)), wanted))
    return replace(listed, raw=Constant(listed.constant, Type.NUMBER))


def _among_words_or_numbers(part: Part, name: str, listed: Sequence[Part]) -> Expression:
    """For `score = 'No hit'`, in a column of numbers."""
    words = [one for one in listed if one.type is Type.TEXT]
    numbers = [one for one in listed if one.type is not Type.TEXT]
    for one in words:
        if is_numeral(str(one.constant)):
            one.to(Type.NUMBER)
    word = Column(name, Type.TEXT, among_numbers=True)
    has_word, has_number = (truth(Op.NOT, truth(Op.IS_NULL, one)) for one in (word, part.raw))
    by_word = _is_among(word, [one.constant for one in words], exact=part.exact)
    by_number = is_in(replace(part, special=()), numbers) if numbers else Constant(0.0, Type.TRUTH)
    return truth(Op.CASE, has_word, by_word, has_number, by_number, Constant(None, Type.TRUTH))


def _is_among(value: Expression, listed: Sequence[float | str | None], *, exact: bool) -> Call:
    args = [value, *(Constant(one, value.type) for one in listed)]
    if value.type is Type.TEXT and not exact:
        args = [lowered(arg) for arg in args]
    first, *constants = args
    distinct = dict.fromkeys(constants)
    return truth(Op.EQUAL if len(distinct) == 1 else Op.IN, first, *distinct)


def _within(value: Expression, low: Expression, high: Expression) -> Expression:
    return truth(
        Op.AND, truth(Op.GREATER_OR_EQUAL, value, low), truth(Op.LESS_OR_EQUAL, value, high)
    )


def _check_comparable(text: Part, other: Part) -> None:
    if other.type is not Type.TEXT:
        raise text.fault("{} is text, so compare it with text in single quotes, by = or IN.")


def _by_order(op: Op, part: Part, level: Part) -> Expression:
    """Databases sort text in different ways, so only an order that the analyst gave counts."""
    _check_comparable(part, level)
    if not part.order or not isinstance(level.constant, str):
        raise part.fault("Text has no order, so {} cannot be compared in this way. Use IN.")
    places = {lower(one): at for at, one in enumerate(part.order)}
    if lower(level.constant) not in places:
        raise level.fault(str(not_found("level", level.constant, part.order)))
    at = places[lower(level.constant)] + (op in (Op.LESS_OR_EQUAL, Op.GREATER))
    below, above = part.order[:at], part.order[at:]
    holds, fails = (below, above) if op in (Op.LESS, Op.LESS_OR_EQUAL) else (above, below)
    args: list[Expression] = []
    for levels, result in ((holds, 1.0), (fails, 0.0)):
        if levels:
            args += [_is_among(part.value, levels, exact=part.exact), Constant(result, Type.TRUTH)]
    return truth(Op.CASE, *args, Constant(None, Type.TRUTH))
