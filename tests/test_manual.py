"""The manual's examples, run as they are printed."""

import re
import shlex
import shutil

import pytest

import scoredesk as sd
from scoredesk.api.project.evidence import Evidence
from scoredesk.cli import main
from tests.conftest import ROOT
from tests.engines.accounts import accounts, as_parts


def test_the_readme(monkeypatch, doc_examples, capsys):
    monkeypatch.chdir(ROOT)
    exec(*doc_examples("../README.md"), {})
    assert capsys.readouterr().out.endswith("proven optimal\n")


def test_the_guide(tmp_path, monkeypatch, sample_path, doc_examples):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_path, tmp_path)
    page = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    exec(*doc_examples("guide.md"), {})
    assert sd.open_project("credit.scoredesk").project.variables["age_in_years"].pins == (25,)
    calls = set(re.findall(r"`(\w+)`", page[page.index("| Question |") :]))
    assert {name for name in vars(Evidence) if name[0] != "_"} <= calls <= set(dir(sd.Project))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_model_and_scoring_pages(tmp_path, monkeypatch, sample_path, doc_examples):
    monkeypatch.chdir(tmp_path)
    frame = sd.read_table(sample_path).rename(columns={"purpose": "zip_code"})
    frame.to_parquet("applicants.parquet")
    assert main(["bin", "applicants.parquet", "--target=creditability", "-o=loans.scoredesk"]) == 0
    x, y = frame.drop(columns="creditability"), frame["creditability"] == "bad"
    names = {"frame": frame, "X": x, "y": y}
    for example in (*doc_examples("model.md"), *doc_examples("scoring.md")):
        exec(example, names)
    assert "zip_code" not in set(names["project"].card["variable"])
    assert names["scores"]["score"].tolist() == sd.read_table("scored.parquet")["score"].tolist()


def test_the_commands_need_nothing_that_windows_powershell_reads_differently():
    pages = "\n".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    commands = re.findall(r"^(?:scoredesk|python) .*", pages, re.MULTILINE)
    assert len(commands) > 30
    for command in commands:
        unquoted = re.sub(r'"[^"$`\\]*"', "", command.partition(" #")[0])
        assert not re.search(r"""[&|<>$`\\,;(){}*"']| @""", unquoted), command


def test_the_readme_gives_the_same_steps_for_powershell():
    readme = (ROOT / "README.md").read_text("utf-8")
    lines = re.findall(r"^python -m venv .*", readme, re.MULTILINE)
    turned = [one.replace(" &&", ";").replace(".venv/bin/", ".\\.venv\\Scripts\\") for one in lines]
    assert lines[2:] == turned[:2]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_page_on_large_data(tmp_path, monkeypatch, doc_examples):
    monkeypatch.chdir(tmp_path)
    as_parts(accounts(6000).drop(columns=["loss", "state"]), tmp_path / "accounts")
    page = (ROOT / "docs" / "large-data.md").read_text(encoding="utf-8")
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    exec(*doc_examples("large-data.md"), names := {})
    assert names["project"].card.equals(sd.open_project("accounts.scoredesk").card)
