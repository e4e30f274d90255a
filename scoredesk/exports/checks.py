"""Running an export against the card that it was written from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.errors import ScoreDeskError
from scoredesk.exports.inputs import Input
from scoredesk.exports.number_formats import NUMERAL
from scoredesk.exports.rules import Rules, Runner
from scoredesk.exports.spellings import shouted, texts_to_try
from scoredesk.model.card import Scorecard, Scores

# Far under the smallest step of a score, and over the dust in a sum of decimals.
_DUST = 1e-8
_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class Cells:
    """Some cells of one column, as Arrow floats or strings, each with the bin it belongs in."""

    values: Any
    bins: Ints

    def __len__(self) -> int:
        return len(self.bins)

    def part(self, start: int, size: int, blank_bin: int) -> "Cells":
        """Exactly `size` cells: where these run out, nulls follow."""
        values, bins = self.values[start : start + size], self.bins[start : start + size]
        nulls = pa.nulls(size - len(bins), values.type)
        filled = np.append(bins, np.full(len(nulls), blank_bin))
        return Cells(pa.concat_arrays([values, nulls]), filled)


# Cells by variable, in the card's order. They are scored side by side, as rows.
Trial = Sequence[Cells]


def made_up_trials(
    variables: Sequence[Rules],
    inputs: Sequence[Input],
    edges: Mapping[str, Sequence[float | str | None]],
    *,
    typed_fields: bool,
) -> list[Trial]:
    """Each variable's `edges` and listed texts: with numbers as numbers, and as text.

    With `typed_fields`, as in PMML, a column is declared either as numbers or as text.
    """
    typed, written = [], []
    for rules, source in zip(variables, inputs, strict=True):
        cases = [_as_given(case, rules) for case in edges[rules.name]]
        cases = [case for case in cases if not _is_in_doubt(case, rules)]
        numbers = [case for case in cases if isinstance(case, float)]
        texts = [case for case in cases if not isinstance(case, float)]
        as_numbers = _cells(source, [*numbers, None], pa.float64())
        if rules.plain_blanks is not None and typed_fields:
            texts = [None, *rules.plain_blanks]
        else:
            texts += texts_to_try(source)
            texts += [shouted(text) for some, _ in rules.folded + rules.words for text in some]
        if rules.format is not None:
            # A further zero makes it plain that 1.249 is no 1249.
            written_out = (rules.format.write(number) for number in numbers if _is_short(number))
            texts += [re.sub(r"[.,]\d{3}$", r"\g<0>0", text) for text in written_out]
        as_text = as_numbers if rules.clean else _cells(source, texts, pa.string())
        may_be_typed = rules.numbers and not (typed_fields and source.format.decimal == ",")
        typed.append(as_numbers if may_be_typed or rules.clean else as_text)
        written.append(as_text)
    return [typed, written]


def _as_given(case: float | str | None, rules: Rules) -> float | str | None:
    """A level that is a number, as that number."""
    numbered = rules.numbers and isinstance(case, str) and re.match(NUMERAL, case)
    return float(case) if numbered and case else case


def _is_in_doubt(case: float | str | None, rules: Rules) -> bool:
    return isinstance(case, float) and bool(rules.doubts.lack_a_sign(np.array([case]))[0])


def _is_short(number: float) -> bool:
    """SQLite cannot be relied on to read more digits than these to the last bit."""
    return abs(number) < 1e100 and float(f"{number:.15g}") == number


def _cells(source: Input, cells: Sequence[float | str | None], kind: Any) -> Cells:
    return Cells(pa.array(cells, kind), source.bins_of(cells))


def own_trials(variables: Sequence[Rules], inputs: Sequence[Input]) -> list[Trial]:
    """Every distinct cell of the data. A score is a sum, so these prove all of its rows."""
    first, words = [], []
    for rules, source in zip(variables, inputs, strict=True):
        met = source.met
        texts = Cells(met.texts, met.text_bins)
        if rules.clean or met.typed:
            distinct = ~pd.Series(met.numbers).duplicated().to_numpy()
            first.append(Cells(pa.array(met.numbers[distinct]), met.number_bins[distinct]))
        else:
            first.append(texts)
        # A table in memory can hold words beside its numbers.
        words.append(texts if met.typed and not rules.clean else first[-1].part(0, 0, 0))
    return [first, words]


def tick_trial(variables: Sequence[Rules], inputs: Sequence[Input]) -> Trial:
    """The data's durations as a database finds them in a Parquet file: as counts of ticks."""
    trial = []
    for rules, source in zip(variables, inputs, strict=True):
        met = source.met
        if rules.ticks_a_day is None:
            trial.append(
                Cells(
                    pa.array([], pa.float64() if rules.numbers else pa.string()),
                    met.number_bins[:0],
                )
            )
        else:
            ticks, first = np.unique(np.round(met.numbers * rules.ticks_a_day), return_index=True)
            trial.append(Cells(pa.array(ticks), met.number_bins[first]))
    return trial


def batches(card: Scorecard, trials: Sequence[Trial]) -> Iterator[Trial]:
    """The trials in pieces whose columns are equally long."""
    blanks = [one.bins.missing_bin for one in card.characteristics]
    for trial in trials:
        longest = max(map(len, trial))
        for start in range(0, longest, _ROWS_AT_ONCE):
            size = min(_ROWS_AT_ONCE, longest - start)
            yield [one.part(start, size, blank) for one, blank in zip(trial, blanks, strict=True)]


def verify(run: Runner, card: Scorecard, headers: Sequence[str], batch: Trial) -> None:
    """Raise unless the export gives each of these rows the card's own score."""
    found, wanted = _scores(run, card, headers, batch)
    wrong = np.flatnonzero(~(np.abs(found - wanted) <= _DUST))
    if not len(wrong):
        return
    at = int(wrong[0])
    row = {name: one.values[at].as_py() for name, one in zip(headers, batch, strict=True)}
    given = "gives no score" if np.isnan(found[at]) else f"scores {found[at]:.10g}"
    raise ScoreDeskError(
        f"Nothing was exported: the export {given} where the card scores "
        f"{card.write(wanted[at])}, for the row {row}."
    )


def _scores(
    run: Runner, card: Scorecard, headers: Sequence[str], batch: Trial
) -> tuple[Floats, Floats]:
    rows = pa.table([one.values for one in batch], list(headers)).to_pandas()
    found = run(rows)
    if len(found) != len(rows):
        raise ScoreDeskError(
            f"Nothing was exported: the export gave {len(found):,} scores for {len(rows):,} rows."
        )
    return found, Scores(card, [one.bins for one in batch]).total
