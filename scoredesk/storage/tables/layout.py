"""Finding the table in a grid made for people: titles above it, totals below, gaps inside."""

import re
from itertools import zip_longest
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.read_options import AmbiguousFile, Misread, ReadOptions
from scoredesk.storage.tables import blanks, dates, numbers
from scoredesk.storage.tables.cells import Arrow, Cells, counted

Mask: TypeAlias = NDArray[np.bool_]

HEAD_ROWS = 100

_CODE = re.compile(r"[A-Za-z]{0,3}_?\d+")
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|合计|总计|合計|總計)\s*[:：]?")
_REMARK = re.compile(r"\w\s+\S|[:：]|^[#*(`]|^[-=_]{3}")
_MOST_FOOTER_ROWS = 10


def find_header(head: list[list[str]], given: int | None) -> int:
    """The number, from 1, of the row of column names among a file's first rows."""
    if not any(map(_filled, head)):
        raise ScoreDeskError("The file is empty.")
    if given is not None:
        if given > len(head) or (given and not _filled(head[given - 1])):
            raise Misread(f"Row {given:,} is empty, so it cannot be the header.", "header_row")
        return given
    rows = _table_rows(head)
    words, values = _words_and_values([head[at] for at in rows])
    telling = _value_columns(words, values)
    if len(rows) < 2 or not telling.any():
        return rows[0] + 1
    named = words[:, telling].sum(axis=1)
    place = 0
    for below in range(1, min(len(rows) - 1, 20)):
        above, names = (_filled(head[rows[at]]) for at in (place, below))
        if values[below].any() or len(set(names)) < len(names):
            continue
        # What is above is a title of several cells, or a row of codes such as X1, X2.
        title = len(above) < len(names) and named[place] < named[below]
        codes = 4 * sum(1 for cell in above if _CODE.fullmatch(cell)) >= 3 * len(above)
        if title or (codes and below == place + 1 and 1 < named[below] == telling.sum()):
            place = below
    row = rows[place]
    if not named[place]:
        raise AmbiguousFile(
            f"Row {row + 1} starts {listed(head[row], 3)}. Are these column names or data?",
            "header_row",
            {"column names": row + 1, "data": 0},
        )
    return row + 1


def _filled(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _table_rows(head: list[list[str]]) -> list[int]:
    """The rows that are over half as full as most, which leaves out titles."""
    filled = {at: count for at, row in enumerate(head) if (count := len(_filled(row)))}
    usual = sorted(filled.values())[len(filled) * 3 // 4]
    # A title starts at the left; a header may leave the corner blank.
    return [at for at, count in filled.items() if 2 * count + (not head[at][0].strip()) > usual]


def _value_columns(words: Mask, values: Mask) -> Mask:
    """The columns of numbers or dates: only they can tell a name from data."""
    half = len(words) // 2
    return np.asarray(values[half:].sum(axis=0) > words[half:].sum(axis=0))


def _words_and_values(rows: list[list[str]]) -> tuple[Mask, Mask]:
    """Which cells hold words, and which numbers or dates, in the first 200 columns."""
    columns = list(zip_longest(*(row[:200] for row in rows), fillvalue=""))
    text = blanks.trimmed(pa.array([cell for column in columns for cell in column]))
    filled = np.asarray(blanks.without_blanks(text, among_numbers=True).is_valid())
    values = np.asarray(pc.or_(numbers.are_numbers(text), dates.are_dates(text)))
    return (filled & ~values).reshape(-1, len(rows)).T, values.reshape(-1, len(rows)).T


def tidy(head: list[list[str]], columns: list[Arrow], options: ReadOptions) -> Cells:
    """The columns under their headers, without the rows that are not data."""
    header_row = options.header_row or 0
    headers = head[header_row - 1] if header_row else [""] * len(columns)
    notices = []
    if any(map(_filled, head[: max(header_row - 1, 0)])):
        notices.append(f"Skipped {counted(header_row - 1, 'row')} above the header.")
    keep = np.ones(len(columns[0]), dtype=bool)
    for what, cells in (("empty row", [""] * len(columns)), ("repeated header", headers)):
        found = _rows_like(cells, columns)
        if len(found := found[keep[found]]):
            keep[found] = False
            notices.append(f"Skipped {counted(len(found), what)}.")
    if units := _units(head[header_row:], columns):
        keep[keep.argmax()] = False
        notices.append(f"Skipped the row of {listed(units, 3)} under the header.")
    for row in np.flatnonzero(keep)[:0:-1][:_MOST_FOOTER_ROWS]:
        label = footer(columns, int(row))
        if label is None:
            break
        keep[row] = False
        notices.append(f"Skipped the row {label!r} below the table.")
    if not keep.all():
        mask = pa.array(keep)
        columns = [column.filter(mask) for column in columns]
    used = [
        at
        for at, column in enumerate(columns)
        if headers[at].strip() or len(_rows_like([""], [column])) < len(column)
    ]
    return Cells([headers[at] for at in used], [columns[at] for at in used], options, (*notices,))


def _rows_like(cells: list[str], columns: list[Arrow]) -> NDArray[np.intp]:
    """The rows that equal `cells`. Most files are cleared by their first column."""
    rows = np.arange(len(columns[0]))
    for cell, column in zip(cells, columns, strict=True):
        left = column if len(rows) == len(column) else column.take(rows)
        if pa.types.is_string(left.type):
            same = pc.equal(blanks.trimmed(left).fill_null(""), cell.strip())
        elif cell.strip():
            return rows[:0]
        else:
            same = left.is_null()
        rows = rows[np.asarray(same, dtype=bool)]
        if not len(rows):
            break
    return rows


def footer(columns: list[Arrow], row: int) -> str | None:
    """The label of a row of totals or a footnote; None for a row of data."""
    cells = [column[row].as_py() for column in columns]
    filled = [at for at, cell in enumerate(cells) if cell is not None and str(cell).strip()]
    label = cells[filled[0]] if filled else None
    if not isinstance(label, str):
        return None
    remark = len(filled) == 1 and len(columns) > 2 and _REMARK.search(label)
    if not (remark or _TOTAL.fullmatch(label.strip())):
        return None
    if remark and dates.are_dates(pa.array([label]))[0].as_py():
        return None
    return None if _recurs(label, columns[filled[0]]) else label.strip()


def _units(first_rows: list[list[str]], columns: list[Arrow]) -> list[str]:
    """The cells of a first row that gives units or descriptions; none for a row of data."""
    rows = [row for row in first_rows[:30] if _filled(row)]
    if len(rows) < 3 or len(columns) < 2:
        return []
    if not "".join(rows[0]).strip("-–—=+ "):  # a rule, or a dash for each column without a unit
        return _filled(rows[0])
    words, values = _words_and_values(rows)
    telling = _value_columns(words, values)
    # A single word among numbers is a stray, if the row has other text.
    if values[0].any() or (words[0] & telling).sum() < (2 if words[0, ~telling].any() else 1):
        return []
    pairs = zip(rows[0], columns, strict=False)
    if any(cell.strip() and _recurs(cell, column) for cell, column in pairs):
        return []
    return _filled(rows[0])


def _recurs(cell: str, column: Arrow) -> bool:
    """A label that other rows share is a level."""
    return bool(pa.types.is_string(column.type) and pc.sum(pc.equal(column, cell)).as_py() > 1)
