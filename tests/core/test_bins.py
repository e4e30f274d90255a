"""Assigning numbers to intervals, by both of the ways in which it is done."""

import numpy as np
import pytest

from scoredesk.core.bins import Bins
from scoredesk.core.values import Values


@pytest.mark.parametrize("count", [1, 24, 25, 300])
def test_a_value_on_a_cut_is_in_the_bin_above_it(count):
    cuts = np.arange(count) / 10 - 1
    beside = np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf)
    numbers = np.concatenate([cuts, *beside, [-np.inf, np.inf]])
    bins = Bins(tuple(cuts.tolist()))
    expected = [sum(cut <= number for cut in bins.cuts) for number in numbers]
    assert bins.assign(Values(np.append(numbers, np.nan))).tolist() == [*expected, bins.missing_bin]
