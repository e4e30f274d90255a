"""From one column's cells to numbers, dates, truth values or categories."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Ints
from scoredesk.core.errors import listed
from scoredesk.core.read_options import ReadOptions
from scoredesk.storage.tables import blanks, dates, numbers
from scoredesk.storage.tables.cells import Arrow, counted
from scoredesk.storage.tables.levels import read_levels
from scoredesk.storage.tables.reading import Reading

_SAMPLE = 100
_EXACT_IN_A_FLOAT = 2**53
# Words among numbers are strays only if the numbers are too many to be levels themselves.
_FEW_LEVELS = 10
_FEW_WORDS = 3
_STRAY_SHARE = 0.05
_NEARBY_YEARS = 10


def read_column(name: str, cells: Arrow, options: ReadOptions) -> Reading:
    reading = _read_cells(name, cells, options)
    values, kind = reading.values, reading.values.type
    if name in options.number_columns or kind not in (pa.int64(), pa.float64()):
        return reading
    if name in options.date_columns:
        stamps = dates.from_numbers(values)
        notices = reading.notices
        if lost := stamps.null_count - values.null_count:
            shown = values.filter(pc.and_(values.is_valid(), stamps.is_null())).unique()
            notices += (_blanked(name, "date", lost, shown),)
        return replace(reading, values=stamps, notices=notices)
    if dates.is_named_as_date(name) and dates.are_day_numbers(values):
        stamps = dates.from_numbers(values)
        number, stamp = (column.drop_null()[0].as_py() for column in (values, stamps))
        notice = f"{name!r}: read the numbers as dates, such as {number:.0f} as {stamp.date()}."
        return replace(reading, values=stamps, notices=(*reading.notices, notice))
    return reading


def _blanked(name: str, what: str, cells: int, examples: Arrow) -> str:
    shown = listed(examples[:4].to_pylist(), 4)
    return f"{name!r}: read {counted(cells, 'cell')} among the {what}s as blank, such as {shown}."


def _read_cells(name: str, cells: Arrow, options: ReadOptions) -> Reading:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    kind = cells.type
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind):
        written = [None if cell is None else str(cell) for cell in cells.to_pylist()]
        return Reading(pa.array(written, pa.large_string()))
    if name in options.text_columns:
        text = cells.cast(pa.large_string())
        return Reading(pc.if_else(pc.equal(blanks.trimmed(text), ""), None, text))
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        local = pc.local_timestamp(cells) if getattr(kind, "tz", None) else cells
        return Reading(local.cast(dates.TIMESTAMP, safe=False))
    if pa.types.is_duration(kind):
        days = pc.divide(cells, pa.scalar(86_400, pa.duration("s")))
        return Reading(days, (f"{name!r}: read the durations as days.",))
    if pa.types.is_decimal(kind):
        # Through text, because the direct cast is not correctly rounded.
        return Reading(cells.cast(pa.string()).cast(pa.float64()))
    if pa.types.is_floating(kind) or pa.types.is_null(kind):
        return Reading(cells.cast(pa.float64()))
    if pa.types.is_integer(kind) and _fit_floats(cells):
        return Reading(cells.cast(pa.int64()))
    text = cells if kind == pa.string() else cells.cast(pa.large_string())
    return plain_numbers(text) or _read_text(name, text, options)


def _fit_floats(whole: Arrow) -> bool:
    return all(abs(end or 0) <= _EXACT_IN_A_FLOAT for end in pc.min_max(whole).as_py().values())


def plain_numbers(text: Arrow) -> Reading | None:
    """A shortcut for the commonest columns of all, which `_read_text` would read the same."""
    with suppress(pa.ArrowInvalid):
        start = blanks.without_usual_blanks(text[:_SAMPLE])
        if mark := numbers.plain_mark(start.to_pylist()):
            text = blanks.without_usual_blanks(text)
            if mark == ",":
                # Turning points into junk makes the cast refuse thousands.
                text = pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")
            return Reading(text.cast(pa.float64()), shows=frozenset([("decimal", mark)]))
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


def _read_text(name: str, text: Arrow, options: ReadOptions) -> Reading:
    """Work on the distinct cells, then spread the result over the rows."""
    encoded = (text.fill_null("") if text.null_count else text).dictionary_encode()
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    counts = np.bincount(encoded.indices.to_numpy())
    distinct = blanks.trimmed(encoded.dictionary.cast(pa.large_string()))
    reading = _read_distinct(name, distinct, counts, options)
    return replace(reading, values=reading.values.take(encoded.indices))


def _read_distinct(name: str, text: Arrow, counts: Ints, options: ReadOptions) -> Reading:
    words = blanks.without_blanks(text, among_numbers=False)
    present = blanks.without_blanks(text, among_numbers=True)
    if name in options.number_columns or name in options.date_columns:
        return _read_as_told(name, plain_digits(present), counts, options)
    if words.null_count == len(words):
        return Reading(pa.nulls(len(words), pa.float64()))
    lower = pc.ascii_lower(present)
    if set(lower.drop_null()[:_SAMPLE].to_pylist()) <= {"true", "false"} and (
        truth := _truth_values(lower)
    ):
        return truth
    notices: tuple[str, ...] = ()
    if pc.match_substring_regex(present, r"\d").true_count:
        present = plain_digits(present)
        for what, reading in _attempts(name, present, options):
            read = np.asarray(reading.values.is_valid())
            stray = np.asarray(present.is_valid()) & ~read
            if not read.any():
                continue
            if what == "number" and _are_codes(present.filter(read)):
                words = blanks.without_blanks(text, among_numbers=not stray.any())
                break
            if not stray.any():
                return reading
            cells, shown = counts[stray].sum(), listed(text.filter(stray)[:4].to_pylist(), 4)
            rare = cells <= _STRAY_SHARE * counts[read | stray].sum()
            if (read.sum() > _FEW_LEVELS or what == "date") and (rare or stray.sum() <= _FEW_WORDS):
                notice = _blanked(name, what, cells, text.filter(stray))
                return replace(reading, notices=(*reading.notices, notice))
            if counts[read].sum() > cells:
                notices = (f"{name!r} is read as text, because it has {shown} among its {what}s.",)
    reading = read_levels(name, words, counts)
    return replace(reading, notices=notices + reading.notices)


def _read_as_told(name: str, text: Arrow, counts: Ints, options: ReadOptions) -> Reading:
    what, reading = "number", numbers.read_numbers(name, text, options.decimal)
    if name in options.date_columns:
        what, written = "date", dates.read_dates(name, text, options.day_first)
        stamps = pc.coalesce(written.values, dates.from_numbers(reading.values))
        reading = replace(written, values=stamps)
    stray = np.asarray(pc.and_(text.is_valid(), reading.values.is_null()))
    if not stray.any():
        return reading
    notice = _blanked(name, what, counts[stray].sum(), text.filter(stray))
    return replace(reading, notices=(*reading.notices, notice))


def _attempts(name: str, text: Arrow, options: ReadOptions) -> Iterator[tuple[str, Reading]]:
    as_numbers = numbers.read_numbers(name, text, options.decimal)
    if as_numbers.values.null_count == text.null_count or not dates.are_dates(text).true_count:
        yield "number", as_numbers
        return
    as_dates = dates.read_dates(name, text, options.day_first)
    if dates.are_day_numbers(as_numbers.values):
        # Excel shows a date as its number in each cell that has lost its format.
        numbered = dates.from_numbers(as_numbers.values)
        years = [pc.approximate_median(pc.year(one)).as_py() for one in (numbered, as_dates.values)]
        nearby = None not in years and abs(years[0] - years[1]) <= _NEARBY_YEARS
        share = pc.count(as_dates.values).as_py() / pc.count(text).as_py()
        if dates.is_named_as_date(name) or (nearby and share > _STRAY_SHARE):
            notices = (*as_dates.notices, f"{name!r}: read the numbers in it as dates.")
            stamps = pc.coalesce(as_dates.values, numbered)
            yield "date", replace(as_dates, values=stamps, notices=notices)
    yield "number", as_numbers
    yield "date", as_dates


def plain_digits(text: Arrow) -> Arrow:
    """Full-width digits, as a Chinese keyboard types them, become plain ones."""
    text = text.cast(pa.string())
    return text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFKC")


def _truth_values(lower: Arrow) -> Reading | None:
    true, false = pc.equal(lower, "true"), pc.equal(lower, "false")
    if pc.or_(true, false).false_count or lower.null_count == len(lower):
        return None
    # With blanks there is no plain bool column; these levels are the ones that it would have.
    return Reading(pc.if_else(true, "True", "False") if lower.null_count else true)


def _are_codes(text: Arrow) -> bool:
    """Whether numbers have leading zeros, or more digits than a float keeps."""
    suspects = text.filter(pc.match_substring_regex(text, r"^(0\d+|-?\d{16,})$"))
    if not len(suspects) or pc.match_substring_regex(text, "[.,]").true_count:
        return False
    padded = pc.starts_with(suspects, "0").true_count
    return bool(padded or pc.max(pc.abs(suspects.cast(pa.float64()))).as_py() >= _EXACT_IN_A_FLOAT)
