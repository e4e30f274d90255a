import re

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QImage, QKeySequence

from scoredesk.gui.shell.help import guide, manual
from scoredesk.gui.shell.help.guide import GuideDialog
from scoredesk.gui.shell.help.shortcuts import ShortcutsDialog
from scoredesk.gui.shell.page_list import PAGES
from tests.gui.menus import choose_from_menu, shown


@pytest.fixture
def dialog(analyst, tmp_path, monkeypatch):
    """The guide, on pages of its own."""
    (tmp_path / "images").mkdir()
    picture = QImage(3000, 300, QImage.Format.Format_RGB32)
    picture.fill(QColor("#ff00ff"))
    picture.save(str(tmp_path / "images" / "wide.png"))
    pages = {
        "guide.md": "# Start\n\n[Go on](other.md#the-woe-table)\n\n![Wide](images/wide.png)",
        "other.md": "# Another\n\n"
        + "Text.\n\n" * 99
        + "## The `woe` table\n\n"
        + "Odds.\n\n" * 99,
    }
    for name, text in pages.items():
        (tmp_path / name).write_text(text)
    for module in (guide, manual):
        monkeypatch.setattr(module, "docs_folder", lambda: tmp_path)
    analyst.press("F1")
    return shown(analyst, GuideDialog)


def test_the_guide_comes_first_with_its_picture_fitted(analyst, dialog):
    assert analyst.read(dialog.contents, "Page") == ["Start", "Another"]
    for width in (780, 600):
        dialog.resize(width, 500)
        analyst.settle()
        view = dialog.reader.viewport().grab().toImage()
        middle, edge = (
            {view.pixelColor(x, y).name() for y in range(view.height())}
            for x in (view.width() - 30, view.width() - 5)
        )
        assert "#ff00ff" in middle - edge


def test_a_link_leads_to_its_heading(analyst, dialog):
    reader = dialog.reader
    place = reader.cursorRect(reader.document().find("Go")).center()
    analyst.click(reader.viewport(), place)
    assert dialog.contents.selected == [reader.topic]
    assert reader.cursorForPosition(QPoint(30, 10)).block().text() == "The woe table"


def test_searching_lists_the_pages_and_marks_the_places(analyst, dialog):
    analyst.type(dialog.search, "ODDS")
    assert analyst.read(dialog.contents, "Page") == ["Another"]
    assert len(dialog.reader.extraSelections()) == 99
    assert dialog.reader.verticalScrollBar().value() > 0


def test_the_real_pages_open_from_the_menu(analyst):
    choose_from_menu(analyst, "Help", "Writing Plugins")
    assert "class TreeBinner(Binner):" in shown(analyst, GuideDialog).reader.toPlainText()


def test_every_link_and_picture_of_the_docs_works_offline():
    pages = {topic.path.name: topic.html for topic in manual.read_topics()}
    broken = []
    for name, html in pages.items():
        for link in re.findall(r'(?:href|src)="(?!https?:)([^"]+)"', html):
            path, _, anchor = link.partition("#")
            is_picture = path.startswith("images/") and (manual.docs_folder() / path).is_file()
            target = pages.get(path or name)
            if not (is_picture or (target and (not anchor or f'id="{anchor}"' in target))):
                broken.append(f"{name}: {link}")
    assert broken == []


def test_the_list_holds_every_key_and_none_is_used_twice(analyst, sample_path):
    choose_from_menu(analyst, "Help", "Keyboard Shortcuts")  # with no project open
    dialog = shown(analyst, ShortcutsDialog)
    listed = {
        (at, key) for at, _, keys in dialog.table.source.items for key in keys.split("  or  ")
    }
    analyst.type(dialog.search, "merge")
    assert "M" in analyst.read(dialog.table, "Keys")
    dialog.close()

    def keys(actions):
        native = QKeySequence.SequenceFormat.NativeText
        return [key.toString(native) for one in actions for key in actions[one.id].shortcuts()]

    analyst.open(sample_path)
    general = keys(analyst.window.commands)
    assert {("Anywhere", key) for key in general} <= listed
    for title in PAGES:
        own = keys(analyst.go_to(title).commands)
        assert {(title, key) for key in own} <= listed
        assert len({*own, *general}) == len(own) + len(general)
