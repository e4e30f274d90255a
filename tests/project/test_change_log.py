from dataclasses import replace

import pytest

from scoredesk.core import bin_edits
from scoredesk.project import settings
from scoredesk.project.state import ColumnType
from scoredesk.project.undo import Step, UndoStack
from tests.modelling import binned, by_hand, loans


@pytest.fixture
def work():
    frame = loans()
    return binned(frame.assign(**{f"copy {at}": frame["age"] for at in range(7)}))


def changed(project, dataset, name, change, by_hand=True):
    binning = project.variables[name].binning
    edited = binning.edited(change(binning.bins), dataset.totals(project, name))
    return settings.set_binning(project, name, replace(edited, hand_edited=by_hand))


def cut_at(*cuts):
    return lambda bins: replace(bins, cuts=cuts, homes=())


def test_a_held_key_is_one_entry_and_undo_takes_it_back(work):
    project, dataset = work
    history = UndoStack(changed(project, dataset, "age", cut_at(30)))
    for cut in (31, 32, 33):
        moved = changed(history.project, dataset, "age", cut_at(cut))
        history.push(Step(moved, "nudge cut", "age"), same_gesture=cut > 31)
    (entry,) = history.project.changes
    assert (entry.variable, entry.action, entry.before, entry.after) == (
        "age",
        "nudge cut",
        "30",
        "33",
    )
    assert entry.strength[1] == history.project.variables["age"].binning.tally.strength
    merged = changed(history.project, dataset, "age", lambda bins: bin_edits.place(bins, [0], 1))
    history.push(Step(merged, "merge bins", "age"))
    assert history.project.changes[-1].after == "33; ≥ 33 + (missing)"
    history.undo()
    assert history.project.changes == (entry,)


def test_binning_many_is_one_entry_but_names_each_hand_edit_that_it_replaces(work):
    project, dataset = work
    history = UndoStack(project := changed(project, dataset, "age", cut_at(30)))
    for name in ("age", *(f"copy {at}" for at in range(7))):
        project = changed(project, dataset, name, cut_at(44.5), by_hand=False)
    history.push(Step(project, "bin all"))
    entries = [(entry.variable, entry.after) for entry in history.project.changes]
    assert entries == [("age", "44.5"), ("", "7 variables have new bins")]


def test_a_move_between_long_groups_names_the_levels_that_moved():
    frame = loans()
    frame["shop"] = [f"shop {at % 150}" for at in range(len(frame))]
    project, dataset = binned(frame)
    groups = tuple(tuple(f"shop {at}" for at in range(start, 150, 2)) for start in (0, 1))
    history = UndoStack(project := by_hand(project, dataset, "shop", groups=groups))
    levels = ["shop 140", "shop 142"]
    moved = changed(project, dataset, "shop", lambda bins: bin_edits.move_levels(bins, levels, 1))
    history.push(Step(moved, "regroup", "shop"))
    entry = history.project.changes[-1]
    assert entry.before == "'shop 140', 'shop 142' in bin 1"
    assert entry.after == "'shop 140', 'shop 142' in bin 2"


def test_a_change_of_type_logs_the_hand_made_bins_that_it_drops(work):
    project, dataset = work
    history = UndoStack(project := changed(project, dataset, "age", cut_at(30)))
    history.push(Step(settings.set_type(project, "age", ColumnType.CATEGORY), "change type"))
    assert [(entry.before, entry.after) for entry in history.project.changes] == [
        ("< 30; 30+", "no bins"),
        ("read as numbers", "read as categories"),
    ]
