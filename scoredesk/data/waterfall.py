"""The account of every row, from the whole table down to each sample.

Sealed rows are only counted. Every weight and outcome here is of the other rows, the totals'
too, so that no figure of the sealed ones can be found by subtraction. Until the test sample is
opened, it keeps its indeterminate rows.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from scoredesk.core.arrays import Bools
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample, SplitBy
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.rejects import declined
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


class Step(StrEnum):
    """In the waterfall's order. A row is counted under the first cause that takes it out."""

    ALL = "all"
    EXCLUSION = "exclusion"
    DECLINED = "declined"
    BLANK_TARGET = "blank_target"
    ZERO_WEIGHT = "zero_weight"
    BLANK_DIVIDER = "blank_divider"
    INDETERMINATE = "indeterminate"
    MODELLED = "modelled"
    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"
    # Not among all rows, since they come from a table of their own.
    DECLINED_APART = "declined_apart"
    DECLINED_ASIDE = "declined_aside"


_SAMPLES = {
    Step.TRAINING: Sample.TRAINING,
    Step.VALIDATION: Sample.VALIDATION,
    Step.TEST: Sample.TEST,
}
_NAMES = {
    Step.ALL: "All rows",
    Step.DECLINED: "Declined applicants",
    Step.DECLINED_ASIDE: "Declined applicants set aside",
    Step.BLANK_TARGET: "Blank target",
    Step.ZERO_WEIGHT: "Zero weight",
    Step.MODELLED: "Modelling population",
}


@dataclass(frozen=True)
class Line:
    """Some rows, of which `sealed` are in no other figure. None stands for no such figure.

    `left` is what remains after a step that takes rows out. `events` counts rows, while `mean`,
    the event rate or the target's mean, is weighted. A `deferred` exclusion tells the outcome,
    and so spares the sealed rows until they are opened.
    """

    step: Step
    name: str
    rows: int
    share: float | None = None
    sealed: int = 0
    left: int | None = None
    weight: float | None = None
    events: int | None = None
    mean: float | None = None
    condition: str = ""
    deferred: bool = False

    @property
    def all_sealed(self) -> bool:
        return self.sealed == self.rows > 0


def waterfall(project: Project, dataset: Dataset, progress: Progress = no_progress) -> list[Line]:
    """Every exclusion has a line; any other cause or sample has one only if it has rows."""
    dataset = dataset.condensed(project, (), progress)
    assignment, divider = dataset.assignment(project), dataset.divider(project)
    excluded = dataset.excluded(project)
    outcome, sealed = assignment.outcome, assignment.sealed(project)
    left = np.ones(len(sealed), np.bool_)
    lines = [count_line(Step.ALL, _NAMES[Step.ALL], left, outcome, sealed)]

    def take_out(step: Step, name: str, rows: Bools) -> Line:
        line = count_line(step, name, rows & left, outcome, sealed)
        left[rows] = False
        return replace(line, left=outcome.rows_in(left))

    for at, exclusion in enumerate(project.exclusions):
        line = take_out(Step.EXCLUSION, exclusion.name, excluded.first == at)
        deferred = at in excluded.deferred
        lines.append(replace(line, condition=exclusion.condition, deferred=deferred))
    weights = outcome.weights
    causes = {
        Step.DECLINED: declined(project, dataset),
        Step.BLANK_TARGET: np.isnan(outcome.y) & ~divider.indeterminate,
        Step.ZERO_WEIGHT: np.zeros_like(left) if weights is None else weights == 0,
        Step.BLANK_DIVIDER: divider.drawn == Sample.SET_ASIDE,
        Step.INDETERMINATE: divider.indeterminate & ~sealed,
    }
    for step, rows in causes.items():
        if (rows & left).any():
            lines.append(take_out(step, _name(step, project), rows))
    samples = np.where(left & sealed, Sample.TEST, assignment.samples)
    if len(lines) > 1:
        lines.append(count_line(Step.MODELLED, _NAMES[Step.MODELLED], left, outcome, sealed))
    lines += [
        count_line(step, _name(step, project), samples == sample, outcome, sealed)
        for step, sample in _SAMPLES.items()
        if (samples == sample).any()
    ]
    if project.rejects is not None and project.rejects.fingerprint:
        with suppress(ScoreDeskError):  # whatever needs their rows will say that they are gone
            lines.append(_declined_apart(project, dataset))
            if aside := dataset.rejects(project).set_aside:
                lines.append(Line(Step.DECLINED_ASIDE, _NAMES[Step.DECLINED_ASIDE], aside))
    return lines


def _declined_apart(project: Project, dataset: Dataset) -> Line:
    rejects = dataset.rejects(project)
    sealed = (rejects.samples == Sample.TEST) & project.is_sealed(Sample.TEST)
    weight = float(rejects.weights[~sealed].sum()) if rejects.weighted else None
    name = f"Declined applicants in {project.rejects}"
    return Line(Step.DECLINED_APART, name, len(sealed), None, int(sealed.sum()), weight=weight)


def count_line(step: Step, name: str, rows: Bools, outcome: Outcome, sealed: Bools) -> Line:
    shown = rows & ~sealed
    size = outcome.rows_in(rows)
    line = Line(step, name, size, size / outcome.size, outcome.rows_in(rows & sealed))
    if line.all_sealed:
        return line
    if outcome.weights is not None and outcome.weighted:
        line = replace(line, weight=float(outcome.weights[shown].sum()))
    known = outcome.take(np.flatnonzero(shown & outcome.usable))
    if not len(known.y) or outcome.kind is Kind.MULTICLASS:
        return line
    events = known.rows_in(known.y == 1) if outcome.kind is Kind.BINARY else None
    return replace(line, events=events, mean=known.mean)


def _name(step: Step, project: Project) -> str:
    if step is Step.BLANK_DIVIDER:
        return "Blank date" if project.split.by is SplitBy.DATE else f"Blank {project.split.column}"
    return _NAMES.get(step, step.value.capitalize())
