"""SAS, SPSS and Stata files, with their labels and special missing values."""

import io
import re
import string
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.io.tables import limits, value_labels
from scoredesk.io.tables.cells import Arrow, Cells, Opener, Watch, within
from scoredesk.project.read_options import Misread, ReadOptions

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

# The formats of SAS and SPSS that show a date, and that pyreadstat takes for plain numbers.
_DATE_FORMAT = re.compile(
    r"(MONYY|MMYY.?|YYMM.?|YYMON|YYQR?.?|YYWEEK.|WEEK[UVW]|WORDDAT[EX]|JULIAN|YEAR|MONTH|MONNAME"
    r"|QTRR?|NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX)|MOYR|QYR|WKYR)\d*\.?\d*"
)
# Stata counts milliseconds, days, weeks, months, quarters or half-years from 1960.
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqh])|d)")
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}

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
    how: dict[str, Any] = {} if suffix == ".xpt" else {"user_missing": True}
    if not options.version_1:
        shown_as = set(filter(None, about.original_variable_types.values()))
        how["extra_date_formats"] = list(filter(_DATE_FORMAT.fullmatch, shown_as))
    data, about = _call(source, suffix, watch, encoding=options.encoding, **how)
    if suffix == ".xpt":
        _restore_letters(source, data, about)
    headers = [name or "" for name in data]
    columns, notices, labelled, orders = [], [], [], {}
    special: dict[str, tuple[float | str, ...]] = {}
    all_labels = {name: _by_number(name, about) for name in about.variable_value_labels}
    for name in list(data):
        watch(1)
        column, codes, notice = _column(name, data.pop(name), about, options)
        notices += notice
        labels = all_labels.get(name)
        if labels and value_labels.are_shown(column, labels, codes, options):
            column = value_labels.applied(column, labels)
            labelled.append(name)
            scale = {code: text for code, text in labels.items() if not _is_missing(code, codes)}
            if _is_ordered(name, scale, about, suffix):
                orders[name] = value_labels.in_code_order(scale)
                if outside := tuple(labels[code] for code in codes if code in labels):
                    special[name] = outside
        elif codes:
            special[name] = tuple(codes)
        columns.append(column)
    if labelled and options.value_labels is None:
        notices.append(f"Read the labels of {listed(labelled)} in place of the codes.")
    return Cells(
        headers,
        columns,
        options,
        tuple(notices),
        special=special,
        descriptions={name: text for name, text in about.column_names_to_labels.items() if text},
        orders=orders,
        labels=all_labels,
        labelled=frozenset(labelled),
    )


def _column(
    name: str, values: list[Any], about: Any, options: ReadOptions
) -> tuple[Arrow, list[float], list[str]]:
    """The cells, the codes among them that stand for missing values, and any notice."""
    letters = sorted(about.missing_user_values.get(name, ()))
    numbers = {letter: _LETTER_CODES[letter.upper()] for letter in letters}
    lettered = pa.array(map(numbers.get, values), pa.float64()) if letters else None
    if letters:
        values = [None if value in numbers else value for value in values]
    column = pa.array(values, from_pandas=True)
    if not options.version_1:
        column = _as_declared(name, column, about)
    if lettered is None:
        ranges = about.missing_ranges.get(name) if pa.types.is_floating(column.type) else None
        return column, _within(column.to_numpy(zero_copy_only=False), ranges) if ranges else [], []
    if pa.types.is_temporal(column.type):
        return column, [], [f"{name!r}: read the special missing dates as blank."]
    if column.type == pa.float32():  # too short for the codes; through text, its 0.7 stays 0.7
        column = column.cast(pa.string())
    meaning = ", ".join(f".{letter} as {code:.0f}" for letter, code in numbers.items())
    column = pc.coalesce(lettered, column.cast(pa.float64()))
    return column, list(numbers.values()), [f"{name!r}: read {meaning}."]


def _as_declared(name: str, column: Arrow, about: Any) -> Arrow:
    stata_date = _STATA_DATE.match(about.original_variable_types.get(name) or "")
    if pa.types.is_temporal(column.type):
        return column
    if stata_date:
        return _stata_dates(column, stata_date[1] or "d")
    return column.cast(pa.float32()) if about.readstat_variable_types[name] == "float" else column


def _stata_dates(column: Arrow, unit: str) -> Arrow:
    """The first moment of each period. pyreadstat would take every count for days."""
    counts = pc.floor(column.cast(pa.float64())).fill_null(0).to_numpy().astype(np.int64)
    start = np.datetime64("1960", "Y")
    if unit in _STATA_MONTHS:
        stamps = start + (_STATA_MONTHS[unit] * counts).astype("timedelta64[M]")
    elif unit == "w":  # each year has 52, the first of them from 1 January
        stamps = start + counts // 52 + (7 * (counts % 52)).astype("timedelta64[D]")
    else:
        stamps = start + counts.astype("timedelta64[D]" if unit == "d" else "timedelta64[ms]")
    return pa.array(stamps.astype("datetime64[us]"), mask=np.asarray(column.is_null()))


def _by_number(name: str, about: Any) -> dict[float | str, str]:
    """A column's labels, with a missing value's letter as its number."""
    labels = about.variable_value_labels[name]
    if about.readstat_variable_types[name] == "string":
        return dict(labels)
    return {float(_LETTER_CODES.get(str(code).upper(), code)): labels[code] for code in labels}


def _is_missing(code: float | str, declared: list[float]) -> bool:
    return code in declared or code in _LETTER_CODES.values()


def _is_ordered(name: str, labels: Mapping[float | str, str], about: Any, suffix: str) -> bool:
    if suffix == ".dta":
        own_set = about.variable_to_label.get(name) == name
        return value_labels.are_a_scale(labels, own_set=own_set)
    return bool(about.variable_measure.get(name) == "ordinal")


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
