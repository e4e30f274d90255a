"""A card's calibration on each open sample: by grade, or by band where it has no grades."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.calibration import Calibration
from scoredesk.core.master_scale import MasterScale
from scoredesk.core.samples import Sample
from scoredesk.evaluation.calibration import figures
from scoredesk.evaluation.calibration.figures import cell, rates_chart, without_gaps
from scoredesk.model.grades.before_and_after import ALL_ROWS
from scoredesk.model.grades.scored import Groups, Scored
from scoredesk.project.state import Project
from scoredesk.sdk import Chart, Figure, Mark, Table


@dataclass(frozen=True, eq=False)
class CalibrationTests:
    """Once the samples are scored, the figures for other grades cost next to nothing."""

    samples: Mapping[Sample, Scored]
    grades: MasterScale | None

    @cached_property
    def groups(self) -> Groups:
        training = self.samples[Sample.TRAINING]
        return Groups.of(self.grades, training.scaling) if self.grades else training.bands

    @cached_property
    def found(self) -> dict[Sample, Calibration]:
        return {sample: rows.between(self.groups.edges) for sample, rows in self.samples.items()}

    def columns(self, sample: Sample) -> dict[Figure, Floats]:
        """Each group's figures, and last those of the whole sample."""
        rows = self.samples[sample]
        weighted = rows.outcome.weighted
        grouped = rows.outcome.groups is not None or rows.alike > 1

        def lines(one: Calibration) -> dict[Figure, Floats]:
            found = {figures.ROWS: one.rows}
            found |= {figures.WEIGHT: one.weight} if weighted else {}
            found |= {figures.EFFECTIVE: one.effective} if weighted or grouped else {}
            found |= {figures.SHARE: one.share, figures.MEAN_PD: one.mean_pd}
            tests = {figures.BINOMIAL: one.binomial, figures.JEFFREYS: one.jeffreys}
            return found | {figures.OBSERVED: one.observed} | tests

        whole = lines(rows.whole)
        return {key: np.append(line, whole[key]) for key, line in lines(self.found[sample]).items()}

    def table(self, sample: Sample) -> Table:
        columns, kind = self.columns(sample), self.groups.kind
        rows = tuple(
            (name, *(cell(figure, line[at]) for figure, line in columns.items()))
            for at, name in enumerate((*self.groups.names, ALL_ROWS))
        )
        header = ("Grade" if self.grades else "Score", *(figure.title for figure in columns))
        title = f"By {kind}: {sample.name.capitalize()}"
        return without_gaps(Table(sample.name.lower(), title, header, rows))

    def verdict(self, sample: Sample) -> dict[Figure, float | None]:
        rows, found = self.samples[sample], self.found[sample]
        summary: dict[Figure, float | None] = {figures.ROWS: rows.whole.rows[0]}
        summary[figures.OBSERVED] = rows.whole.observed[0]
        if rows.scaling.gives_odds:
            test = found.hosmer_lemeshow(rows.fitted)
            summary |= {
                figures.MEAN_PD: rows.whole.mean_pd[0],
                figures.CHI_SQUARE: test.statistic,
                figures.DEGREES: test.degrees,
                figures.HOSMER_LEMESHOW: test.p_value,
                figures.TOO_LOW: int((found.jeffreys < figures.SIGNIFICANT).sum()),
            }
        summary[figures.OUT_OF_ORDER] = int((np.diff(found.observed[found.rows > 0]) < 0).sum())
        return summary | ({figures.HERFINDAHL: found.herfindahl} if self.grades else {})

    @property
    def summary(self) -> Table:
        verdicts = {sample: self.verdict(sample) for sample in self.samples}
        rows = tuple(
            (sample.name.capitalize(), *(cell(*pair) for pair in verdict.items()))
            for sample, verdict in verdicts.items()
        )
        header = ("Sample", *(figure.title for figure in verdicts[Sample.TRAINING]))
        return Table("calibration", "Calibration on each sample", header, rows)

    @property
    def chart(self) -> Chart:
        lines: dict[str, tuple[Floats, Mark, int | None]] = {
            "Mean PD in training": (self.found[Sample.TRAINING].mean_pd, Mark.LINE, None)
        }
        for sample, found in self.found.items():
            lines[sample.name.capitalize()] = found.observed, Mark.JOINED, int(sample)
        title = f"Observed rate and PD by {self.groups.kind}"
        return rates_chart(title, self.groups.names, lines, graded=self.groups.graded)


def notes_on(project: Project, samples: Sequence[Sample]) -> list[str]:
    """What a reader must know to read the tests rightly."""
    notes, model = [], project.model
    if not project.scaling.gives_odds:
        notes.append("The card has no probabilities to test. Recalibration gives it some.")
    if project.scaling.population_rate is not None:
        notes.append("Shares and rates are restated to the population's event rate.")
    if project.inference:
        notes.append("Only the accepts are tested, while the PDs also allow for the rejects.")
    if model and model.recalibrations:
        last = model.recalibrations[-1]
        fitted = last.sample in samples and last.rate is None
        rest = "that sample is no independent test" if fitted else "these samples may well differ"
        notes.append(f"The card is {last}, so {rest}.")
    return notes
