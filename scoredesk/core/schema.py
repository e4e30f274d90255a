"""The input schema: how each column was read in training, and so how any later cell is read.

A project stores a `ColumnSchema` for each column. With a variable's bins it gives an `InputRule`,
whose `read` is the definition that scoring and every export follow. It sees one cell at a time.

Every export reads as `read` does any cell that training met, such a cell in other ASCII letter case
or with spaces around it, and any number written with the marks and `symbols` that training met.
ScoreDesk itself also reads other currency signs, and `loose_key` spellings, and reports the latter.
To an export such a cell may be a blank or an unseen category.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from numbers import Real

import numpy as np

from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_number
from scoredesk.core.numerals import read_numeral
from scoredesk.core.values import level_name
from scoredesk.core.words import BLANKS, BLANKS_AMONG_NUMBERS, PADDING, fold

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
_TRUTHS = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class ColumnSchema:
    """What reading a column showed. The defaults describe plain numbers, or clean text.

    `numbers` is whether it was read as numbers, even if they are binned as categories.
    `symbols` is all that its numbers held besides digits, a leading sign and the decimal mark:
    thousands marks, currency, "%", "(" for (300) and "-" for 300-. With `either_mark`, many cells
    had the other decimal mark. `days` marks durations.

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
    coded: bool = False
    spellings: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    lookalikes: tuple[str, ...] = ()

    @property
    def percent(self) -> bool:
        return "%" in self.symbols


@dataclass(frozen=True)
class InputRule:
    """How one variable's cells are read. The first step of `read` that applies wins.

    `levels` are the categories that the bins know or, with `intervals`, the words that have a bin.
    The keys of `spellings`, and the `blanks`, are folded.
    """

    schema: ColumnSchema
    intervals: bool
    levels: tuple[str, ...]
    spellings: dict[str, str]
    blanks: tuple[str, ...]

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
        if key in self.blanks:
            return None
        text = text.strip(PADDING)
        if self.numbers:
            typed = not isinstance(cell, str)
            mark, either = "." if typed else self.schema.decimal, self.schema.either_mark
            number = read_numeral(_TRUTHS.get(key, text), mark, either_mark=either)
            if number is not None:
                return number if self.intervals else write_number(number)
        return self._by_loose_key.get(loose_key(text), None if self.numbers else text)

    @cached_property
    def _exact(self) -> frozenset[str]:
        # Text such as 1.250 is for the decimal mark to read, even if a level has that name.
        named = (*self.levels, *self.schema.lookalikes)
        return frozenset(one for one in named if not (self.numbers and _is_plain_number(one)))

    @cached_property
    def _by_loose_key(self) -> dict[str, str]:
        return _unambiguous(self.levels, lambda level: [loose_key(level)])


def input_rule(schema: ColumnSchema | None, bins: Bins) -> InputRule:
    """The rule for a variable. Without a schema, the bins tell what the column held."""
    members = (*(level for group in bins.groups or () for level in group), *bins.special)
    levels = tuple(level for level in members if isinstance(level, str))
    if schema is None:
        shortest = all(_is_plain_number(one) and write_number(float(one)) == one for one in levels)
        coded = all(_is_plain_number(one) or fold(one) in _TRUTHS for one in levels)
        schema = ColumnSchema(numbers=bins.numeric or (shortest and bool(levels)), coded=coded)
    numbers = bins.numeric or schema.numbers
    words = [level for level in levels if not (numbers and _is_plain_number(level))]
    met = {**schema.labels, **schema.spellings}
    spellings = {
        **({} if numbers else _unambiguous(words, _equivalents)),
        **{f"{code}.0": label for code, label in schema.labels.items() if code.isdigit()},
        **met,
        **_unambiguous(words, lambda word: [fold(word)]),
    }
    known = set(words)
    spellings = {key: level for key, level in spellings.items() if level in known}
    blanks = BLANKS_AMONG_NUMBERS if numbers or schema.coded else BLANKS
    return InputRule(schema, bins.numeric, levels, spellings, blanks)


def cell_text(cell: object) -> str:
    """A cell of any type as text: empty for a null, 0.7 for a 32-bit 0.7, a duration in days."""
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if isinstance(cell, np.float32 | np.float16):
        cell = float(str(cell))
    if cell is None or (isinstance(cell, Real) and math.isnan(cell)):
        return ""
    return level_name(cell)


def loose_key(text: str) -> str:
    """What the spellings of one level have in common."""
    key = " ".join(unicodedata.normalize("NFKC", text.strip(PADDING)).lower().split())
    # Word processors curl apostrophes and lengthen dashes; people end a word with a full stop.
    key = key.translate(_STRAIGHT)
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


_STRAIGHT = str.maketrans("‘’–—", "''--")


def _is_plain_number(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text))


def _equivalents(level: str) -> list[str]:
    """What other programs make of a level: 1 and 1.0 of `01`, 1 of `True`, and `true` of 1."""
    text = _TRUTHS.get(fold(level), fold(level))
    if not _is_plain_number(text) or len(text.lstrip("0")) > 15:
        return []
    number = write_number(float(text))
    truths = [word for word, digit in _TRUTHS.items() if digit == number]
    return [number, repr(float(text)), *truths]


def _unambiguous(levels: Iterable[str], keys: Callable[[str], list[str]]) -> dict[str, str]:
    """Each key that only one of the levels has, with that level."""
    found: Mapping[str, set[str]] = defaultdict(set)
    for level in levels:
        for key in keys(level):
            found[key].add(level)
    return {key: min(fitting) for key, fitting in found.items() if len(fitting) == 1}
