"""The PSI of the score and of each variable, against another sample or a file."""

from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.core.stability import LARGE_SHIFT, SOME_SHIFT, Shift, Stability
from scoredesk.gui.pages.model.new_rows import choose_data, settled
from scoredesk.gui.pages.model.tab import Tab, figure
from scoredesk.gui.pages.model.work import NotYet, Work
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.actions import Actions, command_button
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import STRETCH, card, column, label, row, splitter
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.stability import stability_of
from scoredesk.project.read_options import ReadOptions
from scoredesk.sdk import Axis, Chart, Mark, Series, Style

_PSI = (
    "Population stability index: Σ (new share − training share) · ln(new share / training share). "
    f"Under {SOME_SHIFT:g} is stable, and from {LARGE_SHIFT:g} a large shift."
)


class StabilityTab(Tab):
    title = "Stability"

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self._wanted: Sample | Path | None = None
        # The last file, the model and scaling that it was compared under, and the result.
        self._compared: tuple[Path, object, Stability] | None = None
        self._shifts: tuple[Shift, ...] = ()
        self.against = Choice({}, self._choose, "The rows to compare with the training sample.")
        self.against.setMinimumContentsLength(28)
        self.against.setAccessibleName("Compared with")
        self.table, self.detail = TableView("PSI", sortable=True), TableView("PSI by bin")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._show_detail)
        compare = command_button(commands["compare"], "Compare with a file…")
        top = row(label("Training sample against"), self.against, compare, STRETCH)
        self.chart, self.notes = DescribedChart(), Banner()
        bins = splitter(Qt.Orientation.Vertical, {self.chart: 1, self.detail: 1})
        parts = splitter(
            Qt.Orientation.Horizontal, {card(column(self.table, margin=2)): 2, bins: 3}
        )
        self.setLayout(column(top, self.notes, parts, margin=6))
        self.setFocusProxy(self.table)

    def compare_with_file(self) -> None:
        if path := choose_data(self, "Compare with a file"):
            self._compare(path, ReadOptions())

    def refresh(self) -> None:
        found: dict[Any, Stability] = {**self.work.diagnostics().stability}
        if self._compared and self._compared[1] == self._inputs:
            found[self._compared[0]] = self._compared[2]
        if not found:
            session, text = self.work.session, "There is no validation sample"
            if session.assignment and session.assignment.sealed_count(session.project):
                text += ", and the test sample is sealed"
            raise NotYet(
                "Nothing to compare with",
                f"{text}.",
                "Compare with a file…",
                self.compare_with_file,
            )
        chosen = self._wanted if self._wanted in found else next(iter(found))
        self.against.offer(
            {key: f"{one.against} ({one.rows:,} rows)" for key, one in found.items()}
        )
        self.against.show_value(chosen)
        self.notes.show_notice(" ".join(found[chosen].notes))
        self._shifts = shifts = (found[chosen].score, *found[chosen].variables)
        readings = [shift.reading for shift in shifts]
        psi = [shift.psi for shift in shifts]

        def colour(at: int) -> str | None:
            return (
                "error" if psi[at] >= LARGE_SHIFT else "warning" if psi[at] >= SOME_SHIFT else None
            )

        fields = [
            Field(
                "Variable",
                lambda at: shifts[at].name,
                bold=lambda at: not at,
                key=lambda at: shifts[at].name,
            ),
            figure("Sample PSI", psi.__getitem__, Style.DECIMAL, _PSI, colour),
            Field(
                "Reading",
                lambda at: readings[at].capitalize(),
                11,
                colour=colour,
                key=psi.__getitem__,
            ),
        ]
        self.table.show_rows(fields, range(len(shifts)))
        self.table.select_items(self.table.selected or [0])
        self._show_detail()

    @property
    def _inputs(self) -> object:
        return self.work.session.project.model, self.work.session.project.scaling

    def _compare(self, path: Path, options: ReadOptions) -> None:
        session, inputs = self.work.session, self._inputs
        project, dataset = session.project, session.dataset

        def done(found: Stability) -> None:
            self._compared = path, inputs, found
            self._choose(path)

        def failed(error: ScoreDeskError) -> None:
            if answered := settled(self.work, self, error, options):
                self._compare(path, answered)

        self.work.problem = ""
        session.tasks.start(
            "compare",
            f"Reading {path.name}",
            lambda progress: stability_of(project, path, options, dataset, progress),
            done,
            failed,
        )

    def _choose(self, wanted: Sample | Path) -> None:
        self._wanted = wanted
        self.work.changed.emit()

    def _show_detail(self) -> None:
        shift = self._shifts[next(iter(self.table.selected), 0)]
        parts, smoothed = shift.contribution, shift.smoothed
        shares = {"Training": shift.expected.share, "Compared": shift.actual.share}
        fields = [
            Field(shift.name, shift.labels.__getitem__, holds_bins=True),
            *(
                figure(
                    title, values.__getitem__, Style.PERCENT, "The share of the rows in this bin."
                )
                for title, values in shares.items()
            ),
            figure("Part of PSI", parts.__getitem__, Style.DECIMAL, "This bin's part of the PSI."),
            Field(
                "",
                lambda at: "Smoothed" if smoothed[at] else "",
                9,
                colour=lambda _: "warning",
                tip=lambda at: (
                    "One side is empty, so one row is shared out to both." if smoothed[at] else ""
                ),
            ),
        ]
        filled = (shift.expected.rows + shift.actual.rows).nonzero()[0]
        self.detail.show_rows(fields, filled.tolist())
        places = np.arange(len(filled), dtype=np.float64)
        series = tuple(
            Series(title, places, values[filled], Mark.JOINED, colour)
            for colour, (title, values) in enumerate(shares.items())
        )
        across = Axis(shift.name, labels=tuple(shift.labels[at] for at in filled))
        up = Axis("Share", Style.PERCENT, (0, max(float(one.y.max()) for one in series)))
        self.chart.show_chart(Chart("shift", "Share of rows by bin", across, up, series))
