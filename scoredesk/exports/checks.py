"""The rows on which an export is run, each with the bins that it must fall in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scoredesk.core.arrays import Ints
from scoredesk.exports.inputs import Input
from scoredesk.exports.number_formats import NUMERAL
from scoredesk.exports.rules import Rules
from scoredesk.exports.spellings import shouted, texts_to_try
from scoredesk.report.test_cases import edge_values

_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class Cells:
    """Some rows of a column, or of all those that formulas join, with each variable's bins.

    The `columns` are Arrow floats or strings, by header. A row of nulls falls in the `blank` bins.
    """

    columns: Mapping[str, Any]
    bins: Mapping[str, Ints]
    blank: Mapping[str, int]

    def __len__(self) -> int:
        return len(next(iter(self.bins.values())))

    def take(self, rows: Ints) -> "Cells":
        columns = {header: cells.take(rows) for header, cells in self.columns.items()}
        return Cells(columns, {name: own[rows] for name, own in self.bins.items()}, self.blank)

    def part(self, start: int, size: int) -> "Cells":
        """Exactly `size` rows: where these run out, nulls follow."""
        more = size - len(range(len(self))[start : start + size])
        columns = {
            header: pa.concat_arrays([cells[start : start + size], pa.nulls(more, cells.type)])
            for header, cells in self.columns.items()
        }
        bins = {
            name: np.append(own[start : start + size], np.full(more, self.blank[name]))
            for name, own in self.bins.items()
        }
        return Cells(columns, bins, self.blank)


# These are scored side by side, as rows.
Trial = list[Cells]


@dataclass(frozen=True, eq=False)
class Lone:
    """A variable whose column no formula reads."""

    rules: Rules
    source: Input

    def cells(self, values: Any, bins: Ints) -> Cells:
        rules = self.rules
        return Cells({rules.header: values}, {rules.name: bins}, {rules.name: rules.missing})

    def made_up(self, cells: Sequence[float | str | None], kind: Any) -> Cells:
        return self.cells(pa.array(cells, kind), self.source.bins_of(cells))


def made_up_trials(variables: Sequence[Lone], *, typed_fields: bool) -> list[Trial]:
    """Each variable's edges and listed texts: with numbers as numbers, and as text.

    With `typed_fields`, as in PMML, a column is declared either as numbers or as text.
    """
    typed, written = [], []
    for one in variables:
        rules, source = one.rules, one.source
        cases = [_as_given(case, rules) for case in edge_values(source.bins)]
        cases = [case for case in cases if not is_in_doubt(case, rules)]
        numbers = [case for case in cases if isinstance(case, float)]
        as_numbers = one.made_up([*numbers, None], pa.float64())
        texts = texts_for(rules, source, typed_fields=typed_fields)
        if rules.plain_blanks is None or not typed_fields:
            texts += [case for case in cases if not isinstance(case, float)]
        texts += filter(None, (as_text(number, rules) for number in numbers))
        in_words = as_numbers if rules.clean else one.made_up(texts, pa.string())
        may_be_typed = rules.numbers and not (typed_fields and source.format.decimal == ",")
        typed.append(as_numbers if may_be_typed or rules.clean else in_words)
        written.append(in_words)
    return [typed, written]


def texts_for(rules: Rules, source: Input, *, typed_fields: bool) -> list[float | str | None]:
    """All that a column is known to hold besides numbers."""
    if rules.plain_blanks is not None and typed_fields:
        return [None, *rules.plain_blanks]
    listed = (text for some, _ in rules.folded + rules.words for text in some)
    return [*texts_to_try(source), *map(shouted, listed)]


def as_text(number: float, rules: Rules) -> str | None:
    """None for a number that cannot be written so that every engine reads it alike."""
    if rules.format is None or not _is_short(number):
        return None
    # A further zero makes it plain that 1.249 is no 1249.
    return re.sub(r"[.,]\d{3}$", r"\g<0>0", rules.format.write(number))


def _as_given(case: float | str | None, rules: Rules) -> float | str | None:
    """A level that is a number, as that number."""
    numbered = rules.numbers and isinstance(case, str) and re.match(NUMERAL, case)
    return float(case) if numbered and case else case


def is_in_doubt(case: float | str | None, rules: Rules) -> bool:
    return isinstance(case, float) and bool(rules.doubts.lack_a_sign(np.array([case]))[0])


def _is_short(number: float) -> bool:
    """SQLite cannot be relied on to read more digits than these to the last bit."""
    return abs(number) < 1e100 and float(f"{number:.15g}") == number


def own_trials(variables: Sequence[Lone]) -> list[Trial]:
    """Every distinct cell of the data. A score is a sum, so these prove all of its rows."""
    first, words = [], []
    for one in variables:
        met = one.source.met
        texts = one.cells(met.texts, met.text_bins)
        if one.rules.clean or met.typed:
            distinct = ~pd.Series(met.numbers).duplicated().to_numpy()
            first.append(one.cells(pa.array(met.numbers[distinct]), met.number_bins[distinct]))
        else:
            first.append(texts)
        # A table in memory can hold words beside its numbers.
        words.append(texts if met.typed and not one.rules.clean else first[-1].part(0, 0))
    return [first, words]


def tick_trial(variables: Sequence[Lone]) -> Trial:
    """The data's durations as a database finds them in a Parquet file: as counts of ticks."""
    trial = []
    for one in variables:
        rules, met = one.rules, one.source.met
        if rules.ticks_a_day is None:
            trial.append(one.made_up([], pa.float64() if rules.numbers else pa.string()))
        else:
            ticks, first = np.unique(np.round(met.numbers * rules.ticks_a_day), return_index=True)
            trial.append(one.cells(pa.array(ticks), met.number_bins[first]))
    return trial


def batches(trials: Sequence[Trial]) -> Iterator[Trial]:
    """The trials in pieces whose columns are equally long."""
    for trial in trials:
        longest = max(map(len, trial))
        for start in range(0, longest, _ROWS_AT_ONCE):
            yield [one.part(start, min(_ROWS_AT_ONCE, longest - start)) for one in trial]
