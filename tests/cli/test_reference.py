import re
import shlex
import shutil
from pathlib import Path

import pytest

import scoredesk as sd
from scoredesk.cli import main

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "reference.md").read_text("utf-8")


def help_of(capsys, *command):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    return capsys.readouterr().out


def test_the_examples_run(tmp_path, monkeypatch, sample_path, doc_examples):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_path, "loans.csv")
    for line in re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    names = {}
    exec(doc_examples("reference.md")[0], names)
    assert names["scores"]["score"].tolist() == sd.read_table("scored.csv")["score"].tolist()


def test_every_command_and_public_name_is_listed(capsys):
    commands = re.findall(r"^    (\w+)  ", help_of(capsys), re.MULTILINE)
    assert "bin" in commands
    wanted = [*(f"`scoredesk {name}" for name in commands), *(f"`sd.{n}" for n in sd.__all__)]
    assert [name for name in wanted if name not in PAGE] == []


def test_the_flags_of_bin_are_real(capsys):
    table = PAGE[PAGE.index("### Flags of") : PAGE.index("## Python")]
    assert set(re.findall(r"--[a-z][a-z-]*", table)) <= set(
        re.findall(r"--[a-z][a-z-]*", help_of(capsys, "bin"))
    )


def test_every_call_of_a_project_is_listed():
    table = PAGE[PAGE.index("| To do this |") : PAGE.index("The merging calls")]
    public = {name for name in dir(sd.Project) if not name.startswith("_")}
    for_other_fronts = {"file", "given", "of", "path"}
    assert set(re.findall(r"`(\w+)", table)) == public - for_other_fronts
