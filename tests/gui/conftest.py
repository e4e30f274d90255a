import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Qt

from scoredesk.gui.shell.window import MainWindow
from scoredesk.gui.tasks import wait_for_threads
from scoredesk.gui.widgets import theme
from tests.gui.analyst import Analyst
from tests.gui.server import server  # noqa: F401


@pytest.fixture
def analyst(qtbot, qapp, tmp_path):
    """A real window at 1280x720 with settings of its own, and the hands to work it."""
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)  # which take no Qt events
    qapp.setOrganizationName("ScoreDeskTests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    if qapp.property("theme") != "light":
        theme.apply("light")
    gc.disable()  # as in the application: a worker thread must not collect Qt objects
    window = MainWindow()
    window.resize(1280, 720)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield Analyst(window)
    window.show_session(None)
    window.close()
    assert wait_for_threads(60)
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    gc.collect(1)
