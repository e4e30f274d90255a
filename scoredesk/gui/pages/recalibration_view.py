"""A recalibration: what was done, and the calibration before and after."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextEdit, QWidget

from scoredesk.evaluation.calibration import recalibration
from scoredesk.gui.pages.result_table import show_table
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.layout import column, row, splitter
from scoredesk.gui.widgets.table import TableView
from scoredesk.project.recalibration import Recalibration


class RecalibrationView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.account, self.chart = QTextEdit(readOnly=True, tabChangesFocus=True), DescribedChart()
        self.account.setAccessibleName("What was done")
        self.account.setStyleSheet("border: none")
        self.summary, self.table = TableView("Before and after"), TableView("By grade or band")
        upper = QWidget()
        sides = row(self.chart, self.account)
        sides.setStretch(0, 1)
        sides.setStretch(1, 1)
        upper.setLayout(sides)
        parts = splitter(Qt.Orientation.Vertical, {upper: 1, self.table: 1})
        self.setLayout(column(self.summary, parts, margin=6, spacing=4))
        self.setFocusProxy(self.table)

    def show_record(self, record: Recalibration) -> None:
        said = map(html.escape, recalibration.account_of(record))
        self.account.setHtml("".join(f'<p style="margin: 3px">{one}</p>' for one in said))
        self.chart.show_chart(recalibration.chart_of(record))
        summary = recalibration.summary_table(record)
        show_table(self.summary, summary, stretch=True)
        self.summary.fit_height(len(summary.rows))
        show_table(self.table, recalibration.bands_table(record), stretch=True)
