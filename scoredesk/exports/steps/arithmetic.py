"""The formulas' arithmetic, from steps that every language computes alike and that cannot raise."""

import math
from functools import reduce

from scoredesk.core.formula.tree import HUGE, LARGEST_EXPONENT, TINY
from scoredesk.exports.steps.step import Kind, Op, Step, choose, constant, step

# From here on every float is whole.
_ALL_WHOLE = 2.0**52


def _of(op: Op, *operands: Step | float) -> Step:
    return step(op, Kind.NUMBER, *operands)


def tamed(number: Step) -> Step:
    return choose((abs(number) < TINY, 0), (abs(number) < HUGE, number))


def divided(number: Step, by: Step) -> Step:
    return tamed(number / choose((by.differs(0), by)))


def small_floor(number: Step) -> Step:
    return _of(Op.FLOOR, number)


def floor(number: Step) -> Step:
    return _of(Op.COALESCE, small_floor(choose((abs(number) < _ALL_WHOLE, number))), number)


def ceiling(number: Step) -> Step:
    return -floor(-number)


def _with_sign_of(number: Step, size: Step) -> Step:
    return size * sign(number)


def sign(number: Step) -> Step:
    return choose((number < 0, -1), (number > 0, 1), (number.known, 0))


def truncated(number: Step) -> Step:
    return _with_sign_of(number, floor(abs(number)))


def remainder(number: Step, by: Step) -> Step:
    return number - by * truncated(divided(number, by))


def rounded(number: Step) -> Step:
    """Halves go away from zero."""
    return _with_sign_of(number, floor(abs(number) + 0.5))


def root(number: Step) -> Step:
    return _of(Op.SQRT, choose((number >= 0, number)))


def _ln(number: Step) -> Step:
    return _of(Op.LN, choose((number > 0, number)))


def _settled(number: Step) -> Step:
    """To twelve digits, beyond which libraries differ: to SQLite, the log of 1000 is under 3."""
    usual = choose(((abs(number) >= 1e-11) & (abs(number) < 1e11), number))
    unit = _of(Op.POWER, 10, constant(11) - small_floor(_of(Op.LN, abs(usual)) / math.log(10)))
    return _of(Op.COALESCE, small_floor(usual * unit + 0.5) / unit, number)


def natural_log(number: Step) -> Step:
    return _settled(_ln(number))


def common_log(number: Step) -> Step:
    return _settled(_ln(number) / math.log(10))


def exponential(number: Step) -> Step:
    raised = _of(Op.EXP, choose((abs(number) <= LARGEST_EXPONENT, number)))
    return choose((number < -LARGEST_EXPONENT, 0), otherwise=_settled(raised))


def power(base: Step, exponent: Step) -> Step:
    real = (base > 0) | floor(exponent).equals(exponent)
    size = choose((real, exponent * _ln(abs(base))))
    fits = abs(size) <= LARGEST_EXPONENT
    # Asked twice, because to some libraries a blank to the power of 0 is 1.
    raised = choose((fits, _of(Op.POWER, choose((fits, base)), exponent)))
    return choose(
        (base.equals(0), choose((exponent > 0, 0), (exponent.equals(0), 1))),
        (size < -LARGEST_EXPONENT, 0),
        otherwise=_settled(raised),
    )


def least(numbers: list[Step]) -> Step:
    return reduce(lambda one, other: choose((one <= other, one), (other < one, other)), numbers)


def greatest(numbers: list[Step]) -> Step:
    return reduce(lambda one, other: choose((one >= other, one), (other > one, other)), numbers)
