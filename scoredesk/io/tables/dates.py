"""Dates as people write them: `2015-11-27`, `11/27/2015`, `Dec-2011`, `2011年12月`, `27NOV15`."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.words import STRAY_SHARE
from scoredesk.io.tables.blanks import without_blanks
from scoredesk.io.tables.cells import Arrow
from scoredesk.io.tables.reading import Reading
from scoredesk.project.read_options import AmbiguousFile

# Spelled out, because strptime's month names follow the locale, which Qt changes.
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
MONTH_NUMBERS = {
    spelling: number
    for number, month in enumerate(_MONTHS, 1)
    for spelling in (month, month[:3], month[:4], str(number), f"{number:02}")
}
_PARTS = {
    "year": r"(?P<year>[12]\d{3}|9999)",
    "recent": r"(?P<year>(?:19|20)\d\d|9999)",
    "yy": r"(?P<year>[12]\d{3}|9999|\d\d)",
    "month": r"(?P<month>\d\d?)",
    "name": "(?P<month>" + "|".join(filter(str.isalpha, MONTH_NUMBERS)) + r")\.?",
    "day": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "time": r"(?:(?:t|:|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r"[ \x{202f}]?(?P<half>[ap]m)? ?(?:z|utc|[-+]\d\d(?::?\d\d)?)?)?",
}


def _form(template: str) -> str:
    return f"^{template.format(**_PARTS)}$"


_CLEAR_FORMS = [
    _form("{year}[-/.]{month}[-/.]{day}{time}"),
    # A month needs a likely year, as 1-1000 is a band.
    _form("{recent}[-/]{month}"),
    _form("{month}[-/]{recent}"),
    _form("{year} ?年 ?{month} ?月(?: ?{day} ?[日号]{time})?"),
    _form(r"{day}\.?[-/ ]?{name}[-/, ]*{yy}{time}"),
    _form("{name}[-/ ]{day}[-/, ]+{yy}{time}"),
    # Not March 12, which may be a day, a year or a car.
    _form("{name}[-/]?{yy}"),
    _form("{name},? {recent}"),
    _form("{year}[-/ ]{name}(?:[-/ ]{day}{time})?"),
]
# What the data of a format-1 project was read with, besides.
_LOOSE_FORMS = [_form(one) for one in ("{year}[-/]{month}", "{month}[-/]{year}", "{name} {yy}")]
_BY_DAY_FIRST = {
    True: _form("{day}[-/.]{month}[-/.]{yy}{time}"),
    False: _form("{month}[-/.]{day}[-/.]{yy}{time}"),
}
LAST_SHORT_YEAR = 44
TIMESTAMP = pa.timestamp("us")
_CELLS_TO_JUDGE = 500

# Excel counts days from here. The others are its numbers for 1910, 1980 and 2080.
_DAY_ZERO = np.datetime64("1899-12-30", "us")
_FIRST_DAY, _RECENT_DAY, _LAST_DAY = 3654, 29221, 65746
_DATE_WORDS = {
    *("date", "dt", "dob", "birthdate", "birthday", "datum", "fecha", "yyyymm", "yyyymmdd")
}
_LAST_DATE_WORDS = {"opened", "closed", "created", "updated", "signed", "vintage"}
_AMOUNT_WORDS = {
    *("to", "since", "at", "days", "amount", "amt", "balance", "income", "limit", "id"),
}
_MORE_AMOUNT_WORDS = {"bal", "value", "total", "sum", "price", "count", "volume"}


def is_named_as_date(name: str, *, version_1: bool = False) -> bool:
    """As `IssueDate` and `opened` are, and `paid_to_date` and `closed_loans` are not."""
    words = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    amounts = _AMOUNT_WORDS if version_1 else _AMOUNT_WORDS | _MORE_AMOUNT_WORDS
    last = words if version_1 else words[-1:]
    dated = _DATE_WORDS.intersection(words) or _LAST_DATE_WORDS.intersection(last)
    return name.endswith(("日期", "ed_at", "ed_on")) or bool(dated and amounts.isdisjoint(words))


def from_numbers(values: Arrow) -> Arrow:
    """The dates in Excel's day numbers, `20240131` and `202401`; null for any other number."""
    numbers = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
    is_day = (numbers >= _FIRST_DAY) & (numbers < _LAST_DAY)
    seconds = np.round(np.where(is_day, numbers, 0) * 86_400).astype("timedelta64[s]")
    whole = np.where((numbers == np.floor(numbers)) & (np.abs(numbers) < 1e8), numbers, 0)
    packed = np.where(whole < 1e6, 100 * whole + 1, whole).astype(np.int64)
    year, month, day = packed // 10_000, packed // 100 % 100, packed % 100
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = months + (day - 1).astype("timedelta64[D]")
    is_packed = (year >= 1900) & (year < 2100) & (month >= 1) & (month <= 12)
    is_packed &= days.astype("datetime64[M]") == months
    stamps = np.where(is_day, _DAY_ZERO + seconds, days.astype("datetime64[us]"))
    return pa.array(stamps, TIMESTAMP, mask=~(is_day | is_packed))


def are_day_numbers(values: Arrow) -> bool:
    """Whether numbers are all dates. SAS counts from 1960, which as Excel's gives no recent day."""
    last = pc.max(values).as_py() or 0
    return bool(last >= _RECENT_DAY and from_numbers(values).null_count == values.null_count)


def _forms(version_1: bool) -> list[str]:
    return _CLEAR_FORMS + _LOOSE_FORMS if version_1 else _CLEAR_FORMS


def are_dates(text: Arrow, *, version_1: bool = False) -> Arrow:
    any_form = "|".join([*_forms(version_1), _BY_DAY_FIRST[True]])
    return pc.match_substring_regex(pc.ascii_lower(text), any_form)


def holds_dates(column: "pd.Series[Any]") -> bool:
    """Whether a caller's column of text would be read as dates, were it in a file."""
    present = column.dropna()
    cells = present.iloc[:: len(present) // _CELLS_TO_JUDGE + 1].astype(str).str.strip()
    text = without_blanks(pa.array(cells.to_numpy(object), pa.string()), among_numbers=True)
    return bool((pc.mean(are_dates(text)).as_py() or 0) >= 1 - STRAY_SHARE)


def read_dates(
    name: str, text: Arrow, day_first: bool | None, *, version_1: bool = False
) -> Reading:
    """Timestamps, with null for what is no date. `day_first` decides what the column does not."""
    lower = pc.ascii_lower(text)
    clear = pc.coalesce(*(_stamps(lower, form) for form in _forms(version_1)))
    read = {first: _stamps(lower, form) for first, form in _BY_DAY_FIRST.items()}
    shown = [
        first
        for first in read
        if pc.and_(read[first].is_valid(), read[not first].is_null()).true_count
    ]
    unclear = text.filter(pc.not_equal(read[True], read[False]))
    order = shown[0] if len(shown) == 1 else day_first
    doubt = None
    if len(unclear) and order is None:
        doubt = AmbiguousFile(
            f"Column {name!r} has {unclear[0].as_py()!r}. Does the day or the month come first?",
            "day_first",
            {"day first": True, "month first": False},
        )
    values = pc.coalesce(clear, read[bool(order)], read[not order])
    notices = (f"{name!r} mixes day-first and month-first dates.",) if len(shown) > 1 else ()
    return Reading(values, notices, frozenset(("day_first", first) for first in shown), doubt)


def _stamps(text: Arrow, form: str) -> Arrow:
    """The values written in one form. A time zone is dropped: the date stays as written."""
    matches = pc.match_substring_regex(text, form).fill_null(False)
    if not matches.true_count:
        return pa.nulls(len(text), TIMESTAMP)
    found = pc.extract_regex(text.filter(matches), form)

    def part(name: str, absent: str) -> Arrow:
        if name not in found.type.names:
            return pa.repeat(absent, len(found))
        return pc.if_else(pc.equal(found.field(name), ""), absent, found.field(name))

    def whole(name: str, absent: str = "0") -> "pd.Series[int]":
        return pd.Series(part(name, absent).cast(pa.int64()).to_numpy())

    year, hour = whole("year"), whole("hour")
    year += 1900 * (year < 100) + 100 * (year <= LAST_SHORT_YEAR)
    half = part("half", "").to_pandas()
    hour = hour.where(half == "", hour % 12 + 12 * (half == "pm"))
    month = part("month", "").to_pandas().map(MONTH_NUMBERS)
    days = pd.DataFrame({"year": year, "month": month, "day": whole("day", "1")})
    seconds = 3600 * hour + 60 * whole("minute")
    micros = (1e6 * (seconds + part("second", "0").cast(pa.float64()).to_numpy())).round()
    midnight = pd.to_datetime(days, errors="coerce").dt.as_unit("us")
    stamps = pa.array(midnight + micros.to_numpy("int64").view("timedelta64[us]"), TIMESTAMP)
    return pc.replace_with_mask(pa.nulls(len(text), TIMESTAMP), matches, stamps)
