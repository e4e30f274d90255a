"""Keeping the data of a grid made for people, without its units, gaps, totals and footnotes."""

import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.io.tables import blanks, dates, numbers
from scoredesk.io.tables.cells import Arrow, Cells, counted, encoded
from scoredesk.io.tables.headers import (
    Mask,
    filled_in,
    headers_at,
    value_columns,
    words_and_values,
)
from scoredesk.project.read_options import ReadOptions

Rows: TypeAlias = NDArray[np.intp]

_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|合计|总计|合計|總計)\s*[:：]?")
_TOTAL_ABROAD = re.compile(
    r"(?i)(gesamt(ergebnis|summe)|(eind)?totaal|total g[eé]n[eé]ral|totale|totalt|summa|итого)\s*:?"
)
# By the label of a row below the table, what its figures would be.
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    r"average|avg|mean|rate|mittelwert|durchschnitt|moyenne|promedio|media|平均\w*": np.mean,
    r"totals?|sum": np.sum,
    r"median": np.median,
    r"min(imum)?": np.min,
    r"max(imum)?": np.max,
    r"count": len,
    r"st\w*\.? ?dev\w*": lambda values: float(values.std(ddof=1)),
}
_REMARK = re.compile(r"\w\s+\S|[:：]|^[#*(`]|^[-=_]{3}")
_MOST_FOOTER_ROWS = 10
# Any file of numbers may end in a row that starts with a blank, so only so many columns are summed.
_ENOUGH_FIGURES = 5


def tidy(head: list[list[str]], columns: list[Arrow], options: ReadOptions) -> Cells:
    """The columns under their headers, without the rows that are not data."""
    header_row = options.header_row or 0
    written = head[header_row - 1] if header_row else [""] * len(columns)
    headers = headers_at(head, header_row, version_1=options.version_1) if header_row else written
    notices = []
    if list(map(str.strip, headers)) != list(map(str.strip, written)):
        notices.append(f"Took the names from rows {header_row - 1} and {header_row}.")
    elif header_row and any(map(filled_in, head[: header_row - 1])):
        notices.append(f"Skipped {counted(header_row - 1, 'row')} above the header.")
    keep = np.ones(len(columns[0]), dtype=bool)
    for what, cells in (("empty row", [""] * len(columns)), ("repeated header", written)):
        found = _rows_like(cells, columns)
        if len(found := found[keep[found]]):
            keep[found] = False
            notices.append(f"Skipped {counted(len(found), what)}.")
    if units := _units(head[header_row:], columns):
        keep[keep.argmax()] = False
        notices.append(f"Skipped the row of {listed(units, 3)} under the header.")
    for row in np.flatnonzero(keep)[:0:-1][:_MOST_FOOTER_ROWS]:
        label = footer(columns, int(row), version_1=options.version_1)
        if label is None:
            break
        keep[row] = False
        notices.append(f"Skipped the row {label!r} below the table.")
    if not options.version_1:
        for row, label in _summaries(columns, np.flatnonzero(keep)):
            keep[row] = False
            notices.append(f"Skipped the row {label!r} below the table.")
        _check_one_table(written, columns, keep)
    if not keep.all():
        mask = pa.array(keep)
        columns = [column.filter(mask) for column in columns]
    used = [
        at
        for at, column in enumerate(columns)
        if headers[at].strip() or len(_rows_like([""], [column])) < len(column)
    ]
    return Cells([headers[at] for at in used], [columns[at] for at in used], options, (*notices,))


def _rows_like(cells: list[str], columns: list[Arrow]) -> Rows:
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


def footer(columns: list[Arrow], row: int, *, version_1: bool = False) -> str | None:
    """The label of a row of totals or a footnote; None for a row of data."""
    cells = [column[row].as_py() for column in columns]
    filled = [at for at, cell in enumerate(cells) if cell is not None and str(cell).strip()]
    label = cells[filled[0]] if filled else None
    if not isinstance(label, str):
        return None
    remark = len(filled) == 1 and len(columns) > 2 and _REMARK.search(label)
    abroad = not version_1 and _TOTAL_ABROAD.fullmatch(label.strip())
    if not (remark or abroad or _TOTAL.fullmatch(label.strip())):
        return None
    if remark and dates.are_dates(pa.array([label]))[0].as_py():
        return None
    return None if _recurs(label, columns[filled[0]]) else label.strip()


def _row(columns: list[Arrow], row: int) -> list[str]:
    cells = (column[int(row)].as_py() for column in columns)
    return ["" if cell is None else str(cell).strip() for cell in cells]


def _summaries(columns: list[Arrow], rows: Rows) -> list[tuple[int, str]]:
    """The last rows, with their labels, that hold figures such as the averages of those above."""
    labels: dict[int, str] = {}
    for row in rows[:2:-1][:_MOST_FOOTER_ROWS]:
        cells = _row(columns, row)
        words = np.flatnonzero(words_and_values([cells])[0][0])
        label = cells[words[0]] if len(words) else ""
        named = len(words) == 1 and (_statistics(label) or footer(columns, int(row)))
        if named and not _recurs(label, columns[words[0]]):
            labels[int(row)] = label
        elif not label and not cells[0] and not labels and len(rows) > 20:
            labels[int(row)] = ""
        else:
            break
    # A level, too, may be called Average: the figures decide.
    for count in range(len(labels), 0, -1):
        first = int(rows[-count])
        if _sums_up(columns, first, rows[:-count], labels[first]):
            shown = {row: labels[row] or ", ".join(filled_in(_row(columns, row))) for row in labels}
            return [(row, label) for row, label in shown.items() if row >= first]
    return []


def _statistics(label: str) -> list[Callable[[Floats], float]]:
    return [one for words, one in _STATISTICS.items() if re.search(rf"(?i)\b({words})\b", label)]


def _sums_up(columns: list[Arrow], row: int, above: Rows, label: str) -> bool:
    """Whether most of a row's figures are the statistic that it names, of the rows above."""
    cells = _row(columns, row)
    if label and 2 * len(filled_in(cells)) <= len(cells):
        return True  # such as `Bad rate, 13%`, wherever the figure stands
    statistics = _statistics(label) or [np.mean, np.sum]
    matches: list[bool] = []
    for at in np.flatnonzero(words_and_values([cells])[1][0]):
        if len(matches) == _ENOUGH_FIGURES:
            break
        values = _figures(columns[at])
        figure, values = values[row], values[above]
        if len(values := values[np.isfinite(values)]) > 1 and values.min() < values.max():
            places = len(f"{figure:f}".rstrip("0").partition(".")[2])
            # A figure that the column has already is as likely to be data as a rounded mean.
            known = figure in values
            slack = 0.5 * 10**-places if label and not known else 1e-9
            near = any(abs(one(values) - figure) <= slack for one in statistics)
            matches.append(near and bool(label or not known))
    return 2 * sum(matches) > len(matches)


def _figures(column: Arrow) -> Floats:
    if column.type == pa.string():
        cells = encoded(column)
        read = numbers.read_numbers("", blanks.trimmed(cells.dictionary), ".")
        column = read.values.take(cells.indices)
    return np.asarray(column)


def _check_one_table(headers: list[str], columns: list[Arrow], keep: Mask) -> None:
    """Stop at a second header, whose rows would be appended by position."""
    names = set(filled_in(headers))
    after_gaps = np.flatnonzero(keep[1:] & ~keep[:-1]) + 1
    # A title may come first.
    suspects = [row for gap in after_gaps[-20:] for row in range(gap, gap + 3)]
    for column in columns[:2]:
        if column.type == pa.string():
            named = pc.is_in(column, pa.array(names, pa.string()))
            suspects += np.flatnonzero(np.asarray(named) & keep)[:20].tolist()
    suspects = sorted({row for row in suspects if 0 < row < len(keep) - 1 and keep[row]})
    if not suspects:
        return
    start = [_row(columns, row) for row in np.flatnonzero(keep[: suspects[-1]])[:20]]
    words, values = words_and_values(start + [_row(columns, row) for row in suspects])
    telling = value_columns(words[: len(start)], values[: len(start)])
    for at, row in enumerate(suspects, len(start)):
        cells = _row(columns, row)
        filled, misplaced = filled_in(cells), np.flatnonzero(words[at] & telling)
        if values[at].any() or len(set(filled)) < 2:
            continue
        new_words = len(misplaced) and not any(_recurs(cells[k], columns[k]) for k in misplaced)
        if new_words or names.issuperset(filled):
            raise ScoreDeskError(
                f"A second table starts below the first, with the header {listed(filled, 4)}. "
                "Move it elsewhere, or give it the first table's columns in the same order."
            )


def _units(first_rows: list[list[str]], columns: list[Arrow]) -> list[str]:
    """The cells of a first row that gives units or descriptions; none for a row of data."""
    rows = [row for row in first_rows[:30] if filled_in(row)]
    if len(rows) < 3 or len(columns) < 2:
        return []
    if not "".join(rows[0]).strip("-–—=+ "):  # a rule, or a dash for each column without a unit
        return filled_in(rows[0])
    words, values = words_and_values(rows)
    telling = value_columns(words, values)
    # A single word among numbers is a stray, if the row has other text.
    if values[0].any() or (words[0] & telling).sum() < (2 if words[0, ~telling].any() else 1):
        return []
    pairs = zip(rows[0], columns, strict=False)
    if any(cell.strip() and _recurs(cell, column) for cell, column in pairs):
        return []
    return filled_in(rows[0])


def _recurs(cell: str, column: Arrow) -> bool:
    """A label that other rows share is a level."""
    return bool(pa.types.is_string(column.type) and pc.sum(pc.equal(column, cell)).as_py() > 1)
