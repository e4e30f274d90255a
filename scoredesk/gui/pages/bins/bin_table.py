"""The table of bins under the chart."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit

from scoredesk.binning.evidence.validation import validation_totals
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.samples import Sample
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.bins.bin_fields import BIN, CUT, BinFields, Slot
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import validation_inputs
from scoredesk.gui.pages.bins.naming import rename_bin
from scoredesk.gui.pages.bins.override_dialog import OverrideDialog, can_override
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.overrides import LONGEST_NAME


class TotalsRow(TableView):
    """To be placed under a table. It keeps to that one's columns, and never scrolls away."""

    def __init__(self, table: TableView) -> None:
        super().__init__("Totals")
        self._table, self._shown = table, list[tuple[str, str]]()
        self.horizontalHeader().hide()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QTableView { border-top: 1px solid palette(mid); }")
        self.setFixedHeight(self.verticalHeader().defaultSectionSize() + 2)
        table.horizontalHeader().sectionResized.connect(self._align)
        table.horizontalScrollBar().valueChanged.connect(self._align)
        table.horizontalScrollBar().valueChanged.connect(lambda _: self.viewport().update())

    def show_totals(self, slots: list[Slot]) -> None:
        def field(slot: Slot) -> Field:
            title, numeric, about = slot.field.title, slot.field.numeric, slot.field.help
            return Field(title, lambda _: slot.total, 1, numeric, about, bold=lambda _: True)

        shown = [(slot.field.title, slot.total) for slot in slots]
        if shown != self._shown:  # to spare a repaint
            self._shown = shown
            self.show_rows(list(map(field, slots)), [0])
        self._align()

    def _align(self) -> None:
        own, above = self.horizontalHeader(), self._table.horizontalHeader()
        own.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for section in range(min(own.count(), above.count())):
            own.resizeSection(section, above.sectionSize(section))
        own.setOffset(self._table.horizontalScrollBar().value())


class BinTable(TableView):
    """Its items are bin numbers. Missing and special bins without rows come last, dimmed."""

    follows_drags = True

    def __init__(
        self,
        editor: Editor,
        handle_key: Callable[[QKeyEvent], bool],
        show_menu: Callable[[QPoint], object],
    ) -> None:
        super().__init__("Bins")
        self._editor, self._handle_key, self._show_menu = editor, handle_key, show_menu
        self._following, self._slots = False, list[Slot]()
        self.totals = TotalsRow(self)
        self._held: Computed[CumulativeCounts] = Computed(
            editor.session.tasks, "validation bins", self._follow, kept=2
        )
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked)
        self.selectionModel().selectionChanged.connect(self._report_selection)
        editor.settling.connect(self._count_validation)
        editor.changed.connect(self._follow)

    def type_cut(self) -> None:
        """Open the selected cut's cell, or the selected interval's, for typing."""
        editor = self._editor
        index = editor.cut if editor.cut is not None else min(editor.selection, default=None)
        if index is not None and editor.scale and editor.bins and index < editor.bins.regular:
            self._open(index, CUT)

    def type_name(self) -> None:
        """Open the selected bin's cell, which then shows its name alone."""
        binning, selection = self._editor.committed, self._editor.selection
        if binning is None or len(selection) != 1:
            return
        (index,) = selection
        if field := self._open(index, BIN):
            field.setMaxLength(LONGEST_NAME)
            field.setPlaceholderText("A name for this bin")
            field.setText(binning.bins.name(index))
            field.selectAll()

    def ask_override(self) -> None:
        if can_override(self._editor):
            OverrideDialog(self.window(), self._editor).open()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        cell = self.indexAt(event.position().toPoint())
        slot = self._slots[cell.column()] if cell.isValid() else None
        if slot and slot.field.title == BIN:
            self.type_name()
        elif slot and slot.overrides:
            self.ask_override()
        else:
            super().mouseDoubleClickEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._following:
            self._follow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._handle_key(event):
            return
        if event.text() and event.text() in "0123456789-.":
            self.type_cut()
            if (field := self.focusWidget()) is not self:
                field.keyPressEvent(event)
        elif event.text() == "\r" and self.state() is not QAbstractItemView.State.EditingState:
            self.type_cut()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._show_menu(event.globalPos())

    def _report_selection(self) -> None:
        if self._following:
            return
        chosen = self.selected
        has_cut = len(chosen) == 1 and chosen[0] < len(self._editor.cuts)
        self._editor.select(chosen, chosen[0] if has_cut else None)

    def _follow(self) -> None:
        editor = self._editor
        binning, view = editor.binning, editor.view
        if binning is None or view is None or not self.isVisible():
            return
        self._following = True
        held = self._held.value.tally(binning.bins) if self._held.value else None
        rename = partial(rename_bin, editor)
        fields = BinFields(editor, self.fontMetrics(), rename, held, self._held.waiting)
        # As if it scrolled, so that no column comes and goes with the scroll bar.
        self._slots = fields.fitted(self.width() - self.verticalScrollBar().sizeHint().width())
        occupied = binning.occupied
        empty = sorted(set(range(binning.bins.size)) - set(occupied))
        self.show_rows([slot.field for slot in self._slots], [*occupied, *empty])
        self.totals.show_totals(self._slots)
        self._fit_rows(wrapped=not binning.bins.numeric)
        aimed = editor.drop_target
        self.select_items(sorted(editor.selection) if aimed is None else [aimed])
        self._following = False

    def _fit_rows(self, wrapped: bool) -> None:
        """A long list of levels takes more lines, as far as every bin then stays in sight."""
        rows, metrics, items = self.verticalHeader(), self.fontMetrics(), self.source.items
        usual, line = rows.defaultSectionSize(), metrics.lineSpacing()
        extra = [0] * len(items)
        if wrapped:
            place = [field.title for field in self.source.fields].index(BIN)
            text, width = self.source.fields[place].text, max(self.columnWidth(place) - 8, 1)
            spare = (self.viewport().height() - usual * len(items)) // line
            box = QRect(0, 0, width, 0)
            heights = (
                metrics.boundingRect(box, Qt.TextFlag.TextWordWrap, text(at)) for at in items
            )
            wanted = [round(one.height() / line) - 1 for one in heights] if spare > 0 else extra
            # Each row gets its second line before any gets a third.
            turns = sorted((turn, row) for row, lines in enumerate(wanted) for turn in range(lines))
            for _, row in turns[: max(spare, 0)]:
                extra[row] += 1
        if self.wordWrap() != any(extra):
            self.setWordWrap(any(extra))
        for row, lines in enumerate(extra):
            rows.resizeSection(row, usual + lines * line)

    def _count_validation(self) -> None:
        study = self._editor.study
        assignment = self._editor.session.assignment
        if study is not None and assignment is not None and assignment.sizes[Sample.VALIDATION]:
            self._held.want(validation_inputs(study), lambda watch: validation_totals(study, watch))
        else:
            self._held.drop()

    def _open(self, index: int, title: str) -> QLineEdit | None:
        titles = [field.title for field in self.source.fields]
        cell = self.source.index(self.source.items.index(index), titles.index(title))
        self.setFocus()
        self.setCurrentIndex(cell)
        self.edit(cell)
        field = self.indexWidget(cell)
        return field if isinstance(field, QLineEdit) else None
