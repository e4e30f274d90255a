"""The best strength against the number of bins. A click takes that solution."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent

from scoredesk.binning.evidence.price import by_number_of_bins
from scoredesk.binning.evidence.study import Study
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.core.limits import DEFAULT_MAX_BINS
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import inputs_of
from scoredesk.gui.pages.bins.tabs.tab import EvidenceTab
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.layout import row
from scoredesk.gui.widgets.table import ClickedTable, Field
from scoredesk.project import settings
from scoredesk.sdk import Axis, Chart, Mark, Series, Style


class _ClickedChart(DescribedChart):
    clicked = Signal(float)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.plot.vb.sceneBoundingRect().contains(event.position()):
            self.clicked.emit(self.plot.vb.mapSceneToView(event.position()).x())


class BinCountTab(EvidenceTab):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._computed: Computed[list[Binning]] = Computed(
            editor.session.tasks, "bin count", self.follow, kept=16
        )
        self._found: list[Binning] = []
        self.chart = _ClickedChart()
        self.chart.clicked.connect(lambda place: self._take(round(place)))
        self.table = ClickedTable("Best by number of bins", self._take)
        layout = row(self.chart, self.table)
        layout.setStretch(0, 2)
        layout.setStretch(1, 1)
        self.set_content(layout)

    def stop(self) -> None:
        self._computed.drop()

    def draw(self, study: Study) -> str:
        rows, _, *rest = inputs_of(study)
        # Taking a solution sets Max bins, which must not start the search again.
        limits = replace(
            study.method.limits, max_bins=max(study.method.limits.max_bins or 0, DEFAULT_MAX_BINS)
        )
        found = self._computed.want(
            (rows, limits, rest), lambda watch: by_number_of_bins(study, watch, short_cuts=True)
        )
        if found is None:
            return self._computed.problem or "Finding the best for each number of bins…"
        self._found, own = found, study.binning
        name = STRENGTH_NAMES[own.tally.kind]
        counts = [binning.bins.regular for binning in found]
        best = np.array([binning.tally.strength for binning in found])
        place = np.interp([own.bins.regular], counts, np.arange(len(counts)))
        series = (
            Series("Best found", np.arange(len(found), dtype=np.float64), best, Mark.JOINED),
            Series("These bins", place, np.array([own.tally.strength]), Mark.POINTS, colour=5),
        )
        across = Axis("Bins", labels=tuple(map(str, counts)))
        self.chart.show_chart(Chart("bins", f"Best {name} by bins", across, Axis(name), series))

        def taken(at: int) -> bool:
            return found[at].bins == own.bins

        tip = "Click a row, or a point of the chart, to take those bins."
        fields = [
            Field("Bins", lambda at: str(counts[at]), 0, True, tip, bold=taken),
            Field(name, lambda at: Style.DECIMAL.write(best[at]), 0, True, tip, bold=taken),
            Field(
                "Adds", lambda at: f"{best[at] - best[at - 1]:+z.4f}" if at else "", 0, True, tip
            ),
        ]
        self.table.show_rows(fields, range(len(found)))
        return ""

    def _take(self, at: int) -> None:
        session, name = self.editor.session, self.editor.name
        if name is not None and 0 <= at < len(self._found):
            project = settings.set_binning(session.project, name, self._found[at])
            session.commit(f"take the best {self._found[at].bins.regular} bins", project, name)
