"""The totals of each bin, and the statistics that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Bools, Floats, ratio
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind

Matrix = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class BinStats:
    """Additive totals, one column a bin. The first line of `sums` is the weight; the others are

    - for a binary target, the weights of events and of non-events;
    - for several classes, the weight of each;
    - for a continuous target, the weighted sum and sum of squares of (target - `centre`).

    With weights, `rows` counts rows in the same layout (for a continuous target, one line),
    and `effective` is the sample's `Outcome.effective_rows`. `used` is the WoE or mean that a
    model takes from each bin, where a thin bin's differs from what was observed.

    Where `sums` hold inferred rejects, `known` has the same bins on known outcomes alone. `rows`
    and `effective` never count a reject.
    """

    kind: Kind
    sums: Matrix
    rows: Matrix | None = None
    centre: float = 0.0
    effective: tuple[float, ...] | None = None
    used: tuple[float, ...] | None = None
    known: "BinStats | None" = None

    def __post_init__(self) -> None:
        lines = (*self.sums, *(self.rows or ()), *([self.used] if self.used else []))
        if len(self.sums) < 3 or len({len(line) for line in lines}) != 1:
            raise ScoreDeskError("The totals of the bins are incomplete.")

    @property
    def observed(self) -> "BinStats":
        """What tests and intervals rest on: these bins without any inferred reject."""
        return self.known or self

    @cached_property
    def matrix(self) -> Floats:
        return np.array(self.sums, dtype=np.float64)

    @cached_property
    def row_counts(self) -> Floats:
        return self.matrix if self.rows is None else np.array(self.rows, dtype=np.float64)

    @property
    def count(self) -> Floats:
        """Each bin's rows, or their weight."""
        return self.matrix[0]  # type: ignore[no-any-return]

    @property
    def share(self) -> Floats:
        return ratio(self.count, self.count.sum())

    @property
    def mean(self) -> Floats:
        """Each bin's event rate or target mean; NaN for an empty bin."""
        return ratio(self.matrix[1], self.count) + self.centre

    @property
    def overall_mean(self) -> float:
        return float(ratio(self.matrix[1].sum(), self.count.sum())) + self.centre

    @property
    def pure(self) -> Bools:
        """The bins with rows but no event, or no non-event."""
        if self.kind is not Kind.BINARY:
            return np.zeros(len(self.count), dtype=np.bool_)
        return _pure(self.matrix)

    @cached_property
    def woe(self) -> Floats:
        """ln(share of non-events / share of events); 0 for an empty bin."""
        return _woe(*self._class_shares(self.matrix))

    @cached_property
    def encoding(self) -> Floats:
        """The WoE or mean that stands for each bin in a model. An empty bin's is neutral."""
        if self.used is not None:
            return np.array(self.used)
        if self.kind is Kind.BINARY:
            return self.woe
        return np.where(self.count > 0, self.mean, self.overall_mean)

    @property
    def evidence(self) -> float:
        """The factor that puts a gain in `strength` on the scale of a chi-square statistic."""
        return evidence_of(self.kind, self.effective_rows(self.matrix))

    def effective_rows(self, sums: Floats) -> tuple[float, ...]:
        """Some bins' effective rows together: for each class or, for an amount, for all."""
        rows = self.as_evidence(sums).sum(axis=1).tolist()
        return tuple(rows[:1] if self.kind is Kind.CONTINUOUS else rows[1:])

    def as_evidence(self, sums: Floats) -> Floats:
        """Bins of this sample, laid out like `sums`, counted in effective rows for a test.

        Each class is scaled on its own, which changes event rates but no ratio of odds.
        """
        if self.effective is None and self.rows is None:
            return sums
        whole, rows = self.matrix.sum(axis=1), float(self.row_counts[0].sum())
        cells: Floats = (sums.T * rows_per_weight(self.kind, whole, rows, self.effective)).T
        if self.kind is not Kind.CONTINUOUS:
            cells[0] = cells[1:].sum(axis=0)
        return cells

    @cached_property
    def contribution(self) -> Floats:
        """Each bin's part of `strength`."""
        return self.worth(self.matrix)

    def part(self, bins: slice) -> "BinStats":
        """Some of the bins, as a sample of their own."""
        rows = self.rows and tuple(line[bins] for line in self.rows)
        part = BinStats(self.kind, tuple(line[bins] for line in self.sums), rows, self.centre)
        if self.effective is None:
            return part
        return replace(part, effective=self.effective_rows(part.matrix))

    def worth(self, sums: Floats) -> Floats:
        """The part of `strength` that any bins of this sample, laid out like `sums`, would have."""
        if self.kind is Kind.BINARY:
            events, non_events = self._class_shares(sums)
            return np.asarray((non_events - events) * _woe(events, non_events))
        totals = self.matrix.sum(axis=1)
        if self.kind is Kind.CONTINUOUS:
            between = ratio((sums[1] - sums[0] * totals[1] / totals[0]) ** 2, sums[0])
            return np.nan_to_num(ratio(between, totals[2] - totals[1] ** 2 / totals[0]))
        cells = sums[1:]
        lift = ratio(cells, np.outer(totals[1:], sums[0] / totals[0]))
        return np.asarray((cells * np.log(np.where(cells > 0, lift, 1))).sum(axis=0) / totals[0])

    def _class_shares(self, sums: Floats) -> Floats:
        """Each bin's share of all events and of all non-events, smoothed where it is pure."""
        # One average row, divided in the sample's own proportion, adds the same share to both.
        one_row = 1 / (float(self.row_counts[0].sum()) or 1)
        return ratio(sums[1:], self.matrix[1:].sum(axis=1, keepdims=True)) + _pure(sums) * one_row

    @cached_property
    def strength(self) -> float:
        """What the binners maximise: IV, mutual information, or the share of variance explained."""
        return float(self.contribution.sum())


def rows_per_weight(
    kind: Kind, whole: Floats, rows: float, effective: tuple[float, ...] | None
) -> Floats:
    """What turns each line of a sample's sums, which total `whole`, into effective rows."""
    if effective is None or kind is Kind.CONTINUOUS:
        return np.full(len(whole), (effective or (rows,))[0] / whole[0])
    return np.nan_to_num(ratio(np.array([sum(effective), *effective]), whole))


def evidence_of(kind: Kind, rows: Sequence[float]) -> float:
    """`BinStats.evidence`, from the effective rows of each class or, for an amount, of all."""
    if kind is Kind.BINARY:
        return float(rows[0] * rows[1] / sum(rows))
    return float(sum(rows) * (2 if kind is Kind.MULTICLASS else 1))


def _pure(sums: Floats) -> Bools:
    return np.asarray((sums[1] == 0) != (sums[2] == 0))


def _woe(events: Floats, non_events: Floats) -> Floats:
    return np.log(ratio(non_events, events), where=events > 0, out=np.zeros(len(events)))


STRENGTH_NAMES = {Kind.BINARY: "IV", Kind.MULTICLASS: "MI", Kind.CONTINUOUS: "R²"}
