"""A hand that works the window at random."""

import gc
import random
from collections import Counter

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsView,
    QInputDialog,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QWidget,
)

from scoredesk.gui.pages.database_dialog import DatabaseDialog
from scoredesk.gui.pages.order_dialog import OrderDialog
from scoredesk.gui.widgets.dialog import Dialog
from tests.gui.analyst import LEFT, NO_KEY
from tests.gui.working import refocus

PAGES = [*["Data"] * 2, *["Bins"] * 4, *["Model"] * 4, "Evaluate", "Export", "Monitor"]
TYPED = ["", "0", "1", "3", "0.3", "42.5", "-9", "1e999", "60/20/20", "rent", "1,250", "<b>", "nan"]
KEYS = ["Left", "Right", "Up", "Down", "PageDown", "Delete", "Space", "Return", "Escape", "Tab"]
WRITTEN = [
    "debt / income",
    "age > 70",
    "home = 'rent' AND debt > 0.4",
    "bad = 1",
    "CASE WHEN age < 30 THEN home ELSE branch END",
    "MONTH(opened)",
    "burden * 2",
    "TRUE",
    "age +",
    "A 8%, B 20%, C 40%, D",
    "A 540, B 500, C",
    "<b>",
]
TYPED_IN = (QLineEdit, QAbstractSpinBox, QPlainTextEdit)
WORKED = (QAbstractButton, QAbstractItemView, QComboBox, QTabBar, *TYPED_IN)


class Monkey:
    """It works whatever the page shows, and only sometimes waits for the jobs that it starts.

    It reads the files in `folder`, and writes under it. `reached` counts the dialogs and tabs.
    """

    def __init__(self, analyst, seed, folder):
        self.analyst, self.chance, self.folder = analyst, random.Random(seed), folder
        self.done, self.reached, self.tried = Counter(), Counter(), Counter()
        (folder / "written").mkdir()
        timer = QTimer(analyst.window, interval=5)
        # A timer waits for its own slot, and one answer may bring up another question.
        timer.timeout.connect(lambda: QTimer.singleShot(0, timer, self.dismiss))
        timer.start()

    def dismiss(self):
        """Answer at random whatever waits for an answer before the program goes on."""
        if (popup := QApplication.activePopupWidget()) is not None:
            actions = [action for action in popup.actions() if action.isEnabled()]
            popup.close()
            if actions:
                self.chance.choice(actions).trigger()
        elif isinstance(dialog := QApplication.activeModalWidget(), QMessageBox):
            self.chance.choice(dialog.buttons()).click()
        elif isinstance(dialog, QFileDialog):
            self.choose_file(dialog)
        elif isinstance(dialog, QInputDialog):
            dialog.setTextValue(self.chance.choice(TYPED))
            dialog.accept()
        elif isinstance(dialog, OrderDialog):
            self.reached["OrderDialog"] += 1
            dialog.table.select_items(self.chance.sample(dialog.table.levels, 1))
            QTest.keyClick(dialog.table, self.chance.choice([Qt.Key.Key_Space, Qt.Key.Key_Down]))
            self.chance.choice(list(dialog.buttons.values())).click()
            dialog.ok_button.click()
            dialog.close()
        elif dialog is not None and self.dialog is None:
            dialog.reject()

    @property
    def dialog(self):
        """The one to work, if any. A host that was typed at random must never be called."""
        dialog = QApplication.activeModalWidget()
        is_worked = isinstance(dialog, Dialog) and not isinstance(dialog, DatabaseDialog)
        return dialog if is_worked else None

    def choose_file(self, dialog):
        if dialog.fileMode() is QFileDialog.FileMode.Directory:
            path = self.folder / "written"
        elif dialog.acceptMode() is QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / "written" / f"file{self.chance.getrandbits(48)}"
        elif "scoredesk" in dialog.nameFilters()[0]:
            path = self.folder / "finished.scoredesk"
        else:
            path = self.folder / self.chance.choice(["later.csv", "rejects.csv", "loans.csv"])
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def work_a_dialog(self):
        """Some of its fields, and then its main button. It is cancelled if that is refused."""
        dialog = self.dialog
        self.reached[type(dialog).__name__] += 1
        for _ in range(self.chance.randrange(6)):
            if self.dialog is dialog:
                self.work_a_field()
        if self.dialog is dialog:
            self.write(self.shown(QPlainTextEdit))
            self.analyst.settle()
        if self.dialog is dialog:
            buttons = self.shown(QPushButton)
            if main := [button for button in buttons if button.property("role") == "primary"]:
                self.analyst.click(main[-1])
        if self.dialog is dialog:
            dialog.reject()

    def write(self, fields):
        for field in fields:
            field.selectAll()
            QTest.keyClicks(field, self.chance.choice(WRITTEN))

    def act(self):
        actions = {
            self.turn_page: 8,
            self.turn_tab: 8,
            self.drag_on_chart: 16,
            self.work_a_field: 26,
            self.run_a_command: 24,
            self.press_a_key: 8,
            self.undo: 9,
            self.redo: 5,
        }
        before = self.analyst.session.undo_stack.to_undo
        self.chance.choices(list(actions), list(actions.values()))[0]()
        self.dismiss()
        while self.dialog is not None:
            self.work_a_dialog()
        refocus(self.analyst)
        if self.chance.random() < 0.8:
            self.analyst.settle()
        after = self.analyst.session.undo_stack.to_undo
        if after is not None and after is not before:
            self.done[after.label] += 1
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect(0)

    def shown(self, *kinds):
        widgets = (self.dialog or self.analyst.page).findChildren(QWidget)
        return [w for w in widgets if isinstance(w, kinds) and w.isVisible() and w.isEnabled()]

    def seldom_tried(self, things):
        """One of them. What is seldom on offer is then taken when it is."""

        def name(one):
            is_named = isinstance(one, QAbstractButton | QAction)
            return type(one), one.text() if is_named else one.accessibleName()

        (chosen,) = self.chance.choices(
            things, [(1 + self.tried[name(one)]) ** -2 for one in things]
        )
        self.tried[name(chosen)] += 1
        return chosen

    def point(self, widget):
        return QPoint(*(self.chance.randrange(max(n, 1)) for n in widget.size().toTuple()))

    def turn_page(self):
        self.analyst.go_to(self.chance.choice(PAGES))

    def turn_tab(self):
        if bars := self.shown(QTabBar):
            bar = self.chance.choice(bars)
            at = self.chance.choice([at for at in range(bar.count()) if bar.isTabVisible(at)])
            self.reached[bar.tabText(at)] += 1
            QTest.mouseClick(bar, LEFT, NO_KEY, bar.tabRect(at).center())

    def drag_on_chart(self):
        if not (charts := self.shown(QGraphicsView)):
            return self.work_a_field()
        view = self.chance.choice(charts).viewport()
        start, end = self.point(view), self.point(view)
        if self.chance.random() < 0.4:
            return self.analyst.double_click(view, start)
        for _ in range(30 * (self.chance.random() < 0.7)):  # feel for a cut, as a hand does
            QTest.mouseMove(view, start)
            if view.cursor().shape() is not Qt.CursorShape.ArrowCursor:
                break
            start += QPoint(7, 0)
        self.analyst.hold_and_move(view, start, end)
        return QTest.mouseRelease(view, LEFT, NO_KEY, end)

    def work_a_field(self):
        if not (fields := self.shown(*WORKED)):
            return
        field = self.seldom_tried(fields)
        if isinstance(field, QComboBox):
            field.setFocus()
            QTest.keyClick(field, self.chance.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        elif isinstance(field, QPlainTextEdit):
            self.write([field])
        elif isinstance(field, QLineEdit | QAbstractSpinBox):
            searching = isinstance(field, QLineEdit) and field.isClearButtonEnabled()
            self.analyst.type(field, self.chance.choice(["", "", "e"] if searching else TYPED))
        else:
            surface = field.viewport() if isinstance(field, QAbstractItemView) else field
            keys = self.chance.choice([NO_KEY, NO_KEY, Qt.KeyboardModifier.ShiftModifier])
            at = self.point(surface)
            QTest.mouseClick(surface, LEFT, keys, at)
            if surface is not field and surface.isVisible() and self.chance.random() < 0.4:
                QTest.mouseDClick(surface, LEFT, keys, at)
                QTest.mouseRelease(surface, LEFT, keys, at)

    def run_a_command(self):
        if (tables := self.shown(QAbstractItemView)) and self.chance.random() < 0.5:
            surface = self.chance.choice(tables).viewport()  # many commands need a selection
            QTest.mouseClick(surface, LEFT, NO_KEY, self.point(surface))
        commands = self.analyst.page.commands
        actions = [commands[command.id] for command in self.analyst.page.command_table()]
        if enabled := [action for action in actions if action.isEnabled()]:
            self.seldom_tried(enabled).trigger()

    def press_a_key(self):
        key = getattr(Qt.Key, f"Key_{self.chance.choice(KEYS)}")
        QTest.keyClick(QApplication.focusWidget() or self.analyst.window, key)

    def undo(self):
        self.analyst.window.commands["undo"].trigger()

    def redo(self):
        self.analyst.window.commands["redo"].trigger()
