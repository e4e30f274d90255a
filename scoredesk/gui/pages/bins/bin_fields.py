"""The columns of the bin table, and which of them there is room for."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtGui import QFontMetrics

from scoredesk.binning.table_columns import (
    Totalled,
    as_one_bin,
    is_essential,
    of_validation,
    totalled_columns,
)
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Flag
from scoredesk.core.decimals import write_edge
from scoredesk.gui.pages.bins.bin_flags import MARKS, WORDS, decision, explain, gravest
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.widgets.aligned import writer_for
from scoredesk.gui.widgets.layout import with_infinity
from scoredesk.gui.widgets.table import Field
from scoredesk.sdk import BinView, Column, Statistic, Style

BIN, CUT = "Bin", "Cut"
_PADDING = 12
# How much wider the totals and the selected cut are.
_BOLD = 1.1
# In digits: the labels get the first before any figure gives way, and the second at least.
_WIDE_LABEL, _NARROW_LABEL = 26, 12
# From the style and not the values, so that no column jumps during a drag.
_WIDEST = {Style.PERCENT: "00.0%", Style.DECIMAL: "-0.0000", Style.POINTS: "100.0"}
_SHORT_TITLES = {
    "event_rate": "Rate",
    "notch": "Notch",
    "validation_count": "V. n",
    "validation_event_rate": "V. rate",
    "validation_woe": "V. WoE",
    "validation_iv": "V. IV",
}


@dataclass(frozen=True)
class Slot:
    """A column and its cell in the totals row. Of those with a `rank`, the highest goes first
    where there is no room. `overrides` marks the figure that an override replaces.
    """

    field: Field
    total: str = ""
    rank: int = 0
    overrides: bool = False
    short_title: str = ""


class BinFields:
    """`held` is the validation sample on these bins. While it is `awaited`, it has blank cells."""

    def __init__(
        self,
        editor: Editor,
        metrics: QFontMetrics,
        rename: Callable[[int, str], object],
        held: BinStats | None,
        awaited: bool,
    ) -> None:
        assert editor.binning is not None
        assert editor.view is not None
        self._editor, self._binning, self._view = editor, editor.binning, editor.view
        self._metrics, self._digit = metrics, metrics.horizontalAdvance("0")
        self._rename, self._held, self._awaited = rename, held, awaited
        self._whole_percents = False

    def fitted(self, room: int) -> list[Slot]:
        """The columns for a table of this width. Those that follow from others give way to the
        labels, then the headings are shortened, and then the classes' shares are rounded. What
        still does not fit is scrolled to.
        """
        bins = self._binning.bins
        number, cut = ([], [self._cut()]) if bins.numeric else ([self._number()], [])
        slots = [
            *cut,
            *self._training(),
            *self._points(),
            *self._validation(),
            self._flags(WORDS),
        ]
        settled = (self._editor.committed or self._binning).bins
        longest = max(self._digits(settled.full_label(at)[:60]) for at in range(settled.size))
        wanted = min(max(longest, _NARROW_LABEL), _WIDE_LABEL)

        def left() -> float:
            return (room - sum(map(self._pixels, (*number, *slots))) - _PADDING) / self._digit

        for slot in sorted((one for one in slots if one.rank), key=lambda one: -one.rank):
            if left() < wanted:
                slots.remove(slot)
        if left() < min(wanted, _WIDE_LABEL / 1.5):
            slots = [*map(_with_short_title, slots[:-1]), self._flags(MARKS)]
        if left() < _NARROW_LABEL - 2 and self._editor.classes and not self._whole_percents:
            self._whole_percents = True
            return self.fitted(room)
        return [*number, self._label(0 if left() >= _NARROW_LABEL - 2 else _NARROW_LABEL), *slots]

    def _digits(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text) / self._digit

    def _pixels(self, slot: Slot) -> int:
        return round(max(slot.field.width, self._digits(slot.field.title)) * self._digit) + _PADDING

    def _dimmed(self, index: int) -> str | None:
        return None if self._binning.tally.sums[0][index] else "muted"

    def _number(self) -> Slot:
        regular = self._binning.bins.regular
        width, about = len(str(regular)), "The group's number."

        def text(at: int) -> str:
            return str(at + 1) if at < regular else ""

        return Slot(Field("#", text, width, True, about, colour=lambda _: "muted"))

    def _label(self, width: float) -> Slot:
        bins = self._binning.bins

        def text(index: int) -> str:
            held, name = bins.contents(index)[:400], bins.name(index)
            if bins.numeric:
                held = with_infinity(held)
            return f"{name}: {held}" if name else held

        def tip(index: int) -> str:
            exact = bins.contents(index, exact=True)
            lines = bins.full_label(index), f"Exactly: {exact}"
            return with_infinity("\n".join(lines[: 1 if exact == bins.contents(index) else 2]))

        about = "What the bin holds. Double-click it, or press N, to give it a name."
        field = Field(
            BIN,
            text,
            width,
            help=about,
            tip=tip,
            colour=self._dimmed,
            editable=lambda _: True,
            edit=self._rename,
        )
        return Slot(field, "Total")

    def _cut(self) -> Slot:
        editor, bins = self._editor, self._binning.bins
        texts = [*map(write_edge, bins.cuts)]
        settled = map(write_edge, editor.committed.bins.cuts if editor.committed else ())
        field = Field(
            CUT,
            lambda index: texts[index] if index < len(texts) else "",
            _BOLD * max(map(self._digits, ("0000", *texts, *settled))),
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
        return Slot(field)

    def _totalled(self, tally: BinStats, view: BinView | None = None) -> list[Totalled]:
        evaluator = self._editor.session.registry.evaluator_for(tally.kind)
        classes = self._editor.classes
        view = view or evaluator.describe_bins(tally, classes)
        return totalled_columns(tally, view, evaluator.describe_bins(as_one_bin(tally), classes))

    def _training(self) -> list[Slot]:
        columns = self._totalled(self._binning.tally, self._view)
        by_key = {one.column.key: one.column for one in columns}
        slots = []
        for one in columns:
            column = one.column
            if observed := by_key.get(column.adjusts or ""):
                slots.append(self._used(column, observed))
            elif column.implied or (self._whole_percents and column.key == "mi"):
                slots.append(self._figures(one, rank=4))
            elif column.key == "share" or column.style is Style.COUNT:
                rank = 0 if column.key == "count" else 2 if column.key == "share" else 1
                slots.append(self._figures(one, rank=rank))
            else:
                slots.append(self._figures(one, rank=0))
        return slots

    def _points(self) -> list[Slot]:
        """Blank from an edit until the model is fitted again. A joint card's never give way."""
        session, name = self._editor.session, self._editor.name or ""
        card, model = session.card, session.project.model
        if card is None or model is None or name not in card.names:
            return []
        one = card.characteristics[card.names.index(name)]
        same_woe = one.term.written or one.term.tally.used == self._binning.tally.used
        same = one.bins == self._binning.bins and same_woe
        fixed = {own.bin for own in one.term.fixed}
        field = Field(
            "Points",
            lambda at: card.show(one.points[at]) if same else "",
            _BOLD * max(self._digits(card.show(points)) for points in one.points),
            True,
            "The bin's points in the open model. The Model page can fix them by hand.",
            colour=lambda at: "accent" if at in fixed else None,
            bold=lambda _: model.joint,
        )
        return [Slot(field, rank=0 if model.joint else 3)]

    def _validation(self) -> list[Slot]:
        if self._held is None and not self._awaited:
            return []
        tally = self._held or self._binning.estimated
        slots = []
        for one in self._totalled(tally):
            column, essential = one.column, is_essential(one.column, self._view)
            if essential or (column.style is Style.COUNT and not column.implied):
                rank, blank = 0 if essential else 3, self._held is None
                slots.append(self._figures(of_validation(one, tally), rank, blank))
        return slots

    def _figures(self, one: Totalled, rank: int, blank: bool = False) -> Slot:
        column = one.column
        values = column.values.tolist()
        rounded = self._whole_percents and column.statistic is Statistic.CLASS_SHARE
        write = _whole_percent if rounded else writer_for(column)
        total = "" if blank or math.isnan(one.total) else write(one.total)
        width = self._digits("00%") if rounded else self._width(column)
        field = Field(
            column.title,
            lambda index: "" if blank else write(values[index]),
            max(width, _BOLD * self._digits(total)),
            True,
            column.help,
            colour=self._dimmed,
        )
        short = _SHORT_TITLES.get(column.key, "")
        return Slot(field, total, rank, column.statistic is not None, short)

    def _used(self, column: Column, observed: Column) -> Slot:
        """Written only where it is not the observed figure."""
        binning = self._binning
        same = np.isclose(column.values, observed.values) | np.isnan(observed.values)
        decided, write = binning.decided, writer_for(observed)
        field = Field(
            column.title,
            lambda at: "" if same[at] and at not in decided else write(column.values[at]),
            self._width(column),
            True,
            column.help,
            tip=lambda at: decision(binning, at) if at in decided else column.help,
            colour=lambda at: "accent" if at in decided else None,
        )
        return Slot(field, overrides=True, short_title="Used")

    def _width(self, column: Column) -> float:
        values, style = column.values[np.isfinite(column.values)], column.style
        if style is Style.COUNT:  # the total is the widest, and bold
            fraction = "0.000" if self._binning.tally.rows else ""
            return _BOLD * max(map(self._digits, (f"{values.sum():,.0f}", fraction)))
        usual = _WIDEST.get(style, "-0.00000")
        if style is Style.DECIMAL and not (values < 0).any() and column.statistic is None:
            usual = usual.removeprefix("-")
        ends = (values.min(), values.max()) if len(values) else ()
        written = map(writer_for(column), values.tolist() if style is Style.AMOUNT else ends)
        return max(map(self._digits, (usual, *written)))

    def _flags(self, words: Mapping[Flag, str]) -> Slot:
        binning, flags, in_full = self._binning, self._binning.flags, words is WORDS
        field = Field(
            "Flags" if in_full else "",
            lambda index: gravest(flags[index], words, counted=in_full),
            self._digits("empty +1" if in_full else "✎"),
            True,
            help="Where a bin is set by hand or by rule, or is small, thin, pure or against the "
            "trend. One is named, and +1 counts another: point at it to read them all. "
            "Hand edits stay as made.",
            tip=lambda index: "\n".join(explain(binning, index, flag) for flag in flags[index]),
            colour=lambda index: "accent" if index in binning.decided else "warning",
        )
        return Slot(field)


def _whole_percent(share: float) -> str:
    if math.isnan(share):
        return "–"
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def _with_short_title(slot: Slot) -> Slot:
    return replace(slot, field=replace(slot.field, title=slot.short_title or slot.field.title))
