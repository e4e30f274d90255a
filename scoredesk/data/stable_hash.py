"""Lots that a frame and every database work out alike, from the cells of some columns.

`engines/lots.py` says the same in SQL. Saved projects find their samples again by this
arithmetic, so it must never change.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.errors import not_found
from scoredesk.core.formula.tree import Column, Type
from scoredesk.core.values import as_values, holds_numbers
from scoredesk.data.formula_values import read_column

# The square of anything under this fits the 64 bits that every database has.
PRIME = 2**31 - 1
STRIDE = 48_271
# A number counts to the thousandth under the first size, and to the unit under the second.
THOUSANDTHS_UNDER, UNITS_UNDER = 1e12, 9e18
HEX_DIGITS = 7


def salts(seed: int | str) -> tuple[int, int, int]:
    digest = hashlib.sha256(str(seed).encode()).digest()
    first, second, third = (int.from_bytes(digest[at : at + 4]) % PRIME for at in (0, 4, 8))
    return first, second, third


def hashed_lots(frame: pd.DataFrame, names: Sequence[str], seed: int) -> Floats:
    """From 0 to 1."""
    start, *rounds = salts(seed)
    mixed = np.full(len(frame), start, np.int64)
    for name in names:
        if name not in frame.columns:
            raise not_found("column", name, frame.columns)
        mixed = (mixed * STRIDE + _terms(frame, name)) % PRIME
    for salt in rounds:
        mixed = (mixed * mixed + salt) % PRIME
    return mixed / PRIME


def _terms(frame: pd.DataFrame, name: str) -> Ints:
    """A whole number for each cell, and 0 for a blank."""
    column: pd.Series[Any] = frame[name]
    if column.dtype.kind != "M" and not holds_numbers(column):
        values = as_values(column, numeric=False)
        digests = (hashlib.md5(one.encode(), usedforsecurity=False) for one in values.levels or ())
        return values.per_row([int(one.hexdigest()[:HEX_DIGITS], 16) for one in digests], blank=0)
    kind = Type.DATE if column.dtype.kind == "M" else Type.NUMBER
    sizes = np.abs(read_column(Column(name, kind), frame).numbers)
    sizes = np.where(sizes < UNITS_UNDER, sizes, 0)
    scaled = np.where(sizes < THOUSANDTHS_UNDER, sizes * 1000, sizes)
    return np.floor(scaled).astype(np.int64) % PRIME
