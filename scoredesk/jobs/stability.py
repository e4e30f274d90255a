"""The PSI of new rows as a whole. They are read and counted as monitoring does it."""

from pathlib import Path

import numpy as np
import pandas as pd

from scoredesk.core.stability import Shift, Stability, spread
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.monitoring.reference import Reference
from scoredesk.evaluation.monitoring.scored import score_rows
from scoredesk.io.tables.cells import counted
from scoredesk.jobs.baselines import own_rows, ready_to_monitor
from scoredesk.jobs.later_rows import LaterReader
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


def stability_of(
    project: Project,
    data: Path | pd.DataFrame,
    options: ReadOptions,
    dataset: Dataset | None = None,
    progress: Progress = no_progress,
) -> Stability:
    """Of the score and of each variable, against the training sample. Sealed rows are left out.

    Without `dataset`, the project's own data is read only if it is needed.
    """
    own = own_rows(project, dataset)
    ready = ready_to_monitor(project, own, progress)
    rows = LaterReader(ready, data, options, own, outcomes=False).read(progress)
    reference, weights = Reference(ready), rows.outcome.weights
    scores = score_rows(reference.model, reference.card, rows.bins, rows.outcome).scores
    scored, notes = ~np.isnan(scores), list(rows.notes)
    if unscored := int((~scored).sum()):
        notes.append(f"The score's PSI leaves out {counted(unscored, 'row')} without a score.")
    bands = reference.bands(scores, rows.bins)[scored]
    score = spread(bands, len(reference.labels), None if weights is None else weights[scored])
    lines = zip(reference.model.terms, reference.baseline.bins, rows.bins, strict=True)
    variables = tuple(
        Shift(term.name, tuple(term.bins.labels), then.spread, spread(now, term.bins.size, weights))
        for term, then, now in lines
    )
    return Stability(rows.name, len(rows), reference.score_shift(score), variables, tuple(notes))
