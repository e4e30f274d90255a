"""Looking in other data for rows that a project has learnt from, though it holds no rows.

It keeps digests of up to a thousand of them, picked by chance, which stand for the rest. Each
witness has an identity, and a mark for each portion of its key columns.
"""

import base64
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scoredesk.core.arrays import Bools, Ints
from scoredesk.core.lots import Keys, scrambled
from scoredesk.core.samples import Sample
from scoredesk.data.sample_assignment import Divider

_Marks: TypeAlias = NDArray[np.uint32]

_WITNESSES = 1000
# A mark is 0 if another row shared it, or the table is too narrow to have it.
_WITNESS = np.dtype([("identity", "<u8"), ("marks", "<u4", 8)])
# Fewer may be new rows that happen to equal old ones.
_MANY_COPIES = 5
_DISTINCTIVE_MARKS = 3
_RARE_CHANCE = 0.005


def choose_witnesses(divider: Divider) -> str:
    learnt = np.flatnonzero(divider.samples <= Sample.VALIDATION)
    chance = scrambled(divider.identities[learnt])
    last = min(_WITNESSES, len(learnt)) - 1
    first = np.argpartition(chance, last)[: last + 1]
    rows = learnt[first[np.argsort(chance[first])]]
    witnesses = np.zeros(len(rows), _WITNESS)
    witnesses["identity"] = divider.identities[rows]
    for at, portion in enumerate(divider.keys.portions()):
        # A portion that other rows share would not show which of them was edited.
        found, times = np.unique(portion[_rows_among(portion, portion[rows])], return_counts=True)
        alone = np.isin(portion[rows], found[times == 1])
        witnesses["marks"][alone, at] = _marks(portion[rows[alone]])
    return base64.b64encode(witnesses.tobytes()).decode()


@dataclass(frozen=True)
class Search:
    """The divider must make its keys from the same columns as the `witnesses`' were."""

    witnesses: str
    divider: Divider

    @property
    def sought(self) -> int:
        return len(self._witnesses)

    @cached_property
    def found(self) -> Ints:
        """The rows that have a witness's identity."""
        return _rows_among(self.divider.identities, self._witnesses["identity"])

    def finds_repeated(self) -> bool:
        """Whether witnesses have gained copies."""
        keys, witnesses = self.divider.keys, self._witnesses
        if keys.id_column is not None:
            return len(_rows_among(keys.whole, witnesses["identity"])) > len(self.found)
        # In coarse data, a new row may well equal a witness that few portions told from the rest.
        distinctive = witnesses["identity"][
            np.count_nonzero(witnesses["marks"], axis=1) >= _DISTINCTIVE_MARKS
        ]
        copies = np.setdiff1d(_rows_among(keys.whole, distinctive), self.found)
        return len(copies) >= _MANY_COPIES

    def finds_disguised(self, among: Bools) -> bool:
        """Whether witnesses are among these rows with another identity, by an edit or a new ID.

        A new row can look like a deleted one, so there must be more than chance would give.
        """
        for marks, lost in zip(self._row_marks, self._lost_marks.T, strict=True):
            sought = lost[lost != 0]
            rows = _rows_among(marks, sought)
            seen = len(np.unique(marks[rows[among[rows]]]))
            if seen and _beyond_chance(seen, len(sought), _chance_of_a_match(marks, among)):
                return True
        return False

    @cached_property
    def _witnesses(self) -> NDArray[Any]:
        return np.frombuffer(base64.b64decode(self.witnesses), _WITNESS)

    @cached_property
    def _row_marks(self) -> _Marks:
        return np.array([_marks(portion) for portion in self.divider.keys.portions()])

    @cached_property
    def _lost_marks(self) -> _Marks:
        """Of the witnesses whose identity has gone, or is on a row that has none of their marks."""
        row_of = dict(zip(self.divider.identities[self.found].tolist(), self.found, strict=True))
        marks = self._witnesses["marks"][:, : len(self._row_marks)]
        lost = [
            identity not in row_of or not (own == self._row_marks[:, row_of[identity]]).any()
            for identity, own in zip(self._witnesses["identity"].tolist(), marks, strict=True)
        ]
        return np.asarray(marks[np.array(lost)])


def _marks(portion: Keys) -> _Marks:
    return scrambled(portion).astype(np.uint32)


def _chance_of_a_match(marks: _Marks, among: Bools) -> float:
    """That one of these rows has some rare mark by chance, by Good and Turing's estimate."""
    times = np.unique(marks, return_counts=True)[1]
    expected = (2 * np.sum(times == 2) + 1) / (np.sum(times == 1) + 1)
    return -math.expm1(-expected * among.mean())


def _beyond_chance(seen: int, sought: int, chance: float) -> bool:
    """By Chernoff's bound on the binomial tail."""
    share = seen / sought
    if share <= chance:
        return False
    surprise = seen * math.log(share / chance)
    if seen < sought:
        surprise += (sought - seen) * math.log((1 - share) / (1 - chance))
    return math.exp(-surprise) < _RARE_CHANCE


def _rows_among(keys: Keys | _Marks, wanted: Keys | _Marks) -> Ints:
    # A sieve on the last 16 bits leaves few rows for NumPy to sort.
    sieve = np.zeros(1 << 16, np.bool_)
    sieve[wanted.astype(np.uint16)] = True
    rows = np.flatnonzero(sieve.take(keys.astype(np.uint16)))
    return rows[np.isin(keys[rows], wanted)]
