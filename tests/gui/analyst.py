"""Works the window with real mouse and key events."""

import time

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

LEFT = Qt.MouseButton.LeftButton
NO_KEY = Qt.KeyboardModifier.NoModifier


class Analyst:
    def __init__(self, window):
        self.window = window

    @property
    def session(self):
        return self.window.session

    @property
    def project(self):
        return self.session.project

    @property
    def page(self):
        return self.window.workspace.current

    def wait_until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            if condition():
                return
            assert time.monotonic() < deadline, "the window never got there"
            time.sleep(0.002)

    def settle(self):
        """Wait until every job has ended."""
        for _ in range(2):
            self.wait_until(
                lambda: (
                    not self.window.tasks.running
                    and not (self.session and self.session.tasks.running)
                )
            )

    def open(self, path):
        self.window.files.open(path)
        self.settle()

    def go_to(self, title):
        tabs = self.window.workspace.tabs
        index = [tabs.tabText(i) for i in range(tabs.count())].index(title)
        self.click(tabs, tabs.tabRect(index).center())
        return self.page

    def click(self, widget, at=None, modifier=NO_KEY):
        QTest.mouseClick(widget, LEFT, modifier, widget.rect().center() if at is None else at)
        self.settle()

    def double_click(self, widget, at):
        QTest.mouseClick(widget, LEFT, NO_KEY, at)
        QTest.mouseDClick(widget, LEFT, NO_KEY, at)
        QTest.mouseRelease(widget, LEFT, NO_KEY, at)
        self.settle()

    def hold_and_move(self, widget, start, end):
        QTest.mousePress(widget, LEFT, NO_KEY, start)
        for step in range(1, 7):
            QTest.mouseMove(widget, start + (end - start) * (step / 6))
            QApplication.processEvents()

    def release(self, widget, at):
        QTest.mouseRelease(widget, LEFT, NO_KEY, at)
        self.settle()

    def drag(self, widget, start, end):
        self.hold_and_move(widget, start, end)
        self.release(widget, end)

    def press(self, keys):
        """A key such as "Ctrl+Z", sent to whatever has the focus."""
        combination = QKeySequence(keys)[0]
        if QApplication.activeWindow() is None:  # with no window manager, a popup keeps the focus
            self.window.activateWindow()
            self.wait_until(self.window.isActiveWindow)
        target = QApplication.focusWidget() or self.window
        QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
        self.settle()

    def type(self, field, text):
        """Replace a field's text and press Enter."""
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def choose(self, box, caption):
        """Pick an entry from a combo box's list."""
        index = box.findText(caption)
        assert index >= 0, f"{caption!r} is not offered"
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(index, 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        box.window().activateWindow()
        self.settle()

    def choose_target(self, name):
        self.choose(self.go_to("Data").target.column, name)

    def cell(self, table, item, title):
        """Where a row's cell is, in the table's viewport."""
        column = [field.title for field in table.source.fields].index(title)
        index = table.source.index(list(table.source.items).index(item), column)
        table.scrollTo(index)
        return table.visualRect(index).center()

    def click_cell(self, table, item, title, modifier=NO_KEY):
        table.setFocus()
        self.click(table.viewport(), self.cell(table, item, title), modifier)

    def tick(self, table, item, title):
        cell = table.visualRect(table.indexAt(self.cell(table, item, title)))
        self.click(table.viewport(), QPoint(cell.left() + 10, cell.center().y()))

    def type_in_cell(self, table, item, title, text):
        self.double_click(table.viewport(), self.cell(table, item, title))
        editors = [e for e in table.viewport().findChildren(QLineEdit) if e.isVisible()]
        self.type(editors[0], text)

    def read(self, table, title):
        """A column's cells as they are shown."""
        source = table.source
        column = [field.title for field in source.fields].index(title)
        return [source.index(row, column).data() for row in range(source.rowCount())]

    def will_answer(self, *answers):
        """Answer the next dialogs: with a button's text, or a path. Returns the questions asked."""
        asked, waiting = [], list(answers)
        timer = QTimer(self.window, interval=10)

        def answer():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                return
            reply = waiting.pop(0)
            if not waiting:
                timer.stop()
            if isinstance(dialog, QFileDialog):
                asked.append(dialog.windowTitle())
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
                dialog.accept()
            else:
                asked.append(dialog.text())
                buttons = {button.text().replace("&", ""): button for button in dialog.buttons()}
                QTest.mouseClick(buttons[reply], LEFT)

        timer.timeout.connect(answer)
        timer.start()
        return asked
