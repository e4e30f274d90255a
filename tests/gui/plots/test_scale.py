import numpy as np
import pytest

from scoredesk.core.cumulative_counts import count_values
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.gui.plots.scale import Spacing, make_scale

RANDOM = np.random.default_rng(0)
SHAPES = {
    "income": RANDOM.lognormal(10, 1.2, 5000).round(),
    "a heap of zeros": RANDOM.random(5000).round(4) * (RANDOM.random(5000) > 0.03),
    "mostly zeros": RANDOM.lognormal(7, 2, 5000).round() * (RANDOM.random(5000) > 0.7),
    "either sign": RANDOM.standard_cauchy(5000),
    "five values": RANDOM.choice([1, 2, 3, 10, 1000.0], 5000),
    "infinite ends": np.append(RANDOM.normal(size=4000), [-np.inf, np.inf] * 500),
}


def scale_of(x, spacing=Spacing.AUTO):
    return make_scale(
        count_values(Values(x), Outcome(Kind.BINARY, np.arange(len(x)) % 2.0)), spacing
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("spacing", Spacing)
def test_the_bars_hold_every_value_in_order(shape, spacing):
    scale = scale_of(SHAPES[shape], spacing)
    assert (np.diff(scale.stops) > 0).all()
    assert scale.positions[[0, -1]].tolist() == [0, len(np.unique(SHAPES[shape]))]
    assert len(scale.ticks(8)) >= 2


@pytest.mark.parametrize("shape", SHAPES)
def test_the_middle_of_the_values_gets_a_fair_part_of_the_chart(shape):
    x = SHAPES[shape]
    scale = scale_of(x)
    low, high = scale.places(np.quantile(x[np.isfinite(x) & (x != 0)], [0.1, 0.9]))
    assert high - low > 0.2 * scale.bars


def test_a_bin_of_zeros_has_a_width():
    scale = scale_of(SHAPES["a heap of zeros"])
    assert scale.place(scale.totals.cut_at(1)) >= 0.25
