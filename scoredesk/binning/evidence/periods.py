"""Each bin's rate and share by month, quarter or year."""

from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from scoredesk.binning.evidence.certainty import SIGNIFICANCE
from scoredesk.core.arrays import Ints
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.clustering import design_effect, discounted
from scoredesk.core.cumulative_counts import tally_by
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.named import Named
from scoredesk.core.outcome import Outcome
from scoredesk.core.stability import SOME_SHIFT, Shift, Spread
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin, ByMonth, Grouping
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk.recurrence import neighbour_p_values

_MOST_PERIODS = 1200
# Left to choose, the finest unit that gives no more periods than this, of about so many rows.
_READABLE_PERIODS, _USUAL_ROWS = 24, 500
# In a period with fewer rows, chance alone would give a PSI that reads as a shift.
FEW_ROWS = 200


class Unit(Named, noun="period"):
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"

    @property
    def months(self) -> int:
        return {Unit.MONTH: 1, Unit.QUARTER: 3, Unit.YEAR: 12}[self]

    def label(self, number: int) -> str:
        year, part = divmod(number, 12 // self.months)
        suffix = {Unit.MONTH: f"-{part + 1:02}", Unit.QUARTER: f" Q{part + 1}", Unit.YEAR: ""}
        return f"{1970 + year}{suffix[self]}"


@dataclass(frozen=True, eq=False)
class Calendar:
    """The dated rows that are not sealed, their outcome, and each one's place in `labels`."""

    unit: Unit
    labels: tuple[str, ...]
    rows: Ints
    period: Ints
    outcome: Outcome


@dataclass(frozen=True, eq=False)
class Period:
    """`swaps` are the pairs of bins whose order is significantly the reverse of training's."""

    label: str
    tally: BinStats
    psi: float
    swaps: tuple[tuple[int, int], ...]

    @property
    def rows(self) -> int:
        return round(float(self.tally.row_counts[0].sum()))

    @property
    def shifted(self) -> bool:
        return self.psi >= SOME_SHIFT and self.rows >= FEW_ROWS


def readable_unit(months: Ints, rows: int | None = None) -> Unit:
    """For rows in these months, counted from 1970. Condensed entries stand for so many `rows`."""
    most = min(_READABLE_PERIODS, max((rows or len(months)) // _USUAL_ROWS, 4))
    present = np.unique(months)
    return next((u for u in Unit if len(np.unique(present // u.months)) <= most), Unit.YEAR)


def make_calendar(project: Project, dataset: Dataset, unit: Unit | None = None) -> Calendar:
    name, assignment = _time_of(project), dataset.assignment(project)
    dates = dataset.columns(project, [name])[name].dt.tz_localize(None).to_numpy()
    rows = assignment.open_rows(project)
    rows = rows[~np.isnat(dates[rows])]
    if not len(rows):
        raise ScoreDeskError(f"{name!r} is blank in every row that is not sealed.")
    months = dates[rows].astype("datetime64[M]").astype(np.int64)
    outcome = assignment.outcome.take(rows)
    unit = unit or readable_unit(months, outcome.size)
    numbers, period = np.unique(months // unit.months, return_inverse=True)
    if len(numbers) > _MOST_PERIODS:
        raise ScoreDeskError(
            f"{name!r} spans {len(numbers):,} {unit}s; the most is {_MOST_PERIODS:,}."
        )
    labels = tuple(map(unit.label, numbers.tolist()))
    return Calendar(unit, labels, rows, period, outcome)


def _time_of(project: Project) -> str:
    if project.time is None:
        raise ScoreDeskError("There is no date column: give one that role.")
    return project.time


def as_copied(binning: Binning, development: Binning | None) -> Binning | None:
    """`development`, unless the cuts or groups have changed since they were copied.

    Levels that only one of the two samples holds are no change: they are part of the drift.
    """
    if development is None or development.bins.numeric != binning.bins.numeric:
        return None
    old, new = development.bins, binning.bins
    shared = {*chain.from_iterable(old.groups or ())} & {*chain.from_iterable(new.groups or ())}

    def groups(bins: Bins) -> set[frozenset[str]]:
        return {kept for group in bins.groups or () if (kept := frozenset(group) & shared)}

    return development if old.cuts == new.cuts and groups(old) == groups(new) else None


def own_and_reference(project: Project, name: str) -> tuple[Binning, Binning]:
    """A variable's bins, and those that its PSI is against: the same, as they were copied if so."""
    variable = project.variables[name]
    if variable.current is None:
        raise ScoreDeskError(f"{name!r} has no bins.")
    return variable.current, as_copied(variable.current, variable.development) or variable.current


def period_keys(project: Project, name: str) -> Grouping:
    by_bin = dict.fromkeys(ByBin(name, one.bins) for one in own_and_reference(project, name))
    return *by_bin, *([] if project.time is None else [ByMonth(project.time)])


def over_time(
    project: Project,
    dataset: Dataset,
    name: str,
    unit: Unit | None = None,
    progress: Progress = no_progress,
) -> list[Period]:
    """PSI is against the whole training sample or, for bins that are still as they were copied,
    against their development sample.
    """
    _time_of(project)
    rows = dataset.condensed(project, period_keys(project, name), progress)
    return in_periods(project, rows, name, make_calendar(project, rows, unit))


def in_periods(project: Project, rows: Dataset, name: str, calendar: Calendar) -> list[Period]:
    """As `over_time`, on `rows` that are condensed by its `period_keys`."""

    def counted(bins: Bins) -> tuple[Ints, BinStats]:
        """Each row's cell, and the cells' totals: every bin of one period after another."""
        numbers = rows.bin_numbers(project, ByBin(name, bins))[calendar.rows]
        cell = calendar.period * bins.size + numbers
        return cell, tally_by(cell, bins.size * len(calendar.labels), calendar.outcome)

    binning, reference = own_and_reference(project, name)
    size, training = binning.bins.size, binning.tally
    cell, whole = counted(binning.bins)
    whole = discounted(whole, design_effect(cell, calendar.outcome))
    expected, width = Spread.of(reference.tally.observed), reference.bins.size
    actual = whole if reference is binning else counted(reference.bins)[1]
    ranked = [at for at in np.argsort(training.mean).tolist() if at < binning.bins.regular]
    tests = max(len(ranked) - 1, 1) * len(calendar.labels)
    periods = []
    for number, label in enumerate(calendar.labels):
        tally = whole.part(slice(number * size, (number + 1) * size))
        found = Spread.of(actual.part(slice(number * width, (number + 1) * width)))
        psi = Shift(label, (), expected, found).psi
        periods.append(Period(label, tally, psi, _swaps(tally, training, ranked, tests)))
    return periods


def _swaps(
    tally: BinStats, training: BinStats, ranked: list[int], tests: int
) -> tuple[tuple[int, int], ...]:
    """One-sided tests, at 5% for all periods and pairs together: some reversals are just chance."""
    filled = [at for at in ranked if tally.count[at] and training.count[at]]
    means = tally.mean[filled]
    if tally.kind is Kind.MULTICLASS or (np.diff(means) >= 0).all():
        return ()
    reversed_ = (np.diff(means) < 0) & (
        neighbour_p_values(tally, filled) / 2 < SIGNIFICANCE / tests
    )
    return tuple(
        (min(p), max(p)) for p, is_ in zip(pairwise(filled), reversed_, strict=True) if is_
    )
