"""Reject inference: known and inferred bad rates side by side, by score band or by bin."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import listed
from scoredesk.core.target import Kind
from scoredesk.data.dataset import assignment_key
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.model.reject_dialog import RejectDialog
from scoredesk.gui.pages.model.tab import Tab, figure
from scoredesk.gui.pages.model.work import NotYet, Work
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.actions import Actions, Command, command_button
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import ElidedLabel, column, form, label, row, splitter
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.fit import fit
from scoredesk.jobs.rejects import remove_inference
from scoredesk.model.inference_review import BadRates, InferenceReview, review_inference
from scoredesk.project.freshness import current_inference
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress
from scoredesk.sdk import Axis, Chart, Mark, Series, Style

_SAFER = "Rejects look safer"


def reject_commands(
    page: QWidget, work: Callable[[], Work], show: Callable[[], object]
) -> list[Command]:
    """`show` brings the tab forward. The page has no `work` until its commands are made."""

    def infer() -> None:
        dialog = RejectDialog(page, work())
        dialog.accepted.connect(show)
        dialog.open()

    def remove() -> None:
        """With a new fit in the same step of undo, if one can be made."""
        session = work().session
        before, step = session.project, "remove reject inference"
        removed = remove_inference(before)

        def commit(project: Project) -> None:
            if session.project is before:
                session.commit(step, project)
            else:
                session.said.emit("The project changed meanwhile, so the inference was kept.")

        job = partial(fit, removed, session.dataset, session.registry)
        session.tasks.start(step, "Fitting", job, commit, lambda _: commit(removed))

    def can_infer() -> bool:
        # Rejects that have gone missing stop the binning, and are found again from here.
        session = work().session
        if session.project.data.sampled:
            return False
        ready = session.can_fit or (session.has_data and session.setup_problem)
        return work().kind is Kind.BINARY and bool(ready) and not session.fitting

    return [
        Command(
            "infer",
            "I&nfer Rejects…",
            infer,
            tip="Give declined applicants outcomes, and learn the card from everyone who applied",
            enabled=can_infer,
            starts_group=True,
        ),
        Command(
            "uninfer",
            "Remo&ve Reject Inference",
            remove,
            tip="Go back to the accepts alone, and fit again",
            enabled=lambda: work().session.project.inference,
        ),
    ]


@dataclass(frozen=True, eq=False)
class _Shown:
    review: InferenceReview
    bands: BadRates


class RejectsTab(Tab):
    title = "Rejects"
    needs_card = True

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self._found = Computed[_Shown](work.session.tasks, "rejects", work.changed.emit)
        self._name: str | None = None
        tip = "Score bands are tenths of all applicants, on the accepts-only card."
        self.by = Choice({}, self._choose, tip)
        self.by.setMinimumContentsLength(22)
        self.method = ElidedLabel("muted")
        self.rates, self.accepted = DescribedChart(), DescribedChart()
        self.table, self.caption = TableView("Known and inferred"), label(role="muted", wrap=True)
        buttons = {"infer": "Change…", "uninfer": "Remove"}
        top = row(
            form({"By": self.by}),
            self.method,
            *(command_button(commands[key], text) for key, text in buttons.items()),
        )
        top.setStretch(1, 1)
        charts = QWidget()
        charts.setLayout(row(self.rates, self.accepted))
        parts = splitter(Qt.Orientation.Vertical, {charts: 1, self.table: 1})
        layout = column(top, parts, self.caption, margin=6)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.by)

    @classmethod
    def wanted(cls, work: Work) -> bool:
        return work.session.project.inference is not None

    def refresh(self) -> None:
        shown, project = self._shown(), self.work.session.project
        on_card = project.model.names if project.model else []
        ranked = dict.fromkeys([*on_card, *project.ranked(project.predictors)])
        binnings = {n: project.variables[n].current for n in ranked if n in project.variables}
        names = [name for name, binning in binnings.items() if binning and binning.tally.known]
        name = self._name if self._name in names else None
        self.by.offer({None: "Score band", **{one: one for one in names}})
        self.by.show_value(name)
        rates = shown.bands if name is None else shown.review.bins(project, name)
        self.method.setText(f"{shown.review.inference.settings} · {project.rejects}")
        self.caption.setText(_caption(shown.review))
        self._draw(rates, name)
        self._list(rates, "Accepts-only score" if name is None else "Bin")

    def _shown(self) -> _Shown:
        work = self.work
        project, dataset = work.session.project, work.session.dataset
        work.need_data()
        if current_inference(project) is None:
            why = "The set-up has changed since. The next fit infers the rejects again."
            raise NotYet("The inference is out of date", why, "Fit model", work.fit)

        def job(_: Progress) -> _Shown:
            review = review_inference(project, dataset)
            return _Shown(review, review.bands)

        return work.value_of(self._found, assignment_key(project), job)

    def _choose(self, name: str | None) -> None:
        self._name = name
        self.work.changed.emit()

    def _draw(self, rates: BadRates, name: str | None) -> None:
        binning = self.work.session.project.variables[name].current if name else None
        in_order = len(rates.labels)
        if binning is not None:
            in_order = binning.bins.regular if binning.bins.in_order else 0
        across = Axis(name or "Accepts-only score", labels=rates.labels)
        lines = (
            *_series("Known", rates.known, in_order, 0),
            *_series("Inferred", rates.inferred, in_order, 1),
        )
        top = max(float(one.y.max()) for one in lines)
        up = Axis("Bad rate", Style.PERCENT, (0, top))
        self.rates.show_chart(Chart("rates", "Known and inferred bad rate", across, up, lines))
        up, lines = (
            Axis("Accepted", Style.PERCENT, (0, 1)),
            _series("", rates.accept_rate, in_order, 2),
        )
        self.accepted.show_chart(Chart("accepted", "Accept rate", across, up, lines))

    def _list(self, rates: BadRates, heading: str) -> None:
        whole = rates.total
        labels, safer = (*whole.labels, *rates.labels), np.append(whole.safer, rates.safer)
        fields = [Field(heading, labels.__getitem__, bold=lambda at: at == 0, holds_bins=True)]
        for own, total in zip(rates.columns, whole.columns, strict=True):
            values = [None if np.isnan(v) else float(v) for v in (*total.values, *own.values)]
            width = max(0.9 * len(own.title), 8)
            write = "{:,.0f}".format if own.style is Style.COUNT else own.style
            fields.append(figure(own.title, values.__getitem__, write, own.help, width=width))
        if safer.any():
            tip = "The inferred bad rate is under the known one, though these were declined."
            flags = [_SAFER if flagged else "" for flagged in safer]
            fields.append(
                Field("Flag", flags.__getitem__, 17, help=tip, colour=lambda _: "warning")
            )
        self.table.show_rows(fields, range(len(labels)))


def _series(title: str, rates: Floats, in_order: int, colour: int) -> tuple[Series, ...]:
    """A line through the bins that are in order, and a point for each of the others."""
    places = np.arange(len(rates), dtype=np.float64)
    parts = {Mark.JOINED: places < in_order, Mark.POINTS: places >= in_order}
    found: list[Series] = []
    for mark, chosen in parts.items():
        if (drawn := chosen & ~np.isnan(rates)).any():
            found.append(Series("" if found else title, places[drawn], rates[drawn], mark, colour))
    return tuple(found)


def _caption(review: InferenceReview) -> str:
    sizes = ", ".join(f"{size:,} {sample.name.lower()}" for sample, size in review.sizes.items())
    lacking = [gap.name for gap in review.inference.gaps if gap.lacking]
    lack = f" They lack {listed(lacking, 3)}." if lacking else ""
    return f"The training sample, by weight. Inferred rates are assumed. Rejects: {sizes}.{lack}"
