"""SAS, SPSS and Stata files, with their labels and special missing values."""

import io
import string
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.read_options import Misread, ReadOptions
from scoredesk.storage.tables import limits
from scoredesk.storage.tables.cells import Arrow, Cells, Opener, Watch, within

READERS = {
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
}

# Fixed rather than fitted to the data, so that .A is the same number in a file to be scored.
_LETTER_CODES = {
    letter: -999_999_001.0 - place for place, letter in enumerate(string.ascii_uppercase + "_")
}


# pyreadstat gives each cell as a Python object in a list.
_BYTES_A_CELL = 40
_TRANSPORT_ROWS = b"HEADER RECORD*******OBS"


class _Watched(io.RawIOBase):
    """pyreadstat keeps the GIL, so only its reads give the window a turn and a way to cancel."""

    def __init__(self, file: Any, watch: Watch) -> None:
        self._file, self._watch = file, watch
        self.stopped_by: Exception | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return int(self._file.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        try:
            self._watch(self._file.tell() / self._file.size())
        except Exception as error:  # pyreadstat would lose it
            self.stopped_by = error
            return 0
        return int(self._file.readinto(buffer))


def _call(source: Opener, suffix: str, watch: Watch, **how: Any) -> tuple[dict[str, Any], Any]:
    import pyreadstat

    with source() as file:
        watched = _Watched(file, watch)
        try:
            read = getattr(pyreadstat, READERS[suffix])
            data, about = read(io.BufferedReader(watched, 1 << 16), output_format="dict", **how)
        except UnicodeError as error:
            raise Misread("Its text is not in the encoding that it names.", "encoding") from error
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
            if "encoding" in str(error) or "character set" in str(error):
                raise Misread(f"Its text cannot be decoded ({error}).", "encoding") from error
            raise ScoreDeskError(f"It is damaged or cut short ({error}).") from error
        finally:
            if watched.stopped_by is not None:
                raise watched.stopped_by
    return data, about


def read_statistical(source: Opener, suffix: str, options: ReadOptions, watch: Watch) -> Cells:
    _, about = _call(
        source, suffix, within(watch, 0, 0), encoding=options.encoding, metadataonly=True
    )
    rows, width = about.number_rows or 0, about.number_columns
    limits.check_size(rows, width)
    limits.check_memory(_BYTES_A_CELL * rows * width)
    keep_missing = {} if suffix == ".xpt" else {"user_missing": True}
    data, about = _call(source, suffix, watch, encoding=options.encoding, **keep_missing)
    if suffix == ".xpt":
        _restore_letters(source, data, about)
    columns, special, notices, labelled = [], {}, [], []
    headers = [name or "" for name in data]
    for name in list(data):
        watch(1)
        values = data.pop(name)
        codes: list[float] = []
        if letters := about.missing_user_values.get(name):
            numbers = {letter: _LETTER_CODES[letter.upper()] for letter in sorted(letters)}
            meaning = ", ".join(f".{letter} as {code:.0f}" for letter, code in numbers.items())
            if all(isinstance(value, float | int | str | None) for value in values):
                codes = list(numbers.values())
                notices.append(f"{name!r}: read {meaning}.")
            else:
                notices.append(f"{name!r}: read the special missing dates as blank.")
            values = [(numbers[v] if codes else None) if v in numbers else v for v in values]
        column = pa.array(values, from_pandas=True)
        if pa.types.is_floating(column.type) and name in about.missing_ranges:
            codes = _within(column.to_numpy(zero_copy_only=False), about.missing_ranges[name])
        labels = about.variable_value_labels.get(name)
        if labels and _shows_labels(column, labels, codes, options.value_labels):
            column = _labelled(column, labels)
            labelled.append(name)
        elif codes:
            special[name] = tuple(codes)
        columns.append(column)
    if labelled and options.value_labels is None:
        notices.append(f"Read the labels of {listed(labelled)} in place of the codes.")
    descriptions = {name: text for name, text in about.column_names_to_labels.items() if text}
    return Cells(headers, columns, options, (*notices,), (), special, descriptions)


def _restore_letters(source: Opener, data: dict[str, Any], about: Any) -> None:
    """pyreadstat blanks .A to .Z in a transport file. Each is its letter, followed by zeros."""
    widths = [about.variable_storage_width[name] for name in data]
    with source() as file:
        content = file.read()
    start = content.find(_TRANSPORT_ROWS) + 80
    rows = np.frombuffer(content, np.uint8, about.number_rows * sum(widths), start)
    stored = np.split(rows.reshape(about.number_rows, sum(widths)), np.cumsum(widths), axis=1)
    for name, cells in zip(data, stored, strict=False):
        if about.readstat_variable_types[name] != "string":
            lettered = np.isin(cells[:, 0], [*map(ord, _LETTER_CODES)]) & ~cells[:, 1:].any(axis=1)
            for row in np.flatnonzero(lettered):
                data[name][row] = chr(cells[row, 0])
            about.missing_user_values[name] = set(map(chr, cells[lettered, 0]))


def _within(values: Floats, ranges: list[Mapping[str, float]]) -> list[float]:
    """Each single code that SPSS declares missing, and the values found in a declared range."""
    codes: set[float] = set()
    for span in ranges:
        low, high = span["lo"], span["hi"]
        inside = np.unique(values[(values >= low) & (values <= high)]).tolist()
        codes.update([low] if low == high else inside)
    return sorted(codes)


def _shows_labels(
    column: Arrow, labels: Mapping[Any, str], codes: list[float], wanted: bool | None
) -> bool:
    if wanted is not None:
        return wanted
    # A 0/1 flag is best left as it is, and a few labels on an amount do not make it a category.
    found = set(column.unique().drop_null().to_pylist()).difference(codes)
    return found <= labels.keys() and not found <= {0, 1}


def _labelled(column: Arrow, labels: Mapping[Any, str]) -> Arrow:
    by_code = {_LETTER_CODES.get(str(code).upper(), code): text for code, text in labels.items()}
    encoded = column.dictionary_encode()
    codes = zip(encoded.dictionary.to_pylist(), encoded.dictionary.cast(pa.string()), strict=True)
    names = [labels.get(code) or by_code.get(code) or text.as_py() for code, text in codes]
    return pa.array(names, pa.string()).take(encoded.indices)
