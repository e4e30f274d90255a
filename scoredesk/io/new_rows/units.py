"""Telling when a column to be scored is plainly in another unit than it was in training.

The verdict is on the whole column, and can only stop a run: it never changes how a cell is read.
"""

from collections import Counter

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.decimals import write_number
from scoredesk.project.fitted_model import Term
from scoredesk.project.read_options import ScoringOptions, UnsettledUnit
from scoredesk.project.span import Span, regular

# Fewer numbers than this may all be unusual by chance.
_ENOUGH = 20
_TIMES = 3
# Sizes up to this are fractions, as 0.837 is; percentages such as 83.7 go far beyond.
_FRACTION = 2


class UnitCheck:
    """Counts a variable's new numbers that are out of scale. With `percent`, training had %."""

    def __init__(self, term: Term, span: Span, training_rows: int, *, percent: bool) -> None:
        self._term, self._span, self._percent = term, span, percent
        # Any more than this cannot be just the tails of the training rows.
        self._tails = _ENOUGH + 0.02 * training_rows
        self._counts = Counter[str]()
        self._examples: dict[str, float] = {}

    def add(self, numbers: Floats, signed: Bools | None) -> None:
        """`signed` marks the numbers that were written with a percent sign."""
        span, sizes = self._span, np.abs(numbers)
        amounts = regular(numbers, self._term.bins) & (numbers != 0)
        odd = amounts & ((sizes > _TIMES * span.large) | (sizes < span.small / _TIMES))
        if signed is not None and self._percent:
            odd &= ~signed
        kinds = {"all": amounts, "odd": odd}
        if odd.any():
            kinds["outside"] = odd & ((numbers < span.low) | (numbers > span.high))
        if signed is not None:
            kinds["signed"] = amounts & signed
        if 10 <= span.large <= 200:
            kinds["fractions"] = amounts & (sizes < span.large / 50) & (sizes != np.floor(sizes))
        for kind, rows in kinds.items():
            if count := np.count_nonzero(rows):
                self._counts[kind] += int(count)
                self._examples.setdefault(kind, float(numbers[rows.argmax()]))

    def check(self, options: ScoringOptions) -> None:
        """Raise if most of the numbers were out of scale."""
        name, counts, span = self._term.name, self._counts, self._span
        most, enough = counts["all"] / 2, counts["all"] >= _ENOUGH
        face_value = "face_value_columns", (*options.face_value_columns, name)
        percentages = "percent_columns", (*options.percent_columns, name)
        if counts["signed"] > most and not self._percent and span.large > _FRACTION:
            value = self._examples["signed"]
            raise UnsettledUnit(
                f"Column {name!r} has percentages, such as {100 * value:g}%, but in training it "
                f"had plain numbers up to {span.high:g}.",
                {f"it means {100 * value:g}": face_value, f"it means {value:g}": percentages},
            )
        outside = counts["outside"] > most and (enough or self._percent)
        if outside or counts["odd"] > max(most, self._tails):
            value = self._examples["odd"]
        elif enough and counts["fractions"] > 0.9 * counts["all"]:
            value = self._examples["fractions"]
        else:
            return
        usual = f"ran from {span.low:g} to {span.high:g}"
        if self._percent:
            usual = f"were percentages, from {100 * span.low:g}% to {100 * span.high:g}%"
        shown = write_number(value)
        answers = {f"it means {shown}": face_value}
        if abs(value) > span.large and (self._percent or span.large <= _FRACTION):
            answers = {f"it means {shown}%": percentages, **answers}
        raise UnsettledUnit(
            f"Column {name!r} seems to be in another unit: most of its numbers are like {shown}, "
            f"but in training they {usual}. Convert the column, or say what it means.",
            answers,
        )
