"""A variable's bins as a few bars, drawn from their totals alone."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from scoredesk.core.arrays import Bools
from scoredesk.core.binning import Binning
from scoredesk.core.target import Kind
from scoredesk.gui.widgets import theme

_MOST_BARS = 40
_FEW_ROWS = 20


def has_shape(binning: Binning) -> bool:
    """Whether there are several bins in an order of their own, for a trend to describe."""
    return binning.bins.in_order and binning.bins.regular > 1


def setting_the_scale(binning: Binning) -> Bools:
    """A handful of blanks can have any WoE, and must not flatten the other bins."""
    rows = binning.tally.row_counts[0]
    regular = np.arange(len(rows)) < binning.bins.regular
    return np.asarray((rows >= min(_FEW_ROWS, rows.max())) | (regular & (rows > 0)))


def paint_thumbnail(
    painter: QPainter, area: QRectF, binning: Binning, by_share: bool, ordered: bool
) -> None:
    """The WoE used, the mean's distance from the whole's, or class shares. Extras follow, in grey.

    With `by_share`, a bar is as wide as its bin's share of the rows. `ordered` is of the classes.
    """
    tally, colours = binning.tally, theme.colours()
    shown = np.flatnonzero(tally.count)[:_MOST_BARS]
    widths = np.maximum(tally.share[shown], 0.03) if by_share else np.ones(len(shown))
    edges = (area.left() + area.width() * np.append(0, np.cumsum(widths)) / widths.sum()).tolist()
    gap = min(1.0, area.width() / len(shown) / 3)
    if tally.kind is Kind.MULTICLASS:
        tops = np.cumsum(tally.matrix[1:, shown] / tally.count[shown], axis=0)
        fills = theme.class_colours(tally.kind, len(tops), ordered)
        for number in reversed(range(len(tops))):
            for at, height in enumerate((tops[number] * area.height()).tolist()):
                bar = QRectF(
                    edges[at], area.bottom() - height, edges[at + 1] - edges[at] - gap, height
                )
                painter.fillRect(bar, fills[number])
        return
    levels = tally.encoding - (0.0 if tally.kind is Kind.BINARY else tally.overall_mean)
    scaled = levels[setting_the_scale(binning)]
    low, high = scaled.min(initial=0.0), scaled.max(initial=0.0)
    levels = levels[shown].clip(low, high)
    unit = area.height() / (high - low) if high - low > 1e-12 else 0.0
    zero = area.top() + high * unit if unit else area.center().y()
    painter.setPen(QColor(colours.line))
    painter.drawLine(QLineF(area.left(), zero, area.right(), zero))
    for at, (index, level) in enumerate(zip(shown.tolist(), levels.tolist(), strict=True)):
        colour = colours.accent if index < binning.bins.regular else colours.muted
        bar = QRectF(edges[at], zero, edges[at + 1] - edges[at] - gap, -level * unit).normalized()
        bar.setHeight(max(bar.height(), 1))
        painter.fillRect(bar, QColor(colour))
