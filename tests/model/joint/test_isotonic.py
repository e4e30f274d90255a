import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from scoredesk.core.limits import Trend
from scoredesk.model.joint.isotonic import in_shape


def least_error(effect, weights, first, last):
    """By SciPy, trying every turn."""

    def error(part, direction):
        found = isotonic_regression(effect[part], weights=weights[part], increasing=direction > 0)
        return weights[part] @ (found.x - effect[part]) ** 2

    if first == last:
        return error(slice(None), first)
    turns = range(1, len(effect))
    return min(error(slice(at), first) + error(slice(at, None), last) for at in turns)


@pytest.mark.parametrize("trend", [Trend.ASCENDING, Trend.DESCENDING, Trend.PEAK, Trend.VALLEY])
def test_no_effect_with_the_trend_is_nearer(trend):
    random = np.random.default_rng(0)
    for size in random.integers(2, 20, 100):
        effect, weights = random.normal(size=size).round(1), random.gamma(1, size=size)
        found = in_shape(effect, weights, trend)
        steps = np.sign(np.diff(found))
        assert trend.allows(steps[steps != 0].tolist())
        least = least_error(effect, weights, *trend.directions)
        assert weights @ (found - effect) ** 2 == pytest.approx(least)
