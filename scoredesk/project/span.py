"""Where a variable's numbers lay in training, for telling when new ones do not."""

from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.bins import Bins
from scoredesk.core.codes import covered


@dataclass(frozen=True)
class Span:
    """`low` and `high` are the extremes. Of the numbers other than zero, 98% had a size from
    `small` to `large`, which one odd cell cannot move."""

    low: float
    high: float
    small: float
    large: float

    def far(self, numbers: Floats) -> Bools:
        """Which numbers lie beyond the range by more than its width."""
        width = self.high - self.low or abs(self.high)
        return (numbers < self.low - width) | (numbers > self.high + width)


def regular(numbers: Floats, bins: Bins) -> Bools:
    """Which numbers are amounts: finite, and no special code."""
    kept: Bools = np.isfinite(numbers)
    for code in bins.special:
        if not isinstance(code, str):
            kept &= ~covered(code, numbers)
    return kept


def span_of(numbers: Floats, bins: Bins) -> Span | None:
    """The span of a variable's training rows. Categories, and a column of zeros, have none."""
    amounts = numbers[regular(numbers, bins)]
    if not bins.numeric or not amounts.any():
        return None
    small, large = np.quantile(np.abs(amounts[amounts != 0]), [0.01, 0.99], method="nearest")
    return Span(float(amounts.min()), float(amounts.max()), float(small), float(large))
