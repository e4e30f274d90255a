"""The validation sample, counted on the training sample's bins."""

from dataclasses import replace

from scoredesk.binning.evidence.study import Study
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample, SplitBy
from scoredesk.data.dataset import Dataset
from scoredesk.project.settings import set_split
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress

_HELD = 0.25  # of the training rows, so that 80/20 becomes 60/20/20


def validation_totals(study: Study, progress: Progress = no_progress) -> CumulativeCounts:
    every = study.all_rows(progress)
    assignment = every.assignment(study.project)
    rows = assignment.rows(Sample.VALIDATION)
    outcome = assignment.outcome.take(rows)
    if not len(rows):
        raise ScoreDeskError("There is no validation sample: hold one out first.")
    if outcome.y.min() == outcome.y.max():
        raise ScoreDeskError("In the validation sample, the target has only one value.")
    return study.count(every.predictor(study.project, study.name).take(rows), outcome)


def with_validation(project: Project, dataset: Dataset) -> Project:
    """Hold out a quarter of the training rows: by date, the latest. The test sample stays."""
    split = project.split
    if split.by is SplitBy.COLUMN or split.random_test:
        share = round(_HELD * (1 - split.random_test), 6)
        unmarked = replace(split, validation_from=None, validation_values=())
        return set_split(project, replace(unmarked, random_validation=share))
    if split.column is None:
        return set_split(project, replace(split, validation=round(_HELD * (1 - split.test), 6)))
    rows = dataset.assignment(project).rows(Sample.TRAINING)
    dates = dataset.columns(project, [split.column])[split.column].iloc[rows]
    start = dates.quantile(1 - _HELD, interpolation="higher").date()
    if start == dates.min().date():
        raise ScoreDeskError("The training rows span too few dates to hold out the latest.")
    latest = replace(split, validation_from=start.isoformat(), random_validation=0.0)
    return set_split(project, latest)
