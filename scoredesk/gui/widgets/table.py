"""A virtual table, described by a function for each thing that a column shows or does."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any, TypeAlias

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView

from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.layout import plain_tip
from scoredesk.runtime.priority import right_of_way

Index: TypeAlias = QModelIndex | QPersistentModelIndex

_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?%?")


@dataclass(frozen=True)
class Field:
    """A column. Each function takes a row's item, which may be anything: a name, a number.

    `width` is in digits; 0 takes the room that is left. `colour` names a field of
    `theme.Colours`. A cell for which `editable` holds passes what is typed to `edit`; one with
    `checked` passes True or False. Sorting is by `key`, if there is one.
    """

    title: str
    text: Callable[[Any], str]
    width: float = 0
    numeric: bool = False
    help: str = ""
    tip: Callable[[Any], str] | None = None
    colour: Callable[[Any], str | None] | None = None
    bold: Callable[[Any], bool] | None = None
    checked: Callable[[Any], bool] | None = None
    editable: Callable[[Any], bool] | None = None
    edit: Callable[[Any, Any], object] | None = None
    key: Callable[[Any], Any] | None = None


class TableModel(QAbstractTableModel):
    def __init__(self, parent: "TableView") -> None:
        super().__init__(parent)
        self.fields: Sequence[Field] = ()
        self.items: Sequence[Any] = ()
        self._header = parent.horizontalHeader()
        self._bold = QFont()
        self._bold.setWeight(QFont.Weight.DemiBold)
        self._by_role: dict[int, Callable[[Field, Any], Any]] = {
            _Role.DisplayRole: lambda field, item: field.text(item),
            _Role.EditRole: lambda field, item: field.text(item),
            _Role.TextAlignmentRole: lambda field, _: _RIGHT if field.numeric else _LEFT,
            _Role.ToolTipRole: _tip,
            _Role.ForegroundRole: _colour,
            _Role.FontRole: lambda f, item: self._bold if f.bold and f.bold(item) else None,
            _Role.CheckStateRole: _check_state,
        }

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.items)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        answer = self._by_role.get(role)
        return answer and answer(self.fields[index.column()], self.items[index.row()])

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        field, item = self.fields[index.column()], self.items[index.row()]
        if role == _Role.CheckStateRole:
            value = Qt.CheckState(value) is Qt.CheckState.Checked
        elif value == field.text(item):
            return False
        return field.edit is not None and field.edit(item, value) is not False

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        field = self.fields[index.column()]
        if field.checked:
            return _PLAIN | Qt.ItemFlag.ItemIsUserCheckable
        if field.editable and field.editable(self.items[index.row()]):
            return _PLAIN | Qt.ItemFlag.ItemIsEditable
        return _PLAIN

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is Qt.Orientation.Vertical or section >= len(self.fields):
            return None
        field = self.fields[section]
        if role == _Role.TextAlignmentRole:
            return _RIGHT if field.numeric else _LEFT
        if role == _Role.ToolTipRole:
            return plain_tip(field.help or field.title)
        if role != _Role.DisplayRole:
            return None
        # Qt's own arrow would lie on top of a title that is aligned right.
        if section != self._header.sortIndicatorSection():
            return field.title
        arrow = "↓" if self._header.sortIndicatorOrder().value else "↑"
        return f"{arrow} {field.title}" if field.numeric else f"{field.title} {arrow}"


class TableView(QTableView):
    """Call `show_rows` whenever anything changes; only the visible cells are ever computed.

    Copying puts the selected rows on the clipboard, or all of them if under two are selected.
    """

    def __init__(self, name: str, sortable: bool = False) -> None:
        super().__init__()
        self.source = TableModel(self)
        self._unsorted: Sequence[Any] = ()
        self._sortable = sortable
        self.setModel(self.source)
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
        self._unsorted = items
        items = self._sorted(fields, items)
        same_columns = fields is source.fields or _shape(fields) == _shape(source.fields)
        if same_columns and (items is source.items or _same(items, source.items)):
            source.fields = fields
            self.viewport().update()
            return
        scrolled = self.verticalScrollBar().value()
        source.beginResetModel()
        source.fields, source.items = fields, items
        source.endResetModel()
        self.verticalScrollBar().setValue(scrolled)
        if not same_columns:
            self._size_columns()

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
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(_as_text(field.title) for field in self.source.fields)
        writer.writerows([_as_text(f.text(item)) for f in self.source.fields] for item in items)
        QApplication.clipboard().setText(text.getvalue())

    def paintEvent(self, event: QPaintEvent) -> None:
        with right_of_way():
            super().paintEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def _sorted(self, fields: Sequence[Field], items: Sequence[Any]) -> Sequence[Any]:
        header = self.horizontalHeader()
        section = header.sortIndicatorSection()
        key = fields[section].key if self._sortable and 0 <= section < len(fields) else None
        if key is None:
            return items
        descending = header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        return sorted(items, key=key, reverse=descending)

    def _size_columns(self) -> None:
        header, metrics = self.horizontalHeader(), self.fontMetrics()
        digit = metrics.horizontalAdvance("0")
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        sizes: dict[int, int] = {}
        for section, field in enumerate(self.source.fields):
            if not field.width:
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
            else:
                title = min(metrics.horizontalAdvance(field.title), 28 * digit)
                # A narrow column does without room for the arrow of the sort order.
                arrow = 14 * (self._sortable and field.width > 5 and title > 0)
                sizes[section] = round(max(field.width * digit, title + arrow)) + 12
        # Thousands of columns are mostly of one size, which then costs one call.
        usual = mode(sizes.values()) if len(sizes) > 100 else None
        if usual is not None:
            header.setDefaultSectionSize(usual)
        for section, size in sizes.items():
            if size != usual:
                header.resizeSection(section, size)


class ClickedTable(TableView):
    """A click on a row, or Enter, passes its item to `chosen`."""

    def __init__(self, name: str, chosen: Callable[[Any], object]) -> None:
        super().__init__(name)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: chosen(self.source.items[index.row()]))


def _shape(fields: Sequence[Field]) -> list[tuple[str, float]]:
    return [(field.title, field.width) for field in fields]


def _same(new: Sequence[Any], old: Sequence[Any]) -> bool:
    return isinstance(new, list | tuple | range) and type(new) is type(old) and new == old


def _tip(field: Field, item: Any) -> str | None:
    if field.tip is not None:
        return plain_tip(field.tip(item)) or None
    return plain_tip(field.help if field.numeric else field.text(item)) or None


def _colour(field: Field, item: Any) -> QColor | None:
    name = field.colour and field.colour(item)
    return QColor(getattr(theme.colours(), name)) if name else None


def _check_state(field: Field, item: Any) -> Qt.CheckState | None:
    if field.checked is None:
        return None
    return Qt.CheckState.Checked if field.checked(item) else Qt.CheckState.Unchecked


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a name such as =1+1 for a formula."""
    risky = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell
