"""Where a variable's numbers lay in training, for telling when new ones do not."""

from dataclasses import dataclass, field

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.bins import Bins
from scoredesk.core.codes import covered

_MOST_PLACES = 5


@dataclass(frozen=True)
class Span:
    """`low` and `high` are the extremes. Of the numbers other than zero, 98% had a size from
    `small` to `large`, which one odd cell cannot move.

    `reach` and `places` are of the whole data file, so that no rows of it look like another unit.
    They are coarse and never shown, since they take in sealed rows.
    """

    low: float
    high: float
    small: float
    large: float
    # Powers of two between which all the sizes other than zero lay.
    reach: tuple[float, float] | None = field(default=None, compare=False)
    # The most decimals that a number of size 1 or less had, if there were only a few.
    places: int | None = field(default=None, compare=False)

    def far(self, numbers: Floats) -> Bools:
        """Which numbers lie beyond the range by more than its width, or at a tenth of its start."""
        width = self.high - self.low or abs(self.high)
        tiny = (numbers > 0) & (numbers < self.low / 10)
        return tiny | (numbers < self.low - width) | (numbers > self.high + width)


def regular(numbers: Floats, bins: Bins) -> Bools:
    """Which numbers are amounts: finite, and no special code."""
    kept: Bools = np.isfinite(numbers)
    for code in bins.special:
        if not isinstance(code, str):
            kept &= ~covered(code, numbers)
    return kept


def span_of(numbers: Floats, bins: Bins, whole_file: Floats | None = None) -> Span | None:
    """The span of a variable's training rows. Categories, and a column of zeros, have none."""
    amounts = numbers[regular(numbers, bins)]
    if not bins.numeric or not amounts.any():
        return None
    small, large = np.quantile(np.abs(amounts[amounts != 0]), [0.01, 0.99], method="nearest")
    sizes = np.abs(amounts if whole_file is None else whole_file[regular(whole_file, bins)])
    ends = np.log2([sizes[sizes > 0].min(), sizes.max()])
    reach = 2.0 ** float(np.floor(ends[0])), 2.0 ** min(float(np.ceil(ends[1])), 1023)
    fractions = sizes[sizes <= 1]
    places = next((n for n in range(_MOST_PLACES) if (fractions.round(n) == fractions).all()), None)
    low, high = float(amounts.min()), float(amounts.max())
    return Span(low, high, float(small), float(large), reach, places)
