"""Typing the code and wording of each variable's reason, and of any bin's."""

from dataclasses import replace

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.session import Session
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import STRETCH, button, label, plain_tip, row, with_infinity
from scoredesk.jobs.reasons import set_reason
from scoredesk.model.card import make_scorecard
from scoredesk.model.reasons import CardReasons
from scoredesk.project.candidates import in_model
from scoredesk.project.change_log import logged
from scoredesk.project.state import Project

NAME, CODE, WORDING, LOST = range(4)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ACTION = "set reasons"
_ABOUT = (
    "Scored files, scoring code and reports give these in place of the variables' names. Open a "
    "variable to give a bin a code of its own. Those that share a code are one reason."
)


class _Cells(QStyledItemDelegate):
    """Only a code and a wording can be typed in."""

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return super().sizeHint(option, index) + QSize(16, 10)

    def createEditor(
        self,
        parent: QWidget,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> QWidget:
        return QLineEdit(parent) if index.column() in (CODE, WORDING) else None  # type: ignore[return-value]


class _Tree(QTreeWidget):
    def moveCursor(
        self, action: QTreeWidget.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Tab goes from a code to its wording and on to the next code, where a tree's goes down."""
        here = self.currentIndex()
        if action is self.CursorAction.MoveNext:
            line = here if here.column() < WORDING else self.indexBelow(here)
        elif action is self.CursorAction.MovePrevious:
            line = here if here.column() > CODE else self.indexAbove(here)
        else:
            return super().moveCursor(action, modifiers)
        return line.siblingAtColumn(WORDING if here.column() == CODE else CODE)


class ReasonDialog(Dialog):
    """`project` has the model open whose reasons these are."""

    def __init__(self, parent: QWidget, session: Session, project: Project) -> None:
        super().__init__(parent, "Reason Codes")
        self._session, self._project = session, project
        self.lines: dict[QTreeWidgetItem, tuple[str, str]] = {}
        self.tree = _Tree()
        self.tree.setAlternatingRowColors(True)
        self.tree.setAccessibleName("Reason codes")
        self.tree.setHeaderLabels(["Variable or bin", "Code", "Wording", "Points lost"])
        tip = "How far a bin falls short of its variable's best points; for a variable, the most."
        self.tree.headerItem().setToolTip(LOST, plain_tip(tip))
        self.tree.headerItem().setTextAlignment(LOST, _RIGHT)
        self.tree.setItemDelegate(_Cells(self.tree))
        self.tree.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        triggers = QTreeWidget.EditTrigger
        self.tree.setEditTriggers(
            triggers.DoubleClicked
            | triggers.SelectedClicked
            | triggers.AnyKeyPressed
            | triggers.EditKeyPressed
        )
        self._add_lines()
        self._show()
        header = self.tree.header()
        header.setSectionResizeMode(LOST, QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(False)
        header.setSectionResizeMode(WORDING, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(NAME, 260)
        header.resizeSection(CODE, 130)
        self.tree.itemChanged.connect(self._typed)
        self.problem, self.keep = Banner(), button("Keep", self._keep, "primary")
        self.lay_out(
            label(_ABOUT, "muted", wrap=True),
            self.tree,
            self.problem,
            row(STRETCH, button("Cancel", self.reject), self.keep),
            size=(900, 540),
        )
        self.tree.setCurrentItem(next(iter(self.lines)), CODE)
        self.tree.setFocus()

    def _add_lines(self) -> None:
        project = self._project
        assert project.model is not None
        card = make_scorecard(project.model, project.scaling)
        reasons = CardReasons(card, project.reason_codes)
        for one, lost in zip(card.characteristics, reasons.lost, strict=True):
            top = self._line(self.tree, one.name, card.show(lost.max()), one.name, "")
            for at in range(one.bins.size):
                contents = one.bins.contents(at)
                # A bin that loses nothing is never a reason.
                if lost[at] or project.reason_codes.own(one.name, contents):
                    self._line(top, one.bins.label(at), card.show(lost[at]), one.name, contents)
            for gone in reasons.lapsed:
                if gone.variable == one.name:
                    self._line(top, f"{gone.bin} (not on the card)", "", one.name, gone.bin)
            top.setExpanded(
                any(own.bin and own.variable == one.name for own in project.reason_codes.coded)
            )

    def _line(
        self, parent: QTreeWidget | QTreeWidgetItem, title: str, lost: str, variable: str, bin: str
    ) -> QTreeWidgetItem:
        title = with_infinity(title) if bin else title
        item = QTreeWidgetItem(parent, [title, "", "", lost])
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        item.setToolTip(NAME, plain_tip(title))
        item.setTextAlignment(LOST, _RIGHT)
        item.setForeground(LOST, QColor(theme.colours().muted))
        self.lines[item] = variable, bin
        return item

    def _show(self) -> None:
        codes = self._project.reason_codes
        with QSignalBlocker(self.tree):
            for item, subject in self.lines.items():
                code = codes.own(*subject)
                item.setText(CODE, code)
                item.setText(WORDING, codes.wordings.get(code, ""))
                item.setToolTip(WORDING, plain_tip(item.text(WORDING)))

    def _typed(self, item: QTreeWidgetItem, column: int) -> None:
        variable, bin = self.lines[item]
        code = item.text(CODE).strip()
        wording: str | None = item.text(WORDING)
        # A code that is in use brings its own wording, and a new one takes over that of the line.
        if column == CODE and (not code or code in self._project.reason_codes.wordings):
            wording = None
        try:
            self._project = set_reason(self._project, variable, code, wording, bin)
            self.problem.hide()
        except ScoreDeskError as error:
            self.problem.show_error(error)
        self._show()

    def _keep(self) -> None:
        whole, name = self._session.project, self._project.model_name

        def edit(project: Project) -> Project:
            changed = replace(project, reason_codes=self._project.reason_codes)
            # The session logs only what changes in the open model.
            return changed if name == whole.model_name else logged(project, changed, _ACTION)

        self._session.commit(_ACTION, in_model(whole, name, edit))
        self.accept()
