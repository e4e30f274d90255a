"""Finding the names of the columns among a file's first rows."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, zip_longest
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.io.tables import blanks, dates, numbers
from scoredesk.project.read_options import AmbiguousFile, Misread

Mask: TypeAlias = NDArray[np.bool_]

HEAD_ROWS = 100

_CODE = re.compile(r"[A-Za-z]{0,3}_?\d+")


def find_header(head: list[list[str]], given: int | None) -> int:
    """The number, from 1, of the row of column names among a file's first rows."""
    if not any(map(filled_in, head)):
        raise ScoreDeskError("The file is empty.")
    if given is not None:
        if given > len(head) or (given and not filled_in(head[given - 1])):
            raise Misread(f"Row {given:,} is empty, so it cannot be the header.", "header_row")
        return given
    rows = _table_rows(head)
    words, values = words_and_values([head[at] for at in rows])
    telling = value_columns(words, values)
    if len(rows) < 2 or not telling.any():
        return rows[0] + 1
    named = words[:, telling].sum(axis=1)
    place = 0
    for below in range(1, min(len(rows) - 1, 20)):
        above, names = (filled_in(head[rows[at]]) for at in (place, below))
        if values[below].any() or len(set(names)) < len(names):
            continue
        # What is above is a title of several cells, or a row of codes such as X1, X2.
        title = len(above) < len(names) and named[place] < named[below]
        codes = 4 * sum(1 for cell in above if _CODE.fullmatch(cell)) >= 3 * len(above)
        if title or (codes and below == place + 1 and 1 < named[below] == telling.sum()):
            place = below
    row = rows[place]
    if not named[place]:
        if _shares_levels([head[at] for at in rows], words[0]):
            return 0
        raise AmbiguousFile(
            f"Row {row + 1} starts {listed(head[row], 3)}. Are these column names or data?",
            "header_row",
            {"column names": row + 1, "data": 0},
        )
    return row + 2 if _names_groups(head[row:]) else row + 1


def _shares_levels(rows: list[list[str]], are_words: Mask) -> bool:
    """Whether several of the first row's words are levels further down, as no names are."""
    first = rows[0]
    others = [row for row in rows if row != first and len(row) == len(first)]
    places = np.flatnonzero(are_words[: len(first)])
    return sum(any(row[at] == first[at] for row in others) for at in places) >= 3


def _names_groups(rows: list[list[str]]) -> bool:
    """Whether the first row leaves it to a second row of words to tell some columns apart."""
    if len(rows) < 4:
        return False
    words, values = words_and_values(rows[1:30])
    if values[0].any() or (words[0] & value_columns(words, values)).sum() < 2:
        return False
    pairs = list(zip(map(str.strip, rows[0]), map(str.strip, rows[1]), strict=False))
    unnamed = any(name and not group for group, name in pairs[1:])
    repeated = len(set(rows[0])) < len(rows[0]) and all(name for _, name in pairs[1:])
    return unnamed or repeated


def headers_at(head: list[list[str]], header_row: int, *, version_1: bool = False) -> list[str]:
    """The names in a row. A row of groups above it completes those that are blank or say little."""
    if not header_row:
        return [""] * max(map(len, head))
    names = head[header_row - 1]
    above = head[header_row - 2] if header_row > 1 else []
    is_title = len(filled_in(above)) < 2 or filled_in(above)[0].endswith((":", "："))
    if is_title or version_1:
        return names
    above = [cell.strip() for cell in (above + [""] * len(names))[: len(names)]]
    groups: Iterable[str] = accumulate(above, lambda group, cell: cell or group)
    uses = Counter(map(str.strip, names))

    def whole(name: str, over: str, group: str) -> str:
        if not name:
            return over
        says_little = uses[name] > 1 or name.isdecimal()
        return f"{group} {name}".strip() if says_little and group != name else name

    return list(map(whole, map(str.strip, names), above, groups))


def are_names(cells: list[str]) -> bool:
    return bool(words_and_values([cells])[0].all())


def filled_in(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _table_rows(head: list[list[str]]) -> list[int]:
    """The rows that are over half as full as most, which leaves out titles."""
    filled = {at: count for at, row in enumerate(head) if (count := len(filled_in(row)))}
    usual = sorted(filled.values())[len(filled) * 3 // 4]
    # A title starts at the left; a header may leave the corner blank.
    return [at for at, count in filled.items() if 2 * count + (not head[at][0].strip()) > usual]


def value_columns(words: Mask, values: Mask) -> Mask:
    """The columns of numbers or dates: only they can tell a name from data."""
    half = len(words) // 2
    return np.asarray(values[half:].sum(axis=0) > words[half:].sum(axis=0))


def words_and_values(rows: list[list[str]]) -> tuple[Mask, Mask]:
    """Which cells hold words, and which numbers or dates, in the first 200 columns."""
    columns = list(zip_longest(*(row[:200] for row in rows), fillvalue=""))
    text = blanks.trimmed(pa.array([cell for column in columns for cell in column]))
    filled = np.asarray(blanks.without_blanks(text, among_numbers=True).is_valid())
    values = np.asarray(pc.or_(numbers.are_numbers(text), dates.are_dates(text)))
    return (filled & ~values).reshape(-1, len(rows)).T, values.reshape(-1, len(rows)).T
