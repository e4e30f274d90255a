"""Work is never lost: saving, closing, recovering, moved and changed data, and errors."""

import errno
import shutil
import sys
import threading
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

from scoredesk.core.limits import Method
from scoredesk.gui.session import Session
from scoredesk.gui.shell.application import guarded
from scoredesk.io.project_file import ProjectFile, load_project
from scoredesk.io.sources import project_frame
from scoredesk.model.card import current_card
from scoredesk.model.fit import fit_model
from scoredesk.plugin_host.registry import installed
from scoredesk.project.freshness import out_of_date
from scoredesk.project.state import DataSource
from tests.gui.working import add_cut, autosaved, cuts, home, menu, refocus  # noqa: F401
from tests.modelling import binned, loans, save_project, saved


@pytest.fixture
def path(tmp_path):
    (tmp_path / "work").mkdir()
    return saved(tmp_path / "work", loans(600))


@pytest.fixture
def edited(analyst, path, monkeypatch):
    # Without the focus, a typed name would not replace the one that Save As selects.
    monkeypatch.setattr(QFileDialog, "selectFile", lambda *_: None)
    analyst.open(path)
    add_cut(analyst, "age", 33.5)
    return analyst.project


def copies(home):  # noqa: F811
    return list(home.glob("recovery/*/work.scoredesk"))


def crash(analyst):
    """Leave the autosave behind, unlocked, as a process that dies does."""
    autosaved(analyst)
    analyst.window.files.autosave.hand_over().release()
    analyst.window.show_session(None)


@pytest.mark.parametrize(
    ("answer", "closed", "kept"),
    [("Save", True, True), ("Discard", True, False), ("Cancel", False, False)],
)
def test_quitting_asks(analyst, path, edited, tmp_path, answer, closed, kept):
    autosaved(analyst)
    asked = analyst.will_answer(answer)
    analyst.press("Ctrl+Q")
    autosaved(analyst)
    assert "unsaved changes" in asked[0]
    assert (analyst.window.isHidden(), load_project(path) == edited) == (closed, kept)
    assert len(copies(tmp_path / "home")) == (0 if closed else 1)


def test_nothing_is_asked_once_the_edit_is_undone(analyst, edited, tmp_path):
    autosaved(analyst)
    analyst.page.setFocus()
    analyst.press("Ctrl+Z")
    analyst.press("Ctrl+W")
    assert (analyst.session, copies(tmp_path / "home")) == (None, [])


def test_quitting_waits_for_a_save(analyst, path, edited, monkeypatch):
    go_on, save = threading.Event(), ProjectFile.save
    monkeypatch.setattr(ProjectFile, "save", lambda *a, **k: go_on.wait(30) and save(*a, **k))
    analyst.window.files.save()
    assert not analyst.window.close()
    go_on.set()
    analyst.wait_until(analyst.window.isHidden)
    assert load_project(path) == edited


def test_saving_and_opening_the_same_project_again_shows_the_work(analyst, path, edited):
    analyst.will_answer("Save")
    analyst.open(path)
    assert (analyst.project, analyst.session.unsaved) == (edited, False)


def test_a_name_with_a_dot_gets_the_suffix(analyst, path, edited):
    analyst.will_answer(path.with_name("loans v1.2"))
    menu(analyst, "save-as")
    assert load_project(path.with_name("loans v1.2.scoredesk")) == edited


@pytest.mark.parametrize(
    ("call", "number", "cause"),
    [("os.fsync", errno.ENOSPC, "No space"), ("pathlib.Path.replace", errno.EACCES, "has it open")],
)
def test_a_failed_save_leaves_the_file_and_the_work(
    analyst, path, edited, monkeypatch, call, number, cause
):
    def fail(*_):
        raise OSError(number, "No space left on device")

    before = path.read_bytes()
    autosaved(analyst)
    with monkeypatch.context() as failing:
        failing.setattr(call, fail)
        analyst.will_answer("Save")
        analyst.press("Ctrl+W")
    assert cause in analyst.window.banner.text
    assert (path.read_bytes(), analyst.project) == (before, edited)
    menu(analyst, "save")
    assert (load_project(path), analyst.project) == (edited, edited)


def test_a_project_changed_on_disk_is_not_overwritten_unasked(analyst, path, edited):
    theirs = replace(load_project(path), special=(-9.0,))
    save_project(theirs, path)
    asked = analyst.will_answer("Cancel")
    menu(analyst, "save")
    assert "changed by another window" in asked[0]
    assert (load_project(path), analyst.session.unsaved) == (theirs, True)
    analyst.will_answer("Overwrite")
    menu(analyst, "save")
    assert load_project(path) == edited
    save_project(theirs, path)
    analyst.will_answer("Save As…", path.with_name("mine.scoredesk"))
    menu(analyst, "save")
    assert (load_project(path), load_project(analyst.session.path)) == (theirs, edited)


def test_unsaved_work_is_offered_with_its_project(analyst, path, edited, tmp_path):
    before = path.read_bytes()
    crash(analyst)
    assert path.read_bytes() == before
    asked = analyst.will_answer("Not now")
    analyst.open(path)
    assert "unsaved work on p.scoredesk" in asked[0]
    assert 33.5 not in cuts(analyst.project, "age")
    analyst.will_answer("Recover")
    menu(analyst, "recover")
    assert (analyst.project, analyst.session.unsaved) == (edited, True)
    menu(analyst, "save")
    assert (load_project(path), copies(tmp_path / "home")) == (edited, [])


def test_recovered_work_does_not_overwrite_later_work_unasked(analyst, path, edited):
    crash(analyst)
    save_project(replace(load_project(path), special=(-9.0,)), path)
    asked = analyst.will_answer("Recover", "Cancel")
    analyst.open(path)
    menu(analyst, "save")
    assert "changed by another window" in asked[1]


def test_a_running_window_s_work_is_not_offered_and_discarded_work_is_gone(
    analyst, edited, tmp_path
):
    autosaved(analyst)
    menu(analyst, "recover")
    assert "no unsaved work" in analyst.window.statusBar().currentMessage()
    crash(analyst)
    analyst.will_answer("Discard")
    menu(analyst, "recover")
    assert list((tmp_path / "home" / "recovery").iterdir()) == []


def test_a_pasted_table_is_recovered_with_its_rows(analyst):
    QApplication.clipboard().setText(loans(300).to_csv(sep="\t", index=False))
    menu(analyst, "paste")
    analyst.choose_target("bad")
    project, frame = analyst.project, analyst.session.dataset.frame
    crash(analyst)
    analyst.will_answer("Recover")
    menu(analyst, "recover")
    assert analyst.project == project
    pd.testing.assert_frame_equal(analyst.session.dataset.frame, frame)


def test_a_failing_autosave_says_so(analyst, path, tmp_path):
    (tmp_path / "home").write_text("not a folder")
    analyst.open(path)
    add_cut(analyst, "age", 33.5)
    autosaved(analyst)
    assert "Autosave has failed" in analyst.window.banner.text


def test_a_frame_from_python_is_saved_uncleaned(analyst, tmp_path):
    frame = loans(600).assign(
        home=lambda f: f.home.replace({"own": "RENT"}).astype("category"),
        noise=lambda f: f.noise.map({0: "1", 1: "N/A"}).astype(object),
        age=lambda f: f.age.astype("Int64"),
    )
    project, dataset = binned(frame, source=DataSource(None, "", len(frame)))
    analyst.window.show_session(Session(fit_model(project, dataset), dataset, installed()))
    analyst.window.files.save_to(tmp_path / "p.scoredesk")
    analyst.settle()
    project = load_project(tmp_path / "p.scoredesk")
    assert binned(project_frame(project))[0].variables == analyst.project.variables
    assert out_of_date(project) == ""


def test_moved_data_is_asked_for_and_the_card_stays(analyst, path, tmp_path):
    project = load_project(path)
    moved = tmp_path / "moved.csv"
    pd.read_csv(project.data.path).to_csv(moved, sep=";", decimal=",", index=False)
    (path.parent / "data.csv").unlink()
    asked = analyst.will_answer("Go on without it")
    analyst.open(path)
    refocus(analyst)
    session = analyst.session
    assert "data.csv. Where did it go?" in asked[0]
    assert (session.has_data, session.assignment, session.unsaved) == (False, None, False)
    assert current_card(analyst.project) == current_card(project)
    page = analyst.go_to("Data")
    assert analyst.read(page.columns, "Column") == list(project.variables)
    assert not page.target.isEnabled()

    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    analyst.will_answer(tmp_path / "other.csv")
    analyst.click(page.no_rows.button)
    assert "does not fit this project" in analyst.window.banner.text
    analyst.will_answer(moved)
    analyst.click(page.no_rows.button)
    assert (analyst.session.has_data, out_of_date(analyst.project)) == (True, "")
    menu(analyst, "save")
    assert load_project(path).data.path == str(moved)


def test_moved_data_found_at_once(analyst, path, tmp_path):
    moved = shutil.move(path.parent / "data.csv", tmp_path)
    analyst.will_answer("Find it…", moved)
    analyst.open(path)
    assert (analyst.project.data.path, analyst.session.path) == (moved, path)


def test_changed_data_is_recounted_only_on_request(analyst, path, edited):
    menu(analyst, "save")
    loans(800, seed=1).to_csv(path.parent / "data.csv", index=False)
    asked = analyst.will_answer("Keep the saved counts")
    analyst.open(path)
    assert "it has 800 rows, and that had 600" in asked[0]
    assert (analyst.project, analyst.session.has_data) == (edited, False)
    analyst.will_answer("Recount")
    analyst.open(path)
    assert cuts(analyst.project, "age") == cuts(edited, "age")
    assert {
        v.current.tally.count.sum() for v in analyst.project.variables.values() if v.binning
    } == {800}
    assert (load_project(path), analyst.session.unsaved) == (edited, True)


def test_bins_stay_and_can_be_edited_without_their_plugin(analyst, path):
    project, gone = load_project(path), Method("gone")
    age = project.variables["age"]
    age = replace(age, method=gone, binning=replace(age.binning, method=gone))
    save_project(project.with_variables({"age": age}), path)
    analyst.open(path)
    assert analyst.project.variables["age"] == age
    assert "'gone' is not installed" in analyst.go_to("Data").notices.text
    add_cut(analyst, "age", 33.5)
    assert set(cuts(analyst.project, "age")) == {33.5, *age.binning.bins.cuts}


@pytest.mark.parametrize("where", ["job", "exit", "slot"])
def test_an_unexpected_error_is_shown_and_logged_without_values(analyst, edited, tmp_path, where):
    secret = "Mr " + "Customer 4711"

    def fail(*_):
        try:
            float(secret)
        except ValueError as error:
            raise (SystemExit if where == "exit" else KeyError)(secret) from error

    with guarded(analyst.window):
        if where == "slot":
            analyst.session.said.connect(fail)
            analyst.session.said.emit("")
            analyst.session.said.disconnect(fail)
        else:
            analyst.session.tasks.start("faulty", "", fail, sys.exit)
        analyst.settle()
    log = tmp_path / "home" / "errors.log"
    assert str(log) in analyst.window.banner.text
    assert "caused by ValueError" in log.read_text()
    assert "test_saving.py" in log.read_text()
    assert "Customer" not in log.read_text()
    add_cut(analyst, "age", 44.5)
    assert {33.5, 44.5} <= set(cuts(analyst.project, "age"))
