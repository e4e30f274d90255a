"""The PSI of new rows as a whole. They are read and counted as monitoring does it."""

import numpy as np

from scoredesk.core.stability import Shift, Stability, spread_of
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.monitoring.reference import Reference
from scoredesk.evaluation.monitoring.rows import Asked
from scoredesk.evaluation.monitoring.scored import score_rows
from scoredesk.io.tables.cells import counted
from scoredesk.jobs.baselines import own_rows, ready_to_monitor
from scoredesk.jobs.later_sources import Later, reader_of
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


def stability_of(
    project: Project,
    data: Later,
    options: ReadOptions,
    dataset: Dataset | None = None,
    progress: Progress = no_progress,
) -> Stability:
    """Of the score and of each variable, against the training sample. Sealed rows are left out.

    Without `dataset`, the project's own data is read only if it is needed.
    """
    own = own_rows(project, dataset, progress)
    ready = ready_to_monitor(project, own, progress)
    rows = reader_of(ready, data, options, own, progress, outcomes=False).read(progress, Asked())
    reference, outcome = Reference(ready), rows.outcome
    scores = score_rows(reference.model, reference.card, rows).scores
    scored, notes = np.flatnonzero(~np.isnan(scores)), list(rows.notes)
    if unscored := outcome.rows_in(np.isnan(scores)):
        notes.append(f"The score's PSI leaves out {counted(unscored, 'row')} without a score.")
    bands = reference.bands(scores, rows)[scored]
    score = spread_of(bands, len(reference.labels), outcome.take(scored))
    lines = zip(reference.model.terms, reference.baseline.bins, rows.by_term, strict=True)
    variables = tuple(
        Shift(term.name, tuple(term.bins.labels), then.spread, spread_of(bins, term.bins.size, own))
        for term, then, (bins, own) in lines
    )
    return Stability(rows.name, outcome.size, reference.score_shift(score), variables, tuple(notes))
