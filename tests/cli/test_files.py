"""The command line among real files: odd names, folders, full disks and signals."""

import codecs
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main
from tests.modelling import loans, saved

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's files and signals")
LOANS = loans(600)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("project"), loans())


def run(*arguments):
    return main(list(map(str, arguments)))


def scores(project):
    return sd.open_project(project).score(LOANS)["score"].tolist()


@on_linux
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_names_in_latin_1(tmp_path, project, suffix):
    data, output = (tmp_path / (os.fsdecode(name) + suffix) for name in (b"pr\xeats", b"not\xe9s"))
    data.write_bytes(LOANS.to_csv(index=False).encode() if suffix == ".csv" else LOANS.to_parquet())
    assert run("score", project, data, "-o", output) == 0
    assert sd.read_table(output)["score"].tolist() == scores(project)
    assert run("bin", data, "--target", "bad", "-o", tmp_path / "new.scoredesk") == 0
    assert run("fit", tmp_path / "new.scoredesk") == 0


def test_a_folder_of_parts_from_file_to_scores(tmp_path, project):
    (folder := tmp_path / "loans.parquet").mkdir()
    for at in range(3):
        LOANS[200 * at : 200 * at + 200].to_parquet(folder / f"part-{at}.parquet")
    assert run("score", project, folder, "-o", tmp_path / "out.csv") == 0
    assert pd.read_csv(tmp_path / "out.csv")["score"].tolist() == scores(project)
    assert run("bin", folder, "--target", "bad", "-o", tmp_path / "new.scoredesk") == 0
    assert run("fit", tmp_path / "new.scoredesk") == 0


def test_a_guessed_encoding_is_shown(tmp_path, project, capsys):
    data = tmp_path / "loans.csv"
    LOANS.assign(band="£0-£10k").to_csv(data, index=False, encoding="cp1252")
    for command in (
        ["bin", data, "--target", "bad"],
        ["score", project, data, "--psi", "-o", tmp_path / "o.csv"],
    ):
        assert run(*command) == 0
        assert "cp1252, which gives '£0-£10k'" in capsys.readouterr().err


def test_a_workbook_scored_to_csv_opens_right_in_excel(tmp_path, project):
    frame = LOANS.assign(name="Müller", account=123_456_789_012, note="=1+1", change=-5)
    formulas = {"options": {"strings_to_formulas": False}}
    frame.to_excel(tmp_path / "in.xlsx", index=False, engine="xlsxwriter", engine_kwargs=formulas)
    assert run("score", project, tmp_path / "in.xlsx", "-o", tmp_path / "out.csv") == 0
    content = (tmp_path / "out.csv").read_bytes()
    assert content.startswith(codecs.BOM_UTF8)
    assert ",Müller,123456789012,'=1+1,-5," in content.decode().splitlines()[1]


@on_linux
def test_a_full_disk_gives_one_line(tmp_path):
    LOANS[["age", "bad"]].to_csv(tmp_path / "a.csv", index=False)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [sys.executable, "-m", "scoredesk", "bin", "a.csv", "--target", "bad", "--json"]
        ended = subprocess.run(
            command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert ended.returncode == 2
    assert "Traceback" not in ended.stderr
    assert ended.stderr.endswith("scoredesk: Cannot write the output: No space left on device.\n")


# Stops itself once the draft holds some rows.
STOPPED = """
import os, signal, sys
from scoredesk.cli import main, score
def stop(done, total):
    assert any(".draft-" in name for name in os.listdir())
    signal.raise_signal(int(sys.argv[1]))
score.show_progress = stop
main(sys.argv[2:])
"""


@on_linux
@pytest.mark.parametrize(("name", "output"), [("SIGTERM", "out.csv"), ("SIGHUP", "out.parquet")])
def test_a_signal_to_stop_leaves_no_draft(tmp_path, project, name, output):
    LOANS.to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / output).write_text("earlier scores")
    number = getattr(signal, name)
    command = [
        sys.executable,
        "-c",
        STOPPED,
        str(number.value),
        "score",
        project,
        "in.csv",
        "-o",
        output,
    ]
    ended = subprocess.run(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    assert ended.returncode == -number
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", output}
    assert (tmp_path / output).read_text() == "earlier scores"
