"""A project's own table in Parquet, which is read back with exactly its values."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.values import MIXED_OBJECTS, as_values, holds_numbers, split_numbers
from scoredesk.io.tables.cells import Arrow, Cells

_NUMBERS_AND_WORDS = ["number", "word"]


def stored(column: "pd.Series[Any]") -> Arrow:
    """Numbers, dates, truth values or text: whichever gives the same bins as the column."""
    kind = column.dtype
    plain = isinstance(kind, np.dtype) and kind.kind in "biufm"
    if plain or kind.kind == "M" or isinstance(kind, pd.StringDtype):
        return pa.array(column)
    if not has_typed_numbers(column):
        return as_text(column)
    if kind != np.dtype(object) or pd.api.types.infer_dtype(column) not in MIXED_OBJECTS:
        return pa.array(as_values(column, numeric=True).numbers, from_pandas=True)
    numbers, others = split_numbers(column)
    parts = [pa.array(numbers, from_pandas=True), as_text(column.where(others))]
    return pa.StructArray.from_arrays(parts, _NUMBERS_AND_WORDS)


def has_typed_numbers(column: "pd.Series[Any]") -> bool:
    """Whether a column holds numbers as such, rather than as digits in text."""
    return pd.api.types.infer_dtype(column) != "string" and holds_numbers(column)


def as_text(column: "pd.Series[Any]") -> Arrow:
    values = as_values(column, numeric=False)
    places = pa.array(values.numbers, from_pandas=True).cast(pa.int64())
    return pa.array(values.levels, pa.large_string()).take(places)


def stored_with_order(column: "pd.Series[Any]") -> Arrow:
    """As `stored`, but ordered categories keep their order."""
    kind = column.dtype
    if not (isinstance(kind, pd.CategoricalDtype) and kind.ordered):
        return stored(column)
    places = pa.array(column.cat.codes, mask=column.isna().to_numpy())
    levels = as_text(pd.Series(kind.categories)).fill_null("").cast(pa.string())
    return pa.DictionaryArray.from_arrays(places, levels, ordered=True)


def own_frame(cells: Cells) -> pd.DataFrame:
    """The table whose columns were `stored_with_order`."""
    columns = {}
    for name, column in zip(cells.headers, cells.columns, strict=True):
        if pa.types.is_struct(column.type):
            columns[name] = with_words(*column.flatten())
        elif name in cells.orders:
            columns[name] = ordered(column, cells.orders[name])
        elif column.type == pa.float32() and cells.options.version_1:
            columns[name] = column.cast(pa.float64()).to_pandas()
        else:
            columns[name] = column.to_pandas()
    return pd.DataFrame(columns, copy=False)


def unpacked(cells: Arrow) -> Arrow:
    """A column of numbers and words that was `stored`, as text; any other column as it is."""
    if not pa.types.is_struct(cells.type) or cells.type.names != _NUMBERS_AND_WORDS:
        return cells
    return pc.coalesce(*(part.cast(pa.string()) for part in cells.flatten()))


def with_words(numbers: Arrow, words: Arrow) -> Any:
    """A column of objects: each row's word, or else its number."""
    cells = numbers.to_numpy(zero_copy_only=False).astype(object)
    found, distinct = pd.factorize(words.drop_null().to_pandas())
    cells[np.asarray(words.is_valid())] = distinct.to_numpy(dtype=object)[found]
    return pd.Series(cells, dtype=object, copy=False)


def ordered(text: Arrow, order: tuple[str, ...]) -> Any:
    """Categories in their order, followed by any that it leaves out."""
    text = text.cast(pa.large_string())
    others = sorted(set(text.unique().drop_null().to_pylist()).difference(order))
    return pd.Categorical(pd.array(text, dtype="str"), [*order, *others], ordered=True)
