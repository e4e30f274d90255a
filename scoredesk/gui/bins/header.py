"""The current variable's name and figures, and the chart's legend."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from scoredesk.core.binning import Binning
from scoredesk.core.target import Kind
from scoredesk.gui import theme
from scoredesk.gui.bins.editor import Editor
from scoredesk.gui.plots.bin_plot import class_colours
from scoredesk.gui.widgets.layout import ElidedLabel, clear, column, label, plain_tip, row


class Header(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.title, self.facts = ElidedLabel("title"), ElidedLabel("muted")
        self.figures: dict[str, QLabel] = {}
        self._figures = row(spacing=14)
        self.setLayout(row(column(self.title, self.facts, spacing=0), self._figures))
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
    """What the bars' colours mean, on one line."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._names: tuple[str, ...] = ()
        self._kind = Kind.BINARY
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.fontMetrics().height() + 4)
        editor.changed.connect(self._follow)

    def _follow(self) -> None:
        if self._editor.binning is not None:
            kind = self._editor.binning.tally.kind
            names = {Kind.BINARY: ("Events", "Non-events"), Kind.CONTINUOUS: ("Rows",)}
            if names.get(kind, self._editor.classes) != self._names:
                self._kind, self._names = kind, names.get(kind, self._editor.classes)
                self.setToolTip(plain_tip(", ".join(self._names)))
                self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, left = self.fontMetrics(), 4
        colours = class_colours(self._kind, len(self._names))
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours().muted))
            for name, colour in zip(self._names, colours, strict=False):
                text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 150)
                painter.fillRect(left, self.height() // 2 - 5, 10, 10, colour)
                painter.drawText(left + 14, metrics.ascent() + 2, text)
                left += metrics.horizontalAdvance(text) + 26
