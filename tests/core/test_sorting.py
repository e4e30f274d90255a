from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scoredesk.core.outcome import Outcome
from scoredesk.core.sorting import running_totals, sorted_rows
from scoredesk.core.target import Kind

CLOSE = st.integers(0, 40).map(lambda steps: 1 + steps * np.finfo(float).eps)


@given(st.lists(st.floats() | CLOSE | CLOSE.map(np.negative), max_size=40))
def test_rows_sort_as_numpy_sorts_them(values):
    x = np.array(values, dtype=float)
    order, ordered = sorted_rows(x)
    assert sorted(order) == list(range(len(x)))
    np.testing.assert_array_equal(x[order], np.sort(x))
    np.testing.assert_array_equal(ordered, np.sort(x[~np.isnan(x)]))


@given(
    st.lists(
        st.tuples(
            st.sampled_from([np.nan, -np.inf, np.inf, -0.0, 0.0, 1.0, np.nextafter(1, 2), 2.5]),
            st.integers(0, 2),
            st.sampled_from([0.25, 1.0, 7.0]),
        ),
        min_size=1,
    ),
    st.sampled_from([Kind.BINARY, Kind.MULTICLASS]),
    st.booleans(),
)
def test_weighted_totals_are_those_of_the_rows_under_each_value(rows, kind, condensed):
    x, y, weights = map(np.array, zip(*rows, strict=True))
    several = kind is Kind.MULTICLASS
    y, counts = (y if several else y % 2).astype(float), np.arange(1.0, len(x) + 1)
    outcome = Outcome(kind, y, weights, tuple("abc") if several else ())
    if condensed:
        outcome = replace(outcome, counts=counts, squares=weights**2)
    values, sums, counted = running_totals(x, outcome)
    assert values.tolist() == np.unique(x[~np.isnan(x)]).tolist()
    under = np.array([*(x < value for value in values), ~np.isnan(x), np.ones(len(x))], float)
    lines = np.array([y >= 0, *(y == at for at in ((0, 1, 2) if several else (1, 0)))])
    np.testing.assert_array_equal(sums, lines * weights @ under.T)
    np.testing.assert_array_equal(counted, lines * (counts if condensed else 1) @ under.T)
