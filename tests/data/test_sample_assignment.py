"""Each row's sample follows from the row, and the project says when it could not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoredesk.binning.variables import bin_pending
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Sample, Split, SplitBy, draw_folds
from scoredesk.core.target import Kind
from scoredesk.data.choose_target import choose_target
from scoredesk.data.dataset import Dataset
from scoredesk.data.sealing import with_draw
from scoredesk.data.set_up import new_project, on_changed_data
from scoredesk.io.project_file import load_project
from scoredesk.io.tables import load_table
from scoredesk.model.fit import fit_model
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.seal import Breach
from scoredesk.project.state import DataSource, Role
from tests.modelling import loans, save_project

DEFAULT = Split()
THREE_WAYS = Split(validation=0.2)


def book(rows=1000, seed=0):
    """Loans that all differ. The index names each one, and the project never sees it."""
    random = np.random.default_rng(seed + 100)
    frame = loans(rows, seed).assign(
        income=random.lognormal(8, 0.5, rows).round(2),
        opened=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 999, rows), "D"),
        insured=random.random(rows) < 0.5,
        loss=random.random(rows),
        customer=[f"C{number}" for number in random.integers(0, rows // 4, rows)],
    )
    return frame.set_axis(seed * 1_000_000 + np.arange(rows))


def start(frame, target="bad", split=DEFAULT, kind=None, events=(), counts=None, **roles):
    project = new_project(frame, DataSource(None, "", len(frame)))
    project = settings.set_target(project, choose_target(target, frame[target], kind, events))
    for role, name in roles.items():
        project = settings.set_role(project, name, Role(role))
    if counts:
        project = settings.set_role(project, counts, Role.WEIGHT)
        project = settings.set_weight_kind(project, WeightKind.COUNTS)
    return with_draw(settings.set_split(project, split), Dataset(frame))


def worked_on(project):
    return settings.set_reviewed(project, ["age"], True)


def samples(project, frame):
    return pd.Series(Dataset(frame).assignment(project).samples, frame.index)


def recount(project, frame):
    return on_changed_data(project, frame, DataSource(None, "other", len(frame)))


def test_the_default_is_a_seeded_stratified_80_20():
    frame = book(1007).assign(bad=[1] * 100 + [0] * 900 + [np.nan] * 7)
    drawn = samples(start(frame), frame)
    assert np.bincount(drawn).tolist() == [800, 0, 200, 7]
    assert frame.bad[drawn == Sample.TEST].sum() == 20
    assert (drawn != samples(start(frame, split=Split(seed=2)), frame)).any()


def test_a_class_of_one_row_trains_and_many_small_classes_add_up():
    frame = book(121).assign(grade=[f"G{at // 3}" for at in range(121)])
    drawn = samples(start(frame, "grade"), frame)
    assert (drawn == Sample.TEST).sum() == 24
    assert samples(start(frame, "grade", Split(test=0.9)), frame).iloc[-1] == Sample.TRAINING


def test_an_amount_is_stratified_by_tenths():
    frame = book().assign(loss=np.arange(1000) + 0.5)
    held = frame.loss[samples(start(frame, "loss"), frame) == Sample.TEST]
    assert np.bincount(held.astype(int) // 100).tolist() == [20] * 10


def test_saved_projects_will_always_find_these_rows():
    at = np.arange(30)
    frame = pd.DataFrame({"debt": at / 7, "home": ["own", "rent", None] * 10, "bad": at % 2})
    frame["opened"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(at, "D")
    assert np.flatnonzero(samples(start(frame), frame)).tolist() == [0, 1, 5, 12, 14, 19]


SET_UPS = {
    "stratified": {},
    "three ways": {"split": THREE_WAYS},
    "random": {"split": Split(SplitBy.RANDOM)},
    "amount": {"target": "loss"},
    "classes": {"target": "home"},
    "groups": {"group": "customer", "split": THREE_WAYS},
}


@pytest.mark.parametrize("set_up", SET_UPS)
def test_new_samples_and_folds_do_not_follow_the_order_of_the_rows(set_up):
    def drawn(frame):
        project = start(frame, **SET_UPS[set_up])
        assignment = Dataset(frame).assignment(project)
        training = frame.index[assignment.training_rows]
        folds = [set(training[rows]) for rows in draw_folds(assignment.training, 5, 2)]
        return project.draw, samples(project, frame).to_dict(), folds

    assert drawn(book()) == drawn(book().sort_values("age"))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("set_up", SET_UPS)
def test_rows_stay_in_their_samples_however_the_table_grows_and_shrinks(set_up, seed, tmp_path):
    random, frame = np.random.default_rng(seed), book(seed=seed)
    project = worked_on(start(frame, **SET_UPS[set_up]))
    first = samples(project, frame)
    for month in range(3):
        save_project(project, tmp_path / "p.scoredesk")
        kept = frame.sample(frac=random.uniform(0.75, 1), random_state=month)
        frame = pd.concat([book(random.integers(8, 300), 10 + month), kept])
        frame.insert(0, f"new {month}", random.random(len(frame)))
        project = recount(load_project(tmp_path / "p.scoredesk"), frame)
        old = frame.index.intersection(first.index)
        assert samples(project, frame)[old].equals(first[old])
        assert project.broken_seal is None


def test_new_rows_are_divided_in_the_same_shares():
    project, more = start(book(), split=THREE_WAYS), book(20_000, 1)
    shares = np.bincount(samples(recount(project, more), more)) / len(more)
    assert shares == pytest.approx([0.6, 0.2, 0.2], abs=0.04)


def test_a_row_counter_that_is_made_anew_moves_no_row():
    def numbered(frame):
        return frame.assign(row=np.arange(len(frame)))[["row", *frame.columns]]

    frame, by_age = numbered(book()), numbered(book().sort_values("age"))
    project = start(frame)
    assert samples(recount(project, by_age), by_age).sort_index().equals(samples(project, frame))


def test_every_format_gives_the_same_samples(tmp_path):
    frame = book(300).assign(debt=lambda table: table.debt / 3)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    frame.astype({"debt": "float32", "home": "category"}).to_parquet(
        tmp_path / "a.parquet", index=False
    )
    expected = samples(start(frame), frame).tolist()
    for path in tmp_path.glob("a.*"):
        read = load_table(path).frame
        assert samples(start(read), read).tolist() == expected, path.name


def test_a_word_among_the_numbers_of_a_new_row_moves_no_other():
    frame = book()
    project = start(frame)
    longer = pd.concat([frame.astype({"age": "str"}), book(8, 1).assign(age="No hit")])
    assert samples(recount(project, longer), longer)[frame.index].equals(samples(project, frame))


def test_another_event_a_validation_sample_or_another_target_unseals_no_row():
    frame = book()
    project = worked_on(start(frame, "home", events=["rent"]))
    frame = frame.iloc[100:]
    project, dataset = recount(project, frame), Dataset(frame)
    sealed = samples(project, frame) == Sample.TEST
    for change in (
        lambda p: settings.set_target(p, replace(p.target, events=("own",))),
        lambda p: settings.set_split(p, THREE_WAYS),
        lambda p: settings.set_target(p, choose_target("loss", frame.loss, Kind.CONTINUOUS)),
        lambda p: settings.set_role(p, "income", Role.WEIGHT),
    ):
        project = with_draw(change(project), dataset)
        assert (samples(project, frame) == Sample.TEST).equals(sealed)
    assert project.broken_seal is None
    assert (samples(project, frame) == Sample.VALIDATION).sum() == 180


def test_six_counted_rows_give_the_card_of_the_loans_that_they_count():
    counted = pd.DataFrame(
        {"grade": list("AABBCC"), "bad": [0, 1] * 3, "n": [11700, 300, 9200, 800, 6400, 1600]}
    )
    spelt_out = counted.loc[counted.index.repeat(counted.n), ["grade", "bad"]].sample(frac=1)

    def card(frame, **set_up):
        dataset = Dataset(frame)
        project = fit_model(bin_pending(start(frame, **set_up), dataset, installed()), dataset)
        (term,) = project.model.terms
        return dataset.assignment(project).sizes, term.bins, term.encoding, term.estimate.value

    sizes, bins, encoding, estimate = card(counted, counts="n")
    assert (sizes[Sample.TRAINING], sizes[Sample.TEST]) == (24_000, 6000)
    assert card(spelt_out) == (sizes, bins, pytest.approx(encoding), pytest.approx(estimate))


def test_identical_rows_draw_their_lots_independently_of_the_other_class():
    # Were a good and a bad of one branch drawn together, pure noise would seem to predict.
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"branch": np.arange(8000) % 2000, "bad": random.integers(0, 2, 8000)})
    drawn = samples(start(frame, split=Split(test=0.5)), frame)
    rates = frame.groupby([drawn, frame.branch]).bad.mean().unstack(0)
    assert abs(rates.corr().iloc[0, 1]) < 0.08


def test_groups_stay_whole_and_the_samples_are_still_alike():
    frame = book(2000)
    frame.loc[:99, "customer"] = None
    drawn = samples(start(frame, group="customer"), frame)
    assert drawn.groupby(frame.customer).nunique().max() == 1
    assert drawn[:100].nunique() == 2
    assert (drawn == Sample.TEST).mean() == pytest.approx(0.2, abs=0.005)
    assert frame.bad[drawn == Sample.TEST].mean() == pytest.approx(frame.bad.mean(), abs=0.005)


def test_groups_that_straddle_a_date_are_counted():
    frame = book()
    split = Split(SplitBy.DATE, column="opened", test_from="2022-01-01")
    assignment = Dataset(frame).assignment(start(frame, split=split, group="customer"))
    sides = (frame.opened >= "2022-01-01").groupby(frame.customer).nunique()
    assert assignment.straddling_groups == (sides == 2).sum() > 0


DAMAGE = {
    "another unit": lambda frame: frame.assign(income=frame.income / 1000),
    "two columns": lambda frame: frame.assign(age=frame.age + 1, debt=frame.debt + 1),
    "a tenth edited": lambda frame: frame.assign(age=frame.age + (frame.index % 10 == 0)),
    "appended to itself": lambda frame: pd.concat([frame, frame]),
    "a lost column": lambda frame: frame.drop(columns="noise"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_rows_that_cannot_be_matched_break_the_seal_if_work_rests_on_it(damage):
    project = settings.set_role(start(book()), "noise", Role.IGNORED)
    changed = DAMAGE[damage](book())
    assert recount(worked_on(project), changed).broken_seal.cause is Breach.UNMATCHED
    assert recount(project, changed).broken_seal is None


def test_an_id_lets_every_other_column_be_edited_while_it_stays_an_id():
    frame = book()
    frame.insert(0, "LoanID", [f"L-{at * 7}" for at in frame.index])
    project = worked_on(start(frame))
    edited = DAMAGE["two columns"](frame).sort_values("age").assign(more=1)
    assert recount(project, edited).broken_seal is None
    for either in (recount(project, edited), start(edited)):
        assert samples(either, edited).sort_index().equals(samples(project, frame))
    assert recount(project, pd.concat([edited, frame])).broken_seal


def test_edits_do_not_matter_where_a_group_or_a_date_decides():
    frame, by_date = book(), Split(SplitBy.DATE, column="opened", test_from="2022-01-01")
    for project in (start(frame, group="customer"), start(frame, split=by_date)):
        edited = DAMAGE["another unit"](frame)
        recounted = recount(worked_on(project), edited)
        assert recounted.broken_seal is None
        assert samples(recounted, edited).equals(samples(project, frame))
    later = frame.assign(opened=frame.opened + pd.Timedelta(days=200))
    assert recount(worked_on(project), later).broken_seal


def test_numbered_rows_keep_their_samples_only_while_they_keep_their_places():
    frame = book()
    project = worked_on(start(frame, split=Split(by_row_number=True)))
    wider = frame.assign(more=frame.age * 2)
    assert recount(project, wider).broken_seal is None
    assert samples(recount(project, wider), wider).equals(samples(project, frame))
    for saved in (project, replace(project, draw=None)):
        recounted = recount(saved, frame.iloc[1:])
        assert recounted.broken_seal.cause is Breach.UNMATCHED
        assert not recounted.split.by_row_number


@pytest.mark.parametrize(
    ("change", "breaks"),
    [
        (lambda p: settings.set_split(p, Split(seed=2)), True),
        (lambda p: settings.set_split(p, Split(test=0.21)), True),
        (lambda p: settings.set_role(p, "customer", Role.GROUP), True),
        (lambda p: settings.set_split(p, Split(test=0.1)), False),
        (lambda p: settings.set_split(p, Split(test=0.0)), False),
    ],
)
def test_a_redraw_breaks_the_seal_if_it_seals_rows_that_were_worked_on(change, breaks):
    project, dataset = start(book()), Dataset(book())
    assert with_draw(change(project), dataset).broken_seal is None
    assert bool(with_draw(change(worked_on(project)), dataset).broken_seal) is breaks
