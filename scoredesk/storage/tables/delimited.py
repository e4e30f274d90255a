"""CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import pyarrow as pa
import pyarrow.csv

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.read_options import ReadOptions
from scoredesk.storage.tables import blanks, layout, numbers
from scoredesk.storage.tables.cells import Arrow, Cells, Opener, counted, header_name

# A tie goes to the first: commas also turn up inside numbers and names.
_SEPARATORS = "\t;|,"
_BLOCK = 1 << 17

csv.field_size_limit(2**31 - 1)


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


def read_delimited(source: Opener, options: ReadOptions) -> Cells:
    encoding = find_encoding(source, options)
    with decoding(encoding):
        if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
            source = _as_utf8(source, encoding)
        return _read_utf8(source, read_head(source, replace(options, encoding=encoding)))


def find_encoding(source: Opener, options: ReadOptions) -> str:
    encoding = options.encoding or _encoding(source)
    try:
        "".encode(encoding)  # also refuses codecs that are not for text
    except LookupError:
        raise ScoreDeskError(f"There is no encoding {encoding!r}.") from None
    return encoding


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise ScoreDeskError(f"It is not all {encoding} text: set --encoding.") from error


def _encoding(source: Opener) -> str:
    import chardet

    found = chardet.detect(
        _telling_bytes(source),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        compat_names=False,
        prefer_superset=True,
    )
    if found["encoding"] is None:
        raise ScoreDeskError("It is not a table in a format that ScoreDesk reads.")
    return found["encoding"]


def _telling_bytes(source: Opener) -> bytes:
    """The first cells beyond ASCII. They may come late, and among numbers chardet misses them."""
    with io.BufferedReader(source()) as file:
        # Whole lines, so that no character is cut in two.
        while block := file.read(_BLOCK) + file.readline():
            if b"\0" in block:
                return block  # UTF-16 or binary, which cannot be split by the byte
            if not block.isascii():
                cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", block))
                return b"".join(cell + b" " for cell in cells if not cell.isascii())
    return b""  # which chardet calls UTF-8


def open_text(source: Opener, encoding: str = "utf-8-sig") -> io.TextIOWrapper:
    return io.TextIOWrapper(source(), encoding, newline="")


def _as_utf8(source: Opener, encoding: str) -> Opener:
    converted = bytearray()
    with open_text(source, encoding) as text:
        while block := text.read(_BLOCK):
            converted += block.encode()
    return partial(pa.BufferReader, converted)


def read_head(source: Opener, options: ReadOptions) -> Head:
    with open_text(source) as text:
        lines = list(islice(text, layout.HEAD_ROWS + (options.header_row or 0)))
    if re.match(r"\s*(<[!?]|<html|<table|%PDF|\{\s*\"|\[\s*\{)", "".join(lines[:3]), re.IGNORECASE):
        raise ScoreDeskError("It holds HTML, XML, JSON or PDF: save the table as CSV or xlsx.")
    separator = options.separator or _separator(lines)
    reader = _rows(lines, separator)
    head, line_ends = [], [0]
    for row in reader:
        head.append(row)
        line_ends.append(reader.line_num)
    header_row = layout.find_header(head, options.header_row)
    options = replace(options, separator=separator, header_row=header_row)
    headers = head[header_row - 1] if header_row else [""] * max(map(len, head))
    block_size = min(max(1 << 21, 500 * max(map(len, lines))), 1 << 29)
    return Head(head, headers, line_ends[header_row], separator, options, block_size)


def _read_utf8(source: Opener, head: Head) -> Cells:
    options, skip = head.options, head.skip
    parse = partial(parse_columns, head=head)
    mark, fractions = _fractions(
        head.headers, head.rows[options.header_row :], options.text_columns
    )
    notices: tuple[str, ...] = ()
    # The quickest way first: fractions parsed on the fly, then all as text, then row by row.
    columns = parse(source, skip, fractions=fractions, mark=mark) if mark else None
    if columns is None:
        mark, columns = None, parse(source, skip)
    if columns is None or any(map(has_loose_quotes, columns)):
        even, notices = _rewritten(source, head)
        mark, columns = None, parse(even, 0, multiline=True)
    if columns is None:
        raise ScoreDeskError("It has no rows of data, or a row too long to read.")
    cells = layout.tidy(head.rows, columns, options)
    return replace(cells, notices=cells.notices + notices, decimal_seen=mark)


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


def parse_columns(
    source: Opener,
    skip: int,
    *,
    head: Head,
    fractions: list[int] | None = None,
    mark: str | None = None,
    multiline: bool = False,
) -> list[Arrow] | None:
    """The columns, or None if a row does not fit. Whole numbers stay text: they may be codes."""
    types = {str(at): pa.string() for at in range(len(head.headers))}
    types |= {str(at): pa.float64() for at in fractions or ()}
    with suppress(pa.ArrowInvalid):
        table = pa.csv.read_csv(
            source(),
            pa.csv.ReadOptions(
                column_names=list(types), skip_rows=skip, block_size=head.block_size
            ),
            pa.csv.ParseOptions(delimiter=head.separator, newlines_in_values=multiline),
            pa.csv.ConvertOptions(
                column_types=types, null_values=blanks.SPELLINGS, decimal_point=mark or "."
            ),
        )
        return list(table.columns)
    return None


def has_loose_quotes(column: Arrow) -> bool:
    """A line break may be a stray quote that swallowed rows; pyarrow misses one after a space."""
    if column.type != pa.string():
        return False
    texts = (chunk.buffers()[2].to_pybytes() for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text or b' "' in text for text in texts)


def even_rows(source: Opener, head: Head, skip: int, short: list[int]) -> Iterator[list[str]]:
    """The rows after `skip` lines, at the header's width. `short` gets the lines that were not."""
    width, separator = len(head.headers), head.separator
    for line, row in _checked_rows(source, separator, skip):
        if any(cell.strip() for cell in row[width:]):
            raise ScoreDeskError(
                f"Line {line:,} has {len(row):,} values, but the header has {width:,}. "
                f"Put quotes around values that contain {separator!r}, or set --header-row."
            )
        if len(row) < width:
            short.append(line)
        yield row[:width] + [""] * (width - len(row))


def _rewritten(source: Opener, head: Head) -> tuple[Opener, tuple[str, ...]]:
    """The rows written again at the header's width, with a notice of those that were short."""
    even = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    short: list[int] = []
    csv.writer(even, delimiter=head.separator).writerows(even_rows(source, head, head.skip, short))
    notices: tuple[str, ...] = ()
    if short:
        rows = counted(len(short), "row")
        notices = (f"Filled {rows} with blanks for lack of values, first on line {short[0]:,}.",)
    return partial(pa.BufferReader, even.detach().getvalue()), notices


def _checked_rows(source: Opener, separator: str, skip: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. A row of several lines must be properly quoted."""
    held: list[str] = []

    def lines() -> Iterator[str]:
        with open_text(source) as text:
            for line in islice(text, skip, None):
                held.append(line)
                yield line

    number = skip + 1
    for row in _rows(lines(), separator):
        if len(held) > 1:
            try:
                next(_rows(held, separator, strict=True))
            except csv.Error as error:
                raise ScoreDeskError(f"A quote on line {number:,} is never closed.") from error
        if f"{separator} " in "".join(held):
            # Spaces are skipped only for the sake of quotes; otherwise they are part of a cell.
            spaced = next(csv.reader(held, delimiter=separator))
            row = spaced if [c.lstrip() for c in spaced] == [c.lstrip() for c in row] else row
        if len(row) > 1 or "".join(row).strip():
            yield number, row
        number += len(held)
        held.clear()
