"""What the tests of opening, saving and recovering share."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scoredesk.gui.shell.import_preview import Preview
from tests.gui.analyst import LEFT


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A folder of its own for each test's unsaved work and error log."""
    monkeypatch.setenv("SCOREDESK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def menu(analyst, command):
    """Choose a command of the window's menus."""
    action = analyst.window.commands[command]
    assert action.isEnabled()
    action.trigger()
    analyst.settle()
    refocus(analyst)


def refocus(analyst):
    """With no window manager, nothing gives the focus back when a dialog closes."""
    if QApplication.activeModalWidget() is None:
        analyst.window.activateWindow()
        QApplication.processEvents()


def add_cut(analyst, variable, cut):
    refocus(analyst)
    page = analyst.go_to("Bins")
    page.show_variable(variable)
    analyst.settle()
    analyst.type(page.bench.new_cut, str(cut))
    assert cut in cuts(analyst.project, variable)


def cuts(project, variable):
    return project.variables[variable].binning.bins.cuts


def pick(analyst, caption):
    """Click an entry of the menu that has dropped down."""
    popup = QApplication.activePopupWidget()
    action = next(action for action in popup.actions() if action.text() == caption)
    QTest.mouseClick(popup, LEFT, pos=popup.actionGeometry(action).center())
    analyst.settle()
    refocus(analyst)


def preview(analyst):
    """The import preview, once it has read the file; None if there is none."""
    dialog = QApplication.activeModalWidget()
    if not isinstance(dialog, Preview):
        return None
    analyst.wait_until(lambda: not dialog.tasks.running)
    QApplication.processEvents()  # which shows the buttons that have just been added
    return dialog


def autosaved(analyst):
    """Wait until the autosave, by its own clock, has caught up."""
    QTest.qWait(250)
    analyst.wait_until(lambda: not analyst.window.files.autosave.tasks.running)
