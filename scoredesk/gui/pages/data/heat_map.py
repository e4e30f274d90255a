"""The rates of two crossed variables, a cell for each pair of their bins."""

from itertools import product

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from scoredesk.binning.cross_table import CrossTable
from scoredesk.core.target import Kind
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.layout import plain_tip
from scoredesk.sdk import Style

# A cell with fewer rows can have any rate, so it gets no colour and does not set the scale.
FEW_ROWS = 30
_WIDEST_LABEL = 260
_HEADING_MARGIN = 12


class HeatMap(QTableWidget):
    """Orange is above the rate of the whole sample, and blue is below it."""

    _shown: tuple[CrossTable, int] | None = None

    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setAccessibleName("Heat map")
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        digit, line = self.fontMetrics().horizontalAdvance("0"), self.fontMetrics().lineSpacing()
        for header, least in (
            (self.horizontalHeader(), 8 * digit),
            (self.verticalHeader(), 2 * line + 4),
        ):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setMinimumSectionSize(least)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        self.horizontalHeader().setFixedHeight(2 * line + 10)
        self.verticalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        )

    def show_table(self, table: CrossTable | None, of_class: int = 0) -> None:
        self._shown = None if table is None else (table, of_class)
        self.clear()
        self.setRowCount(len(table.down) if table else 0)
        self.setColumnCount(len(table.across) if table else 0)
        if table is None:
            return
        for at, text in enumerate(table.down):
            self.setVerticalHeaderItem(at, _item(self._elided(text, _WIDEST_LABEL), text))
        self._head_columns()
        style = Style.AMOUNT if table.tally.kind is Kind.CONTINUOUS else Style.PERCENT
        rates, rows = table.rates(of_class), table.grid(table.tally.row_counts[0])
        gaps = np.where(rows >= FEW_ROWS, rates - table.overall(of_class), 0)
        for down, across in product(range(len(table.down)), range(len(table.across))):
            count = rows[down, across]
            rate, counted = style.write(rates[down, across]), f"{count:,.0f}"
            tip = f"{table.down[down]}\n{table.across[across]}\n{rate} in {counted} training rows"
            item = _item(f"{rate}\n{counted}" if count else "", tip if count else "No rows")
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            fill = _tint(gaps[down, across] / (np.abs(gaps).max() or 1))
            item.setBackground(fill)
            item.setForeground(
                theme.ink_on(fill) if count >= FEW_ROWS else QColor(theme.colours().muted)
            )
            self.setItem(down, across, item)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._head_columns()

    def _head_columns(self) -> None:
        labels = self._shown[0].across if self._shown else ()
        least = self.horizontalHeader().minimumSectionSize()
        for at, text in enumerate(labels):
            room = max(self.viewport().width() // len(labels), least) - _HEADING_MARGIN
            self.setHorizontalHeaderItem(at, _item(self._on_two_lines(text, room), text))

    def _on_two_lines(self, text: str, room: int) -> str:
        first, *words = text.split(" ")
        while words and self.fontMetrics().horizontalAdvance(f"{first} {words[0]}") <= room:
            first += f" {words.pop(0)}"
        return "\n".join(self._elided(line, room) for line in (first, " ".join(words)) if line)

    def _elided(self, text: str, room: int) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and self._shown is not None:
            self.show_table(*self._shown)


def _item(text: str, tip: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(plain_tip(tip))
    return item


def _tint(gap: float) -> QColor:
    """From -1 to 1."""
    colours = theme.colours()
    plain, full = QColor(colours.surface), QColor(colours.event if gap > 0 else colours.accent)
    share = 0.8 * abs(gap)
    mixed = (
        a + share * (b - a) for a, b in zip(*(_parts(one) for one in (plain, full)), strict=True)
    )
    return QColor.fromRgbF(*mixed)


def _parts(colour: QColor) -> tuple[float, float, float]:
    return colour.redF(), colour.greenF(), colour.blueF()
