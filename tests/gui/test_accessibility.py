from itertools import pairwise

import pytest
import shiboken6
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QScrollArea,
    QTabBar,
    QTableView,
    QWidget,
    QWidgetItem,
)

from scoredesk.gui.shell.page_list import PAGES
from scoredesk.gui.widgets.dialog import Dialog

# Qt gives these parts of their own, and names them itself.
COMPOUND = (QAbstractSpinBox, QComboBox, QGraphicsView, QLineEdit, QTableView)


def controls_in(root):
    def is_part(widget):
        parent = widget.parentWidget()
        return parent is not None and (isinstance(parent, COMPOUND) or is_part(parent))

    return [
        widget
        for widget in root.findChildren(QWidget)
        if widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
        and widget.window() is root.window()
        and not (is_part(widget) or isinstance(widget, QScrollArea))
    ]


def name_of(widget):
    return widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()) or ""


def where(widget):
    parent = widget.parentWidget()
    while not type(parent).__module__.startswith("scoredesk"):
        parent = parent.parentWidget()
    return f"{type(widget).__name__} {name_of(widget)!r} in {type(parent).__name__}"


def faults_of(analyst, root):
    """Controls that have no name, that Tab does not reach, or that it reaches out of order."""
    analyst.wait_until(analyst.window.progress.isHidden)
    controls = [one for one in controls_in(root) if one.isVisible()]
    faults = [f"no name: {where(one)}" for one in controls if not name_of(one)]
    # Within a group of radio buttons it is the arrow keys that move.
    stops = [
        one
        for one in controls
        if one.isEnabled() and not (one.inherits("QRadioButton") and not one.isChecked())
    ]
    places = {one: QRect(one.mapTo(root, QPoint()), one.size()) for one in controls}
    root.activateWindow()
    analyst.wait_until(root.isActiveWindow)
    min(stops, key=lambda one: places[one].topLeft().manhattanLength()).setFocus()
    visited = [QApplication.focusWidget()]
    for _ in range(200):  # in the guide, Tab first goes from link to link
        analyst.press("Tab")
        if QApplication.focusWidget() in visited[:-1]:
            break
        if QApplication.focusWidget() is not visited[-1]:
            visited.append(QApplication.focusWidget())
    faults += [f"not reached: {where(one)}" for one in stops if one not in visited]
    for one, after in pairwise(one for one in visited if one in places):
        here, there = places[one], places[after]
        if there.top() <= here.bottom() and there.left() <= here.right():
            faults.append(f"neither below nor to the right: {where(after)}, after {where(one)}")
    return faults


def test_every_page(analyst, sample_path):
    window = analyst.window
    faults = faults_of(analyst, window)
    analyst.open(sample_path)
    analyst.press("Tab")
    faults += ["Tab does not enter the page"] * (
        not analyst.page.isAncestorOf(window.focusWidget())
    )
    analyst.choose_target("creditability")
    analyst.click(analyst.go_to("Model").fit_button)
    for title in PAGES:
        page = analyst.go_to(title)
        faults += faults_of(analyst, window)
        if title == "Bins":
            page.show_variable("age_in_years")
            analyst.choose(page.panel.form.binner, "Best KS")  # its option's field is made late
            faults += faults_of(analyst, window)
        for tabs in filter(QWidget.isVisible, page.findChildren(QTabBar)):
            for index in range(1, tabs.count()):
                tabs.setCurrentIndex(index)
                analyst.settle()
                faults += faults_of(analyst, window)
    # A button or a chart that has never shown has no words yet.
    hidden = [c for c in controls_in(window) if not isinstance(c, QAbstractButton | QGraphicsView)]
    faults += [f"no name: {where(one)}" for one in hidden if not name_of(one)]
    assert not faults, "\n".join(sorted(set(faults)))


@pytest.mark.parametrize("command", ["plugins", "limits", "guide", "keys"])
def test_every_dialog(analyst, command):
    analyst.window.commands[command].trigger()
    analyst.settle()
    assert faults_of(analyst, analyst.window.findChild(Dialog)) == []


def test_tab_holds_no_layout_item(analyst, sample_path):
    """PySide would keep it after Qt had deleted it, and closing the project could then crash."""
    analyst.open(sample_path)
    analyst.choose_target("creditability")
    for title in PAGES:
        analyst.go_to(title)
        analyst.press("Tab")
        analyst.press("Tab")
    assert not [one for one in shiboken6.getAllValidWrappers() if isinstance(one, QWidgetItem)]
