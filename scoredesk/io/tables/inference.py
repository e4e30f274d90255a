"""What a column of text holds, judged by its distinct cells and the rows that have each."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.errors import listed
from scoredesk.core.numerals import read_days
from scoredesk.core.words import (
    FEW_LEVELS,
    FREQUENT,
    STRAY_SHARE,
    TRUTHS,
    are_among_numbers,
    are_slips,
)
from scoredesk.io.tables import blanks, dates, numbers
from scoredesk.io.tables.cells import Arrow, counted
from scoredesk.io.tables.levels import MOST_LEVELS, read_levels
from scoredesk.io.tables.reading import Reading
from scoredesk.project.input_schema import ColumnSchema, with_percentages
from scoredesk.project.read_options import ReadOptions

EXACT_IN_A_FLOAT = 2**53

_MOST_WORDS = 20
_MANY_CODES = 50
_NEARBY_YEARS = 10
_MOST_GRADES = 40
_WITH_A_UNIT = r"0 [^\s0]+|[^\s0]+ 0"


def read_distinct(name: str, text: Arrow, counts: Ints, options: ReadOptions) -> Reading:
    """A value for each of the trimmed, distinct cells in `text`."""
    words = blanks.without_blanks(text, among_numbers=False)
    present = blanks.without_blanks(text, among_numbers=True)
    if name in options.number_columns or name in options.date_columns:
        return _read_as_told(name, present, counts, options)
    if words.null_count == len(words):
        return Reading(pa.nulls(len(words), pa.float64()))
    if truth := _truth_values(present, counts, options):
        return truth
    notices: tuple[str, ...] = ()
    coded = False
    if pc.match_substring_regex(present, r"\d").true_count:
        digits = numbers.plain_digits(present)
        if durations := _durations(name, present, counts, options):
            return durations
        for what, reading in _attempts(name, digits, counts, options):
            read = np.asarray(reading.values.is_valid())
            stray = np.asarray(present.is_valid()) & ~read
            if not read.any():
                notices = notices or _unknown_unit(name, present)
                continue
            if what == "number" and _are_codes(digits.filter(read), counts[read], options):
                coded = not stray.any() or _are_slips(stray, counts, options)
                if _MANY_CODES < read.sum() < counts.sum() / 2:
                    notices = (_read_as(name, "codes", digits.filter(read), "^0"),)
                break
            if what == "number" and _are_grades(digits.filter(read), counts[read], options):
                notices = (_read_as(name, "grades", digits.filter(read), "-$"),)
                break
            if what == "number":
                if found := _with_words(name, reading, present, counts, options):
                    return found
            elif _are_dates(read, stray, counts, options):
                return _noting(reading, name, what, stray, present, counts)
            if counts[read].sum() > counts[stray].sum():
                shown = listed(text.filter(stray)[:4].to_pylist(), 4)
                notices = (f"{name!r} is read as text, because it has {shown} among its {what}s.",)
    reading = read_levels(name, present if coded else words, counts)
    schema = replace(reading.schema, coded=coded)
    return replace(reading, notices=notices + reading.notices, schema=schema)


def _read_as(name: str, what: str, cells: Arrow, pattern: str) -> str:
    example = cells[int(numbers.Numerals(cells).matching(pattern).argmax())].as_py()
    return (
        f"{name!r}: read {example!r} and the like as {what}. "
        "If they are amounts, name it among the number columns."
    )


def _unknown_unit(name: str, text: Arrow) -> tuple[str, ...]:
    """A notice for many numbers that all have the same word beside them, as in `2555 XOF`."""
    cells = text[:200].drop_null()
    forms = pc.replace_substring_regex(cells, r"-?\d([\d., ]*\d)?", "0").unique().to_pylist()
    if len(cells) <= _MANY_CODES or len(forms) > 1 or not re.fullmatch(_WITH_A_UNIT, forms[0]):
        return ()
    unit = forms[0].strip("0 ")
    return (f"{name!r} is read as text, because of the {unit!r}. Remove that to bin its numbers.",)


def _durations(name: str, text: Arrow, counts: Ints, options: ReadOptions) -> Reading | None:
    """Days, from cells such as `235 days`."""
    if options.version_1 or not pc.match_substring(text[:200], " day").true_count:
        return None
    days = pa.array([read_days(cell or "") for cell in text.to_pylist()], pa.float64())
    stray = np.asarray(pc.and_(text.is_valid(), days.is_null()))
    if days.null_count == len(days) or (stray.any() and not _are_slips(stray, counts, options)):
        return None
    schema = ColumnSchema(days=True, symbols=(" 00:00:00", " days", " day"))
    reading = Reading(days, (f"{name!r}: read the durations as days.",), schema=schema)
    return _noting(reading, name, "duration", stray, text, counts)


def blanked(name: str, what: str, cells: int, examples: Arrow) -> str:
    shown = listed(examples[:4].to_pylist(), 4)
    return f"{name!r}: read {counted(cells, 'cell')} among the {what}s as blank, such as {shown}."


def _noting(
    reading: Reading, name: str, what: str, lost: Bools, text: Arrow, counts: Ints
) -> Reading:
    if not lost.any():
        return reading
    cells = text.filter(lost)
    notice = blanked(name, what, counts[lost].sum(), cells)
    truths = cells.filter(_are_truths(cells)).to_pylist()
    schema = replace(reading.schema, blanks=tuple(sorted({word.lower() for word in truths})))
    return replace(reading, notices=(*reading.notices, notice), schema=schema)


def _are_truths(text: Arrow) -> Bools:
    return np.asarray(pc.is_in(pc.ascii_lower(text), pa.array(TRUTHS, text.type)))


def _are_slips(odd: Bools, counts: Ints, options: ReadOptions) -> bool:
    return not options.version_1 and are_slips(int(counts[odd].sum()), int(counts.sum()))


def _are_few(read: Bools, stray: Bools, counts: Ints) -> bool:
    """Version 1's test of the words among numbers or dates."""
    return bool(counts[stray].sum() <= STRAY_SHARE * counts[read | stray].sum() or stray.sum() <= 3)


def _are_dates(read: Bools, stray: Bools, counts: Ints, options: ReadOptions) -> bool:
    # One band such as 1-2000 beside two that look like no date is no column of dates.
    rare = counts[stray].sum() <= STRAY_SHARE * counts[read | stray].sum()
    return _are_few(read, stray, counts) and (rare or read.sum() > stray.sum() or options.version_1)


def _with_words(
    name: str, reading: Reading, text: Arrow, counts: Ints, options: ReadOptions
) -> Reading | None:
    """The numbers with their frequent words; None if the words make it a column of categories."""
    read = np.asarray(reading.values.is_valid())
    stray = np.asarray(text.is_valid()) & ~read
    reading = _with_symbols(name, reading, text, read)
    if not stray.any():
        return reading
    if options.version_1:
        few = read.sum() > FEW_LEVELS and _are_few(read, stray, counts)
        return _noting(reading, name, "number", stray, text, counts) if few else None
    damaged = stray.copy()
    damaged[stray] = numbers.are_numbers(numbers.plain_digits(text.filter(stray)))
    stray &= ~damaged
    if stray.sum() > MOST_LEVELS and not are_among_numbers(counts[stray], counts[read]):
        return None
    spelled = read_levels(name, text.filter(stray), counts[stray])
    words, uses = spelled.values.to_pylist(), Counter[str]()
    for word, count in zip(words, counts[stray].tolist(), strict=True):
        uses[word] += count
    if uses and not are_among_numbers(np.array([*uses.values()]), counts[read]):
        return None
    if damaged.any():
        notice = _damaged(name, reading, text.filter(damaged), counts[damaged])
        reading = replace(reading, notices=(*reading.notices, notice))
    commonest = sorted(uses, key=lambda word: (-uses[word], word))[:_MOST_WORDS]
    if frequent := [word for word in commonest if uses[word] >= FREQUENT]:
        kept = np.full(len(text), None, object)
        kept[stray] = [word if word in frequent else None for word in words]
        reading = _keeping(name, reading, pa.array(kept, pa.string()), frequent, spelled)
        stray[stray] = [word not in frequent for word in words]
    return _noting(reading, name, "number", stray, text, counts)


def _keeping(
    name: str, reading: Reading, words: Arrow, frequent: list[str], spelled: Reading
) -> Reading:
    spellings = {key: word for key, word in spelled.schema.spellings.items() if word in frequent}
    notice = f"{name!r}: kept {listed(frequent, 4)} among the numbers, each for a bin of its own."
    schema = replace(reading.schema, spellings=spellings)
    return replace(reading, words=words, notices=(*reading.notices, notice), schema=schema)


def _damaged(name: str, reading: Reading, cells: Arrow, counts: Ints) -> str:
    return (
        f"{name!r}: read {counted(counts.sum(), 'damaged number')} as blank, such as "
        f"{listed(cells[:3].to_pylist(), 3)}. The column's decimal mark is {reading.decimal!r}."
    )


def _with_symbols(name: str, reading: Reading, text: Arrow, read: Bools) -> Reading:
    found = text.filter(read)
    schema = _with_format(reading, text)
    padded = found.filter(pc.match_substring_regex(found, r"^0\d+$"))
    if len(padded) < _MANY_CODES / 2:
        return replace(reading, schema=schema)
    notice = (
        f"{name!r}: read {padded[0].as_py()!r} and the like as numbers. "
        "If they are codes, name it among the text columns."
    )
    return replace(reading, schema=schema, notices=(*reading.notices, notice))


def _with_format(reading: Reading, text: Arrow) -> ColumnSchema:
    """The schema, with what the numbers are written with."""
    read = reading.values.is_valid()
    found = text.filter(read)
    schema = replace(reading.schema, symbols=numbers.symbols_in(found, reading.decimal or "."))
    if not schema.percent:
        return schema
    signed = numbers.Numerals(found).matching("[%％]")
    return with_percentages(schema, np.asarray(reading.values.filter(read)), signed)


def _read_as_told(name: str, text: Arrow, counts: Ints, options: ReadOptions) -> Reading:
    digits = numbers.plain_digits(text)
    what, reading = "number", _read_numbers(name, digits, counts, options)
    if name in options.date_columns:
        what, written = (
            "date",
            dates.read_dates(name, digits, options.day_first, version_1=options.version_1),
        )
        stamps = pc.coalesce(written.values, dates.from_numbers(reading.values))
        reading = replace(written, values=stamps)
    else:
        reading = replace(reading, schema=_with_format(reading, text))
    stray = np.asarray(pc.and_(text.is_valid(), reading.values.is_null()))
    return _noting(reading, name, what, stray, text, counts)


def _read_numbers(name: str, text: Arrow, counts: Ints, options: ReadOptions) -> Reading:
    if options.version_1:
        return numbers.read_as_version_1(text, options.decimal)
    return numbers.read_numbers(name, text, options.decimal, counts)


def _attempts(
    name: str, text: Arrow, counts: Ints, options: ReadOptions
) -> Iterator[tuple[str, Reading]]:
    as_numbers, old = _read_numbers(name, text, counts, options), options.version_1
    if (
        as_numbers.values.null_count == text.null_count
        or not dates.are_dates(text, version_1=old).true_count
    ):
        yield "number", as_numbers
        return
    as_dates = dates.read_dates(name, text, options.day_first, version_1=old)
    if dates.are_day_numbers(as_numbers.values):
        # Excel shows a date as its number in each cell that has lost its format.
        numbered = dates.from_numbers(as_numbers.values)
        years = [pc.approximate_median(pc.year(one)).as_py() for one in (numbered, as_dates.values)]
        nearby = None not in years and abs(years[0] - years[1]) <= _NEARBY_YEARS
        share = pc.count(as_dates.values).as_py() / pc.count(text).as_py()
        if dates.is_named_as_date(name, version_1=old) or (nearby and share > STRAY_SHARE):
            notices = (*as_dates.notices, f"{name!r}: read the numbers in it as dates.")
            stamps = pc.coalesce(as_dates.values, numbered)
            yield "date", replace(as_dates, values=stamps, notices=notices)
    yield "number", as_numbers
    yield "date", as_dates


def _truth_values(text: Arrow, counts: Ints, options: ReadOptions) -> Reading | None:
    if len(text) > _MANY_CODES:
        return None
    truths = _are_truths(text)
    stray = np.asarray(text.is_valid()) & ~truths
    if not truths.any() or (stray.any() and not _are_slips(stray, counts, options)):
        return None
    true = pc.if_else(truths, pc.equal(pc.ascii_lower(text), "true"), None)
    # With blanks there is no plain bool column; these levels are the ones that it would have.
    levels = pc.coalesce(pc.if_else(true, "True", "False"), text.cast(pa.string()))
    return Reading(levels if true.null_count else true, schema=ColumnSchema(coded=True))


def _are_grades(text: Arrow, counts: Ints, options: ReadOptions) -> bool:
    """Whether a minus sign is a notch on a short scale, as in 1, 1-, 2, 2-."""
    if options.version_1 or len(text) > _MOST_GRADES:
        return False
    cells = numbers.Numerals(text)
    notched = cells.matching("-$")
    short = cells.matching(r"^(1?\d|20)-?$").all()
    return bool(short and notched.any() and not _are_slips(notched, counts, options))


def _are_codes(text: Arrow, counts: Ints, options: ReadOptions) -> bool:
    """Whether numbers have leading zeros, or more digits than a float keeps."""
    cells = numbers.Numerals(text)
    suspects = cells.matching(r"^(0\d+|-?\d{16,})$")
    if not suspects.any():
        return False
    fractions = cells.matching("[.,]")
    if fractions.any() and not _are_slips(fractions, counts, options):
        return False
    sizes = np.zeros(len(text))
    sizes[suspects] = np.abs(text.filter(suspects).cast(pa.float64()))
    long = sizes >= EXACT_IN_A_FLOAT
    telling = long | (suspects & cells.matching("^0"))
    if not telling.any() or _are_slips(telling, counts, options):
        return False
    return options.version_1 or bool(long.any()) or not _are_padded_amounts(cells, sizes, counts)


def _are_padded_amounts(cells: numbers.Numerals, sizes: Floats, counts: Ints) -> bool:
    """Many values that recur, and do not count up from 1 as the codes of a list do."""
    if not _MANY_CODES < len(sizes) < counts.sum():
        return False
    if counts[cells.matching("^00")].sum() > counts.sum() / 2 and len(sizes) < sizes.max() / 2:
        return True  # in a field far wider than they need
    short = cells.matching(r"^\d{1,4}$")
    if counts[~short].sum() > STRAY_SHARE * counts.sum():
        return False
    values = np.asarray(cells.text.filter(short).cast(pa.float64()))
    low, high = values.min(), np.quantile(values, 1 - STRAY_SHARE)
    # Days such as 000 to 179 start at zero. Scores such as 0300 to 0849 leave a digit unused.
    spare_digit = counts[cells.matching("^0")].sum() >= (1 - STRAY_SHARE) * counts.sum()
    return bool(len(values) > (high - low) / 4 and (low == 0 or (low > 1 and spare_digit)))
