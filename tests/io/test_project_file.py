import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.project_file import ChangedOnDisk, ProjectFile, load_project
from scoredesk.io.sources import fingerprint, project_frame
from scoredesk.jobs import bin as binning
from scoredesk.jobs import fit
from tests.modelling import save_project


@pytest.fixture
def saved(tmp_path, sample_path):
    (tmp_path / "work" / "data").mkdir(parents=True)
    data = shutil.copy(sample_path, tmp_path / "work" / "data" / "loans.csv")
    path = tmp_path / "work" / "loans.scoredesk"
    assert main(["bin", str(data), "--target", "creditability", "-o", str(path)]) == 0
    return path


def test_saving_again_changes_nothing_and_a_setting_changes_one_line(saved):
    before, project = saved.read_text(), load_project(saved)
    save_project(project, saved)
    assert saved.read_text() == before
    save_project(replace(project, special=(-9.0, "违约")), saved)
    pairs = zip(before.splitlines(), saved.read_text(encoding="utf-8").splitlines(), strict=True)
    assert [new for old, new in pairs if old != new] == ['  "special": [-9.0, "违约"],']


def test_the_folder_can_move(saved, tmp_path):
    assert json.loads(saved.read_text())["data"]["path"] == "data/loans.csv"
    moved = saved.parent.rename(tmp_path / "elsewhere")
    assert len(project_frame(load_project(moved / saved.name))) == 1000


def test_changed_values_are_noticed_but_other_line_ends_are_not(saved):
    data = saved.parent / "data" / "loans.csv"
    lines = data.read_text().splitlines()
    data.write_text("\r\n".join(lines), newline="")
    assert len(project_frame(load_project(saved))) == 1000
    data.write_text("\n".join(lines).replace(",1169,", ",1170,"))
    with pytest.raises(ScoreDeskError, match="has changed"):
        project_frame(load_project(saved))


def test_a_failed_write_leaves_the_old_file_whole(saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(ScoreDeskError, match="No space left"):
        save_project(replace(load_project(saved), special=(1.0,)), saved)
    assert saved.read_bytes() == before
    assert sorted(path.name for path in saved.parent.iterdir()) == ["data", "loans.scoredesk"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "damaged"),
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace('"version": 2', '"version": 99'), "newer ScoreDesk"),
        (
            lambda text: re.sub(r'("cuts": \[)(\d)', r"\g<1>1e9, \2", text),
            "rise from left to right",
        ),
        (lambda text: text.replace('"test": 0.2', '"test": NaN'), "NaN"),
        (lambda text: text.replace('"test": 0.2', '"test": 1e999'), "1e999"),
        (lambda text: text.replace('"binning"', '"binnimg"', 1), "'binnimg'"),
        (lambda text: re.sub(r'("sums": \[\s+\[)', r"\g<1>9", text), "do not add up"),
    ],
)
def test_a_damaged_project_is_refused_by_name(saved, damage, cause):
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(ScoreDeskError, match=f"loans.scoredesk.*{cause}"):
        load_project(saved)


def test_a_change_on_disk_is_not_overwritten(saved):
    ours, theirs = ProjectFile(saved), ProjectFile(saved)
    project = ours.load()
    for special in ((1.0,), (2.0,)):
        theirs.save(replace(theirs.load(), special=special))
    with pytest.raises(ChangedOnDisk, match=r"loans\.scoredesk has been changed"):
        ours.save(project)
    assert load_project(saved).special == (2.0,)
    assert sorted(path.name for path in saved.parent.iterdir()) == ["data", "loans.scoredesk"]
    saved.unlink()
    ours.save(project)
    assert load_project(saved) == project


def test_the_bin_command_keeps_a_project_saved_while_it_ran(saved, monkeypatch, capsys):
    theirs, bin_variables = replace(load_project(saved), special=(1.0,)), binning.bin_variables

    def bin_while_they_save(*given, **named):
        save_project(theirs, saved)
        return bin_variables(*given, **named)

    monkeypatch.setattr(binning, "bin_variables", bin_while_they_save)
    assert main(["bin", theirs.data.path, "--target", "CREDITABILITY", "-o", str(saved)]) == 2
    assert "changed by another window" in capsys.readouterr().err
    assert load_project(saved) == theirs


def test_fitting_keeps_a_project_saved_meanwhile(saved, monkeypatch, capsys):
    ours, fit_model = sd.open_project(saved).fit(), fit.fit_model
    theirs = replace(load_project(saved), special=(1.0,))
    monkeypatch.setattr(
        fit, "fit_model", lambda *given: save_project(theirs, saved) or fit_model(*given)
    )
    assert main(["fit", str(saved)]) == 2
    assert "changed by another window" in capsys.readouterr().err
    with pytest.raises(ChangedOnDisk):
        ours.save()
    assert load_project(saved) == theirs


def test_drafts_that_a_kill_left_are_cleared_once_old(saved):
    old, new = (saved.with_name(f".loans.draft-0000000{n}.scoredesk") for n in (1, 2))
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    save_project(load_project(saved), saved)
    assert (old.exists(), new.exists()) == (False, True)


def test_data_saved_again_in_another_way_is_the_same_data(saved):
    project = load_project(saved)
    frame = project_frame(project)
    frame.to_csv(project.data.path, sep=";", encoding="utf-16", index=False)
    pd.testing.assert_frame_equal(project_frame(project), frame)
    Path(project.data.path).unlink()
    with pytest.raises(ScoreDeskError, match=r"no longer at .*loans\.csv"):
        project_frame(project)


@pytest.mark.parametrize(
    "other",
    [
        {"a": [1, 2], "b": ["x", "yz"]},
        {"a": [2, 1], "b": ["xy", "z"]},
        {"A": [1, 2], "b": ["xy", "z"]},
        {"a": [1, None], "b": ["xy", "z"]},
        {"a": [1, 2], "b": ["xyz", None]},
    ],
)
def test_the_fingerprint_follows_values_and_not_their_types(other):
    frame = pd.DataFrame({"a": [1, 2], "b": ["xy", "z"]})
    assert fingerprint(frame) == fingerprint(frame.astype({"a": "float32", "b": "category"}))
    assert fingerprint(frame) != fingerprint(pd.DataFrame(other))
