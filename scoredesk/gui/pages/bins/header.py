"""The words around the editor's chart: the variable's name and figures, facts and a legend."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from scoredesk.binning.evidence.price import price_in_words
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.target import Kind
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import Evidence
from scoredesk.gui.plots.bin_plot import class_colours
from scoredesk.gui.plots.overlay import used_colour, validation_colour
from scoredesk.gui.plots.scale import Spacing
from scoredesk.gui.plots.thumbnail import has_shape, paint_thumbnail
from scoredesk.gui.widgets import theme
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
from scoredesk.sdk import Metric

_BAR_NAMES = {Kind.BINARY: ("Events", "Non-events"), Kind.CONTINUOUS: ("Rows",)}
_AXIS_TITLES: dict[Spacing | None, str] = {
    Spacing.LOG: "Log scale",
    Spacing.QUANTILE: "Quantile scale",
}
# By whether the variable holds numbers, and whether it holds ordered categories.
_HINTS = {
    (True, False): "Drag a cut · double-click to split · drag across bins to select",
    (False, False): "Drag a category to another bin · double-click to split it off",
    (False, True): "Drag a level to the next bin · double-click to split it off",
}
_PRICE_HELP = (
    "The best is what the exact binner finds under this variable's limits, with no pins and any "
    "gain worth a bin. Automatic bins give up a little of it for shorter cuts and fewer bins, "
    "which often hold better on new rows."
)


class Header(QWidget):
    def __init__(self, editor: Editor, evidence: Evidence) -> None:
        super().__init__()
        self._editor, self._evidence = editor, evidence
        self.title, self.price = ElidedLabel("title"), ElidedLabel("muted")
        self.price.setToolTip(plain_tip(_PRICE_HELP))
        self.figures: dict[str, QLabel] = {}
        self._figures = row(spacing=16)
        layout = row(column(self.title, self.price, spacing=0), self._figures, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        editor.changed.connect(self._follow)

    def _follow(self) -> None:
        editor, best, noise = self._editor, self._evidence.best.value, self._evidence.noise.value
        if editor.binning is None or editor.view is None:
            return
        self.title.setText(editor.name or "")
        self.price.setText(price_in_words(editor.binning, best, bool(editor.pins)) if best else " ")
        first, *others = editor.view.metrics
        explanation = (
            f"The {STRENGTH_NAMES[editor.binning.tally.kind]} that the same search reaches, one "
            "time in twenty, when this variable is shuffled. Anything less may be chance."
        )
        metrics = [first, Metric("noise", "Noise", noise, help=explanation), *others]
        if [metric.key for metric in metrics] != list(self.figures):
            self._make_figures(metrics)
        for metric in metrics:
            waiting = metric.key == "noise" and noise is None
            self.figures[metric.key].setText("–" if waiting else metric.text)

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
        if editor.pins:
            facts.append(f"{len(editor.pins)} pinned")
        if editor.study and (idle := len(editor.study.pins) - len(editor.pins)):
            facts.append(f"{idle} pinned without a cut")
        if has_shape(binning) and binning.tally.kind is not Kind.MULTICLASS:
            measure = "rate" if binning.tally.kind is Kind.BINARY else "mean"
            facts.append(f"{measure}: {binning.shape if binning.shape.directions else 'no trend'}")
        self.setText(" · ".join(facts))
        self.setToolTip(plain_tip(self.text()))


class Legend(QWidget):
    """What the colours mean and, on the same line, a hint or what the pointer is on."""

    def __init__(self, editor: Editor, evidence: Evidence) -> None:
        super().__init__()
        self._editor, self._evidence = editor, evidence
        self.read_out = ""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.fontMetrics().height() + 2)
        editor.settled.connect(self._follow)

    def show_read_out(self, text: str) -> None:
        self.read_out = text
        self.update()

    def _follow(self) -> None:
        self.setToolTip(plain_tip(", ".join(self._editor.classes)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        totals, scale, colours = self._editor.totals, self._editor.scale, theme.colours()
        if totals is None:
            return
        names = _BAR_NAMES.get(totals.kind, self._editor.classes)
        keys = list(zip(names, class_colours(totals.kind, len(names)), strict=False))
        if (binning := self._editor.binning) and binning.tally.used is not None:
            keys.append(("WoE used" if totals.kind is Kind.BINARY else "Mean used", used_colour()))
        if self._evidence.validation.value is not None and totals.kind is not Kind.MULTICLASS:
            keys.append(("Validation", validation_colour()))
        if self._evidence.bootstrap.value is not None:
            keys.append(("Resampled cuts", theme.series_colour(2)))
        metrics, left = self.fontMetrics(), 4
        words = self.read_out or _AXIS_TITLES.get(
            scale.spacing if scale else None, _HINTS[bool(scale), totals.order is not None]
        )
        start = self.width() - metrics.horizontalAdvance(words) - 8
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.muted))
            for name, colour in keys:
                text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 150)
                if self.read_out and left + metrics.horizontalAdvance(text) + 24 > start:
                    break
                painter.fillRect(left, self.height() // 2 - 5, 10, 10, colour)
                painter.drawText(left + 14, metrics.ascent() + 1, text)
                left += metrics.horizontalAdvance(text) + 24
            painter.setPen(QColor(colours.text if self.read_out else colours.muted))
            if start >= left or self.read_out:
                painter.drawText(max(start, 0), metrics.ascent() + 1, words)


class StoredChart(QWidget):
    """The bins as the project holds them, while its data is missing."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        why = label("Without the data, the bins can be seen but not edited.", "muted")
        self.find_data = button("Find the data…", editor.session.data_wanted.emit, "link")
        self.setLayout(column(STRETCH, row(why, self.find_data, STRETCH)))
        editor.settled.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._editor.binning is not None:
            with QPainter(self) as painter:
                area = QRectF(self.rect().adjusted(12, 12, -12, -40))
                paint_thumbnail(painter, area, self._editor.binning, by_share=True)
