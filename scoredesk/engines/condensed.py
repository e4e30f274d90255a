"""The engine's answer to a count, as a dataset whose entries each stand for many rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.exclusion import Exclusion
from scoredesk.core.grid import Grid
from scoredesk.core.outcome import Outcome
from scoredesk.core.values import Values
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.data.exclusions import under_the_seal
from scoredesk.data.groupings import ByBin, ByScore, Grouping
from scoredesk.data.sample_assignment import Divider
from scoredesk.project.seal import Sampling
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


class CountedDivider(Divider):
    """The engine has drawn the samples already."""

    def __init__(self, sampling: Sampling, target: Values, outcome: Outcome, drawn: Ints) -> None:
        super().__init__(pd.DataFrame(), sampling, None, None)
        vars(self).update(_target=target, outcome=outcome, drawn=drawn)


@dataclass(frozen=True, eq=False)
class Entries:
    """The rows that each entry stands for, and all that the project's set-up makes of them.

    `matched` has the entries that meet each exclusion, by its condition. Until there is a target,
    there is no `divider`.
    """

    counts: Floats
    divider: CountedDivider | None = None
    matched: Mapping[str, Bools] = field(default_factory=dict)
    straddling_groups: int = 0


@dataclass(eq=False, kw_only=True)
class Condensed(Dataset):
    """Its frame has the columns that it was counted by, and `keyed` has the other keys."""

    entries: Entries
    keyed: Mapping[ByBin | ByScore, Any] = field(default_factory=dict)
    grids: Mapping[str, Grid] = field(default_factory=dict)

    @property
    def counts(self) -> Floats:
        return self.entries.counts

    def column(self, project: Project, name: str) -> "pd.Series[Any]":
        return self.frame[name]

    def columns(self, project: Project, names: Sequence[str]) -> pd.DataFrame:
        return self.frame[list(dict.fromkeys(names))]

    def counted_rows(self, project: Project) -> None:
        return None

    def grid(self, name: str) -> Grid | None:
        return self.grids.get(name)

    def bin_numbers(self, project: Project, key: ByBin) -> Ints:
        return self.keyed[key] if key in self.keyed else super().bin_numbers(project, key)

    def sums(self, project: Project, key: ByScore) -> Floats:
        return np.asarray(self.keyed[key])

    def condensed_each(
        self, project: Project, groupings: Sequence[Grouping], progress: Progress = no_progress
    ) -> Sequence[Dataset]:
        return [self] * len(groupings)

    def count(self, project: Project, name: str, assignment: SampleAssignment) -> CumulativeCounts:
        return replace(super().count(project, name, assignment), grid=self.grid(name))

    def divider(self, project: Project) -> Divider:
        assert self.entries.divider is not None
        return self.entries.divider

    unchecked_divider = divider

    def matching(self, project: Project, exclusion: Exclusion) -> tuple[Bools, bool]:
        rows = self.entries.matched[exclusion.condition]
        return under_the_seal(project, self.divider(project), exclusion, rows)

    def assignment(self, project: Project) -> SampleAssignment:
        if not self._assignments:
            found = SampleAssignment.under(project, self.divider(project), self.excluded(project))
            self._assignments.append(
                replace(found, straddling_estimate=self.entries.straddling_groups)
            )
        return self._assignments[0]

    @cached_property
    def _assignments(self) -> list[SampleAssignment]:
        """It is counted for one set-up, so it has one at most."""
        return []
