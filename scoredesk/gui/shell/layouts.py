"""Remembering the window's size and where the analyst has dragged each divider."""

from functools import partial

from PySide6.QtCore import QByteArray, QSettings, QSize
from PySide6.QtWidgets import QSplitter, QWidget

from scoredesk.gui.widgets.layout import DRAGGED

_GROUP = "layout"
_AS_BUILT = "stateAsBuilt"


def restore_window(window: QWidget) -> None:
    saved = QSettings().value(f"{_GROUP}/window")
    # Qt brings back onto a screen a window that was left on one that has since gone.
    if not (isinstance(saved, QByteArray) and window.restoreGeometry(saved)):
        room = window.screen().availableSize() - QSize(8, 40)  # less the frame and title bar
        window.resize(room.boundedTo(QSize(1440, 900)))


def remember_window(window: QWidget) -> None:
    QSettings().setValue(f"{_GROUP}/window", window.saveGeometry())


def keep_dividers(page: QWidget, title: str) -> None:
    """Put a page's dividers where they were left, and remember each one that is dragged."""
    for number, splitter in enumerate(page.findChildren(QSplitter)):
        key = f"{_GROUP}/{title}/{splitter.orientation().name}{number}"
        splitter.setProperty(_AS_BUILT, splitter.saveState())
        if isinstance(saved := QSettings().value(key), QByteArray):
            splitter.restoreState(saved)
            splitter.setProperty(DRAGGED, True)
        splitter.splitterMoved.connect(partial(_remember_divider, splitter, key))


def reset_layout(window: QWidget) -> None:
    QSettings().remove(_GROUP)
    for splitter in window.findChildren(QSplitter):
        if (state := splitter.property(_AS_BUILT)) is not None:
            splitter.restoreState(state)
            splitter.setProperty(DRAGGED, False)
    window.showNormal()
    restore_window(window)


def _remember_divider(splitter: QSplitter, key: str, *_: int) -> None:
    splitter.setProperty(DRAGGED, True)
    QSettings().setValue(key, splitter.saveState())
