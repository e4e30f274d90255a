"""One line on each variable's stability, for a list of thousands."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoredesk.core.project import Project
from scoredesk.core.samples import Sample
from scoredesk.core.stability import SOME_SHIFT, Shift, Spread, spread
from scoredesk.workflow.dataset import Dataset
from scoredesk.workflow.evidence.periods import FEW_ROWS, make_calendar, over_time
from scoredesk.workflow.parallel import Progress, no_progress


@dataclass(frozen=True)
class Drift:
    """PSI against the training sample, `where` it is largest, and when bins change order.

    Over periods it is their mean by rows: the worst alone is usually a book's first thin months.
    """

    psi: float
    where: str
    reordered: tuple[str, ...] = ()

    @property
    def unstable(self) -> bool:
        return self.psi >= SOME_SHIFT or bool(self.reordered)


def can_drift(project: Project, dataset: Dataset) -> bool:
    return bool(project.time or dataset.division(project).sizes[Sample.VALIDATION])


def drifts(
    project: Project, dataset: Dataset, names: Sequence[str], progress: Progress = no_progress
) -> dict[str, Drift]:
    """By period where there is a date column, and otherwise in the validation sample."""
    division = dataset.division(project)
    calendar = make_calendar(project, dataset) if project.time else None
    rows = division.rows(Sample.VALIDATION)
    weights, found = division.outcome.take(rows).weights, {}
    for number, name in enumerate(names):
        progress(number, len(names))
        binning, column = project.variables[name].current, dataset.predictor(project, name)
        if binning is None:
            continue
        if calendar is not None:
            periods = over_time(binning, column, calendar)
            worst = max(periods, key=lambda period: (period.rows >= FEW_ROWS, period.psi))
            psi = sum(period.psi * period.rows for period in periods) / len(calendar.rows)
            found[name] = Drift(psi, worst.label, tuple(p.label for p in periods if p.swaps))
        elif len(rows):
            expected = Spread.of(binning.tally)
            actual = spread(binning.bins.assign(column.take(rows)), binning.bins.size, weights)
            found[name] = Drift(Shift(name, (), expected, actual).psi, "the validation sample")
    return found
