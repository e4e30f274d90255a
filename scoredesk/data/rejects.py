"""The declined applicants: who they are, which sample each belongs to, and what they lack."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.lots import Keys, lots_of
from scoredesk.core.samples import Sample, SplitBy
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.data.exclusions import declined_in, excluded_rejects
from scoredesk.data.sample_assignment import Divider
from scoredesk.project.derived_target import GOOD, definition_of
from scoredesk.project.rejects import Gap, RejectSource
from scoredesk.project.settings import sampling_of
from scoredesk.project.state import Project

if TYPE_CHECKING:
    from scoredesk.data.dataset import Dataset

# Gives a project's rejects with those of its frame's columns that they have, read as those were.
RejectReader = Callable[[Project, pd.DataFrame], pd.DataFrame]

# Rejects lack a variable if over this share have no value where an accept would have one.
_MOST = 0.5
# A blank bin with so many times the share among rejects says little but "declined".
_PATCHY = 5
# A value of most rejects is a filler if so many times rarer among accepts, and in so many rows.
_FILLER, _FILLED_ROWS = 100, 20
_DONOR_SEED = 7919


@dataclass(frozen=True, eq=False)
class Rejects:
    """`rows` gives the row of `table` behind each reject, and `keys` tell them apart.

    Rejects are held out as accepts are. `units` are their groups' keys, or else their own.
    `weighted` is whether the data gave them weights. `set_aside` counts those that are left out,
    and `passed_over` names the exclusions that do not apply to rejects.
    """

    table: "Dataset"
    rows: Ints
    samples: Ints
    weights: Floats
    keys: Keys
    units: Keys
    weighted: bool
    set_aside: int
    passed_over: tuple[str, ...]

    def of(self, sample: Sample) -> Ints:
        return np.flatnonzero(self.samples == sample)

    @cached_property
    def training(self) -> Ints:
        return self.of(Sample.TRAINING)

    def values(self, project: Project, name: str, *, numeric: bool) -> Values:
        return self.table.values_in(project, name, numeric=numeric).take(self.rows)

    def filled(self, column: Values, blank: Bools | None = None) -> Values:
        """Each blank, or else each row marked `blank`, takes a training reject's value by lot."""
        blank = np.isnan(column.numbers) if blank is None else blank
        donors = self.training[~blank[self.training]]
        if not len(donors):
            return column
        donors = donors[np.argsort(self.keys[donors])]
        drawn = donors[(lots_of(self.keys, _DONOR_SEED) * len(donors)).astype(np.int64)]
        return column.take(np.where(blank, drawn, np.arange(len(blank))))


def no_reader(project: Project, frame: pd.DataFrame) -> pd.DataFrame:
    raise ScoreDeskError(f"The rejects in {project.rejects} are not at hand.")


def find_rejects(project: Project, dataset: "Dataset", table: "Dataset | None") -> Rejects:
    """`table` holds them, unless they are among the project's own rows."""
    source, sampling = project.rejects, sampling_of(project)
    assert source is not None
    if sampling.target.kind is not Kind.BINARY:
        raise ScoreDeskError(
            f"Reject inference needs a binary target, and this one is {sampling.target.kind}."
        )
    if table is None:
        table, divider, weighted = dataset, dataset.divider(project), bool(project.weight)
        marked = declined_in(project, divider)
    else:
        divider, weighted = _divider_of(project, table)
        marked = np.ones(len(divider.drawn), np.bool_)
    in_frame = divider.in_frame(marked)
    excluded = np.zeros_like(in_frame)
    excluded[in_frame], passed_over = excluded_rejects(project, table.frame, in_frame.nonzero()[0])
    excluded = excluded if divider.counted is None else excluded[divider.counted]
    weights = divider.outcome.weights
    weights = np.ones(len(marked)) if weights is None else weights
    usable = marked & (weights > 0) & (divider.drawn != Sample.SET_ASIDE)
    chosen = np.flatnonzero(usable & ~excluded)
    rejects = Rejects(
        table,
        chosen if divider.counted is None else divider.counted[chosen],
        divider.drawn[chosen],
        weights[chosen],
        divider.identities[chosen],
        divider.outcome.keys[chosen],
        weighted,
        int(marked.sum()) - len(chosen),
        passed_over,
    )
    if not len(rejects.training):
        column = project.split.column
        causes = {
            f"lack {column!r}, which decides the samples": divider.drawn == Sample.SET_ASIDE,
            "have a weight of 0": weights <= 0,
            "are excluded": excluded,
            "are held out" + (f" by {column!r}" if column else ""): marked,
        }
        raise ScoreDeskError(_why_none(source, marked, causes))
    return rejects


def declined(project: Project, dataset: "Dataset") -> Bools:
    """For each row of the project's `SampleAssignment`, whether its target marks it a reject."""
    return declined_in(project, dataset.divider(project))


def possible_marks(project: Project, dataset: "Dataset") -> list[str | None]:
    """The target's values that could mark rejects, and None if it has blanks."""
    target = project.target
    assert target is not None
    column = dataset.values_in(project, target.column, numeric=False)
    others = [level for level in column.levels or () if level not in target.events]
    if definition_of(project):
        others = [level for level in others if level != GOOD]
    elif len(others) == 1:  # it is the good outcome
        others = []
    return [*([None] if column.blank.any() else []), *others]


def gap_in(name: str, accepts: Values, rejects: Values) -> Gap | None:
    """What rejects lack of a variable, judged on the training rows of each."""
    theirs, ours = (float(np.isnan(one.numbers).mean()) for one in (rejects, accepts))
    if theirs - ours > _MOST * (1 - ours):
        return Gap(name, theirs, ours, lacking=True)
    return _filler(name, accepts, rejects) or (
        Gap(name, theirs, ours, lacking=False) if theirs > _PATCHY * ours else None
    )


def _filler(name: str, accepts: Values, rejects: Values) -> Gap | None:
    """Such as an amount of 0 for a loan that was never made."""
    # A value that most rows have is their median.
    usual = np.partition(rejects.numbers, len(rejects.numbers) // 2)[len(rejects.numbers) // 2]
    theirs = float((rejects.numbers == usual).mean())
    if theirs <= _MOST or theirs * len(rejects.numbers) < _FILLED_ROWS:
        return None
    text = write_number(float(usual))
    if rejects.levels is not None:
        text, known = rejects.levels[int(usual)], accepts.levels or ()
        usual, text = known.index(text) if text in known else -1, repr(text)
    ours = float((accepts.numbers == usual).mean())
    return Gap(name, theirs, ours, lacking=True, filler=text) if theirs > _FILLER * ours else None


def with_every_column(read: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """Rejects with all of the frame's columns: a column that they lack is blank."""
    absent = frame.iloc[:0].drop(columns=read.columns).reindex(read.index)
    return pd.concat([read, absent], axis=1)


def _divider_of(project: Project, table: "Dataset") -> tuple[Divider, bool]:
    """By the accepts' own record, so a group's rejects get the sample of its accepted rows."""
    frame, sampling, earlier = table.frame, sampling_of(project), project.draw
    split, weight = sampling.split, sampling.weight
    weighted = weight is not None and bool(frame[weight].notna().any())
    if not weighted:
        sampling, weight = replace(sampling, weight=None), None
    if split.by is SplitBy.COLUMN and split.column and frame[split.column].isna().all():
        split = replace(split, by=SplitBy.RANDOM, column=None, validation=0.0, test=0.0)
    if earlier is not None:  # whether they have counts does not change the lottery
        earlier = replace(earlier, sampling=replace(earlier.sampling, weight=weight))
    sampling = replace(sampling, split=replace(split, by_row_number=False))
    divider = table.divider_for(sampling, earlier)
    known = divider.outcome.y[~np.isnan(divider.outcome.y)]
    if len(known) and 0 < known.mean() < 1:
        raise ScoreDeskError(
            f"Rejects have no outcome, but {project.rejects} has {known.sum():,.0f} bads and "
            f"{len(known) - known.sum():,.0f} others in {sampling.target.column!r}. "
            "Give the declined applicants alone, without that column."
        )
    return divider, weighted


def _why_none(source: RejectSource, marked: Bools, causes: dict[str, Bools]) -> str:
    """Each reject is counted under the first of the `causes` that holds for it."""
    if not marked.any():
        return f"There are no rejects: the data has none of {source}."
    left, counted = marked.copy(), []
    for cause, rows in causes.items():
        if count := int((left & rows).sum()):
            counted.append(f"{count:,} {cause}")
        left &= ~rows
    return (
        f"None of the {marked.sum():,} rejects belongs to the training sample: "
        f"{'; '.join(counted)}."
    )
