"""One entry in focus: its headline figures and ratings, its threshold, and the options."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import OptionValue
from scoredesk.evaluation.evaluator_run import read_threshold
from scoredesk.gui.pages.result_table import show_table
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.fields import Choice, Text
from scoredesk.gui.widgets.layout import (
    STRETCH,
    ElidedLabel,
    button,
    clear,
    column,
    form,
    label,
    plain_tip,
    row,
    side_panel,
)
from scoredesk.gui.widgets.option_fields import OptionFields
from scoredesk.gui.widgets.table import TableView
from scoredesk.sdk import Comparison, Evaluation, Metric, Option, Threshold

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Figures(QWidget):
    """Metrics with their titles, so many across. A large one has a remark under it."""

    def __init__(self, across: int, large: bool = False) -> None:
        super().__init__()
        self._across, self._large = across, large
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(4)
        self._grid.setVerticalSpacing(0 if large else 3)
        self.labels: dict[str, tuple[QLabel, QLabel, QLabel | None]] = {}

    def show_metrics(self, metrics: Sequence[Metric], remarks: Mapping[str, str]) -> None:
        if [metric.key for metric in metrics] != list(self.labels):
            clear(self._grid)
            self.labels = {metric.key: self._add(at) for at, metric in enumerate(metrics)}
        for metric in metrics:
            title, value, remark = self.labels[metric.key]
            title.setText(metric.title)
            value.setText(metric.text)
            tip = plain_tip(f"{metric.help}\n{metric.note}".strip())
            title.setToolTip(tip)
            value.setToolTip(tip)
            if remark is not None:
                remark.setText(remarks.get(metric.key, ""))

    def _add(self, at: int) -> tuple[QLabel, QLabel, QLabel | None]:
        line, place = divmod(at, self._across)
        title, value = label(role="" if self._large else "muted"), ElidedLabel()
        value.setProperty("role", "figure" if self._large else "")
        value.setAlignment(_RIGHT)
        title.setIndent(10 * bool(place))
        line *= 1 + self._large
        self._grid.addWidget(title, line, 2 * place)
        self._grid.addWidget(value, line, 2 * place + 1)
        self._grid.setColumnStretch(2 * place + 1, 1)
        remark = label(role="muted", wrap=True) if self._large else None
        if remark is not None:
            remark.setContentsMargins(0, 0, 0, 4)
            self._grid.addWidget(remark, line + 1, 0, 1, 2)
        return title, value, remark


class Headline(QObject):
    focus_chosen = Signal(str)
    threshold_chosen = Signal(float)
    option_chosen = Signal(str, object)

    def __init__(self, parent: QWidget, commands: Actions) -> None:
        super().__init__(parent)
        self.tried_cutoff: float | None = None
        self._threshold: Threshold | None = None
        self.focus = Choice({}, self.focus_chosen.emit, "Whose figures and tables are shown.")
        self.focus.setAccessibleName("In focus")
        self.figures, self.moving, self.others = Figures(1, large=True), Figures(2), Figures(1)
        self.threshold = Text("Threshold", self._typed, "Type it, or drag on a chart.")
        self.rule, self.cutoff = ElidedLabel("muted"), ElidedLabel("muted")
        self.keep_cutoff = button("Use it", commands["keep-cutoff"].trigger, "link")
        self.keep_cutoff.setToolTip(commands["keep-cutoff"].toolTip())
        self.problem, self.option_problem = Banner(), Banner()
        self.jumps: dict[str, QWidget] = {}
        self._jump_row = row(spacing=4)
        self.matrix = TableView("Confusion matrix")
        self.matrix.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.matrix.setFixedHeight(3 * self.matrix.verticalHeader().defaultSectionSize() + 4)
        self._cutting = QWidget()
        self._cutting.setLayout(
            column(
                row(label("Threshold", "heading"), self.threshold),
                self.problem,
                self._jump_row,
                self.rule,
                row(self.cutoff, self.keep_cutoff, spacing=4),
                self.matrix,
                self.moving,
                spacing=5,
            )
        )
        fields = form({})
        self.options = OptionFields(fields, self._entered)
        self._results, self._option_box = QWidget(), QWidget()
        self._results.setLayout(column(self.focus, self.figures, self._cutting, self.others))
        self._option_box.setLayout(column(label("Options", "heading"), fields))
        self.panel = side_panel(
            self._results,
            self._option_box,
            self.option_problem,
            STRETCH,
            width=282,
        )

    def show_entry(self, comparison: Comparison, focus: int, standing: Metric | None) -> None:
        """`standing` is the cut-off at which the project's card stands, if there is a card."""
        entry = comparison.entries[focus]
        self._results.show()
        self.panel.show()
        self._show_cutoff(entry.cutoff, standing)
        evaluation = entry.evaluation
        self.focus.offer({one.name: one.name for one in comparison.entries})
        self.focus.show_value(entry.name)
        headline = [evaluation.metric(key) for key in evaluation.headline]
        self.figures.show_metrics(headline, {m.key: _remark(evaluation, m) for m in headline})
        self._threshold = threshold = evaluation.threshold
        self._cutting.setVisible(threshold is not None)
        rest = list({m.key: m for m in entry.metrics if m.key not in evaluation.headline}.values())
        self.others.show_metrics([] if threshold else rest, {})
        self.others.setVisible(threshold is None)
        if threshold is None:
            return
        self.problem.hide()
        self.threshold.show_value(write_number(threshold.value))
        self.rule.setText(threshold.rule)
        self.rule.setToolTip(plain_tip(threshold.rule))
        show_table(self.matrix, threshold.matrix, stretch=True)
        self.moving.show_metrics(threshold.metrics, {})
        if list(threshold.best) != list(self.jumps):
            clear(self._jump_row)
            self.jumps = {title: self._jump_button(title) for title in threshold.best}
            for widget in [label("Best", "muted"), *self.jumps.values()] if self.jumps else []:
                self._jump_row.addWidget(widget)

    def _show_cutoff(self, cutoff: Metric | None, standing: Metric | None) -> None:
        self.tried_cutoff = cutoff.value if cutoff and cutoff != standing else None
        # The matrix must hold still when a drag brings the button into view.
        self.cutoff.setMinimumHeight(self.keep_cutoff.sizeHint().height())
        self.keep_cutoff.setVisible(self.tried_cutoff is not None)
        self.cutoff.setVisible(cutoff is not None)
        if cutoff is None or standing is None:
            return
        self.cutoff.setToolTip(plain_tip(cutoff.help))
        if cutoff.value is None:
            self.cutoff.setText(cutoff.note)
        elif cutoff == standing:
            self.cutoff.setText(f"That is the card's cut-off, {cutoff.text}")
        else:
            self.cutoff.setText(f"Trying cut-off {cutoff.text}, not {standing.text}")

    def show_options(self, declared: Sequence[Option], values: Mapping[str, object]) -> None:
        self.options.show_values(declared, values)
        self._option_box.setVisible(bool(declared))

    def show_nothing(self, keep_options: bool) -> None:
        self._threshold = self.tried_cutoff = None
        self._results.hide()
        self.panel.setVisible(keep_options and bool(self.options.by_name))

    def can_jump(self, title: str) -> bool:
        return self._threshold is not None and title in self._threshold.best

    def jump(self, title: str) -> None:
        assert self._threshold is not None
        self.threshold_chosen.emit(self._threshold.best[title])

    def _jump_button(self, title: str) -> QWidget:
        widget = button(title[0].upper() + title[1:], lambda: self.jump(title))
        widget.setToolTip(plain_tip(f"Move the threshold to the best {title} on these rows."))
        widget.setMinimumWidth(40)
        return widget

    def _typed(self, text: str) -> None:
        try:
            number = read_threshold(text)
        except ScoreDeskError as error:
            self.problem.show_error(error)
        else:
            self.threshold_chosen.emit(number)

    def _entered(self, option: Option, typed: OptionValue) -> None:
        try:
            value = option.checked(typed)
        except ScoreDeskError as error:
            self.option_problem.show_error(error)
        else:
            self.option_problem.hide()
            self.option_chosen.emit(option.name, value)


def _remark(evaluation: Evaluation, metric: Metric) -> str:
    """Why it is undefined; or its interval and readings; or else the baseline's figure."""
    if metric.value is None:
        return metric.note
    by_key = {one.key: one for one in evaluation.metrics if one.value is not None}
    ends = [by_key[key].text for end in ("low", "high") if (key := f"{metric.key}_{end}") in by_key]
    lines = [f"95% interval: {' to '.join(ends)}"] if ends else []
    lines += [f"{r.scale}: {r.reading}" for r in evaluation.ratings if r.metric == metric.key]
    baselines = (
        f"Baseline ({name}): {one.text}"
        for name, metrics in evaluation.baselines.items()
        for one in metrics
        if one.key == metric.key
    )
    return "\n".join(lines or baselines)
