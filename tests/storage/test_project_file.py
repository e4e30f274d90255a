import json
import re
import shutil
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from scoredesk.storage.project_file import load_project, save_project
from scoredesk.storage.sources import project_frame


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
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer ScoreDesk"),
        (
            lambda text: re.sub(r'("cuts": \[)(\d)', r"\g<1>1e9, \2", text),
            "rise from left to right",
        ),
        (lambda text: text.replace('"test": 0.2', '"test": NaN'), "NaN"),
    ],
)
def test_a_damaged_project_is_refused_by_name(saved, damage, cause):
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(ScoreDeskError, match=f"loans.scoredesk.*{cause}"):
        load_project(saved)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.randoms(), st.sampled_from([None, -1, 1e308, "x", "\0", [], [[]], {}, True]))
def test_any_value_anywhere_opens_or_is_refused(saved, random, junk):
    tree = node = json.loads(saved.read_text())
    while True:
        key = random.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not isinstance(node[key], dict | list) or not node[key] or random.random() < 0.1:
            break
        node = node[key]
    node[key] = junk
    damaged = saved.with_name("damaged.scoredesk")
    damaged.write_text(json.dumps(tree))
    try:
        project = load_project(damaged)
    except ScoreDeskError:
        return
    for variable in project.variables.values():
        assert not variable.binning or len(variable.binning.bins.labels) == len(
            variable.binning.tally.count
        )
