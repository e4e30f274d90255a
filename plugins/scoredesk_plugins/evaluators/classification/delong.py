"""DeLong's interval for an AUC, and his test of two AUCs on the same rows.

A row's placement is the share of the other class with which it is in the right order. The AUC is
the mean placement in either class, so its variance comes from the placements' gaps from the AUC.
"""

import math

import numpy as np

from scoredesk.sdk import Figure, Floats, Ints, Metric, Outcome, Predictions, kernel, ratio
from scoredesk_plugins.evaluators.paired import Z_95, tested
from scoredesk_plugins.evaluators.ranking import Ranking, rank

_TOO_FEW = "It needs more than one event and more than one non-event."

_INTERVAL = "end of the AUC's 95% confidence interval, by DeLong's method."
_AUC_LOW = Figure("auc_low", "AUC low", help=f"The lower {_INTERVAL}")
_AUC_HIGH = Figure("auc_high", "AUC high", help=f"The upper {_INTERVAL}")
_DIFFERENCE = Figure("difference", "AUC difference", help="The first AUC less the second.")


def auc_interval(ranking: Ranking, predictions: Predictions) -> tuple[Metric, Metric]:
    reach = Z_95 * math.sqrt(_auc_variance(ranking, predictions))
    low, high = np.clip([ranking.auc - reach, ranking.auc + reach], 0, 1)
    return _AUC_LOW.of(low, _TOO_FEW), _AUC_HIGH.of(high, _TOO_FEW)


def delong_test(first: Predictions, second: Predictions) -> tuple[Metric, ...]:
    actual = first.actual
    one, other = (rank(p.predicted, actual, p.higher_is_safer) for p in (first, second))
    difference, error = one.auc - other.auc, math.nan
    if one.both_classes:
        gaps = one.placements(first.predicted, actual.y)
        gaps -= other.placements(second.predicted, actual.y) + difference
        error = math.sqrt(_variance(gaps, actual))
    return (
        _DIFFERENCE.of(difference, "There is only one class."),
        *tested(difference, error, _TOO_FEW),
    )


def _auc_variance(ranking: Ranking, predictions: Predictions) -> float:
    actual, rows = predictions.actual, ranking.weighted
    if not ranking.both_classes:
        return math.nan
    if actual.groups is not None or actual.squares is not None:
        return _variance(ranking.placements(predictions.predicted, actual.y) - ranking.auc, actual)
    # The other two ways give the same as the first, without sorting again.
    totals = np.array([ranking.events[-1], ranking.others[-1]])
    if rows is None:
        variances = ratio(np.array(ranking.placement_variances), totals - 1)
        return float(variances.sum()) * actual.design_effect
    gaps = _sorted_gaps(rows.steps, rows.signed, ranking.events, ranking.others, ranking.auc)
    return _variance_by_rows(gaps, rows.signed, rows.signed, *totals)


def _variance(gaps: Floats, actual: Outcome) -> float:
    """Of the sum of the classes' mean gaps. A group's rows are evidence together, not apart."""
    is_event = actual.y == 1
    weights = actual.each_weight
    totals = weights[is_event].sum(), weights[~is_event].sum()
    each = weights if actual.counts is None else actual.squared_weights / weights
    variance = _variance_by_rows(gaps, np.where(is_event, weights, -weights), each, *totals)
    if actual.groups is None:
        return variance * actual.design_effect
    _, group = np.unique(actual.groups, return_inverse=True)
    parts = np.bincount(group, gaps * weights / np.where(is_event, *totals))
    return float(np.maximum(variance, ratio(parts @ parts * len(parts), len(parts) - 1)))


@kernel
def _sorted_gaps(steps: Ints, signed: Floats, events: Floats, others: Floats, auc: float) -> Floats:
    per_event, per_other = 0.5 / events[-1], 0.5 / others[-1]
    gaps = np.empty(len(steps))
    for row, step in enumerate(steps):
        beaten = 1 - (others[step] + others[step + 1]) * per_other
        beating = (events[step] + events[step + 1]) * per_event
        gaps[row] = (beaten if signed[row] > 0 else beating) - auc
    return gaps


@kernel
def _variance_by_rows(
    gaps: Floats, signed: Floats, each: Floats, events: float, others: float
) -> float:
    """NaN unless each class has over a row. Weights that are equal within a class give DeLong's.

    A class adds the larger of two estimates. The sandwich is right where the weights follow the
    score, but too small where a few are heavy; the one from the effective size is the reverse.
    Where an entry stands for many rows, `each` is the weight of a typical one.
    """
    variance = 0.0
    for per_weight in (1 / events, -1 / others):
        squares = spread = sandwich = 0.0
        for row in range(len(gaps)):
            share = max(signed[row] * per_weight, 0.0)
            part = share * gaps[row] ** 2
            own = abs(each[row] * per_weight)
            squares += share * own
            spread += part
            sandwich += part * own / max(1 - own, 1e-12)
        if squares > 1 - 1e-9:
            return math.nan
        variance += max(sandwich, spread * squares / (1 - squares))
    return variance
