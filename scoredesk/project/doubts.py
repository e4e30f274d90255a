"""The cells that have two readings, between which training gives no way to choose.

Such a cell stops scoring with a question, and gets no score from an export. Each test looks at one
cell, so the other rows of a batch make no difference. No cell of the training file is in doubt.
"""

from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.numerals import OTHER_MARK
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.span import Span

_DIGIT = "[0-9]"


@dataclass(frozen=True)
class Doubts:
    """The default doubts nothing.

    With `thousandths`, text such as 31.700 would be a fraction unlike any in training, and may
    mean 31700. Text that holds one of the `other_mark` patterns seems to have another decimal mark;
    they use only character classes and `$`, so that any database can say them. A number beyond
    `largest_fraction` that has no percent sign may have lost it, unless training met it `bare`.
    """

    thousandths: bool = False
    other_mark: tuple[str, ...] = ()
    largest_fraction: float | None = None
    bare: tuple[float, ...] = ()

    def lack_a_sign(self, numbers: Floats) -> Bools:
        """Which of these numbers are in doubt if they have no percent sign."""
        if self.largest_fraction is None:
            return np.zeros(len(numbers), np.bool_)
        return (np.abs(numbers) > self.largest_fraction) & ~np.isin(numbers, self.bare)


def doubts_for(schema: ColumnSchema, span: Span | None) -> Doubts:
    if span is None:
        return Doubts()
    thousands = max(span.high, -span.low) >= 1000
    mark, other = f"[{schema.decimal}]", f"[{OTHER_MARK[schema.decimal]}]"
    patterns: tuple[str, ...] = ()
    if not schema.takes_either_mark:  # 8.500,25 and 8500,25 are more than a slip among 8,500s
        patterns = mark + _DIGIT * 3 + other, _DIGIT * 4 + other
    elif not (schema.grouped or schema.either_mark or thousands):  # 1,250 among 1.25s
        group = other + _DIGIT * 3 + "$"
        patterns = ("[1-9]" + group, "[1-9]0" + group, "[1-9]00" + group)
    thousandths = thousands and schema.no_thousandths and not schema.percent
    return Doubts(thousandths, patterns, schema.largest_fraction, schema.bare)
