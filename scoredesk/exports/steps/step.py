"""The steps, and the order in which code takes them.

A step is a number, a text or a test. Any blank operand makes a number or a text blank, and makes
a test fail: there is no NOT, so no language needs a third truth value.
No step can raise, so a language may compute both sides of a choice.
"""

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

# SQL Server nests CASE only ten deep, and a reader follows no more.
_DEEPEST = 7


class Kind(Enum):
    NUMBER = auto()
    TEXT = auto()
    TEST = auto()


class Op(Enum):
    """A step's `detail` holds what must be known when the code is written."""

    CONSTANT = auto()  # detail: the value, or None for a blank
    # From a column, whose name is the detail.
    CELL = auto()  # its text within any spaces, with a stored date as 2024-01-31
    STATE = auto()  # what a cell among numbers holds: see `Reading`
    NUMBER = auto()  # its number, where the operand holds
    LEVEL = auto()  # its level
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    ABS = auto()
    FLOOR = auto()  # only of what a 64-bit integer holds
    SQRT = auto()
    LN = auto()
    EXP = auto()
    POWER = auto()
    CHOOSE = auto()  # operands: a test and its value, and so on, and then the value otherwise
    COALESCE = auto()
    LENGTH = auto()
    TO_NUMBER = auto()  # blank for text that is no plain numeral
    TO_TEXT = auto()  # only of a whole number that a 32-bit integer holds
    JOIN = auto()
    PART = auto()  # detail: the first letter's place from 1, and how many letters
    LAST = auto()  # detail: how many letters
    TRIM = auto()
    REPLACE = auto()  # detail: the old text and the new
    UPPER = auto()  # of a to z only
    LOWER = auto()
    LESS = auto()
    AT_MOST = auto()
    EQUAL = auto()
    UNEQUAL = auto()
    AMONG = auto()  # detail: the values
    HOLDS = auto()  # detail: patterns of character classes, `^` and `$`
    CONTAINS = auto()  # detail: the text sought
    BLANK = auto()
    KNOWN = auto()
    ALL = auto()
    ANY = auto()


Operand: TypeAlias = "Step | float | str"
READS = (Op.CELL, Op.STATE, Op.NUMBER, Op.LEVEL)
_LONG = (Op.STATE, Op.LEVEL, Op.UPPER, Op.LOWER)  # some languages need a step for each letter
_SHORT = (Op.ABS, Op.LESS, Op.AT_MOST, Op.EQUAL, Op.BLANK, Op.KNOWN)


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """Made by `step`, so that equal steps are one object and are computed once."""

    op: Op
    kind: Kind
    operands: tuple["Step", ...]
    detail: Any

    def __add__(self, other: Operand) -> "Step":
        return step(Op.ADD, Kind.NUMBER, self, other)

    def __sub__(self, other: Operand) -> "Step":
        return step(Op.SUBTRACT, Kind.NUMBER, self, other)

    def __mul__(self, other: Operand) -> "Step":
        return step(Op.MULTIPLY, Kind.NUMBER, self, other)

    def __truediv__(self, other: Operand) -> "Step":
        return step(Op.DIVIDE, Kind.NUMBER, self, other)

    def __neg__(self) -> "Step":
        return constant(0) - self

    def __abs__(self) -> "Step":
        return step(Op.ABS, Kind.NUMBER, self)

    def __lt__(self, other: Operand) -> "Step":
        return step(Op.LESS, Kind.TEST, self, other)

    def __le__(self, other: Operand) -> "Step":
        return step(Op.AT_MOST, Kind.TEST, self, other)

    def __gt__(self, other: Operand) -> "Step":
        return step(Op.LESS, Kind.TEST, other, self)

    def __ge__(self, other: Operand) -> "Step":
        return step(Op.AT_MOST, Kind.TEST, other, self)

    def __and__(self, other: "Step") -> "Step":
        return all_of([self, other])

    def __or__(self, other: "Step") -> "Step":
        return any_of([self, other])

    def equals(self, other: Operand) -> "Step":
        return step(Op.EQUAL, Kind.TEST, self, other)

    def differs(self, other: Operand) -> "Step":
        return step(Op.UNEQUAL, Kind.TEST, self, other)

    def among(self, values: Iterable[float | str]) -> "Step":
        distinct = tuple(dict.fromkeys(values))
        return step(Op.AMONG, Kind.TEST, self, detail=distinct) if distinct else NEVER

    def holds(self, *patterns: str) -> "Step":
        return step(Op.HOLDS, Kind.TEST, self, detail=patterns)

    def part(self, start: int, length: int) -> "Step":
        return step(Op.PART, Kind.TEXT, self, detail=(start, length))

    @property
    def fails(self) -> "Step":
        """Whether a test does not hold, for whatever reason."""
        return choose((self, 1), otherwise=0).equals(0)

    @property
    def blank(self) -> "Step":
        return step(Op.BLANK, Kind.TEST, self)

    @property
    def known(self) -> "Step":
        return step(Op.KNOWN, Kind.TEST, self)

    @property
    def is_constant(self) -> bool:
        return self.op is Op.CONSTANT


_made = WeakValueDictionary[object, Step]()


def step(op: Op, kind: Kind, *operands: Operand, detail: Any = None) -> Step:
    parts = tuple(map(_as_step, operands))
    if (simpler := _simpler(op, kind, parts)) is not None:
        return simpler
    return _made.setdefault((op, kind, parts, detail), Step(op, kind, parts, detail))


def _simpler(op: Op, kind: Kind, parts: tuple[Step, ...]) -> Step | None:
    """What constants settle. A database would compute them as integers or decimals."""
    values = [part.detail for part in parts if part.is_constant]
    if op is Op.COALESCE:
        others = [part for part in parts if part is not blank(kind)] or [blank(kind)]
        if len(others) == 1 or others[0].is_constant:
            return others[0]
        return step(op, kind, *others) if len(others) < len(parts) else None
    if op is Op.CHOOSE or not values:
        return None
    if None in values:
        return ALWAYS if op is Op.BLANK else NEVER if kind is Kind.TEST else blank(kind)
    if len(values) == len(parts) and op in _AT_ONCE:
        value = _AT_ONCE[op](*values)
        return (ALWAYS if value else NEVER) if kind is Kind.TEST else constant(value)
    return parts[0] if op in (Op.MULTIPLY, Op.DIVIDE) and parts[1] is constant(1) else None


_AT_ONCE: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.MULTIPLY: operator.mul,
    Op.DIVIDE: operator.truediv,
    Op.ABS: abs,
    Op.FLOOR: math.floor,
    Op.LESS: operator.lt,
    Op.AT_MOST: operator.le,
    Op.EQUAL: operator.eq,
    Op.UNEQUAL: operator.ne,
    Op.BLANK: lambda value: False,
    Op.KNOWN: lambda value: True,
}


def _as_step(operand: Operand) -> Step:
    return operand if isinstance(operand, Step) else constant(operand)


def constant(value: float | str) -> Step:
    if isinstance(value, str):
        return step(Op.CONSTANT, Kind.TEXT, detail=value or None)
    return step(Op.CONSTANT, Kind.NUMBER, detail=float(value) + 0.0)


def blank(kind: Kind) -> Step:
    return step(Op.CONSTANT, kind)


ALWAYS = step(Op.CONSTANT, Kind.TEST, detail=True)
NEVER = step(Op.CONSTANT, Kind.TEST, detail=False)


def all_of(tests: Iterable[Step]) -> Step:
    return _joined(Op.ALL, tests, ALWAYS, NEVER)


def any_of(tests: Iterable[Step]) -> Step:
    return _joined(Op.ANY, tests, NEVER, ALWAYS)


def _joined(op: Op, tests: Iterable[Step], idle: Step, decisive: Step) -> Step:
    flat = (part for test in tests for part in (test.operands if test.op is op else (test,)))
    parts = [part for part in dict.fromkeys(flat) if part is not idle]
    if decisive in parts:
        return decisive
    return step(op, Kind.TEST, *parts) if len(parts) > 1 else parts[0] if parts else idle


def choose(*branches: tuple[Step, Operand], otherwise: "Operand | None" = None) -> Step:
    """The value of the first test that holds."""
    kind = _as_step(branches[0][1]).kind
    parts: list[Operand] = []
    for test, value in branches:
        if test is ALWAYS:
            otherwise = value
            break
        if test is not NEVER:
            parts += test, value
    last = blank(kind) if otherwise is None else _as_step(otherwise)
    while parts and _as_step(parts[-1]) is last:
        del parts[-2:]
    return step(Op.CHOOSE, kind, *parts, last) if parts else last


def branches_of(choice: Step) -> Iterator[tuple[Step, Step]]:
    return zip(choice.operands[::2], choice.operands[1::2], strict=False)


def in_order(results: Iterable[Step]) -> list[Step]:
    """Every step that the results need, each after its operands."""
    done: dict[Step, None] = {}
    waiting = [(one, False) for one in reversed(list(results))]
    while waiting:
        one, ready = waiting.pop()
        if ready:
            done[one] = None
        elif one not in done:
            waiting += [(one, True), *((part, False) for part in reversed(one.operands))]
    return list(done)


def worth_naming(
    results: Sequence[Step], tests: Sequence[Step], repeats: Iterable[Op]
) -> list[Step]:
    """The steps that code should compute once and name, in order.

    The `results` are among them, and the `tests` are used once. A language that writes an
    operation's operands more than once lists it among `repeats`.
    """
    steps, twice = in_order([*results, *tests]), set(repeats)
    uses = Counter(tests)
    for one in steps:
        uses.update(one.operands * (2 if one.op in twice else 1))
    depths: dict[Step, int] = {}
    named = []
    for one in steps:
        depths[one] = 1 + max((depths[part] for part in one.operands), default=0)
        # A simple comparison or size is as short as its name.
        short = one.is_constant or (one.op in _SHORT and depths[one] <= 2)
        needed = uses[one] > 1 or depths[one] >= _DEEPEST or one.op in _LONG
        if one in results or (needed and not short):
            named.append(one)
            depths[one] = 1
    return named
