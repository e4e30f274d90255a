"""Keeping a recalibration to the outcomes that monitoring would trust."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Bools
from scoredesk.core.cutoff import approved
from scoredesk.core.errors import listed
from scoredesk.evaluation.monitoring.calendar import divide, mature_periods
from scoredesk.evaluation.monitoring.rows import LaterRows
from scoredesk.evaluation.monitoring.scored import score_rows
from scoredesk.model.card import current_card
from scoredesk.project.freshness import current_model
from scoredesk.project.monitoring import PeriodBy
from scoredesk.project.state import Project


def with_mature_outcomes(
    project: Project, rows: LaterRows, files: Sequence[LaterRows], chosen: Bools, *, keep_all: bool
) -> LaterRows:
    """The `chosen` rows of immature periods lose their outcomes, and a note names those.

    The `rows` are those of the `files`. Several have the periods that they have in monitoring.
    With `keep_all`, or if none is mature, every outcome stays and the note is a caution.
    The project is `ready_to_monitor`.
    """
    model = current_model(project)
    baseline = model.baseline
    assert baseline is not None
    dated = all(one.dates is not None for one in files)
    months = project.monitoring.outcome_months if dated else 0
    by = project.monitoring.by if dated and len(files) > 1 else PeriodBy.AUTO
    settings = replace(project.monitoring, by=by, start=None, outcome_months=months)
    divided, card, cutoff = divide(files, settings), current_card(project), project.policy.cutoff
    passed = None
    if cutoff is not None:
        passed = approved(score_rows(model, card, rows).scores, cutoff, card.scaling)
    mature = mature_periods(divided, passed, baseline.known, settings)[divided.period]
    early = chosen & rows.outcome.usable & ~mature
    if not early.any():
        return rows
    periods = listed([divided.labels[at] for at in np.unique(divided.period[early])], 6)
    if keep_all or not (chosen & mature).any():
        note = (
            f"Too many outcomes are yet to come in {periods}. The first to arrive are no fair "
            "sample, so PDs that rest on them may be far out."
        )
        return replace(rows, notes=(*rows.notes, note))
    note = (
        f"The {rows.outcome.rows_in(early):,} outcomes of {periods} are immature, and count as "
        "unknown. To choose the period yourself, give its end."
    )
    outcome = replace(rows.outcome, y=np.where(early, np.nan, rows.outcome.y))
    return replace(rows, outcome=outcome, notes=(*rows.notes, note))
