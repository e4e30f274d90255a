"""Writing rows out a batch at a time, as CSV or Parquet. The file appears whole or not at all."""

import codecs
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.atomic import replacing
from scoredesk.io.new_rows.batches import Batches
from scoredesk.io.tables import zones
from scoredesk.io.tables.cells import Arrow
from scoredesk.io.tables.suffixes import TEXT_SUFFIXES
from scoredesk.project.read_options import ReadOptions

# Leading zeros mark a code, and a float would round more than 15 digits before the point.
_PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?$"
_FORMULA = r"^([=@].|[-+](\pL|.*[(|!]))"


def is_parquet(path: Path) -> bool:
    """Whether a path asks for Parquet rather than text. Any other format is refused."""
    suffix = path.suffix.lower()
    if suffix not in (*TEXT_SUFFIXES, ".parquet"):
        raise ScoreDeskError(
            f"The output must end in .csv, .tsv or .parquet, unlike {path.name!r}."
        )
    return suffix == ".parquet"


def write_parquet(path: Path, schema: Any, parts: Iterable[list[Arrow]]) -> None:
    with (
        replacing(path) as draft,
        draft.open("wb") as file,
        pyarrow.parquet.ParquetWriter(file, schema) as writer,
    ):
        for columns in parts:
            writer.write_table(pa.table(list(map(_as, columns, schema.types)), schema=schema))


def plain_types(batches: Batches) -> list[Any]:
    """For each column of a text file, the type that holds all its cells without loss."""
    types = [pa.int64()] * len(batches.headers)
    for columns, _ in batches.parts:
        for at, column in enumerate(columns):
            if types[at] != pa.string():
                cells = _as(column, None).drop_null()
                if not pc.all(pc.match_substring_regex(cells, _PLAIN_NUMBER), min_count=0).as_py():
                    types[at] = pa.string()
                elif pc.any(pc.match_substring_regex(cells, "[.eE]")).as_py():
                    types[at] = pa.float64()
    return types


def _as(column: Arrow, kind: Any) -> Arrow:
    if column.type == kind or column.type != pa.string():
        return column.cast(kind)
    return pc.if_else(pc.equal(column, ""), None, column).cast(kind or pa.string())


def write_text(
    path: Path,
    headers: list[str],
    parts: Iterable[list[Arrow]],
    like: ReadOptions,
    decimal: Callable[[], str | None],
) -> None:
    """UTF-8, with the separator of the file that was read. `decimal()` gives its decimal mark."""
    separator = "\t" if path.suffix.lower() == ".tsv" else like.separator or ","
    if path.suffix.lower() == ".csv" and separator in "\t ":
        separator = ","
    from_sheet = like.separator is None and like.header_row is not None

    def lines(columns: list[Arrow], decimal: str | None) -> Any:
        cells = [_text(column, decimal) for column in columns]
        return _lines(list(map(_no_formulas, cells)) if from_sheet else cells, separator)

    with replacing(path) as draft, draft.open("wb") as file:
        # Excel takes text without this mark to be in the local code page.
        if from_sheet or codecs.lookup(like.encoding or "utf-8").name != "utf-8":
            file.write(codecs.BOM_UTF8)
        file.write(lines([pa.array([header]) for header in headers], None))
        for columns in parts:
            file.write(lines(columns, decimal()))


def _no_formulas(text: Arrow) -> Arrow:
    """What was text in a sheet must not run when Excel opens the CSV."""
    return pc.replace_substring_regex(text, _FORMULA, r"'\0")


def _lines(columns: list[Arrow], separator: str) -> Any:
    """pyarrow's own writer would put quotes around every text cell, numbers read as text too."""
    cells = [_quoted(column, separator) for column in columns]
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*cells, separator), "", "\n")
    whole = pa.ListArray.from_arrays([0, len(lines)], lines)
    return pc.binary_join(whole, "")[0].as_buffer()


def _text(column: Arrow, decimal: str | None) -> Arrow:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_timestamp(column.type):
        # As 2024-01-31 09:30:00, without a tail of zeros.
        return pc.replace_substring_regex(zones.written(column), r"\.0+($|Z|[-+])", r"\1")
    if pa.types.is_floating(column.type):
        text = pc.if_else(pc.is_nan(column), None, column).cast(pa.string())
        if column.type == pa.float64() and (pc.max(pc.abs(column)).as_py() or 0) >= 1e10:
            # A sheet holds an account number as a float, which pyarrow would write as 1.2e+10.
            whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
            digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string())
            text = pc.coalesce(digits, text)
        return pc.replace_substring(text, ".", ",") if decimal == "," else text
    with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return column.cast(pa.string())
    return pa.array(
        [None if cell is None else str(cell) for cell in column.to_pylist()], pa.string()
    )


def _quoted(text: Arrow, separator: str) -> Arrow:
    text = text.fill_null("")
    content = (text.buffers()[2] or pa.py_buffer(b"")).to_pybytes()
    if not any(letter.encode() in content for letter in f'"\r\n{separator}'):
        return text
    needed = pc.match_substring_regex(text, f'["\\r\\n\\x{ord(separator):02x}]')
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(needed, quoted, text)
