"""The installed program and the exported script, as processes with real pipes."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from scoredesk.cli import main
from tests.modelling import loans

PROGRAM = shutil.which("scoredesk", path=sysconfig.get_path("scripts"))
# Python then gives a pipe ASCII on Linux. On Windows it always gives the code page.
NO_UTF_8 = {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
LOANS = loans(2000).rename(columns={"age": "年龄", "debt": "Schuld €"})


def started(*command, folder, closed=(), **environment):
    """The finished process. The streams named in `closed` are pipes that nobody reads."""
    reader, writer = os.pipe()
    os.close(reader)
    streams = {name: writer if name in closed else subprocess.PIPE for name in ("stdout", "stderr")}
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    try:
        return subprocess.run(
            command, cwd=folder, env=inherited | environment, timeout=240, **streams
        )
    finally:
        os.close(writer)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    LOANS.to_csv(folder / "loans.csv", index=False)
    project = str(folder / "loans.scoredesk")
    assert main(["bin", str(folder / "loans.csv"), "--target=bad", "-o", project]) == 0
    assert main(["fit", project]) == 0
    assert main(["export", project, "-o", str(folder / "card.py")]) == 0
    return folder


def test_the_main_job_in_a_folder_with_an_awkward_name(tmp_path):
    (folder := tmp_path / "Prêts & 贷款 2024").mkdir()
    LOANS.to_csv(folder / "贷款.csv", index=False)

    def scoredesk(line):
        done = started(PROGRAM, *line.split(), folder=folder)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    assert "年龄" in scoredesk("bin 贷款.csv --target bad --split 100/0 -o prêts.scoredesk")
    assert "Schuld €" in scoredesk("fit prêts.scoredesk")
    judged = json.loads(scoredesk("evaluate prêts.scoredesk --json"))
    scoredesk("score prêts.scoredesk 贷款.csv -o notés.csv")
    scoredesk("export prêts.scoredesk -o carte.py")
    script = started(sys.executable, "-IS", "carte.py", "贷款.csv", "-o", "seul.csv", folder=folder)
    assert (script.returncode, script.stdout, script.stderr) == (0, b"", b"")
    scored, alone = (pd.read_csv(folder / name) for name in ("notés.csv", "seul.csv"))
    assert list(alone) == [*LOANS, "score", "probability"]
    assert alone.score.tolist() == scored.score.tolist()
    auc = judged["metrics"]["auc"]
    assert auc == pytest.approx(roc_auc_score(LOANS.bad, -scored.score), abs=1e-9)
    assert auc > 0.7


def test_pipes_carry_utf_8(folder):
    shown = started(PROGRAM, "bin", "loans.csv", "--target=bad", folder=folder, **NO_UTF_8)
    assert {"年龄", "€", "30–38"} <= {*shown.stdout.decode().split()}
    refused = started(PROGRAM, "bin", "loans.csv", "--target=Schuld", folder=folder, **NO_UTF_8)
    assert (refused.returncode, "Schuld €" in refused.stderr.decode()) == (2, True)


def test_an_encoding_that_was_asked_for_is_kept(folder):
    command = (PROGRAM, "bin", "loans.csv", "--target=bad")
    assert "年龄" in started(*command, folder=folder, PYTHONIOENCODING="gbk").stdout.decode("gbk")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_no_error(folder, unbuffered):
    for command in ((PROGRAM, "--help"), (sys.executable, "card.py", "loans.csv")):
        done = started(*command, folder=folder, closed=["stdout"], PYTHONUNBUFFERED=unbuffered)
        assert (done.returncode, done.stderr) == (0, b"")


def test_closed_pipes_lose_neither_the_work_nor_the_exit_status(folder):
    def status(line):
        both = ["stdout", "stderr"]
        done = started(PROGRAM, *line.split(), folder=folder, closed=both, PYTHONUNBUFFERED="1")
        return done.returncode

    assert status("bin loans.csv --target bad -o piped.scoredesk") == 0
    assert (folder / "piped.scoredesk").exists()
    LOANS.assign(年龄=np.minimum(LOANS["年龄"], 25)).to_csv(folder / "young.csv", index=False)
    assert status("monitor loans.scoredesk young.csv") == 3
    assert status("fit") == 2


def test_the_script_saves_what_it_would_print(folder):
    script = (sys.executable, "card.py", "loans.csv")
    printed = started(*script, folder=folder, **NO_UTF_8).stdout
    assert started(*script, "-o", "saved.csv", folder=folder, **NO_UTF_8).returncode == 0
    assert (folder / "saved.csv").read_bytes() == printed
    assert len(list(csv.DictReader(io.StringIO(printed.decode(), newline="")))) == len(LOANS)


@pytest.mark.parametrize(
    ("data", "output", "message"),
    [
        ("loans.csv", "loans.csv", "would replace loans.csv"),
        ("loans.csv", "card.py", "would replace card.py"),
        ("loans.csv", ".", "not a file"),
        ("spoilt.csv", "earlier.csv", "unlike any number"),
        ("spoilt.csv", "earlier.csv", "Line 1902: "),
        ("comma.csv", "earlier.csv", "Line 2: It has"),
        ("gbk.csv", "earlier.csv", "gbk.csv is not UTF-8"),
        ("absent.csv", "earlier.csv", "absent.csv"),
    ],
)
def test_a_script_that_fails_leaves_every_file_as_it_was(folder, data, output, message):
    spoilt = LOANS.astype({"年龄": str})
    spoilt.loc[1900, "年龄"] = "20+"
    spoilt.to_csv(folder / "spoilt.csv", index=False)
    text = LOANS.to_csv(index=False, lineterminator="\n")
    (folder / "comma.csv").write_text(text.replace("\n", "\n1,", 1), "utf-8")
    (folder / "gbk.csv").write_text(text, "gb18030")
    (folder / "earlier.csv").write_text("earlier scores")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = started(sys.executable, "card.py", data, "-o", output, folder=folder)
    assert done.returncode == 1
    assert [message in line for line in done.stderr.decode().splitlines()] == [True]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
