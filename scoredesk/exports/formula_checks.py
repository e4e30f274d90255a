"""The rows on which an export's formulas are checked."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scoredesk.core.arrays import Bools, Ints
from scoredesk.exports.checks import Cells, as_text, is_in_doubt, texts_for
from scoredesk.exports.formula_inputs import FormulaInput
from scoredesk.exports.rules import Rules
from scoredesk.exports.steps.program import Program
from scoredesk.report.formula_cases import FormulaCases, Row
from scoredesk.report.test_cases import Input as Value

_DAYS = (date(2011, 10, 12), date(2012, 2, 29), date(1999, 5, 3), date(2009, 9, 30))
_NO_DATES = ("", "N/A", "unknown", "2021-02-29", "2020-13-01")


class FormulaChecks:
    """All the columns that formulas read are tried together, since a formula joins them."""

    def __init__(
        self, cases: FormulaCases, inputs: Mapping[str, FormulaInput], program: Program
    ) -> None:
        self._cases, self._inputs, self._readings = cases, inputs, program.readings
        blank = self._read_and_binned({name: [None] for name in inputs})
        self._blank = {name: int(bins[0]) for name, bins in blank.items()}
        self.rows = cases.exhaustive()

    def made_up(self, *, typed_fields: bool) -> list[Cells]:
        """With numbers as numbers, and with every cell as text."""
        typed = {name: self._column(name, self.rows, typed_fields, True) for name in self._inputs}
        spellings = {name: self._spellings(name, typed_fields) for name in self._inputs}
        longest = max(map(len, spellings.values()))
        written = {}
        for name, texts in spellings.items():
            cells = self._column(name, self.rows, typed_fields, False)
            # Each column's other spellings are tried beside the base's values, and then together.
            for other, theirs in spellings.items():
                cells += texts if other == name else cells[:1] * len(theirs)
            written[name] = cells + list(islice(cycle(texts or [None]), longest))
        return [
            self._cells(columns, self._read_and_binned(columns)) for columns in (typed, written)
        ]

    def own(self, frame: pd.DataFrame, is_open: Bools) -> Cells:
        """Each distinct row of the data's cells, with the bins that it was fitted on."""
        columns, kept = dict[str, Any](), np.ones(int(is_open.sum()), np.bool_)
        for name, one in self._inputs.items():
            rules, rows = self._readings[name].rules, one.met.rows
            assert rows is not None
            if rules is not None and (rules.clean or one.met.typed):
                columns[name] = rows.numbers
                # A table in memory can hold words beside its numbers. They are tried as text.
                kept &= rules.clean | (rows.places < 0)
            else:
                columns[name] = rows.places
        kept &= ~pd.DataFrame(columns).assign(**{"\0": kept}).duplicated().to_numpy()
        cells = {
            name: pa.array(values[kept], from_pandas=True)
            if values.dtype.kind == "f"
            else self._inputs[name].met.texts.take(pa.array(values[kept], mask=values[kept] < 0))
            for name, values in columns.items()
        }
        table = frame[list(self._inputs)].iloc[np.flatnonzero(is_open)[kept]]
        return Cells(self._with_headers(cells), self._cases.bins(table), self._blank)

    def _column(
        self, name: str, rows: Sequence[Row], typed_fields: bool, typed: bool
    ) -> list[Value]:
        cells, rules = [row[name] for row in rows], self._readings[name].rules
        if rules is None or not rules.numbers:
            return cells
        cells = [None if is_in_doubt(cell, rules) else cell for cell in cells]
        if rules.clean or (typed and not (typed_fields and rules.plain_blanks is None)):
            return [cell if isinstance(cell, float) else None for cell in cells]
        return [as_text(cell, rules) if isinstance(cell, float) else cell for cell in cells]

    def _spellings(self, name: str, typed_fields: bool) -> list[Value]:
        one, rules = self._inputs[name], self._readings[name].rules
        if rules is not None:
            return [] if rules.clean else texts_for(rules, one.source, typed_fields=typed_fields)
        written = [(layout, layout.write(day)) for layout in one.dates.layouts for day in _DAYS]
        texts = [text for layout, text in written if re.match(layout.patterns[0], text)]
        timed = [f" {_DAYS[0]} 23:59:59 ", f"{_DAYS[1]}T00:00:00Z"]
        return [*texts, *(text.upper() for text in texts), *timed, *_NO_DATES]

    def _read_and_binned(self, columns: Mapping[str, Sequence[Value]]) -> dict[str, Ints]:
        read = {name: self._inputs[name].read(cells) for name, cells in columns.items()}
        return self._cases.bins(pd.DataFrame(read))

    def _cells(self, columns: Mapping[str, Sequence[Value]], bins: Mapping[str, Ints]) -> Cells:
        arrays = {
            name: pa.array(cells, _kind(cells, self._readings[name].rules))
            for name, cells in columns.items()
        }
        return Cells(self._with_headers(arrays), bins, self._blank)

    def _with_headers(self, columns: Mapping[str, object]) -> dict[str, object]:
        return {self._readings[name].header: cells for name, cells in columns.items()}


def _kind(cells: Sequence[Value], rules: Rules | None) -> object:
    numbers = (rules and rules.clean) or any(isinstance(cell, float) for cell in cells)
    return pa.float64() if numbers else pa.string()
