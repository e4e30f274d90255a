"""Every figure in every period, tinted where it is past a limit."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from scoredesk.evaluation.monitoring.results import Monitored, Period
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.layout import plain_tip
from scoredesk.gui.widgets.table import Index, copy_cells
from scoredesk.gui.widgets.tones import FILLS, INKS
from scoredesk.report.marked import Tone, tone_of
from scoredesk.report.monitoring import wording
from scoredesk.report.monitoring.figures import Line
from scoredesk.report.monitoring.tables import TRAINING
from scoredesk.sdk import Metric

_Role = Qt.ItemDataRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
# So that no level is told by its colour alone.
_SIGNS: dict[str, str] = {Tone.WARNING: "△ ", Tone.ALARM: "▲ "}
_LONGEST_NAME, _LONGEST_PERIOD = 220, 170


class _Cells(QAbstractTableModel):
    """A row is a `Line`, or a heading. A column is a period, or None for the training sample."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.found: Monitored | None = None
        self.lines: Sequence[Line | str] = ()
        self.periods: Sequence[Period | None] = ()
        self.bold, self._italic = QFont(), QFont()
        self._italic.setItalic(True)
        self.bold.setWeight(QFont.Weight.DemiBold)

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.periods)

    def name(self, row: int) -> str:
        line = self.lines[row]
        return line if isinstance(line, str) else line.variable or line.figure.title

    def title(self, column: int) -> str:
        period = self.periods[column]
        return TRAINING if period is None else period.label

    def metric(self, row: int, column: int) -> Metric | None:
        line = self.lines[row]
        if self.found is None or isinstance(line, str):
            return None
        return line.metric(self.found, self.periods[column])

    def text(self, row: int, column: int) -> str:
        metric = self.metric(row, column)
        return "" if metric is None else "–" if metric.value is None else metric.text

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid() or isinstance(self.lines[index.row()], str):
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.TextAlignmentRole:
            return _RIGHT
        row, column = index.row(), index.column()
        if (metric := self.metric(row, column)) is None:
            return None
        tone = tone_of(metric)
        if role == _Role.DisplayRole:
            return _SIGNS.get(tone, "") + self.text(row, column)
        if role == _Role.ToolTipRole:
            return plain_tip(f"{metric.help}\n{self._standing(row, column)}".strip())
        if role == _Role.FontRole:
            return {Tone.ALARM.value: self.bold, Tone.DOUBT.value: self._italic}.get(tone)
        ink = "muted" if metric.value is None else INKS.get(tone)
        colours: dict[int, str | None] = {
            _Role.ForegroundRole: ink,
            _Role.BackgroundRole: FILLS.get(tone),
        }
        return QColor(getattr(theme.colours(), name)) if (name := colours.get(role)) else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation is Qt.Orientation.Horizontal
        if section >= len(self.periods if across else self.lines):
            return None
        line = None if across else self.lines[section]
        text = self.title(section) if across else self.name(section)
        answers: dict[int, object] = {
            _Role.DisplayRole: text,
            _Role.ToolTipRole: plain_tip(
                f"{text}\n{line.figure.help}" if isinstance(line, Line) else text
            ),
            _Role.TextAlignmentRole: _RIGHT if across else None,
            _Role.FontRole: self.bold if isinstance(line, str) else None,
        }
        return answers.get(role)

    def _standing(self, row: int, column: int) -> str:
        line, period = self.lines[row], self.periods[column]
        if self.found is None or period is None or isinstance(line, str):
            return ""
        return wording.standing(self.found, line, period)


class Grid(QTableView):
    """The names stay in sight while the periods scroll. `chosen` follows the current cell."""

    def __init__(self, chosen: Callable[[], object]) -> None:
        super().__init__()
        self.cells = _Cells(self)
        self._width = 1
        self.setModel(self.cells)
        self.setAccessibleName("Figures by period")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        # A number that is half scrolled away would read as another.
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setCornerWidget(QWidget())
        names = self.verticalHeader()
        names.setMinimumSectionSize(1)
        names.setDefaultSectionSize(self.fontMetrics().height() + 6)
        names.setMaximumWidth(_LONGEST_NAME)
        for header in (names, self.horizontalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        names.sectionPressed.connect(lambda row: self.go_to(row, self.currentIndex().column()))
        self.horizontalHeader().sectionPressed.connect(
            lambda column: self.go_to(self.currentIndex().row(), column)
        )
        self.selectionModel().currentChanged.connect(lambda *_: chosen())

    @property
    def current(self) -> tuple[Line, Period | None] | None:
        index, cells = self.currentIndex(), self.cells
        line = cells.lines[index.row()] if index.isValid() else ""
        return None if isinstance(line, str) else (line, cells.periods[index.column()])

    def show_lines(self, found: Monitored, lines: Sequence[Line | str]) -> None:
        cells, scrolled = self.cells, self.verticalScrollBar().value()
        with QSignalBlocker(self.selectionModel()):
            cells.beginResetModel()
            cells.found, cells.lines, cells.periods = found, lines, (None, *found.columns)
            cells.endResetModel()
        width, bold = self.fontMetrics().horizontalAdvance, QFontMetrics(cells.bold)
        most = f"{max(found.whole.weight, found.whole.rows, found.training.rows):,.0f}"
        titles = (width(cells.title(at)) for at in range(len(cells.periods)))
        figure = max(bold.horizontalAdvance("▲ 100.0%"), width(most))
        self._width = max(figure, min(max(titles), _LONGEST_PERIOD)) + 10
        self._fit()
        self.verticalScrollBar().setValue(scrolled)

    def go_to(self, row: int, column: int) -> None:
        index = self.cells.index(row, column)
        if self.cells.flags(index) & Qt.ItemFlag.ItemIsSelectable:
            flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().setCurrentIndex(index, flag)
            self.scrollTo(index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        cells, columns = self.cells, range(len(self.cells.periods))
        rows = (
            [cells.name(row), *(cells.text(row, at) for at in columns)]
            for row in range(len(cells.lines))
        )
        copy_cells([["", *map(cells.title, columns)], *rows])

    def _fit(self) -> None:
        """A whole number of columns fills the width."""
        room = self.viewport().width()
        in_sight = max(min(room // self._width, len(self.cells.periods)), 1)
        self.horizontalHeader().setDefaultSectionSize(min(room // in_sight, 2 * self._width))
        self.updateGeometries()
