"""An evaluation's tables, each under a tab."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QTabBar, QToolButton

from scoredesk import sdk
from scoredesk.gui.pages.result_table import show_table
from scoredesk.gui.widgets.layout import ElidedLabel, column, plain_tip, row
from scoredesk.gui.widgets.table import TableView


class TableTabs(QFrame):
    def __init__(self, copy_button: QToolButton) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Tables")
        self.tabs.currentChanged.connect(self._show_current)
        self.view = TableView("Results")
        self._tables: Sequence[sdk.Table] = ()
        self._shared, self._owner = 0, ""
        self.whose = ElidedLabel("muted")
        self.whose.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        top = row(self.tabs, self.whose, 8, copy_button, 4, spacing=0)
        self.setLayout(column(top, self.view, margin=2, spacing=0))

    def show_tables(
        self, shared: Sequence[sdk.Table], own: Sequence[sdk.Table], owner: str
    ) -> None:
        """The tables that span the entries, and then those of the one named."""
        tables, self._shared, self._owner = [*shared, *own], len(shared), owner
        before = [table.key for table in self._tables]
        self._tables, keys = tables, [table.key for table in tables]
        if keys != before:
            shown = before[self.tabs.currentIndex()] if before else None
            with QSignalBlocker(self.tabs):
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for at, table in enumerate(tables):
                    self.tabs.addTab(table.title.replace("&", "&&"))
                    self.tabs.setTabToolTip(at, plain_tip(table.help))
                self.tabs.setCurrentIndex(keys.index(shown) if shown in keys else 0)
        self._show_current()

    def bring_forward(self, key: str) -> None:
        for at, table in enumerate(self._tables):
            if table.key == key:
                self.tabs.setCurrentIndex(at)

    def _show_current(self) -> None:
        at = self.tabs.currentIndex()
        show_table(self.view, self._tables[at])
        self.whose.setText(self._owner if at >= self._shared else "")
