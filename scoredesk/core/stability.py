"""The population stability index (PSI): how far rows have moved between bins or score bands."""

from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints, ratio
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind

# The customary edges between "stable", "some shift" and "large shift".
SOME_SHIFT, LARGE_SHIFT = 0.1, 0.25


@dataclass(frozen=True, eq=False)
class Spread:
    """The weight and the number of rows in each band.

    `squares` is the sum of the rows' squared weights; None where all weigh the same.
    """

    weight: Floats
    rows: Floats
    squares: float | None = None

    @classmethod
    def of(cls, tally: BinStats) -> "Spread":
        if tally.effective is None:
            return cls(tally.count, tally.row_counts[0])
        lines = tally.matrix[:1] if tally.kind is Kind.CONTINUOUS else tally.matrix[1:]
        squares = np.nansum(ratio(lines.sum(axis=1) ** 2, np.array(tally.effective)))
        return cls(tally.count, tally.row_counts[0], float(squares))

    @property
    def effective_rows(self) -> Floats:
        """`rows`, scaled to as many rows of equal weight as would be the same evidence."""
        if not self.squares:
            return self.rows
        return np.asarray(self.rows * (self.weight.sum() ** 2 / self.squares / self.rows.sum()))

    @property
    def share(self) -> Floats:
        return ratio(self.weight, self.weight.sum())


def spread(bands: Ints, size: int, weights: Floats | None = None) -> Spread:
    rows = np.bincount(bands, minlength=size).astype(np.float64)
    if weights is None:
        return Spread(rows, rows)
    weight = np.bincount(bands, weights, size).astype(np.float64)
    return Spread(weight, rows, float(np.square(weights).sum()))


def spread_of(bands: Ints, size: int, outcome: Outcome) -> Spread:
    """As `spread`, with the weights of an outcome whose entries may each stand for many rows."""
    if outcome.counts is None:
        return spread(bands, size, outcome.weights)
    weight, rows = (np.bincount(bands, each, size) for each in (outcome.weights, outcome.counts))
    squares = None if outcome.squares is None else float(outcome.squares.sum())
    return Spread(weight.astype(np.float64), rows.astype(np.float64), squares)


@dataclass(frozen=True, eq=False)
class Shift:
    """One variable or the score, in the training sample (`expected`) and in other rows."""

    name: str
    labels: tuple[str, ...]
    expected: Spread
    actual: Spread

    @property
    def _tally(self) -> BinStats:
        # PSI is the IV of belonging to one sample or the other, and is smoothed in the same way.
        def lines(one: Floats, other: Floats) -> tuple[tuple[float, ...], ...]:
            return tuple(one + other), tuple(one), tuple(other)

        rows = lines(self.expected.effective_rows, self.actual.effective_rows)
        return BinStats(Kind.BINARY, lines(self.expected.weight, self.actual.weight), rows)

    @property
    def contribution(self) -> Floats:
        return self._tally.contribution

    @property
    def smoothed(self) -> Bools:
        """The bands that are empty on one side only."""
        return self._tally.pure

    @property
    def psi(self) -> float:
        return self._tally.strength

    @property
    def reading(self) -> str:
        psi = self.psi
        return (
            "stable" if psi < SOME_SHIFT else "some shift" if psi < LARGE_SHIFT else "large shift"
        )


@dataclass(frozen=True, eq=False)
class Stability:
    """The training sample against the `rows` rows of the sample or file called `against`.

    `score` is over the score bands, or the predictions of a model that has no card.
    """

    against: str
    rows: int
    score: Shift
    variables: tuple[Shift, ...]
    # How the project's exclusions met new rows.
    notes: tuple[str, ...] = ()
