"""What an export knows of a variable's column: how it is read, and the cells that it held."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bins import Bins
from scoredesk.core.numerals import NO_CENTS
from scoredesk.core.values import Values
from scoredesk.exports.number_formats import NUMERAL, NumberFormat, number_format
from scoredesk.project.doubts import Doubts, doubts_for
from scoredesk.project.input_schema import InputRule
from scoredesk.project.span import Span


@dataclass(frozen=True, eq=False)
class Rows:
    """For each open row, its number, and its text's place among the distinct ones or else -1."""

    numbers: Floats
    places: Ints


@dataclass(frozen=True, eq=False)
class Met:
    """A column's distinct cells outside the sealed rows, each with the bin it was counted in.

    `texts` are Arrow strings, as the data file writes them; `as_numbers` marks those that were
    read as numbers. `numbers` are the rows' clean values, and `typed` is whether the file holds
    those. A column that a formula reads has its `rows` too, and a value stands for a bin.
    """

    texts: Any = field(default_factory=lambda: pa.array([], pa.string()))
    text_bins: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    as_numbers: Any = field(default_factory=lambda: pa.array([], pa.bool_()))
    numbers: Floats = field(default_factory=lambda: np.zeros(0))
    number_bins: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    typed: bool = False
    rows: Rows | None = None


@dataclass(frozen=True, eq=False)
class Input:
    """`rule` holds nothing that only sealed rows do."""

    bins: Bins
    rule: InputRule
    met: Met = field(default_factory=Met)
    span: Span | None = None

    def bins_of(self, cells: Iterable[object]) -> Ints:
        """Where ScoreDesk itself puts each of these raw cells."""
        return self.bins_of_values([self.rule.read(cell) for cell in cells])

    def bins_of_values(self, read: Sequence[float | str | None]) -> Ints:
        texts = sorted({value for value in read if isinstance(value, str)})
        places: dict[object, int] = {text: at for at, text in enumerate(texts)}
        words = Values(np.array([places.get(one, np.nan) for one in read], float), tuple(texts))
        if not self.rule.intervals:
            return self.bins.assign(words)
        numbers = np.array([np.nan if one in places else one for one in read], float)
        return self.bins.assign(Values(numbers, words=words))

    @cached_property
    def named(self) -> list[str]:
        """The levels and words that have a bin, without those that are matched as numbers."""
        rule = self.rule
        return [level for level in rule.levels if not (rule.numbers and re.match(NUMERAL, level))]

    @cached_property
    def format(self) -> NumberFormat:
        return number_format(self.rule.schema, self._odd_numbers)

    @cached_property
    def doubts(self) -> Doubts:
        """The cells that the code gives no score for, rather than a wrong one."""
        found = doubts_for(self.rule.schema, self.span)
        # Moving a minus sign to the front would make a debt of 7.573,-.
        no_cents = ("[.,]-$",) if self.format.trailing_minus and self.span else ()
        if any(re.search(NO_CENTS, symbol) for symbol in self.rule.schema.symbols):
            no_cents = ()
        bare = tuple(number for number in found.bare if number in self.met.numbers)
        # Where no mark is dropped, text with another is no numeral, and gets no score as it is.
        other_mark = () if self.format.plain else found.other_mark + no_cents
        return replace(found, other_mark=other_mark, bare=bare)

    @cached_property
    def words(self) -> list[str]:
        """The cells met that are no numbers, or that `format` does not read."""
        met, odd = self.met, pa.array(self._odd_numbers, pa.string())
        others = met.texts.filter(pc.invert(met.as_numbers))
        return sorted([*others.to_pylist(), *odd.filter(self.format.unread(odd)).to_pylist()])

    @cached_property
    def _odd_numbers(self) -> list[str]:
        numbers = self.met.texts.filter(self.met.as_numbers)
        return list(numbers.filter(number_format(self.rule.schema).unread(numbers)).to_pylist())
