"""Cuts as short decimals: choosing, writing and reading them."""

import math
import re
import sys
from decimal import Decimal

from scoredesk.core.errors import ScoreDeskError

_LARGEST = sys.float_info.max
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def shortest_decimal(left: float, right: float) -> float:
    """The decimal of fewest digits above `left` and not above `right`, nearest their middle."""
    if left < 0 <= right:
        return 0.0
    if left == -math.inf:
        left = max(2 * right, -_LARGEST)
    if right == math.inf:
        right = min(2 * left or 1.0, _LARGEST)
    middle = left / 2 + right / 2
    coarsest = -math.floor(math.log10(max(abs(left), abs(right))))
    if coarsest > -308:  # rounding could overflow
        # A step wider than the gap has at most one multiple in it, which is then the shortest.
        widest = -math.floor(math.log10(min(right - left, _LARGEST) or 1)) - 1
        for digits in range(max(widest, coarsest - 1), coarsest + 17):
            # The middle may round onto `left` when `right` is just as short.
            for candidate in (round(middle, digits), round(right, digits)):
                if left < candidate <= right:
                    return candidate
    return right


def last_place(number: float) -> float:
    """The power of ten of a number's last digit that is not zero: 2 for 4200."""
    if not number:
        return math.inf
    mantissa, _, exponent = repr(float(number)).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).rstrip("0")
    return float(len(whole) - len(digits) + int(exponent or 0))


def round_step(least: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = math.floor(math.log10(max(least, 1e-300)))
    return next(s for lead in (1, 2, 5, 10) if (s := float(f"{lead}e{power}")) >= least * 0.999)


def multiple(step: float, count: int) -> float:
    # Written out and read back, so that 3 x 0.1 is the 0.3 that the data holds.
    return float(f"{count * step:.15g}")


def write_number(number: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def write_cut(number: float) -> str:
    """As exact, but 0.000025 and not 2.5e-05, so that small cuts can be compared at a glance."""
    text = write_number(number)
    return f"{Decimal(text):f}" if 1e-9 <= abs(number) < 1 else text


def just_above(edge: float) -> float:
    """The cut that keeps `edge` in the bin below it, as (a, b] does."""
    return math.nextafter(edge, math.inf)


def closed_edge(cut: float) -> float | None:
    """The short decimal that a cut is `just_above`, if any: x < cut is then x <= edge."""
    edge = math.nextafter(cut, -math.inf)
    # The floats next to zero have so few bits that any of them would pass for short.
    short = edge == 0 or (1e-300 < abs(edge) < 1e300 and float(f"{edge:.14g}") == edge)
    return edge + 0.0 if short else None


def write_edge(cut: float) -> str:
    """A cut, as `>25` where it lies just above 25."""
    edge = closed_edge(cut)
    return write_cut(cut) if edge is None else f">{write_cut(edge)}"


def read_number(text: str) -> float:
    """A finite number as someone typed it, with either decimal mark."""
    typed = re.sub(r"[\s_']", "", text).replace("−", "-")
    if _THOUSANDS.fullmatch(typed):
        if typed.count(",") == 1 and "." not in typed:
            whole, decimal = typed.replace(",", ""), typed.replace(",", ".")
            raise ScoreDeskError(f"{typed} could be {whole} or {decimal}: type one of those.")
        typed = typed.replace(",", "")
    typed = typed.replace(",", ".")
    if not _PLAIN.fullmatch(typed) or not math.isfinite(float(typed)):
        raise ScoreDeskError(f"{text.strip()!r} is not a number.")
    return float(typed) + 0.0
