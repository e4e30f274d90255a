"""Testing whether two models differ on the same rows by more than chance."""

import math
from statistics import NormalDist

import numpy as np

from scoredesk.sdk import Figure, Floats, Metric, Outcome, Style, ratio

Z_95 = NormalDist().inv_cdf(0.975)

_LOW = Figure("low", "95% low", help="The lower end of the difference's confidence interval.")
_HIGH = Figure("high", "95% high", help="The upper end of the difference's confidence interval.")
_SCORE = Figure("z", "z", help="The difference over its standard error.")
_P_VALUE = Figure(
    "p_value", "p-value", Style.AMOUNT, "Two-sided. Under 0.05, the two differ significantly."
)


def tested(difference: float, error: float, why_no_error: str) -> tuple[Metric, ...]:
    """A difference's interval, z and p-value, from its standard error."""
    # Equal predictions leave only rounding, whose ratio would pass for a z.
    z = float(ratio(difference, round(error, 14)))
    why = why_no_error if math.isnan(error) else "The difference is the same in every row."
    return (
        _LOW.of(difference - Z_95 * error, why),
        _HIGH.of(difference + Z_95 * error, why),
        _SCORE.of(z, why),
        _P_VALUE.of(math.erfc(abs(z) / math.sqrt(2)), why),
    )


def paired_means(gaps: Floats, actual: Outcome, title: str) -> tuple[Metric, ...]:
    """Whether the rows' `gaps` between two models have a mean of 0. A group counts as one."""
    mean, weights = float(np.average(gaps, weights=actual.weights)), actual.each_weight
    parts = (gaps - mean) / weights.sum()
    if actual.groups is None:
        squares, units = parts**2 @ actual.squared_weights * actual.design_effect, actual.size
    else:
        parts = np.bincount(np.unique(actual.groups, return_inverse=True)[1], parts * weights)
        squares, units = parts @ parts, len(parts)
    error = math.sqrt(ratio(squares * units, units - 1))
    about = f"The first one's {title} less the second's."
    difference = Figure("difference", f"{title} difference", Style.AMOUNT, about)
    return difference.of(mean), *tested(mean, error, "It needs more than one row or group.")
