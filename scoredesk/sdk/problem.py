"""What a binner is given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bin_stats import BinStats, evidence_of, rows_per_weight
from scoredesk.core.limits import Trend
from scoredesk.core.target import Kind


@dataclass(frozen=True, eq=False)
class Problem:
    """One variable's training rows, without blanks and special codes, and the limits to keep.

    `values` holds the n distinct values in rising order; categories arrive ranked, as 0 to
    n - 1. A *position* p is the place before `values[p]`, and the cut there is `values[p]`.

    `sums[:, p]` totals the values before position p, so that `sums[:, j] - sums[:, i]` totals
    the bin from i to j. Its first line is the weight. The others are the weights of events and
    non-events; or of each class; or the sum and the sum of squares of the centred target.
    `rows` counts rows in the same layout. The last column of both, past n, is the whole
    sample, blanks and special codes included. Treat all three arrays as read-only.

    `bin_price` is the `strength` that a further bin should add to be worth having. It is 0
    when the analyst has set the most bins. `sizes` is the running weight as the least share
    sees it, where that differs: a rare value that matters counts as large enough by itself.
    `first_end` and `last_start` apply all the limits on a bin's size.

    `pins` are positions that must be cuts. Neighbours must differ by `min_gap` in WoE or mean,
    with a p-value of at most `max_p_value`; with `loose_pins`, neither these nor the trend
    need hold across a pin. A binner may ignore all four, and the host then chooses among its cuts.

    `short_cuts` asks for cuts of few digits, which `with_short_cuts` gives. With weights,
    `effective` is each class's effective size, (Σw)² / Σw². A range of one class that deserves a
    bin has been lent a row of the other, so a binner need only make bins that hold both.
    """

    kind: Kind
    values: Floats
    sums: Floats
    rows: Floats
    max_bins: int
    min_share: float
    min_events: int
    trend: Trend
    bin_price: float = 0.0
    sizes: Floats | None = None
    pins: tuple[int, ...] = ()
    loose_pins: bool = False
    min_gap: float = 0.0
    max_p_value: float = 1.0
    short_cuts: bool = False
    effective: tuple[float, ...] | None = None

    @property
    def constrained(self) -> bool:
        """Whether there are pins, or limits between neighbours."""
        return bool(self.pins) or self.min_gap > 0 or self.max_p_value < 1

    @property
    def size(self) -> int:
        """The number of distinct values, which is also the last position."""
        return len(self.values)

    @property
    def evidence(self) -> float:
        """The factor that puts a gain in `strength` on the scale of a chi-square statistic."""
        rows = self.effective or self.rows[1:, -1].tolist() or [self.rows[0, -1]]
        return evidence_of(self.kind, rows)

    @property
    def rows_per_weight(self) -> Floats:
        """What turns each line of `sums` into effective rows, which is what tests count."""
        return rows_per_weight(self.kind, self.sums[:, -1], self.rows[0, -1], self.effective)

    @cached_property
    def needs(self) -> Floats:
        """The least of each line of `measures` that a bin must hold."""
        # The slack keeps a bin of exactly the least share, whatever the weights' rounding.
        weight = max(self.min_share * (1 - 1e-10), 1e-300) * self.sums[0, -1]
        return np.array([weight, self.min_events, 1] if self.kind is Kind.BINARY else [weight])

    @cached_property
    def measures(self) -> Floats:
        """Running weight and, for a binary target, running event rows and non-event rows."""
        sizes = self.sums[0] if self.sizes is None else self.sizes
        if self.kind is not Kind.BINARY:
            return sizes.reshape(1, -1)
        plain = self.rows is self.sums and self.sizes is None
        return self.sums if plain else np.vstack([sizes, self.rows[1:]])

    def first_end(self, start: int) -> int:
        """The first position at which a bin from `start` is large enough; past n if none is."""
        pairs = zip(self.measures, self.needs, strict=True)
        return max(start + 1, *(int(line.searchsorted(line[start] + need)) for line, need in pairs))

    def last_start(self, end: int) -> int:
        """The last position from which a bin to `end` is large enough; -1 if none is."""
        pairs = zip(self.measures, self.needs, strict=True)
        ends = (int(line.searchsorted(line[end] - need, "right")) for line, need in pairs)
        return min(end, *ends) - 1

    def means(self, positions: Sequence[int] | Ints) -> Floats:
        """The event rate, or centred mean, of each bin that cuts at these positions make."""
        running = self.sums.take([0, *positions, self.size], axis=1)
        parts = running[:2, 1:] - running[:2, :-1]
        return np.asarray(parts[1] / parts[0])

    def strength(self, positions: Sequence[int] | Ints) -> float:
        """The objective of cuts at these positions."""
        return self.tally(positions).strength

    def net_strength(self, positions: Sequence[int] | Ints) -> float:
        """The objective less the price of the cuts."""
        return self.strength(positions) - self.bin_price * len(positions)

    def tally(self, positions: Sequence[int] | Ints) -> BinStats:
        """The bins that cuts at these positions make, with all other rows as one further bin."""
        edges = [0, *positions, self.size, -1]
        sums, rows = (running.take(edges, axis=1) for running in (self.sums, self.rows))
        weights, counts = ((at[:, 1:] - at[:, :-1]).tolist() for at in (sums, rows))
        return BinStats(self.kind, weights, counts, effective=self.effective)

    def quantiles(self, parts: int) -> Ints:
        """The positions that come nearest to making so many parts of equal weight."""
        weight = self.sums[0, : self.size + 1]
        wanted = weight[0] + (weight[-1] - weight[0]) * np.arange(1, parts) / parts
        above = weight.searchsorted(wanted)
        below_is_nearer = 2 * wanted * (1 - 1e-12) <= weight[above - 1] + weight[above]
        nearest = np.minimum(np.maximum(above - below_is_nearer, 1), self.size - 1)
        return np.array(sorted(set(nearest.tolist())), dtype=np.int64)

    def on_grid(self, positions: Ints) -> "Problem":
        """The same problem with cuts allowed only at these positions and the pins."""
        pins: tuple[int, ...] = ()
        if self.pins:
            positions = np.union1d(positions, self.pins).astype(np.int64)
            pins = tuple((positions.searchsorted(self.pins) + 1).tolist())
        return replace(self._of(np.concatenate(([0], positions, [self.size, -1]))), pins=pins)

    def between(self, start: int, end: int) -> "Problem":
        """The values from one position to another, without pins. Its sums do not start at 0."""
        return replace(self._of(np.append(np.arange(start, end + 1), -1)), pins=())

    def _of(self, columns: Ints) -> "Problem":
        sums = self.sums.take(columns, axis=1)
        rows = sums if self.rows is self.sums else self.rows.take(columns, axis=1)
        sizes = None if self.sizes is None else self.sizes[columns]
        return replace(self, values=self.values[columns[:-2]], sums=sums, rows=rows, sizes=sizes)
