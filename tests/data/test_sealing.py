"""After a recount, no row that was learnt from is sealed, or the project says that some may be."""

import numpy as np
import pandas as pd
import pytest

from scoredesk.core.samples import Sample, Split, SplitBy
from scoredesk.io.project_file import project_text
from tests.data.test_sample_assignment import (
    SET_UPS,
    book,
    recount,
    samples,
    start,
    worked_on,
)


def with_id(frame, ids):
    return frame.assign(app_id=list(ids))[["app_id", *frame.columns]]


def corrected(frame, names, rows):
    chosen = frame.index.isin(rows)
    return frame.assign(
        **{name: frame[name].mask(chosen, frame[name].fillna(0) + 1) for name in names}
    )


def after_recount(frame, changed, **set_up):
    """The rows that changed sample, the learnt rows that became sealed, and the broken seal."""
    project = worked_on(start(frame, **set_up))
    recounted = recount(project, changed)
    before, after = samples(project, frame).align(samples(recounted, changed), join="inner")
    leaked = (before <= Sample.VALIDATION) & (after == Sample.TEST)
    return (before != after).sum(), leaked.sum(), recounted.broken_seal


REORDERED = {
    "sorted": lambda frame: frame.sort_values("age"),
    "first deleted": lambda frame: frame.iloc[1:],
    "one near the end deleted": lambda frame: frame.drop(index=frame.index[-40]),
}


@pytest.mark.parametrize("change", REORDERED)
@pytest.mark.parametrize("form", ["A{:05d}", "2024-{}", "{:06d}"])
@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_a_counter_in_text_that_is_made_anew_moves_no_row(change, form, dtype):
    def numbered(frame):
        return with_id(frame, map(form.format, range(len(frame)))).astype({"app_id": dtype})

    assert after_recount(numbered(book()), numbered(REORDERED[change](book()))) == (0, 0, None)


@pytest.mark.parametrize("change", REORDERED)
def test_ids_of_any_form_that_go_to_other_rows_break_the_seal(change):
    def numbered(frame):
        return with_id(frame, (f"{at * 7919:x}" for at in range(len(frame))))

    _, leaked, broken = after_recount(numbered(book()), numbered(REORDERED[change](book())))
    assert leaked > 0
    assert broken


def test_beside_an_id_columns_may_go_or_be_refreshed_while_rows_come_and_go():
    frame = with_id(book(), range(0, 7000, 7))
    fresh = with_id(book(seed=1), range(700, 7700, 7)).set_axis(frame.index + 100)
    assert after_recount(frame, fresh) == (0, 0, None)
    project = worked_on(start(frame, ignored="noise"))
    assert recount(project, frame.drop(columns="noise")).broken_seal is None


@pytest.mark.parametrize("set_up", SET_UPS)
def test_outcomes_that_mature_move_no_row(set_up):
    frame, other = book(2000), book(2000, 1).set_axis(range(2000))
    target = SET_UPS[set_up].get("target", "bad")
    matured = frame.assign(**{target: frame[target].where(frame.index % 2 == 0, other[target])})
    assert after_recount(frame, matured, **SET_UPS[set_up]) == (0, 0, None)


def test_outcomes_that_become_known_leave_the_seal_whole():
    young = book().assign(bad=lambda frame: frame.bad.where(frame.index < 800))
    assert after_recount(young, book()) == (200, 0, None)


@pytest.mark.parametrize("seed", range(12))
def test_corrections_in_two_columns_are_noticed_though_rows_also_come_and_go(seed):
    random, frame = np.random.default_rng(seed), book(2000, seed)
    names = random.choice(["age", "debt", "income", "noise", "loss"], 2, replace=False)
    rows = random.choice(frame.index, random.choice([60, 200, 500]), replace=False)
    changed = pd.concat([corrected(frame, names, rows).iloc[100:], book(300, 50)])
    _, leaked, broken = after_recount(frame, changed)
    assert leaked > 0
    assert broken


def test_later_columns_that_are_brought_up_to_date_are_noticed_though_rows_are_added():
    def wide(frame):
        paid = {f"paid {month}": frame.age % (month + 2) for month in range(4)}
        return frame[["age", "debt", "income", "home", "bad"]].assign(**paid)

    frame = wide(book())
    updated = corrected(frame, frame.columns[-4:], frame.index[:100])
    _, leaked, broken = after_recount(frame, pd.concat([updated, wide(book(200, 1))]))
    assert leaked > 0
    assert broken


def test_one_corrected_row_is_noticed_whenever_it_gets_into_the_test_sample():
    frame = book(5000)
    project = worked_on(start(frame))
    first, outcomes = samples(project, frame), set()
    for row in first.index[first == Sample.TRAINING][:25]:
        changed = corrected(frame, ["age", "debt", "income", "noise", "loss"], [row])
        recounted = recount(project, changed)
        sealed = samples(recounted, changed)[row] == Sample.TEST
        assert bool(recounted.broken_seal) == sealed
        outcomes.add(sealed)
    assert outcomes == {True, False}


def test_a_corrected_date_or_group_that_seals_learnt_rows_is_noticed():
    frame = book()
    by_date = Split(SplitBy.DATE, column="opened", test_from="2022-01-01")
    some = frame.index % 10 == 0
    later = frame.assign(opened=frame.opened.mask(some, pd.Timestamp("2022-06-01")))
    renamed = frame.assign(customer=frame.customer.mask(some, frame.customer + "x"))
    for changed, set_up in [(later, {"split": by_date}), (renamed, {"group": "customer"})]:
        _, leaked, broken = after_recount(frame, changed, **set_up)
        assert leaked > 0
        assert broken


def test_a_few_repeated_rows_are_noticed():
    frame = book(5000)
    assert after_recount(frame, pd.concat([frame, frame[:75].set_axis(range(-75, 0))]))[2]


@pytest.mark.parametrize("levels", [(2, 3, 4), (60, 3, 7, 10, 2), (60, 40, 5, 5, 3, 3, 2, 2)])
def test_new_rows_that_look_like_old_ones_by_chance_leave_the_seal_whole(levels):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, (*levels, 2), (5000, len(levels) + 1))).add_prefix("x")
    frame.columns = ["age", *frame.columns[1:-1], "bad"]
    assert after_recount(frame[:4000], frame) == (0, 0, None)
    assert after_recount(frame[:4000], frame[500:])[2] is None


def test_the_record_stays_small_for_a_large_table(tmp_path):
    assert len(project_text(start(book(100_000), "loss"), tmp_path)) < 80_000
