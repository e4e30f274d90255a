"""The figures that a recalibration keeps of its rows, on the old card and on the new."""

import math

import numpy as np

from scoredesk.core.calibration import Calibration, group_totals, of_totals
from scoredesk.core.cutoff import probability_at
from scoredesk.core.master_scale import grade_of
from scoredesk.model.bands import count_cutoffs
from scoredesk.model.grades.scored import Groups, Scored
from scoredesk.project.recalibration import Band, Fit

ALL_ROWS = "All"


def bands_of(groups: Groups, before: Scored, after: Scored, *, known: bool) -> list[Band]:
    """All the rows, and then each group. Both cards are judged on the old card's groups."""

    def bands(names: tuple[str, ...], old: Calibration, new: Calibration) -> list[Band]:
        tested = (old.observed, old.jeffreys, new.jeffreys)
        lines = (old.mean_pd, new.mean_pd, *(one if known else one * np.nan for one in tested))
        return [
            Band(name, int(old.rows[at]), float(old.share[at]), *(_given(one[at]) for one in lines))
            for at, name in enumerate(names)
        ]

    each = bands(groups.names, before.between(groups.edges), _within(groups, before, after))
    return [*bands((ALL_ROWS,), before.whole, after.whole), *each]


def fit_of(groups: Groups, before: Scored, rows: Scored, *, known: bool) -> Fit:
    mean = float(rows.whole.mean_pd[0])
    if not known:
        return Fit(mean)
    y, weights, scaling = rows.outcome.y, rows.weights, rows.scaling
    safety = (rows.scores - scaling.offset) / scaling.factor
    return Fit(
        mean,
        _given(count_cutoffs(rows.scores, y, weights, scaling.sign).gini),
        float(np.average((y - probability_at(rows.scores, scaling)) ** 2, weights=weights)),
        float(np.average(np.logaddexp(0, (2 * y - 1) * safety), weights=weights)),
        _within(groups, before, rows).hosmer_lemeshow(rows.fitted).p_value,
    )


def _within(groups: Groups, before: Scored, rows: Scored) -> Calibration:
    places = grade_of(before.scores, groups.edges, before.scaling)
    predicted = probability_at(rows.scores, rows.scaling)
    return of_totals(group_totals(places, len(groups.names), rows.outcome, predicted), before.alike)


def _given(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
