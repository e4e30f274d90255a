"""DeLong's interval for an AUC, and his test of two AUCs on the same rows."""

import math
from statistics import NormalDist

import numpy as np

from scoredesk.sdk import Figure, Metric, Predictions, Style, ratio
from scoredesk_plugins.evaluators.ranking import Ranking, rank

_Z = NormalDist().inv_cdf(0.975)
_TOO_FEW = "It needs more than one event and more than one non-event."

_INTERVAL = "end of the AUC's 95% confidence interval, by DeLong's method."
_AUC_LOW = Figure("auc_low", "AUC low", help=f"The lower {_INTERVAL}")
_AUC_HIGH = Figure("auc_high", "AUC high", help=f"The upper {_INTERVAL}")
_DIFFERENCE = Figure("difference", "AUC difference", help="The first AUC less the second.")
_LOW = Figure("low", "95% low", help="The lower end of the difference's confidence interval.")
_HIGH = Figure("high", "95% high", help="The upper end of the difference's confidence interval.")
_SCORE = Figure("z", "z", help="The difference over its standard error.")
_P_VALUE = Figure(
    "p_value", "p-value", Style.AMOUNT, "Two-sided. Under 0.05, the AUCs differ significantly."
)


def auc_interval(ranking: Ranking) -> tuple[Metric, Metric]:
    reach = _Z * math.sqrt(ranking.auc_variance)
    low, high = np.clip([ranking.auc - reach, ranking.auc + reach], 0, 1)
    return _AUC_LOW.of(low, _TOO_FEW), _AUC_HIGH.of(high, _TOO_FEW)


def delong_test(first: Predictions, second: Predictions) -> tuple[Metric, ...]:
    actual = first.actual
    one, other = (rank(p.predicted, actual, p.higher_is_safer) for p in (first, second))
    difference, error = one.auc - other.auc, math.nan
    if one.both_classes:
        gaps = one.placements(first.predicted, actual.y)
        gaps -= other.placements(second.predicted, actual.y) + difference
        classes = (actual.take(rows).weights for rows in actual.rows_by_class)
        variances = (
            float(np.average(gaps[rows] ** 2, weights=weights))
            for rows, weights in zip(actual.rows_by_class, classes, strict=True)
        )
        error = math.sqrt(one.delong_variance(*variances))
    # Equal rankings leave only rounding, whose ratio would pass for a z.
    z = float(ratio(difference, round(error, 14)))
    why = _TOO_FEW if math.isnan(error) else "The difference is the same in every row."
    return (
        _DIFFERENCE.of(difference, "There is only one class."),
        _LOW.of(difference - _Z * error, why),
        _HIGH.of(difference + _Z * error, why),
        _SCORE.of(z, why),
        _P_VALUE.of(math.erfc(abs(z) / math.sqrt(2)), why),
    )
