"""An evaluation's tables, each under a tab."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QTabBar, QToolButton

from scoredesk import sdk
from scoredesk.gui.widgets.layout import ElidedLabel, column, plain_tip, row
from scoredesk.gui.widgets.table import Field, TableView

_WIDEST = 44


def show_table(view: TableView, table: sdk.Table, stretch: bool = False) -> None:
    """With `stretch`, the columns share the view's width."""
    texts, known = table.texts, view.source.fields
    # Columns only widen while the same table shows, so that they hold still during a drag.
    least = [f.width for f in known] if [f.title for f in known] == [*table.header] else None

    def field(at: int, title: str) -> Field:
        cells = [line[at] for line in table.rows]
        metrics = {line: cell for line, cell in enumerate(cells) if isinstance(cell, sdk.Metric)}
        width = min(max((len(line[at]) for line in texts), default=0) + 1, _WIDEST)
        return Field(
            title,
            lambda line: texts[line][at],
            0 if stretch else max(width * (1 if metrics else 0.86), least[at] if least else 0),
            numeric=bool(metrics),
            help=next((metric.help for metric in metrics.values()), ""),
            tip=lambda n: metrics[n].note or metrics[n].help if n in metrics else texts[n][at],
            colour=lambda n: "muted" if n in metrics and metrics[n].value is None else None,
        )

    view.show_rows([field(*pair) for pair in enumerate(table.header)], range(len(texts)))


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
