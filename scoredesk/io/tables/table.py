"""From a file's cells to a clean table."""

import os
import warnings
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scoredesk.core.arrays import Floats
from scoredesk.core.column_names import header_name
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.values import level_name
from scoredesk.io.tables import value_labels
from scoredesk.io.tables.cells import Arrow, Cells, Watch, unwatched, within
from scoredesk.io.tables.columns import read_column
from scoredesk.io.tables.formats import naming_faults, read_cells
from scoredesk.io.tables.levels import read_as_written
from scoredesk.io.tables.own_copy import ordered, own_frame, with_words
from scoredesk.io.tables.reading import Reading
from scoredesk.io.tables.totals import check_no_totals
from scoredesk.project.input_schema import ColumnSchema, with_decimals
from scoredesk.project.read_options import TYPE_OPTIONS, Misread, ReadOptions

_WORK_IT_OUT = ReadOptions()
_NO_HEADER = "There is no header, so the columns are numbered."


@dataclass(frozen=True, eq=False)
class DataTable:
    """A data file, and what was understood in reading it."""

    frame: pd.DataFrame
    # As resolved: reading the file with them again gives the same frame.
    options: ReadOptions
    notices: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    # By column: the special codes and the descriptions that the file itself declares.
    special: Mapping[str, tuple[float | str, ...]] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    sheet_in_doubt: bool = False
    # Empty for a project's own copy of its rows, which does not show how they were first written.
    schema: Mapping[str, ColumnSchema] = field(default_factory=dict)


def read_table(path: str | os.PathLike[str], **overrides: Any) -> pd.DataFrame:
    """Read a data file, however it was saved, into a clean table.

    Parameters
    ----------
    path : str or path-like
        A local CSV or TSV, Excel or OpenDocument, Parquet, Feather, SAS, SPSS, Stata or ARFF
        file, which may be zipped or gzipped; or a folder of Parquet parts.
    **overrides
        Any of the following. Each is otherwise worked out from the file.

        sheet : str
            The sheet of a workbook, or the file in a zip archive.
        encoding : str
            The text encoding, such as ``"gbk"``.
        separator : str
            The character between columns.
        decimal : {".", ","}
            The decimal mark, for columns whose own values leave it open.
        header_row : int
            The row with the column names, counted from 1; 0 if there is none.
        day_first : bool
            The order in ``01/02/2024``, for columns whose own values leave it open.
        value_labels : bool
            Whether SPSS and Stata labels replace their codes.
        text_columns : sequence of str
            Columns to keep as text, exactly as written.
        number_columns, date_columns : sequence of str
            Columns to read as numbers, or as dates; any other cell in them is a blank.

    Returns
    -------
    DataFrame of shape (n_rows, n_columns)
        With a RangeIndex and unique names. A column is int64, float64, bool, str or datetime64.
        ``83.7%`` is 0.837, and codes such as ``007`` stay text. Numbers with frequent words among
        them, such as ``No hit``, are a column of objects. Levels whose order the file declares
        are an ordered Categorical.

    Raises
    ------
    AmbiguousFile
        If nothing in the file settles a value such as ``1,250``. Its ``option`` names the
        keyword to give.
    ScoreDeskError
        If the file is missing, empty, damaged or too large.

    Warns
    -----
    UserWarning
        For each repair, such as a title skipped or a stray word among numbers read as blank.

    Examples
    --------
    >>> import scoredesk as sd
    >>> loans = sd.read_table("loans.xlsx", sheet="2024", text_columns=["branch"])  # doctest: +SKIP
    """
    table = load_table(path, ReadOptions.given(overrides))
    for notice in table.notices:
        warnings.warn(notice, stacklevel=2)
    return table.frame


def load_table(
    origin: str | os.PathLike[str] | bytes,
    options: ReadOptions = _WORK_IT_OUT,
    watch: Watch = unwatched,
) -> DataTable:
    """As `read_table`, with the choices made and the repairs. Bytes are text that was pasted."""
    pasted = isinstance(origin, bytes)
    with naming_faults("the pasted text" if pasted else os.fspath(origin)):
        source = origin if isinstance(origin, bytes) else Path(origin).expanduser()
        table = table_of(read_cells(source, options, within(watch, 0, 0.7)), within(watch, 0.7, 1))
    if options.header_row is None and table.options.header_row == 0:
        return replace(table, notices=(_NO_HEADER, *table.notices))
    return table


def table_of(cells: Cells, watch: Watch) -> DataTable:
    """Uses up `cells`: each column is let go once it is read, which halves the peak memory."""
    if not cells.columns or not len(cells.columns[0]):
        raise ScoreDeskError("It has no rows of data.")
    if cells.clean:
        return DataTable(own_frame(cells), cells.options)
    names, notices = unique_names(cells.headers)
    for option in TYPE_OPTIONS:
        if unknown := set(getattr(cells.options, option)).difference(names):
            raise Misread(str(not_found("column", min(unknown), names)), option)

    def read(at: int, options: ReadOptions = cells.options) -> Reading:
        reading = _read(cells, at, names[at], options)
        if reading.doubt is None:
            cells.columns[at] = None
        return reading

    readings = []
    pool = ThreadPoolExecutor(pa.cpu_count(), "scoredesk reading")
    try:
        for reading in pool.map(read, range(len(names))):
            readings.append(reading)
            watch(len(readings) / len(names))
    finally:
        pool.shutdown(cancel_futures=True)
    options = _settled(cells, readings)
    readings = [read(at, options) if one.doubt else one for at, one in enumerate(readings)]
    columns = {name: reading.values for name, reading in zip(names, readings, strict=True)}
    notices += tuple(notice for reading in readings for notice in reading.notices)
    frame = pd.DataFrame(columns, copy=False)
    if options.header_row is not None and not options.version_1:  # a grid made for people
        check_no_totals(frame)
    schema = {
        name: _schema(reading, cells, name, header, options)
        for name, header, reading in zip(names, cells.headers, readings, strict=True)
    }
    declared = cells.special, cells.descriptions, cells.sheet_in_doubt
    return DataTable(frame, options, cells.notices + notices, cells.sheets, *declared, schema)


def _read(cells: Cells, at: int, name: str, options: ReadOptions) -> Reading:
    """One column, with its values as pandas holds them."""
    column, order = cells.columns[at], cells.orders.get(cells.headers[at])
    told = any(name in getattr(options, option) for option in TYPE_OPTIONS)
    if order is not None and not told and not options.version_1:
        return replace(read_as_written(column), values=ordered(column, order))
    reading = read_column(name, column, options)
    if column.type == pa.float64():  # perhaps parsed from text, as the file was read
        seen = cells.decimal_seen
        reading = replace(reading, decimal=seen, three_decimals=seen is not None)
    if reading.schema.numbers and not options.version_1:
        numbers = reading.values.to_numpy(zero_copy_only=False)
        schema = with_decimals(reading.schema, numbers, three_written=reading.three_decimals)
        reading = replace(reading, schema=schema)
    if reading.words is not None:
        return replace(reading, values=with_words(reading.values, reading.words), words=None)
    return replace(reading, values=_for_pandas(reading.values))


def _schema(
    reading: Reading, cells: Cells, name: str, header: str, options: ReadOptions
) -> ColumnSchema:
    labels = cells.labels.get(header, {})
    shown = header in cells.labelled
    written = header.replace("\ufeff", "")
    return replace(
        reading.schema,
        decimal=reading.decimal or options.decimal or ".",
        labels={level_name(code): label for code, label in labels.items() if shown},
        label_codes={} if shown or not reading.schema.numbers else value_labels.codes(labels),
        header=written if written != name and header_name(written) == name else "",
    )


def _for_pandas(values: Arrow) -> Any:
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        return pd.array(values, dtype="str")
    array = values.to_numpy(zero_copy_only=False)
    # Whole numbers are int64 in every format, though Excel and SAS know only floats.
    if array.dtype.kind == "f" and all(map(_whole, (array[:100], array))):
        return array.astype(np.int64)
    return array if array.flags.writeable else array.copy()


def _whole(values: Floats) -> bool:
    return bool(((np.abs(values) < 2**53) & (np.trunc(values) == values)).all())


def unique_names(headers: list[str]) -> tuple[list[str], tuple[str, ...]]:
    written = [header_name(header) for header in headers]
    taken, seen = set(written), Counter[str]()
    names, made_up = [], []
    for place, header in enumerate(written, 1):
        name = stem = header or f"Column {place}"
        seen[stem] += 1
        if not header or seen[stem] > 1:
            while name in taken:
                seen[stem] = max(seen[stem] + (name != stem), 2)
                name = f"{stem} ({seen[stem]})"
            taken.add(name)
            made_up.append(name)
        names.append(name)
    notice = f"Named blank or repeated headers {listed(made_up, 3)}."
    return names, (notice,) if made_up and any(written) else ()


def _settled(cells: Cells, readings: list[Reading]) -> ReadOptions:
    """The options, with what one column leaves open decided by the others or by the separator."""
    options = cells.options
    shown = {pair for reading in readings for pair in reading.shows}
    if cells.decimal_seen:
        shown.add(("decimal", cells.decimal_seen))
    for option in ("decimal", "day_first"):
        if getattr(options, option) is not None:
            continue
        answers: list[Any] = [value for key, value in shown if key == option]
        doubts = [one for one in readings if one.doubt and one.doubt.option == option]
        if doubts and option == "decimal" and len(answers) != 1:
            answers = _implied_decimal(options.separator, doubts)
        if len(answers) == 1:
            options = replace(options, **{option: answers[0]})
        elif doubts and doubts[0].doubt:
            raise doubts[0].doubt
    return options


def _implied_decimal(separator: str | None, doubts: list[Reading]) -> list[str]:
    if separator == ",":
        return ["."]
    answers = {reading.leaning for reading in doubts if reading.leaning}
    # Semicolons are there to free the comma for decimals, but say less about `1.250`.
    if separator == ";" and all("," in reading.doubtful_cell for reading in doubts):
        answers.add(",")
    return list(answers)
