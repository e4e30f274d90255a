"""What a model keeps of its training sample, so that it can be monitored without the data."""

from dataclasses import dataclass, field

import numpy as np

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import read_start
from scoredesk.core.stability import Spread

Line = tuple[float, ...]


@dataclass(frozen=True)
class Counts:
    """A `Spread` as it is saved."""

    weight: Line
    rows: Line
    squares: float | None = None

    def __post_init__(self) -> None:
        lines = self.weight, self.rows
        if len(self.weight) != len(self.rows) or not all(sum(one) > 0 <= min(one) for one in lines):
            raise ScoreDeskError("The counts that monitoring needs are damaged.")

    @classmethod
    def of(cls, spread: Spread) -> "Counts":
        return cls(tuple(spread.weight.tolist()), tuple(spread.rows.tolist()), spread.squares)

    @property
    def spread(self) -> Spread:
        return Spread(np.array(self.weight), np.array(self.rows), self.squares)


@dataclass(frozen=True)
class Measured:
    """A figure with its standard error, if that can be had."""

    value: float
    error: float | None = None


@dataclass(frozen=True)
class SealMarks:
    """Enough to notice the sealed rows in another table, and nothing of their values.

    `whole` is one digest of `columns` in every row of the data. `witnesses` are those of some
    sealed rows that have no twin, and `chance` is that of a stranger being the twin of one.
    Where a date marks the test sample, `last_date` is its last. `lots` and `lots_chance` are
    witnesses again, by a hash that an engine can work out. A sampled table ends at `until`.
    """

    columns: tuple[str, ...]
    whole: int
    chance: float
    witnesses: tuple[int, ...] = field(repr=False)
    last_date: str | None = None
    lots: tuple[int, ...] = field(default=(), repr=False)
    lots_chance: float | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        dated = all(one is None or read_start(one) == one for one in (self.last_date, self.until))
        if not (
            dated and all(0 <= one < 2**48 for one in (self.whole, *self.witnesses, *self.lots))
        ):
            raise ScoreDeskError("The marks of the sealed rows are damaged.")


@dataclass(frozen=True)
class HeldOut:
    """The open rows that the model did not learn from. The fields are as those of `Baseline`."""

    rows: int
    power: dict[str, Measured] = field(hash=False)
    scores: Line
    score_weights: Line
    score_bads: Line

    def __post_init__(self) -> None:
        if not len(self.scores) == len(self.score_weights) == len(self.score_bads):
            raise ScoreDeskError("The figures that monitoring needs are incomplete.")


@dataclass(frozen=True)
class Baseline:
    """The training sample as it was under the `set_up` of this digest, on a card of these `points`.

    `bands` lie between the `cuts`, and `bins` and `blank` are for each term. `scores` are the
    distinct scores or, of many, the lowest of each small group; each has a weight and its bads'.
    `actual` is the outcome's mean, and `expected` the model's, where no scores give it.
    `power` has the Gini and KS, or their like.

    `known` is the share of the rows that had an outcome, and `outcomes` are the target's values.
    With a group column, the rows are `alike` times less evidence than their number.
    `excluded` is the share of the data that met each exclusion's condition.
    `test_open` says whether the test sample was open, and so may be among the `held_out` rows.
    """

    set_up: str
    points: tuple[tuple[float | None, ...], ...]
    cuts: Line
    bands: Counts
    bins: tuple[Counts, ...]
    blank: Line
    scores: Line
    score_weights: Line
    score_bads: Line
    mean_score: float
    actual: float
    expected: float | None
    power: dict[str, Measured] = field(hash=False)
    known: float
    outcomes: tuple[str, ...] = ()
    alike: float = 1.0
    seal: SealMarks | None = None
    excluded: dict[str, float] = field(default_factory=dict, hash=False)
    held_out: HeldOut | None = None
    test_open: bool = False

    def __post_init__(self) -> None:
        by_score = {len(self.scores), len(self.score_weights), len(self.score_bads)}
        if len(self.bins) != len(self.blank) or len(by_score) > 1 or self.alike < 1:
            raise ScoreDeskError("The figures that monitoring needs are incomplete.")
