"""As many charts as there is room for, each of which can show any chart of the evaluation."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QFrame,
    QGridLayout,
    QLayout,
    QSizePolicy,
    QWidget,
)

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.actions import Actions, Command
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.file_dialogs import last_folder
from scoredesk.gui.widgets.layout import column, plain_tip, row
from scoredesk.gui.widgets.theme import SPACING
from scoredesk.sdk import Chart

_LEAST_WIDTH, _LEAST_HEIGHT = 345, 290
_MOST_ACROSS = 3
_ENDINGS = {"PNG image (*.png)": "png", "SVG drawing (*.svg)": "svg"}


class ChartCard(QFrame):
    def __init__(self, grid: "ChartGrid") -> None:
        super().__init__(grid)
        self.hide()  # until it has a place in the grid
        self._grid = grid
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.wanted: str | None = None
        self.view = DescribedChart()
        self.view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.view.threshold_dragged.connect(grid.threshold_dragged)
        self.choice = Choice({}, self._choose)
        self.choice.setAccessibleName("Chart")
        buttons = Actions(
            self,
            [
                Command("copy", "Copy", self.copy, tip="Copy the chart as an image"),
                Command("save", "Save…", self.save, tip="Save the chart as PNG or SVG"),
            ],
        )
        self.copy_button = buttons.button("copy", "Copy")
        self.save_button = buttons.button("save", "Save…")
        top = row(self.choice, self.copy_button, self.save_button, spacing=2)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.view, margin=6, spacing=2))

    def show_chart(self, chart: Chart, titles: dict[str, str]) -> None:
        self.choice.offer(titles)
        self.choice.show_value(chart.key)
        drag = " Click or drag to move the threshold." if chart.markers else ""
        self.choice.setToolTip(plain_tip(chart.help + drag))
        self.view.show_chart(chart)

    def copy(self) -> None:
        QApplication.clipboard().setImage(self.view.image())
        self._grid.said.emit(f"Copied the chart {self.choice.currentText()}")

    def save(self) -> None:
        dialog = QFileDialog(self, "Save the chart", last_folder(), ";;".join(_ENDINGS))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("png")
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(_ENDINGS[chosen]))
        dialog.selectFile(self.choice.value.partition(":")[0])
        if dialog.exec():
            path = Path(dialog.selectedFiles()[0])
            try:
                self.view.save(path)
                self._grid.said.emit(f"Saved {path}")
            except ScoreDeskError as error:
                self._grid.failed.emit(str(error))
        dialog.deleteLater()

    def _choose(self, key: str) -> None:
        # The other cards stay as they are, and do not shuffle to fill the gap.
        for card in self._grid.cards:
            card.wanted = card.choice.value
        self._grid.arrange()


class ChartGrid(QWidget):
    threshold_dragged = Signal(float, int)
    said = Signal(str)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._charts: dict[str, Chart] = {}
        # Some are made with the page, since the results bring enough to do.
        self._made = [ChartCard(self) for _ in range(_MOST_ACROSS)]
        self._shape = 0, 0
        self._in_front: int | None = None
        self._layout = QGridLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(SPACING)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setMinimumSize(260, 220)

    @property
    def cards(self) -> list[ChartCard]:
        return self._made[: self._shape[0]]

    @property
    def current(self) -> ChartCard:
        """The card that was last clicked, or else the first."""
        focused = self.focusWidget()
        return next((c for c in self.cards if focused and c.isAncestorOf(focused)), self.cards[0])

    def show_charts(self, charts: Sequence[Chart], in_front: int | None) -> None:
        """`in_front` is the colour of the series to draw over the others."""
        self._charts, self._in_front = {chart.key: chart for chart in charts}, in_front
        self.arrange()

    def arrange(self) -> None:
        across = min(max(self.width() // _LEAST_WIDTH, 1), _MOST_ACROSS)
        down = min(max(self.height() // _LEAST_HEIGHT, 1), 2)
        if across < len(self._charts) < across * down:
            across = 2
        shape = min(across * down, len(self._charts)), across
        if shape != self._shape:
            self._shape = shape
            self._made += [ChartCard(self) for _ in range(len(self._made), shape[0])]
            for at, card in enumerate(self._made):
                self._layout.removeWidget(card)
                if at < shape[0]:
                    self._layout.addWidget(card, *divmod(at, across))
                card.setVisible(at < shape[0])
        wanted = [card.wanted for card in self.cards]
        others = (key for key in self._charts if key not in wanted)
        titles = {key: chart.title for key, chart in self._charts.items()}
        for card in self.cards:
            key = card.wanted if card.wanted in self._charts else next(others)
            card.show_chart(self._charts[key], titles)
            card.view.bring_forward(self._in_front)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.arrange()
