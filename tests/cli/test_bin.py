import json
import subprocess
import sys
from dataclasses import replace

import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.io.project_file import load_project
from tests.modelling import save_project


@pytest.fixture
def run(capsys, sample_path):
    def run(*arguments, data=sample_path):
        status = main(["bin", str(data), "--target", "creditability", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("binner", ["dp", "best-ks", "chi-merge"])
@pytest.mark.parametrize("split", ["100", "60/20/20"])
def test_the_command_and_the_api_agree_on_the_same_training_rows(
    run, sample_path, tmp_path, binner, split
):
    path = tmp_path / "p.scoredesk"
    status, out, _ = run(
        "--json", "--split", split, "--binner", binner, "--special=4,6", "-o", path
    )
    frame = sd.read_table(sample_path)
    training = frame.iloc[Dataset(frame).assignment(load_project(path)).rows(Sample.TRAINING)]
    expected = sd.bin_frame(training, "creditability", "bad", binner=binner, special=[4, 6])
    printed = json.loads(out)["variables"]
    assert (status, len(printed), len(training)) == (0, 20, 1000 if split == "100" else 600)
    assert [v["iv"] for v in printed] == sorted((b.iv for b in expected.values()), reverse=True)
    for variable in printed:
        binned = expected[variable["name"]]
        assert (variable.get("cuts"), variable.get("groups")) == (binned.cuts, binned.groups)
        assert [row["count"] for row in variable["bins"]] == binned.table["count"].tolist()


def test_results_go_to_standard_output_and_notices_to_standard_error(run):
    _, out, err = run("--ignore", "purpose", "--split-by", "housing", "--test-value", "RENT")
    assert "status_of_existing_checking_account  IV" in out
    assert "purpose" not in out
    assert "Rows: 821 training, 179 test" in err
    assert "housing: ignored (divides the samples)" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--target", "Creditabilty"], "Did you mean 'creditability'"),
        (["--event", "awful"], "no 'creditability' value 'awful'"),
        (["--target", "telephone"], "Give --event one or more of"),
        (["--exclude", "good"], "only one value"),
        (["--min-events", "900"], "limits cannot hold"),
        (["--max-bins", "x"], "--max-bins"),
        (["--split", "80/30"], "add up to 100"),
        (["--weight", "purpose"], "not a number"),
        (["--binner", "tree"], "no binner 'tree'"),
        (["--option", "depth=2"], "no dp option 'depth'"),
        (["--test-from", "2020"], "--split-by"),
        (["-o", "out.csv"], "must end in .scoredesk"),
        (["-o", "no/such/folder/p.scoredesk"], "Cannot write"),
    ],
)
def test_a_mistake_exits_2_with_one_line(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("name", ["empty.csv", "empty.xlsx", "empty.parquet"])
def test_an_empty_file_is_named(run, tmp_path, name):
    (tmp_path / name).touch()
    status, _, err = run(data=tmp_path / name)
    assert (status, err.count("\n")) == (2, 1)
    assert name in err


def test_hand_edits_are_not_overwritten_unasked(run, tmp_path):
    path = tmp_path / "p.scoredesk"
    run("-o", path)
    project = load_project(path)
    age = project.variables["age_in_years"]
    edited = replace(age, binning=replace(age.binning, hand_edited=True))
    save_project(project.with_variables({"age_in_years": edited}), path)
    assert run("-o", path)[0] == 2
    assert load_project(path).variables["age_in_years"].hand_edited
    assert run("-o", path, "--force")[0] == 0


def test_plugins_are_listed(capsys):
    assert main(["plugins", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert {"dp", "best-ks", "chi-merge"} <= {binner["id"] for binner in listed["binners"]}
    assert listed["failures"] == []


@pytest.mark.parametrize(
    ("code", "allowed"),
    [
        ("import scoredesk", []),
        ("from scoredesk.cli import main\ntry: main(['--help'])\nexcept SystemExit: pass", []),
        ("import scoredesk.gui.shell.application", ["PySide6"]),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, allowed):
    report = "import sys; print([m for m in ('PySide6', 'pandas', 'numba') if m in sys.modules])"
    out = subprocess.check_output([sys.executable, "-c", f"{code}\n{report}"], text=True)
    assert out.splitlines()[-1] == str(allowed)
