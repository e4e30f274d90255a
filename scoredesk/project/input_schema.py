"""The input schema: how each column was read in training, and so how any later cell is read.

A project stores a `ColumnSchema` for each column. With a variable's bins it gives an `InputRule`,
whose `read` is the definition that scoring and every export follow. It sees one cell at a time.

Every export reads as `read` does any cell that an unsealed row has, such a cell in other ASCII
letter case or with spaces around it, and any number written with the marks and `symbols` that
training met. ScoreDesk itself reads more: other currency signs, and `loose_key` spellings. Among
numbers, an export gives no score for other text with a digit, and takes any other word for a blank.
Among categories, it takes other text for an unseen one. The exception is a damaged number, such as
`5$5`, that dropping the `symbols` makes whole: an export reads it, and `read` gives a blank.
A cell that `doubts` finds to have two readings gets no score from either.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_number
from scoredesk.core.numerals import OTHER_MARK, SECONDS_A_DAY, read_days, read_numeral, symbols
from scoredesk.core.values import as_values, holds_numbers, level_name
from scoredesk.core.words import BLANKS, BLANKS_AMONG_NUMBERS, PADDING, TRUTH_PAIRS, TRUTHS, fold

# A column with more levels is a key or free text, whose spellings would only swell the project.
MOST_DESCRIBED = 5_000

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
_STRAIGHT = str.maketrans("‘’–—", "''--")
_MOST_BARE = 20


@dataclass(frozen=True)
class ColumnSchema:
    """What reading a column showed. The defaults describe plain numbers, or clean text.

    `numbers` is whether it was read as numbers, even if they are binned as categories.
    `symbols` is all that its numbers held besides digits, a leading sign and the decimal mark:
    thousands marks, currency, "%", "(" for (300) and "-" for 300-. With `either_mark`, many cells
    had the other decimal mark. `days` marks durations. `blanks` are the truth words, folded, that
    strayed among its numbers and so were blanks rather than 1 and 0.

    `coded` marks categories, such as 001 and 002, among which `NA` or `?` was a blank.
    `spellings` takes a `fold`ed cell to its level or word, where folding alone does not; the codes
    of labelled values are in `labels`. `lookalikes` were kept as levels of their own, though they
    resemble another level or a blank. `spellings` and `lookalikes` may come from sealed rows.
    """

    numbers: bool = False
    decimal: str = "."
    either_mark: bool = False
    symbols: tuple[str, ...] = ()
    days: bool = False
    blanks: tuple[str, ...] = ()
    coded: bool = False
    spellings: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    lookalikes: tuple[str, ...] = ()
    # As the file writes it, where that differs from the column's name in spacing.
    header: str = ""
    # The numbers that had the other decimal mark, and were blanks. They may come from sealed rows.
    damaged: tuple[str, ...] = ()
    # Whether all its numbers were whole, and whether none was a fraction that looks like 31.700.
    whole: bool = False
    no_thousandths: bool = False
    # Among percentages, a number without the sign is a fraction up to this size, or if it is one
    # of the `bare` numbers that the column had.
    largest_fraction: float | None = None
    bare: tuple[float, ...] = ()
    # The numbers that folded SPSS or Stata labels stand for, in a column that kept its numbers.
    label_codes: dict[str, float] = field(default_factory=dict)
    # Parquet holds a duration as a count of ticks, which is all that a database sees of it.
    ticks_a_day: float | None = None

    @property
    def percent(self) -> bool:
        return "%" in self.symbols

    @property
    def grouped(self) -> bool:
        """Whether the other decimal mark parted thousands."""
        return OTHER_MARK[self.decimal] in self.symbols

    @property
    def takes_either_mark(self) -> bool:
        """Whether 12,50 and 12.50 are both 12.5. Among numbers like 8,500, one is a slip."""
        return self.either_mark or not self.grouped

    def in_days(self, numbers: Floats) -> Floats:
        """No duration is 86,400 days long, so from there on a number counts ticks."""
        if self.ticks_a_day is None:
            return numbers
        return np.where(np.abs(numbers) < SECONDS_A_DAY, numbers, numbers / self.ticks_a_day)


def with_decimals(schema: ColumnSchema, numbers: Any, *, three_written: bool) -> ColumnSchema:
    """With what a column's numbers show. `three_written` says that 31.7 may have been 31.700."""
    if numbers.dtype.kind in "iu":
        return replace(schema, whole=True, no_thousandths=True)
    for some in (numbers[:1000], numbers):  # the first few usually settle both
        small = some[(np.abs(some) >= 1) & (np.abs(some) < 1000)]
        if thousandths := bool(len(small) and (three_written or (small.round(2) != small).any())):
            break
    whole = not any((np.floor(some) < some).any() for some in (numbers[:1000], numbers))
    return replace(schema, whole=whole, no_thousandths=not thousandths)


def with_percentages(schema: ColumnSchema, numbers: Floats, signed: Bools) -> ColumnSchema:
    """With the size up to which a number is a fraction. `signed` marks those that had a % sign."""
    sizes = np.where(np.isfinite(numbers), np.abs(numbers), 0)
    # 125%, doubled until there is room to spare: too coarse to tell of any one row.
    largest = 1.25 * 2.0 ** math.ceil(math.log2(max(sizes[signed].max(initial=0), 1)))
    bare = np.unique(numbers[sizes > largest])
    if len(bare) > _MOST_BARE:
        return schema
    return replace(schema, largest_fraction=largest, bare=tuple(bare.tolist()))


@dataclass(frozen=True)
class InputRule:
    """How one variable's cells are read. The first step of `read` that applies wins.

    `levels` are the categories that the bins know or, with `intervals`, the words that have a bin.
    The keys of `spellings`, and the `blanks`, are folded. A `flag` has numbers, for which true and
    false may stand.
    """

    schema: ColumnSchema
    intervals: bool
    levels: tuple[str, ...]
    spellings: dict[str, str]
    blanks: tuple[str, ...]
    flag: bool

    @property
    def numbers(self) -> bool:
        """Whether cells are parsed as numbers. As a category, a number is its shortest decimal."""
        return self.intervals or self.schema.numbers

    def read(self, cell: object) -> float | str | None:
        """A raw cell's number, level or word; None for a blank."""
        text = cell_text(cell)
        if text in self._exact:
            return text
        key = fold(text)
        if key in self.spellings:
            return self.spellings[key]
        if key in self.schema.label_codes:
            return self.read(self.schema.label_codes[key])
        text = text.strip(PADDING)
        if key in self.blanks or text in self.schema.damaged:
            return None
        if self.schema.days and (days := read_days(text)) is not None:
            return self.read(days)
        if self.numbers:
            typed = not isinstance(cell, str)
            mark, either = "." if typed else self.schema.decimal, self.schema.takes_either_mark
            numeral = TRUTHS.get(key, text) if self.flag else text
            number = read_numeral(numeral, mark, either_mark=either)
            if number is not None:
                number = float(self.schema.in_days(np.array(number)))
                return number if self.intervals else write_number(number)
        return self._by_loose_key.get(loose_key(text), None if self.numbers else text)

    @cached_property
    def _exact(self) -> frozenset[str]:
        # Text such as 1.250 is for the decimal mark to read, even if a level has that name.
        named = (*self.levels, *self.schema.lookalikes)
        return frozenset(one for one in named if not (self.numbers and _is_plain_number(one)))

    @cached_property
    def _by_loose_key(self) -> dict[str, str]:
        return _unambiguous((*self.levels, *self.schema.lookalikes), _loose_keys)


def levels_of(bins: Bins) -> tuple[str, ...]:
    """The categories that they know or, among intervals, the words."""
    members = (*(level for group in bins.groups or () for level in group), *bins.special)
    return tuple(level for level in members if isinstance(level, str))


def input_rule(schema: ColumnSchema | None, bins: Bins) -> InputRule:
    """The rule for a variable. Without a schema, the bins tell what the column held."""
    levels = levels_of(bins)
    if schema is None:
        shortest = all(_is_plain_number(one) and write_number(float(one)) == one for one in levels)
        coded = all(_is_plain_number(one) or fold(one) in TRUTHS for one in levels)
        schema = ColumnSchema(numbers=bins.numeric or (shortest and bool(levels)), coded=coded)
    numbers = bins.numeric or schema.numbers
    words = [level for level in levels if not (numbers and _is_plain_number(level))]
    rivals, alike = (*words, *schema.lookalikes), _unambiguous(words, _loose_keys)
    spellings = {} if numbers else _truths(words) | _unambiguous(rivals, _equivalents)
    for code, label in schema.labels.items():
        keys = (fold(code), *_equivalents(code)[:2])
        spellings |= dict.fromkeys(keys, alike.get(loose_key(label), label))
    spellings |= schema.spellings | _unambiguous(rivals, lambda word: [fold(word)])
    known = set(words)
    spellings = {key: level for key, level in spellings.items() if level in known}
    blanks = BLANKS_AMONG_NUMBERS if numbers or schema.coded else BLANKS
    parts_0_from_1 = len(bins.cuts) == 1 and 0 < bins.cuts[0] <= 1
    flag = numbers and (parts_0_from_1 or not {"0", "1"}.isdisjoint(levels))
    return InputRule(schema, bins.numeric, levels, spellings, blanks + schema.blanks, flag)


def cell_text(cell: object) -> str:
    """A cell of any type as text: empty for a null, 0.7 for a 32-bit 0.7, a duration in days."""
    if isinstance(cell, timedelta | np.timedelta64):
        cell = pd.Timedelta(cell) / pd.Timedelta(days=1)
    if isinstance(cell, np.float32 | np.float16):
        cell = float(str(cell))
    if (
        cell is None
        or cell is pd.NA
        or cell is pd.NaT
        or (isinstance(cell, Real) and math.isnan(cell))
    ):
        return ""
    return level_name(cell)


def loose_key(text: str) -> str:
    """What the spellings of one level have in common."""
    key = " ".join(unicodedata.normalize("NFKC", text.strip(PADDING)).lower().split())
    # Word processors curl apostrophes and lengthen dashes; people end a word with a full stop.
    key = key.translate(_STRAIGHT)
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def lookalikes(levels: Collection[str]) -> tuple[str, ...]:
    """Those of a column's levels that would be taken for a blank or for another, were they new."""
    if len(levels) > MOST_DESCRIBED:
        return ()
    keys = {level: {loose_key(level), *_equivalents(level)} for level in levels}
    uses = Counter(key for own in keys.values() for key in own)
    uses.update(BLANKS)
    return tuple(sorted(level for level, own in keys.items() if any(uses[key] > 1 for key in own)))


def frame_schema(frame: pd.DataFrame) -> dict[str, ColumnSchema]:
    """The schema of a table that came from no file, and whose cells are taken as they are."""
    return {str(name): _column_schema(column) for name, column in frame.items()}


def _column_schema(column: "pd.Series[Any]") -> ColumnSchema:
    numbers, kind = holds_numbers(column), column.dtype.kind
    if kind in "iuf":
        floats = as_values(column, numeric=True).numbers
        return with_decimals(ColumnSchema(numbers), floats, three_written=False)
    if kind != "O":
        return ColumnSchema(numbers, days=kind == "m", coded=kind == "b")
    distinct = column.dropna().unique()
    if numbers:
        text = {cell.strip(PADDING) for cell in distinct if isinstance(cell, str)}
        words = {cell for cell in text if read_numeral(cell, ".") is None}
        alike = lookalikes([word for word in words if fold(word) not in BLANKS_AMONG_NUMBERS])
        damaged = tuple(sorted(word for word in words if read_numeral(word, ",") is not None))
        found = symbols(text - words, ".")
        return ColumnSchema(True, symbols=found, lookalikes=alike, damaged=damaged)
    if len(distinct) > MOST_DESCRIBED:
        return ColumnSchema()
    levels = {name for name in map(level_name, distinct) if name.strip()}
    return ColumnSchema(coded=all(map(_equivalents, levels)), lookalikes=lookalikes(levels))


def _truths(levels: Collection[str]) -> dict[str, str]:
    """If the levels are true and false in some language: every way to write each of them."""
    by_key = _unambiguous(levels, lambda level: [fold(level)])
    pair = next((pair for pair in TRUTH_PAIRS if {*pair} <= by_key.keys()), None)
    # There is room for a word such as Unknown, but not for the grades A to T.
    if pair is None or len(levels) > 4:
        return {}
    ways = (*TRUTH_PAIRS, ("1", "0"), ("1.0", "0.0"))
    return {word: by_key[own] for way in ways for word, own in zip(way, pair, strict=True)}


def _is_plain_number(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text))


def _loose_keys(level: str) -> list[str]:
    return [loose_key(level)]


def _equivalents(level: str) -> list[str]:
    """What other programs make of a level: 1 and 1.0 of `01`, 1 of `True`, and `true` of 1."""
    text = TRUTHS.get(fold(level), fold(level))
    if not _is_plain_number(text) or len(text.lstrip("0")) > 15:
        return []
    number = write_number(float(text))
    truths = [word for word, digit in TRUTHS.items() if digit == number]
    return [number, repr(float(text)), *truths]


def _unambiguous(levels: Iterable[str], keys: Callable[[str], list[str]]) -> dict[str, str]:
    """Each key that only one of the levels has, with that level."""
    found: Mapping[str, set[str]] = defaultdict(set)
    for level in levels:
        for key in keys(level):
            found[key].add(level)
    return {key: min(fitting) for key, fitting in found.items() if len(fitting) == 1}
