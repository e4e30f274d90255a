"""Noticing the sealed test rows in a table that is given as a later one."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from scoredesk.core.arrays import Bools
from scoredesk.core.lots import Keys, count_distinct, scrambled
from scoredesk.data.dataset import Dataset
from scoredesk.data.exclusions import held_back
from scoredesk.data.row_keys import cell_keys
from scoredesk.project.baseline import SealMarks
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project

_WITNESSES = 500
_FIRST_COLUMNS, _MOST_COLUMNS = 4, 32
_RARE_CHANCE = 1e-4
# JSON keeps numbers of this size exactly, whatever reads it.
_48_BITS = np.uint64(2**48 - 1)


def digests(frame: pd.DataFrame, names: tuple[str, ...]) -> Keys:
    """One for each row, of its values as they were read."""
    keys = np.zeros(len(frame), np.uint64)
    for name in names:
        keys = scrambled(keys + cell_keys(frame[name]))
    return keys & _48_BITS


def mark_sealed(project: Project, dataset: Dataset) -> SealMarks | None:
    sealed = _sealed_in_frame(project, dataset)
    if not sealed.any():
        return None
    terms = sorted(current_model(project).terms, key=lambda term: not term.bins.numeric)
    width = _FIRST_COLUMNS
    while True:
        names = tuple(term.name for term in terms[:width])
        keys = _own_digests(project, dataset, names)
        if width >= min(len(terms), _MOST_COLUMNS) or count_distinct(keys) == len(keys):
            break
        width *= 2
    distinct, times = np.unique(keys, return_counts=True)
    own = np.unique(keys[sealed])
    witnesses = own[times[distinct.searchsorted(own)] == 1][:_WITNESSES]
    # By Good and Turing: a value that was seen once is as common as those seen twice suggest.
    chance = (2 * np.sum(times == 2) + 1) / (np.sum(times == 1) + 1) / len(keys)
    split, last = project.split, None
    if split.column is not None and split.test_from:
        last = dataset.frame[split.column][sealed].max().date().isoformat()
    return SealMarks(names, _whole(keys), float(chance), tuple(witnesses.tolist()), last)


def holds_sealed(project: Project, marks: SealMarks, keys: Keys) -> bool:
    """Whether rows start with the project's own, or have more witnesses than chance would give."""
    if _starts_with_own(project, marks, keys):
        return True
    found = int(
        pd.Index(np.array(marks.witnesses, np.uint64)).isin(keys[_sieved(marks, keys)]).sum()
    )
    # Doubled, since later rows may crowd where the earlier ones were rare.
    chance = -np.expm1(-2 * marks.chance * len(keys))
    return found > 0 and bool(bdtrc(found - 1, len(marks.witnesses), chance) < _RARE_CHANCE)


def sealed_among(project: Project, dataset: Dataset, marks: SealMarks, keys: Keys) -> Bools:
    """By their places in the project's own data. In any other table, with all of their twins."""
    sealed = _sealed_in_frame(project, dataset)
    if _starts_with_own(project, marks, keys):
        return np.pad(sealed, (0, len(keys) - len(sealed)))
    own = _own_digests(project, dataset, marks.columns)
    return np.asarray(pd.Index(keys).isin(own[sealed]))


def _sealed_in_frame(project: Project, dataset: Dataset) -> Bools:
    """Opened or not. A row that is excluded is in no test sample, though it was drawn for one."""
    assignment = dataset.assignment(project)
    sealed = held_back(project, dataset.divider(project))
    sealed = sealed if assignment.excluded is None else sealed & ~assignment.excluded
    return dataset.divider(project).in_frame(sealed)


def _own_digests(project: Project, dataset: Dataset, names: tuple[str, ...]) -> Keys:
    columns = {name: dataset.column(project, name) for name in names}
    return digests(pd.DataFrame(columns, copy=False), names)


def _starts_with_own(project: Project, marks: SealMarks, keys: Keys) -> bool:
    rows = project.data.rows
    return len(keys) >= rows and _whole(keys[:rows]) == marks.whole


def _whole(keys: Keys) -> int:
    """It depends on the order of the rows."""
    placed = np.add(keys, np.arange(len(keys), dtype=np.uint64))
    return int(scrambled(placed).sum() & _48_BITS)


def _sieved(marks: SealMarks, keys: Keys) -> Bools:
    """The witnesses are the lowest digests, so few rows need be looked up."""
    return keys <= max(marks.witnesses, default=0)
