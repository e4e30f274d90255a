"""The Categories tab: every level with its figures, beside the bins that it may move to."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from scoredesk.binning.evidence.levels import Price
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.classes import OrderedClasses
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.levels.bin_board import BinBoard
from scoredesk.gui.pages.bins.levels.grouping import NEW_BIN, Grouping
from scoredesk.gui.pages.bins.levels.level_list import LevelList
from scoredesk.gui.pages.bins.naming import rename_bin
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.fields import Choice, search_box
from scoredesk.gui.widgets.layout import ElidedLabel, column, frame, label, plain_tip, row, splitter

_MOST_IN_MENU = 30
_HINT = "Select categories, and each bin shows the price of moving them there."
_HOW_TO_MOVE = "Drag, click a price, or press ← →."
_SEARCH_HELP = "Part of a name, or several names with commas between. Enter selects them all (/)."


class Categories(QWidget):
    """`bin_under` finds the chart's bin at a point on the screen, so that a drag may end there."""

    # It asks to be shown, with the room that `is_enlarged` says.
    wanted = Signal()

    def __init__(
        self, editor: Editor, commands: Actions, bin_under: Callable[[QPoint], int | None]
    ) -> None:
        super().__init__()
        self._editor, self._commands, self._bin_under = editor, commands, bin_under
        self._name: str | None = None
        self.is_enlarged = False
        self.grouping = grouping = Grouping(editor)
        self.table = LevelList(grouping)
        self.board = BinBoard(grouping, partial(rename_bin, editor))
        self.search = search_box("Find", lambda: self.table.search(self.search.text()))
        self.search.setAccessibleName("Find categories")
        self.search.setToolTip(plain_tip(_SEARCH_HELP))
        self.search.returnPressed.connect(self._select_found)
        self.measure = Choice({}, grouping.measure_class, "What is drawn for each category.")
        self.measure.setAccessibleName("Drawn")
        self.measure.setMinimumContentsLength(9)
        self.status = ElidedLabel("muted")
        side = QWidget()
        tools = row(self.search, self.measure, commands.button("enlarge", "Enlarge"), spacing=4)
        side.setLayout(column(tools, self.board, spacing=0))
        side.setMinimumWidth(32 * self.fontMetrics().horizontalAdvance("0"))
        parts = splitter(Qt.Orientation.Horizontal, {self.table: 68, side: 32})
        self.setLayout(column(parts, row(4, self.status), margin=2, spacing=2))
        self.setFocusProxy(self.table)
        self._carried_text = label()
        self.tag = frame("notice", row(self._carried_text, margin=4))
        self.tag.setParent(self)
        self.tag.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.tag.hide()
        for table in (self.table, self.board):
            table.carried.connect(self._carry)
            table.lingered.connect(self._scroll)
            table.dropped.connect(self._drop)
            table.given_up.connect(self.tag.hide)
            table.name_wanted.connect(self.type_name)
            table.menu_wanted.connect(self.show_menu)
        editor.settled.connect(self._follow)
        grouping.regrouped.connect(self._offer_measures)
        for signal in (grouping.regrouped, grouping.changed, grouping.aimed):
            signal.connect(self._say)

    @property
    def has_levels(self) -> bool:
        binning = self._editor.committed
        return binning is not None and not binning.bins.numeric and self._editor.session.has_data

    @property
    def height_needed(self) -> int:
        """To show every level and every bin, whether or not they are listed yet."""
        bins = self._editor.bins
        groups = (bins.groups if bins else None) or ()
        lines = max(sum(map(len, groups)) + 2, 2.2 * len(groups) + 4)
        return round((lines + 2.4) * self.table.verticalHeader().defaultSectionSize())

    def focus_list(self) -> None:
        self.wanted.emit()
        self.table.setFocus()

    def focus_search(self) -> None:
        self.wanted.emit()
        self.search.setFocus()
        self.search.selectAll()

    def toggle_enlarged(self) -> None:
        self.is_enlarged = not self.is_enlarged
        self._commands["enlarge"].setIconText("Shrink" if self.is_enlarged else "Enlarge")
        self.focus_list()

    def type_name(self) -> None:
        """Of the board's current bin, or else of the first selected level's."""
        grouping, index = self.grouping, self.board.current
        if grouping.chosen and not self.board.hasFocus():
            index = grouping.homes[grouping.chosen[0]]
        if index is not None:
            self.board.type_name(index)

    def show_menu(self, point: QPoint | None = None) -> None:
        grouping, menu = self.grouping, QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        open_to = (at for at in grouping.destinations[:-1] if isinstance(grouping.price(at), Price))
        for into in (*islice(open_to, _MOST_IN_MENU), NEW_BIN):
            if grouping.price_text(into):
                text = f"Move to {grouping.title(into)}".replace("&", "&&").replace("\t", " ")
                text = "Move to a New Bin" if into == NEW_BIN else text
                menu.addAction(f"{text}\t{self._price(into)}", partial(grouping.drop, into))
        menu.addSeparator()
        if grouping.chosen:
            menu.addAction("Name the Bin…", self.type_name)
        self._commands.fill(menu, ["find-category", "enlarge"])
        menu.popup(
            point
            or self.table.mapToGlobal(self.table.visualRect(self.table.currentIndex()).center())
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def _follow(self) -> None:
        if self._editor.name != self._name:
            self._name = self._editor.name
            self.search.clear()
        if self.isVisible():
            self.grouping.follow()

    def _offer_measures(self) -> None:
        figures = self.grouping.figures
        classes = figures.classes if figures else ()
        self.measure.setVisible(bool(classes))
        if figures is not None and classes:
            notch = {None: "Mean notch"} if isinstance(classes, OrderedClasses) else {}
            self.measure.offer({**notch, **{name: f"Share of {name}" for name in classes}})
            at = figures.measure.of_class
            self.measure.show_value(None if at is None else classes[at])

    def _select_found(self) -> None:
        if self.table.source.items:
            self.grouping.choose(self.table.source.items)
            self.table.setFocus()

    def _say(self) -> None:
        grouping, text = self.grouping, _HINT
        if grouping.aim is not None:
            ending = "" if self.tag.isVisible() else " Enter moves, and Esc leaves it."
            text = grouping.status + ending
        elif grouping.chosen:
            text = f"{grouping.status} {_HOW_TO_MOVE}"
        elif self.search.text() and not self.table.source.items:
            text = "No category has that in its name."
        self.status.setText(text)
        self.status.setToolTip(plain_tip(text))
        self._commands.refresh()

    def _price(self, into: int) -> str:
        binning, text = self.grouping.binning, self.grouping.price_text(into)
        return f"{STRENGTH_NAMES[binning.tally.kind]} {text}" if binning and text else ""

    def _aim(self, point: QPoint) -> None:
        for table in (self.table, self.board):
            inside = table.viewport().mapFromGlobal(point)
            if table.viewport().rect().contains(inside):
                self.grouping.aim_at(table.destination_at(inside))
                return
        if self._editor.binning is not self._editor.committed:
            self.grouping.aim_at(None)  # the chart's bins must be the committed ones
        self.grouping.aim_at(self._bin_under(point), preview=False)

    def _carry(self, point: QPoint) -> None:
        grouping = self.grouping
        self.tag.show()
        self._aim(point)
        price = "" if grouping.aim is None else self._price(grouping.aim)
        where = (
            f" → {grouping.title(grouping.aim)}   {price}"
            if grouping.aim is not None and price
            else ""
        )
        self._carried_text.setText(grouping.chosen_text + where)
        self.tag.adjustSize()
        place = self.mapFromGlobal(point) + QPoint(14, 12)
        self.tag.move(
            min(max(place.x(), 0), self.width() - self.tag.width()),
            min(max(place.y(), 0), self.height() - self.tag.height()),
        )
        self.tag.raise_()

    def _scroll(self, point: QPoint) -> None:
        for table in (self.table, self.board):
            table.scroll_near(point)
        self._carry(point)

    def _drop(self, point: QPoint) -> None:
        self._aim(point)
        self.tag.hide()
        if self.grouping.aim is not None:
            self.grouping.drop(self.grouping.aim)
