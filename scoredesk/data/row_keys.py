"""Knowing a row by its values, wherever it stands in the file and however that was saved.

Saved projects find their samples again by these keys, so they must never change.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.lots import Keys, count_distinct, scrambled
from scoredesk.core.target import plain_words
from scoredesk.core.values import in_plain_units, level_name

_FIRST_COLUMNS = 4
_PARTS = 4
# Past this many columns, rows that twice as many do not tell apart are taken to be identical.
_MANY_COLUMNS = 64
_ID_NAME = re.compile(r"\b(id|key|uuid|guid)$|编号")
_NUMBERED = re.compile(r"(.*?)[0-9]{1,15}")
# Its own copy, since these keys must outlast any change to how cells are read.
_AS_NUMBERS = {"true": 1.0, "false": 0.0, "": np.nan}


@dataclass(frozen=True, eq=False)
class RowKeys:
    """Digests of each row's ID, if it has one, and of its cells in `columns`.

    The columns are dealt into four `parts`, so an edit to two leaves two parts as they were.
    `fronts` digest the first four and the first eight, if more follow: those that are brought up
    to date tend to come later.
    """

    columns: tuple[str, ...]
    parts: tuple[Keys, ...]
    id_column: str | None = None
    ids: Keys | None = None
    fronts: tuple[Keys, ...] = ()

    @cached_property
    def whole(self) -> Keys:
        """What a row is known by."""
        return sum(self.parts[1:], self.parts[0]) if self.ids is None else self.ids

    def portions(self) -> Iterator[Keys]:
        """Up to eight digests of only some columns, one of which an edit is likely to spare."""
        for one, other in combinations(self.parts, 2):
            yield one + other
        yield from self.fronts


def row_keys(
    frame: pd.DataFrame, id_column: str | None, names: Sequence[str], rows: Ints | None
) -> RowKeys:
    """`rows` gives the frame's row behind each key, where rows are counted."""
    blank = np.zeros(len(frame if rows is None else rows), np.uint64)
    ids = None if id_column is None else _column_keys(frame, id_column, rows)
    return _extended(RowKeys((), (blank,) * _PARTS, id_column, ids), frame, names, rows)


def choose_keys(frame: pd.DataFrame, target: str, weight: str | None, rows: Ints | None) -> RowKeys:
    """Keys from an ID, which lets all else be edited, or failing that from the first columns.

    It takes twice as many as tell the rows apart, to allow for new rows. The target, which may
    mature, and a row counter, which may be made anew, are a last resort.
    """
    names = [name for name in frame.columns if name not in (target, weight)]
    counters = [name for name in names[:_FIRST_COLUMNS] if _counts_rows(frame[name])]
    names = [name for name in names if name not in counters]
    every_row = len(frame if rows is None else rows)
    for name in names[:_FIRST_COLUMNS]:
        if _ID_NAME.search(plain_words(name)):
            keys = row_keys(frame, name, (), rows)
            if count_distinct(keys.whole) == every_row:
                # These show whether an ID has been given to another row.
                others = [other for other in names if other != name][: 2 * _FIRST_COLUMNS]
                return _extended(keys, frame, others, rows)
    keys = row_keys(frame, None, names[:_FIRST_COLUMNS], rows)
    distinct = count_distinct(keys.whole)
    while more := names[len(keys.columns) : 2 * len(keys.columns)]:
        keys = _extended(keys, frame, more, rows)
        if distinct == every_row:
            break
        before, distinct = distinct, count_distinct(keys.whole)
        if distinct == before and len(keys.columns) >= _MANY_COLUMNS:
            break
    for name in (*counters, target):
        if distinct < every_row:
            longer = _extended(keys, frame, [name], rows)
            if (found := count_distinct(longer.whole)) > distinct:
                keys, distinct = longer, found
    return keys


def cell_keys(column: "pd.Series[Any]") -> Keys:
    """A number for each cell, and 0 for a blank. 7, 7.0 and "7" are alike, as are True and 1."""
    if column.dtype.kind == "M":
        seconds = column.dt.tz_localize(None).to_numpy("datetime64[s]")
        return _number_keys(np.where(np.isnat(seconds), np.nan, seconds.view(np.int64)))
    if column.dtype.kind == "m":
        column = in_plain_units(column)
    if column.dtype.kind in "biuf":
        return _number_keys(column.to_numpy(np.float64, na_value=np.nan))
    found, distinct = pd.factorize(column)
    if not isinstance(distinct.dtype, pd.StringDtype):
        distinct = pd.Index([level_name(value) for value in distinct.tolist()], dtype="str")
    text = pd.Series(distinct).str.strip().str.lower()
    cells = np.array(text, dtype=object)
    keys = pd.util.hash_array(cells, categorize=False)
    # A sign or a digit sorts before a colon, so this spares most columns of words the pattern.
    if (cells < ":").any():
        # Not past 15 digits, at which codes that differ would be the same number.
        numeric = text.str.fullmatch(r"[-+]?[0-9]{1,15}(\.[0-9]*)?(e[-+]?[0-9]+)?").to_numpy(bool)
        keys[numeric] = _number_keys(text[numeric].to_numpy(np.float64))
    for word, number in _AS_NUMBERS.items():
        if (same := cells == word).any():
            keys[same] = _number_keys(np.array([number]))
    return np.append(keys, np.uint64(0))[found]


def _number_keys(numbers: Floats) -> Keys:
    """Fractions count to single precision, which a spreadsheet and a float32 column both keep."""
    with np.errstate(over="ignore"):
        kept = np.where(numbers == np.floor(numbers), numbers, numbers.astype(np.float32))
    kept += 0.0  # one zero
    keys: Keys = ~kept.view(np.uint64)
    keys[np.isnan(kept)] = 0
    return keys


def _extended(
    keys: RowKeys, frame: pd.DataFrame, names: Sequence[str], rows: Ints | None
) -> RowKeys:
    parts, fronts = list(keys.parts), list(keys.fronts)
    for place, name in enumerate(names, len(keys.columns)):
        if place in (_FIRST_COLUMNS, 2 * _FIRST_COLUMNS):
            fronts.append(sum(parts[1:], parts[0]))
        if name in frame.columns:  # beside an ID, a column may go
            parts[place % _PARTS] = parts[place % _PARTS] + _column_keys(frame, name, rows)
    return replace(keys, columns=(*keys.columns, *names), parts=tuple(parts), fronts=tuple(fronts))


def _column_keys(frame: pd.DataFrame, name: str, rows: Ints | None) -> Keys:
    digest = hashlib.sha256(name.encode(errors="replace")).digest()
    cells = scrambled(cell_keys(frame[name]) ^ np.uint64(int.from_bytes(digest[:8], "little")))
    return cells if rows is None else cells[rows]


def _counts_rows(column: "pd.Series[Any]") -> bool:
    """Whether it numbers the rows with few gaps, as 1, 2, 3 or A001, A002, A003 do."""
    if column.empty or not column.head(100).is_unique or column.hasnans:
        return False
    if column.dtype.kind == "O" and (first := _NUMBERED.fullmatch(str(column.iloc[0]))):
        text = column.astype("str")
        if not text.str.startswith(first[1]).all():
            return False
        digits = text.str.slice(len(first[1]))
        if not digits.str.fullmatch("[0-9]{1,15}").all():
            return False
        column = digits.astype("int64[pyarrow]")
    if column.dtype.kind not in "iu":
        return False
    span = int(column.max()) - int(column.min()) + 1
    return len(column) <= span < 1.5 * len(column) and column.is_unique
