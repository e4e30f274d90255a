"""Reading new cells as the columns that a model was fitted on.

The table reader infers each column's type from all its cells. Here the bins dictate it, so that a
row is read the same alone, in any batch, or beside any others.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Floats
from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.read_options import ReadOptions
from scoredesk.core.values import as_values, holds_numbers, level_name
from scoredesk.storage.tables import blanks, numbers
from scoredesk.storage.tables.cells import Arrow, Cells, counted
from scoredesk.storage.tables.columns import plain_digits, plain_numbers, read_column
from scoredesk.storage.tables.levels import level_key
from scoredesk.storage.tables.reading import Reading
from scoredesk.storage.tables.table import settled

_EXAMPLES = 3


class Conformer:
    """Turns batches of cells into frames for some bins, and remembers what it had to repair."""

    def __init__(self, bins: Mapping[str, Bins], options: ReadOptions) -> None:
        self.options = options
        self._bins = bins
        self._levels = {name: _Levels(one) for name, one in bins.items() if not one.numeric}
        self._counts = Counter[tuple[str, str]]()
        self._examples = defaultdict[tuple[str, str], list[str]](list)

    @property
    def notices(self) -> list[str]:
        return [
            f"{name!r}: read {counted(count, 'cell')} {how}, "
            f"such as {listed(self._examples[name, how])}."
            for (name, how), count in self._counts.items()
        ]

    def from_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        """As `from_cells`. Numbers that should be numbers are taken as they are."""
        cells = {}
        for name, bins in self._bins.items():
            if not (bins.numeric and holds_numbers(frame[name])):
                values = as_values(frame[name], numeric=False)
                places = pa.array(values.numbers, from_pandas=True).cast(pa.int32())
                levels = pa.array(values.levels, pa.string())
                cells[name] = pa.DictionaryArray.from_arrays(places, levels)
        read = self.from_cells(cells)
        columns = {name: (read if name in cells else frame)[name].array for name in self._bins}
        return pd.DataFrame(columns, copy=False)

    def from_cells(self, cells: Mapping[str, Arrow]) -> pd.DataFrame:
        """A column of floats or a categorical for each of `cells`."""
        readings = {
            name: _read_numbers(name, column, self.options)
            for name, column in cells.items()
            if name not in self._levels
        }
        # A decimal mark, once shown, holds for the rest of the file.
        self.options = settled(Cells([], [], self.options), list(readings.values()))
        columns: dict[str, Any] = {}
        for name, column in cells.items():
            if name in self._levels:
                columns[name] = self._categories(name, column)
            else:
                reading = readings[name]
                if reading.doubt:
                    reading = _read_numbers(name, column, self.options)
                columns[name] = self._floats(name, column, reading.values)
        return pd.DataFrame(columns, copy=False)

    def _floats(self, name: str, cells: Arrow, values: Arrow) -> Floats:
        if values.null_count > cells.null_count:
            lost = cells.filter(values.is_null()).cast(pa.string())
            strays = blanks.without_blanks(blanks.trimmed(lost), among_numbers=True).drop_null()
            examples = strays.unique()[:_EXAMPLES].to_pylist()
            self._note(name, "with no number as blank", len(strays), examples)
        return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))

    def _categories(self, name: str, cells: Arrow) -> pd.Categorical:
        if pa.types.is_nested(cells.type):
            raise ScoreDeskError(f"{name!r} should hold categories, but holds {cells.type}.")
        encoded = _encoded(cells)
        written = [level_name(cell) for cell in encoded.dictionary.to_pylist()]
        found, respelled = self._levels[name].match(written, self.options.decimal)
        places = encoded.indices.cast(pa.int64()).fill_null(len(written)).to_numpy()
        if respelled:
            count = int(np.isin(places, respelled).sum())
            examples = [written[at] for at in respelled[:_EXAMPLES]]
            self._note(name, "as a known level spelled differently", count, examples)
        codes, levels = pd.factorize(np.array([*found, None], dtype=object))
        return pd.Categorical.from_codes(codes[places], pd.Index(levels))

    def _note(self, name: str, how: str, count: int, examples: list[str]) -> None:
        if count:
            self._counts[name, how] += count
            known = self._examples[name, how]
            known[:] = list(dict.fromkeys(known + examples))[:_EXAMPLES]


class _Levels:
    """The levels of some bins, and the other ways in which a file may write them."""

    def __init__(self, bins: Bins) -> None:
        known = [
            *(level for group in bins.groups or () for level in group),
            *map(str, bins.special),
        ]
        self._known = set(known)
        keys = level_key(blanks.trimmed(pa.array(known, pa.string()))).to_pylist()
        uses = Counter(keys)
        self._by_key = {
            key: level for key, level in zip(keys, known, strict=True) if uses[key] == 1
        }
        # Numbers or truth values that were grouped as categories: 1.0 is 1, and NA is a blank.
        self._truths = self._known <= {"True", "False"}
        self._numbered = all(map(_is_number, known))

    def match(self, written: list[str], decimal: str | None) -> tuple[list[str | None], list[int]]:
        """Each cell's level, or None for a blank; and which cells were spelled differently."""
        found: list[str | None] = list(written)
        strange = [at for at, cell in enumerate(written) if cell not in self._known]
        respelled: list[int] = []
        if not strange:
            return found, respelled
        text = blanks.trimmed(pa.array([written[at] for at in strange], pa.string()))
        text = blanks.without_blanks(text, among_numbers=self._numbered or self._truths)
        values = [None] * len(text)
        if self._numbered:
            values = numbers.read_numbers("", text, decimal or ".").values.to_pylist()
        keys = level_key(text).to_pylist()
        for at, cell, key, value in zip(strange, text.to_pylist(), keys, values, strict=True):
            level = found[at] = (
                self._by_key.get(key, cell) if value is None else write_number(value)
            )
            if level != cell and value is None and not self._truths:
                respelled.append(at)
        return found, respelled


def _is_number(level: str) -> bool:
    with suppress(ValueError):
        return write_number(float(level)) == level
    return False


def _encoded(cells: Arrow) -> Arrow:
    encoded = cells.dictionary_encode()
    return encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded


def _read_numbers(name: str, cells: Arrow, options: ReadOptions) -> Reading:
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return Reading(cells.cast(kind).cast(pa.float64(), safe=False))
    if "string" not in str(kind) or pa.types.is_nested(kind):
        reading = read_column(name, cells, ReadOptions(number_columns=(name,)))
        if reading.values.type != pa.float64():
            raise ScoreDeskError(f"{name!r} should hold numbers, but holds {kind}.")
        return reading
    text = cells.cast(pa.string())
    if plain := plain_numbers(text):
        return plain
    encoded = _encoded(text)
    distinct = blanks.without_blanks(blanks.trimmed(encoded.dictionary), among_numbers=True)
    reading = numbers.read_numbers(name, plain_digits(distinct), options.decimal)
    return replace(reading, values=pc.take(reading.values, encoded.indices))
