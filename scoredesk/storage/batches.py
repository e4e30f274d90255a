"""A data file's cells a batch at a time, untouched: text stays text, and no row is dropped.

CSV and Parquet are streamed. The other formats cannot be, so they are read whole.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.read_options import AmbiguousFile, ReadOptions
from scoredesk.storage.tables import archives, delimited, formats, layout
from scoredesk.storage.tables.cells import Arrow, Opener
from scoredesk.storage.tables.table import _unique_names

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")

_BLOCK = 1 << 23
_BATCH_CELLS = 1 << 20

# Some rows' columns, and the share of the file that has been read with them.
Batch: TypeAlias = tuple[list[Arrow], float]


@dataclass(frozen=True)
class Batches:
    """`headers` are as written, and `names` as the table reader would make them."""

    headers: list[str]
    types: list[Any]
    options: ReadOptions
    parts: Iterator[Batch]
    # Whether the cells are a text file's, which gives them no types.
    untyped: bool = False
    notices: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return _unique_names(self.headers)[0]


def open_batches(path: Path, options: ReadOptions) -> Batches:
    with _blaming(path):
        found = _open(path, options)

    def parts() -> Iterator[Batch]:
        with _blaming(path):
            yield from found.parts

    return replace(found, parts=parts())


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except AmbiguousFile:
        raise
    except (UnicodeError, LookupError) as error:
        raise ScoreDeskError(f"Cannot read {path}: set --encoding ({error}).") from error
    except (ScoreDeskError, *formats._DAMAGE, *formats._ARCHIVE_DAMAGE) as error:
        raise ScoreDeskError(f"Cannot read {path}: {error}") from error


def _open(path: Path, options: ReadOptions) -> Batches:
    *_, inner, suffix = ["", "", *map(str.lower, path.suffixes)]
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(4)
        if start == b"PAR1":
            return _parquet(path, options)
        text = (inner if suffix in archives.STREAMS else suffix) in TEXT_SUFFIXES
        if text and start not in (b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return _delimited(path, suffix, options)
    cells = formats.read_cells(path, options)
    rows, step = len(cells.columns[0]), _rows_at_once(len(cells.columns))
    parts = (
        ([column[at : at + step] for column in cells.columns], min((at + step) / rows, 1))
        for at in range(0, rows, step)
    )
    types = [column.type for column in cells.columns]
    return Batches(cells.headers, types, cells.options, parts, notices=cells.notices)


def _rows_at_once(width: int) -> int:
    return max(_BATCH_CELLS // width, 1000)


def _parquet(path: Path, options: ReadOptions) -> Batches:
    schema = pyarrow.parquet.read_schema(path)

    def parts() -> Iterator[Batch]:
        done = 0
        # With a buffer, even one huge row group is read piece by piece.
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
            for batch in file.iter_batches(_rows_at_once(len(schema))):
                done += len(batch)
                yield batch.columns, done / file.metadata.num_rows

    return Batches(schema.names, schema.types, options, parts())


def _delimited(path: Path, suffix: str, options: ReadOptions) -> Batches:
    opened = []

    def unpacked() -> Any:
        opened.append(pa.OSFile(str(path)))
        return archives.STREAMS[suffix](opened[-1]) if suffix in archives.STREAMS else opened[-1]

    encoding = options.encoding or delimited._encoding(unpacked)

    def source() -> Any:
        return pa.transcoding_input_stream(unpacked(), encoding, "utf-8")

    with delimited._text(source) as text:
        lines = list(islice(text, layout.HEAD_ROWS + (options.header_row or 0)))
    separator = options.separator or delimited._separator(lines)
    reader = delimited._rows(lines, separator)
    head, line_ends = [], [0]
    for row in reader:
        head.append(row)
        line_ends.append(reader.line_num)
    header_row = layout.find_header(head, options.header_row)
    headers = head[header_row - 1] if header_row else [""] * max(map(len, head))
    size = path.stat().st_size
    parts = (
        (columns, opened[-1].tell() / size if not opened[-1].closed else 1.0)
        for columns in _blocks(source, separator, line_ends[header_row], len(headers))
    )
    options = replace(options, encoding=encoding, separator=separator, header_row=header_row)
    return Batches(headers, [pa.string()] * len(headers), options, parts, untyped=True)


def _blocks(source: Opener, separator: str, skip: int, width: int) -> Iterator[list[Arrow]]:
    """Whole blocks of lines while they are regular, and row by row from the first that is not."""
    with delimited._text(source) as text:
        list(islice(text, skip))
        while lines := text.readlines(_BLOCK):
            # In a file of one column, an empty line is a row with a blank.
            block = "".join(
                lines
                if width > 1
                else (one.rstrip("\r\n") + "\n" if one.strip() else '""\n' for one in lines)
            )
            columns = delimited._parse(
                lambda: io.BytesIO(block.encode()),  # noqa: B023
                0,
                separator=separator,
                width=width,
                block_size=1 << 21,
            )
            if columns is None or any(map(delimited._has_loose_quotes, columns)):
                break
            skip += len(lines)
            yield columns
        else:
            return
    rows = delimited._checked_rows(source, separator, skip)
    while batch := list(islice(rows, _rows_at_once(width) // 4)):
        for line, row in batch:
            if any(cell.strip() for cell in row[width:]):
                raise ScoreDeskError(
                    f"Line {line:,} has {len(row):,} values, but the header has {width:,}."
                )
        even = (row[:width] + [""] * (width - len(row)) for _, row in batch)
        yield [pa.array(column, pa.string()) for column in zip(*even, strict=True)]
