"""Working the menu bar with the mouse, and finding the dialog that it opened."""

from PySide6.QtTest import QTest

from tests.gui.analyst import LEFT


def entry(menu, text):
    return next(action for action in menu.actions() if action.text().replace("&", "") == text)


def choose_from_menu(analyst, title, text):
    bar = analyst.window.menuBar()
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(entry(bar, title)).center())
    (menu,) = (one for one in bar.children() if one.inherits("QMenu") and one.isVisible())
    analyst.click(menu, menu.actionGeometry(entry(menu, text)).center())


def shown(analyst, kind):
    (dialog,) = (one for one in analyst.window.findChildren(kind) if one.isVisible())
    return dialog
