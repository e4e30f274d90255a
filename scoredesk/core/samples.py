"""Dividing rows into the training, validation and test samples."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from enum import IntEnum, StrEnum

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.decimals import read_number, write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.lots import lots_of, tenths
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind


class Sample(IntEnum):
    TRAINING = 0
    VALIDATION = 1
    TEST = 2
    SET_ASIDE = 3


HELD_OUT = (Sample.VALIDATION, Sample.TEST)


class SplitBy(StrEnum):
    STRATIFIED = "stratified"
    RANDOM = "random"
    DATE = "date"
    COLUMN = "column"


@dataclass(frozen=True)
class Split:
    """How rows are held out of training.

    A stratified or random split uses the shares and the seed. By date, rows from
    `validation_from` and `test_from` (ISO dates) on are held out; by column, the rows with one
    of `validation_values` or `test_values`. A sample that the column does not mark can be drawn
    from the rows that it leaves: `random_validation` or `random_test` is a stratified share of
    those. `by_row_number` marks a split drawn by format version 1, which followed the order of
    the rows. With `hash_by`, each row's lot is a stable hash of those columns, or of its group,
    which a database can work out too. No share is then stratified.
    """

    by: SplitBy = SplitBy.STRATIFIED
    validation: float = 0.0
    test: float = 0.2
    seed: int = 1
    column: str | None = None
    validation_from: str | None = None
    test_from: str | None = None
    validation_values: tuple[str, ...] = ()
    test_values: tuple[str, ...] = ()
    by_row_number: bool = False
    random_validation: float = 0.0
    random_test: float = 0.0
    hash_by: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        pairs = (self.validation, self.test), (self.random_validation, self.random_test)
        if not all(one >= 0 and other >= 0 and one + other < 1 for one, other in pairs):
            raise ScoreDeskError("The validation and test samples must leave rows to train on.")
        if self.seed < 0:
            raise ScoreDeskError("The seed must be a whole number of 0 or more.")
        if (self.by in (SplitBy.DATE, SplitBy.COLUMN)) != (self.column is not None):
            raise ScoreDeskError("A split by date or by column needs a column, and no other does.")
        if set(self.validation_values) & set(self.test_values):
            raise ScoreDeskError("A value cannot mark both the validation and the test sample.")
        if self.validation_from and self.test_from and self.validation_from >= self.test_from:
            raise ScoreDeskError("The validation sample must start before the test sample.")
        if self.column is None and (self.random_validation or self.random_test):
            raise ScoreDeskError("Only a split by date or by column has rows left to draw from.")
        for sample, share in zip(HELD_OUT, self.by_lot, strict=True):
            if share and self.column is not None and self.marks(sample):
                raise ScoreDeskError(
                    f"{self.column!r} decides the {sample.name.lower()} sample, so that cannot "
                    "also be drawn at random."
                )

    @property
    def by_lot(self) -> tuple[float, float]:
        """The shares of the validation and test samples that are drawn by lot."""
        if self.column is None:
            return self.validation, self.test
        return self.random_validation, self.random_test

    def hashed(self, names: tuple[str, ...]) -> "Split":
        if not names:
            return self
        by = SplitBy.RANDOM if self.column is None else self.by
        return replace(self, by=by, hash_by=names, by_row_number=False)

    def marks(self, sample: Sample) -> bool:
        """Whether a date or some values of the column are given for a held-out sample."""
        if sample is Sample.TEST:
            return bool(self.test_from or self.test_values)
        return bool(self.validation_from or self.validation_values)

    @property
    def has_test(self) -> bool:
        return bool(self.by_lot[1]) or self.marks(Sample.TEST)

    @property
    def pool(self) -> object:
        """Equal for splits that draw their lots among the same rows."""
        starts = self.validation_from, self.test_from
        return self.column, starts, self.validation_values, self.test_values

    @property
    def shares(self) -> str:
        """As typed: `80/20`, `60/20/20` or `100`."""
        validation, test = self.by_lot
        parts = [1 - validation - test, validation, test]
        shown = parts if validation else [part for part in parts if part]
        return "/".join(map(write_percent, shown))


@dataclass(frozen=True)
class Quota:
    """A row is taken if its lot is under `limit`, but it is the other way round for `exceptions`.

    Those are the few lots that give each stratum its exact share. Since no stratum is named, a
    row keeps its sample when its outcome matures.
    """

    limit: float = 0.0
    exceptions: tuple[float, ...] = ()

    def takes(self, lots: Floats) -> Bools:
        taken = lots < self.limit
        if self.exceptions:
            near = np.flatnonzero((lots >= min(self.exceptions)) & (lots <= max(self.exceptions)))
            taken[near] ^= np.isin(lots[near], self.exceptions)
        return taken


@dataclass(frozen=True)
class Quotas:
    """The lots of the test sample, and of all the rows that are held out.

    Groups are balanced by taking the best `attempt` at drawing their lots.
    """

    test: Quota
    held_out: Quota
    attempt: int = 0


def read_shares(text: str) -> tuple[float, float]:
    """The validation and test shares in `80/20`, `60/20/20` or `100`."""
    try:
        parts = [read_number(part) for part in text.replace("%", "").split("/")]
    except ScoreDeskError:
        parts = []
    if not 1 <= len(parts) <= 3 or abs(sum(parts) - 100) > 1e-6 or min(parts) < 0:
        raise ScoreDeskError(
            f"A split is shares that add up to 100, such as 80/20 or 60/20/20, not {text!r}."
        )
    return parts[1] / 100 if len(parts) == 3 else 0.0, parts[-1] / 100 if len(parts) > 1 else 0.0


def read_share(text: str) -> float | None:
    """The share in `25%` or `25% at random`; None for text of another form."""
    typed = re.fullmatch(r"([\d.]+) ?%( at random)?", text.strip())
    return read_number(typed[1]) / 100 if typed else None


def write_percent(share: float) -> str:
    return write_number(round(100 * share, 6))


def read_start(text: str) -> str | None:
    """The ISO date in `2011-07-01`, `2011/7` or `from 2011`; None for no text."""
    typed = text.strip().removeprefix("from").strip()
    if not typed:
        return None
    if parts := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?))?(?:[-/.](\d\d?))?", typed):
        with suppress(ValueError):
            return date(*(int(part or 1) for part in parts.groups())).isoformat()
    raise ScoreDeskError(f"Write the date as year-month-day, such as 2011-07-01, not {typed!r}.")


def draw_folds(outcome: Outcome, folds: int, seed: int) -> list[Ints]:
    """Each fold's rows, dealt out in turn by class or by tenth of a continuous target.

    A group is dealt whole, so there are no more folds than groups.
    """
    rows = np.flatnonzero(outcome.usable)
    y, lots = outcome.y[rows], lots_of(outcome.keys[rows], seed)
    if outcome.groups is None:
        strata = _tenth(y) if outcome.kind is Kind.CONTINUOUS else y
        order = rows[np.argsort(strata + lots)]
        return [np.sort(order[first::folds]) for first in range(folds)]
    _, first, group, sizes = np.unique(
        outcome.groups[rows], return_index=True, return_inverse=True, return_counts=True
    )
    # Groups of like outcome and size follow one another, and so go to different folds.
    order = np.lexsort([lots[first], np.log2(sizes).round(), _tenth(np.bincount(group, y) / sizes)])
    fold = (np.argsort(order) % folds)[group]
    return np.split(rows[np.argsort(fold, kind="stable")], np.bincount(fold).cumsum()[:-1])


def _tenth(amounts: Floats) -> Ints:
    """An amount that fills a tenth or more, such as a loss of 0, is a stratum of its own."""
    edges = tenths(amounts)
    return edges.searchsorted(amounts, "left") + edges.searchsorted(amounts, "right")
