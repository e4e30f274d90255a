"""Special codes: values, such as -9 for "no record", that get a bin of their own."""

import csv
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.decimals import read_number, write_number
from scoredesk.core.errors import ScoreDeskError

if TYPE_CHECKING:  # it would bring pandas into the start of every command
    from scoredesk.core.values import Values


@dataclass(frozen=True)
class CodeRange:
    """Every number from `low` to `high`, both included, as one special code."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not -math.inf < self.low < self.high < math.inf:
            raise ScoreDeskError(f"The range {code_name(self)} must rise from low to high.")


# Text is a category's level, or a word that stands among numbers.
Code: TypeAlias = float | str | CodeRange

_END = r"[-−+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_RANGE = re.compile(rf"({_END})(?:[-–]| [-–] | ?\.\. ?| to )({_END})")


def as_codes(given: object) -> tuple[Code, ...]:
    """One code or several, without repeats. NaN is left out: blanks always have their own bin."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    codes = [_as_code(code) for code in several]
    if any(isinstance(code, float) and math.isinf(code) for code in codes):
        raise ScoreDeskError("Infinity cannot be a special code: it falls into the outer bin.")
    return tuple(dict.fromkeys(code for code in codes if code == code))


def _as_code(given: object) -> Code:
    if isinstance(given, CodeRange):
        return given
    if isinstance(given, range) and given.step == 1 and len(given) > 1:
        return CodeRange(float(given[0]), float(given[-1]))
    if isinstance(given, tuple) and len(given) == 2 and all(isinstance(end, Real) for end in given):
        return CodeRange(*map(float, given))
    if isinstance(given, np.float32):
        return float(str(given))
    return float(given) if isinstance(given, Real) else str(given)


def code_name(code: Code) -> str:
    if isinstance(code, CodeRange):
        return f"{write_number(code.low)}{' to ' if code.low < 0 else '-'}{write_number(code.high)}"
    return code if isinstance(code, str) else write_number(code)


def covered(code: float | CodeRange, numbers: Floats) -> Bools:
    """Which numbers a code stands for."""
    if isinstance(code, CodeRange):
        return (numbers >= code.low) & (numbers <= code.high)
    return np.asarray(numbers == code)


def codes_for(codes: Iterable[Code], *, numeric: bool) -> tuple[Code, ...]:
    """The codes as a column of numbers, or one of categories, would hold them."""
    if not numeric:
        return as_codes(map(code_name, codes))
    return as_codes(map(_as_number, codes))


def _as_number(code: Code) -> Code:
    """Text such as `9997-9999` or `-9 to -1` is a range only among numbers: elsewhere, a level."""
    if not isinstance(code, str):
        return code
    with suppress(ScoreDeskError):
        if ends := _RANGE.fullmatch(code.strip()):
            return CodeRange(*sorted(map(read_number, ends.groups())))
        return read_number(code)
    return code


def unmatched(codes: Iterable[Code], column: "Values") -> list[Code]:
    """Those of the codes that no row of a column has."""
    numeric = column.levels is None
    named = column.words if numeric else column
    names = set() if named is None else {*(named.levels or ())}

    def matches(code: Code) -> bool:
        return code in names if isinstance(code, str) else bool(covered(code, column.numbers).any())

    return [code for code in codes if not matches(codes_for([code], numeric=numeric)[0])]


def read_codes(text: str) -> tuple[Code, ...]:
    """Codes typed as a list: `-7, -8, -9`, or `-7 -8`, or `9997-9999, "not asked, phone"`."""
    codes: list[Code] = []
    separator = ";" if ";" in text else ","
    line = " ".join(text.split())
    for item in next(csv.reader([line], delimiter=separator, skipinitialspace=True), []):
        codes += _typed(item.strip())
    return as_codes(codes)


def write_codes(codes: Iterable[Code]) -> str:
    names = [code_name(code) for code in codes]
    separator = "; " if any(";" in name for name in names) else ", "
    return separator.join(f'"{name}"' if separator[0] in name else name for name in names)


def _typed(item: str) -> list[Code]:
    """A range, or numbers and ranges with spaces between them, or else one word or phrase."""
    whole = _as_number(item)
    if isinstance(whole, CodeRange):
        # Written back in another way, it would miss a category of that name, such as 1 to 5.
        return [whole if whole.low < 0 or code_name(whole) == item else item]
    words = item.split()
    if any(isinstance(_as_number(word), str) for word in words):
        return [item]
    # 007 is a level's name; on a column of numbers it still means 7.
    return [word if _padded(word) else _as_number(word) for word in words]


def _padded(word: str) -> bool:
    return len(word) > 1 and word[0] == "0" and word.isdigit()
