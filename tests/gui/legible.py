"""Whether what the window shows can be read."""

from itertools import combinations

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics


def assert_chart_is_legible(hands):
    """Every cut and bin has its label, clear of the others, and every level is named in full."""
    hands.surface.grab()
    layer, editor, strip = hands.chart.layer, hands.page.editor, hands.chart.strip
    assert list(layer.handles) == list(range(len(editor.cuts)))
    if not layer.picture.chart.stacked:
        assert len(layer.figures) >= sum(editor.binning.tally.count > 0)
    boxes = [*layer.handles.values(), *(box for _, box in layer.figures)]
    assert all(QRectF(hands.surface.rect()).contains(box) for box in boxes)
    inner = [box.adjusted(0, 2, 0, -2) for box in boxes]
    assert not any(one.intersects(other) for one, other in combinations(inner, 2))
    words = {}
    for label in hands.chart.labels:
        words[label.x] = words.get(label.x, "") + label.text
    named = {bar.name for bar in strip.bars if bar.levels or bar.extra is not None}
    assert {name.replace(" ", "") for name in named} <= {w.replace(" ", "") for w in words.values()}


def cut_short(table):
    """The cells in sight whose text does not fit, on however many lines their row has."""
    table.viewport().grab()
    source, found = table.source, []
    for row in table.fitting.rows_in_sight:
        lines = table.rowHeight(row) // table.fontMetrics().height()
        for column, field in enumerate(source.fields):
            item = source.items[row]
            metrics = QFontMetrics(source.bold if field.bold and field.bold(item) else table.font())
            room = lines * (table.columnWidth(column) - 6)
            if table.columnWidth(column) and metrics.horizontalAdvance(field.text(item)) > room:
                found.append(field.text(item))
    return found
