"""Every row's outcome and sample, and which rows may be looked at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Bools, Ints
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import HELD_OUT, Sample, SplitBy
from scoredesk.data.exclusions import Excluded, held_back
from scoredesk.data.sample_assignment import Divider
from scoredesk.project.state import Project

_IN_USE = (Sample.TRAINING, Sample.VALIDATION, Sample.TEST)


@dataclass(frozen=True, eq=False)
class SampleAssignment:
    """Every row's outcome and `Sample`. A row that is `excluded` is set aside, outcome and all.

    `held_back` rows were drawn for the test sample, and stay sealed even if they are set aside.
    """

    outcome: Outcome
    samples: Ints
    held_back: Bools | None = None
    excluded: Bools | None = None
    # Where an engine has counted the rows, this is scaled up from those at hand.
    straddling_estimate: int = 0

    @classmethod
    def under(cls, project: Project, divider: Divider, taken_out: Excluded) -> "SampleAssignment":
        if not project.exclusions:
            return cls(divider.outcome, divider.samples, held_back(project, divider))
        excluded = taken_out.rows
        samples = np.where(excluded, Sample.SET_ASIDE, divider.samples)
        return cls(divider.outcome, samples, held_back(project, divider), excluded)

    def rows(self, sample: Sample) -> Ints:
        return np.flatnonzero(self.samples == sample)

    def open_samples(self, project: Project) -> list[Sample]:
        """The samples that have rows and may be looked at."""
        return [
            sample for sample in _IN_USE if self.sizes[sample] and not project.is_sealed(sample)
        ]

    def open_rows(self, project: Project) -> Ints:
        """The rows of the `open_samples`, which leaves out those set aside."""
        return np.flatnonzero(~self.sealed(project) & (self.samples != Sample.SET_ASIDE))

    def sealed(self, project: Project) -> Bools:
        """For each row, whether it must not be looked at."""
        covered = self.samples == Sample.TEST if self.held_back is None else self.held_back
        return covered & project.is_sealed(Sample.TEST)

    def described(self, project: Project) -> Bools:
        """For each row, whether it is of the population and may be looked at."""
        unsealed = ~self.sealed(project)
        return unsealed if self.excluded is None else unsealed & ~self.excluded

    def sealed_count(self, project: Project) -> int:
        """With the indeterminate ones, since how many those are would tell of the outcomes."""
        return self._held_back_count if project.is_sealed(Sample.TEST) else 0

    def shown_sizes(self, project: Project) -> dict[Sample, int]:
        """The `sizes` as they may be shown: a sealed test sample has its `sealed_count`."""
        test = self.sealed_count(project) or self.sizes[Sample.TEST]
        set_aside = self.sizes[Sample.SET_ASIDE] + self.sizes[Sample.TEST] - test
        return self.sizes | {Sample.TEST: test, Sample.SET_ASIDE: set_aside}

    @cached_property
    def _held_back_count(self) -> int:
        if self.held_back is None:
            return self.sizes[Sample.TEST]
        kept = self.held_back if self.excluded is None else self.held_back & ~self.excluded
        return self.outcome.rows_in(kept)

    @cached_property
    def sizes(self) -> dict[Sample, int]:
        rows = np.bincount(self.samples, self.outcome.counts, len(Sample))
        return dict(zip(Sample, map(round, rows.tolist()), strict=True))

    @cached_property
    def weights(self) -> dict[Sample, float]:
        sums = np.bincount(self.samples, self.outcome.weights, len(Sample))
        return dict(zip(Sample, sums.tolist(), strict=True))

    @cached_property
    def means(self) -> dict[Sample, float]:
        """The event rate or target mean of each sample that has rows."""
        held = [sample for sample in _IN_USE if self.sizes[sample]]
        return {sample: self.outcome.take(self.rows(sample)).mean for sample in held}

    @cached_property
    def straddling_groups(self) -> int:
        """How many groups have rows in more than one sample, as a date or a column may cause."""
        groups = self.outcome.groups
        if groups is None:
            return self.straddling_estimate
        members = np.concatenate([np.unique(groups[self.rows(sample)]) for sample in _IN_USE])
        return int((np.bincount(members) > 1).sum())

    def caveat(self, project: Project) -> str:
        """What the analyst should know of these samples, if anything."""
        split = project.split
        if self.sizes[Sample.VALIDATION] or self.sizes[Sample.TEST]:
            for sample in HELD_OUT:
                if split.marks(sample) and not self.sizes[sample]:
                    return f"No row is in the {sample.name.lower()} sample."
            if split.column is None or not self.straddling_groups:
                return ""
            many = f"{'about ' if self.straddling_estimate else ''}{self.straddling_groups:,}"
            return (
                f"{split.column!r} decides the samples, and puts {many} of the "
                f"groups of {project.group!r} in more than one."
            )
        if self.held_back is not None and self.held_back.any():
            return "No row is held out, because all that were drawn for it are left out."
        if split.by is SplitBy.DATE:
            return "No row is held out. Give a date within the data, from which a sample starts."
        if split.by is SplitBy.COLUMN:
            return f"No row is held out. Give the values of {split.column!r} that mark a sample."
        too_few = "rows" if project.group is None else "groups"
        asked = split.test or split.validation
        return f"No row is held out, because there are too few {too_few}." if asked else ""

    @cached_property
    def training_rows(self) -> Ints | None:
        """None where every row trains, which spares a copy of each column."""
        every = self.sizes[Sample.TRAINING] == self.outcome.size
        return None if every else self.rows(Sample.TRAINING)

    @cached_property
    def training(self) -> Outcome:
        return self.outcome.take(self.training_rows)
