"""Dividing later rows into periods, and telling which are old enough for their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoredesk.binning.evidence.periods import FEW_ROWS, Unit, readable_unit
from scoredesk.core.arrays import Bools, Floats, Ints, ratio
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.stability import spread
from scoredesk.evaluation.monitoring.results import ALL_PERIODS, NO_DATE
from scoredesk.evaluation.monitoring.rows import LaterRows, joined, with_numbered_groups
from scoredesk.project.monitoring import MOST_PERIODS, Monitoring, PeriodBy

_WITHOUT_DATES = (PeriodBy.AUTO, PeriodBy.FILE)
_NEVER = np.iinfo(np.int64).min


@dataclass(frozen=True, eq=False)
class Divided:
    """`period` is each row's place in `labels`. `ages` are the months from each period's last
    row to the last of all, and NaN without dates. `source` is each row's file.
    """

    rows: LaterRows
    by: PeriodBy
    labels: tuple[str, ...]
    period: Ints
    ages: Floats
    source: Ints
    notes: tuple[str, ...] = ()

    def members(self) -> list[Ints]:
        """The rows of each period."""
        order = self.period.astype(np.uint16).argsort(kind="stable")
        return np.split(order, np.bincount(self.period).cumsum()[:-1])


def divide(files: Sequence[LaterRows], settings: Monitoring) -> Divided:
    by, rows, notes = settings.by, joined(files), []
    undated = [one.name for one in files if one.dates is None]
    if undated and (settings.start or settings.outcome_months or by not in _WITHOUT_DATES):
        raise ScoreDeskError(
            f"{undated[0]} has no column of dates that the project knows: name the date column."
        )
    source = np.repeat(np.arange(len(files)), [len(one) for one in files])
    if settings.start and rows.dates is not None:
        kept = np.flatnonzero(~(rows.dates < np.datetime64(settings.start)))
        if not len(kept):
            why = " ".join(files[-1].notes)  # such as that those rows are sealed
            raise ScoreDeskError(f"No row is left from {settings.start} on. {why}".strip())
        if len(kept) < len(rows):
            notes.append(f"Rows before {settings.start} are left out: {len(rows) - len(kept):,}.")
            rows, source = rows.take(kept), source[kept]
    months = _months(rows)
    dated = months != _NEVER
    if by is PeriodBy.AUTO:
        one_dated = len(files) == 1 and dated.any()
        by = PeriodBy(readable_unit(months[dated]).value) if one_dated else PeriodBy.FILE
    if by is PeriodBy.FILE:
        numbers, period = _numbered(source)
        names = _apart([one.name for one in files])
        labels = [names[at] for at in numbers]
    else:
        unit = Unit(by.value)
        last = int(months.max()) // unit.months + 1 if dated.any() else 0
        numbers, period = _numbered(np.where(dated, months // unit.months, last))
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
    return Divided(rows, by, tuple(labels), period, ages, source, tuple(notes))


def mature_periods(
    divided: Divided, approved: Bools | None, usual: float, settings: Monitoring
) -> Bools:
    """The first outcomes to come in are the early defaults and repayments, which are no fair
    sample. So a period waits for most of the `usual` share, or of the best of any period.

    A declined applicant never gets an outcome, so only the `approved` are waited for.
    """
    period, size = divided.period, len(divided.labels)
    known = divided.rows.outcome.usable
    awaited = np.ones(len(known), np.bool_) if approved is None else approved | known
    rows = spread(period[awaited], size).rows
    shares = np.nan_to_num(ratio(spread(period[known], size).rows, rows))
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
