"""The one evaluator of formulas. `tree.Op` defines what it does.

Every value is a `Values`, with NaN for a blank. A truth is 1 or 0, and a date is its days since
1970. Text is worked on once for each level, not for each row. A constant has a single row, which
NumPy spreads over the others.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.formula.tree import (
    HUGE,
    LARGEST_EXPONENT,
    MOST_DIGITS,
    TINY,
    Call,
    Column,
    Constant,
    Expression,
    Op,
    Type,
    steps,
)
from scoredesk.core.values import Values
from scoredesk.core.words import ASCII_LOWER

_ASCII_UPPER = {small: capital for capital, small in ASCII_LOWER.items()}
_POWERS_OF_TEN = np.array([float(10**power) for power in range(24)])
_LEADING_NUMBER = re.compile(r" *(-?)([0-9]+\.?[0-9]*|\.[0-9]+)(?!\.)[^0-9]*")


def evaluate(expression: Expression, read: Callable[[Column], Values], rows: int) -> Values:
    """A value for each row. `read` gives a raw column in the form described above."""
    parts = steps(expression)
    uses = Counter(arg for part in parts if isinstance(part, Call) for arg in part.args)
    known: dict[Expression, Values] = {}
    with np.errstate(all="ignore"):
        for part in parts:
            if isinstance(part, Call):
                known[part] = _call(part, [known[arg] for arg in part.args])
                for arg in part.args:
                    uses[arg] -= 1
                    if not uses[arg]:
                        del known[arg]
            elif isinstance(part, Constant):
                known[part] = _constant(part)
            else:
                column = read(part)
                known[part] = Values(_tamed(column.numbers)) if part.type is Type.NUMBER else column
    result = known[expression]
    # Adding zero turns -0 into 0, which would otherwise be a level of its own.
    return Values(np.broadcast_to(result.numbers, rows) + 0.0, result.levels)


def _constant(constant: Constant) -> Values:
    if isinstance(constant.value, str):
        return Values(np.zeros(1), (constant.value,))
    return Values(
        np.array([constant.value], np.float64), () if constant.type is Type.TEXT else None
    )


def _call(call: Call, args: list[Values]) -> Values:
    op, first = call.op, args[0]
    if op in _ON_TEXT:
        given = [arg.value for arg in call.args[1:] if isinstance(arg, Constant)]
        results = [_ON_TEXT[op](level, *given) for level in first.levels or ()]
        if call.type is Type.TEXT:
            return _as_text(results, _places(first))
        return Values(np.array([*results, np.nan], np.float64)[_places(first)])
    if op is Op.TO_TEXT:
        return _written(first.numbers)
    if op is Op.CONCAT:
        return _concatenate(args)
    if op is Op.IN and first.levels is not None:
        listed = {level for arg in args[1:] for level in arg.levels or ()}
        return Values(np.array([*(one in listed for one in first.levels), np.nan])[_places(first)])
    numbers, levels = _with_shared_levels(args)
    if op in _COMPARISONS:
        return Values(_truths(_COMPARISONS[op](*numbers), *numbers))
    return Values(_ON_NUMBERS[op](*numbers), levels if call.type is Type.TEXT else None)


def _places(text: Values) -> Ints:
    """Each row's position among the levels, and -1 for a blank."""
    return np.fmax(text.numbers, -1).astype(np.int64)


def _as_text(texts: Sequence[str], places: Ints) -> Values:
    levels = sorted({text for text in texts if text.strip(" ")})
    return Values(_positions(texts, levels)[places], tuple(levels))


def _positions(texts: Sequence[str], levels: Sequence[str]) -> Floats:
    position = {level: at for at, level in enumerate(levels)}
    return np.array([*(position.get(text, np.nan) for text in texts), np.nan])


def _with_shared_levels(args: list[Values]) -> tuple[list[Floats], tuple[str, ...]]:
    """Each argument's numbers, such that equal texts have equal numbers."""
    levels = tuple(sorted({level for arg in args for level in arg.levels or ()}))
    return [
        _positions(arg.levels, levels)[_places(arg)]
        if arg.levels and arg.levels != levels
        else arg.numbers
        for arg in args
    ], levels


def _concatenate(args: list[Values]) -> Values:
    texts, places = list(args[0].levels or ()), _places(args[0])
    for arg in args[1:]:
        ends, more = arg.levels or (), _places(arg)
        pairs = np.where((places < 0) | (more < 0), np.nan, places * len(ends) + more)
        places, distinct = pd.factorize(pairs)
        found = (divmod(int(pair), len(ends)) for pair in distinct)
        texts = [texts[start] + ends[end] for start, end in found]
    return _as_text(texts, places)


def _leading_number(text: str) -> float:
    found = _LEADING_NUMBER.fullmatch(text)
    return float(found[1] + found[2]) if found and len(found[2]) <= MOST_DIGITS else np.nan


def _written(numbers: Floats) -> Values:
    whole = (np.abs(numbers) < 10**MOST_DIGITS) & (numbers == np.floor(numbers))
    places, distinct = pd.factorize(np.where(whole, numbers, np.nan))
    return _as_text([str(int(number)) for number in distinct], places)


def _truths(holds: Bools, *args: Floats) -> Floats:
    return _blank_with(holds.astype(np.float64), *args)


def _blank_with(result: Floats, *args: Floats) -> Floats:
    for arg in args:
        np.copyto(result, np.nan, where=np.isnan(arg))
    return result


def _connect(deciding: float, *args: Floats) -> Floats:
    decided = reduce(np.logical_or, (arg == deciding for arg in args))
    return np.where(decided, deciding, reduce(np.maximum, args))


def _case(*args: Floats) -> Floats:
    result = args[-1]
    for at in range(len(args) - 3, -1, -2):
        result = np.where(args[at] == 1, args[at + 1], result)
    return result


def _calendar(days: Floats) -> tuple[Floats, Floats]:
    """Each date's months since 1970, and its day of the month. Dates repeat, so few are split."""
    places, distinct = pd.factorize(days)
    dates = distinct.astype(np.int64).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    month, day = months.astype(np.int64), (dates - months).astype(np.int64) + 1
    return np.append(month, np.nan)[places], np.append(day, np.nan)[places]


def _months_between(later: Floats, earlier: Floats) -> Floats:
    (month, day), (first_month, first_day) = _calendar(later), _calendar(earlier)
    months = month - first_month
    return months - ((months > 0) & (day < first_day)) + ((months < 0) & (day > first_day))


def _tamed(numbers: Floats) -> Floats:
    sizes = np.abs(numbers)
    huge, tiny = sizes >= HUGE, (sizes < TINY) & (sizes > 0)
    if not huge.any() and not tiny.any():
        return numbers
    return np.where(huge, np.nan, np.where(tiny, 0, numbers))


def _settled(numbers: Floats) -> Floats:
    sizes = np.abs(numbers)
    usual = (sizes >= 1e-11) & (sizes < 1e11)
    scale = _POWERS_OF_TEN[(11 - np.floor(np.log10(np.where(usual, sizes, 1)))).astype(np.int64)]
    return np.where(usual, np.floor(numbers * scale + 0.5) / scale, _tamed(numbers))


def _limited(power: Floats, exponent: Floats) -> Floats:
    """A power that equals e to the `exponent`, but for its sign."""
    power[(exponent < -LARGEST_EXPONENT) & ~np.isnan(power)] = 0
    power[exponent > LARGEST_EXPONENT] = np.nan
    return _settled(power)


def _power(base: Floats, exponent: Floats) -> Floats:
    power = _blank_with(np.power(base, exponent), base, exponent)
    return _limited(power, exponent * np.log(np.abs(base)))


_COMPARISONS: dict[Op, Callable[..., Any]] = {
    Op.EQUAL: np.equal,
    Op.NOT_EQUAL: np.not_equal,
    Op.LESS: np.less,
    Op.LESS_OR_EQUAL: np.less_equal,
    Op.GREATER: np.greater,
    Op.GREATER_OR_EQUAL: np.greater_equal,
}
_ON_NUMBERS: dict[Op, Callable[..., Floats]] = {
    Op.ADD: np.add,
    Op.SUBTRACT: np.subtract,
    Op.MULTIPLY: lambda a, b: _tamed(a * b),
    Op.DIVIDE: lambda a, b: _tamed(a / b),
    Op.MODULO: lambda a, b: a - b * np.trunc(_tamed(a / b)),
    Op.NEGATE: np.negative,
    Op.ABS: np.abs,
    Op.FLOOR: np.floor,
    Op.CEILING: np.ceil,
    Op.TRUNCATE: np.trunc,
    Op.ROUND: lambda a: np.copysign(np.floor(np.abs(a) + 0.5), a),
    Op.SQRT: np.sqrt,
    Op.LN: lambda a: _settled(np.log(a)),
    Op.LOG10: lambda a: _settled(np.log10(a)),
    Op.EXP: lambda a: _limited(np.exp(a), a),
    Op.POWER: _power,
    Op.LEAST: lambda *args: reduce(np.minimum, args),
    Op.GREATEST: lambda *args: reduce(np.maximum, args),
    Op.IN: lambda a, *listed: _truths(np.isin(a, listed), a),
    Op.AND: lambda *args: _connect(0, *args),
    Op.OR: lambda *args: _connect(1, *args),
    Op.NOT: lambda a: 1 - a,
    Op.IS_NULL: lambda a: _truths(np.isnan(a)),
    Op.CASE: _case,
    Op.COALESCE: lambda *args: reduce(lambda a, b: np.where(np.isnan(a), b, a), args),
    Op.YEAR: lambda a: np.floor(_calendar(a)[0] / 12) + 1970,
    Op.MONTH: lambda a: _calendar(a)[0] % 12 + 1,
    Op.DAY: lambda a: _calendar(a)[1],
    Op.DAYS_BETWEEN: np.subtract,
    Op.MONTHS_BETWEEN: _months_between,
}
_ON_TEXT: dict[Op, Callable[..., Any]] = {
    Op.LOWER: lambda text: text.translate(ASCII_LOWER),
    Op.UPPER: lambda text: text.translate(_ASCII_UPPER),
    Op.TRIM: lambda text: text.strip(" "),
    Op.LENGTH: len,
    Op.TO_NUMBER: _leading_number,
    Op.SUBSTRING: lambda text, start, length: text[int(start) - 1 :][: int(length)],
    Op.RIGHT: lambda text, length: text[-int(length) :],
    Op.REPLACE: str.replace,
    Op.CONTAINS: lambda text, part: part in text,
}
