"""The list of a variable's levels, each with its figures and its limits drawn."""

from functools import cache

from PySide6.QtCore import QItemSelectionModel, QRect, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from scoredesk.core.target import Kind
from scoredesk.gui.pages.bins.levels import forest
from scoredesk.gui.pages.bins.levels.carrying import CarryingTable
from scoredesk.gui.pages.bins.levels.figures import EVENTS, Figures
from scoredesk.gui.pages.bins.levels.grouping import Grouping
from scoredesk.gui.pages.order_dialog import numbers_by_size
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.table import Field
from scoredesk.sdk import Style

BIN, NAME, COUNT = 0, 1, 2
_LEAST_FOREST, _LEAST_NAME, _PADDING = 72, 72, 10
_MEASURED_NAMES = 20


class LevelList(CarryingTable):
    """Its items are the levels' numbers. Unsorted, they go bin by bin."""

    def __init__(self, grouping: Grouping) -> None:
        super().__init__("Categories", grouping, sortable=True)
        self._wanted = ""
        self._showing = False
        self._fields: tuple[Figures | None, list[Field]] = None, []
        self._name_width = 0
        self._axis = _Axis(self)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.fitting.wrap(NAME)
        self.horizontalHeader().sortIndicatorChanged.connect(self._after_sorting)
        grouping.regrouped.connect(self._show)
        grouping.changed.connect(self._select_chosen)
        self.selectionModel().selectionChanged.connect(self._report)

    @property
    def measure_column(self) -> int:
        figures = self.grouping.figures
        titles = [field.title for field in self.source.fields]
        return titles.index(figures.title, COUNT) if figures else COUNT

    def search(self, text: str) -> None:
        """Names that hold the text. Where none does, commas part several whole names or parts."""
        self._wanted = text.strip().casefold()
        self._show()

    def sort_by(self, column: int) -> None:
        """Rising, or falling if it is so already."""
        header, order = self.horizontalHeader(), Qt.SortOrder
        rising = (header.sortIndicatorSection(), header.sortIndicatorOrder().value) == (column, 0)
        header.setSortIndicator(column, order.DescendingOrder if rising else order.AscendingOrder)

    def resort(self) -> None:
        self._show()

    def reveal(self, level: int) -> None:
        if level in self.source.items:
            cell = self.source.index(self.source.items.index(level), NAME)
            self.selectionModel().setCurrentIndex(cell, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.scrollTo(cell)

    def destination_of(self, item: int) -> int:
        return self.grouping.homes[item]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(event.position().toPoint().y())
        plain = event.button() is Qt.MouseButton.LeftButton and not event.modifiers() and row >= 0
        # A press on the selection may start to carry all of it, so it must not narrow it yet.
        if not (plain and self.source.items[row] in self.grouping.chosen):
            super().mousePressEvent(event)
        if plain:
            self.hold(event, lambda: self.selectRow(row))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def paintEvent(self, event: QPaintEvent) -> None:
        grouping, items, colours = self.grouping, self.source.items, theme.colours()
        if (figures := grouping.figures) is None or not items:
            super().paintEvent(event)
            return
        rows, last = self.lines_in(event.region()), len(self.source.fields) - 1
        by_bin = self.horizontalHeader().sortIndicatorSection() <= BIN
        with QPainter(self.viewport()) as painter:
            for row, line in rows.items():
                home = grouping.homes[items[row]]
                if home == grouping.aim:
                    painter.fillRect(line, QColor(colours.warning_fill))
                elif by_bin and home % 2:
                    painter.fillRect(line, QColor(colours.window))
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in rows:
                level = items[row]
                of_bin = grouping.bin_values[grouping.homes[level]]
                forest.paint_level(painter, self._cell(row, last), figures, level, of_bin)
                if figures.levels.tally.kind is Kind.MULTICLASS:
                    forest.paint_mix(painter, self._cell(row, last - 1), figures, level)

    def _cell(self, row: int, column: int) -> QRect:
        return self.visualRect(self.source.index(row, column))

    def _show(self) -> None:
        grouping, figures = self.grouping, self.grouping.figures
        current = self.currentIndex().row()
        level = self.source.items[current] if current >= 0 else None
        other = figures is not self._fields[0]
        if other:
            self._fields = figures, self._columns(figures) if figures else []
        self._showing = True
        found = self._found([level for held in grouping.members for level in held])
        self.show_rows(self._fields[1], found)
        self._showing = False
        # What cannot be seen must not be moved.
        listed = set(found)
        grouping.choose([level for level in grouping.chosen if level in listed])
        self._select_chosen()
        if other:
            self._fit_columns()
            self.scrollToTop()
        elif level is not None and level in grouping.chosen:
            self.reveal(level)
        self._axis.update()

    def _found(self, levels: list[int]) -> list[int]:
        wanted, names = self._wanted, self.grouping.names
        if not wanted:
            return levels
        folded = {level: names[level].casefold() for level in levels}
        if found := [level for level in levels if wanted in folded[level]]:
            return found
        terms = {term.strip() for term in wanted.split(",")} - {""}
        parts = terms - set(folded.values())
        return [at for at, name in folded.items() if name in terms or any(p in name for p in parts)]

    def _after_sorting(self) -> None:
        self._fit_columns()
        if not self.grouping.chosen:
            self.scrollToTop()

    def _report(self) -> None:
        if not self._showing:
            self.grouping.choose(self.selected)

    def _select_chosen(self) -> None:
        self._showing = True
        self.select_items(self.grouping.chosen, NAME)
        self._showing = False
        self.viewport().update()

    def _fit_columns(self) -> None:
        """The names get all the room that they need, while some is left to draw the limits.

        Sooner than cut a name short, the events go: they follow from the count and the rate.
        """
        fields, metrics = self.source.fields, self.fontMetrics()
        if not fields:
            return
        sorted_by = self.horizontalHeader().sortIndicatorSection()

        def needed(at: int) -> int:
            title = fields[at].title + (" ↑" if at == sorted_by else "")
            figures = round(fields[at].width * metrics.horizontalAdvance("0"))
            return max(metrics.horizontalAdvance(title), figures) + _PADDING

        widths = {at: needed(at) for at in range(len(fields) - 1) if at != NAME}
        room = self.viewport().width() - sum(widths.values()) - _LEAST_FOREST
        for at, width in widths.items():
            spared = fields[at].title == EVENTS and room < self._name_width and at != sorted_by
            room += width if spared else 0
            self.setColumnHidden(at, spared)
            self.setColumnWidth(at, width)
        # Names that must take more lines in any case leave the limits more.
        names = max(self._name_width if self._name_width <= room else room * 5 // 6, _LEAST_NAME)
        self.setColumnWidth(NAME, names)
        self.setColumnWidth(len(fields) - 1, _LEAST_FOREST + max(room - names, 0))
        self._axis.setGeometry(0, 0, self.viewport().width(), self.horizontalHeader().height())

    def _columns(self, figures: Figures) -> list[Field]:
        grouping, levels, tally = self.grouping, figures.levels, figures.levels.tally
        longest = sorted(levels.names[: levels.regular], key=len)[-_MEASURED_NAMES:]
        shown = [
            name for at, name in enumerate(levels.names) if at >= levels.regular and tally.count[at]
        ]
        self._name_width = (
            max(map(self.fontMetrics().horizontalAdvance, [*longest, *shown, "Category ↑"]))
            + _PADDING
        )

        def number(level: int) -> str:
            home = grouping.homes[level]
            return (
                str(home + 1) if grouping.binning and home < grouping.binning.bins.regular else ""
            )

        def limits(level: int) -> str:
            of_bin = grouping.bin_values[grouping.homes[level]]
            unlike = forest.is_unlike_its_bin(figures, level, of_bin)
            verdict = ", which lies outside those limits" if unlike else ""
            return f"{figures.in_words(level)}.\nIts bin has {figures.write(of_bin)}{verdict}."

        def mix(level: int) -> str:
            counts = zip(figures.classes, tally.matrix[1:, level].tolist(), strict=True)
            return "\n".join(f"{name}: {Style.COUNT.write(rows)}" for name, rows in counts if rows)

        mixes = Field("Classes", lambda _: "", 8, help="The shares of the classes.", tip=mix)
        return [
            Field(
                "Bin",
                number,
                2,
                help="The bin that it is in.",
                tip=lambda level: grouping.title(grouping.homes[level]),
                colour=lambda _: "muted",
                key=lambda level: grouping.homes[level],
            ),
            Field(
                "Category",
                levels.names.__getitem__,
                10,
                key=cache(lambda level: numbers_by_size(levels.names[level])),
            ),
            *figures.fields,
            *([mixes] if tally.kind is Kind.MULTICLASS else []),
            Field(
                "",
                lambda _: "",
                help=forest.HELP,
                tip=limits,
                key=next(one.key for one in figures.fields[1:] if one.title == figures.title),
            ),
        ]


class _Axis(QWidget):
    """The scale of the last column, over its empty heading."""

    def __init__(self, table: LevelList) -> None:
        super().__init__(table.horizontalHeader().viewport())
        self._table = table
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        table, last = self._table, len(self._table.source.fields) - 1
        if table.grouping.figures is not None:
            left, width = table.columnViewportPosition(last), table.columnWidth(last)
            with QPainter(self) as painter:
                forest.paint_axis(
                    painter, QRect(left, 0, width, self.height()), table.grouping.figures
                )
