import numpy as np
import pytest

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.lots import scrambled
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Split, draw_folds, read_shares, read_start
from scoredesk.core.target import Kind

OUTCOME = Outcome(Kind.BINARY, np.array([1.0] * 100 + [0.0] * 900 + [np.nan] * 7))


def test_the_scramble_is_splitmix64():
    # The generator's published first outputs from a state of 0.
    states = np.arange(1, 4, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert scrambled(states).tolist() == expected


def test_folds_share_out_each_class_of_the_usable_rows():
    folds = draw_folds(OUTCOME, 5, seed=1)
    assert sorted(np.concatenate(folds)) == list(range(1000))
    assert [(len(rows), OUTCOME.y[rows].sum()) for rows in folds] == [(200, 20)] * 5
    assert folds[0].tolist() != draw_folds(OUTCOME, 5, seed=2)[0].tolist()


def test_folds_share_out_each_tenth_of_an_amount():
    for rows in draw_folds(Outcome(Kind.CONTINUOUS, np.arange(1000.0)), 5, seed=1):
        assert np.bincount(rows // 100).tolist() == [20] * 10


def test_folds_keep_groups_whole_and_are_still_alike():
    random = np.random.default_rng(0)
    groups = random.integers(0, 400, 2000)
    y = (random.random(400) < 0.2)[groups].astype(float)
    folds = draw_folds(Outcome(Kind.BINARY, y, groups=groups), 5, seed=1)
    assert sorted(np.concatenate(folds)) == list(range(2000))
    assert sum(len(set(groups[rows])) for rows in folds) == len(set(groups))
    assert [len(rows) for rows in folds] == pytest.approx([400] * 5, rel=0.08)
    assert [y[rows].mean() for rows in folds] == pytest.approx([y.mean()] * 5, abs=0.03)


def test_there_are_no_more_folds_than_groups():
    outcome = Outcome(Kind.BINARY, np.arange(12.0) % 2, groups=np.arange(12) // 4)
    assert [len(rows) for rows in draw_folds(outcome, 12, seed=1)] == [4, 4, 4]


@pytest.mark.parametrize("text", ["80/20", "60/20/20", "100", "70/30/0"])
def test_shares_read_back(text):
    validation, test = read_shares(text)
    assert Split(validation=validation, test=test).shares == text


@pytest.mark.parametrize("text", ["80/30", "", "a/b", "120/-20", "25/25/25/25"])
def test_bad_shares(text):
    with pytest.raises(ScoreDeskError, match="add up to 100"):
        read_shares(text)


def test_start_dates():
    assert [read_start(text) for text in ("2011/7", "from 2011-07-02", " ")] == [
        "2011-07-01",
        "2011-07-02",
        None,
    ]
    with pytest.raises(ScoreDeskError, match="year-month-day"):
        read_start("01/02/2011")
