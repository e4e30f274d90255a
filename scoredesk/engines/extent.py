"""What a sample leaves out of its table: further values, and the rest of each group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Ints

# Chao's estimate of the values that were never met is a lower bound, and a long tail has more.
_TIMES_CHAO = 10


@dataclass(frozen=True, eq=False)
class Extent:
    """The table has `scale` times the sample's rows.

    Rows that share a number in `draws`, as an account's months do, were drawn together or not at
    all. They are one meeting with a value, however many they are.
    """

    scale: float
    draws: Ints

    @classmethod
    def of(cls, sample: pd.DataFrame, drawn_by: Sequence[str], rows: int) -> "Extent":
        if not drawn_by:
            return cls(rows / len(sample), np.arange(len(sample)))
        alike = sample.groupby(list(drawn_by), sort=False, dropna=False)
        return cls(rows / len(sample), np.asarray(alike.ngroup(), np.int64))

    def distinct(self, column: "pd.Series[Any]") -> float:
        """The table's values in one of the sample's columns. It errs on the high side."""
        values, size = pd.factorize(column)[0], len(self.draws)
        meetings = pd.unique((values * size + self.draws)[values >= 0])
        times = np.bincount(meetings // size)
        once, twice = (float(np.count_nonzero(times == n)) for n in (1, 2))
        return len(times) + min(once * (self.scale - 1), _TIMES_CHAO * once**2 / (2 * twice + 1))

    def fellows(self, groups: "pd.Series[Any]", counted: Ints | None) -> float:
        """How many pairs of rows share a group in the table, for each that whole groups would give.

        It is 1 where the sample has whole groups, and `scale` where each row was drawn alone.
        Where weights are counts, `counted` has each row as many times.
        """
        numbers = pd.factorize(groups)[0]
        rows = np.arange(len(numbers)) if counted is None else counted
        rows = rows[numbers[rows] >= 0]
        every, together = _pairs(numbers[rows]), _pairs((numbers * len(numbers) + self.draws)[rows])
        return (together + (every - together) * self.scale) / every if every else 1.0


def _pairs(numbers: Ints) -> float:
    sizes = np.unique(numbers, return_counts=True)[1]
    return float(sizes @ (sizes - 1) / 2)
