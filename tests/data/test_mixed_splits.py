"""One sample by date or by a column, and the other drawn at random from the rows that are left."""

from dataclasses import replace

import pytest

import scoredesk as sd
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample, Split, SplitBy
from scoredesk.data.dataset import Dataset
from scoredesk.data.sealing import with_draw
from scoredesk.project import settings
from tests.data.test_sample_assignment import book, recount, samples, start, worked_on

DAY = "2022-01-01"
LATER_TEST = Split(SplitBy.DATE, column="opened", test_from=DAY, random_validation=0.25)
LATER_VALIDATION = Split(SplitBy.DATE, column="opened", validation_from=DAY, random_test=0.25)
BOTH_WAYS = pytest.mark.parametrize(
    ("split", "later", "drawn"),
    [
        (LATER_TEST, Sample.TEST, Sample.VALIDATION),
        (LATER_VALIDATION, Sample.VALIDATION, Sample.TEST),
    ],
)


def resplit(project, frame, split):
    return with_draw(settings.set_split(project, split), Dataset(frame))


@BOTH_WAYS
def test_the_random_sample_is_an_exact_stratified_share_of_the_earlier_rows(split, later, drawn):
    frame = book()
    found, early = samples(start(frame, split=split), frame), frame.opened < DAY
    assert ((found == later) == ~early).all()
    assert (found == drawn).sum() == round(early.sum() / 4)
    assert frame.bad[found == drawn].sum() == pytest.approx(frame.bad[early].sum() / 4, abs=1)
    assert (samples(resplit(start(frame), frame, split), frame) == found).all()


@BOTH_WAYS
def test_the_draw_keeps_groups_together(split, later, drawn):
    frame = book()
    found = samples(start(frame, split=split, group="customer"), frame)
    early = frame.opened < DAY
    assert found[early].groupby(frame.customer).nunique().max() == 1
    assert (found[early] == drawn).mean() == pytest.approx(0.25, abs=0.02)
    assert (found[~early] == later).all()


@BOTH_WAYS
def test_counts_are_divided_as_rows(split, later, drawn):
    frame = book(300).assign(n=4)
    sizes = Dataset(frame).assignment(start(frame, split=split, counts="n")).sizes
    early = (frame.opened < DAY).sum()
    assert (sizes[drawn], sizes[later]) == (early, 4 * (300 - early))


@BOTH_WAYS
def test_rows_keep_their_samples_in_a_recount(split, later, drawn):
    frame = book()
    project = worked_on(start(frame, split=split))
    changed = frame.sort_values("income").iloc[50:]
    recounted = recount(project, changed)
    assert (samples(recounted, changed) == samples(project, frame)[changed.index]).all()
    assert recounted.broken_seal is None


def test_the_seal_holds_unless_learnt_rows_get_into_the_test_sample():
    frame = book()
    dated = worked_on(start(frame, split=replace(LATER_TEST, random_validation=0)))
    assert resplit(dated, frame, LATER_TEST).broken_seal is None
    plain = worked_on(start(frame, split=Split(test=0.25)))
    mixed = resplit(plain, frame, LATER_VALIDATION)
    assert mixed.broken_seal is None
    assert resplit(mixed, frame, replace(LATER_VALIDATION, seed=2)).broken_seal
    assert resplit(
        mixed, frame, replace(LATER_VALIDATION, validation_from="2022-06-01")
    ).broken_seal


def test_the_keywords_give_the_second_share_to_the_sample_without_a_date():
    frame = book()[["age", "opened", "bad"]]
    project = sd.new_project(frame, "bad", split="75/25", test_from=DAY)
    assert project.project.split == LATER_TEST
    assert project.set_split("75/25", validation_from=DAY).project.split == LATER_VALIDATION
    assert project.set_split(seed=3).project.split == replace(LATER_TEST, seed=3)
    with pytest.raises(ScoreDeskError, match="'opened' decides the test sample"):
        project.set_split("60/20/20", test_from=DAY)
    with pytest.raises(ScoreDeskError, match="No training row"):
        project.set_split("75/25", test_from="2001")
