"""What the tables of columns and rows share."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu

from scoredesk.gui.widgets.table import Index, TableView


class ChoosingTable(TableView):
    """A table of column names, in which a click or a key on some cells drops a menu."""

    def __init__(self, name: str, sortable: bool = False) -> None:
        super().__init__(name, sortable)
        self.clicked.connect(self._offer)

    def offer_choices(self, index: Index, names: list[str]) -> None:
        """Call `show_menu` if the cell has one. The choice is for all of `names`."""
        raise NotImplementedError

    def show_menu(
        self,
        index: Index,
        captions: Mapping[Any, str],
        ticked: Collection[object],
        chosen: Callable[[Any], object],
    ) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for choice, caption in captions.items():
            action = menu.addAction(caption)
            action.setCheckable(True)
            action.setChecked(any(choice is one for one in ticked))
            action.triggered.connect(lambda _=False, to=choice: chosen(to))
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft() + QPoint(0, 1)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_F2):
            self._offer(self.currentIndex())
            if self.findChild(QMenu) is not None:
                return
        super().keyPressEvent(event)

    def _offer(self, index: Index) -> None:
        if index.isValid():
            name, selected = self.source.items[index.row()], self.selected
            self.offer_choices(index, selected if name in selected else [name])
