"""Editing a saved project's formulas and exclusions on the command line."""

import json
import shlex

import pytest

import scoredesk as sd
from scoredesk.cli import main


@pytest.fixture
def saved(sample_path, tmp_path):
    sd.new_project(sample_path, "creditability").fit().save(tmp_path / "p.scoredesk")
    return tmp_path / "p.scoredesk"


@pytest.fixture
def run(saved, capsys):
    def run(command, flags):
        return main([command, str(saved), *shlex.split(flags)]), *capsys.readouterr()

    return run


def test_formulas_are_added_crossed_edited_renamed_and_removed(saved, run):
    run("derive", "'a=credit_amount / 2' b=-a --cross housing a --name both --reason Why")
    code, printed, _ = run("derive", "'a=credit_amount / 3' --rename a third --remove b --json")
    project = sd.open_project(saved)
    assert (code, json.loads(printed)["formulas"]) == (0, project.formulas)
    assert list(project.formulas) == ["third", "both"]
    assert project.formulas["third"] == "credit_amount / 3"
    assert " × " in project.bins["both"].groups[0][0]
    assert project.changes.reason.iloc[0] == "Why"


def test_exclusions_are_added_edited_renamed_moved_and_removed(saved, run, sample_path):
    flags = "--exclude-rows 'Old: age_in_years > 70' --exclude-rows 'age_in_years < 0'"
    _, _, told = run("samples", f"{flags} --exclude-rows 'Long: duration_in_month > 48'")
    assert "excludes nothing" in told
    assert "The model is out of date, because the exclusions have changed" in told
    flags = "--remove 'age_in_years < 0' --exclude-rows 'Old: age_in_years > 60'"
    _, printed, _ = run("samples", f"{flags} --rename Long Term --move Term 1 --json")
    rows = sd.read_table(sample_path)
    long, old = rows.duration_in_month > 48, rows.age_in_years > 60
    lines = [(line["name"], line["rows"]) for line in json.loads(printed)["waterfall"]]
    assert lines[1:3] == [("Term", long.sum()), ("Old", (old & ~long).sum())]
    assert list(sd.open_project(saved).exclusions) == ["Term", "Old"]


@pytest.mark.parametrize(
    ("command", "flags", "cause"),
    [
        ("derive", "a=credit_amount b=2*agee", "b: At character 3"),
        ("derive", "a=credit_amount --remove housing", "has no formula"),
        ("derive", "--name x", "needs --cross"),
        ("samples", "--exclude-rows 'A: age_in_years > 60' --move A 0", "from 1 to 1"),
        ("samples", "--exclude-rows 'age_in_years > 0'", "every training row"),
    ],
)
def test_a_mistake_saves_nothing(saved, run, command, flags, cause):
    before = saved.read_bytes()
    code, _, told = run(command, flags)
    assert (code, cause in told, saved.read_bytes()) == (2, True, before)
