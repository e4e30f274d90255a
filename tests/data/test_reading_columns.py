import numpy as np
import pandas as pd
import pytest

from scoredesk.data.dataset import Dataset
from scoredesk.runtime.parallel import map_columns


@pytest.mark.parametrize("rows", [100, 1_000_000])
def test_columns_come_back_in_order_with_progress_from_none_to_all(rows):
    seen = []
    assert map_columns(str.upper, "abc", rows, lambda *step: seen.append(step)) == ["A", "B", "C"]
    assert (seen[0], seen[-1]) == ((0, 3), (3, 3))


def test_a_short_table_can_be_cancelled_between_columns(monkeypatch):
    monkeypatch.setattr("scoredesk.runtime.parallel._SECONDS_BETWEEN_LOOKS", 0)
    finished = []

    def cancel(done, total):
        if done == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        map_columns(finished.append, "abcd", 100, cancel)
    assert finished == ["a", "b"]


def test_one_reader_of_a_category_cannot_spoil_it_for_the_next():
    dataset = Dataset(pd.DataFrame({"term": [60, 36, 60]}))
    dataset.values("term", numeric=False).numbers[:] = np.nan
    again = dataset.values("term", numeric=False)
    assert (again.levels, again.numbers.tolist()) == (("36", "60"), [1, 0, 1])
    assert dataset.values("term", numeric=True).numbers.tolist() == [60, 36, 60]
