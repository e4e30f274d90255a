"""Opening data: by dialog, drop and paste, with the import preview, and when it goes wrong."""

import threading
import zipfile

import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QPushButton

from scoredesk.gui.shell import open_tasks
from scoredesk.io.project_file import load_project
from tests.gui.analyst import LEFT, NO_KEY
from tests.gui.working import add_cut, cuts, home, menu, pick, preview, refocus  # noqa: F401
from tests.modelling import loans


@pytest.fixture
def data(tmp_path):
    loans(400).to_csv(tmp_path / "loans.csv", index=False)
    return tmp_path / "loans.csv"


def written(tmp_path, content, name="data.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


def press(analyst, dialog, text):
    buttons = [b for b in dialog.findChildren(QPushButton) if b.text() == text and b.isVisible()]
    analyst.click(buttons[0])
    refocus(analyst)
    return preview(analyst)


def test_by_dialog_with_no_preview(analyst, data):
    asked = analyst.will_answer(data)
    analyst.press("Ctrl+O")
    assert (asked, preview(analyst)) == (["Open"], None)
    assert analyst.session.dataset.frame.shape == (400, 5)
    assert analyst.window.windowTitle().startswith("loans.csv")


def test_by_drop(analyst, data):
    content, copy = QMimeData(), Qt.DropAction.CopyAction
    content.setUrls([QUrl.fromLocalFile(data)])
    QApplication.sendEvent(
        analyst.window, QDragEnterEvent(QPoint(99, 99), copy, content, LEFT, NO_KEY)
    )
    QApplication.sendEvent(analyst.window, QDropEvent(QPointF(99, 99), copy, content, LEFT, NO_KEY))
    analyst.wait_until(lambda: analyst.session)
    assert analyst.project.data.path == str(data)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", "", "empty.csv: the file is empty"),
        ("junk.xlsx", bytes(range(256)), "junk.xlsx: it is damaged"),
        ("cut.scoredesk", '{"format": "scoredesk pro', "cut.scoredesk is damaged"),
        ("new.scoredesk", '{"format": "scoredesk project", "version": 999}', "newer ScoreDesk"),
    ],
)
def test_a_bad_file_is_named_and_what_is_open_stays(analyst, data, tmp_path, name, content, cause):
    analyst.open(data)
    session, path = analyst.session, written(tmp_path, content, name)
    before = path.read_bytes()
    analyst.open(path)
    assert cause in analyst.window.banner.text
    assert (analyst.session, path.read_bytes()) == (session, before)


def test_cancelling_stops_the_reading(analyst, data, monkeypatch):
    reading, go_on, shares = threading.Event(), threading.Event(), []
    load_table = open_tasks.load_table

    def slowly(origin, options, watch):
        def wait(share):
            shares.append(share)
            reading.set()
            go_on.wait(30)
            watch(share)

        return load_table(origin, options, wait)

    monkeypatch.setattr(open_tasks, "load_table", slowly)
    analyst.window.files.open(data)
    cancel = analyst.window.progress.cancel_button
    analyst.wait_until(lambda: reading.is_set() and cancel.isVisible())
    analyst.click(cancel)
    go_on.set()
    analyst.wait_until(lambda: "scoredesk open" not in [t.name for t in threading.enumerate()])
    assert (len(shares), analyst.session, analyst.window.banner.text) == (1, None, "")


def test_each_doubt_is_asked_and_the_answers_are_saved(analyst, tmp_path):
    analyst.open(written(tmp_path, "pay\topened\n1,250\t01/02/2024\n2,500\t03/04/2024\n"))
    dialog = preview(analyst)
    assert "'1,250'" in dialog.message.text
    assert not dialog.open_button.isEnabled()
    press(analyst, dialog, "It means 1.25")
    assert "'01/02/2024'" in dialog.message.text
    assert not dialog.open_button.isEnabled()
    press(analyst, dialog, "Month first")
    assert analyst.read(dialog.rows, "opened") == ["2024-01-02", "2024-03-04"]
    press(analyst, dialog, "Open")
    assert analyst.session.dataset.frame["pay"].tolist() == [1.25, 2.5]
    analyst.window.files.save_to(tmp_path / "p.scoredesk")
    analyst.settle()
    options = load_project(tmp_path / "p.scoredesk").data.options
    assert (options.decimal, options.day_first) == (",", False)
    analyst.open(tmp_path / "p.scoredesk")
    assert preview(analyst) is None
    assert analyst.session.dataset.frame["pay"].tolist() == [1.25, 2.5]


def test_choice_of_sheet_only_where_two_could_be_meant(analyst, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"note": ["Loans"]}).to_excel(book, sheet_name="Cover", index=False)
        loans(40).to_excel(book, sheet_name="2023", index=False)
    analyst.open(path)
    assert (preview(analyst), analyst.project.data.options.sheet) == (None, "2023")
    with pd.ExcelWriter(path, mode="a", engine="openpyxl") as book:
        loans(50).to_excel(book, sheet_name="2024", index=False, startrow=2)
    analyst.open(path)
    dialog = preview(analyst)
    assert not dialog.form.choices["separator"].isVisible()
    analyst.choose(dialog.form.choices["sheet"], "2024")
    assert preview(analyst).facts.text() == "50 rows · 5 columns"
    press(analyst, dialog, "Open")
    assert (analyst.project.data.options.sheet, analyst.project.data.rows) == ("2024", 50)


def test_choice_of_file_in_an_archive(analyst, tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("a.csv", "x,y\n1,2\n")
        archive.writestr("b&c.csv", "z,y\n3,4\n")
    analyst.open(tmp_path / "both.zip")
    press(analyst, press(analyst, preview(analyst), "b&&c.csv"), "Open")
    assert list(analyst.project.variables) == ["z", "y"]


def test_a_file_that_needs_an_option_opens_the_preview(analyst, tmp_path):
    analyst.open(written(tmp_path, "a b\n" + "1,5 x\n2,5,1 y\n" + "3,5 z\n" * 3))
    dialog = preview(analyst)
    assert "has 2 values" in dialog.message.text or "has 3 values" in dialog.message.text
    assert "--" not in dialog.message.text
    analyst.choose(dialog.form.choices["separator"], "Space")
    press(analyst, preview(analyst), "Open")
    assert list(analyst.project.variables) == ["a", "b"]


def test_every_choice_can_be_changed_in_the_preview(analyst, tmp_path):
    text = "一;二;三\n客户;分行;起始\n甲;12;45292\n乙;13;45323\n"
    analyst.will_answer(written(tmp_path, text.encode("gbk")))
    menu(analyst, "import")
    dialog = preview(analyst)
    assert dialog.form.choices["separator"].currentText() == "Semicolon (found)"
    analyst.choose(dialog.form.choices["encoding"], "UTF-8")
    assert "not all utf-8" in preview(analyst).message.text
    assert not dialog.open_button.isEnabled()
    analyst.choose(dialog.form.choices["encoding"], "Chinese, GBK")
    preview(analyst)
    analyst.type(dialog.form.header_row, "2")
    for name, kind in (("分行", "Text"), ("起始", "Date")):
        analyst.click_cell(preview(analyst).types, name, "Read as")
        pick(analyst, kind)
    assert analyst.read(preview(analyst).types, "Read as") == ["text ▾", "text ▾", "date ▾"]
    press(analyst, dialog, "Open")
    assert analyst.read(analyst.page.rows, "起始") == ["2024-01-01", "2024-02-01"]
    assert analyst.project.data.options.text_columns == ("分行",)


def test_cancelling_the_preview_keeps_what_is_open(analyst, data, tmp_path):
    analyst.open(data)
    session = analyst.session
    analyst.open(written(tmp_path, "1,2\n3,4\n5,6\n"))
    assert press(analyst, preview(analyst), "Cancel") is None
    assert analyst.session is session


def test_reading_again_keeps_the_hand_edits(analyst, data):
    analyst.open(data)
    analyst.choose_target("bad")
    add_cut(analyst, "age", 33.5)
    edited = cuts(analyst.project, "age")

    def read_as_text(name):
        analyst.click(analyst.go_to("Data").options_button)
        analyst.click_cell(preview(analyst).types, name, "Read as")
        pick(analyst, "Text")
        press(analyst, preview(analyst), "Open")

    read_as_text("noise")
    assert analyst.project.variables["noise"].current.bins.groups is not None
    assert (cuts(analyst.project, "age"), analyst.session.unsaved) == (edited, True)
    analyst.click(analyst.go_to("Data").options_button)
    analyst.click_cell(preview(analyst).types, "age", "Read as")
    pick(analyst, "Text")
    dialog = preview(analyst)
    dialog.open_button.click()
    asked = analyst.will_answer("Cancel")
    analyst.settle()
    assert "'age' was a number, and is now a category" in asked[0]
    assert cuts(analyst.project, "age") == edited


def test_a_pasted_table_is_cleaned_like_a_file_and_saved_beside_the_project(analyst, data):
    analyst.open(data)
    analyst.choose_target("bad")
    from_file = analyst.project.variables
    cells = loans(400).to_csv(sep="\t", decimal=",", index=False, lineterminator="\r\n")
    QApplication.clipboard().setText(cells)
    refocus(analyst)
    analyst.will_answer("Discard")
    analyst.press("Ctrl+Shift+V")
    refocus(analyst)
    assert (analyst.project.data.path, analyst.session.unsaved) == (None, True)
    analyst.choose_target("bad")
    assert analyst.project.variables == from_file
    path = data.with_name("pasted.scoredesk")
    refocus(analyst)
    analyst.will_answer(path)
    analyst.press("Ctrl+S")
    assert not analyst.session.unsaved
    analyst.open(path)
    assert analyst.project.variables == from_file
    assert [analyst.project.data.path] == list(map(str, data.parent.glob("pasted.*.parquet")))
    assert (analyst.session.has_data, analyst.session.unsaved) == (True, False)


def test_pasting_what_is_no_table(analyst):
    QApplication.clipboard().setText("hello")
    analyst.press("Ctrl+Shift+V")
    assert (analyst.session, "no table" in analyst.window.banner.text) == (None, True)
