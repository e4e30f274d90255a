"""The target and weights of some rows, as arrays."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.target import MOST_CLASSES, Kind, Target
from scoredesk.core.values import Values


@dataclass(frozen=True)
class Outcome:
    """`y` is 1 for an event and 0 otherwise, a position in `classes`, or the target's value.

    It is NaN for a row that is set aside. `weights` is None where there are none.
    """

    kind: Kind
    y: Floats
    weights: Floats | None = None
    classes: tuple[str, ...] = ()

    def take(self, rows: Ints | None) -> "Outcome":
        if rows is None:
            return self
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, y=self.y[rows], weights=weights)

    @cached_property
    def usable(self) -> Bools:
        known: Bools = ~np.isnan(self.y)
        return known if self.weights is None else known & (self.weights > 0)

    @cached_property
    def mean(self) -> float:
        """The event rate, or the target's mean."""
        return float(np.average(self.y, weights=self.weights))

    @cached_property
    def rows_by_class(self) -> tuple[Ints, Ints]:
        """The event rows and the others, of a binary target."""
        is_event = self.y == 1
        return np.flatnonzero(is_event), np.flatnonzero(~is_event)

    def check_varies(self, column: str) -> None:
        """Refuse rows from which nothing can be learnt."""
        if not len(self.y):
            raise ScoreDeskError(f"No training row has both a value of {column!r} and a weight.")
        if self.y.min() == self.y.max():
            what = "only one value"
            if self.kind is Kind.BINARY:
                what += ": every row is an event" if self.y[0] else ": no row is an event"
            raise ScoreDeskError(f"In the training rows, the target {column!r} has {what}.")


def read_outcome(target: Target, column: Values, weights: Floats | None) -> Outcome:
    """Encode a target column: as numbers for a continuous target, otherwise as categories."""
    if column.levels is None:
        if np.isinf(column.numbers).any():
            raise ScoreDeskError(f"The target {target.column!r} holds an infinite value.")
        excluded = np.isin(column.numbers, [float(name) for name in target.excluded])
        return Outcome(target.kind, np.where(excluded, np.nan, column.numbers), weights)
    kept = [level for level in column.levels if level not in target.excluded]
    if target.kind is Kind.BINARY:
        classes: tuple[str, ...] = ()
        code = {level: int(level in target.events) for level in kept}
    else:
        if len(kept) > MOST_CLASSES:
            raise ScoreDeskError(
                f"The target {target.column!r} has {len(kept):,} classes ({listed(kept, 3)}); "
                f"the most is {MOST_CLASSES}."
            )
        with suppress(ValueError):  # numbered classes go 1, 2, 10
            kept = sorted(kept, key=float)
        classes = tuple(kept)
        code = {level: index for index, level in enumerate(kept)}
    y = column.per_row([code.get(level, -1) for level in column.levels], blank=-1)
    return Outcome(target.kind, np.where(y < 0, np.nan, y), weights, classes)


def checked_weights(weights: Floats, name: str = "The weights") -> Floats:
    faults = {"blank": np.isnan(weights), "infinite": np.isinf(weights), "negative": weights < 0}
    for fault, rows in faults.items():
        if rows.any():
            raise ScoreDeskError(
                f"{name} must be numbers of zero or more, but row {rows.argmax() + 1:,} is {fault}"
                f" ({rows.sum():,} in all)."
            )
    return weights
