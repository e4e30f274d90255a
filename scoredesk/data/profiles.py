"""What a column looks like, and what it is likely to be for."""

import re
from dataclasses import dataclass, replace
from functools import partial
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
    """

    rows: int
    blanks: int
    distinct: int
    bars: Floats
    summary: str
    infinite: int = 0
    words: int = 0


def column_type(column: "pd.Series[Any]") -> ColumnType:
    if column.dtype.kind == "M":
        return ColumnType.DATE
    return ColumnType.NUMBER if holds_numbers(column) else ColumnType.CATEGORY


def profile(column: "pd.Series[Any]", kind: ColumnType) -> Profile:
    if isinstance(column.dtype, pd.StringDtype) and kind.has_levels:
        return _text_profile(column)
    if kind is ColumnType.DATE:
        present = column.dropna()
        values = Values(np.asarray(present.astype("int64"), dtype=np.float64))
    else:
        values = as_values(column, numeric=kind is ColumnType.NUMBER, words=True)
    numbers = values.numbers[~np.isnan(values.numbers)]
    distinct, counts = np.unique(numbers, return_counts=True)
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
        ends = np.cumsum(counts).searchsorted([0.01 * len(numbers), 0.99 * len(numbers)])
        low, high = distinct[np.clip(ends, finite[0], finite[-1])] / 2
        steps = (np.clip(distinct / 2, low, high) - low) / (high - low or 1)
        bars = np.bincount((steps * (_BARS - 0.5)).astype(int), counts, _BARS).astype(np.float64)
    infinite = len(numbers) - int(counts[finite].sum())
    found = Profile(len(column), len(column) - len(numbers), len(distinct), bars, summary, infinite)
    return _with_words(found, values.words) if values.words else found


def _with_words(numbers: Profile, words: Values) -> Profile:
    levels = words.levels or ()
    counts = np.bincount(words.per_row(range(len(levels)), blank=len(levels)))[: len(levels)]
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
    project: Project, frame: pd.DataFrame, assignment: SampleAssignment | None, progress: Progress
) -> dict[str, Profile]:
    """Every column's profile, on the rows that are neither sealed nor excluded."""
    rows = _described_rows(project, frame, assignment)
    names, column = list(project.variables), partial(Dataset(frame).column, project)
    found = map_on_cores(
        lambda name: profile(column(name).iloc[rows], project.variables[name].type), names, progress
    )
    return dict(zip(names, found, strict=True))


def _described_rows(
    project: Project, frame: pd.DataFrame, assignment: SampleAssignment | None
) -> Ints | slice:
    """The frame's rows, each as many times as it is counted."""
    if assignment is None:
        return slice(None)
    counted = Dataset(frame).counted_rows(project)
    rows = np.flatnonzero(assignment.described(project))
    return rows if counted is None else counted[rows]


def first_look(name: str, column: "pd.Series[Any]") -> Variable:
    """A column's type and order, and whether to ignore it by default."""
    kind = column_type(column)
    reason = _reason_to_ignore(name, column, kind)
    if reason:
        return Variable(kind, Role.IGNORED, reason)
    order = order_of(column, name) if kind is ColumnType.CATEGORY else None
    return Variable(kind) if order is None else Variable(ColumnType.ORDERED, order=order)


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def _reason_to_ignore(name: str, column: "pd.Series[Any]", kind: ColumnType) -> IgnoredAs:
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
    counts_up = distinct[-1] - distinct[0] < 1.5 * len(distinct)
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
