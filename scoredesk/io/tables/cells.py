"""What a format's reader hands over: the cells as the file holds them."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from scoredesk.project.read_options import ReadOptions

Arrow: TypeAlias = Any
"""A pyarrow array, chunked or not; pyarrow has no type hints."""

Labels: TypeAlias = Mapping[float | str, str]
"""An SPSS or Stata file's labels for the codes in one column."""

Opener: TypeAlias = Callable[[], Any]
"""Opens a file's bytes afresh, as a pyarrow file."""

Tables: TypeAlias = Iterator[tuple[Any, float]]
"""Pyarrow tables of some rows at a time, each with the share of all rows that it reaches."""

Watch: TypeAlias = Callable[[float], None]
"""Is told the share of the work that is done. It stops the work by raising."""


def opener(path: Path) -> Opener:
    # As bytes, since pyarrow takes a name for UTF-8, which on Linux it need not be.
    return lambda: pa.OSFile(os.fsencode(path))


def unwatched(share: float) -> None:
    """For callers that show no progress."""


def within(watch: Watch, start: float, end: float) -> Watch:
    """The watch for a step that takes the work from `start` to `end`."""
    return lambda share: watch(start + share * (end - start))


@dataclass(frozen=True)
class Cells:
    """Columns under the file's own headers, which may be blank or repeated."""

    headers: list[str]
    columns: list[Arrow]
    options: ReadOptions
    notices: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    special: Mapping[str, tuple[float | str, ...]] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    # The decimal mark of the columns that were parsed as they were read.
    decimal_seen: str | None = None
    # Whether another sheet might as well have been meant.
    sheet_in_doubt: bool = False
    # Whether the cells are a project's own table, which must not be cleaned a second time.
    clean: bool = False
    # By header: the levels of each column that the file declares to be ordered, lowest first.
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # By header: each code's label in SPSS and Stata, and the columns that hold those labels
    # in place of the codes.
    labels: Mapping[str, Labels] = field(default_factory=dict)
    labelled: frozenset[str] = frozenset()


def text_tables(rows: Iterator[list[str]], width: int, file: Any) -> Tables:
    """Rows of text that are being read from `file`, a batch at a time."""
    size = file.size() if file.seekable() else 0
    while batch := list(islice(rows, max((1 << 17) // width, 100))):
        columns = [pa.array(column, pa.string()) for column in zip(*batch, strict=True)]
        share = file.tell() / size if size and not file.closed else 1.0
        yield pa.table(columns, list(map(str, range(width)))), share


def encoded(cells: Arrow) -> Arrow:
    """One array of the distinct cells, its `dictionary`, and each row's place, its `indices`."""
    found = cells.dictionary_encode()
    return found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found


def decoded(cells: Arrow) -> Arrow:
    """A dictionary's values, row by row; any other column as it is."""
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
