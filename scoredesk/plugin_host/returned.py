"""The simple values that a plugin returns, taken in any obvious form and given in one.

Each function gets the value, and words for the part that it is. They finish "It returned … as".
"""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import Enum
from itertools import islice
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError, listed

Member = TypeVar("Member", bound=Enum)
Wanted = TypeVar("Wanted")

_NUMBER = Real | Decimal | np.bool_
_WRITTEN = str | _NUMBER | pd.Interval | None
_LONGEST_TEXT, _MOST_ITEMS, _MOST_NUMBERS = 2000, 10_000, 50_000_000


def wrong(value: object, part: str, wanted: str) -> ScoreDeskError:
    shown = " ".join(repr(value).split())
    if len(shown) > 40 or shown.startswith("<"):
        name = type(value).__name__
        shown = f"{'an' if name[0] in 'AEIOUaeiou' else 'a'} {name}"
    return ScoreDeskError(f"It returned {shown} as {part}, not {wanted}.")


def instance(value: object, kind: type[Wanted], part: str) -> Wanted:
    if not isinstance(value, kind):
        raise wrong(value, part, f"an sdk.{kind.__name__}")
    return value


def text(value: object, part: str) -> str:
    """A number is written out, and None is empty."""
    if not isinstance(value, _WRITTEN):
        raise wrong(value, part, "text")
    # Half of a surrogate pair could be neither printed nor saved.
    written = ("" if value is None else str(value)).encode(errors="replace").decode()
    return written if len(written) <= _LONGEST_TEXT else f"{written[:_LONGEST_TEXT]}…"


def number(value: object, part: str) -> float:
    """A blank is NaN."""
    if isinstance(value, np.ndarray | pd.Series) and value.size == 1:
        value = value.item()
    if value is None or value is pd.NA:
        return math.nan
    if not isinstance(value, _NUMBER):
        raise wrong(value, part, "a number")
    return float(value)


def finite(value: object, part: str) -> float:
    if not math.isfinite(found := number(value, part)):
        raise wrong(value, part, "a finite number")
    return found


def position(value: object, part: str) -> int:
    if not (isinstance(value, Integral) and 0 <= int(value) < _MOST_ITEMS):
        raise wrong(value, part, "a small whole number, such as 0")
    return int(value)


def member(value: object, kind: type[Member], part: str) -> Member:
    """The member, or its value as text."""
    if isinstance(value, kind):
        return value
    by_value = {one.value: one for one in kind}
    if not (isinstance(value, str) and value.casefold() in by_value):
        raise wrong(value, part, f"an sdk.{kind.__name__} ({listed(by_value)})")
    return by_value[value.casefold()]


def items(value: object, part: str, most: int = _MOST_ITEMS) -> list[Any]:
    """A list. One thing alone, as where a tuple lacks its comma, is a list of one."""
    if value is None:
        return []
    if isinstance(value, np.ndarray):
        value = np.atleast_1d(value)
    if isinstance(value, str | bytes | Mapping | pd.DataFrame) or not isinstance(value, Iterable):
        return [value]
    found = list(islice(value, most + 1))
    if len(found) > most:
        raise ScoreDeskError(f"It returned more than {most:,} items as {part}.")
    return found


def numbers(value: object, part: str, dimensions: int = 1, kinds: str = "fiub") -> Floats:
    """A fresh array, with NaN for each blank. `kinds` are the kinds of dtype that will do."""
    wanted = "a list of numbers" if dimensions == 1 else "rows of numbers"
    is_array = isinstance(value, (np.ndarray, pd.Series, pd.Index, pd.DataFrame))
    given = value if is_array else items(value, part, _MOST_NUMBERS)
    try:
        array = np.atleast_1d(np.asarray(given))
        if array.dtype == object:
            array = np.vectorize(number, otypes=[float])(array, part)
    except ValueError:  # ragged, or not numbers
        raise wrong(value, part, wanted) from None
    if value is None or array.ndim != dimensions or array.dtype.kind not in kinds:
        raise wrong(value, part, wanted)
    return np.array(array, dtype=np.float64, order="C")
