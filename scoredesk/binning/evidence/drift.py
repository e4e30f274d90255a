"""One line on each variable's stability, for a list of thousands."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoredesk.binning.evidence.periods import FEW_ROWS, as_copied, make_calendar, over_time
from scoredesk.core.arrays import Ints
from scoredesk.core.binning import Binning
from scoredesk.core.samples import Sample
from scoredesk.core.stability import SOME_SHIFT, Shift, Spread, spread
from scoredesk.core.values import Values
from scoredesk.data.dataset import Dataset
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
    assignment = dataset.assignment(project)
    calendar = make_calendar(project, dataset) if project.time else None
    held, unsealed = assignment.rows(Sample.VALIDATION), assignment.open_rows(project)
    weights, found = assignment.outcome.weights, {}

    def psi_of(binning: Binning, column: Values, rows: Ints) -> float:
        bins, held_weights = binning.bins, None if weights is None else weights[rows]
        actual = spread(bins.assign(column.take(rows)), bins.size, held_weights)
        return Shift("", (), Spread.of(binning.tally.observed), actual).psi

    for number, name in enumerate(names):
        progress(number, len(names))
        variable, column = project.variables[name], dataset.predictor(project, name)
        binning, development = variable.current, variable.development
        if binning is None:
            continue
        periods = over_time(binning, column, calendar) if calendar else []
        reordered = tuple(period.label for period in periods if period.swaps)
        if copied := as_copied(binning, development):
            psi = psi_of(copied, column, unsealed)
            found[name] = Drift(psi, "these rows, against the development sample", reordered)
        elif calendar is not None:
            worst = max(periods, key=lambda period: (period.rows >= FEW_ROWS, period.psi))
            psi = sum(period.psi * period.rows for period in periods) / len(calendar.rows)
            found[name] = Drift(psi, worst.label, reordered)
        elif len(held):
            found[name] = Drift(psi_of(binning, column, held), "the validation sample")
    return found
