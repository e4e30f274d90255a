"""Telling when numbers to be scored are in another unit than they were in training.

A percent sign that is lost or gained shows in a single cell. Any other unit, such as cents for
dollars, shows only in many. Either can only stop a run: it never changes how a cell is read.
"""

from collections import Counter

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_number
from scoredesk.project.doubts import doubts_for
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.read_options import ScoringOptions, UnsettledUnit
from scoredesk.project.span import Span, regular

# Fewer numbers than this may all be unusual by chance.
_ENOUGH = 20
_TIMES = 3
# Sizes up to this are fractions, as 0.837 is; percentages such as 83.7 go far beyond.
_FRACTION = 2


class UnitCheck:
    """Counts a variable's new numbers that are unlike any in the training file."""

    def __init__(self, name: str, bins: Bins, span: Span, schema: ColumnSchema) -> None:
        self._name, self._bins, self._span, self._percent = name, bins, span, schema.percent
        self._doubts = doubts_for(schema, span)
        least, most = span.reach or (0, max(span.high, -span.low))
        self._usual = min(span.small / _TIMES, least), max(span.large * _TIMES, most)
        self._counts = Counter[str]()
        self._examples: dict[str, float] = {}

    def add(self, numbers: Floats, signed: Bools | None) -> None:
        """`signed` marks the numbers that were written with a percent sign."""
        span, sizes = self._span, np.abs(numbers)
        amounts = regular(numbers, self._bins) & (numbers != 0)
        bare = amounts if signed is None else amounts & ~signed
        kinds = {
            "all": amounts,
            "odd": bare & ((sizes < self._usual[0]) | (sizes > self._usual[1])),
            "lost sign": bare & self._doubts.lack_a_sign(numbers),
        }
        if signed is not None and not self._percent and span.large > _FRACTION:
            kinds["gained sign"] = amounts & signed
        if 10 <= span.large <= 200 and span.places is not None:
            kinds["fractions"] = fractions = bare & (sizes <= _FRACTION)
            if fractions.any():
                kinds["finer"] = (
                    bare & (sizes <= 1) & (sizes.clip(0, 1).round(span.places) != sizes)
                )
        for kind, rows in kinds.items():
            if count := np.count_nonzero(rows):
                self._counts[kind] += int(count)
                self._examples.setdefault(kind, float(numbers[rows.argmax()]))

    def check(self, options: ScoringOptions) -> None:
        """Raise if a percent sign was in doubt, or if most of the numbers were out of scale."""
        name, span = self._name, self._span
        face_value = "face_value_columns", (*options.face_value_columns, name)
        percentages = "percent_columns", (*options.percent_columns, name)
        if (value := self._examples.get("gained sign")) is not None:
            raise UnsettledUnit(
                f"Column {name!r} has a percentage, {100 * value:g}%, but in training it had "
                f"plain numbers up to {span.high:g}.",
                {f"it means {100 * value:g}": face_value, f"it means {value:g}": percentages},
            )
        if (value := self._examples.get("lost sign", self._out_of_scale())) is None:
            return
        usual = f"ran from {span.low:g} to {span.high:g}"
        if self._percent:
            usual = f"were percentages, from {100 * span.low:g}% to {100 * span.high:g}%"
        shown = write_number(value)
        answers = {f"it means {shown}": face_value}
        if abs(value) > span.large and (self._percent or span.large <= _FRACTION):
            answers = {f"it means {shown}%": percentages, **answers}
        raise UnsettledUnit(
            f"Column {name!r} seems to be in another unit: it has {shown}, but in training its "
            f"numbers {usual}. Convert the column, or say what it means.",
            answers,
        )

    def _out_of_scale(self) -> float | None:
        """An example, if most of many numbers are of a size or fineness that training never met."""
        counts, total = self._counts, self._counts["all"]
        if total < _ENOUGH:
            return None
        if counts["odd"] > total / 2:
            return self._examples["odd"]
        if counts["finer"] > total / 2 and counts["fractions"] > 0.9 * total:
            return self._examples["finer"]
        return None
