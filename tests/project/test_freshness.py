"""A model is out of date when its own inputs change, and stands whatever is done to the rest."""

from dataclasses import fields, replace

import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.binning.variables import bin_pending
from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Split
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.by_sample import evaluate_project
from scoredesk.exports.formats import FORMATS
from scoredesk.io.project_file import load_project
from scoredesk.model.choices import with_choices
from scoredesk.model.fit import fit_model
from scoredesk.model.scoring import ScoreColumns, Scorer
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.exclusions import put_exclusion
from scoredesk.project.fitted_model import FitInputs
from scoredesk.project.freshness import changed_since_fit, current_model, out_of_date, refit_notice
from scoredesk.project.state import ColumnType, Role
from scoredesk.report.build import build_report
from scoredesk.report.content import Bullets, Notice
from scoredesk.sdk import Table
from tests.modelling import binned, by_hand, loans, save_project, saved


@pytest.fixture(scope="module")
def fit():
    frame = loans().assign(
        opened=pd.date_range("2020-01-01", periods=3000),
        copies=1.0,
        spare=[0, 1, 2] * 1000,
        shut_out=[0, 1] * 1500,
    )
    project, dataset = binned(frame, weight="copies")
    project = settings.set_roles(project, ["opened", "spare"], Role.IGNORED)
    project = settings.set_included(project, ["shut_out"], False)
    project = fit_model(bin_pending(project, dataset, installed()), dataset)
    assert sorted(project.model.names) == ["age", "debt", "home"]
    return project, dataset


FIT_INPUTS = {
    "fingerprint": ("the data", lambda p: replace(p, data=replace(p.data, fingerprint="other"))),
    "target": ("the target", lambda p: replace(p, target=replace(p.target, events=("0",)))),
    "exclusions": ("the exclusions", lambda p: put_exclusion(p, "age > 60")),
    "weight": ("the weights", lambda p: settings.set_role(p, "spare", Role.WEIGHT)),
    "date": ("the date column", lambda p: settings.set_role(p, "opened", Role.DATE)),
    "split": ("the samples", lambda p: settings.set_split(p, Split())),
    "selection": ("the selection", lambda p: with_choices(p, max_correlation=0.3)),
    "weight_kind": ("the kind of", lambda p: settings.set_weight_kind(p, WeightKind.COUNTS)),
    "group": ("the group column", lambda p: settings.set_role(p, "spare", Role.GROUP)),
}


def with_other_codes_under_an_exclusion(project, dataset):
    excluded = bin_pending(put_exclusion(project, "spare + 1 > 2"), dataset, installed())
    return settings.set_own_special(fit_model(excluded, dataset), "spare", (2.0,))


def with_rejects_since_the_fit(project, dataset):
    inferred = sd.Project.of(project, dataset.frame).infer_rejects(
        dataset.frame.head(300).drop(columns="bad")
    )
    return replace(inferred.project, model=project.model)


WITH_ROWS = {
    "row_meaning": ("what the exclusions", with_other_codes_under_an_exclusion),
    "inference": ("the reject inference", with_rejects_since_the_fit),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("field", [field.name for field in fields(FitInputs)])
def test_each_input_of_the_fit_puts_the_model_out_of_date(fit, field):
    cause, change = (FIT_INPUTS | WITH_ROWS)[field]
    changed = change(*fit) if field in WITH_ROWS else change(fit[0])
    assert out_of_date(changed).startswith(cause)
    assert refit_notice(changed) == ""
    with pytest.raises(ScoreDeskError, match=f"out of date, because {cause}"):
        current_model(changed)


EDITS = {
    "bins": lambda p, data, name: by_hand(p, data, name, cuts=(0.25,)),
    "bins awaited": lambda p, _, name: settings.outdate(p, [name]),
    "role": lambda p, _, name: settings.set_role(p, name, Role.IGNORED),
    "type": lambda p, _, name: settings.set_type(p, name, ColumnType.CATEGORY),
    "inclusion": lambda p, _, name: settings.set_included(p, [name], False),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_editing_one_of_its_variables_puts_the_model_out_of_date(fit, edit):
    assert "'debt'" in out_of_date(edit(*fit, "debt"))


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_editing_another_variable_leaves_scores_and_evaluation_as_they_were(fit, edit):
    project, dataset = fit
    edited = edit(project, dataset, "noise")
    assert (out_of_date(edited), changed_since_fit(project), refit_notice(project)) == ("", "", "")
    assert "'noise'" in changed_since_fit(edited)
    before, after = (Scorer(p, ScoreColumns()).columns(dataset.frame) for p in (project, edited))
    assert (before["score"] == after["score"]).all()
    assert evaluate_project(edited, dataset).table == evaluate_project(project, dataset).table
    assert Notice(refit_notice(edited)) in build_report(edited, dataset).sections[0].blocks


def test_the_report_gives_the_selection_as_it_was_made_and_marks_what_has_changed(fit):
    project, dataset = fit
    edited = settings.set_included(EDITS["bins"](project, dataset, "noise"), ["shut_out"], True)
    edited = settings.set_role(edited, "spare", Role.PREDICTOR)

    def selection(one):
        blocks = next(s for s in build_report(one, None).sections if s.title == "Selection").blocks
        return blocks, next(block for block in blocks if isinstance(block, Table)).rows

    (_, before), (blocks, after) = selection(project), selection(edited)
    assert [row[:-1] for row in after] == list(before)
    assert {row[0]: row[-1] for row in after if row[-1]} == {
        "noise": "its bins have changed",
        "shut_out": "the choice to include it has changed",
    }
    assert [block.items for block in blocks if isinstance(block, Bullets)] == [("spare",)]


@pytest.mark.parametrize("edit", ["bins", "role", "type"])
def test_a_saved_project_scores_and_exports_after_another_variable_is_edited(tmp_path, edit):
    path = saved(tmp_path, loans(900))
    score = ["score", str(path), str(tmp_path / "data.csv"), "-o"]
    assert main([*score, str(tmp_path / "before.csv")]) == 0
    save_project(EDITS[edit](load_project(path), Dataset(loans(900)), "noise"), path)
    assert "'noise'" in refit_notice(load_project(path))
    assert main([*score, str(tmp_path / "after.csv")]) == 0
    assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "before.csv").read_bytes()
    assert main(["evaluate", str(path)]) == 0
    for one in FORMATS.values():
        assert main(["export", str(path), "-o", str(tmp_path / f"card{one.suffix}")]) == 0
    assert "a refit might select other variables" in (tmp_path / "card.html").read_text("utf-8")
