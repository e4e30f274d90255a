"""A column of numbers as people write them, and the decimal mark that it shows."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.numerals import (
    CURRENCY,
    MINUS_SIGNS,
    NO_CENTS,
    NUMBER,
    NUMBER_IN_VERSION_1,
    ORNAMENT,
    OTHER_MARK,
    SIMPLE_NUMBER,
    read_numeral,
    symbols,
)
from scoredesk.core.words import STRAY_SHARE, are_slips
from scoredesk.io.tables import blanks
from scoredesk.io.tables.cells import Arrow
from scoredesk.io.tables.reading import Reading
from scoredesk.project.input_schema import MOST_DESCRIBED, ColumnSchema
from scoredesk.project.read_options import AmbiguousFile

_BLANKS = frozenset([*blanks.SPELLINGS, None])
_PLAIN = {mark: re.compile(rf"(-?\d+([{mark}]\d+)?([eE][-+]?\d+)?\n)+") for mark in ".,"}
_NO_THOUSANDS = re.compile(r"(?m)^(?:-?0[.,]|.*\d{4}[.,]|.*[.,](?:\d\d?$|\d{4}))")


def plain_mark(cells: Iterable[str | None]) -> str | None:
    """The decimal mark, if these few cells are beyond doubt plain fractions."""
    sample = "".join(f"{cell}\n" for cell in cells if cell not in _BLANKS)
    mark = "," if "," in sample else "."
    if mark not in sample or not _PLAIN[mark].fullmatch(sample):
        return None
    telling, rows = len(_NO_THOUSANDS.findall(sample)), sample.count("\n")
    sure = _outweigh(telling, sample.count(mark) - telling) and not are_slips(telling, rows)
    return mark if sure else None


def _outweigh(telling: int, unclear: int) -> bool:
    """Whether the cells that show a mark are enough to settle those, like 8,500, that do not."""
    return telling >= max(min(unclear, 2), STRAY_SHARE * (telling + unclear), 1)


def cast_fractions(text: Arrow, mark: str) -> Arrow:
    """Plain numbers and the usual blanks, quickly. Raises `ArrowInvalid` at any other cell."""
    text = blanks.without_usual_blanks(text)
    if mark == ",":
        # Turning points into junk makes the cast refuse thousands.
        text = pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")
    return text.cast(pa.float64())


def are_numbers(text: Arrow) -> Arrow:
    return pc.or_(*(pc.match_substring_regex(text, form) for form in _forms(text).values()))


def _forms(text: Arrow) -> dict[str, str]:
    with_currency = pc.match_substring_regex(text, CURRENCY)
    return NUMBER if pc.any(with_currency).as_py() else SIMPLE_NUMBER


def plain_digits(text: Arrow) -> Arrow:
    """Full-width digits, as a Chinese keyboard types them, become plain ones."""
    text = text.cast(pa.string())
    return text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFKC")


@dataclass(frozen=True)
class Numerals:
    """Distinct cells, trimmed and in `plain_digits`, and what each decimal mark makes of them."""

    text: Arrow
    # Version 1 knew fewer currencies, and took the dash of 7.573,- for a minus sign.
    version_1: bool = False

    @cached_property
    def fit(self) -> dict[str, Bools]:
        """For each mark, the cells that are numbers with it."""
        forms = NUMBER_IN_VERSION_1 if self.version_1 else _forms(self.text)
        return {mark: self.matching(form) for mark, form in forms.items()}

    @cached_property
    def only(self) -> dict[str, Bools]:
        return {mark: self.fit[mark] & ~self.fit[other] for mark, other in OTHER_MARK.items()}

    @cached_property
    def fractions(self) -> dict[str, Bools]:
        """Of the cells that fit `only` one mark, those that have it: 12,50 but not 1.250.000."""
        return {mark: cells & self.having(mark) for mark, cells in self.only.items()}

    @cached_property
    def unclear(self) -> Bools:
        """The cells, such as 1,250, whose value hangs on the mark."""
        return self.fit["."] & self.fit[","] & self.matching(r"\d[.,]\d")

    def having(self, part: str) -> Bools:
        return np.asarray(pc.match_substring(self.text, part).fill_null(False))

    def matching(self, pattern: str) -> Bools:
        return np.asarray(pc.match_substring_regex(self.text, pattern).fill_null(False))

    def first(self, cells: Bools) -> str:
        return str(self.text[int(cells.argmax())])

    def values(self, mark: str, by_other: Bools) -> Arrow:
        """Floats, read with `mark` except for the cells `by_other`; null for what is no number."""
        values = self._values(self.fit[mark] & ~by_other, mark)
        if not by_other.any():
            return values
        return pc.coalesce(values, self._values(by_other, OTHER_MARK[mark]))

    def _values(self, chosen: Bools, mark: str) -> Arrow:
        return _floats(pc.if_else(chosen, self.text, None), mark, no_cents=not self.version_1)


def read_numbers(
    name: str, text: Arrow, decimal: str | None, counts: Ints | None = None
) -> Reading:
    """Floats, with null for what is no number. `decimal` decides only what the column does not.

    `counts` holds the rows that each cell of `text` stands for, if not one.
    """
    cells = Numerals(text)

    def rows(chosen: Bools) -> int:
        return int((chosen if counts is None else counts[chosen]).sum())

    numbers, unclear = rows(cells.fit["."] | cells.fit[","]), rows(cells.unclear)
    votes = Counter({mark: rows(chosen) for mark, chosen in cells.fractions.items()})
    # Beside real fractions, 209.388.493.582 is a damaged one, however many there are.
    if not votes.total() or are_slips(votes.total(), numbers):
        votes = Counter({mark: rows(chosen) for mark, chosen in cells.only.items()})
    ((likeliest, telling),) = votes.most_common(1)
    sure = _outweigh(telling, unclear) and telling > votes[OTHER_MARK[likeliest]]
    mark = likeliest if sure else decimal
    doubtful = cells.first(cells.unclear) if unclear and mark is None else ""
    used = mark or likeliest
    other = OTHER_MARK[used]
    # Among numbers like 8,500, a rare 12,50 may be 12.5 or 12,500.
    mixed, grouped = rows(cells.fractions[other]), (cells.fit[used] & cells.having(other)).any()
    either = mixed > STRAY_SHARE * numbers or bool(mixed and not grouped)
    firm = sure and not are_slips(telling, numbers)
    by_other = cells.fractions[other] & either
    damaged = text.filter(cells.only[other] & ~by_other)[:MOST_DESCRIBED].to_pylist()
    return Reading(
        cells.values(used, by_other),
        shows=frozenset([("decimal", used)] if firm else []),
        doubt=ask_for_mark(name, doubtful) if doubtful else None,
        doubtful_cell=doubtful,
        leaning=likeliest if telling > 1 else None,
        decimal=used if unclear or telling else None,
        schema=ColumnSchema(
            either_mark=either or (sure and not firm and not grouped),
            damaged=tuple(sorted(damaged)),
        ),
        three_decimals=bool(cells.matching(rf"[{used}]\d{{3}}(\D|$)").any()),
    )


def read_as_version_1(text: Arrow, decimal: str | None) -> Reading:
    """One cell was enough to decide the mark, and a cell that fitted either mark was a number."""
    cells = Numerals(text, version_1=True)
    shown = [mark for mark, chosen in cells.only.items() if chosen.any()]
    mark = shown[0] if len(shown) == 1 else decimal or "."
    values = cells.values(mark, cells.only[OTHER_MARK[mark]])
    return Reading(values, decimal=mark, schema=ColumnSchema(either_mark=True))


def symbols_in(text: Arrow, mark: str) -> tuple[str, ...]:
    """The `symbols` of cells that are numbers."""
    ornate = text.filter(pc.match_substring_regex(text, f"[^0-9{mark}-]|-$"))
    return symbols(pc.replace_substring_regex(ornate, "[0-9]+", "0").unique().to_pylist(), mark)


def _floats(text: Arrow, mark: str, *, no_cents: bool = False) -> Arrow:
    """Rewrite as plain numbers, so that one correctly rounded parse gives the value."""
    ornate = pc.match_substring_regex(text, r"[^\d.,+-]|-$").true_count
    if ornate:
        text = pc.replace_substring_regex(text, ORNAMENT, "")
    bare = pc.replace_substring(pc.replace_substring(text, OTHER_MARK[mark], ""), ",", ".")
    if not ornate:
        return bare.cast(pa.float64())
    if no_cents:
        bare = pc.replace_substring_regex(bare, NO_CENTS, "")
    negative = pc.match_substring_regex(bare, f"^[{MINUS_SIGNS}(]|-$")
    percent = pc.match_substring(bare, "%")
    bare = pc.utf8_trim(bare, f"{MINUS_SIGNS}+()%")
    scaled = pc.match_substring_regex(bare, "[eE]")
    # 83.7e-2 is exactly 0.837, which 83.7 / 100 is not.
    bare = pc.if_else(
        pc.and_not(percent, scaled), pc.binary_join_element_wise(bare, "e-2", ""), bare
    )
    values = bare.cast(pa.float64())
    values = pc.if_else(pc.and_(percent, scaled), pc.divide(values, 100), values)
    return pc.if_else(negative, pc.negate(values), values)


def hundredths(numbers: Floats) -> Floats:
    """Each number as if it had a percent sign."""
    finite = pa.array(numbers, mask=~np.isfinite(numbers)).cast(pa.string())
    scaled = _floats(pc.binary_join_element_wise(finite, "%", ""), ".")
    return np.asarray(scaled.to_numpy(zero_copy_only=False))


def ask_for_mark(name: str, cell: str) -> AmbiguousFile:
    """The question about a cell that is a number with either mark."""
    return AmbiguousFile(
        f"Column {name!r} has {cell!r}. Is the decimal mark a point or a comma?",
        "decimal",
        {f"{read_numeral(cell, mark):g}": mark for mark in ".,"},
    )
