"""Which rows and samples may be looked at."""

from dataclasses import replace

import numpy as np

from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset, open_rows_key
from tests.data.test_sample_assignment import THREE_WAYS, book, start


def test_only_the_test_sample_is_sealed_and_only_until_it_is_opened():
    frame = book(110).assign(bad=[0, 1] * 50 + [np.nan] * 10)
    project = start(frame, split=THREE_WAYS)
    opened = replace(project, test_opened="2024-01-01T00:00:00+00:00")
    assignment = Dataset(frame).assignment(project)
    test = set(assignment.rows(Sample.TEST))

    assert assignment.open_samples(project) == [Sample.TRAINING, Sample.VALIDATION]
    assert set(assignment.open_rows(project)) == set(range(100)) - test
    assert set(np.flatnonzero(assignment.sealed(project))) == test
    assert assignment.sealed_count(project) == 20

    assert assignment.open_samples(opened) == [Sample.TRAINING, Sample.VALIDATION, Sample.TEST]
    assert set(assignment.open_rows(opened)) == set(range(100))
    assert assignment.sealed_count(opened) == 0
    assert open_rows_key(opened) != open_rows_key(project)


def test_a_counted_row_is_sealed_if_any_loan_that_it_counts_is():
    frame = book(100).assign(n=[1, 3] * 50)
    project, dataset = start(frame, counts="n"), Dataset(frame)
    sealed = frame.index.repeat(frame.n)[dataset.assignment(project).rows(Sample.TEST)]
    assert set(frame.index[dataset.sealed_in_frame(project)]) == set(sealed)
