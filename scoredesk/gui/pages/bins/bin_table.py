"""The table of bins under the chart."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView

from scoredesk.core.binning import Binning, Flag
from scoredesk.core.decimals import write_number
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.sdk import BinView, Column, Style

_CUT = 2
_WIDTHS: dict[Style, float] = {Style.PERCENT: 5, Style.DECIMAL: 6}
_BY_GRAVITY = {
    Flag.EMPTY: "empty",
    Flag.PURE: "pure",
    Flag.AGAINST_TREND: "trend",
    Flag.FEW_EVENTS: "events",
    Flag.SMALL: "small",
    Flag.THIN: "thin",
}
# With more of the evaluator's columns than this, the table scrolls sideways.
_COLUMNS_THAT_FIT = 6


class BinTable(TableView):
    """Its items are bin numbers. Missing and special bins without rows come last, dimmed."""

    def __init__(
        self,
        editor: Editor,
        handle_key: Callable[[QKeyEvent], bool],
        show_menu: Callable[[QPoint], object],
    ) -> None:
        super().__init__("Bins")
        self._editor, self._handle_key, self._show_menu = editor, handle_key, show_menu
        self._following = False
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        self.selectionModel().selectionChanged.connect(self._report_selection)
        editor.changed.connect(self._follow)

    def type_cut(self) -> None:
        """Open the selected cut's cell, or the selected interval's, for typing."""
        editor = self._editor
        index = editor.cut if editor.cut is not None else min(editor.selection, default=None)
        if index is not None and editor.scale and editor.bins and index < editor.bins.regular:
            cell = self.source.index(index, _CUT)
            self.setFocus()
            self.setCurrentIndex(cell)
            self.edit(cell)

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
        occupied = binning.occupied
        empty = sorted(set(range(binning.bins.size)) - set(occupied))
        self.show_rows(self._fields(binning, view), [*occupied, *empty])
        aimed = editor.drop_target
        self.select_items(sorted(editor.selection) if aimed is None else [aimed])
        self._following = False

    def _fields(self, binning: Binning, view: BinView) -> list[Field]:
        bins, tally, flags = binning.bins, binning.tally, binning.flags
        editor, shown = self._editor, {column.key: column for column in view.columns}
        if len(shown) >= _COLUMNS_THAT_FIT:  # the last one to fit would squeeze the bins' labels
            shown = {key: column for key, column in shown.items() if not column.implied}

        def dimmed(index: int) -> str | None:
            return None if tally.count[index] else "muted"

        def figures(column: Column) -> Field:
            texts = [column.style.write(value) for value in column.values.tolist()]
            # From the style and not the values, so that no column jumps during a drag.
            width = _WIDTHS.get(column.style, 9)
            if column.style is Style.COUNT:
                total = max(tally.count.sum(), tally.row_counts[0].sum())
                width = len(f"{total:,.0f}") - 0.5
            if column.adjusts and (observed := shown.get(column.adjusts)):  # only where it differs
                same = np.isclose(column.values, observed.values, equal_nan=True)
                texts = ["" if is_same else text for text, is_same in zip(texts, same, strict=True)]
            return Field(column.title, texts.__getitem__, width, True, column.help, colour=dimmed)

        cut = Field(
            "Cut",
            lambda index: write_number(bins.cuts[index]) if index < len(bins.cuts) else "",
            6,
            True,
            "Where the interval ends; a value equal to the cut is in the next bin. Double-click "
            "or start typing to change it, and type nothing to delete it.",
            colour=lambda index: None if editor.cut_is_pinned(index) else "accent",
            tip=lambda index: (
                "Pinned: every re-binning keeps it." if editor.cut_is_pinned(index) else ""
            ),
            bold=lambda index: index == editor.cut,
            editable=lambda index: index < bins.regular,
            edit=lambda i, text: editor.type_cuts(text, i if i < len(bins.cuts) else None),
        )
        weighted = "The weight of the bin's training rows." if tally.rows else "Training rows."
        own = (
            Column("count", "Count", tally.count, Style.COUNT, weighted),
            Column("share", "Share", tally.share, Style.PERCENT, "Of the whole training sample."),
        )
        return [
            Field(
                "#",
                lambda at: str(at + 1) if at < bins.regular else "",
                1.5,
                True,
                colour=lambda _: "muted",
            ),
            Field(
                "Bin",
                lambda index: bins.label(index)[:400].replace(
                    "inf", "∞" if bins.numeric else "inf"
                ),
                14 if len(shown) > _COLUMNS_THAT_FIT else 0,
                colour=dimmed,
            ),
            *([cut] if bins.numeric else []),
            *map(figures, (*own, *shown.values())),
            Field(
                "Flags",
                lambda index: _gravest(flags[index]),
                7.5,
                True,
                help="Where a bin is small, thin, pure or against the trend. "
                "The gravest is named, and +1 counts another: point at it to read them all. "
                "Hand edits stay as made.",
                tip=lambda index: "\n".join(map(partial(_explain, binning), flags[index])),
                colour=lambda _: "warning",
            ),
        ]


def _gravest(flags: tuple[Flag, ...]) -> str:
    if not flags:
        return ""
    first = next(word for flag, word in _BY_GRAVITY.items() if flag in flags)
    return first if len(flags) == 1 else f"{first} +{len(flags) - 1}"


def _explain(binning: Binning, flag: Flag) -> str:
    return {
        Flag.EMPTY: "No training row falls here, so it scores as neutral.",
        Flag.SMALL: f"Under the min bin size, {Style.PERCENT.write(binning.min_share)}.",
        Flag.THIN: f"Under {Style.PERCENT.write(binning.min_share)} of the rows, so the model "
        "may take a figure nearer to neutral than the one observed.",
        Flag.FEW_EVENTS: f"Fewer than {binning.method.limits.min_events:,} events.",
        Flag.PURE: "Only one class. One average row is added to keep its WoE finite.",
        Flag.AGAINST_TREND: f"The step into this bin breaks the {binning.trend} trend.",
    }[flag]
