import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


COUNTS = {
    "delinquencies": np.repeat(np.arange(12.0), [9400, 380, 140, 40, 15, 9, 6, 4, 2, 2, 1, 1]),
    "public records": np.repeat(np.arange(4.0), [9400, 520, 70, 10]),
    "with a long tail": np.append(np.zeros(9400), RANDOM.geometric(0.05, 600)),
}


def scale_of(x, spacing=Spacing.AUTO, cuts=()):
    outcome = Outcome(Kind.BINARY, np.arange(len(x)) % 2.0)
    return make_scale(count_values(Values(x), outcome), spacing, cuts)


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


@pytest.mark.parametrize("shape", COUNTS)
def test_a_heap_of_zeros_is_the_widest_part_and_a_rare_tail_is_not(shape):
    x = COUNTS[shape]
    scale = scale_of(x)
    zeros, tail = (
        scale.place(1),
        scale.bars - scale.place(np.quantile(x, 0.992, method="lower") + 1),
    )
    assert 0.4 <= zeros / scale.bars <= 0.7
    assert 0.03 <= tail / scale.bars <= 0.25


def test_by_rank_a_cut_lies_at_its_share_of_the_rows():
    x = SHAPES["either sign"]
    scale, cuts = scale_of(x, Spacing.RANK), np.array([-3, -0.5, 0.1, 12])
    shares = [(x < cut).mean() for cut in cuts]
    assert scale.places(cuts) / scale.bars == pytest.approx(shares, abs=0.002)


@pytest.mark.parametrize("x", [SHAPES["income"], COUNTS["delinquencies"]])
def test_by_bin_every_bin_is_as_wide(x):
    cuts = np.unique(x)[[1, 2, 6]]
    scale = scale_of(x, Spacing.BIN, cuts)
    assert scale.places(cuts) / scale.bars == pytest.approx([0.25, 0.5, 0.75])


VALUES = st.one_of(
    st.integers(-3, 90).map(float),
    st.floats(allow_nan=False),
    st.floats(1, 1 + 1e-14),
)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    st.dictionaries(VALUES, st.sampled_from([1, 2, 40, 3000]), min_size=1, max_size=70),
    st.sampled_from(Spacing),
    st.floats(0, 1),
)
def test_any_values_get_bars_in_order_and_cuts_that_leave_rows_on_both_sides(rows, spacing, along):
    x = np.repeat([*rows, next(iter(rows))], [*rows.values(), 1])
    scale = scale_of(x, spacing, [np.unique(x)[len(rows) // 2]])
    assert (np.diff(scale.stops) > 0).all()
    assert (np.diff(scale.positions) >= 0).all()
    assert scale.positions[[0, -1]].tolist() == [0, len(rows)]
    assert all(0 <= place <= scale.bars + 1e-9 for place, _ in scale.ticks(8))
    cut = scale.snap(along * scale.bars, 0.1, -np.inf, np.inf)
    assert cut is None if len(rows) == 1 else x.min() < cut <= x.max()
