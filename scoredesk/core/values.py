"""A column in the one form that the arithmetic works on."""

from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.numerals import read_numeral
from scoredesk.core.words import BLANKS_AMONG_NUMBERS, PADDING, are_among_numbers, fold

_NUMBERS_AS_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
MIXED_OBJECTS = ("mixed", "mixed-integer")
_SAMPLE = 500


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


def as_written(numbers: Any) -> Floats:
    """Floats of 64 bits. One of 32 is the decimal that it stands for: 0.7, not 0.699999988."""
    if numbers.dtype == np.float32:
        return np.array(pa.array(np.asarray(numbers)).cast(pa.string()).cast(pa.float64()))
    if numbers.dtype == np.float16:
        numbers = np.asarray(numbers).astype(str)
    return np.ascontiguousarray(numbers, dtype=np.float64)


def holds_numbers(column: "pd.Series[Any]") -> bool:
    """Whether a column holds numbers or durations, perhaps with words such as "No hit"."""
    if column.dtype.kind == "m" or types.is_any_real_numeric_dtype(column.dtype):
        return True
    if column.dtype != object and not isinstance(column.dtype, pd.StringDtype):
        return False
    held = types.infer_dtype(column, skipna=True)
    if held in (*MIXED_OBJECTS, "string"):
        return _has_words_among_numbers(column, all_text=held == "string")
    return held in (*_NUMBERS_AS_OBJECTS, "timedelta")


def _has_words_among_numbers(column: "pd.Series[Any]", *, all_text: bool) -> bool:
    sample = column.array[:: len(column) // _SAMPLE + 1]
    if all_text and pd.isna(pd.to_numeric(np.asarray(sample.unique()), errors="coerce")).all():
        return False
    counts = column.value_counts(sort=False)
    cells = pd.Series(counts.index)
    numbers = pd.to_numeric(cells, errors="coerce").notna().to_numpy()
    # Text that is all digits was kept as text on purpose, and digits such as 007 are codes.
    if all_text and (numbers.all() or cells[numbers].str.match(r"0\d|\d{16}").any()):
        return False
    others = counts[~numbers]
    words = others[[fold(str(cell)) not in BLANKS_AMONG_NUMBERS for cell in others.index]]
    return are_among_numbers(np.asarray(words, np.int64), np.asarray(counts[numbers], np.int64))


def as_values(column: Any, *, numeric: bool | None = None, words: bool | None = None) -> Values:
    """An array, list or Series as `Values`: numbers if it holds numbers, unless told which.

    A word among numbers is kept if `words` is true, and is an error if it is false. By default it
    is kept in a column of objects, and in one that `holds_numbers`.
    """
    if np.ndim(column) != 1:
        raise ScoreDeskError("Expected one column of values: a list, array or Series.")
    dtype = getattr(column, "dtype", None)
    if numeric is not False and isinstance(dtype, np.dtype) and dtype.kind in "fiu":
        if isinstance(column, np.ma.MaskedArray):
            return Values(np.where(np.ma.getmaskarray(column), np.nan, as_written(column.data)))
        # NumPy takes far longer to convert a Series than pandas does.
        return Values(as_written(column.to_numpy() if isinstance(column, pd.Series) else column))
    series = column if isinstance(column, pd.Series) else pd.Series(column)
    if numeric is None and series.dtype.kind == "M":
        raise ScoreDeskError("Dates are not binned: derive a number, such as months since.")
    series = in_plain_units(series)
    if not (holds_numbers(series) if numeric is None else numeric):
        return _categories(series)
    values = _numbers(series)
    if values.words and words is None:
        words = series.dtype == object or holds_numbers(series)
    if values.words and not words:
        name = "The column" if series.name is None else repr(series.name)
        first = series[~values.words.blank].iloc[0]
        raise ScoreDeskError(f"{name} should hold numbers, but has {str(first)!r}.")
    return values


def in_plain_units(series: "pd.Series[Any]") -> "pd.Series[Any]":
    """Durations as days and short floats `as_written`; any other column as it is."""
    kind = series.dtype
    if kind.kind == "m" or (kind == np.dtype(object) and types.infer_dtype(series) == "timedelta"):
        return pd.to_timedelta(series) / pd.Timedelta(days=1)
    if kind.kind == "f" and (size := getattr(kind, "itemsize", 8)) < 8:
        short = series.to_numpy(dtype=f"f{size}", na_value=np.nan)
        return pd.Series(as_written(short), series.index, name=series.name)
    return series


def _numbers(series: "pd.Series[Any]") -> Values:
    if types.is_numeric_dtype(series.dtype) or series.dtype.kind == "M":
        return Values(pd.to_numeric(series).to_numpy(dtype=np.float64, na_value=np.nan))
    numbers, others = split_numbers(series)
    found, distinct = pd.factorize(series.array[others])
    written = [level_name(cell).strip(PADDING) for cell in distinct.tolist()]
    read = np.array([*(read_numeral(cell, ".") for cell in written), None], dtype=np.float64)
    numbers[others] = read[found]
    words = {cell for cell, number in zip(written, read, strict=False) if np.isnan(number)}
    words = {word for word in words if fold(word) not in BLANKS_AMONG_NUMBERS}
    if not words:
        return Values(numbers)
    places = np.full(len(series), -1)
    places[others] = found
    return Values(numbers, words=_coded(places, written, words))


def split_numbers(series: "pd.Series[Any]") -> tuple[Floats, Bools]:
    """The cells that are numbers by their type, with NaN elsewhere; and which are not."""
    cells = series.to_numpy(dtype=object)
    kinds = np.fromiter(map(type, cells), object, len(cells))
    places, distinct = pd.factorize(kinds)
    numbers, others = np.full(len(cells), np.nan), np.zeros(len(cells), np.bool_)
    for at, kind in enumerate(distinct):
        rows = places == at
        if issubclass(kind, Real | Decimal | np.bool_):
            numbers[rows] = as_written(
                cells[rows].astype(np.float32 if kind is np.float32 else float)
            )
        else:
            others |= rows
    return numbers, others


def _categories(series: "pd.Series[Any]") -> Values:
    found, distinct = pd.factorize(series)
    names = [level_name(value) for value in distinct.tolist()]
    return _coded(found, names, {name for name in names if name.strip()})


def _coded(found: Ints, names: list[str], kept: set[str]) -> Values:
    """Rows that each hold a position in `names`, or -1, as categories. Only some names are kept."""
    # Sorted, so that nothing downstream depends on the order of the rows.
    levels = sorted(kept)
    position = {name: float(index) for index, name in enumerate(levels)}
    lookup = np.array([*(position.get(name, np.nan) for name in names), np.nan])
    return Values(lookup[found], tuple(levels))
