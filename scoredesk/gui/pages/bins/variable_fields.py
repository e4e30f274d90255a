"""The columns of the list of predictors."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.limits import Trend
from scoredesk.core.target import Kind, has_ordered_classes
from scoredesk.gui.pages.bins.header import trend_in_words
from scoredesk.gui.pages.bins.leaks import LEAK_MARK, Leaks
from scoredesk.gui.pages.bins.stability import Drifts
from scoredesk.gui.plots.thumbnail import has_shape, paint_thumbnail
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.table import Field, Index, TableView
from scoredesk.project.state import Variable

# For the mean, and for the WoE, which runs against the event rate.
_ARROWS = {Trend.ASCENDING: "↗↘", Trend.DESCENDING: "↘↗", Trend.PEAK: "∩∪", Trend.VALLEY: "∪∩"}
NAME, SHAPE, PSI, STRENGTH, REVIEWED = 1, 3, 4, 5, 6


def variable_fields(
    session: Session,
    drifts: Drifts,
    leaks: Leaks,
    ranked_by: Mapping[str, float],
    toggle_included: Callable[[str], object],
) -> list[Field]:
    kind = session.project.target.kind if session.project.target else Kind.BINARY

    def variable(name: str) -> Variable:
        return session.project.variables[name]

    def strength(name: str) -> str:
        binning = variable(name).current
        return f"{binning.tally.strength:z.3f}" if binning else "–"

    def mark(name: str) -> str:
        if variable(name).failure:
            return "!"
        return LEAK_MARK if leaks.of(name) else "✎" if variable(name).hand_edited else ""

    def marked_because(name: str) -> str:
        edited = "Edited by hand" if variable(name).hand_edited else ""
        return "\n".join(filter(None, (variable(name).failure, leaks.warning(name), edited)))

    def mark_colour(name: str) -> str:
        return "error" if variable(name).failure else "warning" if leaks.of(name) else "accent"

    def colour(name: str) -> str | None:
        return "error" if variable(name).failure else None if variable(name).included else "muted"

    def trend(name: str) -> Trend | None:
        binning = variable(name).current
        return binning.shape if binning and has_shape(binning) else None

    def shape_tip(name: str) -> str:
        binning = variable(name).current
        return f"Trend: {trend_in_words(binning)}" if binning and has_shape(binning) else ""

    def psi(name: str) -> str:
        drift = drifts.of(name)
        text = f"{drift.psi:z.2f}" if drift else "–"
        return f"⇅{text.removeprefix('0')}" if drift and drift.reordered else text

    def instability(name: str) -> str:
        drift = drifts.of(name)
        swaps = (
            f" Bins change order in {', '.join(drift.reordered)}."
            if drift and drift.reordered
            else ""
        )
        return f"A PSI of {drift.psi:z.3f}, largest in {drift.where}.{swaps}" if drift else ""

    return [
        Field(
            "",
            lambda _: "",
            1.2,
            help="Whether the model may use this variable.",
            checked=lambda name: variable(name).included,
            edit=lambda name, _: toggle_included(name),
            key=lambda name: not variable(name).included,
        ),
        Field("Variable", str, colour=colour, key=str.casefold),
        Field(
            "",
            mark,
            1,
            help=f"✎ marks hand edits, {LEAK_MARK} a likely leak, and ! a variable that failed.",
            tip=marked_because,
            colour=mark_colour,
            key=lambda name: not mark(name),
        ),
        Field(
            "Shape",
            lambda name: _ARROWS.get(trend(name) or Trend.NONE, "  ")[kind is Kind.BINARY],
            5,
            True,
            "Each bin's WoE, mean or class shares, and the trend that they have.",
            tip=shape_tip,
            colour=lambda _: "muted",
            key=lambda name: trend(name) or "",
        ),
        Field(
            "Drift",
            psi,
            3.9,
            True,
            "The PSI against the training sample: the mean over periods or, with no date column, "
            "of the validation sample. Copied bins are held against their development sample "
            "until you change them. "
            "From 0.1 it is a shift. ⇅ marks bins that change order.",
            tip=instability,
            colour=lambda n: "warning" if (d := drifts.of(n)) and d.unstable else "muted",
            key=lambda name: drift.psi if (drift := drifts.of(name)) else -1.0,
        ),
        Field(
            STRENGTH_NAMES[kind],
            strength,
            4.3,
            True,
            "How strongly the bins separate the target. Click here to rank afresh.",
            colour=colour,
            key=lambda name: ranked_by.get(name, -1.0),
        ),
        Field(
            "✓",
            lambda name: "✓" if variable(name).reviewed else "·",
            1,
            help="Reviewed. Click to mark it, or press V to mark it and go on.",
            tip=lambda name: "Reviewed" if variable(name).reviewed else "Not reviewed yet",
            colour=lambda name: "accent" if variable(name).reviewed else "muted",
            key=lambda name: not variable(name).reviewed,
        ),
    ]


class Sparkline(QStyledItemDelegate):
    """Paints the bins to the left of the trend's arrow."""

    def __init__(self, session: Session, table: TableView) -> None:
        super().__init__(table)
        self._session, self._table = session, table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        variable = self._session.project.variables.get(self._table.source.items[index.row()])
        if variable is not None and variable.current is not None:
            line = painter.fontMetrics().height()
            margin = (option.rect.height() - line + 1) / 2  # a long name makes a tall row
            area = QRectF(option.rect).adjusted(1, margin, -line, -margin)
            ordered = has_ordered_classes(self._session.project.target)
            paint_thumbnail(painter, area, variable.current, by_share=False, ordered=ordered)
