"""The scorecard, as a table and as a chart."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QToolTip, QWidget

from scoredesk.core.decimals import round_step
from scoredesk.gui.pages.model.points_dialog import PointsDialog
from scoredesk.gui.pages.model.tab import Tab, figure
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.plots.value_edges import multiples
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.actions import Actions, command_button
from scoredesk.gui.widgets.layout import column, label, plain_tip, row, splitter, with_infinity
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.model.card import FIXED, Characteristic, Scorecard
from scoredesk.project.state import Project
from scoredesk.sdk import Style

# A characteristic's place on the card, and one of its bin numbers.
Place = tuple[int, int]

_FLAGS = (
    "Points that rest on little evidence. A thin or small bin is under the least share, and a pure "
    "one's training rows are all good or all bad."
)


class CardTab(Tab):
    title = "Scorecard"
    needs_card = True

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self.table, self.chart = TableView("Scorecard"), CardChart()
        self.table.fitting.wrap(0, 1)
        self.caption = label(role="muted", wrap=True)
        scrolled = QScrollArea(widgetResizable=True)
        scrolled.setWidget(self.chart)
        parts = splitter(Qt.Orientation.Horizontal, {self.table: 15, scrolled: 8})
        self.fix_button = command_button(commands["points"], "Fix points…")
        below = row(self.caption, self.fix_button)
        below.setStretchFactor(self.caption, 1)
        self.setLayout(column(parts, below, margin=6))
        self.table.addAction(commands["points"])
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.activated.connect(lambda _: commands["points"].trigger())
        self.table.selectionModel().selectionChanged.connect(commands.refresh)
        self.setFocusProxy(self.table)
        self.chart.chosen.connect(lambda place: self.table.select_items([tuple(place)]))
        self.table.selectionModel().selectionChanged.connect(
            lambda: self.chart.mark(self.table.selected)
        )

    @property
    def can_fix(self) -> bool:
        """Fixed points may be why a model is out of date, so they can then still be freed."""
        project = self.work.session.project
        if not (self.work.session.can_fit and len(self.table.selected) == 1):
            return False
        terms = project.model.terms if project.model else ()
        return bool(self.work.current or any(term.fixed for term in terms))

    def fix_points(self) -> None:
        ((at, index),) = self.table.selected
        PointsDialog(self.window(), self.work, self.work.card().characteristics[at], index).open()

    def refresh(self) -> None:
        card = self.work.card()
        places = [
            (at, index)
            for at, one in enumerate(card.characteristics)
            for index in range(one.bins.size)
        ]
        self.table.show_rows(_fields(card, self.work.session.project), places)
        self.chart.show_card(card)
        scaling, (low, high) = card.scaling, map(card.write, card.range)
        rate = scaling.population_rate if card.correction else None
        self.caption.setText(
            f"A score is the sum of its points, and runs from {low} to {high}. "
            f"At {scaling.base_points:g} the odds are {scaling.base_odds:g} goods to one bad, "
            f"and {scaling.pdo:g} points {'fewer' if scaling.higher_is_riskier else 'more'} "
            "double them."
            + (f" Corrected to an event rate of {Style.PERCENT.write(rate)}." if rate else "")
        )


def _fields(card: Scorecard, project: Project) -> list[Field]:
    terms = [one.term for one in card.characteristics]
    flags = [one.remarks(project.variables[one.name].binning) for one in card.characteristics]

    def explained(place: Place) -> str:
        for fixed in terms[place[0]].fixed:
            if fixed.bin == place[1]:
                return f"These points are fixed by hand. {fixed.reason}"
        observed = card.characteristics[place[0]].observed_woe(place[1])
        if observed is not None:
            return f"The observed WoE is {observed:z.3f}; the card uses one nearer 0.\n{_FLAGS}"
        return _FLAGS if flags[place[0]][place[1]] else ""

    def empty(place: Place) -> str | None:
        return None if terms[place[0]].tally.count[place[1]] else "muted"

    rows = figure(
        "Rows",
        lambda place: terms[place[0]].tally.row_counts[0, place[1]],
        Style.COUNT,
        "The bin's training rows, unweighted.",
        empty,
        width=6,
    )
    flagged = Field(
        "Flags",
        lambda place: ", ".join(flags[place[0]][place[1]]),
        7.5,
        help=_FLAGS,
        tip=explained,
        colour=lambda _: "warning",
    )
    return [
        Field(
            "Variable",
            lambda place: terms[place[0]].name,
            16,
            bold=lambda place: not place[1],
            colour=lambda place: "muted" if place[1] else None,
        ),
        Field(
            "Bin",
            lambda place: terms[place[0]].bins.full_label(place[1]),
            colour=empty,
            holds_bins=True,
        ),
        *([flagged] if any(map(any, flags)) else []),
        *([] if terms[0].tally.rows is None else [rows]),
        figure(
            "Share",
            lambda place: terms[place[0]].tally.share[place[1]],
            Style.PERCENT,
            "The bin's share of the training rows. An empty bin gets neutral points.",
            empty,
            width=5.5,
        ),
        figure(
            "WoE",
            lambda place: terms[place[0]].encoding[place[1]],
            "{:z.3f}".format,
            "The weight of evidence used: ln(share of goods / share of bads), or nearer 0 for a "
            "flagged bin.",
            empty,
            width=5.5,
        ),
        figure(
            "Points",
            lambda place: card.characteristics[place[0]].points[place[1]],
            card.write,
            "What the bin adds to the score. Double-click to fix it by hand.",
            lambda place: "accent" if FIXED in flags[place[0]][place[1]] else None,
            width=4 + card.scaling.decimals,
        ),
    ]


def _has_a_dot(one: Characteristic, index: int) -> bool:
    if one.term.written:
        return one.term.written.points[index] is not None
    return bool(one.term.tally.count[index])


class CardChart(QWidget):
    """A line for each variable, widest first, with a dot for each bin that has rows."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setAccessibleName("Points of each variable")
        self._card: Scorecard | None = None
        self._lines: list[dict[Place, float]] = []
        self._marked: list[Place] = []

    def show_card(self, card: Scorecard) -> None:
        lines = [
            {(at, i): points for i, points in enumerate(one.points) if _has_a_dot(one, i)}
            for at, one in enumerate(card.characteristics)
        ]
        self._card = card
        self._lines = sorted(lines, key=lambda line: min(line.values()) - max(line.values()))
        self._make_room()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        lines = len(self._lines) * (2 if self._names_above else 1) + 3
        self.setMinimumHeight(lines * (self.fontMetrics().height() + 4))

    def mark(self, places: list[Place]) -> None:
        self._marked = places
        self.update()

    @property
    def dots(self) -> dict[Place, QPointF]:
        area, (low, high) = self._area, self._span
        across, down = area.width() / (high - low), area.height() / max(len(self._lines), 1)
        return {
            place: area.topLeft() + QPointF((points - low) * across, (at + 0.5) * down)
            for at, line in enumerate(self._lines)
            for place, points in line.items()
        }

    @property
    def _longest_name(self) -> int:
        names = self._card.names if self._card else []
        return max(map(self.fontMetrics().horizontalAdvance, names), default=0)

    @property
    def _names_above(self) -> bool:
        """Names too long to stand beside their lines stand over them."""
        return self._longest_name > self.width() * 0.45

    @property
    def _area(self) -> QRectF:
        metrics, left = self.fontMetrics(), 14 if self._names_above else self._longest_name + 20
        height = min(self.height() - 3 * metrics.height() - 16, 64 * len(self._lines))
        return QRectF(left, 10, self.width() - left - 14, height)

    @property
    def _span(self) -> tuple[float, float]:
        low, high = (end(end(line.values()) for line in self._lines) for end in (min, max))
        margin = 0.04 * (high - low) or 1
        return low - margin, high + margin

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._card is None:
            return
        colours, metrics, area, dots = theme.colours(), self.fontMetrics(), self._area, self.dots
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.surface))
            self._paint_axis(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line in self._lines:
                term = self._card.characteristics[next(iter(line))[0]].term
                first, last = (dots[end(line, key=line.__getitem__)] for end in (min, max))
                name = metrics.elidedText(term.name, Qt.TextElideMode.ElideRight, self.width() - 20)
                start = area.left() - 10 - metrics.horizontalAdvance(name)
                beside = QPointF(start, first.y() + metrics.capHeight() / 2)
                above = QPointF(area.left(), first.y() - 11)
                painter.setPen(QColor(colours.text))
                painter.drawText(above if self._names_above else beside, name)
                painter.setPen(QPen(QColor(colours.non_event), 2))
                painter.drawLine(first, last)
                painter.setPen(QColor(colours.surface))
                shares = np.nan_to_num(term.tally.share)
                for place in sorted(line, key=lambda one: -shares[one[1]]):
                    radius = 3 + 6 * shares[place[1]] ** 0.5
                    painter.setBrush(
                        QColor(colours.event if place in self._marked else colours.accent)
                    )
                    painter.drawEllipse(dots[place], radius, radius)

    def _paint_axis(self, painter: QPainter) -> None:
        colours, area, (low, high) = theme.colours(), self._area, self._span
        height, centred = self.fontMetrics().height(), Qt.AlignmentFlag.AlignCenter
        for tick in multiples(round_step((high - low) * 40 / max(area.width(), 40)), low, high):
            x = round(area.left() + area.width() * (tick - low) / (high - low))
            painter.setPen(QColor(colours.line))
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
            painter.setPen(QColor(colours.muted))
            painter.drawText(QRectF(x - 40, area.bottom() + 2, 80, height), centred, f"{tick:g}")
        title = QRectF(area.left(), area.bottom() + height + 2, area.width(), height)
        painter.drawText(
            QRectF(0, title.bottom(), self.width(), height),
            centred,
            "A dot is a bin, sized by its share.",
        )
        painter.setPen(QColor(colours.text))
        painter.drawText(title, centred, "Points")

    def _place_at(self, point: QPointF) -> Place | None:
        gaps = {place: (dot - point).manhattanLength() for place, dot in self.dots.items()}
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        return nearest if nearest and gaps[nearest] < 16 else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text, card = "", self._card
        if card and (place := self._place_at(event.position())):
            one, index = card.characteristics[place[0]], place[1]
            share = Style.PERCENT.write(one.term.tally.share[index])
            text = (
                f"{one.name}\n{with_infinity(one.bins.full_label(index))}\n"
                f"{card.show(one.points[index])} points"
            )
            text += f", {share} of rows" if one.term.tally.count.any() else ""
        QToolTip.showText(event.globalPosition().toPoint(), plain_tip(text), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if place := self._place_at(event.position()):
            self.chosen.emit(place)
