"""Reading a table's cells in SQL as ScoreDesk reads them.

The engine lists the distinct texts that need any thought. Each is read here by its column's
`InputRule`, and the query is told only of those that come out changed.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.bins import Bins
from scoredesk.core.formula.tree import Type
from scoredesk.core.values import as_values
from scoredesk.core.words import BLANKS_AMONG_NUMBERS, FREQUENT, PADDING, fold
from scoredesk.engines.engine import Stored
from scoredesk.engines.phrases import case
from scoredesk.engines.query import Query, Value
from scoredesk.engines.table import Table
from scoredesk.exports.inputs import Input
from scoredesk.exports.number_formats import DIGIT, NUMERAL, number_format
from scoredesk.exports.rules import variable_rules
from scoredesk.exports.sql_cells import Cell
from scoredesk.exports.sql_dialects import SPOKEN
from scoredesk.exports.steps.calendar import Date
from scoredesk.exports.steps.dates import DateFormat
from scoredesk.exports.steps.step import Kind
from scoredesk.project.input_schema import ColumnSchema, InputRule, input_rule

_NUMBERS = (Stored.WHOLE, Stored.FLOAT32, Stored.NUMBER)
_TRUTHS: dict[object, float] = {"True": 1.0, "False": 0.0}


@dataclass(frozen=True, eq=False)
class Reading:
    """One column, as numbers, text or dates.

    `cells` are the distinct values of `listed`, each with its rows; None if they are too many.
    Dates that are held as text have the `dates` to read them by. A rule that is `final`, as a
    project's is for later rows, takes no further words among numbers.
    """

    table: Table
    name: str
    type: Type
    rule: InputRule
    cells: Mapping[Any, int] | None = None
    dates: DateFormat | None = field(default=None, repr=False)
    final: bool = False

    @property
    def typed(self) -> bool:
        """Whether the table holds it as the numbers or dates that it is."""
        wanted = {Type.NUMBER: _NUMBERS, Type.DATE: (Stored.DATE,)}.get(self.type, ())
        return self.table.stored[self.name] in wanted

    @property
    def narrow(self) -> bool:
        """Whether it has floats of 32 bits, whose 0.7 is a little less than 0.7."""
        return self.typed and self.table.stored[self.name] is Stored.FLOAT32

    def listed(self, query: Query) -> Value:
        """What the engine lists: the cell or, among numbers held as text, one that is no number."""
        if self.typed:
            return self.table.raw(query, self.name)
        text = self.table.text(query, self.name)
        if self.type is Type.NUMBER:
            text = query.named(case([(f"{self._numeral(query)} IS NULL", text)]))
        return Value(text, is_text=True)

    @cached_property
    def meanings(self) -> dict[str, float | str | None]:
        """What each text that was listed is read as."""
        if self.typed or self.cells is None:
            return {}
        rule = self.rule
        if self.type is not Type.NUMBER:
            return {cell: rule.read(cell) for cell in self.cells}
        if not self.final:
            rule = input_rule(rule.schema, Bins(special=(*rule.levels, *self._further_words)))
        return {cell: _as_number(rule.read(cell)) for cell in self.cells}

    @property
    def has_words(self) -> bool:
        """Whether any stands among its numbers."""
        return self.type is Type.NUMBER and any(
            isinstance(one, str) for one in self.meanings.values()
        )

    @property
    def _further_words(self) -> list[str]:
        """Those that are frequent among the numbers of the table, though not of its sample."""
        unread = (
            cell.strip(PADDING)
            for cell, rows in (self.cells or {}).items()
            if rows >= FREQUENT and self.rule.read(cell) is None and not re.search(DIGIT, cell)
        )
        blanks = (*BLANKS_AMONG_NUMBERS, *self.rule.blanks)
        return list(
            {fold(word): word for word in sorted(unread) if fold(word) not in blanks}.values()
        )

    def as_stored(self, query: Query) -> str:
        """Its number. One that is `narrow` is left as it is, which is many times quicker."""
        if self.typed:
            return self.table.raw(query, self.name).name
        numeral, text = self._numeral(query), self.table.text(query, self.name)
        truths = _TRUTHS if self.type is Type.TEXT else {}
        read = ((cell, truths.get(one, one)) for cell, one in self.meanings.items())
        told = {cell: one for cell, one in read if isinstance(one, float)}
        if not told:
            return numeral
        return query.named(f"COALESCE({numeral}, {_translated(query, text, told, 'NULL')})")

    def number(self, query: Query) -> str:
        if not self.narrow:
            return self.as_stored(query)
        written = query.say.double(self.table.text(query, self.name))
        return query.named(case([(f"{self.as_stored(query)} IS NOT NULL", written)]))

    def _numeral(self, query: Query) -> str:
        text, schema = self.table.text(query, self.name), self.rule.schema
        written = number_format(schema)
        source = Input(Bins(), input_rule(schema, Bins()))
        rules = variable_rules(self.name, source, clean_numbers=True)
        cell = Cell(replace(rules, days=schema.days), str, SPOKEN[query.say.dialect], text)
        numeral = query.named(cell.numeral(written))
        number = query.named(query.say.numeral.format(numeral))
        # The words NaN and inf, and 12,50 among numbers like 8,500, are left to the rule.
        sound = f"ABS({number}) < {query.say.literal(np.inf)}"
        if written.grouping is not None and written.other_way is None:
            sound += f" AND NOT {cell.misplaced(written.grouping)}"
        return query.named(case([(sound, number)]))

    def text(self, query: Query) -> str | None:
        """Its level or, among numbers, its word; None where no row has a word."""
        if self.typed:
            return None
        text = self.table.text(query, self.name)
        if self.type is Type.NUMBER:
            words = {cell: one for cell, one in self.meanings.items() if isinstance(one, str)}
            return query.named(_translated(query, text, words, "NULL")) if words else None
        if self.cells is None:
            return query.named(f"NULLIF(TRIM({text}), '')")
        read = self.meanings
        trimmed = {cell.strip(" "): level for cell, level in read.items()}
        # A column of fixed width would otherwise have each of its levels listed.
        if trimmed.keys() != read.keys() and all(trimmed[c.strip(" ")] == read[c] for c in read):
            text, read = query.named(f"TRIM({text})"), trimmed
        changed = {cell: level for cell, level in read.items() if level != cell}
        return query.named(_translated(query, text, changed, text))

    def date(self, query: Query) -> Date:
        if self.dates is None:
            return Date.of_days(query.as_step(self.as_stored(query), Kind.NUMBER))
        text = query.as_step(f"TRIM({self.table.text(query, self.name)})", Kind.TEXT)
        return self.dates.read(text)[0]


def rule_of(column: "pd.Series[Any]", schema: ColumnSchema) -> InputRule:
    """By which the rest of a column is read as its sample was."""
    if column.dtype.kind == "M":
        return input_rule(schema, Bins())
    values = as_values(column, numeric=schema.numbers, words=True)
    if schema.numbers:
        return input_rule(schema, Bins(special=(values.words and values.words.levels) or ()))
    return input_rule(schema, Bins(groups=(values.levels,) if values.levels else ()))


def _as_number(read: float | str | None) -> float | str | None:
    """Where numbers are categories, a rule gives each one's name."""
    return float(read) if isinstance(read, str) and re.fullmatch(NUMERAL, read) else read


def _translated(
    query: Query, text: str, meanings: Mapping[str, float | str | None], otherwise: str
) -> str:
    spellings = defaultdict[float | str | None, list[str]](list)
    for cell, meaning in meanings.items():
        spellings[meaning].append(cell)
    say = query.say
    branches = (
        (say.among(text, cells), "NULL" if meaning is None else say.literal(meaning))
        for meaning, cells in spellings.items()
    )
    return case(branches, otherwise)
