"""Excel and OpenDocument workbooks."""

import datetime
import re
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.read_options import Misread, ReadOptions
from scoredesk.storage.tables import layout, limits
from scoredesk.storage.tables.cells import Arrow, Cells, Opener, Watch, within

_THREE_PLACES = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_workbook(source: Opener, options: ReadOptions, watch: Watch) -> Cells:
    import python_calamine as calamine

    try:
        with source() as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        listing = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in listing)
        shown = [s.name for s in listing if s.visible == calamine.SheetVisibleEnum.Visible]
        if options.sheet is not None and options.sheet not in names:
            raise Misread(str(not_found("sheet", options.sheet, names)), "sheet")
        wanted = shown or names if options.sheet is None else [options.sheet]
        sheets = []
        for at, name in enumerate(wanted):
            watch(0.5 * at / len(wanted))
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height:
                sheets.append(sheet)
    except calamine.PasswordError as error:
        raise ScoreDeskError("It has a password: save a copy without one.") from error
    except calamine.CalamineError as error:
        raise ScoreDeskError(f"It is damaged, too large, or not a workbook ({error}).") from error
    if not sheets:
        raise ScoreDeskError("The sheet is empty.")
    # The first sheet, unless it is a mere cover or key beside the data.
    largest = max(sheet.height * sheet.width for sheet in sheets)
    sheet, *rivals = (sheet for sheet in sheets if 3 * sheet.height * sheet.width >= largest)
    limits.check_size(sheet.height, sheet.width)
    cells = _read_sheet(sheet, replace(options, sheet=sheet.name), within(watch, 0.5, 1))
    if others := [other.name for other in sheets if other is not sheet]:
        notice = f"Read the sheet {sheet.name!r}, not {listed(others)}."
        cells = replace(cells, notices=(notice, *cells.notices))
    return replace(cells, sheets=names, sheet_in_doubt=bool(rivals))


def _read_sheet(sheet: Any, options: ReadOptions, watch: Watch) -> Cells:
    first_rows = islice(sheet.iter_rows(), layout.HEAD_ROWS + (options.header_row or 0))
    head = [[_as_text(cell) for cell in row] for row in first_rows]
    header_row = layout.find_header(head, options.header_row)
    rows = islice(sheet.iter_rows(), header_row, None)
    # In batches, so that Python holds few cells at once and other threads get their turn.
    batches: list[list[Arrow]] = []
    step = max(100, 200_000 // sheet.width)
    while batch := list(islice(rows, step)):
        watch(min(step * len(batches) / sheet.height, 1))
        batches.append([_as_array(column) for column in zip(*batch, strict=True)])
    if not batches:
        raise ScoreDeskError("It has no rows of data.")
    columns = [_joined(chunks) for chunks in zip(*batches, strict=True)]
    return layout.tidy(head, columns, replace(options, header_row=header_row))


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
