"""Excel and OpenDocument workbooks."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.io.tables import layout, limits, sheets
from scoredesk.io.tables.cells import Arrow, Cells, Opener, Watch, counted, within
from scoredesk.io.tables.headers import HEAD_ROWS, Mask, are_names, find_header, headers_at
from scoredesk.project.read_options import Misread, ReadOptions

_THREE_PLACES = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_workbook(source: Opener, options: ReadOptions, watch: Watch) -> Cells:
    import python_calamine as calamine

    with _naming_faults():
        with source() as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        listing = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in listing)
        shown = [s.name for s in listing if s.visible == calamine.SheetVisibleEnum.Visible]
        if options.sheet is not None and options.sheet not in names:
            raise Misread(str(not_found("sheet", options.sheet, names)), "sheet")
        wanted = shown or names if options.sheet is None else [options.sheet]
        is_ods = _is_ods(source)
        loaded = []
        for at, name in enumerate(wanted):
            watch(0.5 * at / len(wanted))
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=not is_ods)).height:
                loaded.append(sheet)
    if not loaded:
        raise ScoreDeskError("The sheet is empty.")
    # The first sheet, unless it is a mere cover or key beside the data.
    largest = max(sheet.height * sheet.width for sheet in loaded)
    sheet, *rivals = (sheet for sheet in loaded if 3 * sheet.height * sheet.width >= largest)
    limits.check_size(sheet.height, sheet.width)
    merges = [] if options.version_1 else _merges(sheet, source, is_ods=is_ods)
    cells = _read_sheet(sheet, merges, replace(options, sheet=sheet.name), within(watch, 0.5, 1))
    if others := [other.name for other in loaded if other is not sheet]:
        notice = f"Read the sheet {sheet.name!r}, not {listed(others)}."
        cells = replace(cells, notices=(notice, *cells.notices))
    return replace(cells, sheets=names, sheet_in_doubt=bool(rivals))


def sheets_as_text(source: Opener, most_cells: int) -> list[tuple[str, list[list[str]]]]:
    """Each sheet's name and rows, from the first, for a layout that is no table of data."""
    import python_calamine as calamine

    found = []
    with _naming_faults(), source() as file:
        book, is_ods = calamine.CalamineWorkbook.from_filelike(file), _is_ods(source)
        for one in book.sheets_metadata:
            if one.typ == calamine.SheetTypeEnum.WorkSheet:
                sheet: Any = book.get_sheet_by_name(one.name, load_merged_cells=not is_ods)
                if 0 < sheet.height * sheet.width <= most_cells:
                    rows = sheets.filled_down(
                        sheet.iter_rows(), _merges(sheet, source, is_ods=is_ods)
                    )
                    found.append((one.name, [list(map(_as_text, row)) for row in rows]))
    return found


@contextmanager
def _naming_faults() -> Iterator[None]:
    import python_calamine as calamine

    try:
        yield
    except calamine.PasswordError as error:
        raise ScoreDeskError("It has a password: save a copy without one.") from error
    except calamine.CalamineError as error:
        raise ScoreDeskError(f"It is damaged, too large, or not a workbook ({error}).") from error


def _is_ods(source: Opener) -> bool:
    with source() as file:
        return zipfile.is_zipfile(file) and "mimetype" in zipfile.ZipFile(file).namelist()


def _merges(sheet: Any, source: Opener, *, is_ods: bool) -> list[sheets.Merge]:
    """As calamine gives the rows: from the sheet's first row, but from its first used column."""
    if is_ods:
        merges = sheets.merges_in_ods(source, sheet.name)
    else:
        merges = [sheets.Merge(*first, *last) for first, last in sheet.merged_cell_ranges]
    margin = sheet.start[1]
    return [replace(one, left=one.left - margin, right=one.right - margin) for one in merges]


def _read_sheet(
    sheet: Any, merges: list[sheets.Merge], options: ReadOptions, watch: Watch
) -> Cells:
    rows = sheets.filled_down(sheet.iter_rows(), merges) if merges else sheet.iter_rows()
    first_rows = list(islice(rows, HEAD_ROWS + (options.header_row or 0)))
    head = [[_as_text(cell) for cell in row] for row in first_rows]
    # In batches, so that Python holds few cells at once and other threads get their turn.
    batches: list[list[Arrow]] = []
    step = max(100, 200_000 // sheet.width)
    while batch := list(islice(rows, step)):
        watch(min(step * len(batches) / sheet.height, 1))
        batches.append(_as_arrays(batch))
    filled = np.vstack([[list(map(bool, row)) for row in head], *map(_filled, batches)])
    if not filled.any():
        raise ScoreDeskError("The sheet is empty.")
    table, *beside = sheets.blocks_of(filled)
    header_row = options.header_row
    telling = table if header_row is not None else sheets.long_columns(filled, table)
    header_row = find_header([[row[at] for at in telling] for row in head], header_row)
    if options.header_row is None:
        header_row = sheets.last_header_row(header_row, head, table, merges)
    if first_rows[header_row:]:
        batches.insert(0, _as_arrays(first_rows[header_row:]))
    if not batches:
        raise ScoreDeskError("It has no rows of data.")
    workings = [] if options.version_1 else _workings(filled, head, header_row, table, beside)
    kept = sorted(set(range(filled.shape[1])).difference(*workings))
    columns = [_joined(tuple(batch[at] for batch in batches)) for at in kept]
    notices: tuple[str, ...] = ()
    if workings:
        skipped = counted(int(filled.sum() - filled[:, kept].sum()), "cell")
        notices = (f"Skipped {skipped} of workings beside the table.",)
        last = np.flatnonzero(filled[header_row:, kept].any(axis=1)).max(initial=0)
        columns = [column[: last + 1] for column in columns]
    head = [[row[at] for at in kept] for row in head]
    found = layout.tidy(head, columns, replace(options, header_row=header_row))
    return replace(found, notices=notices + found.notices)


def _workings(
    filled: Mask,
    head: list[list[str]],
    header_row: int,
    table: list[int],
    beside: list[list[int]],
) -> list[list[int]]:
    body, headers = filled[header_row:], headers_at(head, header_row)
    table_rows = np.asarray(body[:, table].any(axis=1))
    return [
        block
        for block in beside
        if sheets.are_workings(
            body[:, block], table_rows, named=are_names([headers[at] for at in block])
        )
    ]


def _filled(columns: list[Arrow]) -> Mask:
    marks = (
        pc.not_equal(one, "") if one.type == pa.string() else one.is_valid() for one in columns
    )
    return np.column_stack([np.asarray(one) for one in marks])


def _as_arrays(rows: list[list[object]]) -> list[Arrow]:
    return [_as_array(column) for column in zip(*rows, strict=True)]


def _as_array(cells: tuple[object, ...]) -> Arrow:
    present = [None if cell == "" else cell for cell in cells]
    if set(map(type, present)) <= {float, int, type(None)}:
        return pa.array(present, pa.float64())
    return pa.array(map(_as_text, cells), pa.string())


def _joined(chunks: tuple[Arrow, ...]) -> Arrow:
    if len({chunk.type for chunk in chunks}) == 1:
        return pa.chunked_array(chunks)
    return pa.chunked_array([list(map(_as_text, chunk.to_pylist())) for chunk in chunks])


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A cell known to hold 1.125 must not pass for 1,125 written with a dot.
        return f"{text}0" if _THREE_PLACES.fullmatch(text) else text
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)
