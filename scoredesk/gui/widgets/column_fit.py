"""Measuring a table's cells, and fitting its columns and rows to them."""

from collections.abc import Iterator
from statistics import mode

from PySide6.QtCore import QEvent, QLocale, QObject, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from scoredesk.gui.widgets.column_widths import Claim, share_width
from scoredesk.gui.widgets.layout import breakable
from scoredesk.gui.widgets.table_model import Field, Index, TableModel

# Beside the rows in sight, as many of the first as make up this many cells are measured.
_CELLS_MEASURED = 600
_MANY_COLUMNS, _MOST_WRAPPED_ROWS, _MOST_LINES = 100, 1000, 4
_CELL_PADDING, _TITLE_PADDING, _TICK_BOX, _SORT_ARROW = 8, 12, 22, 14
# What Qt keeps clear beside a cell's text, and a pixel for rounding.
_TEXT_MARGIN = 7


class ColumnFit(QObject):
    """A column widens for its contents and stays so, or it would jump at each step of a drag.

    One that the analyst has dragged keeps that width. Names too long for a column that wraps
    take more lines.
    """

    def __init__(self, table: QTableView, source: TableModel, sortable: bool) -> None:
        super().__init__(table)
        self._table, self._source, self._sortable = table, source, sortable
        self._needed: dict[int, int] = {}
        self._dragged: dict[int, int] = {}
        self._tall: set[int] = set()
        self._wrapped: tuple[int, ...] = ()
        self._fitting = False
        self._fitted_to: object = None
        self._header_held = False
        table.horizontalHeader().viewport().installEventFilter(self)
        table.horizontalHeader().sectionResized.connect(self._note_drag)

    def wrap(self, *sections: int) -> None:
        self._wrapped = sections
        for section in sections:
            self._table.setItemDelegateForColumn(section, _Wrapping(self._table))

    def width_without(self, *sections: int) -> int:
        """What all the other columns usually take."""
        return sum(claim.usual for at, claim in self._claims().items() if at not in sections)

    def start_afresh(self, same_columns: bool) -> None:
        """For other rows, which may need less."""
        self._needed, self._fitted_to = {}, None
        if not same_columns:
            self._dragged = {}
            self._give_usual_widths()

    @property
    def rows_in_sight(self) -> range:
        table = self._table
        first = max(table.rowAt(0), 0)
        count = table.viewport().height() // table.verticalHeader().defaultSectionSize() + 2
        return range(first, min(first + count, len(self._source.items)))

    def measure(self) -> None:
        fields, items = self._source.fields, self._source.items
        if not fields:
            return
        rows = {*self.rows_in_sight, *range(_CELLS_MEASURED // len(fields))}
        measured = [items[row] for row in rows if row < len(items)]
        sections = self._sections()
        for section in sections:
            needed = self._width_of(fields[section], measured)
            self._needed[section] = max(needed, self._needed.get(section, 0))
        inputs = [(at, self._needed[at], fields[at].width) for at in sections]
        if inputs != self._fitted_to:
            self._fitted_to = inputs
            self.fit()
        if self._wrapped:
            self._fit_rows()

    def fit(self) -> None:
        header, claims = self._table.horizontalHeader(), self._claims()
        room = 0 if len(self._source.fields) > _MANY_COLUMNS else self._table.viewport().width()
        digit = self._table.fontMetrics().horizontalAdvance("0")
        widths = share_width(list(claims.values()), room, digit)
        self._fitting = True
        for section, width in zip(claims, widths, strict=True):
            header.resizeSection(section, width)
        self._fitting = False

    def _sections(self) -> list[int]:
        """Those whose width is not fixed; of thousands, only those in sight."""
        table, count = self._table, len(self._source.fields)
        first = max(table.columnAt(0), 0) if count > _MANY_COLUMNS else 0
        last = min(first + _MANY_COLUMNS // 4, count) if count > _MANY_COLUMNS else count
        mode_of = table.horizontalHeader().sectionResizeMode
        return [
            section
            for section in range(first, last)
            if not table.isColumnHidden(section)
            and mode_of(section) != QHeaderView.ResizeMode.Fixed
        ]

    def _claims(self) -> dict[int, Claim]:
        claims = {}
        for section in self._sections():
            field = self._source.fields[section]
            usual, needed = self._usual_width(field), self._needed.get(section, 0)
            # What a delegate paints has not been measured.
            delegate = self._table.itemDelegateForColumn(section)
            drawn = delegate is not None and section not in self._wrapped
            spare = (
                0
                if drawn or not (needed and field.title)
                else usual - max(needed, self._title_width(field))
            )
            claims[section] = Claim(usual, needed, field.numeric, not field.width, max(spare, 0))
            if section in self._dragged:
                claims[section] = Claim(self._dragged[section], 0)
        return claims

    def _usual_width(self, field: Field) -> int:
        digits = round(field.width * self._table.fontMetrics().horizontalAdvance("0"))
        return max(digits + _TITLE_PADDING, self._title_width(field))

    def _title_width(self, field: Field) -> int:
        title = self._table.fontMetrics().size(0, field.title[:48]).width()
        # A narrow column does without room for the arrow of the sort order.
        arrow = _SORT_ARROW if self._sortable and title and not 0 < field.width <= 5 else 0
        return title + arrow + _TITLE_PADDING

    def _width_of(self, field: Field, items: list[object]) -> int:
        plain, bold = self._table.fontMetrics(), QFontMetrics(self._source.bold)
        cells = {(field.text(item)[:200], bool(field.bold and field.bold(item))) for item in items}
        # Digits are all as wide, so among numbers only the longest count.
        measured = (
            sorted(cells, key=lambda cell: (len(cell[0]), cell[1]))[-3:] if field.numeric else cells
        )
        widths = ((bold if heavy else plain).horizontalAdvance(text) for text, heavy in measured)
        widest = max(widths, default=0)
        return widest + _CELL_PADDING + (_TICK_BOX if field.checked and widest else 0)

    def _fit_rows(self) -> None:
        source, rows = self._source, self._table.verticalHeader()
        more: dict[int, int] = {}
        if len(source.items) <= _MOST_WRAPPED_ROWS:
            for section in filter(lambda at: at < len(source.fields), self._wrapped):
                for row, height in self._further_heights(section):
                    more[row] = max(height, more.get(row, 0))
        # Qt keeps a row's height when another item takes its place.
        for row in more.keys() | self._tall:
            rows.resizeSection(row, rows.defaultSectionSize() + more.get(row, 0))
        self._tall = set(more)

    def _further_heights(self, section: int) -> Iterator[tuple[int, int]]:
        """The rows whose cell needs more than one line, each with the pixels that those add."""
        field = self._source.fields[section]
        plain, bold = self._table.fontMetrics(), QFontMetrics(self._source.bold)
        room = self._table.columnWidth(section) - _TEXT_MARGIN - (_TICK_BOX if field.checked else 0)
        for row, item in enumerate(self._source.items):
            text, metrics = (
                field.text(item)[:400],
                bold if field.bold and field.bold(item) else plain,
            )
            if metrics.horizontalAdvance(text) > room:
                box = metrics.boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, breakable(text))
                yield row, min(box.height(), _MOST_LINES * metrics.height()) - metrics.height()

    def _give_usual_widths(self) -> None:
        header, fields = self._table.horizontalHeader(), self._source.fields
        sizes = [*map(self._usual_width, fields[:_MANY_COLUMNS])]
        self._fitting = True
        # Of thousands of columns, the later ones share one size until they come into sight.
        usual = mode(sizes) if len(fields) > _MANY_COLUMNS else None
        if usual is not None:
            header.setDefaultSectionSize(usual)
        for section, size in enumerate(sizes):
            if size != usual:
                header.resizeSection(section, size)
        self.fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
            self._header_held = event.type() is QEvent.Type.MouseButtonPress
        return False

    def _note_drag(self, section: int, _: int, width: int) -> None:
        if self._header_held and width and not self._fitting:
            self._dragged[section] = width


class _Wrapping(QStyledItemDelegate):
    def displayText(self, value: object, locale: QLocale | QLocale.Language) -> str:
        return breakable(str(value))

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if option.rect.height() >= 2 * option.fontMetrics.height():
            option.features |= QStyleOptionViewItem.ViewItemFeature.WrapText
