"""The training rows as a regression sees them.

Only each row's bin numbers are kept, a quarter of the memory of its WoE values. Those are spread
out a block at a time, while the block is in the processor's cache.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from scoredesk.binning.category_ranking import distances
from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.runtime.jit import kernel
from scoredesk.runtime.parallel import map_on_cores

Codes: TypeAlias = NDArray[np.uint16]

_BLOCK_ROWS = 8192
_SPAN_ROWS = 8 * _BLOCK_ROWS
_LEAST_SHARE = 0.01


def encode(tally: BinStats) -> Floats:
    """A number for each bin: its WoE or its mean, with the neutral one for an empty bin.

    Several classes are fitted on bin indicators; their number only serves to find correlations.
    """
    if tally.kind is not Kind.MULTICLASS:
        return tally.encoding
    filled = tally.count > 0
    position = np.zeros(len(filled))
    position[filled] = distances(tally.kind, tally.matrix[:, filled])
    return position


def _sets_apart_only_safe_bins(tally: BinStats) -> bool:
    pure = tally.pure
    mixed = np.count_nonzero((tally.count > 0) & ~pure)
    return bool(mixed == 1 and pure.any() and not tally.matrix[1, pure].any())


@dataclass(frozen=True, eq=False)
class Design:
    """`codes` has a line of bin numbers for each variable. Column 0 is the intercept's.

    `freedom` is the degrees of freedom by which each variable's codes were fitted to these rows.
    A `fractional` outcome is a share, fitted like a probability. `offset` is each row's log-odds
    that is given, and not fitted. Each row of an engine's sample `stands_for` many, whose evidence
    its outcome has been given by `AllRows`.
    """

    names: Sequence[str]
    tallies: Sequence[BinStats]
    codes: Sequence[Codes]
    outcome: Outcome
    freedom: Sequence[float]
    fractional: bool = False
    offset: Floats | None = None
    stands_for: float = 1.0

    @property
    def size(self) -> float:
        """The number of rows that its tests count."""
        return len(self.outcome.y) * self.stands_for

    @property
    def logistic(self) -> bool:
        return self.fractional or self.outcome.kind is Kind.BINARY

    def encoding(self, tally: BinStats) -> Floats:
        """A number for each bin. That of a share is the logit of its mean."""
        if not self.fractional:
            return encode(tally)
        # A bin of nothing but zeros, or ones, is taken to have half a row of the other.
        least = np.minimum(0.5 / (tally.row_counts[0] + 1), _LEAST_SHARE)
        inside = (tally.encoding > 0) & (tally.encoding < 1)
        return np.asarray(
            logit(np.where(inside, tally.encoding, tally.encoding.clip(least, 1 - least)))
        )

    @cached_property
    def weights(self) -> Floats:
        """Rescaled to add up to `size`, so that tests count rows whatever the weights' scale."""
        given = self.outcome.weights
        even = np.ones(len(self.outcome.y)) if given is None else given / given.mean()
        return even * self.stands_for

    @cached_property
    def anchored(self) -> Bools:
        """The columns that only set apart bins without events, such as a flag of secured loans.

        The rows cannot say how safe those are, so the coefficient is held near that of the WoE.
        """
        return np.array([False, *map(_sets_apart_only_safe_bins, self.tallies)])

    @cached_property
    def centres(self) -> Floats:
        return np.array([0.0, *(self.encoding(tally) @ tally.share for tally in self.tallies)])

    @cached_property
    def table(self) -> Floats:
        """Each column's value in each bin, centred to keep the equations well conditioned."""
        widest = max((len(tally.count) for tally in self.tallies), default=1)
        table = np.zeros((len(self.names) + 1, widest))
        table[0] = 1
        for at, tally in enumerate(self.tallies, 1):
            table[at, : len(tally.count)] = self.encoding(tally) - self.centres[at]
        return table

    @cached_property
    def _lines(self) -> Codes:
        return np.array([np.zeros(len(self.outcome.y), np.uint16), *self.codes])

    def column(self, column: int) -> Floats:
        return np.asarray(self.table[column].take(self._lines[column]))

    def total(self, columns: Ints, part: Callable[[Floats, slice], Floats]) -> Floats:
        """The sum of `part(block, rows)`, where a block has a line for each column."""
        lines, table, size = self._lines, self.table, len(self.outcome.y)

        def span(first: int) -> Floats:
            total = np.zeros(())
            for start in range(first, min(first + _SPAN_ROWS, size), _BLOCK_ROWS):
                stop = min(start + _BLOCK_ROWS, size)
                total = total + part(
                    _spread(lines, table, columns, start, stop), slice(start, stop)
                )
            return total

        # Spans are fixed and added in order, so the sum is the same on any number of cores.
        firsts = range(0, size, _SPAN_ROWS)
        return span(0) if len(firsts) == 1 else np.sum(map_on_cores(span, firsts), axis=0)

    @cached_property
    def products(self) -> Floats:
        """Weighted sums of products: of each pair of columns, then of each with y less its mean."""
        weights, y, mean = self.weights, self.outcome.y, self.outcome.mean

        def part(block: Floats, rows: slice) -> Floats:
            with_y = block @ (weights[rows] * (y[rows] - mean))
            block *= np.sqrt(weights[rows])
            return np.vstack((block @ block.T, with_y))

        return self.total(np.arange(len(self.table)), part)

    @cached_property
    def correlation(self) -> Floats:
        """Between the variables, by weight; 0 for one that is constant."""
        products = self.products[1:-1, 1:]
        size = np.sqrt(np.diag(products))
        size = np.where(size > 0, size, np.inf)
        found: Floats = np.clip(products / size / size[:, np.newaxis], -1, 1)
        # Several classes have no better or worse, so the sign would mean nothing.
        return np.abs(found) if self.outcome.kind is Kind.MULTICLASS else found


@kernel
def _spread(lines: Codes, table: Floats, columns: Ints, start: int, stop: int) -> Floats:
    block = np.empty((len(columns), stop - start))
    for at, column in enumerate(columns):
        codes, values, line = lines[column, start:stop], table[column], block[at]
        for row in range(len(line)):
            line[row] = values[codes[row]]
    return block
