"""A column in the one form that the arithmetic works on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError

_NUMBERS_AS_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")


@dataclass(frozen=True)
class Values:
    """Numbers, with NaN for a blank. For categories, each number is a position in `levels`.

    Words among numbers, such as "No hit", are NaN in `numbers`. `words` holds them as categories,
    with a blank in every other row.
    """

    numbers: Floats
    levels: tuple[str, ...] | None = None
    words: "Values | None" = None

    def take(self, rows: Ints | None) -> "Values":
        if rows is None:
            return self
        return Values(self.numbers[rows], self.levels, self.words and self.words.take(rows))

    @property
    def blank(self) -> Bools:
        no_number = np.isnan(self.numbers)
        return no_number if self.words is None else no_number & self.words.blank

    def per_row(self, per_level: Any, blank: int) -> Ints:
        """Spread a whole number for each level over the rows."""
        lookup = np.append(np.asarray(per_level, dtype=np.int64), blank)
        return lookup[np.nan_to_num(self.numbers, nan=-1).astype(np.int64)]


def level_name(value: object) -> str:
    """A value's name as a category: 1 and 1.0 are the same level."""
    if isinstance(value, float | np.floating):
        return write_number(float(value))
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def holds_numbers(column: "pd.Series[Any]") -> bool:
    if column.dtype == object:
        return types.infer_dtype(column, skipna=True) in _NUMBERS_AS_OBJECTS
    return types.is_any_real_numeric_dtype(column.dtype)


def as_values(column: Any, *, numeric: bool | None = None) -> Values:
    """An array, list or Series as `Values`: numbers if it holds numbers, unless told which."""
    if np.ndim(column) != 1:
        raise ScoreDeskError("Expected one column of values: a list, array or Series.")
    dtype = getattr(column, "dtype", None)
    if numeric is not False and isinstance(dtype, np.dtype) and dtype.kind in "fiu":
        if isinstance(column, np.ma.MaskedArray):
            column = np.ma.filled(column.astype(np.float64), np.nan)
        return Values(np.ascontiguousarray(column, dtype=np.float64))
    series = column if isinstance(column, pd.Series) else pd.Series(column)
    if numeric is None and series.dtype.kind in "mM":
        raise ScoreDeskError("Dates are not binned: derive a number, such as months since.")
    if holds_numbers(series) if numeric is None else numeric:
        return Values(_numbers(series))
    return _categories(series)


def _numbers(series: "pd.Series[Any]") -> Floats:
    numbers = pd.to_numeric(series, errors="coerce")
    stray = series[numbers.isna().to_numpy() & series.notna().to_numpy()]
    if len(stray):
        column = "The column" if series.name is None else repr(series.name)
        raise ScoreDeskError(f"{column} should hold numbers, but has {str(stray.iloc[0])!r}.")
    return numbers.to_numpy(dtype=np.float64, na_value=np.nan)


def _categories(series: "pd.Series[Any]") -> Values:
    found, distinct = pd.factorize(series)
    names = [level_name(value) for value in distinct.tolist()]
    # Sorted, so that nothing downstream depends on the order of the rows.
    levels = sorted({name for name in names if name.strip()})
    position = {name: float(index) for index, name in enumerate(levels)}
    lookup = np.array([*(position.get(name, np.nan) for name in names), np.nan])
    return Values(lookup[found], tuple(levels))
