import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scoredesk.core.sorting import sorted_rows

CLOSE = st.integers(0, 40).map(lambda steps: 1 + steps * np.finfo(float).eps)


@given(st.lists(st.floats() | CLOSE | CLOSE.map(np.negative), max_size=40))
def test_rows_sort_as_numpy_sorts_them(values):
    x = np.array(values, dtype=float)
    order, ordered = sorted_rows(x)
    assert sorted(order) == list(range(len(x)))
    np.testing.assert_array_equal(x[order], np.sort(x))
    np.testing.assert_array_equal(ordered, np.sort(x[~np.isnan(x)]))
