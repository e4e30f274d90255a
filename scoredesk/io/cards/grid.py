"""A file's cells as rows of text, with none skipped, so that a message can name the row."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.tables import archives, encodings
from scoredesk.io.tables.cells import opener, unwatched
from scoredesk.io.tables.delimited import read_head
from scoredesk.io.tables.workbooks import sheets_as_text
from scoredesk.project.read_options import ReadOptions
from scoredesk.runtime.csv_limit import long_csv_cells

_MOST_CELLS = 500_000


@dataclass(frozen=True)
class Grid:
    """A sheet, which has a `name`; or delimited text, which has a `separator`."""

    rows: list[list[str]]
    name: str = ""
    separator: str = ""
    notices: tuple[str, ...] = ()


def is_workbook(path: Path, start: bytes) -> bool:
    zipped = start.startswith(b"PK\x03\x04")
    return start.startswith(b"\xd0\xcf\x11\xe0") or (zipped and archives.is_workbook(opener(path)))


def sheet_grids(path: Path) -> list[Grid]:
    return [Grid(rows, name) for name, rows in sheets_as_text(opener(path), _MOST_CELLS)]


@long_csv_cells()
def text_grid(path: Path, options: ReadOptions) -> Grid:
    encoding, notices = encodings.find_encoding(opener(path), options)
    with encodings.decoding(encoding):
        source = encodings.as_utf8(opener(path), encoding, unwatched)
        separator = read_head(source, replace(options, header_row=0)).separator
        with encodings.open_text(source) as text:
            rows = list(_within_limit(csv.reader(text, delimiter=separator, skipinitialspace=True)))
    return Grid(rows, separator=separator, notices=notices)


def _within_limit(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    cells = 0
    for row in rows:
        cells += len(row) or 1
        if cells > _MOST_CELLS:
            raise ScoreDeskError(f"It has over {_MOST_CELLS:,} cells, too many for a card.")
        yield row
