"""SAS, SPSS and Stata files, with their labels and special missing values."""

import string
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.read_options import ReadOptions
from scoredesk.storage.tables.cells import Arrow, Cells, Opener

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


def read_statistical(source: Opener, suffix: str, options: ReadOptions) -> Cells:
    import pyreadstat

    # pyreadstat has no such switch for transport files.
    keep_missing = {} if suffix == ".xpt" else {"user_missing": True}
    try:
        with source() as file:
            read = getattr(pyreadstat, READERS[suffix])
            data, about = read(
                file, encoding=options.encoding, output_format="dict", **keep_missing
            )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise ScoreDeskError(f"It is damaged, or needs --encoding ({error}).") from error
    columns, special, notices, labelled = [], {}, [], []
    headers = [name or "" for name in data]
    for name in list(data):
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
