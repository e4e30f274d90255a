"""What only a sheet has: merged cells, and workings beside the table."""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from xml.etree import ElementTree

import numpy as np

from scoredesk.io.tables.cells import Opener
from scoredesk.io.tables.headers import Mask, are_names

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass(frozen=True)
class Merge:
    """A merged cell's first and last rows and columns, from 0."""

    top: int
    left: int
    bottom: int
    right: int


def merges_in_ods(source: Opener, sheet: str) -> list[Merge]:
    """calamine does not read those of OpenDocument."""
    merges: list[Merge] = []
    with source() as file, zipfile.ZipFile(file) as archive:
        if b"-spanned=" not in archive.read("content.xml"):
            return merges
        name, row, column = None, 0, 0
        for event, tag in ElementTree.iterparse(archive.open("content.xml"), ("start", "end")):
            kind = tag.tag.removeprefix(_TABLE)
            if event == "start":
                if kind == "table":
                    name, row = tag.get(f"{_TABLE}name"), 0
            elif kind == "table-row":
                row, column = row + _count(tag, "rows-repeated"), 0
                tag.clear()
            elif kind in ("table-cell", "covered-table-cell"):
                down, across = _count(tag, "rows-spanned") - 1, _count(tag, "columns-spanned") - 1
                if name == sheet and (down or across):
                    merges.append(Merge(row, column, row + down, column + across))
                column += _count(tag, "columns-repeated")
    return merges


def _count(tag: ElementTree.Element, what: str) -> int:
    return int(tag.get(f"{_TABLE}number-{what}", 1))


def filled_down(rows: Iterable[list[object]], merges: list[Merge]) -> Iterator[list[object]]:
    """A merged cell's value in each row that it covers, but for rows with nothing of their own."""
    waiting = sorted(merges, key=lambda merge: -merge.top)
    covering: list[tuple[Merge, object]] = []
    for at, row in enumerate(rows):
        covering = [(merge, value) for merge, value in covering if merge.bottom >= at]
        if covering and any(cell != "" for cell in row):
            for merge, value in covering:
                row[merge.left] = value
        while waiting and waiting[-1].top <= at:
            merge = waiting.pop()
            if 0 <= merge.left < len(row):
                covering.append((merge, row[merge.left]))
        yield row


def last_header_row(
    header_row: int, head: list[list[str]], table: list[int], merges: list[Merge]
) -> int:
    """A header's merged cells show that it goes on below. Rows count from 1."""
    if not 0 < header_row < len(head):
        return header_row
    starting = [merge for merge in merges if merge.top == header_row - 1 and merge.left in table]
    below = head[header_row]
    # A group's name spans the names of its columns, and beside those there are no figures.
    grouped = {
        at
        for merge in starting
        if merge.right > merge.left and all(below[merge.left : merge.right + 1])
        for at in range(merge.left, merge.right + 1)
    }
    beside = [below[at] for at in table if below[at] and at not in grouped]
    has_groups = bool(grouped) and (not beside or are_names(beside))
    return max([header_row + has_groups, *(merge.bottom + 1 for merge in starting)])


def blocks_of(filled: Mask) -> list[list[int]]:
    """The runs of columns between empty ones, the fullest first. `filled` is rows by columns."""
    counts = filled.sum(axis=0)
    runs = groupby(range(len(counts)), lambda at: counts[at] > 0)
    return sorted((list(run) for used, run in runs if used), key=lambda run: -counts[run].sum())


def long_columns(filled: Mask, block: list[int]) -> list[int]:
    """Those that reach the lower half of the block, as workings that touch a table do not."""
    rows = np.flatnonzero(filled[:, block].any(axis=1))
    return [at for at in block if filled[rows[len(rows) // 2] :, at].any()]


def are_workings(block: Mask, table_rows: Mask, *, named: bool) -> bool:
    """Whether cells beside the table are notes and sums, rather than more of its columns."""
    reached = np.asarray(block[table_rows].any(axis=1))
    if not len(reached) or reached.mean() > 0.9:
        return False
    # A named column that is mostly blank still has a value here and there, all the way down.
    only_at_the_top = reached[:3].any() and not reached[len(reached) // 2 :].any()
    return bool(not named or only_at_the_top)
