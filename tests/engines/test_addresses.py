"""Addresses, their secrets, and the agreement to connect. No test here needs a server."""

import io
import os
import signal
import subprocess
import sys
from dataclasses import replace
from urllib.parse import quote

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoredesk as sd
from scoredesk.cli import connecting, main
from scoredesk.core.address import parse_address
from scoredesk.core.errors import ScoreDeskError
from scoredesk.engines import addresses
from scoredesk.engines.addresses import NotAgreed, agree, is_agreed, server_at
from scoredesk.engines.engine import EngineError
from scoredesk.io.project_file import ProjectFile
from scoredesk.io.tables import limits
from scoredesk.jobs import engine_tables
from scoredesk.jobs.engine_tables import table_at
from scoredesk.project.engine_table import EngineTable
from tests.engines.accounts import accounts, as_parts, project_on

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ADDRESS = "postgresql://me@db.invalid/risk"


@pytest.fixture(autouse=True)
def visits(monkeypatch):
    """The addresses that would have been connected to."""
    found = []

    def visit(address, table=()):
        if not is_agreed(address):
            return server_at(address, table)
        found.append(address)
        raise EngineError("It is switched off.")

    monkeypatch.setattr(addresses, "_agreed", {})
    monkeypatch.setattr(engine_tables, "server_at", visit)
    return found


@pytest.fixture(scope="module")
def card():
    return project_on(accounts(3000)).fit()


@pytest.fixture
def saved(card, tmp_path):
    """Without the training figures for monitoring, which a save would like to count."""
    place = EngineTable(ADDRESS, ("risk", "loans"), 250_000)
    project = replace(card.project, data=replace(card.project.data, engine=place))
    ProjectFile(path := tmp_path / "card.scoredesk").save(project)
    return str(path)


@pytest.mark.parametrize(
    ("typed", "shown", "secrets"),
    [
        (" Spark ", "spark", {}),
        ("postgres://h:5433/db?sslmode=require", "postgres://h:5433/db?sslmode=require", {}),
        ("postgresql:///db?host=/run/pg", "postgresql:///db?host=/run/pg", {}),
        ("postgresql://me:a%2Fb@[::1]:5/db", "postgresql://me@[::1]:5/db", {"password": "a/b"}),
        ("postgresql://me:a@b:c#d@h,i/db", "postgresql://me@h,i/db", {"password": "a@b:c#d"}),
        ("postgresql://:me@h", "postgresql://h", {"password": "me"}),
        (
            "postgresql://h?pass%77ord=a&port=1&sslpassword=b&options=-cx%3D1",
            "postgresql://h?port=1",
            {"password": "a", "sslpassword": "b", "options": "-cx=1"},
        ),
        ("sc://h:15002/", "sc://h:15002", {}),
        (
            "sc://h/;token=a==;use_ssl=true;x-key=b",
            "sc://h/;use_ssl=true",
            {"token": "a==", "x-key": "b"},
        ),
    ],
)
def test_an_address_is_parted_from_its_secrets(typed, shown, secrets):
    address = parse_address(typed)
    assert (address.shown, address.secrets) == (shown, secrets)
    assert parse_address(shown).secrets == {}
    assert repr(address) == f"Address(shown={shown!r})"


@pytest.mark.parametrize(
    "typed",
    [
        "host=h password=hush",
        "mysql://me:hush@h/db",
        "postgresql://me:12/hush@h/db",
        "postgresql://me:hush/db",
        "postgresql://h/db;password=hush",
        "postgresql://h/db password hush",
        "postgresql://h?sslmode=require;password=hush",
        "postgresql://h?password=a&hush",
        "postgresql://good/hush\u202e\x1b[2K",
        "sc://me:hush@h",
        "sc://h?token=hush",
    ],
)
def test_an_address_that_is_not_understood_is_not_quoted(typed):
    with pytest.raises(ScoreDeskError, match="An engine is duckdb") as refused:
        agree(typed)
    assert "hush" not in str(refused.value)


@settings(derandomize=True, deadline=None)
@given(st.text("a1:/?@#&=;% ", max_size=4), st.text("a1:/?@#&=;% ", max_size=4))
def test_no_password_shows_however_it_is_written(start, end):
    password = f"{start}hush{end}"
    escaped = parse_address(f"postgresql://me:{quote(password, safe='')}@h/db")
    assert (escaped.shown, escaped.secrets) == ("postgresql://me@h/db", {"password": password})
    for typed in (f"postgresql://me:{password}@h/db", f"postgresql://h/db?password={password}"):
        try:
            told = parse_address(typed).shown
        except ScoreDeskError as error:
            told = str(error)
        assert "hush" not in told


@pytest.mark.parametrize("place", [["fit", "x", "--engine"], ["fit"], ["bin", "--target=y"], []])
def test_an_address_in_the_wrong_place_is_not_echoed(place, capsys):
    assert main([*place, "postgresql://me:hush@db.invalid/risk"]) == 2
    assert "hush" not in capsys.readouterr().err


def test_a_folders_address_may_hold_no_key():
    assert table_at("spark", "s3a://bucket/loans") == ("parquet", "s3a://bucket/loans")
    with pytest.raises(ScoreDeskError, match="credentials"):
        table_at("spark", "s3a://key:hush@bucket/loans")


@pytest.mark.parametrize(
    ("address", "library", "extra"), [(ADDRESS, "psycopg", "postgres"), ("spark", "py4j", "spark")]
)
def test_a_missing_driver_names_its_extra(monkeypatch, address, library, extra):
    for name in (library, f"{library}.protocol"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, f"scoredesk.engines.drivers.{extra}", raising=False)
    with pytest.raises(EngineError, match=rf"scoredesk\[{extra}\]"):
        server_at(agree(address))


def test_a_project_whose_address_holds_a_secret_is_refused(saved, tmp_path):
    path = tmp_path / "card.scoredesk"
    path.write_text(path.read_text("utf-8").replace("//me@", "//me:hush@"), "utf-8")
    with pytest.raises(ScoreDeskError, match="no password") as refused:
        sd.open_project(saved)
    assert "hush" not in str(refused.value)


@pytest.mark.parametrize(
    "command",
    [
        ["fit"],
        ["evaluate"],
        ["samples"],
        ["compare"],
        ["models"],
        ["grades"],
        ["derive", "x=age*2"],
        ["calibrate", "--rate", "0.1"],
        ["monitor", "new.csv"],
        ["export", "-o", "report.html"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_that_needs_the_rows_connects_only_as_agreed(
    saved, command, visits, capsys, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    accounts(30).to_csv("new.csv", index=False)
    command = [command[0], saved, *command[1:]]
    for flags in ([], ["--connect", f"{ADDRESS}2"]):
        assert main([*command, *flags]) == 2
        assert capsys.readouterr().err.endswith(f"add --connect {ADDRESS}\n")
    assert visits == []
    main([*command, "--connect", ADDRESS])
    assert set(visits) == {ADDRESS}


@pytest.mark.parametrize(("answer", "wanted"), [("y\n", [ADDRESS]), ("\n", []), ("", [])])
def test_a_terminal_is_shown_the_address(saved, visits, capsys, monkeypatch, answer, wanted):
    monkeypatch.setattr(connecting, "_on_a_terminal", lambda: True)
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    assert main(["fit", saved]) == 2
    assert f"in 'risk.loans' at {ADDRESS}. Connect there? [y/N]" in capsys.readouterr().err
    assert visits == wanted


@pytest.mark.parametrize("flags", [[], ["--connect", ADDRESS]])
def test_a_command_that_needs_no_rows_never_connects(saved, visits, tmp_path, flags):
    accounts(30).to_csv(new := tmp_path / "new.csv", index=False)
    assert main(["document", saved, "--title", "Loans", *flags]) == 0
    assert main(["score", saved, str(new), "-o", str(tmp_path / "out.csv"), *flags]) == 0
    assert flags or main(["export", saved, "-o", str(tmp_path / "card.py")]) == 0
    assert visits == []


def test_python_connects_only_to_the_address_that_it_is_given(saved, visits):
    with pytest.raises(NotAgreed, match=f"connect='{ADDRESS}'"):
        sd.open_project(saved).evaluate()
    with pytest.raises(ScoreDeskError, match=f"lie at {ADDRESS}, not at spark"):
        sd.open_project(saved, connect="spark")
    project = sd.open_project(saved, connect=ADDRESS, password="hush")
    assert (visits, addresses._agreed[ADDRESS]) == ([], {"password": "hush"})
    with pytest.raises(EngineError, match="switched off"):
        project.evaluate()


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet", "parts", "rows.feather"])
def test_a_file_too_large_names_duckdb_if_that_could_read_it(tmp_path, monkeypatch, capsys, name):
    frame, path = accounts(300), tmp_path / name
    getattr(frame, f"to_{path.suffix[1:]}")(path) if path.suffix else as_parts(frame, path)
    monkeypatch.setattr(limits, "MOST_ROWS", 100)
    with pytest.raises(limits.TooLarge) as refused:
        sd.new_project(path, "bad")
    assert main(["bin", str(path), "--target", "bad"]) == 2
    named = 'engine="duckdb"' in str(refused.value), "--engine duckdb" in capsys.readouterr().err
    assert named == (name != "rows.feather",) * 2


def test_a_folder_of_csv_files_names_duckdb_and_can_be_scored(card, tmp_path, capsys):
    frame, folder = accounts(300), tmp_path / "months"
    folder.mkdir()
    frame[:100].to_csv(folder / "1.csv", index=False)
    frame.iloc[100:, ::-1].to_csv(folder / "2.csv", index=False)
    assert main(["bin", str(folder), "--target", "bad"]) == 2
    assert "--engine duckdb" in capsys.readouterr().err
    card.save(path := tmp_path / "card.scoredesk")
    flags = "--engine=duckdb", "--psi", "-o", str(tmp_path / "out.parquet")
    assert main(["score", str(path), str(folder), *flags]) == 0
    assert f"{card.stability(frame)['psi'].iloc[0]:.4f}" in capsys.readouterr().out
    scores = pd.read_parquet(tmp_path / "out.parquet")["score"]
    assert scores.tolist() == card.score(frame)["score"].tolist()


# Stops itself once the temporary copy is there.
STOPPED = """
import glob, os, signal, sys
from scoredesk.cli import bin, main
def stop(done, total):
    if glob.glob(os.environ["TMPDIR"] + "/*/rows.parquet"):
        signal.raise_signal(int(sys.argv[1]))
bin.show_progress = stop
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", -15), ("SIGINT", 130)])
def test_a_signal_leaves_no_temporary_copy(tmp_path, name, status):
    accounts(300).to_csv(tmp_path / "rows.csv", index=False)
    (temporary := tmp_path / "temporary").mkdir()
    number, flags = getattr(signal, name), ["--engine=duckdb", "--target=bad"]
    ended = subprocess.run(
        [sys.executable, "-c", STOPPED, str(number.value), "bin", tmp_path / "rows.csv", *flags],
        env={**os.environ, "TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    assert ended.returncode == status
    assert list(temporary.iterdir()) == []
