"""The style sheet belongs to the window, and must reach all that is built for it later."""

from PySide6.QtGui import QColor

from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import button


def test_an_open_dialog_follows_a_change_of_theme(analyst):
    dialog, primary = Dialog(analyst.window, "Question"), button("Go on", print, "primary")
    dialog.lay_out(primary)
    dialog.show()
    for choice, colours in {"dark": theme.DARK, "light": theme.LIGHT}.items():
        theme.apply(choice)
        analyst.settle()
        drawn = primary.grab().toImage()
        assert drawn.pixelColor(5, drawn.height() // 2) == QColor(colours.accent)
    dialog.close()
