"""One line on each variable's stability, for a list of thousands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from scoredesk.binning.evidence.periods import (
    FEW_ROWS,
    in_periods,
    make_calendar,
    own_and_reference,
    period_keys,
)
from scoredesk.core.arrays import Ints
from scoredesk.core.binning import Binning
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.core.stability import SOME_SHIFT, Shift, Spread, spread_of
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True)
class Drift:
    """PSI against the training sample, `where` it is largest, and when bins change order.

    For bins that are as they were copied from another project, it is against that project's
    training sample.
    Over periods it is their mean by rows: the worst alone is usually a book's first thin months.
    """

    psi: float
    where: str
    reordered: tuple[str, ...] = ()

    @property
    def unstable(self) -> bool:
        return self.psi >= SOME_SHIFT or bool(self.reordered)


def can_drift(project: Project, dataset: Dataset) -> bool:
    if project.time or dataset.assignment(project).sizes[Sample.VALIDATION]:
        return True
    return any(variable.development for variable in project.variables.values())


def drifts(
    project: Project, dataset: Dataset, names: Sequence[str], progress: Progress = no_progress
) -> dict[str, Drift]:
    """Copied bins on all unsealed rows; others by period or else in the validation sample."""
    names = [name for name in names if project.variables[name].current]
    counted = dataset.condensed_each(project, [period_keys(project, n) for n in names], progress)
    calendar_of, found = cache(partial(make_calendar, project)), {}

    @cache
    def chosen(rows: Dataset, sample: Sample | None) -> tuple[Ints, Outcome]:
        assignment = rows.assignment(project)
        places = assignment.open_rows(project) if sample is None else assignment.rows(sample)
        return places, assignment.outcome.take(places)

    def psi_of(rows: Dataset, name: str, binning: Binning, sample: Sample | None) -> float:
        places, outcome = chosen(rows, sample)
        numbers = rows.bin_numbers(project, ByBin(name, binning.bins))[places]
        actual = spread_of(numbers, binning.bins.size, outcome)
        return Shift("", (), Spread.of(binning.tally.observed), actual).psi

    for number, (name, rows) in enumerate(zip(names, counted, strict=True)):
        progress(number, len(names))
        binning, reference = own_and_reference(project, name)
        periods = in_periods(project, rows, name, calendar_of(rows)) if project.time else []
        reordered = tuple(period.label for period in periods if period.swaps)
        if reference is not binning:
            psi = psi_of(rows, name, reference, None)
            found[name] = Drift(psi, "these rows, against the development sample", reordered)
        elif periods:
            worst = max(periods, key=lambda period: (period.rows >= FEW_ROWS, period.psi))
            psi = sum(one.psi * one.rows for one in periods) / sum(one.rows for one in periods)
            found[name] = Drift(psi, worst.label, reordered)
        elif len(chosen(rows, Sample.VALIDATION)[0]):
            psi = psi_of(rows, name, binning, Sample.VALIDATION)
            found[name] = Drift(psi, "the validation sample")
    return found
