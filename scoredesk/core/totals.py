"""A variable sorted once, so that any bin's totals are a subtraction at any row count."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bins import Bins
from scoredesk.core.codes import Code, codes_for
from scoredesk.core.decimals import shortest_decimal
from scoredesk.core.outcome import Outcome
from scoredesk.core.sorting import running_totals
from scoredesk.core.tally import Table, Tally
from scoredesk.core.target import Kind
from scoredesk.core.values import Values


@dataclass(frozen=True, eq=False)
class Totals:
    """A variable's n distinct regular values, with running totals laid out as in `Tally`.

    Column i of `sums` and `rows`, for i up to n, totals the values before the i-th. The
    columns after that run on through each special code, and then the blanks.
    """

    kind: Kind
    values: Floats
    levels: tuple[str, ...] | None
    special: tuple[Code, ...]
    sums: Floats
    rows: Floats
    weighted: bool
    centre: float

    def positions(self, cuts: Sequence[float] | Floats) -> Ints:
        """How many distinct values lie below each cut."""
        return self.values.searchsorted(cuts)

    def cut_at(self, position: int) -> float:
        """The shortest decimal that has `position` distinct values below it."""
        return shortest_decimal(*self.values[position - 1 : position + 1].tolist())

    def tally(self, bins: Bins) -> Tally:
        distinct = len(self.values)
        extras = np.arange(distinct, self.sums.shape[1])
        if self.levels is None:
            edges = np.concatenate(([0], self.positions(bins.cuts), extras))
            homes = np.array([*range(bins.regular), *bins.homes])
        else:
            edges = np.arange(self.sums.shape[1])
            homes = np.append(bins.assign(self._each_level), bins.homes[:-1])

        def by_bin(running: Floats) -> Table:
            parts = running[:, edges[1:]] - running[:, edges[:-1]]
            return tuple(tuple(np.bincount(homes, line, bins.size).tolist()) for line in parts)

        rows = by_bin(self.rows) if self.weighted else None
        return Tally(self.kind, by_bin(self.sums), rows, self.centre)

    def of_level(self, level: str) -> Floats:
        """One category's sums; zeros if no row has it."""
        levels = self.levels or ()
        at = bisect_left(levels, level)
        return np.asarray(self.sums[:, at + (levels[at : at + 1] == (level,))] - self.sums[:, at])

    @cached_property
    def _each_level(self) -> Values:
        return Values(np.arange(len(self.values), dtype=np.float64), self.levels)


def count_values(column: Values, outcome: Outcome, special: Sequence[Code] = ()) -> Totals:
    """Sort a column's rows, all of them usable, into `Totals`."""
    values, sums, rows = running_totals(column.numbers, outcome)
    codes = codes_for(special, numeric=column.levels is None) if special else ()
    if column.levels is None:
        numbers = [float(code) for code in codes]
    else:
        position = {level: index for index, level in enumerate(column.levels)}
        # Numeric codes given for every column would only clutter a column of words.
        codes = tuple(code for code in codes if code in position or code in special)
        numbers = [position.get(str(code), -1) for code in codes]
    if codes:
        is_code = values == np.array(numbers)[:, np.newaxis]
        regular = np.flatnonzero(~is_code.any(axis=0))
        absent = len(values) + 1
        apart = [int(found.argmax()) if found.any() else absent for found in is_code]
        order = np.concatenate((regular, apart, [len(values)]))
        values, sums = values[regular], reordered(sums, order)
        rows = sums[: len(rows)] if outcome.weights is None else reordered(rows, order)
    levels = None if column.levels is None else tuple(column.levels[int(at)] for at in values)
    centre = outcome.mean if outcome.kind is Kind.CONTINUOUS else 0.0
    weighted = outcome.weights is not None
    return Totals(outcome.kind, values, levels, codes, sums, rows, weighted, centre)


def tally_by(bins: Ints, size: int, outcome: Outcome) -> Tally:
    """Total rows whose bins are known, which needs no sorting."""
    y, weights, centre = outcome.y, outcome.weights, 0.0
    if outcome.kind is Kind.CONTINUOUS:
        centre = outcome.mean
        each = np.ones(len(y)) if weights is None else weights
        terms = (each, each * (y - centre), each * (y - centre) ** 2)
        sums = np.array([np.bincount(bins, term, size) for term in terms])
        rows = np.bincount(bins, minlength=size)[np.newaxis]
    else:
        classes = len(outcome.classes) or 2
        cell = (1 - y if outcome.kind is Kind.BINARY else y).astype(np.int64) * size + bins
        by_class = (np.bincount(cell, w, classes * size).reshape(-1, size) for w in (weights, None))
        sums, rows = (np.vstack([cells.sum(axis=0), cells]) for cells in by_class)
    lines = (tuple(map(tuple, table.astype(np.float64).tolist())) for table in (sums, rows))
    return Tally(outcome.kind, next(lines), None if weights is None else next(lines), centre)


def reordered(running: Floats, order: Ints) -> Floats:
    """Running totals with their steps in another order. One past the last step is an empty one."""
    steps = np.diff(running, append=running[:, -1:])
    result = np.zeros((len(running), len(order) + 1))
    np.cumsum(steps[:, order], axis=1, out=result[:, 1:])
    return result
