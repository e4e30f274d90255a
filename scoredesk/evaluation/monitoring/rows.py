"""Later rows as a model sees them: a byte or two for each cell, so that millions fit in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.outcome import Outcome
from scoredesk.core.values import Values
from scoredesk.model.card import Scorecard
from scoredesk.project.fitted_model import Term
from scoredesk.project.span import regular

EXAMPLES = 3
_LINES = ("dates", "last_dates", "scores", "expected", "bands", "rescored")


class Cell(IntEnum):
    """`UNSEEN` is a category that no training row had, or a number far outside their range."""

    USUAL = 0
    BLANK = 1
    UNSEEN = 2


@dataclass(frozen=True)
class Asked:
    """What counted entries must tell, of all that rows do. None will span any of the `edges`.

    Without `by_term` they have no `parts`, but do have their first and last dates.
    """

    edges: tuple[str | None, ...] = ()
    by_term: bool = True
    other: Scorecard | None = None


@dataclass(frozen=True, eq=False)
class LaterRows:
    """`bins` and `cells` hold each row's bin number and `Cell`, for each of the model's terms.

    The outcome is NaN where there is none yet. `unseen` has examples, by variable.

    Where an engine has counted them, each entry stands for the outcome's `counts` of rows, and has
    their `scores`, `expected` and `bands` in place of bins. Each of the `parts` is then the same
    rows again, by one term's bin and cell. `followed` are the rows of a sample of whole groups.
    """

    name: str
    bins: list[Ints]
    cells: list[NDArray[np.uint8]]
    outcome: Outcome
    dates: NDArray[Any] | None = None
    unseen: dict[str, list[str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    scores: Floats | None = None
    expected: Floats | None = None
    bands: Ints | None = None
    parts: tuple["LaterRows", ...] = ()
    followed: "LaterRows | None" = None
    # The latest of each entry's rows, where `dates` has the earliest.
    last_dates: NDArray[Any] | None = None
    # On a second card, if one was `Asked` for.
    rescored: Floats | None = None

    def __len__(self) -> int:
        return len(self.outcome.y)

    def take(self, rows: Ints) -> "LaterRows":
        """Some entries. The `parts` and the rows that are `followed` stay as they are."""
        lines = {name: line[rows] for name in _LINES if (line := getattr(self, name)) is not None}
        return replace(
            self,
            bins=[line[rows] for line in self.bins],
            cells=[line[rows] for line in self.cells],
            outcome=self.outcome.take(rows),
            **lines,
        )

    @property
    def by_term(self) -> list[tuple[Ints, Outcome]]:
        """For each term, the bin numbers and the outcomes that go with them."""
        return [(bins, rows.outcome) for rows in self.parts or (self,) for bins in rows.bins]


def joined(parts: Sequence[LaterRows]) -> LaterRows:
    """One after another. Rows without weights weigh 1, and those without a group are alone.

    Either all are counted or none is. Their `parts` are left for the caller to join.
    """
    if len(parts) == 1:
        return parts[0]

    def together(lines: list[Any], filler: Any) -> Any:
        if all(line is None for line in lines):
            return None
        pairs = zip(lines, parts, strict=True)
        return np.concatenate([np.full(len(p), filler) if a is None else a for a, p in pairs])

    outcomes = [part.outcome for part in parts]
    groups = together([one.groups for one in outcomes], 0)
    outcome = replace(
        outcomes[0],
        y=np.concatenate([one.y for one in outcomes]),
        weights=together([one.weights for one in outcomes], 1.0),
        groups=groups,
        counts=together([one.counts for one in outcomes], 1.0),
    )
    if any(one.squares is not None for one in outcomes):
        outcome = replace(outcome, squares=np.concatenate([a.squared_weights for a in outcomes]))
    unseen: dict[str, list[str]] = {}
    for name, found in (pair for part in parts for pair in part.unseen.items()):
        unseen[name] = list(dict.fromkeys([*unseen.get(name, ()), *found]))[:EXAMPLES]
    return LaterRows(
        parts[0].name,
        [np.concatenate(lines) for lines in zip(*(part.bins for part in parts), strict=True)],
        [np.concatenate(lines) for lines in zip(*(part.cells for part in parts), strict=True)],
        outcome,
        together([part.dates for part in parts], np.datetime64("NaT", "D")),
        unseen,
        scores=together([part.scores for part in parts], np.nan),
        expected=together([part.expected for part in parts], np.nan),
        bands=together([part.bands for part in parts], 0),
    )


def with_numbered_groups(rows: LaterRows) -> LaterRows:
    """From keys, which are alike in every batch and file, and 0 for a row that is in no group."""
    keys = rows.outcome.groups
    if keys is None:
        return rows
    own = np.where(keys == 0, np.arange(1, len(keys) + 1), keys)
    groups = np.unique(own, return_inverse=True)[1]
    return replace(rows, outcome=replace(rows.outcome, groups=groups))


def cells_of(term: Term, values: Values) -> tuple[NDArray[np.uint8], list[str]]:
    """Each row's `Cell`, and some of the unseen values."""
    cells, bins = values.blank.view(np.uint8), term.bins
    if bins.groups is None:
        rows = np.flatnonzero(term.span.far(values.numbers)) if term.span else np.empty(0, np.int64)
        rows = rows[regular(values.numbers[rows], bins) | np.isinf(values.numbers[rows])]
        cells[rows] = Cell.UNSEEN
        return cells, [f"{number:g}" for number in np.unique(values.numbers[rows[:EXAMPLES]])]
    known = {*bins.special, *(level for group in bins.groups for level in group)}
    levels = values.levels or ()
    if unseen := [level for level in levels if level not in known]:
        cells[values.per_row([level not in known for level in levels], blank=0) == 1] = Cell.UNSEEN
    return cells, unseen[:EXAMPLES]


def group_size(groups: Ints | None) -> float:
    """The size of the typical row's group: at worst, rows are so many times less evidence."""
    if groups is None or not len(groups):
        return 1.0
    return float(np.square(np.bincount(groups)).sum() / len(groups))
