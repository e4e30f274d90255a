"""Searching for a joint card on the evidence of a table, of which only a sample is at hand.

A sample has few of a rare outcome, so a search of it alone misses weak variables and cuts at noise.
As in `AllRows`, its outcomes are nudged until each fine class has the table's own errors.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin, Trial
from scoredesk.model.all_rows import nudge_for
from scoredesk.model.joint.fine_classes import FineClasses
from scoredesk.model.joint.prior import parts_of
from scoredesk.model.joint.rows import Rows
from scoredesk.model.joint.smooth import Smooth, fit_smooth
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress

_SCANS = 2


def smooth_on_table(
    project: Project,
    dataset: Dataset,
    variables: Sequence[FineClasses],
    rows: Rows,
    progress: Progress,
) -> tuple[Rows, Smooth]:
    """The smooth model of all the training rows, and the rows at hand as they stand for those."""
    parts = list(map(parts_of, variables))
    smooth = fit_smooth(rows, parts)
    # The table has no out-of-fold classes, so its errors would flatter a variable that needs them.
    counted = [at for at, one in enumerate(variables) if not _out_of_fold(one)]
    if not project.data.sampled or not counted:
        return rows, smooth
    every = dataset.census(project, progress).training
    assert every.weights is not None
    sizes = [rows.sizes[at] for at in counted]
    own = Rows(rows.codes[counted], sizes, rows.y, rows.weights / rows.weights.sum(), rows.tick)
    if len(counted) == len(variables):  # or else the sample's noise in the rest would seem real
        scale = every.size / dataset.assignment(project).training.size
        rows = replace(rows, weights=rows.weights * scale)
    keys = [ByBin(variables[at].name, variables[at].bins) for at in counted]
    for _ in range(_SCANS):
        effects = [smooth.effects[rows.blocks[at]] for at in counted]
        linear = own.spread(np.concatenate(effects))
        intercept = float(own.weights @ (rows.spread(smooth.effects) - linear))
        columns = tuple((key, tuple(one.tolist())) for key, one in zip(keys, effects, strict=True))
        trial = Trial(columns, intercept, np.ones(len(keys)), logistic=True)
        errors = dataset.errors_by_bin(project, trial, progress) / every.weights.sum()
        fitted = expit(linear + intercept)
        doubt = fitted * (1 - fitted)
        lacking = errors - own.totals(own.weights * (own.y - fitted))
        nudge = nudge_for(lacking, own.crossed(own.weights * doubt))
        rows = replace(rows, y=own.y + doubt * own.spread(nudge))
        smooth = fit_smooth(rows, parts)
    return rows, smooth


def _out_of_fold(fine: FineClasses) -> bool:
    return fine.bins is fine.start.bins and bool(fine.start.lucky)
