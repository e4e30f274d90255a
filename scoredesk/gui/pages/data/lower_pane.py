"""The lower half of the Data page: the rows themselves, or the account of them."""

from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar, QWidget

from scoredesk.gui.pages.data.waterfall import EDITS, WaterfallPane
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.layout import ElidedLabel, column, row


class LowerPane(QFrame):
    def __init__(
        self, rows: QWidget, waterfall: WaterfallPane, commands: Actions, sample: str
    ) -> None:
        """`sample` names the rows at hand, if they are not all."""
        super().__init__()
        self.setProperty("role", "card")
        self._waterfall, self._stack = waterfall, QStackedWidget()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Views of the rows")
        for title, view in {"Rows": rows, "Waterfall": waterfall}.items():
            self.tabs.addTab(title)
            self._stack.addWidget(view)
        self.tabs.setTabToolTip(1, "From all rows to each sample, with the exclusions")
        self.tabs.currentChanged.connect(self._turn)
        self.edits = {name: commands.button(name, text) for name, text in EDITS.items()}
        self.exclude = commands.button("exclude-rows", "Exclude rows…")
        self.sample = ElidedLabel("muted")
        self._caption = sample and f"These are {sample}."
        bar = row(self.tabs, 8, self.sample, *self.edits.values(), self.exclude, 4, spacing=2)
        self.setLayout(column(bar, self._stack, margin=2, spacing=0))

    def show_waterfall(self) -> None:
        self.tabs.setCurrentIndex(1)

    def refresh(self) -> None:
        shown = self._stack.currentWidget() is self._waterfall
        self.sample.setText("" if shown else self._caption)
        for edit in self.edits.values():
            edit.setVisible(shown and self._waterfall.has_exclusions)
        if shown:
            self._waterfall.refresh()

    def _turn(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        self.refresh()
        self._waterfall.commands.refresh()
