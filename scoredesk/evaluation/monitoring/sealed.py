"""Noticing the sealed test rows in a table that is given as a later one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from scoredesk.core.arrays import Bools, Ints
from scoredesk.core.lots import Keys, count_distinct, scrambled
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.data.exclusions import held_back
from scoredesk.data.groupings import ByValue
from scoredesk.data.row_keys import cell_keys
from scoredesk.data.sample_assignment import Divider
from scoredesk.data.stable_hash import PRIME, hashed_lots
from scoredesk.project.baseline import SealMarks
from scoredesk.project.freshness import current_model
from scoredesk.project.settings import sampling_of
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress

LOT_SEED = 0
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


def own_lots(project: Project, dataset: Dataset, names: Sequence[str]) -> Ints:
    """For each row of the frame, a whole number that an engine can work out too."""
    lots = hashed_lots(_own_columns(project, dataset, names), names, LOT_SEED)
    return (lots * PRIME).round().astype(np.int64)


def mark_sealed(
    project: Project, dataset: Dataset, progress: Progress = no_progress
) -> SealMarks | None:
    """The witnesses of a sampled table are among the rows of its sample."""
    sealed = sealed_in_frame(project, dataset)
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
    witnesses, chance = _witnesses(keys, sealed)
    lots, lots_chance = _witnesses(own_lots(project, dataset, names), sealed)
    split, last, until = project.split, None, None
    if split.column is not None and split.test_from:
        last = _last_date(project, dataset, split.column, progress, sealed=True)
    elif project.data.sampled and project.time is not None:
        until = _last_date(project, dataset, project.time, progress, sealed=False)
    return SealMarks(
        names, _whole(keys), chance, witnesses, last, lots, lots_chance + 1 / PRIME, until
    )


def _witnesses(keys: Keys | Ints, sealed: Bools) -> tuple[tuple[int, ...], float]:
    distinct, times = np.unique(keys, return_counts=True)
    own = np.unique(keys[sealed])
    witnesses = own[times[distinct.searchsorted(own)] == 1][:_WITNESSES]
    # By Good and Turing: a value that was seen once is as common as those seen twice suggest.
    chance = (2 * np.sum(times == 2) + 1) / (np.sum(times == 1) + 1) / len(keys)
    return tuple(witnesses.tolist()), float(chance)


def _last_date(
    project: Project, dataset: Dataset, name: str, progress: Progress, *, sealed: bool
) -> str | None:
    rows = dataset.condensed(project, (ByValue(name),), progress)
    dates = rows.column(project, name)
    last = (dates[sealed_in_frame(project, rows)] if sealed else dates).max()
    return None if pd.isna(last) else str(last.date().isoformat())


def holds_sealed(project: Project, marks: SealMarks, keys: Keys) -> bool:
    """Whether rows start with the project's own, or have more witnesses than chance would give."""
    if _starts_with_own(project, marks, keys):
        return True
    found = int(
        pd.Index(np.array(marks.witnesses, np.uint64)).isin(keys[_sieved(marks, keys)]).sum()
    )
    if project.data.sampled:
        return may_hold(found, len(marks.witnesses), marks.chance, len(keys))
    return beyond_chance(found, len(marks.witnesses), marks.chance, len(keys))


def may_hold(found: int, witnesses: int, chance: float, rows: int) -> bool:
    """Where the order of the rows tells nothing. Witnesses that could prove nothing clear none."""
    telling = beyond_chance(witnesses, witnesses, chance, rows)
    return not telling or beyond_chance(found, witnesses, chance, rows)


def beyond_chance(found: int, witnesses: int, chance: float, rows: int) -> bool:
    # Doubled, since later rows may crowd where the earlier ones were rare.
    each = -np.expm1(-2 * chance * rows)
    return found > 0 and bool(bdtrc(found - 1, witnesses, each) < _RARE_CHANCE)


def drawn_by(project: Project) -> list[str]:
    """The columns that decide the sample of each row of a sampled table."""
    split = project.split
    by_lot = (*split.hash_by, project.group) if any(split.by_lot) else ()
    return [name for name in dict.fromkeys((split.column, *by_lot)) if name is not None]


def drawn_for_test(project: Project, frame: pd.DataFrame) -> Bools:
    """Of rows with the columns that they are `drawn_by`."""
    return np.asarray(Divider(frame, sampling_of(project), None, None).drawn == Sample.TEST)


def sealed_among(project: Project, dataset: Dataset, marks: SealMarks, keys: Keys) -> Bools:
    """By their places in the project's own data. In any other table, with all of their twins."""
    sealed = sealed_in_frame(project, dataset)
    if _starts_with_own(project, marks, keys):
        return np.pad(sealed, (0, len(keys) - len(sealed)))
    own = _own_digests(project, dataset, marks.columns)
    return np.asarray(pd.Index(keys).isin(own[sealed]))


def sealed_in_frame(project: Project, dataset: Dataset) -> Bools:
    """Opened or not. A row that is excluded is in no test sample, though it was drawn for one."""
    assignment = dataset.assignment(project)
    sealed = held_back(project, dataset.divider(project))
    sealed = sealed if assignment.excluded is None else sealed & ~assignment.excluded
    return dataset.divider(project).in_frame(sealed)


def _own_columns(project: Project, dataset: Dataset, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({name: dataset.column(project, name) for name in names}, copy=False)


def _own_digests(project: Project, dataset: Dataset, names: tuple[str, ...]) -> Keys:
    return digests(_own_columns(project, dataset, names), names)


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
