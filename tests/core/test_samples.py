import numpy as np
import pytest

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample, Split, draw_samples, read_shares, read_start
from scoredesk.core.target import Kind

OUTCOME = Outcome(Kind.BINARY, np.array([1.0] * 100 + [0.0] * 900 + [np.nan] * 7))


def test_the_default_is_a_seeded_stratified_80_20():
    samples = draw_samples(Split(), OUTCOME)
    assert np.bincount(samples).tolist() == [800, 0, 200, 7]
    assert OUTCOME.y[samples == Sample.TEST].sum() == 20
    assert (samples == draw_samples(Split(), OUTCOME)).all()
    assert (samples != draw_samples(Split(seed=2), OUTCOME)).any()


def test_adding_a_validation_sample_unseals_no_row():
    three = draw_samples(Split(validation=0.2), OUTCOME)
    assert np.bincount(three).tolist() == [600, 200, 200, 7]
    assert ((three == Sample.TEST) == (draw_samples(Split(), OUTCOME) == Sample.TEST)).all()


def test_a_class_of_one_row_trains():
    outcome = Outcome(Kind.MULTICLASS, np.array([0.0] * 10 + [1.0]), classes=("a", "b"))
    assert draw_samples(Split(test=0.6), outcome)[-1] == Sample.TRAINING


def test_a_continuous_target_is_stratified_by_tenths():
    y = np.arange(1000.0)
    held = y[draw_samples(Split(), Outcome(Kind.CONTINUOUS, y)) == Sample.TEST]
    assert np.bincount(held.astype(int) // 100).tolist() == [20] * 10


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
