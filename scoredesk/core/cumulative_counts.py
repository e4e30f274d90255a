"""A variable sorted once, so that any bin's totals are a subtraction at any row count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bin_stats import BinStats, Matrix
from scoredesk.core.bins import Bins
from scoredesk.core.clustering import design_effect, discounted
from scoredesk.core.codes import Code, code_name, codes_for, covered
from scoredesk.core.decimals import shortest_decimal
from scoredesk.core.grid import Grid
from scoredesk.core.level_spread import LevelSpread, level_spread
from scoredesk.core.outcome import Outcome
from scoredesk.core.sorting import running_totals
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.core.words import FREQUENT

# Between the quartiles of the distinct values.
_SPREAD_OF_AMOUNTS = 500


@dataclass(frozen=True, eq=False)
class CumulativeCounts:
    """A variable's n distinct regular values, with running totals laid out as in `BinStats`.

    Column i of `sums` and `rows`, for i up to n, totals the values before the i-th. The
    columns after that run on through each special code, and then the blanks.

    An ordered category has its `order`. Its `levels` are those that have rows, in that order,
    and its `values` are their positions in it. A level outside the order is a special code.
    `design_effect` is how many times less evidence the rows are for coming in groups.
    Where `sums` hold inferred rejects, `known` has the same values on known outcomes alone.
    With a `grid`, each value stands for all those from it up to the grid's next edge.
    """

    kind: Kind
    values: Floats
    levels: tuple[str, ...] | None
    special: tuple[Code, ...]
    sums: Floats
    rows: Floats
    weighted: bool
    centre: float
    effective: tuple[float, ...] | None = None
    order: tuple[str, ...] | None = None
    design_effect: float = 1.0
    known: "CumulativeCounts | None" = None
    grid: Grid | None = None

    @property
    def unordered(self) -> bool:
        """Whether these are categories without an order, which may be grouped in any way."""
        return self.levels is not None and self.order is None

    @cached_property
    def whole(self) -> BinStats:
        """The whole sample as one bin, in as few effective rows as its groups are worth."""
        sums, rows = (tuple(zip(lines[:, -1].tolist())) for lines in (self.sums, self.rows))
        whole = BinStats(
            self.kind, sums, rows if self.weighted else None, self.centre, self.effective
        )
        return discounted(whole, self.design_effect)

    @property
    def evidence_rows(self) -> tuple[float, ...] | None:
        """Each class's effective rows; None where every row counts as one."""
        return self.effective if self.design_effect == 1 else self.whole.effective

    @property
    def by_value(self) -> Floats:
        """Each regular value's own sums."""
        return np.diff(self.sums[:, : len(self.values) + 1])

    @cached_property
    def spread(self) -> LevelSpread:
        """How much of the differences between one or more levels is real."""
        return level_spread(self.kind, self.whole.as_evidence(self.by_value))

    @cached_property
    def whole_numbers(self) -> bool:
        """Whether the values are whole numbers such as counts, ages or months.

        Amounts are left out, because 13000–14999 would hide their round cuts.
        """
        values, size = self.values, len(self.values)
        if self.levels is not None or self.grid is not None or not size:
            return False
        low, high = float(values[size // 4]), float(values[3 * size // 4])
        if not (low.is_integer() and high - low < _SPREAD_OF_AMOUNTS):
            return False
        return bool((values == np.floor(values)).all())

    @property
    def from_zero(self) -> bool:
        """Whether they are counts: whole numbers, of which the least is 0."""
        return self.whole_numbers and bool(self.values[0] == 0)

    def positions(self, cuts: Sequence[float] | Floats) -> Ints:
        """How many distinct values lie below each cut."""
        return self.values.searchsorted(cuts)

    def cut_at(self, position: int, last: int | None = None) -> float:
        """The shortest decimal that has `position` distinct values below it, or up to `last`."""
        below, above = self.values.item(position - 1), self.values.item(last or position)
        between = shortest_decimal if self.grid is None else self.grid.edge_between
        return between(below, above)

    def counts_exactly(self, cuts: Sequence[float]) -> bool:
        """A cut inside a step of the grid would part rows that were counted together."""
        return self.grid is None or not self.grid.inside_steps(cuts)

    @property
    def notices(self) -> tuple[str, ...]:
        if self.grid is None:
            return ()
        return (
            "It has too many distinct values to list, so its rows are counted on a grid. "
            "The counts of its bins are exact.",
        )

    def tally(self, bins: Bins) -> BinStats:
        distinct = len(self.values)
        extras = np.arange(distinct, self.sums.shape[1])
        # Other rows than the training ones can hold other words, or other levels out of order.
        placed = dict(zip(bins.special, bins.homes, strict=False))
        stranger = bins.missing_bin if self.levels is None else bins.homes[-1]
        apart = [*(placed.get(code, stranger) for code in self.special), bins.missing_bin]
        if self.levels is None:
            edges = np.concatenate(([0], self.positions(bins.cuts), extras))
            homes = np.array([*range(bins.regular), *apart])
        else:
            edges = np.arange(self.sums.shape[1])
            homes = np.append(bins.assign(self.each_level), apart)

        def by_bin(running: Floats) -> Matrix:
            at_edges = running.take(edges, axis=1)
            parts = at_edges[:, 1:] - at_edges[:, :-1]
            return tuple(tuple(np.bincount(homes, line, bins.size).tolist()) for line in parts)

        rows = by_bin(self.rows) if self.weighted else None
        known = self.known.tally(bins) if self.known else None
        return BinStats(
            self.kind, by_bin(self.sums), rows, self.centre, self.effective, known=known
        )

    def of_level(self, level: str) -> Floats:
        """One category's sums; zeros if no row has it."""
        at = self._places.get(level)
        return np.zeros(len(self.sums)) if at is None else self.sums[:, at + 1] - self.sums[:, at]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {level: at for at, level in enumerate(self.levels or ())}

    @cached_property
    def each_level(self) -> Values:
        return Values(np.arange(len(self.values), dtype=np.float64), self.levels)


def count_values(
    column: Values,
    outcome: Outcome,
    special: Sequence[Code] = (),
    order: tuple[str, ...] | None = None,
) -> CumulativeCounts:
    """Sort a column's rows, all of them usable, into `CumulativeCounts`."""
    values, sums, rows = running_totals(column.numbers, outcome)
    levels, codes = None, tuple[Code, ...]()
    if column.levels is not None:
        names = [column.levels[int(at)] for at in values]
        codes = _category_codes(special, names, order)
        place = {level: at for at, level in enumerate(order or names) if level not in codes}
        levels = tuple(sorted(filter(place.__contains__, names), key=place.__getitem__))
        if codes or order:
            step_of = {name: at for at, name in enumerate((*levels, *codes))}
            steps = np.array([*(step_of[name] for name in names), len(step_of)])
            sums, rows = (regrouped(np.diff(each), steps) for each in (sums, rows))
        values = np.array([place[level] for level in levels], dtype=np.float64)
    elif special or column.words:
        values, codes, sums, rows = _numbers_apart(column, outcome, special, values, sums, rows)
    weighted = outcome.weighted
    if not weighted:
        rows = sums[:1] if outcome.kind is Kind.CONTINUOUS else sums
    centre = outcome.mean if outcome.kind is Kind.CONTINUOUS else 0.0
    figures = centre, outcome.effective_rows, order
    totals = CumulativeCounts(outcome.kind, values, levels, codes, sums, rows, weighted, *figures)
    if outcome.groups is None and outcome.design_effect == 1:
        return totals
    return replace(totals, design_effect=design_effect(_rough_bins(column, totals), outcome))


def _rough_bins(column: Values, totals: CumulativeCounts) -> Ints:
    """Each row's level, or its tenth of the numbers: bins that no search has fitted to chance."""
    if column.levels is not None:
        return column.per_row(range(len(column.levels)), blank=len(column.levels))
    weight = totals.sums[0, : len(totals.values)]
    tenths = weight.searchsorted(totals.sums[0, -1] * np.arange(1, 10) / 10)
    cuts = np.append(totals.values[tenths[tenths < len(weight)]], np.nan)
    return cuts.searchsorted(column.numbers, "right").astype(np.int64)


def _category_codes(
    special: Sequence[Code], present: list[str], order: tuple[str, ...] | None
) -> tuple[Code, ...]:
    known = set(present)
    # Numeric codes given for every column would only clutter a column of words.
    declared = [one for one in codes_for(special, numeric=False) if one in known or one in special]
    outside = sorted(known.difference(order, declared)) if order is not None else []
    return (*declared, *outside)


def _numbers_apart(
    column: Values,
    outcome: Outcome,
    special: Sequence[Code],
    values: Floats,
    sums: Floats,
    rows: Floats,
) -> tuple[Floats, tuple[Code, ...], Floats, Floats]:
    """Move the numbers that special codes cover, and frequent words, past the regular values."""
    numeric = [code for code in codes_for(special, numeric=True) if not isinstance(code, str)]
    code_of = np.full(len(values), -1)
    for at, code in reversed(list(enumerate(numeric))):
        code_of[covered(code, values)] = at
    regular = code_of < 0
    size = int(regular.sum())
    words: list[str] = []
    parts = [np.diff(sums), np.diff(rows)]
    if column.words and (names := column.words.levels):
        # The last step holds the blanks and the words together, so it is counted again.
        word = column.words.per_row(range(len(names)), blank=len(names))
        frequent = np.bincount(word, outcome.counts, len(names))[: len(names)] >= FREQUENT
        kept = np.append(frequent | np.isin(names, list(map(code_name, special))), False)
        blanks_last = np.where(
            kept[word], word, np.where(np.isnan(column.numbers), len(names), np.nan)
        )
        found, *counted = running_totals(blanks_last, outcome)
        words = [names[int(at)] for at in found if at < len(names)]
        parts = [
            np.hstack(
                (part[:, :-1], np.diff(more[:, :-1], append=more[:, -2:-1])[:, : len(words) + 1])
            )
            for part, more in zip(parts, counted, strict=True)
        ]
    steps = np.where(regular, np.cumsum(regular) - 1, size + code_of)
    steps = np.append(steps, size + len(numeric) + np.arange(len(words) + 1))
    sums = regrouped(parts[0], steps)
    rows = regrouped(parts[1], steps) if outcome.weighted else sums
    return values[regular], (*numeric, *words), sums, rows


def regrouped(parts: Floats, steps: Ints) -> Floats:
    """Running totals in which each of `parts` counts towards its step. The blanks' is the last."""
    result = np.zeros((len(parts), steps[-1] + 2))
    for line, part in zip(result, parts, strict=True):
        np.cumsum(np.bincount(steps, part), out=line[1:])
    return result


def tally_by(bins: Ints, size: int, outcome: Outcome) -> BinStats:
    """Total rows whose bins are known, which needs no sorting."""
    y, weights, centre = outcome.y, outcome.weights, 0.0
    if outcome.kind is Kind.CONTINUOUS:
        centre = outcome.mean
        each = np.ones(len(y)) if weights is None else weights
        terms = (each, each * (y - centre), each * (y - centre) ** 2)
        sums = np.array([np.bincount(bins, term, size) for term in terms])
        rows = np.bincount(bins, outcome.counts, size)[np.newaxis]
    else:
        classes = len(outcome.classes) or 2
        cell = (1 - y if outcome.kind is Kind.BINARY else y).astype(np.int64) * size + bins
        each_of = weights, outcome.counts
        by_class = (np.bincount(cell, w, classes * size).reshape(-1, size) for w in each_of)
        sums, rows = (np.vstack([cells.sum(axis=0), cells]) for cells in by_class)
    lines = (tuple(map(tuple, table.astype(np.float64).tolist())) for table in (sums, rows))
    weighted, counted = lines
    rows_apart = counted if outcome.weighted else None
    return BinStats(outcome.kind, weighted, rows_apart, centre, outcome.effective_rows)
