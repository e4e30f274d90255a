"""The heat map of correlations. It is a table, so it scrolls, copies and shows names in full."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from scoredesk.core.target import Kind
from scoredesk.gui.pages.model.tab import Tab
from scoredesk.gui.pages.model.work import MOST_CORRELATED, NotYet, Screened, Work
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.layout import column, label
from scoredesk.gui.widgets.table import Field, Index, TableView

_ENCODINGS = {Kind.BINARY: "WoE", Kind.CONTINUOUS: "bin means", Kind.MULTICLASS: "class shares"}


class CorrelationTab(Tab):
    title = "Correlation"

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self.table, self.caption = TableView("Correlations"), label(role="muted", wrap=True)
        self._cells = _HeatCells(self.table)
        self.table.setItemDelegate(self._cells)
        self.table.horizontalHeader().setMinimumSectionSize(
            self.fontMetrics().horizontalAdvance("0000")
        )
        self.setLayout(column(self.table, self.caption, margin=6))
        self.setFocusProxy(self.table)

    def refresh(self) -> None:
        found, limit = self.work.screened(), self.work.session.project.selection.max_correlation
        if len(found.names) < 2:
            raise NotYet("Nothing to correlate", "It takes two predictors that have several bins.")
        self._cells.correlation, self._cells.limit = found.correlation, limit
        places = range(len(found.names))
        names = Field("Variable", lambda at: f"{at + 1}  {found.names[at]}", 24)
        self.table.show_rows([names, *map(partial(_field, found), places)], places)
        which = f"the {MOST_CORRELATED} strongest" if len(places) == MOST_CORRELATED else "the"
        encoding = _ENCODINGS[self.work.kind or Kind.BINARY]
        sample = self.work.session.sample and f" in {self.work.session.sample}"
        self.caption.setText(
            f"Correlations of {which} predictors' {encoding} on the training rows{sample}. "
            f"Blue is positive and orange negative; a frame marks a pair beyond {limit:g}."
        )


def _field(found: Screened, other: int) -> Field:
    def text(at: int) -> str:
        return f"{found.correlation[at, other]:z.2f}"

    return Field(
        str(other + 1),
        text,
        numeric=True,
        help=found.names[other],
        tip=lambda at: f"{found.names[at]} and {found.names[other]}: {text(at)}",
    )


class _HeatCells(QStyledItemDelegate):
    correlation, limit = np.empty((0, 0)), 1.0

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not index.column():
            super().paint(painter, option, index)
            return
        colours, box = theme.colours(), option.rect.adjusted(0, 0, -1, -1)
        if index.row() == index.column() - 1:
            painter.fillRect(box, QColor(colours.line))
            return
        value = float(self.correlation[index.row(), index.column() - 1])
        fill = QColor(colours.accent if value >= 0 else colours.event)
        fill.setAlphaF(0.03 + 0.97 * abs(value))
        painter.save()
        painter.fillRect(box, fill)
        if abs(value) > self.limit:
            painter.setPen(QColor(colours.text))
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        faint = abs(value) < 0.2 and not option.state & QStyle.StateFlag.State_Selected
        ink = colours.muted if faint else colours.on_accent if abs(value) > 0.7 else colours.text
        painter.setPen(QColor(ink))
        # To the right, under the column's number.
        side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(box.adjusted(0, 0, -4, 0), side, index.data().replace("0.", "."))
        painter.restore()
