"""Recognising a table in which each row counts many, whatever its columns are called."""

from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats
from scoredesk.core.lots import Keys, count_distinct, scrambled
from scoredesk.core.outcome import MOST_COUNTED_ROWS

_MOST_COLUMNS, _MOST_ROWS = 30, 100_000
_FIRST_ROWS = 500
# Among single loans, two that are alike have the same outcome more often than not.
_LEAST_PAIRS = 12
_LEAST_PAIRED_SHARE = 0.05


def could_weigh(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "iuf" and bool((_numbers(column) >= 0).all())


def could_count(column: "pd.Series[Any]") -> bool:
    if not could_weigh(column):
        return False
    numbers = _numbers(column)
    return bool(len(numbers) < numbers.sum() <= MOST_COUNTED_ROWS and (numbers % 1 == 0).all())


def _numbers(column: "pd.Series[Any]") -> Floats:
    return column.to_numpy(np.float64, na_value=np.nan)


def find_counts(frame: pd.DataFrame, target: str | None = None) -> str | None:
    """The column without which the rows are all different, and repeat with each outcome.

    Until the target is known, any column of two values may be the outcome.
    """
    if frame.shape[1] > _MOST_COLUMNS or not _LEAST_PAIRS < len(frame) <= _MOST_ROWS:
        return None
    columns = {name: frame[name] for name in frame.columns}
    variety = {name: len(one.array[:_FIRST_ROWS].unique()) for name, one in columns.items()}
    # Rows that are counted together have no amounts of their own.
    if sum(distinct > _FIRST_ROWS / 2 for distinct in variety.values()) > 1:
        return None
    counts = [name for name, one in columns.items() if name != target and could_count(one)]
    if not counts:
        return None
    outcomes = [target] if target else [n for n in columns if _has_two(variety[n], columns[n])]
    keys = {name: _keys(columns[name], at) for at, name in enumerate(columns)}
    whole = np.sum(list(keys.values()), axis=0)
    enough = max(_LEAST_PAIRS, _LEAST_PAIRED_SHARE * len(frame))
    # The count is mostly written last.
    for name in reversed(counts):
        rest = whole - keys[name]
        if columns[name].nunique() <= 2 or count_distinct(rest) < len(frame):
            continue
        if any(len(frame) - count_distinct(rest - keys[one]) >= enough for one in outcomes):
            return str(name)
    return None


def _keys(column: "pd.Series[Any]", place: int) -> Keys:
    """A number for each cell, such that sums across columns differ wherever the rows do."""
    found, _ = column.array.factorize(use_na_sentinel=False)
    return scrambled((found * _MOST_COLUMNS + place).astype(np.uint64))


def _has_two(in_first_rows: int, column: "pd.Series[Any]") -> bool:
    return in_first_rows <= 2 and column.nunique() == 2
