"""Choosing the cut-off: approval rate, bad rate and profit as it is dragged."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent

from scoredesk.core.arrays import Floats
from scoredesk.core.model_settings import MOST_DECIMALS
from scoredesk.core.samples import Sample
from scoredesk.gui.pages.model.tab import Tab, figure
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.actions import Actions, command_button
from scoredesk.gui.widgets.fields import Number
from scoredesk.gui.widgets.layout import STRETCH, column, form, label, row
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.model.bands import Cutoffs, Diagnostics
from scoredesk.model.choices import with_choices
from scoredesk.sdk import Axis, Chart, Marker, Series, Style

_MOST_POINTS = 400
_FIGURES = {
    "approval_rate": (
        "Approval rate",
        Style.PERCENT,
        "Of the rows with a known or inferred outcome, the share that passes the cut-off.",
    ),
    "approved_rows": ("Approved rows", Style.COUNT, "The rows approved, unweighted."),
    "bad_rate": ("Bad rate", Style.PERCENT, "The share of the approved that is bad."),
    "bads_declined": ("Bads declined", Style.PERCENT, "The share of all bads that is declined."),
    "goods_declined": ("Goods declined", Style.PERCENT, "The share of all goods that is declined."),
    "profit": (
        "Profit",
        Style.AMOUNT,
        "The gain on approved goods less the loss on approved bads.",
    ),
    "profit_each": (
        "Per applicant",
        Style.AMOUNT,
        "The profit over all applicants, declined or not.",
    ),
}


class _DraggedChart(DescribedChart):
    released = Signal()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.released.emit()


class CutoffTab(Tab):
    """A drag is only shown; letting go commits it."""

    title = "Cut-off"
    needs_card = True

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self._dragged: float | None = None
        self._diagnostics: Diagnostics | None = None
        self.cutoff = Number(
            -1e9,
            1e9,
            partial(self._typed, "cutoff"),
            "The riskiest score that is approved. It moves with the scale.",
        )
        self.gain = Number(0, 1e12, partial(self._typed, "gain"), "What an approved good earns.", 2)
        self.loss = Number(0, 1e12, partial(self._typed, "loss"), "What an approved bad costs.", 2)
        self.rates, self.profit, self.table = (
            _DraggedChart(),
            _DraggedChart(),
            TableView("At the cut-off"),
        )
        for chart in (self.rates, self.profit):
            chart.threshold_dragged.connect(self._drag)
            chart.released.connect(self._release)
        fields = {"Cut-off": self.cutoff, "Gain on a good": self.gain, "Loss on a bad": self.loss}
        for field in fields.values():
            field.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 11)
        forms = [form({title: field}) for title, field in fields.items()]
        self.unset = label("Not set yet, so scoring gives no decisions.", "warning")
        top = row(
            forms[0],
            command_button(commands["best"], "Most profitable"),
            self.unset,
            STRETCH,
            forms[1],
            8,
            forms[2],
        )
        self.caption = label(role="muted", wrap=True)
        layout = column(top, row(self.rates, self.profit), self.table, self.caption, margin=6)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.cutoff)

    def use_best(self) -> None:
        if self._diagnostics is not None:
            self._commit(
                "cutoff",
                self._diagnostics.cutoffs[Sample.TRAINING].best(self.work.session.project.policy),
            )

    def refresh(self) -> None:
        self._diagnostics = None
        self._diagnostics = diagnostics = self.work.diagnostics()
        project = self.work.session.project
        policy = project.policy
        self.cutoff.blockSignals(True)
        self.cutoff.setDecimals(self._decimals)
        self.cutoff.blockSignals(False)
        self.unset.setVisible(policy.cutoff is None)
        self.gain.show_value(policy.gain)
        self.loss.show_value(policy.loss)
        rates = (
            *_curves(diagnostics, "approved", lambda counted: counted.approval_rate, 0),
            *_curves(diagnostics, "bad rate", lambda counted: counted.bad_rate, 1),
        )
        profits = _curves(diagnostics, "profit", lambda counted: counted.profit_each(policy), 2)
        side = "down" if project.scaling.higher_is_riskier else "up"
        across = Axis(f"Cut-off: approve from this score {side}")
        self._charts = (
            Chart(
                "rates", "Approval and bad rate", across, Axis("Rate", Style.PERCENT, (0, 1)), rates
            ),
            Chart("profit", "Profit", across, Axis("Profit per applicant"), profits),
        )
        self._show(diagnostics.cutoff(policy) if self._dragged is None else self._dragged)
        rows = self.table.verticalHeader().defaultSectionSize() * len(diagnostics.cutoffs)
        self.table.setFixedHeight(rows + self.table.horizontalHeader().sizeHint().height() + 6)

    def _show(self, cutoff: float) -> None:
        assert self._diagnostics is not None
        policy = self.work.session.project.policy
        self.cutoff.show_value(cutoff)
        for view, chart in zip((self.rates, self.profit), self._charts, strict=True):
            view.show_chart(replace(chart, markers=(Marker(cutoff),)))
        found = {
            sample: one.at(cutoff, policy) for sample, one in self._diagnostics.cutoffs.items()
        }

        def value(key: str, sample: Sample) -> float:
            return float(getattr(found[sample], key))

        fields = [
            figure(title, partial(value, key), style, explanation, width=12)
            for key, (title, style, explanation) in _FIGURES.items()
            if self._diagnostics.weighted or style is not Style.COUNT
        ]
        self.caption.setText(self._diagnostics.whom_counted(cutoff))
        self.caption.setVisible(bool(self.caption.text()))
        heading = "All applicants" if self._diagnostics.rejects else "Sample"
        self.table.show_rows([Field(heading, lambda one: one.name.title()), *fields], list(found))

    @property
    def _decimals(self) -> int:
        """An inherited card's points may have more than anyone would put in a cut-off."""
        decimals = self.work.session.project.scaling.decimals
        return decimals if decimals <= MOST_DECIMALS else 2

    def _drag(self, cutoff: float, _series: int) -> None:
        if self._diagnostics is not None:
            self._dragged = round(cutoff, self._decimals)
            self._show(self._dragged)

    def _release(self) -> None:
        dragged, self._dragged = self._dragged, None
        if dragged is not None:
            self._commit("cutoff", dragged)

    def _typed(self, name: str) -> None:
        self._commit(name, getattr(self, name).value())

    def _commit(self, name: str, value: float) -> None:
        step = "move cut-off" if name == "cutoff" else f"change {name}"
        self.work.change(step, lambda project: with_choices(project, (), (), (), **{name: value}))


def _curves(
    diagnostics: Diagnostics, name: str, curve: Callable[[Cutoffs], Floats], colour: int
) -> tuple[Series, ...]:
    found = []
    for sample, counted in diagnostics.cutoffs.items():
        shown = np.unique(np.linspace(0, len(counted.scores) - 1, _MOST_POINTS).round().astype(int))
        title = f"{sample.name.title()} {name}"
        found.append(
            Series(title, counted.scores[shown], curve(counted)[shown], colour=colour, dash=sample)
        )
    return tuple(found)
