"""Each bin's rate or share from period to period, with PSI and the bins that change order."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scoredesk.binning.evidence.periods import (
    FEW_ROWS,
    Period,
    Unit,
    over_time,
)
from scoredesk.binning.evidence.study import Study
from scoredesk.core.arrays import Floats, ratio
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.target import Kind
from scoredesk.data.dataset import open_rows_key
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import inputs_of
from scoredesk.gui.pages.bins.tabs.tab import EvidenceTab
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import column, row, with_infinity
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.sdk import Axis, Chart, Mark, Series, Style

_MOST_LINES, _LONGEST_LABEL = 16, 24
# A rate of fewer rows would only stretch the axis.
_LEAST_ROWS = 20


class _Figure(NamedTuple):
    title: str
    of: Callable[[BinStats], Floats]
    style: Style = Style.PERCENT
    is_rate: bool = True


class OverTimeTab(EvidenceTab):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._computed: Computed[list[Period]] = Computed(
            editor.session.tasks, "over time", self.follow, kept=16
        )
        units = {unit: f"By {unit}" if unit else "Auto" for unit in (None, *Unit)}
        self.unit = Choice(units, lambda _: self.follow(), "The length of a period.")
        self.unit.setAccessibleName("Period")
        self.figure = Choice({}, lambda _: self.follow(), "What is charted for each bin.")
        self.figure.setAccessibleName("Charted over time")
        self.chart, self.table = DescribedChart(), TableView("Periods")
        side = column(row(self.figure, self.unit, spacing=4), self.table, margin=4, spacing=4)
        layout = row(self.chart, side, spacing=0)
        layout.setStretch(0, 8)
        layout.setStretch(1, 5)
        self.set_content(layout)

    def stop(self) -> None:
        self._computed.drop()

    def draw(self, study: Study) -> str:
        project, binning, unit = study.project, study.binning, self.unit.value
        if project.time is None:
            return "Give a column the role of date, on the Data page, to follow the bins over time."
        dated = unit, project.time, open_rows_key(project)
        periods = self._computed.want(
            (inputs_of(study)[0], binning.bins, study.development, dated),
            lambda progress: over_time(project, study.dataset, study.name, unit, progress),
        )
        if periods is None and (self._computed.problem or self.chart.chart is None):
            self.unit.show_value(None)
            return self._computed.problem or "Counting each period…"
        if periods is not None:  # otherwise the last ones stay for the moment that it takes
            self._draw_chart(binning, periods)
            self._fill_table(binning, periods)
        return ""

    def _draw_chart(self, binning: Binning, periods: list[Period]) -> None:
        figures = _figures(binning.tally.kind, self.editor.classes)
        self.figure.offer({at: figure.title for at, figure in enumerate(figures)})
        title, of, style, is_rate = figures[self.figure.value]
        values = np.array([of(period.tally) for period in periods])
        if is_rate:
            values[np.array([p.tally.row_counts[0] for p in periods]) < _LEAST_ROWS] = np.nan
        mark = Mark.JOINED if len(periods) <= 30 else Mark.LINE
        series = []
        for number, index in enumerate(binning.occupied[:_MOST_LINES]):
            known = np.flatnonzero(~np.isnan(values[:, index]))
            if len(known):
                name = _short_label(binning, index)
                series.append(
                    Series(
                        name,
                        known.astype(np.float64),
                        values[known, index],
                        mark,
                        number,
                        number // 8,
                    )
                )
        across = Axis("", labels=tuple(period.label for period in periods))
        up = Axis(title, style)
        self.chart.show_chart(Chart("time", f"{title} over time", across, up, tuple(series)))

    def _fill_table(self, binning: Binning, periods: list[Period]) -> None:
        def flags(at: int) -> str:
            raised = {"shift": periods[at].shifted, "order": periods[at].swaps}
            return ", ".join(flag for flag in raised if raised[flag])

        def why(at: int) -> str:
            lines = [
                f"{_short_label(binning, a)} and {_short_label(binning, b)} have changed places."
                for a, b in periods[at].swaps
            ]
            moved = ["The rows have moved between bins."] if periods[at].shifted else []
            return "\n".join(moved + lines)

        def thin(at: int) -> str | None:
            return "muted" if periods[at].rows < FEW_ROWS else None

        fields = [
            Field("Period", lambda at: periods[at].label, 7),
            Field(
                "Rows",
                lambda at: f"{periods[at].rows:,}",
                6,
                True,
                "Rows that are not sealed.",
                colour=thin,
            ),
            Field(
                "Period PSI",
                lambda at: f"{periods[at].psi:z.3f}",
                4.5,
                True,
                "Against all training rows or, for bins as copied, their development sample. "
                f"From 0.1, in {FEW_ROWS} rows or more, it is a shift.",
                colour=thin,
            ),
            Field(
                "Flags",
                flags,
                help="Order: two bins are significantly the other way round than in training.",
                tip=why,
                colour=lambda _: "warning",
            ),
        ]
        self.table.show_rows(fields, range(len(periods)))


def _figures(kind: Kind, classes: tuple[str, ...]) -> list[_Figure]:
    def class_rate(line: int) -> Callable[[BinStats], Floats]:
        return lambda tally: ratio(tally.matrix[line], tally.count)

    share = _Figure("Share", lambda tally: tally.share, is_rate=False)
    if kind is Kind.BINARY:
        return [_Figure("Event rate", lambda tally: tally.mean), share]
    if kind is Kind.CONTINUOUS:
        return [_Figure("Mean", lambda tally: tally.mean, Style.AMOUNT), share]
    rates = (_Figure(f"Class {name}", class_rate(line)) for line, name in enumerate(classes, 1))
    return [*rates, share]


def _short_label(binning: Binning, index: int) -> str:
    """A long list of levels would crowd out the chart, so such a group goes by its number too."""
    label = with_infinity(binning.bins.label(index))
    if len(label) <= _LONGEST_LABEL:
        return label
    number = f"{index + 1}: " if index < binning.bins.regular else ""
    return f"{number}{label[:_LONGEST_LABEL].rstrip(' |')}…"
