"""The words around the editor's chart: the variable's name and figures, and facts on its bins."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from scoredesk.binning.evidence.price import price_in_words
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.core.limits import Trend
from scoredesk.core.target import Kind, has_ordered_classes
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import Evidence
from scoredesk.gui.plots.thumbnail import has_shape, paint_thumbnail
from scoredesk.gui.widgets.layout import (
    STRETCH,
    ElidedLabel,
    button,
    clear,
    column,
    label,
    plain_tip,
    row,
)
from scoredesk.project.log_entry import shortened
from scoredesk.sdk import Metric

_DIRECTIONS = {
    Trend.ASCENDING: ("rises", "falls"),
    Trend.DESCENDING: ("falls", "rises"),
    Trend.PEAK: ("peaks", "dips"),
    Trend.VALLEY: ("dips", "peaks"),
}
_PRICE_HELP = (
    "The best is what the exact binner finds under this variable's limits, with no pins and any "
    "gain worth a bin. Automatic bins give up a little of it for shorter cuts and fewer bins, "
    "which often hold better on new rows. A joint card cuts where a variable adds most beside the "
    "others, so its bins may have less IV or more."
)


def trend_in_words(binning: Binning) -> str:
    """The WoE runs against the event rate, so both are named: either may be on the chart."""
    if binning.shape not in _DIRECTIONS:
        return "no trend"
    own, opposite = _DIRECTIONS[binning.shape]
    return f"rate {own}, WoE {opposite}" if binning.tally.kind is Kind.BINARY else f"mean {own}"


class Header(QWidget):
    def __init__(self, editor: Editor, evidence: Evidence) -> None:
        super().__init__()
        self._editor, self._evidence = editor, evidence
        self.title, self.price = ElidedLabel("title"), ElidedLabel("muted")
        self.price.setToolTip(plain_tip(_PRICE_HELP))
        self.formula = ElidedLabel("muted")
        self.formula.hide()
        self.figures: dict[str, QLabel] = {}
        self._figures = row(spacing=16)
        layout = row(column(self.title, self.formula, self.price, spacing=0), self._figures, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        editor.changed.connect(self._follow)
        editor.settled.connect(self._follow)

    def _follow(self) -> None:
        editor, best, noise = self._editor, self._evidence.best.value, self._evidence.noise.value
        if editor.binning is None or editor.view is None:
            return
        self.title.setText(editor.name or "")
        self._show_formula()
        self.price.setText(price_in_words(editor.binning, best, bool(editor.pins)) if best else " ")
        first, *others = editor.view.metrics
        explanation = (
            f"The {STRENGTH_NAMES[editor.binning.tally.kind]} that the same search reaches, one "
            "time in twenty, when this variable is shuffled. Anything less may be chance."
        )
        if sample := editor.session.sample:
            explanation += f" It is scaled from {sample}."
        metrics = [first, Metric("noise", "Noise", noise, help=explanation), *others]
        if [metric.key for metric in metrics] != list(self.figures):
            self._make_figures(metrics)
        for metric in metrics:
            waiting = metric.key == "noise" and noise is None
            self.figures[metric.key].setText("–" if waiting else metric.text)

    def _show_formula(self) -> None:
        variable = self._editor.session.project.variables.get(self._editor.name or "")
        formula = variable.formula if variable else ""
        self.formula.setText(f"= {shortened(' '.join(formula.split()))}")
        self.formula.setVisible(bool(formula))

    def _make_figures(self, metrics: list[Metric]) -> None:
        clear(self._figures)
        self.figures = {metric.key: label(role="figure") for metric in metrics}
        for metric in metrics:
            parts = label(metric.title, "muted"), self.figures[metric.key]
            block = QWidget(toolTip=plain_tip(metric.help))
            block.setLayout(column(*parts, spacing=0))
            for part in parts:
                part.setAlignment(Qt.AlignmentFlag.AlignRight)
            self._figures.addWidget(block)
        noise = self.figures["noise"]
        noise.setEnabled(False)  # fainter: it is the yardstick, not a result
        noise.ensurePolished()
        noise.setMinimumWidth(noise.fontMetrics().horizontalAdvance("0.0000") + 2)


class Facts(ElidedLabel):
    """How the bins came about."""

    def __init__(self, editor: Editor) -> None:
        super().__init__("muted")
        self._editor = editor
        self.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        editor.settled.connect(self._follow)

    def _follow(self) -> None:
        editor, binning = self._editor, self._editor.committed
        if binning is None:
            return
        binner = editor.session.registry.binners.get(binning.method.binner)
        origin = binning.proof or (binner.name if binner else binning.method.binner)
        facts = ["Edited by hand" if binning.hand_edited else origin[0].upper() + origin[1:]]
        if binning.rough:
            facts.append("approximate until the new cut is counted")
        elif editor.totals and editor.totals.grid and "grid" not in facts[0]:
            facts.append(f"counted on a grid of {len(editor.totals.values):,} steps")
        if known := binning.tally.known:
            facts.append(f"with rejects; known IV {known.strength:.4f}")
        if editor.pins:
            facts.append(f"{len(editor.pins)} pinned")
        if editor.study and (idle := len(editor.study.pins) - len(editor.pins)):
            facts.append(f"{idle} pinned without a cut")
        if has_shape(binning) and binning.tally.kind is not Kind.MULTICLASS:
            facts.append(trend_in_words(binning))
        self.setText(" · ".join(facts))
        self.setToolTip(plain_tip(self.text()))


class StoredChart(QWidget):
    """The bins as the project holds them, while its data is missing."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, session = editor, editor.session
        why = label("Without the data, the bins can be seen but not edited.", "muted")
        self.find_data = button(session.find_data_text, session.data_wanted.emit, "link")
        self.setLayout(column(STRETCH, row(why, self.find_data, STRETCH)))
        editor.settled.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._editor.binning is not None:
            with QPainter(self) as painter:
                area = QRectF(self.rect().adjusted(12, 12, -12, -40))
                paint_thumbnail(
                    painter,
                    area,
                    self._editor.binning,
                    by_share=True,
                    ordered=has_ordered_classes(self._editor.session.project.target),
                )
