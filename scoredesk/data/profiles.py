"""What a column looks like, and what it is likely to be for."""

import re
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.values import Values, as_values, holds_numbers, level_name
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.data.evident_order import order_of
from scoredesk.data.groupings import ByValue
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.state import ColumnType, Project, Role, Variable
from scoredesk.runtime.parallel import Progress, map_on_cores

MOST_LEVELS = 100_000

_BARS = 24
# With fewer rows, a column in which every value differs proves nothing.
_ROWS_TO_JUDGE = 30
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|uuid|guid)$|^id[\W_]|^(index|no\.?)$)|[a-z](Id|ID)$|编号|序号|账号"
)


@dataclass(frozen=True, eq=False)
class Profile:
    """`bars` is a histogram, or the commonest values; `summary` says the same in a few words.

    Among numbers, `infinite` counts the rows that hold an infinity, and `words` those with a word.
    Numbers that an engine counted `on_grid` have at least so many `distinct` values, and a column
    of too many levels for it is described by its `sample`, as `Dataset.which_rows` words that.
    """

    rows: int
    blanks: int
    distinct: int
    bars: Floats
    summary: str
    infinite: int = 0
    words: int = 0
    on_grid: bool = False
    sample: str = ""


def column_type(column: "pd.Series[Any]") -> ColumnType:
    if column.dtype.kind == "M":
        return ColumnType.DATE
    return ColumnType.NUMBER if holds_numbers(column) else ColumnType.CATEGORY


def profile(column: "pd.Series[Any]", kind: ColumnType, times: Floats | None = None) -> Profile:
    """Each cell stands for so many `times` its row."""
    if isinstance(column.dtype, pd.StringDtype) and kind.has_levels and times is None:
        return _text_profile(column)
    if kind is ColumnType.DATE:
        present = column.dropna()
        values = Values(np.where(column.isna(), np.nan, column.astype("int64")))
    else:
        values = as_values(column, numeric=kind is ColumnType.NUMBER, words=True)
    known = ~np.isnan(values.numbers)
    distinct, counts = np.unique(values.numbers[known], return_counts=True)
    if times is not None:
        counts = np.bincount(distinct.searchsorted(values.numbers[known]), times[known]).round()
    rows, filled = len(column) if times is None else round(times.sum()), int(counts.sum())
    bars, finite = counts.astype(np.float64), np.flatnonzero(np.isfinite(distinct))
    if not len(distinct):
        summary = ""
    elif values.levels is not None:
        commonest = np.argsort(-counts, kind="stable")[:_BARS]
        bars = bars[commonest]
        summary = ", ".join(values.levels[int(at)] for at in distinct[commonest[:6]])
    elif kind is ColumnType.DATE:
        summary = f"{level_name(present.min())} to {level_name(present.max())}"
    else:
        span = distinct[finite[[0, -1]] if len(finite) else [0, -1]]
        summary = " to ".join(write_number(float(f"{end:.6g}")) for end in span)
    if values.levels is None and len(distinct) > _BARS:
        # Outliers go to the end bars, or they would squeeze all the rest into one.
        ends = np.cumsum(counts).searchsorted([0.01 * filled, 0.99 * filled])
        low, high = distinct[np.clip(ends, finite[0], finite[-1])] / 2
        steps = (np.clip(distinct / 2, low, high) - low) / (high - low or 1)
        bars = np.bincount((steps * (_BARS - 0.5)).astype(int), counts, _BARS).astype(np.float64)
    infinite = filled - int(counts[finite].sum())
    found = Profile(rows, rows - filled, len(distinct), bars, summary, infinite)
    return _with_words(found, values.words, times) if values.words else found


def _with_words(numbers: Profile, words: Values, times: Floats | None) -> Profile:
    levels = words.levels or ()
    places = words.per_row(range(len(levels)), blank=len(levels))
    counts = np.bincount(places, times)[: len(levels)].round()
    commonest = [levels[at] for at in np.argsort(-counts, kind="stable")[:3]]
    return replace(
        numbers,
        blanks=numbers.blanks - int(counts.sum()),
        distinct=numbers.distinct + len(levels),
        summary=", ".join(filter(None, [numbers.summary, *commonest])),
        words=int(counts.sum()),
    )


def _text_profile(column: "pd.Series[Any]") -> Profile:
    """Without a Python string for each value, as an ID column has millions."""
    counts = column.value_counts(sort=False)
    counts = counts[counts.index.str.strip() != ""]
    commonest = counts.iloc[np.argsort(-counts.to_numpy(np.int64), kind="stable")[:_BARS]]
    blanks, summary = len(column) - int(counts.sum()), ", ".join(commonest.index[:6])
    return Profile(len(column), blanks, len(counts), np.asarray(commonest, np.float64), summary)


def profile_columns(
    project: Project, dataset: Dataset, assignment: SampleAssignment | None, progress: Progress
) -> dict[str, Profile]:
    """Every column's profile, on the rows that an `assignment` neither seals nor excludes."""
    project = project if assignment else replace(project, target=None)
    names = [name for name in project.variables if dataset.can_count(project, name)]
    found = dataset.condensed_each(project, [(ByValue(name),) for name in names], progress)
    counted, described = dict(zip(names, found, strict=True)), cache(partial(_described, project))

    def one(name: str) -> Profile:
        every = counted.get(name, dataset)
        rows = described(every)
        times = None if every.counts is None else every.counts[rows]
        own = profile(every.column(project, name).iloc[rows], project.variables[name].type, times)
        sample = "" if name in counted else dataset.which_rows(project)
        return replace(own, on_grid=every.grid(name) is not None, sample=sample)

    return dict(
        zip(project.variables, map_on_cores(one, list(project.variables), progress), strict=True)
    )


def _described(project: Project, dataset: Dataset) -> Ints | slice:
    """The frame's rows, each as many times as it is counted."""
    if project.target is None:
        return slice(None)
    counted = dataset.counted_rows(project)
    rows = np.flatnonzero(dataset.assignment(project).described(project))
    return rows if counted is None else counted[rows]


def first_look(name: str, column: "pd.Series[Any]", scale: float = 1.0) -> Variable:
    """A column's type and order, and whether to ignore it by default.

    It may be a sample of a table that has `scale` times its rows.
    """
    kind = column_type(column)
    reason = _reason_to_ignore(name, column, kind, scale)
    if reason:
        return Variable(kind, Role.IGNORED, reason)
    order = order_of(column, name) if kind is ColumnType.CATEGORY else None
    return Variable(kind) if order is None else Variable(ColumnType.ORDERED, order=order)


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def _reason_to_ignore(
    name: str, column: "pd.Series[Any]", kind: ColumnType, scale: float
) -> IgnoredAs:
    if kind is ColumnType.DATE:
        return IgnoredAs.DATE
    if kind is ColumnType.CATEGORY and len(column) > MOST_LEVELS:
        distinct_count = column.nunique()
        if distinct_count > MOST_LEVELS:
            every_row = distinct_count > column.count() / 2
            return _key_or_text(name, column) if every_row else IgnoredAs.TOO_MANY_LEVELS
    values = as_values(column, numeric=kind is ColumnType.NUMBER, words=True)
    numbers = values.numbers[~np.isnan(values.numbers)]
    if not len(numbers) and not values.words:
        return IgnoredAs.BLANK
    # One value among blanks is a flag, and may well predict.
    if len(numbers) == len(column) and numbers.min() == numbers.max():
        return IgnoredAs.CONSTANT
    if len(numbers) < _ROWS_TO_JUDGE:
        return IgnoredAs.UNSAID
    if values.levels is not None:
        if len(values.levels) <= max(len(numbers) / 2, _ROWS_TO_JUDGE - 1):
            return IgnoredAs.UNSAID
        return _key_or_text(name, column)
    if (numbers[:100] != np.floor(numbers[:100])).any() or np.isinf(numbers).any():
        return IgnoredAs.UNSAID
    distinct = np.unique(numbers)
    if is_named_as_id(name) and len(distinct) > len(numbers) / 2:
        return IgnoredAs.ID
    # Amounts can all differ too, but they do not count up in steps of one or run to ten digits.
    counts_up = distinct[-1] - distinct[0] < 1.5 * len(distinct) * scale
    long_code = distinct[0] >= 1e9 and distinct[-1] < 2 * distinct[0]
    is_id = len(distinct) == len(numbers) and (counts_up or long_code)
    return IgnoredAs.ID if is_id else IgnoredAs.UNSAID


def _key_or_text(name: str, column: "pd.Series[Any]") -> IgnoredAs:
    present = column.dropna()
    wordy = np.mean([" " in str(cell) for cell in present.iloc[:: len(present) // 1000 + 1]])
    return IgnoredAs.FREE_TEXT if wordy > 0.3 and not is_named_as_id(name) else IgnoredAs.ID


def check_levels(name: str, column: "pd.Series[Any]") -> None:
    """Refuse to group a column that is past the limit."""
    if len(column) > MOST_LEVELS and column.nunique() > MOST_LEVELS:
        raise ScoreDeskError(f"{name!r} has over {MOST_LEVELS:,} levels, which is the limit.")
