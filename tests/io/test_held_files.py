"""Writing over a file that another program holds open, as a virus scanner does on Windows."""

import os
import runpy
import sys
import time
from pathlib import Path

import pytest

import scoredesk as sd
from scoredesk.core.errors import ScoreDeskError
from scoredesk.io import error_log
from scoredesk.io.project_file import ChangedOnDisk, ProjectFile
from tests.modelling import loans, saved


@pytest.fixture
def hold(monkeypatch):
    """Holds a file until the writer has waited so long, by a clock that takes no real time."""
    replace, files = os.replace, []

    def hold(path, seconds, then=lambda: None):
        files.append(file := path.open("rb"))
        waited = []

        def sleep(pause):
            waited.append(pause)
            if sum(waited) >= seconds and not file.closed:
                file.close()
                then()

        def as_on_windows(source, target):
            if not file.closed and path.resolve() in (Path(source), Path(target)):
                raise PermissionError(13, "Access is denied")
            replace(source, target)

        monkeypatch.setattr(time, "sleep", sleep)
        if sys.platform != "win32":
            monkeypatch.setattr(os, "replace", as_on_windows)
        return waited

    yield hold
    for file in files:
        file.close()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return sd.open_project(saved(tmp_path_factory.mktemp("project"), loans(600)))


def by_the_exported_script(project, path):
    script = project.export(Path(project.project.data.path).with_name("card.py")).path
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [str(script), project.project.data.path, "-o", str(path)])
        runpy.run_path(str(script), run_name="__main__")


WRITERS = {
    "loans.scoredesk": lambda project, path: project.save(path, overwrite=True),
    "card.sql": lambda project, path: project.export(path),
    "age.svg": lambda project, path: project.bins["age"].plot().save(path),
    "scored.csv": lambda project, path: project.score_file(project.project.data.path, path),
    "scored.parquet": lambda project, path: project.score_file(project.project.data.path, path),
    "script.csv": by_the_exported_script,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_short_hold_is_waited_out(project, name, hold, tmp_path):
    (path := tmp_path / name).write_bytes(b"old")
    waited = hold(path, 1.5)
    WRITERS[name](project, path)
    assert 1.5 <= sum(waited) < 1.7
    assert len(path.read_bytes()) > 100
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", WRITERS)
def test_a_long_hold_is_an_error_that_loses_nothing(project, name, hold, tmp_path):
    (path := tmp_path / name).write_bytes(b"old")
    waited = hold(path, 60)
    with pytest.raises((ScoreDeskError, SystemExit), match=r"has it open|denied"):
        WRITERS[name](project, path)
    assert sum(waited) == pytest.approx(2)
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_what_the_other_program_saved_meanwhile_is_kept(project, hold, tmp_path):
    file = ProjectFile(tmp_path / "loans.scoredesk")
    file.save(project.project)
    hold(file.path, 0.4, then=lambda: file.path.write_bytes(b"theirs"))
    with pytest.raises(ChangedOnDisk):
        file.save(project.project)
    assert file.path.read_bytes() == b"theirs"


def test_a_full_log_that_is_held_still_takes_an_entry(hold, tmp_path, monkeypatch):
    monkeypatch.setenv("SCOREDESK_HOME", str(tmp_path.resolve()))
    log = error_log.log_error(KeyError())
    log.write_bytes(b"\n" * (2 << 20))
    hold(log, 60)
    assert error_log.log_error(ZeroDivisionError()) == log
    assert "ZeroDivisionError" in log.read_text("utf-8")
