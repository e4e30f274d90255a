"""The list's PSI and each period's are of the same bins, against the same sample."""

import numpy as np
import pandas as pd
import pytest

from scoredesk.binning.evidence.drift import drifts
from scoredesk.binning.evidence.periods import over_time
from scoredesk.core.samples import Sample
from tests.binning.test_copying import copied_onto
from tests.modelling import binned, by_hand, loans


def both_figures(project, dataset, name):
    (period,) = over_time(project, dataset, name)
    return [drifts(project, dataset, [name])[name].psi, period.psi]


@pytest.fixture
def next_month():
    frame = loans(seed=1).assign(age=lambda t: 18 + (t.age - 18) ** 2 // 61)
    frame.loc[:599, "home"] = "boat"
    frame["opened"] = pd.Timestamp("2024-05-01") + pd.to_timedelta(frame.index % 28, "D")
    return frame, *copied_onto(frame, binned(loans())[0])


def test_changed_bins_are_held_against_their_own_training_rows(next_month):
    frame, project, dataset = next_month
    assert min(both_figures(project, dataset, "age")) > 0.1
    project = by_hand(project, dataset, "age", cuts=(30.5,))
    training = frame.age.iloc[dataset.assignment(project).rows(Sample.TRAINING)]
    shown = frame.age.iloc[dataset.assignment(project).open_rows(project)]
    old, new = (np.bincount(ages > 30.5) / len(ages) for ages in (training, shown))
    psi = ((new - old) * np.log(new / old)).sum()
    assert both_figures(project, dataset, "age") == pytest.approx([psi, psi])


def test_a_new_level_is_drift_and_not_a_change_of_the_bins(next_month):
    _, project, dataset = next_month
    listed, in_period = both_figures(project, dataset, "home")
    assert listed == pytest.approx(in_period)
    assert listed > 0.1
