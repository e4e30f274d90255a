"""CSV and its relatives."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import Any

import pyarrow as pa
import pyarrow.csv

from scoredesk.core.column_names import header_name
from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.tables import blanks, encodings, layout, limits, numbers
from scoredesk.io.tables.cells import (
    Arrow,
    Cells,
    Opener,
    Tables,
    Watch,
    counted,
    text_tables,
)
from scoredesk.io.tables.encodings import open_text
from scoredesk.io.tables.headers import HEAD_ROWS, find_header, headers_at
from scoredesk.project.read_options import Misread, ReadOptions
from scoredesk.runtime.csv_limit import long_csv_cells

# A tie goes to the first: commas also turn up inside numbers and names.
_SEPARATORS = "\t;|,"
_BLOCK = 1 << 17
_PIECE = 1 << 22


@dataclass(frozen=True)
class Head:
    """A file's first rows. The data starts after `skip` lines; `options` are as resolved."""

    rows: list[list[str]]
    headers: list[str]
    skip: int
    separator: str
    options: ReadOptions
    # Each block costs a chunk per column, so a wide file needs large blocks.
    block_size: int


@long_csv_cells()
def read_delimited(source: Opener, options: ReadOptions, watch: Watch) -> Cells:
    encoding, notices = encodings.find_encoding(source, options)
    with encodings.decoding(encoding):
        source = encodings.as_utf8(source, encoding, watch)
        cells = _read_utf8(source, read_head(source, replace(options, encoding=encoding)), watch)
    return replace(cells, notices=notices + cells.notices)


@long_csv_cells()
def read_head(source: Opener, options: ReadOptions) -> Head:
    with open_text(source) as text:
        lines = list(islice(text, HEAD_ROWS + (options.header_row or 0)))
    if re.match(r"\s*(<[!?]|<html|<table|%PDF|\{\s*\"|\[\s*\{)", "".join(lines[:3]), re.IGNORECASE):
        raise ScoreDeskError("It holds HTML, XML, JSON or PDF: save the table as CSV or xlsx.")
    separator = options.separator or _separator(lines)
    reader = _rows(map(str.strip, lines) if separator == " " else lines, separator)
    head, line_ends = [], [0]
    for row in reader:
        head.append(row)
        line_ends.append(reader.line_num)
    header_row = find_header(head, options.header_row)
    options = replace(options, separator=separator, header_row=header_row)
    headers = headers_at(head, header_row, version_1=options.version_1)
    limits.check_size(0, len(headers))
    # A block that fits in the processor's cache is parsed a third quicker than a larger one.
    block_size = min(max(1 << 18, 500 * max(map(len, lines))), 1 << 29)
    return Head(head, headers, line_ends[header_row], separator, options, block_size)


def _read_utf8(source: Opener, head: Head, watch: Watch) -> Cells:
    options = head.options
    _check_likely_size(source, head)
    mark, fractions = _fractions(
        head.headers, head.rows[options.header_row :], options.text_columns
    )
    # The quickest way first: fractions parsed on the fly, then all as text, then row by row.
    columns = _in_pieces(source, head, Parser(head, fractions, mark), watch) if mark else None
    if columns is None:
        mark, columns = None, _in_pieces(source, head, Parser(head), watch)
    short: list[int] = []
    if columns is None:
        columns = limits.gathered(row_by_row(source, head, head.skip, short), watch)
    if not columns or not len(columns[0]):
        raise ScoreDeskError("It has no rows of data.")
    cells = layout.tidy(head.rows, columns, options)
    notices = cells.notices
    if short:
        rows = counted(len(short), "row")
        notices += (f"Filled {rows} with blanks for lack of values, first on line {short[0]:,}.",)
    return replace(cells, notices=notices, decimal_seen=mark)


def _check_likely_size(source: Opener, head: Head) -> None:
    """Refuse at once a file that, by samples from all over it, is well past the limits."""
    with source() as file:
        size, width = file.size(), len(head.headers)
        if size < 16 * _PIECE:
            return
        sample = b"".join(file.read_at(_BLOCK, size * at // 64) for at in range(64))
    rows: float = sample.count(b"\n")
    if width > 1:  # cells may hold line breaks
        rows = min(rows, sample.count(head.separator.encode()) / (width - 1))
    limits.check_size(0.8 * rows * size / len(sample), width)


def _rows(lines: Any, separator: str, *, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(lines: list[str]) -> str:
    """The one that splits the most lines evenly. `csv.Sniffer` is misled by titles and `1,5`."""

    def evenness(separator: str) -> tuple[int, bool]:
        widths = [len(row) for row in _rows(lines, separator) if len(row) > 1]
        if not widths:
            return 0, False
        usual, count = Counter(widths).most_common(1)[0]
        return (len(widths) if separator != "," else count), widths[0] == usual

    best = max(_SEPARATORS, key=evenness)
    filled = [line.strip() for line in lines if line.strip()]
    lone_column = len(filled) > 1 and "," not in filled[0]
    if lone_column and numbers.are_numbers(pa.array(filled[1:])).false_count == 0:
        return "\t"
    # Words have spaces too, so these count only where nothing else splits the lines.
    if 2 * evenness(best)[0] < len(filled):
        widths = Counter(map(len, _rows(filled, " ")))
        usual, count = widths.most_common(1)[0]
        if usual > 1 and count >= (0.8 if usual > 2 else 1) * len(filled):
            return " "
    return best


def _fractions(
    headers: list[str], rows: list[list[str]], text_columns: tuple[str, ...]
) -> tuple[str | None, list[int]]:
    """The decimal mark, and the columns that start with plain fractions written with it."""
    by_mark: dict[str, list[int]] = {}
    first_cells = zip_longest(*rows, fillvalue="")
    for at, (header, cells) in enumerate(zip(headers, first_cells, strict=False)):
        # A blank or repeated header has yet to get the rest of its name.
        as_text = any(name.startswith(header_name(header)) for name in text_columns)
        if not as_text and (mark := numbers.plain_mark(cells)):
            by_mark.setdefault(mark, []).append(at)
    return next(iter(by_mark.items())) if len(by_mark) == 1 else (None, [])


class Parser:
    """Parses whole lines. Whole numbers stay text: they may be codes."""

    def __init__(self, head: Head, fractions: Sequence[int] = (), mark: str | None = None) -> None:
        types = {str(at): pa.string() for at in range(len(head.headers))}
        types |= {str(at): pa.float64() for at in fractions}
        self._options = (
            pa.csv.ReadOptions(
                column_names=list(types), block_size=head.block_size, use_threads=False
            ),
            pa.csv.ParseOptions(delimiter=head.separator),
            pa.csv.ConvertOptions(
                column_types=types, null_values=blanks.SPELLINGS, decimal_point=mark or "."
            ),
        )

    def parse(self, lines: bytes) -> pa.Table | None:
        """None if a row does not fit, or its quotes need a closer look."""
        try:
            table = pa.csv.read_csv(pa.BufferReader(lines), *self._options).combine_chunks()
        except pa.ArrowInvalid:
            return None
        return None if b'"' in lines and any(map(_has_loose_quotes, table.columns)) else table


def _has_loose_quotes(column: Arrow) -> bool:
    """A line break may be a stray quote that swallowed rows; pyarrow misses one after a space."""
    if column.type != pa.string():
        return False
    texts = (chunk.buffers()[2].to_pybytes() for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text or b' "' in text for text in texts)


class _Irregular(Exception):
    """A piece of the file that the parser gave up on."""


def _in_pieces(source: Opener, head: Head, parser: Parser, watch: Watch) -> list[Arrow] | None:
    """The columns, parsed on all cores with only a few pieces of the text in memory at once.

    pyarrow's own threads take a fifth longer, and its streaming reader uses one core.
    """
    cores = pa.cpu_count()

    def parts() -> Iterator[tuple[pa.Table, float]]:
        pieces = _pieces(source, head)
        waiting = deque[tuple[Future[pa.Table | None], float]]()
        while True:
            for lines, share in islice(pieces, cores + 1 - len(waiting)):
                waiting.append((pool.submit(parser.parse, lines), share))
            if not waiting:
                return
            job, share = waiting.popleft()
            if (table := job.result()) is None:
                raise _Irregular
            yield table, share

    with ThreadPoolExecutor(cores, "scoredesk reading") as pool, suppress(_Irregular):
        return limits.gathered(parts(), watch)
    return None


def _pieces(source: Opener, head: Head) -> Iterator[tuple[bytes, float]]:
    """Whole lines from under the header, with the share of the file that they reach."""
    with open_text(source, "utf-8") as text:
        start = sum(len(line.encode()) for line in islice(text, head.skip))
    length = max(_PIECE, head.block_size)
    with source() as file:
        size = file.size()
        while start < size:
            end = start + length
            while end < size:
                ahead = file.read_at(_BLOCK, end)
                if line_end := re.search(rb"[\r\n]+", ahead):
                    end += line_end.end()
                    break
                end += _BLOCK
            end = min(end, size)
            yield file.read_at(end - start, start), end / size
            start = end


def row_by_row(source: Opener, head: Head, skip: int, short: list[int]) -> Tables:
    """The rows after `skip` lines, at the header's width. `short` gets the lines that were not."""
    file = source()
    return text_tables(_even_rows(file, head, skip, short), len(head.headers), file)


def _even_rows(file: Any, head: Head, skip: int, short: list[int]) -> Iterator[list[str]]:
    width, separator = len(head.headers), head.separator
    for line, row in _checked_rows(file, separator, skip, width):
        if any(cell.strip() for cell in row[width:]):
            raise Misread(
                f"Line {line:,} has {len(row):,} values, but the header has {width:,}. "
                f"Put quotes around values that contain {separator!r}, or choose another header.",
                "header_row",
            )
        if len(row) < width and separator == " " and len(row) > 1:
            raise Misread(
                f"Line {line:,} has {len(row):,} values, but the header has {width:,}, and spaces "
                "do not show which are missing. Write NA for each, or save it with commas.",
                "separator",
            )
        if len(row) < width:
            short.append(line)
        yield row[:width] + [""] * (width - len(row))


def _checked_rows(
    file: Any, separator: str, skip: int, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. A row of several lines must be properly quoted."""
    held: list[str] = []

    def lines() -> Iterator[str]:
        with open_text(lambda: file) as text:
            for line in islice(text, skip, None):
                held.append(line)
                yield line

    number = skip + 1
    with long_csv_cells():
        for row in _rows(lines(), separator):
            if len(held) > 1:
                try:
                    next(_rows(held, separator, strict=True))
                except csv.Error as error:
                    raise ScoreDeskError(f"A quote on line {number:,} is never closed.") from error
            if separator == " ":
                # Two spaces are a blank if the row then fits; otherwise they only line up columns.
                exact = next(csv.reader(held, delimiter=separator))
                row = exact if len(exact) == width else next(_rows(["".join(held).strip()], " "))
            elif f"{separator} " in "".join(held):
                # Spaces are skipped only for the sake of quotes; otherwise they are part of a cell.
                spaced = next(csv.reader(held, delimiter=separator))
                row = spaced if [c.lstrip() for c in spaced] == [c.lstrip() for c in row] else row
            if len(row) > 1 or "".join(row).strip():
                yield number, row
            number += len(held)
            held.clear()
