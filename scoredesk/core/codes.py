"""Special codes: values, such as -9 for "no record", that get a bin of their own."""

import csv
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import TypeAlias

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.decimals import read_number, write_number
from scoredesk.core.errors import ScoreDeskError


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


def as_codes(given: object) -> tuple[Code, ...]:
    """One code or several, without repeats. NaN is left out: blanks always have their own bin."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    codes = [
        code
        if isinstance(code, CodeRange)
        else float(code)
        if isinstance(code, Real)
        else str(code)
        for code in several
    ]
    if any(isinstance(code, float) and math.isinf(code) for code in codes):
        raise ScoreDeskError("Infinity cannot be a special code: it falls into the outer bin.")
    return tuple(dict.fromkeys(code for code in codes if code == code))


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
    with suppress(ScoreDeskError):
        return read_number(code) if isinstance(code, str) else code
    return code


def read_codes(text: str) -> tuple[Code, ...]:
    """Codes typed as a list: `-7, -8, -9`, or `-7 -8`, or `unknown, "not asked, phone"`."""
    codes: list[Code] = []
    separator = ";" if ";" in text else ","
    line = " ".join(text.split())
    for item in next(csv.reader([line], delimiter=separator, skipinitialspace=True), []):
        try:
            # 007 is a level's name; on a column of numbers it still means 7.
            codes += [word if _padded(word) else read_number(word) for word in item.split()]
        except ScoreDeskError:
            codes.append(item.strip())
    return as_codes(codes)


def write_codes(codes: Iterable[Code]) -> str:
    names = [code_name(code) for code in codes]
    separator = "; " if any(";" in name for name in names) else ", "
    return separator.join(f'"{name}"' if separator[0] in name else name for name in names)


def _padded(word: str) -> bool:
    return len(word) > 1 and word[0] == "0" and word.isdigit()
