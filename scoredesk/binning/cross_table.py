"""The training rows of two binned variables, counted in each pair of their bins."""

from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.cumulative_counts import tally_by
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin
from scoredesk.project.crossing import crossed_bins
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True, eq=False)
class CrossTable:
    """The first variable's bins run `down`, and the second's `across`. Empty ones are left out.

    `tally` has a bin for each cell, line by line. `alone` holds each variable's own strength.
    """

    down: tuple[str, ...]
    across: tuple[str, ...]
    tally: BinStats
    alone: tuple[float, float]
    classes: tuple[str, ...] = ()

    def grid(self, per_cell: Floats) -> Floats:
        return per_cell.reshape(len(self.down), len(self.across))

    def rates(self, of_class: int = 0) -> Floats:
        """Each cell's event rate, mean, or share of one class; NaN where it has no rows."""
        tally = self.tally
        filled = tally.count > 0
        rates = tally.mean
        if tally.kind is Kind.MULTICLASS:
            rates = tally.matrix[1 + of_class] / np.where(filled, tally.count, 1)
        return self.grid(np.where(filled, rates, np.nan))

    def overall(self, of_class: int = 0) -> float:
        return float(np.nansum(self.rates(of_class) * self.grid(self.tally.share)))


def cross_table(
    project: Project, dataset: Dataset, first: str, second: str, progress: Progress = no_progress
) -> CrossTable:
    keys = tuple(map(ByBin, (first, second), crossed_bins(project, first, second)))
    rows = dataset.condensed(project, keys, progress)
    assignment = rows.assignment(project)
    outcome, places, labels, alone = assignment.training, [], [], []
    for key in keys:
        bins, found = key.bins, rows.bin_numbers(project, key)[assignment.rows(Sample.TRAINING)]
        held = np.bincount(found, minlength=bins.size) > 0
        places.append((np.cumsum(held) - 1)[found])
        labels.append(tuple(one for one, kept in zip(bins.labels, held, strict=True) if kept))
        alone.append(tally_by(found, bins.size, outcome).strength)
    down, across = labels
    tally = tally_by(places[0] * len(across) + places[1], len(down) * len(across), outcome)
    return CrossTable(down, across, tally, (alone[0], alone[1]), outcome.classes)
