"""A dialog with the same margins and buttons as every other."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from scoredesk.gui.widgets.layout import Item, column
from scoredesk.gui.widgets.tab_order import order_tabs
from scoredesk.gui.widgets.theme import MARGIN


class Dialog(QDialog):
    """It is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def lay_out(self, *items: Item, size: tuple[int, int] | None = None) -> None:
        self.setLayout(column(*items, margin=MARGIN))
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)  # or Enter in a field would press the first of them
        if size is not None:
            self.resize(QSize(*size).boundedTo(self.screen().availableSize() * 0.9))

    def focusNextPrevChild(self, forward: bool) -> bool:
        order_tabs(self)
        return super().focusNextPrevChild(forward)

    def bring_forward(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
