"""The target and weights of some rows, as arrays."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.classes import OrderedClasses
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.lots import Keys
from scoredesk.core.named import Named
from scoredesk.core.target import MOST_CLASSES, Kind, Target
from scoredesk.core.values import Values

# Each counted row takes the memory of a row of the data.
MOST_COUNTED_ROWS = 50_000_000


class WeightKind(Named, noun="kind of weights"):
    """Whether a row of weight 7 is one observation that stands for 7, or 7 observations."""

    SAMPLING = "sampling"
    COUNTS = "counts"

    @classmethod
    def given(cls, name: str, weights: object) -> "WeightKind":
        """The kind that a caller names with `weight_kind=`, beside its `weights=`."""
        if cls(name) is cls.COUNTS and weights is None:
            raise ScoreDeskError(
                "The weights are said to be counts, but there are none: give weights=."
            )
        return cls(name)


@dataclass(frozen=True)
class Outcome:
    """`y` is 1 for an event and 0 otherwise, a position in `classes`, or the target's value.

    It is NaN for a row that is set aside. `weights` are sampling weights, or None: counts are
    spelt out by `counted_rows` before they get here. Rows that share a number in `groups`, such
    as one customer's, stay together in samples and folds. `inferred` marks rejects, whose outcomes
    are assumed: they have weight, but are no evidence.

    Where an engine has counted the rows, each entry stands for `counts` rows that are alike. Its
    weight is then theirs together, and `squares` totals their squared weights, if they have any.
    Groups are not told apart there, and make the rows `design_effect` times less evidence.
    """

    kind: Kind
    y: Floats
    weights: Floats | None = None
    classes: tuple[str, ...] = ()
    groups: Ints | None = None
    find_keys: Callable[[], Keys] | None = field(default=None, repr=False, compare=False)
    inferred: Bools | None = None
    counts: Floats | None = None
    squares: Floats | None = None
    design_effect: float = 1.0

    @property
    def size(self) -> int:
        """The number of rows, which with `counts` is more than that of the entries."""
        return len(self.y) if self.counts is None else round(self.counts.sum())

    @property
    def weighted(self) -> bool:
        """Whether the rows themselves have weights."""
        return (self.weights if self.counts is None else self.squares) is not None

    @property
    def each_weight(self) -> Floats:
        """The `weights`, or ones."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def squared_weights(self) -> Floats:
        """For each entry, the sum over its rows."""
        if self.counts is not None:
            return self.counts if self.squares is None else self.squares
        return np.ones(len(self.y)) if self.weights is None else self.weights**2

    def rows_in(self, chosen: Bools) -> int:
        if self.counts is None:
            return int(np.count_nonzero(chosen))
        return round(float(self.counts[chosen].sum()))

    def reweighted(self, factors: Floats) -> "Outcome":
        weights = factors if self.weights is None else factors * self.weights
        squares = None if self.counts is None else factors**2 * self.squared_weights
        return replace(self, weights=weights, squares=squares)

    @property
    def ordered(self) -> bool:
        """Whether `classes` are the steps of a scale, so that a difference in `y` is notches."""
        return isinstance(self.classes, OrderedClasses)

    def take(self, rows: Ints | None) -> "Outcome":
        if rows is None:
            return self
        find = self.find_keys
        lines = {
            name: line[rows]
            for name in ("y", "weights", "groups", "inferred", "counts", "squares")
            if (line := getattr(self, name)) is not None
        }
        return replace(self, find_keys=None if find is None else lambda: find()[rows], **lines)

    @cached_property
    def keys(self) -> Keys:
        """What each row draws its lot by: its values or its group's, or failing those its place."""
        if self.find_keys is not None:
            return self.find_keys()
        return (np.arange(len(self.y)) if self.groups is None else self.groups).astype(np.uint64)

    @cached_property
    def usable(self) -> Bools:
        known: Bools = ~np.isnan(self.y)
        return known if self.weights is None else known & (self.weights > 0)

    @cached_property
    def mean(self) -> float:
        """The event rate, or the target's mean."""
        return float(np.average(self.y, weights=self.weights))

    @cached_property
    def effective_rows(self) -> tuple[float, ...] | None:
        """How many rows of equal weight would be as much evidence; None without weights.

        That is (Σw)² / Σw² for the events and the non-events, for each class, or for all rows.
        """
        if self.weights is None or not self.weighted:
            return None
        weights = self.weights if self.inferred is None else self.weights * ~self.inferred
        heaviest = weights.max()
        weights = weights / heaviest
        squares = None if self.squares is None else self.squares / heaviest**2
        lines = range(len(self.classes)) if self.classes else (1, 0)
        found = []
        for own in (
            [self.usable] if self.kind is Kind.CONTINUOUS else (self.y == at for at in lines)
        ):
            part = weights * own
            squared = np.einsum("i,i", part, part) if squares is None else squares[own].sum()
            found.append(float(part.sum() ** 2 / (squared or 1)))
        return tuple(found)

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
        classes = target.classes.among(kept, target.excluded)
        if len(classes) > MOST_CLASSES:
            raise ScoreDeskError(
                f"The target {target.column!r} has {len(classes):,} classes "
                f"({listed(classes, 3)}); the most is {MOST_CLASSES}."
            )
        code = {level: classes.index(target.classes.class_of(level)) for level in kept}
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


def counted_rows(counts: Floats, name: str = "The weights") -> Ints:
    """Each row's number, as many times as its count: so a row of 7 acts as 7 rows everywhere."""
    if (broken := counts != np.floor(counts)).any():
        raise ScoreDeskError(
            f"{name} are counts, so they must be whole numbers, but row {broken.argmax() + 1:,} "
            f"has {counts[broken.argmax()]:g}."
        )
    if counts.sum() > MOST_COUNTED_ROWS:
        raise ScoreDeskError(
            f"{name} count {counts.sum():,.0f} rows; the most is {MOST_COUNTED_ROWS:,}."
        )
    return np.repeat(np.arange(len(counts)), counts.astype(np.int64))
