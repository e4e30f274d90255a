"""The window, the command line and the API do the same work, and share their projects."""

import json

import pytest

import scoredesk as sd
from scoredesk.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TARGET, AGE = "creditability", "age_in_years"


def save_from_window(analyst, path):
    analyst.window.activateWindow()  # with no window manager, a closed dialog keeps the focus
    analyst.wait_until(analyst.window.isActiveWindow)
    analyst.settle()
    analyst.will_answer(path)
    analyst.press("Ctrl+S")


def without_times(path):
    saved = json.loads(path.read_text("utf-8"))
    saved["test_opened"] = bool(saved["test_opened"])
    for change in saved["changes"]:
        del change["time"]
    return saved


def test_the_same_work_saves_the_same_project(analyst, sample_path, tmp_path):
    window, command, python = (tmp_path / f"{name}.scoredesk" for name in ("a", "b", "c"))

    analyst.open(sample_path)
    analyst.choose_target(TARGET)
    fields = analyst.go_to("Model").settings.fields
    analyst.press("F5")
    analyst.type(fields["max_variables"], "5")
    analyst.type(fields["pdo"], "40")
    sources = analyst.go_to("Evaluate").sources
    analyst.settle()
    analyst.will_answer("Open it")
    analyst.click(sources.open_test)
    save_from_window(analyst, window)

    assert main(["bin", str(sample_path), "--target", TARGET, "-o", str(command)]) == 0
    assert main(["fit", str(command), "--max-variables", "5", "--pdo", "40"]) == 0
    assert main(["evaluate", str(command), "--open-test"]) == 0

    sd.new_project(sample_path, TARGET).fit(max_variables=5, pdo=40).open_test().save(python)

    saved = without_times(command)
    assert (len(saved["model"]["terms"]), saved["test_opened"]) == (5, True)
    assert without_times(window) == saved
    assert without_times(python) == saved


def test_a_typed_cut_is_the_cut_that_python_sets(analyst, sample_path):
    analyst.open(sample_path)
    analyst.choose_target(TARGET)
    page = analyst.go_to("Bins")
    page.show_variable(AGE)
    analyst.settle()
    analyst.type(page.bench.new_cut, "61")
    project = sd.new_project(sample_path, TARGET)
    project = project.set_cuts(AGE, [*project[AGE].cuts, 61])
    assert analyst.project.variables == project.project.variables


def test_ten_lines_of_python_make_a_project_that_the_window_opens(
    analyst, sample_path, doc_examples, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    example, names = doc_examples("reference.md")[1], {"loans": sd.read_table(sample_path)}
    assert len([line for line in example.splitlines() if line]) <= 10
    exec(example, names)
    assert "35" in (tmp_path / "card.sql").read_text()

    analyst.open(tmp_path / "by_hand.scoredesk")
    assert analyst.session.has_data
    assert not analyst.session.unsaved
    page = analyst.go_to("Bins")
    page.show_variable(AGE)
    analyst.settle()
    assert page.editor.cuts == (25, 35)
    assert analyst.project.variables["housing"].binning.bins.groups == (
        ("own",),
        ("rent", "for free"),
    )
    assert analyst.project.model.terms == names["project"].project.model.terms
    assert "Youth tariff" in [change.reason for change in analyst.project.changes]
