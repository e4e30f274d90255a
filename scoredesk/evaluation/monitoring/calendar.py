"""Dividing later rows into periods, and telling which are old enough for their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scoredesk.binning.evidence.periods import FEW_ROWS, Unit, readable_unit
from scoredesk.core.arrays import Bools, Floats, Ints, ratio
from scoredesk.core.errors import ScoreDeskError
from scoredesk.evaluation.monitoring.results import ALL_PERIODS, NO_DATE
from scoredesk.evaluation.monitoring.rows import LaterRows, joined, with_numbered_groups
from scoredesk.project.monitoring import MOST_PERIODS, Monitoring, PeriodBy

_WITHOUT_DATES = (PeriodBy.AUTO, PeriodBy.FILE)
_NEVER = np.iinfo(np.int64).min


@dataclass(frozen=True, eq=False)
class Divided:
    """`period` is each row's place in `labels`. `ages` are the months from each period's last
    row to the last of all, and NaN without dates. `source` is each row's file.

    `parts` and `followed` are those of counted rows, in the same periods.
    """

    rows: LaterRows
    by: PeriodBy
    labels: tuple[str, ...]
    period: Ints
    ages: Floats
    source: Ints
    notes: tuple[str, ...] = ()
    parts: tuple["Divided", ...] = ()
    followed: "Divided | None" = None

    def members(self) -> list[Ints]:
        """The rows of each period."""
        order = self.period.astype(np.uint16).argsort(kind="stable")
        return np.split(order, np.bincount(self.period, minlength=len(self.labels)).cumsum()[:-1])


def divide(files: Sequence[LaterRows], settings: Monitoring) -> Divided:
    by, notes = settings.by, []
    undated = [one.name for one in files if one.dates is None]
    if undated and (settings.start or settings.outcome_months or by not in _WITHOUT_DATES):
        raise ScoreDeskError(
            f"{undated[0]} has no column of dates that the project knows: name the date column."
        )
    rows, source = _from_start(dict(enumerate(files)), settings.start)
    if not len(rows):
        why = " ".join(files[-1].notes)  # such as that those rows are sealed
        raise ScoreDeskError(f"No row is left from {settings.start} on. {why}".strip())
    if early := sum(one.outcome.size for one in files) - rows.outcome.size:
        notes.append(f"Rows before {settings.start} are left out: {early:,}.")
    months = _months(rows)
    dated = months != _NEVER
    if by is PeriodBy.AUTO:
        by = PeriodBy.FILE
        if len(files) == 1 and dated.any():
            by = PeriodBy(readable_unit(months[dated], rows.outcome.rows_in(dated)).value)
    unit = None if by is PeriodBy.FILE else Unit(by.value)
    last = int(months.max()) // unit.months + 1 if unit and dated.any() else 0

    def numbers_of(own: Ints, source: Ints) -> Ints:
        return source if unit is None else np.where(own == _NEVER, last, own // unit.months)

    numbers, period = _numbered(numbers_of(months, source))
    if unit is None:
        names = _apart([one.name for one in files])
        labels = [names[at] for at in numbers]
    else:
        labels = [NO_DATE if number == last else unit.label(number) for number in numbers]
    if len(labels) > MOST_PERIODS:
        raise ScoreDeskError(
            f"The rows span {len(labels):,} {by}s; the most is {MOST_PERIODS}. "
            "Choose a longer period, or a later first date."
        )
    ends = np.full(len(labels), _NEVER)
    np.maximum.at(ends, period, months)
    ages = np.where(ends == _NEVER, np.nan, float(ends.max()) - ends)
    rows = with_numbered_groups(rows)
    whole = Divided(rows, by, tuple(labels), period, ages, source, tuple(notes))

    def alike(tables: dict[int, LaterRows]) -> Divided:
        own, source = _from_start(tables, settings.start)
        period = np.searchsorted(numbers, numbers_of(_months(own), source))
        return replace(whole, rows=with_numbered_groups(own), period=period, source=source)

    parts = (dict(enumerate(own)) for own in zip(*(one.parts for one in files), strict=True))
    followed = {at: one.followed for at, one in enumerate(files) if one.followed}
    return replace(
        whole, parts=tuple(map(alike, parts)), followed=alike(followed) if followed else None
    )


def _from_start(files: dict[int, LaterRows], start: str | None) -> tuple[LaterRows, Ints]:
    """The rows that are not before that date, and the number of each one's file."""
    rows = joined(list(files.values()))
    source = np.repeat(list(files), [len(one) for one in files.values()])
    if not start or rows.dates is None or not (early := rows.dates < np.datetime64(start)).any():
        return rows, source
    return rows.take(np.flatnonzero(~early)), source[~early]


def mature_periods(
    divided: Divided, approved: Bools | None, usual: float, settings: Monitoring
) -> Bools:
    """The first outcomes to come in are the early defaults and repayments, which are no fair
    sample. So a period waits for most of the `usual` share, or of the best of any period.

    A declined applicant never gets an outcome, so only the `approved` are waited for.
    """
    period, size = divided.period, len(divided.labels)
    known, counts = divided.rows.outcome.usable, divided.rows.outcome.counts
    awaited = np.ones(len(known), np.bool_) if approved is None else approved | known
    rows, with_outcome = (
        np.bincount(period[some], None if counts is None else counts[some], size).astype(np.float64)
        for some in (awaited, known)
    )
    shares = np.nan_to_num(ratio(with_outcome, rows))
    enough = settings.min_known * shares[rows >= FEW_ROWS].max(initial=usual)
    return np.asarray((shares > 0) & (shares >= enough) & ~(divided.ages < settings.outcome_months))


def _months(rows: LaterRows) -> Ints:
    if rows.dates is None:
        return np.full(len(rows), _NEVER)
    # NumPy's calendar is slow, and there are few distinct days.
    places, days = pd.factorize(rows.dates.view(np.int64))
    return np.asarray(days.view("datetime64[D]").astype("datetime64[M]").view(np.int64)[places])


def _numbered(numbers: Ints) -> tuple[list[int], Ints]:
    places, distinct = pd.factorize(numbers, sort=True)
    return distinct.tolist(), places


def _apart(names: Sequence[str]) -> list[str]:
    """Numbered where they would be alike, or be taken for the whole."""
    taken = [ALL_PERIODS, *names]
    return [
        name if taken.count(name) == 1 else f"{name} ({names[: at + 1].count(name)})"
        for at, name in enumerate(names)
    ]
