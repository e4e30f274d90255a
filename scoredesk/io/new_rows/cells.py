"""Reading raw cells by a project's input schema, a column at a time.

Each cell comes out as `InputRule.read` defines, so a row is read the same alone, in any batch, or
beside any others. A cell in doubt, or a column in another unit, stops the run in `check`.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.values import as_values, in_plain_units, level_name, split_numbers
from scoredesk.core.words import fold
from scoredesk.io.new_rows.decimal_marks import Marks
from scoredesk.io.new_rows.units import UnitCheck
from scoredesk.io.tables import blanks, numbers, value_labels
from scoredesk.io.tables.cells import Arrow, Labels, counted, decoded, encoded
from scoredesk.io.tables.columns import distinct_cells, typed_numbers
from scoredesk.io.tables.own_copy import unpacked, with_words
from scoredesk.project.input_schema import InputRule, cell_text
from scoredesk.project.read_options import ReadOptions, ScoringOptions
from scoredesk.project.span import Span, regular
from scoredesk.project.state import Project

_EXAMPLES = 3
_LOST = "with no number as blank"
_RESPELLED = "as a known level spelled differently"
_COLUMNAR = (".parquet", ".pq", ".feather", ".arrow", ".dta")


class CellReader:
    """Reads the raw columns that `bins` names. `spans` say where their training numbers lay."""

    def __init__(
        self,
        project: Project,
        options: ReadOptions,
        bins: Mapping[str, Bins],
        spans: Mapping[str, Span | None],
    ) -> None:
        data = project.data
        self._options = options = ScoringOptions.of(options)
        told = (*options.percent_columns, *options.face_value_columns)
        if unknown := set(told).difference(project.variables):
            raise not_found("column", min(unknown), project.variables)
        self._bins = bins
        self._rules = {name: data.input_rule(name, own) for name, own in self._bins.items()}
        self._marks = {
            name: Marks.for_column(name, self._bins[name], spans.get(name), data, options)
            for name, rule in self._rules.items()
            if rule.numbers
        }
        self._units = {
            name: UnitCheck(name, bins[name], span, self._rules[name].schema)
            for name, span in spans.items()
            if span and name not in told
        }
        # Version 1 cut short floats as they are stored, so that 0.7 lies below a cut at 0.7.
        self._widened = data.options.version_1 and (data.path or "").lower().endswith(_COLUMNAR)
        self._counts = Counter[tuple[str, str]]()
        self._examples = defaultdict[tuple[str, str], list[str]](list)

    @property
    def notices(self) -> list[str]:
        return [
            f"{name!r}: read {counted(count, 'cell')} {how}, "
            f"such as {listed(self._examples[name, how])}."
            for (name, how), count in self._counts.items()
        ]

    @property
    def decimal(self) -> str | None:
        """The decimal mark of the rows so far."""
        shown = Counter(marks.shown for marks in self._marks.values() if marks.shown)
        expected = next((marks.mark for marks in self._marks.values()), None)
        return self._options.decimal or next(iter(shown), expected)

    @property
    def marks_shown(self) -> set[str | None]:
        return {marks.shown for marks in self._marks.values()}

    def check(self, shown: set[str | None]) -> None:
        """Raise if a column had another unit, or a mark unlike those `shown` by all the columns."""
        for marks in self._marks.values():
            marks.check(shown)
        for unit in self._units.values():
            unit.check(self._options)

    def from_frame(self, frame: pd.DataFrame) -> dict[str, Any]:
        return {name: self._from_series(name, frame[name]) for name in self._rules}

    def from_cells(
        self, cells: Mapping[str, Arrow], labels: Mapping[str, Labels]
    ) -> dict[str, Any]:
        return {
            name: self._from_arrow(name, unpacked(column), labels.get(name, {}))
            for name, column in cells.items()
            if name in self._rules
        }

    def _from_series(self, name: str, column: "pd.Series[Any]") -> Any:
        rule = self._rules[name]
        if self._widened and column.dtype == np.float32:
            column = column.astype(np.float64)
        if rule.numbers or column.dtype.kind != "m":
            column = in_plain_units(column)
        if not rule.intervals:
            found, distinct = pd.factorize(column)
            cells = [level_name(one) if isinstance(one, pd.Timedelta) else one for one in distinct]
            return self._categories(name, cells, pa.array(found, mask=found < 0), {})
        if column.dtype.kind == "M":
            raise ScoreDeskError(f"{name!r} should hold numbers, but holds dates.")
        if column.dtype.kind in "biuf":
            return self._finished(name, as_values(column, numeric=True).numbers)
        if isinstance(column.dtype, pd.StringDtype):
            return self._from_arrow(name, pa.array(column), {})
        floats, others = split_numbers(column)
        found, distinct = pd.factorize(column.array[others], use_na_sentinel=False)
        text = pa.array(map(cell_text, distinct), pa.string()).take(found)
        floats[others], some_signed, some_words = self._from_text(name, text)
        signed = np.zeros(len(column), np.bool_)
        signed[others] = False if some_signed is None else some_signed
        spread = pa.array(np.cumsum(others) - 1, mask=~others)
        words = None if some_words is None else some_words.take(spread)
        return self._finished(name, floats, signed, words)

    def _from_arrow(self, name: str, cells: Arrow, labels: Labels) -> Any:
        rule, cells = self._rules[name], decoded(cells)
        kind = cells.type
        if (floats := typed_numbers(cells, widened=self._widened)) is not None:
            cells = floats
        if not rule.intervals and not pa.types.is_nested(kind):
            found = encoded(cells)
            return self._categories(name, found.dictionary.to_pylist(), found.indices, labels)
        if labels and (rule.levels or rule.schema.labels):
            cells = value_labels.applied(cells, _telling(rule, labels))
        if cells.type in (pa.string(), pa.large_string(), pa.string_view()):
            return self._finished(name, *self._from_text(name, cells.cast(pa.string())))
        if floats is None and not (pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
            held = "numbers" if rule.intervals else "categories"
            raise ScoreDeskError(f"{name!r} should hold {held}, but holds {kind}.")
        return self._finished(name, _floats(cells))

    def _from_text(self, name: str, text: Arrow) -> tuple[Floats, Bools | None, Arrow | None]:
        """Each row's number, whether it had a percent sign, and its word."""
        rule, marks = self._rules[name], self._marks[name]
        if marks.plain_mark and not (rule.schema.labels or rule.schema.label_codes):
            with suppress(pa.ArrowInvalid):
                numbers.cast_fractions(text[:200], marks.plain_mark)  # fails sooner
                floats = _floats(numbers.cast_fractions(text, marks.plain_mark))
                marks.add_plain(text, floats)
                return floats, None, None
        distinct, places = distinct_cells(text)
        rows = places.to_numpy()
        counts = np.bincount(rows, minlength=len(distinct))
        present = blanks.without_blanks(blanks.trimmed(distinct), among_numbers=True)
        digits = numbers.plain_digits(present)
        if name in (*self._options.percent_columns, *self._options.face_value_columns):
            digits = blanks.trimmed(pc.replace_substring(digits, "%", ""))
        cells = numbers.Numerals(digits, marks.version_1)
        floats = _floats(marks.read(cells, counts)).copy()
        if codes := rule.schema.label_codes:  # a label such as None is no blank
            for at in np.flatnonzero(np.isnan(floats)):
                floats[at] = codes.get(fold(distinct[at].as_py()), np.nan)
        words = np.full(len(distinct), None, object)
        lost = []
        for at in np.flatnonzero(np.isnan(floats) & np.asarray(present.is_valid())):
            cell = distinct[at].as_py()
            value = None if cells.fit["."][at] or cells.fit[","][at] else rule.read(cell)
            if isinstance(value, float):
                floats[at] = value
            elif value in rule.levels:
                words[at] = value
            else:
                lost.append(at)
        examples = present.take(pa.array(lost[:_EXAMPLES], pa.int64())).to_pylist()
        self._note(name, _LOST, int(counts[lost].sum()), examples)
        kept = pa.array(words, pa.string()).take(places) if any(words) else None
        return floats[rows], cells.having("%")[rows], kept

    def _finished(
        self, name: str, floats: Floats, signed: Bools | None = None, words: Arrow | None = None
    ) -> Any:
        floats = self._rules[name].schema.in_days(floats)
        if name in self._options.percent_columns:
            floats = np.where(regular(floats, self._bins[name]), numbers.hundredths(floats), floats)
        if name in self._units:
            self._units[name].add(floats, signed)
        return floats if words is None else with_words(pa.array(floats), words)

    def _categories(
        self, name: str, cells: list[Any], indices: Arrow, labels: Labels
    ) -> "pd.Categorical[str]":
        rule = self._rules[name]
        if marks := self._marks.get(name):
            schema = replace(rule.schema, decimal=marks.mark, either_mark=marks.either)
            rule = replace(rule, schema=schema)
        telling = _telling(rule, labels)
        cells = [telling.get(cell, cell) for cell in cells] if telling else cells
        found = [rule.read(cell) for cell in cells]
        places = indices.cast(pa.int64()).fill_null(len(cells)).to_numpy()
        for how, repaired in (_RESPELLED, _is_respelled), (_LOST, _is_lost):
            if some := [at for at, cell in enumerate(cells) if repaired(rule, cell, found[at])]:
                examples = [cells[at] for at in some[:_EXAMPLES]]
                self._note(name, how, int(np.isin(places, some).sum()), examples)
        codes, levels = pd.factorize(np.array([*found, None], dtype=object))
        return pd.Categorical.from_codes(codes[places], pd.Index(levels))

    def _note(self, name: str, how: str, count: int, examples: list[str]) -> None:
        if count:
            self._counts[name, how] += count
            known = self._examples[name, how]
            known[:] = list(dict.fromkeys(known + examples))[:_EXAMPLES]


def _is_respelled(rule: InputRule, cell: object, level: object) -> bool:
    """Whether a word was taken for a level. Numbers and truth values are no matter of spelling."""
    if not isinstance(cell, str) or level in (cell, None) or rule.numbers or rule.schema.coded:
        return False
    return fold(cell) not in rule.schema.labels and level != cell.strip()


def _is_lost(rule: InputRule, cell: object, level: object) -> bool:
    return level is None and fold(cell_text(cell)) not in rule.blanks


def _telling(rule: InputRule, labels: Labels) -> Labels:
    """Those of a file's own labels that stand for their codes.

    All do if training read labels, since another file may number the same labels otherwise.
    """
    if rule.schema.labels:
        return labels
    known = set(rule.levels)
    return {
        code: label
        for code, label in labels.items()
        if rule.read(label) in known and rule.read(code) not in known
    }


def _floats(values: Arrow) -> Floats:
    return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
