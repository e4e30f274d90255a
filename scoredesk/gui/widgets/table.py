"""A virtual table of `Field`s, which sorts, copies, and fits its columns to their contents."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    Qt,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView

from scoredesk.gui.widgets.column_fit import ColumnFit
from scoredesk.gui.widgets.table_model import Field, Index, TableModel
from scoredesk.runtime.priority import right_of_way

__all__ = ["ClickedTable", "Field", "Index", "TableView", "copy_cells"]

_NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?%?")


class TableView(QTableView):
    """Call `show_rows` whenever anything changes; few but the visible cells are ever computed.

    Copying puts the selected rows on the clipboard, or all of them if under two are selected.
    """

    # For a table of plain text that follows a drag: only rows that read otherwise are repainted.
    follows_drags = False

    def __init__(self, name: str, sortable: bool = False) -> None:
        super().__init__()
        self.source = TableModel(self)
        self._unsorted: Sequence[Any] = ()
        self._sortable = sortable
        self.setModel(self.source)
        self.fitting = ColumnFit(self, self.source, sortable)
        self._measured = False
        self._painted: dict[int, object] = {}
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        rows, header = self.verticalHeader(), self.horizontalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setMinimumSectionSize(1)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 7)
        header.setHighlightSections(False)
        # Or each repaint of the header would ask every row whether its column is all selected.
        header.setSelectionModel(QItemSelectionModel(self.source, self))
        header.setMinimumSectionSize(16)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setSectionsClickable(sortable)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self.resort())
        header.sortIndicatorChanged.connect(lambda: header.viewport().update())

    def show_rows(self, fields: Sequence[Field], items: Sequence[Any]) -> None:
        source = self.source
        self._unsorted, self._measured = items, False
        items = self._sorted(fields, items)
        same_columns = fields is source.fields or _titles(fields) == _titles(source.fields)
        if same_columns and (items is source.items or _same(items, source.items)):
            source.fields = fields
            self._repaint_cells()
            return
        self._painted = {}
        scrolled = self.verticalScrollBar().value()
        source.beginResetModel()
        source.fields, source.items = fields, items
        source.endResetModel()
        self.verticalScrollBar().setValue(scrolled)
        self.fitting.start_afresh(same_columns)
        if not same_columns and any("\n" in field.title for field in fields):
            # Qt would shorten a title of two lines as if it were one.
            self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)

    def fit_height(self, lines: int) -> None:
        header = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(header + lines * self.verticalHeader().defaultSectionSize())

    def resort(self) -> None:
        self.show_rows(self.source.fields, self._unsorted)

    @property
    def selected(self) -> list[Any]:
        """The selected rows' items, read from ranges: listing the cells would be slow."""
        ranges = self.selectionModel().selection()
        spans = (ranges.at(index) for index in range(ranges.count()))
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return [self.source.items[row] for row in sorted(rows)]

    def select_items(self, items: Sequence[Any], current_column: int = 0) -> None:
        wanted = set(items)
        if wanted == set(self.selected):
            return
        rows = [row for row, item in enumerate(self.source.items) if item in wanted]
        present, selection = set(rows), QItemSelection()
        starts = (row for row in rows if row - 1 not in present)
        ends = (row for row in rows if row + 1 not in present)
        last = len(self.source.fields) - 1
        for start, end in zip(starts, ends, strict=True):
            selection.select(self.source.index(start, 0), self.source.index(end, last))
        flags = QItemSelectionModel.SelectionFlag
        if rows:
            first = self.source.index(rows[0], current_column)
            self.selectionModel().setCurrentIndex(first, flags.NoUpdate)
        self.selectionModel().select(selection, flags.ClearAndSelect)

    def copy(self) -> None:
        chosen = self.selected
        alone = self.selectionMode() is QAbstractItemView.SelectionMode.SingleSelection
        items = chosen if len(chosen) > 1 or alone else self.source.items
        fields = self.source.fields
        rows = ([field.text(item) for field in fields] for item in items)
        copy_cells([_titles(fields), *rows])

    def paintEvent(self, event: QPaintEvent) -> None:
        with right_of_way():
            if not self._measured:  # here, so that a table out of sight costs nothing
                self._measured = True
                self.fitting.measure()
            super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._measured = False
        self.fitting.fit()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._measured = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def _repaint_cells(self) -> None:
        view, source, before = self.viewport(), self.source, self._painted
        self._painted = {}
        if not (self.follows_drags and self.isVisible()):
            view.update()
            return
        for row in self.fitting.rows_in_sight:
            self._painted[row] = [_look(field, source.items[row]) for field in source.fields]
            if self._painted[row] != before.get(row):
                view.update(0, self.rowViewportPosition(row), view.width(), self.rowHeight(row))

    def _sorted(self, fields: Sequence[Field], items: Sequence[Any]) -> Sequence[Any]:
        header = self.horizontalHeader()
        section = header.sortIndicatorSection()
        key = fields[section].key if self._sortable and 0 <= section < len(fields) else None
        if key is None:
            return items
        descending = header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        return sorted(items, key=key, reverse=descending)


class ClickedTable(TableView):
    """A click on a row, or Enter, passes its item to `chosen`."""

    def __init__(self, name: str, chosen: Callable[[Any], object]) -> None:
        super().__init__(name)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: chosen(self.source.items[index.row()]))


def copy_cells(rows: Iterable[Sequence[str]]) -> None:
    """Put them on the clipboard, as a spreadsheet takes them."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(_as_text, cells) for cells in rows)
    QApplication.clipboard().setText(text.getvalue())


def _titles(fields: Sequence[Field]) -> list[str]:
    return [field.title for field in fields]


def _look(field: Field, item: Any) -> tuple[object, ...]:
    return field.text(item), field.colour and field.colour(item), field.bold and field.bold(item)


def _same(new: Sequence[Any], old: Sequence[Any]) -> bool:
    return isinstance(new, list | tuple | range) and type(new) is type(old) and new == old


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a name such as =1+1 for a formula."""
    risky = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell
