"""Reading a date from its text, by the places in which training found its year, month and day."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import product
from typing import TypeAlias

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.formula.parts import EPOCH
from scoredesk.core.words import ASCII_LOWER
from scoredesk.exports.number_formats import DIGIT
from scoredesk.exports.steps.calendar import Date, last_day
from scoredesk.exports.steps.step import Kind, Op, Step, any_of, blank, choose, constant, step
from scoredesk.io.tables.dates import LAST_SHORT_YEAR, MONTH_NUMBERS
from scoredesk.project.read_options import AmbiguousFile

# Gives each text's days since 1970 as ScoreDesk reads it, or NaN.
DateReader: TypeAlias = Callable[[Sequence[str]], Floats]

_LETTER = "[a-z]"
_NAMES = {name: month for name, month in MONTH_NUMBERS.items() if name.isalpha()}
_TIME = re.compile(r"(t|:|,? +)[0-9][0-9]?:[0-9][0-9](?!:[0-9][0-9]:).*")
_PIECE = re.compile(r"[0-9]+|(?<=[0-9])(?:st|nd|rd|th)|[a-z]+|.", re.DOTALL)
_ORDINALS = ("st", "nd", "rd", "th")
_TRIED = date(2011, 10, 12)  # whose month could be a day, and whose day could be a month
_EXCEL_DAYS_TO_1970 = 25_569


@dataclass(frozen=True)
class Piece:
    """`role` is y, m or d, n for a month's name, x for Excel's day, or empty. `letter` is a
    character class."""

    role: str
    letter: str
    width: int


@dataclass(frozen=True)
class Layout:
    """One way to write a date. After it may come one of the `ends`, and then anything."""

    pieces: tuple[Piece, ...]
    ends: str = " tT:,"

    @property
    def patterns(self) -> tuple[str, str]:
        start = "^" + "".join(piece.letter * piece.width for piece in self.pieces)
        return f"{start}$", f"{start}[{self.ends}]"

    def part(self, text: Step, role: str) -> Step | None:
        start = 1
        for piece in self.pieces:
            if piece.role == role:
                return text.part(start, piece.width)
            start += piece.width
        return None

    @property
    def roles(self) -> str:
        return "".join(piece.role for piece in self.pieces)

    @property
    def short_year(self) -> bool:
        return Piece("y", DIGIT, 2) in self.pieces

    def write(self, day: date) -> str:
        """A number that is too wide for its place is not cut short."""
        numbers = {"y": day.year % 100 if self.short_year else day.year, "m": day.month}
        numbers |= {"d": day.day, "x": (day - EPOCH).days + _EXCEL_DAYS_TO_1970}

        def written(piece: Piece) -> str:
            if piece.role == "n":
                fitting = (one for one, month in _NAMES.items() if month == day.month)
                return min(fitting, key=lambda one: abs(len(one) - piece.width))
            if piece.role:
                return f"{numbers[piece.role]:0{piece.width}}"
            return "th" if piece.letter == _LETTER else piece.letter[1:-1]

        return "".join(map(written, self.pieces))


_DASH = Piece("", "[-]", 1)
_YEAR, _MONTH, _DAY = Piece("y", DIGIT, 4), Piece("m", DIGIT, 2), Piece("d", DIGIT, 2)
# As every database shows a stored date.
ISO = Layout((_YEAR, _DASH, _MONTH, _DASH, _DAY))
_NUMBERED = {
    8: [Layout((_YEAR, _MONTH, _DAY), ".")],
    6: [Layout((_YEAR, _MONTH), ".")],
    **{width: [Layout((Piece("x", DIGIT, n),), ".") for n in (5, 4)] for width in (4, 5)},
}


@dataclass(frozen=True)
class DateFormat:
    """`listed` are the texts that no layout reads rightly, with their days since 1970 or None."""

    layouts: tuple[Layout, ...]
    listed: tuple[tuple[str, float | None], ...] = ()

    def read(self, cell: Step) -> tuple[Date, Step]:
        """The date, and the test of whether the cell has a digit but is none that can be read."""
        reading = _Reading(self, cell)
        return reading.date, reading.unread


def date_format(met: Sequence[str], read: DateReader) -> DateFormat:
    """For a column that held these texts."""
    texts = list(dict.fromkeys(text.strip(" ").translate(ASCII_LOWER) for text in met))
    days = read(texts)
    dated = [text for text, day in zip(texts, days, strict=True) if not np.isnan(day)]
    shown = set(map(_shape, dated))
    found = (layout for shape in sorted(shown) for layout in _layouts(shape, read))
    layouts = tuple({one.patterns: one for one in (ISO, *found)}.values())
    fits = re.compile("|".join(pattern for one in layouts for pattern in one.patterns)).search
    listed = (
        (text, None if np.isnan(day) else day)
        for text, day in zip(texts, days.tolist(), strict=True)
        if (re.search(DIGIT, text) if np.isnan(day) else not fits(text))
    )
    return DateFormat(layouts, tuple(sorted(listed)))


def _shape(text: str) -> tuple[tuple[str, int], ...]:
    """The character class and the width of each piece. An ordinal's ending has a width of 0."""
    if numbered := re.fullmatch("([0-9]+)([.][0-9]+)?", text):
        return ((DIGIT, len(numbered[1])),)
    return tuple(map(_class_of, _PIECE.findall(_TIME.sub("", text))))


def _class_of(piece: str) -> tuple[str, int]:
    if piece.isascii() and piece.isalnum():
        return DIGIT if piece.isdigit() else _LETTER, 0 if piece in _ORDINALS else len(piece)
    return f"[{piece}]", 1


def _layouts(shape: tuple[tuple[str, int], ...], read: DateReader) -> Iterator[Layout]:
    """The shape in the order that ScoreDesk reads it, at each width that its pieces can have."""
    if len(shape) == 1:
        yield from _NUMBERED.get(shape[0][1], ())
        return
    # Any other mark is padding, or has a meaning in some language's patterns.
    marks = {letter for letter, _ in shape} - {DIGIT, _LETTER}
    if not all(mark[1] in "-/., 年月日号" for mark in marks):
        return
    for order in ("ymd", "dmy", "mdy", "ym", "my"):
        if (layout := _in_order(shape, order)) is not None:
            wanted = _TRIED if "d" in order else _TRIED.replace(day=1)
            with suppress(AmbiguousFile):  # training never showed whether the day comes first
                if read([layout.write(wanted)])[0] == (wanted - EPOCH).days:
                    yield from _at_each_width(layout)
                    return


def _in_order(shape: Iterable[tuple[str, int]], order: str) -> Layout | None:
    roles, pieces = list(order), []
    for letter, width in shape:
        if letter not in (DIGIT, _LETTER) or not width:
            pieces.append(Piece("", letter, width or 2))
        elif not roles or (letter == _LETTER and roles[0] != "m"):
            return None
        else:
            role = roles.pop(0)
            pieces.append(Piece("n" if letter == _LETTER else role, letter, width))
    return None if roles else Layout(tuple(pieces))


def _at_each_width(layout: Layout) -> Iterator[Layout]:
    unpadded = any(piece.role and piece.width == 1 for piece in layout.pieces)

    def widths(piece: Piece) -> Iterable[int]:
        if piece.role == "n" and piece.width > 3:
            return sorted({len(name) for name in _NAMES})
        return (1, 2) if unpadded and piece.role in ("m", "d") else (piece.width,)

    choices = ([Piece(one.role, one.letter, n) for n in widths(one)] for one in layout.pieces)
    return map(Layout, product(*choices))


@dataclass(frozen=True)
class _Reading:
    format: DateFormat
    cell: Step

    @cached_property
    def text(self) -> Step:
        pieces = (piece for one in self.format.layouts for piece in one.pieces)
        lettered = any(piece.letter == _LETTER for piece in pieces)
        lettered |= any(re.search(_LETTER, text) for text, _ in self.format.listed)
        return step(Op.LOWER, Kind.TEXT, self.cell) if lettered else self.cell

    @cached_property
    def is_listed(self) -> Step:
        return self.text.among(text for text, _ in self.format.listed)

    def fits(self, wanted: Callable[[Layout], object] = bool) -> Step:
        return any_of(self.text.holds(*one.patterns) for one in self.format.layouts if wanted(one))

    @property
    def unread(self) -> Step:
        return self.text.holds(DIGIT) & (self.fits() | self.is_listed).fails

    def _text_of(self, role: str) -> Step:
        parts = ((one, one.part(self.text, role)) for one in self.format.layouts)
        found = [(self.text.holds(*one.patterns), part) for one, part in parts if part is not None]
        return choose(*found) if found else blank(Kind.TEXT)

    def _number(self, role: str) -> Step:
        return step(Op.TO_NUMBER, Kind.NUMBER, self._text_of(role))

    @property
    def date(self) -> Date:
        year, month, day = self._written()
        valid = (day >= 1) & (day <= last_day(year, month))
        parts = [choose((valid, one)) for one in (year, month, day)]
        # What is listed, or is Excel's number, comes as a count of days.
        days = self._number("x") - _EXCEL_DAYS_TO_1970
        counted = self.is_listed | self.fits(lambda one: one.roles == "x")
        if dated := [(self.text.equals(t), n) for t, n in self.format.listed if n is not None]:
            days = choose(
                *dated, otherwise=choose((self.is_listed, blank(days.kind)), otherwise=days)
            )
        other = Date.of_days(days).parts[:3]
        pairs = zip(other, parts, strict=True)
        return Date.of_parts(*(choose((counted, one), otherwise=own) for one, own in pairs))

    def _written(self) -> tuple[Step, Step, Step]:
        year, name = self._number("y"), self._text_of("n")
        century = choose((year <= LAST_SHORT_YEAR, 2000), otherwise=1900)
        year = choose((self.fits(lambda one: one.short_year), year + century), otherwise=year)
        by_name = (
            (name.among(one for one in _NAMES if _NAMES[one] == month), month)
            for month in range(1, 13)
        )
        month = step(Op.COALESCE, Kind.NUMBER, self._number("m"), choose(*by_name))
        day = choose(
            (self.fits(lambda one: "d" not in one.roles), constant(1)), otherwise=self._number("d")
        )
        # 25/12/2020 has only one reading, whichever order its column has.
        swapped = self.fits(lambda one: one.roles in ("dmy", "mdy")) & (month > 12)
        return (
            year,
            choose((swapped, day), otherwise=month),
            choose((swapped, month), otherwise=day),
        )
