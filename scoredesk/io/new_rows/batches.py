"""A data file's cells a batch at a time, untouched: text stays text, and no row is dropped.

CSV and Parquet are streamed. The other formats cannot be, so they are read whole.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.tables import archives, arff, columnar, delimited, encodings, formats
from scoredesk.io.tables.cells import Arrow, Labels, Opener, opener
from scoredesk.io.tables.suffixes import is_text_file
from scoredesk.io.tables.table import unique_names
from scoredesk.project.read_options import ReadOptions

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
    # By header: each code's label in SPSS and Stata.
    labels: Mapping[str, Labels] = field(default_factory=dict)
    # The places of columns of numbers that may come as text, so as to keep every digit.
    numerals: frozenset[int] = frozenset()

    @property
    def names(self) -> list[str]:
        return unique_names(self.headers)[0]


def open_batches(path: Path, options: ReadOptions) -> Batches:
    with formats.naming_faults(path):
        found = _open(path, options)

    def parts() -> Iterator[Batch]:
        with formats.naming_faults(path):
            yield from found.parts

    return replace(found, parts=parts())


def text_files(path: Path) -> list[Path]:
    """The file itself, or those in a folder."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    seen = (one for one in files if one == path or not one.name.startswith((".", "_")))
    return [one for one in seen if one.is_file() and is_text_file(one)]


def _one_after_another(files: list[Path], options: ReadOptions) -> Batches:
    first = _open(files[0], options)

    def parts() -> Iterator[Batch]:
        for at, file in enumerate(files):
            batches = _open(file, replace(first.options, header_row=None)) if at else first
            if set(batches.names) != set(first.names):
                raise ScoreDeskError(f"{file.name} has other columns than {files[0].name}.")
            places = list(map(batches.names.index, first.names))
            for columns, share in batches.parts:
                yield [columns[place] for place in places], (at + share) / len(files)

    return replace(first, parts=parts())


def _open(path: Path, options: ReadOptions) -> Batches:
    if path.is_dir() and (files := text_files(path)):
        return _one_after_another(files, options)
    if path.is_dir():
        return _parquet(columnar.parts_in(path), options)
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(formats.START)
        if start.startswith(b"PAR1"):
            return _parquet([columnar.Part(opener(path))], options)
        other = start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or arff.START.match(start)
        if is_text_file(path) and start and not other:
            return _delimited(path, path.suffix.lower(), options)
    cells = formats.read_cells(path, options)
    rows, step = len(cells.columns[0]), _rows_at_once(len(cells.columns))
    parts = (
        ([column[at : at + step] for column in cells.columns], min((at + step) / rows, 1))
        for at in range(0, rows, step)
    )
    types = [column.type for column in cells.columns]
    return Batches(
        cells.headers, types, cells.options, parts, notices=cells.notices, labels=cells.labels
    )


def _rows_at_once(width: int) -> int:
    return max(_BATCH_CELLS // width, 1000)


def _parquet(files: list[columnar.Part], options: ReadOptions) -> Batches:
    schema, _, tables = columnar.stream_parquet(files, options)
    parts = (([one.combine_chunks() for one in table.columns], share) for table, share in tables)
    return Batches(schema.names, schema.types, options, parts)


def _delimited(path: Path, suffix: str, options: ReadOptions) -> Batches:
    opened = []

    def unpacked() -> Any:
        opened.append(opener(path)())
        return archives.STREAMS[suffix](opened[-1]) if suffix in archives.STREAMS else opened[-1]

    encoding, notices = encodings.find_encoding(unpacked, options)
    size = path.stat().st_size

    def source() -> Any:
        return pa.transcoding_input_stream(unpacked(), encoding, "utf-8")

    with encodings.decoding(encoding):
        head = delimited.read_head(source, replace(options, encoding=encoding))

    def parts() -> Iterator[Batch]:
        with encodings.decoding(encoding):
            for columns in _blocks(source, head):
                yield columns, 1.0 if opened[-1].closed else opened[-1].tell() / size

    types = [pa.string()] * len(head.headers)
    return Batches(head.headers, types, head.options, parts(), untyped=True, notices=notices)


def _blocks(source: Opener, head: delimited.Head) -> Iterator[list[Arrow]]:
    """Whole blocks of lines while they are regular, and row by row from the first that is not."""
    skip, width = head.skip, len(head.headers)
    parser = delimited.Parser(head)
    with encodings.open_text(source) as text:
        list(islice(text, skip))
        while lines := text.readlines(_BLOCK):
            if width == 1:  # where an empty line is a row with a blank
                lines = [line if line.strip() else '""\n' for line in lines]
            table = parser.parse("".join(lines).encode())
            if table is None:
                break
            skip += len(lines)
            yield table.columns
        else:
            return
    short: list[int] = []
    for table, _ in delimited.row_by_row(source, head, skip, short):
        short.clear()  # or it would grow with the file
        yield table.columns
