"""What an export knows of a column that a formula reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scoredesk.core.arrays import Floats
from scoredesk.core.bins import Bins
from scoredesk.core.formula.tree import Type
from scoredesk.exports.inputs import Input, Met
from scoredesk.exports.spellings import texts_to_try
from scoredesk.exports.steps.dates import DateFormat, date_format
from scoredesk.io.new_rows.dates import DateReader
from scoredesk.project.derived import RawInput
from scoredesk.project.fitted_model import Term
from scoredesk.project.input_schema import ColumnSchema, InputRule, input_rule
from scoredesk.project.read_options import ReadOptions


@dataclass(frozen=True, eq=False)
class FormulaInput:
    """`term` is the column's own, if it is on the card too, and then one reading serves both.

    `schema` holds nothing that only sealed rows do. `respelt` are the levels that the data also
    writes in other ways.
    """

    name: str
    raw: RawInput
    schema: ColumnSchema | None
    options: ReadOptions
    term: Term | None
    met: Met
    respelt: tuple[str, ...] = ()

    @property
    def header(self) -> str:
        return (self.schema and self.schema.header) or self.name

    @cached_property
    def _rule(self) -> InputRule:
        own = input_rule(self.schema, self.term.bins) if self.term else None
        if self.raw.type is Type.NUMBER:
            rule = own if own and own.numbers else input_rule(self.schema, self.raw.bins)
            words = (*Input(Bins(), rule).named, *self.raw.levels)
            return replace(rule, intervals=True, levels=tuple(dict.fromkeys(words)))
        levels = tuple(
            dict.fromkeys([*(own.levels if own else ()), *self.raw.levels, *self.respelt])
        )
        return input_rule(self.schema or ColumnSchema(), Bins(groups=(levels,) if levels else ()))

    @cached_property
    def source(self) -> Input:
        """With a bin for each level or word, and for each number that code must be told of.

        Those are the numbers of texts such as `inf`, which its own reading does not reach.
        """
        rule, span = self._rule, self.term.span if self.term else self.raw.span
        if self.raw.type is not Type.NUMBER:
            return Input(Bins(groups=tuple((level,) for level in rule.levels)), rule, self.met)
        codes = (*self.told, *self.raw.bins.special, *rule.levels)
        return Input(Bins(special=tuple(dict.fromkeys(codes))), rule, self.met, span)

    @cached_property
    def told(self) -> list[float]:
        read = map(self._rule.read, texts_to_try(Input(Bins(), self._rule, self.met)))
        return list(dict.fromkeys(value for value in read if isinstance(value, float)))

    @cached_property
    def dates(self) -> DateFormat:
        return date_format(self.met.texts.to_pylist(), self._days)

    @cached_property
    def _date_reader(self) -> DateReader:
        return DateReader(self.name, self.options.day_first, True, self.options.version_1)

    def _stamps(self, cells: Sequence[object]) -> Any:
        return self._date_reader.from_arrow(pa.array(cells, pa.string()))

    def _days(self, texts: Sequence[str]) -> Floats:
        days = self._stamps(texts).astype("datetime64[D]")
        return np.where(np.isnat(days), np.nan, days.view(np.int64))

    def read(self, cells: Sequence[object]) -> "pd.Series[Any]":
        """As ScoreDesk itself reads these raw cells."""
        if self.raw.type is Type.DATE:
            return pd.Series(self._stamps(cells))
        values = {cell: self._rule.read(cell) for cell in set(cells)}
        return pd.Series([values[cell] for cell in cells], dtype=object)
