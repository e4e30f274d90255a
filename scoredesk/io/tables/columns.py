"""From one column's cells to numbers, dates, truth values or categories."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.values import as_written
from scoredesk.io.tables import blanks, dates, numbers, zones
from scoredesk.io.tables.cells import Arrow, counted, decoded, encoded
from scoredesk.io.tables.inference import EXACT_IN_A_FLOAT, blanked, read_distinct
from scoredesk.io.tables.levels import read_as_written
from scoredesk.io.tables.reading import Reading
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.read_options import ReadOptions

_SAMPLE = 100


def read_column(name: str, cells: Arrow, options: ReadOptions) -> Reading:
    reading = _read_cells(name, cells, options)
    values, kind = reading.values, reading.values.type
    if kind not in (pa.int64(), pa.float64()):
        return reading
    if name in options.date_columns:
        stamps = dates.from_numbers(values)
        notices = reading.notices
        if lost := stamps.null_count - values.null_count:
            shown = values.filter(pc.and_(values.is_valid(), stamps.is_null())).unique()
            notices += (blanked(name, "date", lost, shown),)
        return replace(reading, values=stamps, notices=notices)
    named = dates.is_named_as_date(name, version_1=options.version_1)
    if named and name not in options.number_columns and dates.are_day_numbers(values):
        stamps = dates.from_numbers(values)
        number, stamp = (column.drop_null()[0].as_py() for column in (values, stamps))
        notice = f"{name!r}: read the numbers as dates, such as {number:.0f} as {stamp.date()}."
        return replace(reading, values=stamps, notices=(*reading.notices, notice), words=None)
    notices = reading.notices
    if kind == pa.float64() and (infinite := pc.sum(pc.is_inf(values)).as_py()):
        notices += (f"{name!r} has {counted(infinite, 'infinite value')}, for the outer bins.",)
    return replace(reading, notices=notices, schema=replace(reading.schema, numbers=True))


def typed_numbers(cells: Arrow, *, widened: bool = False) -> Arrow | None:
    """Floats, if the cells' type is one of fractions or durations. Durations are in days.

    A short float is the decimal that it stands for, unless it is `widened` digit for digit.
    """
    kind = cells.type
    if pa.types.is_duration(kind):
        return pc.divide(cells, pa.scalar(86_400, pa.duration("s")))
    if pa.types.is_decimal(kind):
        # Through text, because the direct cast is not correctly rounded.
        return cells.cast(pa.string()).cast(pa.float64())
    if kind in (pa.float16(), pa.float32()) and not widened:
        short = np.asarray(cells.to_numpy(zero_copy_only=False))
        return pa.array(as_written(short), from_pandas=True)
    if pa.types.is_floating(kind) or pa.types.is_null(kind):
        return cells.cast(pa.float64())
    return None


def _read_cells(name: str, cells: Arrow, options: ReadOptions) -> Reading:
    cells = decoded(cells)
    kind = cells.type
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind):
        written = [None if cell is None else str(cell) for cell in cells.to_pylist()]
        return Reading(pa.array(written, pa.large_string()))
    if name in options.text_columns:
        text = zones.written(cells, pa.large_string())
        return read_as_written(pc.if_else(pc.equal(blanks.trimmed(text), ""), None, text))
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Reading(zones.wall_clock(cells).cast(dates.TIMESTAMP, safe=False))
    floats = typed_numbers(cells, widened=options.version_1)
    if pa.types.is_duration(kind):
        notice = f"{name!r}: read the durations as days."
        ticks = float(np.timedelta64(1, "D") / np.timedelta64(1, kind.unit))
        return Reading(floats, (notice,), schema=ColumnSchema(days=True, ticks_a_day=ticks))
    if floats is not None:
        return Reading(floats)
    if pa.types.is_integer(kind) and _fit_floats(cells):
        return Reading(cells.cast(pa.int64()))
    text = cells if kind == pa.string() else cells.cast(pa.large_string())
    return _plain_numbers(text) or _read_text(name, text, options)


def _fit_floats(whole: Arrow) -> bool:
    return all(abs(end or 0) <= EXACT_IN_A_FLOAT for end in pc.min_max(whole).as_py().values())


def _plain_numbers(text: Arrow) -> Reading | None:
    """A shortcut for the commonest columns of all, which `_read_text` would read the same."""
    with suppress(pa.ArrowInvalid):
        start = blanks.without_usual_blanks(text[:_SAMPLE])
        if mark := numbers.plain_mark(start.to_pylist()):
            shows = frozenset([("decimal", mark)])
            fractions = numbers.cast_fractions(text, mark)
            return Reading(fractions, shows=shows, decimal=mark, three_decimals=True)
        start.cast(pa.int64())  # fails sooner
        whole = _whole_numbers(text, has_blanks=start.null_count > 0)
        # Only 0 itself may start with a zero: 007 and 0x1F are codes.
        zeros = pc.sum(pc.starts_with(text, "0")), pc.sum(pc.equal(text, "0"))
        if zeros[0] == zeros[1] and whole.null_count < len(whole) and _fit_floats(whole):
            return Reading(whole)
    return None


def _whole_numbers(text: Arrow, *, has_blanks: bool) -> Arrow:
    if not has_blanks:
        with suppress(pa.ArrowInvalid):
            return text.cast(pa.int64())
    return blanks.without_usual_blanks(text).cast(pa.int64())


def distinct_cells(text: Arrow) -> tuple[Arrow, Arrow]:
    """The distinct cells, with a null as empty text, and each row's position among them."""
    found = encoded(text.fill_null("") if text.null_count else text)
    return found.dictionary, found.indices


def _read_text(name: str, text: Arrow, options: ReadOptions) -> Reading:
    """Work on the distinct cells, then spread the result over the rows."""
    distinct, places = distinct_cells(text)
    counts = np.bincount(places.to_numpy())
    reading = read_distinct(name, blanks.trimmed(distinct.cast(pa.large_string())), counts, options)
    words = None if reading.words is None else reading.words.take(places)
    return replace(reading, values=reading.values.take(places), words=words)
