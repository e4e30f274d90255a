"""The words under the editor's chart: round values, or every level by name."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from scoredesk.core.decimals import write_cut
from scoredesk.gui.plots.scale import Scale, has_few_values
from scoredesk.gui.plots.strip import Bar, Strip

_GAP = 5
# In degrees. Names steeper than the second stand upright.
_LEAST_SLANT, _MOST_SLANT = 18, 60
_FEW_BARS, _MOST_LINES = 16, 4
_HEAP = 0.015


@dataclass(frozen=True)
class AxisLabel:
    """`x` is in pixels from the start of the axis. A slanted label ends there."""

    x: float
    text: str
    line: int = 0
    slant: int = 0


@dataclass(frozen=True)
class AxisRoom:
    """In pixels: the axis's length, the room before it, and the most that there is under it."""

    metrics: QFontMetrics
    length: float
    before: float
    below: float

    def width(self, text: str) -> int:
        return self.metrics.horizontalAdvance(text)

    def fits(self, labels: list[AxisLabel]) -> bool:
        """Whether no level label touches another on its line, or runs off the chart."""
        for line in {label.line for label in labels}:
            halves = [(one.x, self.width(one.text) / 2) for one in labels if one.line == line]
            ends = sorted([(-self.before, 0), *halves, (self.length + 2 * _GAP, 0)])
            if any(x + half + _GAP > to - other for (x, half), (to, other) in pairwise(ends)):
                return False
        return True

    def depth(self, labels: list[AxisLabel]) -> float:
        line = self.metrics.height()
        return max(
            (
                self.width(one.text) * math.sin(math.radians(one.slant)) + line / 2
                if one.slant
                else (one.line + 1) * line
                for one in labels
            ),
            default=line,
        )


def axis_labels(strip: Strip, scale: Scale | None, room: AxisRoom) -> list[AxisLabel]:
    pixels = room.length / strip.end
    if scale is None or (scale.totals.levels is not None and has_few_values(scale.totals)):
        return _names(strip, pixels, room)
    extras = [
        AxisLabel(bar.middle * pixels, bar.name) for bar in strip.bars if bar.extra is not None
    ]
    if not room.fits(extras):
        extras = _staggered(extras, 2, room)
    if scale.totals.levels is not None:
        values = [(bar.left, bar.levels[0][:40]) for bar in strip.bars if bar.levels]
    elif scale.edges is None and (has_few_values(scale.totals) or scale.bars <= _FEW_BARS):
        fullest_first = sorted(range(scale.bars), key=lambda at: -strip.bars[at].sums[0])
        values = [(strip.bars[at].middle, _range_name(scale, at)) for at in fullest_first]
    else:
        most = int(strip.regular_end * pixels / room.width("0" * 8))
        values = [(strip.bars[at].middle, _range_name(scale, at)) for at in _heaps(scale)]
        values += [(place, short_number(value)) for place, value in scale.ticks(most)]
    return _those_that_fit([*extras, *(AxisLabel(at * pixels, text) for at, text in values)], room)


def paint_labels(painter: QPainter, origin: QPointF, labels: list[AxisLabel]) -> None:
    line = painter.fontMetrics().height()
    for label in labels:
        painter.save()
        painter.translate(origin + QPointF(label.x, label.line * line + 3 * bool(label.slant)))
        painter.rotate(-label.slant)
        if label.slant:
            painter.drawText(
                QRectF(-600, -line / 2, 600, line), Qt.AlignmentFlag.AlignRight, label.text
            )
        else:
            painter.drawText(QRectF(-300, 0, 600, line), Qt.AlignmentFlag.AlignHCenter, label.text)
        painter.restore()


def short_number(number: float) -> str:
    """For an axis: 25k for 25,000."""
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if 1e12 > abs(number) >= max(size, 1e4) and len(f"{abs(number) / size:g}") <= 4:
            return f"{number / size:g}{suffix}"
    return write_cut(float(f"{number:.8g}"))


def _heaps(scale: Scale) -> list[int]:
    """On an axis by rank, the bars of one value that many rows share, such as a special code."""
    weights = np.diff(scale.totals.sums[0, scale.positions])
    heaped = (np.diff(scale.positions) == 1) & (weights >= _HEAP * weights.sum())
    return np.flatnonzero(heaped).tolist() if scale.edges is None else []


def _range_name(scale: Scale, bar: int) -> str:
    start, end = scale.positions[bar : bar + 2]
    first, last = map(short_number, scale.totals.values[[start, end - 1]].tolist())
    if end - start == 1:
        return first
    if bar == scale.bars - 1:
        return f"{first}+"
    return f"{first} to {last}" if first.startswith("-") else f"{first}–{last}"


def _names(strip: Strip, pixels: float, room: AxisRoom) -> list[AxisLabel]:
    """Level and plain where they fit; or else on several lines, or slanted."""
    labels = [
        AxisLabel(bar.middle * pixels, " ".join(bar.name[:120].split())) for bar in strip.bars
    ]
    pitch = min((right.x - left.x for left, right in pairwise(labels)), default=room.length)
    for level in (labels, _wrapped(labels, room), _staggered(labels, 2, room)):
        if room.fits(level) and room.depth(level) <= room.below:
            return level
    least = room.metrics.ascent() - 1
    slant = max(
        math.ceil(math.degrees(math.asin((least + 3) / max(pitch, least + 3)))), _LEAST_SLANT
    )
    slant = slant if slant <= _MOST_SLANT else 90
    for lines in range(3, _MOST_LINES + 1) if pitch < least else ():
        if room.fits(level := _staggered(labels, lines, room)):
            return level
    starts, kept = {0.0, *strip.borders}, list[AxisLabel]()

    def importance(pair: tuple[Bar, AxisLabel]) -> tuple[bool, bool, float]:
        return pair[0].extra is None, pair[0].left not in starts, -pair[0].sums[0]

    angle = math.radians(slant)
    for _, label in sorted(zip(strip.bars, labels, strict=True), key=importance):
        if all(abs(label.x - other.x) >= least for other in kept):
            reach = min(room.below / math.sin(angle), (room.before + label.x) / math.cos(angle))
            text = room.metrics.elidedText(label.text, Qt.TextElideMode.ElideMiddle, int(reach))
            kept.append(AxisLabel(label.x, text, slant=slant))
    return kept


def _wrapped(labels: list[AxisLabel], room: AxisRoom) -> list[AxisLabel]:
    """Each name on as many lines as its words need, between its neighbours and the edges."""
    wrapped, places = [], [-math.inf, *(label.x for label in labels), math.inf]
    for label, before, after in zip(labels, places, places[2:], strict=False):
        to_edge = min(label.x + room.before - _GAP, room.length + _GAP - label.x)
        width = min(label.x - before - _GAP, after - label.x - _GAP, 2 * to_edge)
        lines = [""]
        for word in re.split(r"(?<=[ _/])", label.text):
            if lines[-1] and room.width((lines[-1] + word).rstrip()) > width:
                lines.append("")
            lines[-1] += word
        wrapped += [AxisLabel(label.x, text.rstrip(), line) for line, text in enumerate(lines)]
    return wrapped


def _staggered(labels: list[AxisLabel], lines: int, room: AxisRoom) -> list[AxisLabel]:
    """Taking turns, if that fits. Otherwise each is on the first line that has room for it."""
    if room.fits(in_turn := [replace(one, line=at % lines) for at, one in enumerate(labels)]):
        return in_turn
    staggered, ends = [], [-math.inf] * lines
    for label in labels:
        half = room.width(label.text) / 2
        free = (line for line, end in enumerate(ends) if end + _GAP <= label.x - half)
        line = next(free, ends.index(min(ends)))
        ends[line] = label.x + half
        staggered.append(replace(label, line=line))
    return staggered


def _those_that_fit(labels: list[AxisLabel], room: AxisRoom) -> list[AxisLabel]:
    kept: list[AxisLabel] = []
    for label in labels:
        if room.fits([*kept, label]):
            kept.append(label)
    return kept
