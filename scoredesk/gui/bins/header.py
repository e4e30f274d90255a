"""The current variable's name and figures, and the chart's legend."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from scoredesk.core.binning import Binning
from scoredesk.core.target import Kind
from scoredesk.gui import theme
from scoredesk.gui.bins.editor import Editor
from scoredesk.gui.plots.bin_plot import class_colours
from scoredesk.gui.plots.scale import Spacing
from scoredesk.gui.widgets.layout import ElidedLabel, clear, column, label, plain_tip, row

_BAR_NAMES = {Kind.BINARY: ("Events", "Non-events"), Kind.CONTINUOUS: ("Rows",)}
_AXIS_TITLES: dict[Spacing | None, str] = {
    Spacing.LOG: "Value, on a log scale",
    Spacing.QUANTILE: "Value, by quantile",
}


class Header(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.title, self.facts = ElidedLabel("title"), ElidedLabel("muted")
        self.figures: dict[str, QLabel] = {}
        self._figures = row(spacing=22)
        layout = row(column(self.title, self.facts, spacing=0), self._figures, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        editor.changed.connect(self._follow)

    def _follow(self) -> None:
        editor = self._editor
        if editor.binning is None or editor.view is None:
            return
        self.title.setText(editor.name or "")
        self.facts.setText(self._facts(editor.binning))
        metrics = editor.view.metrics
        if [metric.key for metric in metrics] != list(self.figures):
            clear(self._figures)
            self.figures = {metric.key: label(role="figure") for metric in metrics}
            for metric in metrics:
                parts = label(metric.title, "muted"), self.figures[metric.key]
                block = QWidget(toolTip=plain_tip(metric.help))
                block.setLayout(column(*parts, spacing=0))
                for part in parts:
                    part.setAlignment(Qt.AlignmentFlag.AlignRight)
                self._figures.addWidget(block)
        for metric in metrics:
            self.figures[metric.key].setText(metric.text)

    def _facts(self, binning: Binning) -> str:
        bins = binning.bins
        binner = self._editor.session.registry.binners.get(binning.method.binner)
        origin = binning.proof or (binner.name if binner else binning.method.binner)
        shaped = bins.numeric and bins.regular > 1 and binning.trend.directions is not None
        noun = "interval" if bins.numeric else "group"
        return " · ".join(
            [
                f"{bins.regular:,} {noun}{'s' * (bins.regular != 1)}",
                *([f"{binning.trend} trend"] if shaped else []),
                "edited by hand" if binning.hand_edited else origin,
            ]
        )


class Legend(QWidget):
    """What the bars' colours mean, and what runs along the chart, on one line."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._shown: tuple[Kind, tuple[str, ...], str] = Kind.BINARY, (), ""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.fontMetrics().height() + 2)
        editor.changed.connect(self._follow)

    def _follow(self) -> None:
        totals, scale = self._editor.totals, self._editor.scale
        if totals is None:
            return
        names = _BAR_NAMES.get(totals.kind, self._editor.classes)
        along = "" if scale is None else _AXIS_TITLES.get(scale.spacing, "Value")
        if (totals.kind, names, along) != self._shown:
            self._shown = totals.kind, names, along
            self.setToolTip(plain_tip(", ".join(names)))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        kind, names, along = self._shown
        metrics, left = self.fontMetrics(), 4
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours().muted))
            for name, colour in zip(names, class_colours(kind, len(names)), strict=False):
                text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 150)
                painter.fillRect(left, self.height() // 2 - 5, 10, 10, colour)
                painter.drawText(left + 14, metrics.ascent() + 1, text)
                left += metrics.horizontalAdvance(text) + 24
            start = max((self.width() - metrics.horizontalAdvance(along)) // 2, left + 16)
            painter.drawText(start, metrics.ascent() + 1, along)
