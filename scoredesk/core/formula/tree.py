"""A checked formula: a typed tree of pure operations on one row.

`Op` defines each operation. Scoring and every export follow these definitions, which use only
what any database can do alike. Special codes, letter case and other formulas are spelt out in the
tree, so whoever reads it need know nothing of them.
"""

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from typing import TypeAlias

from scoredesk.core.codes import Code
from scoredesk.core.errors import ScoreDeskError

MAX_LENGTH = 50_000
# Of brackets and CASE, as typed.
MAX_NESTING = 16
# Of the tree, with the formulas that it uses written out.
MAX_DEPTH = 64
MAX_SIZE = 5_000
# Within these sizes no product overflows or underflows, at which some databases stop.
TINY, HUGE = 1e-100, 1e100
LARGEST_EXPONENT = 230
# Every whole number of so many digits is a float, so no engine has to round one.
MOST_DIGITS = 15


class FormulaError(ScoreDeskError):
    """A fault in the characters of a formula from `start` up to `end`."""

    def __init__(self, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.start, self.end = start, end

    def placed(self, formula: str) -> "FormulaError":
        """With its place in the message, for where the formula cannot be shown with a mark."""
        if self.start == self.end or self.end - self.start == len(formula):
            return self
        return FormulaError(f"At character {self.start + 1:,}: {self}", self.start, self.end)


class Type(StrEnum):
    NUMBER = auto()
    TEXT = auto()
    DATE = auto()
    TRUTH = auto()


class Op(StrEnum):
    """A blank argument gives a blank, except in AND, OR, IS_NULL, CASE and COALESCE.

    Numbers are 64-bit floats. A column's number, a product, a quotient and a power are *tamed*:
    0 if smaller than `TINY`, and blank from `HUGE` up. Engines differ in the last binary digit of
    a logarithm or a power, so these are *settled* to 12 digits: if 1e-11 <= ABS(r) < 1e11, and
    s = 10 ** (11 - FLOOR(LOG10(ABS(r)))), the result is FLOOR(r * s + 0.5) / s.

    Text is counted in code points, and a result with nothing but spaces is a blank. Dates are
    whole days.
    """

    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()  # blank if b = 0
    MODULO = auto()  # a - b * TRUNCATE(tamed a / b), with the sign of a; blank if b = 0
    NEGATE = auto()
    ABS = auto()
    FLOOR = auto()
    CEILING = auto()
    TRUNCATE = auto()  # towards zero
    ROUND = auto()  # to a whole number: FLOOR(ABS(a) + 0.5), with the sign of a
    SQRT = auto()  # blank if a < 0
    LN = auto()  # blank if a <= 0
    LOG10 = auto()  # blank if a <= 0
    EXP = auto()  # blank if a > LARGEST_EXPONENT, and 0 if a < -LARGEST_EXPONENT
    # If a = 0: 0, 1 or blank as b is above, at or below 0. Blank if a < 0 and b is not whole.
    # Otherwise limited as EXP(b * LN(ABS(a))) is.
    POWER = auto()
    LEAST = auto()  # of two or more numbers, or dates
    GREATEST = auto()

    # Both sides have one type. Text is only ever compared for equality, and exactly.
    EQUAL = auto()
    NOT_EQUAL = auto()
    LESS = auto()
    LESS_OR_EQUAL = auto()
    GREATER = auto()
    GREATER_OR_EQUAL = auto()
    IN = auto()  # (a, constant, ...), none of the constants blank

    AND = auto()  # of two or more: false if any is false, else blank if any is blank
    OR = auto()  # of two or more: true if any is true, else blank if any is blank
    NOT = auto()
    IS_NULL = auto()
    CASE = auto()  # (condition, result, ..., otherwise); a blank condition does not hold
    COALESCE = auto()

    LOWER = auto()  # A to Z only
    UPPER = auto()  # a to z only
    TRIM = auto()  # spaces only
    LENGTH = auto()
    SUBSTRING = auto()  # (text, constant start from 1, constant length from 1)
    RIGHT = auto()  # (text, constant length from 1)
    CONCAT = auto()  # of two or more
    REPLACE = auto()  # (text, constant, constant that may be empty)
    CONTAINS = auto()  # (text, constant)
    # The digits, with at most one point, that a text starts with after any spaces and minus sign.
    # Blank if they take over MOST_DIGITS characters, or if the text has another digit.
    TO_NUMBER = auto()
    TO_TEXT = auto()  # blank unless a is whole, and has at most MOST_DIGITS digits

    YEAR = auto()
    MONTH = auto()
    DAY = auto()
    DAYS_BETWEEN = auto()  # a - b
    # 12 * (YEAR(a) - YEAR(b)) + MONTH(a) - MONTH(b); then 1 less if that is above 0 and
    # DAY(a) < DAY(b), or 1 more if it is below 0 and DAY(a) > DAY(b).
    MONTHS_BETWEEN = auto()


@dataclass(frozen=True)
class Constant:
    """None is a blank. A date is its days since 1970-01-01, and a truth is 1.0 or 0.0."""

    value: float | str | None
    type: Type


@dataclass(frozen=True)
class Column:
    """A raw column's cell as the input schema reads it, special codes and all.

    Text `among_numbers` is the word, such as "No hit", that stands in place of a number in a
    column of numbers. It is blank where there is a number.
    """

    name: str
    type: Type
    among_numbers: bool = False


@dataclass(frozen=True)
class Call:
    op: Op
    args: tuple["Expression", ...]
    type: Type

    @cached_property
    def depth(self) -> int:
        return 1 + max(arg.depth if isinstance(arg, Call) else 0 for arg in self.args)

    @cached_property
    def size(self) -> int:
        """How many operations it holds. One that is used twice counts twice."""
        # So that no list can be doubled again and again at no cost.
        own = 1 + len(self.args) // 20 if self.op is Op.IN else max(len(self.args) - 1, 1)
        return own + sum(arg.size for arg in self.args if isinstance(arg, Call))


Expression: TypeAlias = Constant | Column | Call


@dataclass(frozen=True)
class Operand:
    """What a name stands for. `order` lists an ordered category's levels from first to last."""

    value: Expression
    special: tuple[Code, ...] = ()
    order: tuple[str, ...] = ()


def steps(*expressions: Expression) -> list[Expression]:
    """Each distinct part once, after the parts that it uses."""
    found: dict[Expression, None] = {}

    def visit(part: Expression) -> None:
        if part not in found:
            for arg in part.args if isinstance(part, Call) else ():
                visit(arg)
            found[part] = None

    for expression in expressions:
        visit(expression)
    return list(found)


def columns_of(*expressions: Expression) -> list[str]:
    """The raw columns that they read."""
    return list(dict.fromkeys(one.name for one in steps(*expressions) if isinstance(one, Column)))


def as_column(expression: Expression) -> Expression:
    """As a derived variable holds it: a truth is the number 1 or 0."""
    if expression.type is not Type.TRUTH:
        return expression
    one, zero, blank = (Constant(value, Type.NUMBER) for value in (1.0, 0.0, None))
    fails = Call(Op.NOT, (expression,), Type.TRUTH)
    return Call(Op.CASE, (expression, one, fails, zero, blank), Type.NUMBER)
