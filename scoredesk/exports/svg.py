"""Chart descriptions as SVG, whose text is drawn in the reader's own fonts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from scoredesk.exports.layout import BAR, GREY, colour, rank_of, shortened, width_of
from scoredesk.report.content import Bars
from scoredesk.sdk import Axis, Chart, Floats, Mark, Series, Style

_DASHES = ("none", "6 3", "2 3", "8 3 2 3")
_LETTER = 5.8  # the width of a letter of the 10-pixel type
_TOP = 8


@dataclass(frozen=True)
class _Scale:
    """From `low` to `high`, drawn from pixel `start` to pixel `end`."""

    low: float
    high: float
    ticks: dict[float, str]
    start: float
    end: float

    def __call__(self, values: Floats | float) -> Floats:
        share = (np.asarray(values) - self.low) / (self.high - self.low)
        return np.asarray(self.start + share * (self.end - self.start))


def _scale(axis: Axis, values: Sequence[Floats], start: float, end: float) -> _Scale:
    if axis.labels:
        return _Scale(-0.5, len(axis.labels) - 0.5, dict(enumerate(axis.labels)), start, end)
    known = np.concatenate([np.empty(0), *values])
    known = known[np.isfinite(known)]
    low, high = axis.span or ((float(known.min()), float(known.max())) if len(known) else (0, 1))
    if math.isclose(low, high, abs_tol=1e-300):
        low, high = low - (abs(low) / 10 or 0.5), high + (abs(high) / 10 or 0.5)
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) < 6.01)
    ticks = [
        n * step for n in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    ]
    factor = 100 if axis.style in (Style.PERCENT, Style.POINTS) else 1
    unit = "%" * (axis.style is Style.PERCENT)
    return _Scale(ticks[0], ticks[-1], {t: f"{t * factor:z,.10g}{unit}" for t in ticks}, start, end)


def _room(scale: _Scale) -> float:
    return 24 + _LETTER * max(map(len, scale.ticks.values()))


class _Canvas:
    def __init__(self, title: str, width: int) -> None:
        self.root = Element("svg", {"role": "img", "aria-label": title})
        self.width = width

    def add(self, tag: str, text: str | None = None, /, **attributes: object) -> Element:
        written = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
            for name, value in attributes.items()
        }
        element = SubElement(self.root, tag, written)
        element.text = text
        return element

    def text(self, text: str, x: object, y: object, anchor: str = "middle", turn: int = 0) -> None:
        place = f"translate({x:.1f} {y:.1f})" + f" rotate({turn})" * bool(turn)
        self.add("text", text, transform=place, text_anchor=anchor)

    def upright_axis(self, scale: _Scale, title: str, x: _Scale, on_right: bool = False) -> None:
        for tick, text in scale.ticks.items():
            y = scale(tick)
            if not on_right:
                self.add("line", x1=x.start, x2=x.end, y1=y, y2=y, stroke="#e6e9ee")
            self.text(
                text,
                x.end + 5 if on_right else x.start - 5,
                y + 3.5,
                "start" if on_right else "end",
            )
        middle = (scale.start + scale.end) / 2
        self.text(shortened(title, 36), self.width - 4 if on_right else 10, middle, turn=-90)

    def level_axis(self, scale: _Scale, y: float, labelled: bool) -> float:
        """Returns where it ends. Labels that would touch are slanted, and thinned if need be."""
        self.add("line", x1=scale.start, x2=scale.end, y1=y, y2=y, stroke=GREY)
        room = (scale.end - scale.start) / (len(scale.ticks) - (not labelled))
        letters = max(22, int(room / _LETTER) - 2)
        texts = {tick: shortened(text, letters) for tick, text in scale.ticks.items()}
        longest = _LETTER * max(map(width_of, texts.values()))
        if longest < room:
            for tick, text in texts.items():
                self.text(text, scale(tick), y + 14)
            return y + 18
        for tick, text in list(texts.items())[:: math.ceil(16 / room)]:
            fitting = int((scale(tick) + 4) / (0.866 * _LETTER))
            self.text(shortened(text, fitting), scale(tick) + 4, y + 11, "end", -30)
        return y + 16 + longest / 2

    def series(self, one: Series, x: _Scale, y: _Scale) -> None:
        known = np.isfinite(one.y)
        across, up, paint = x(one.x[known]), y(one.y[known]), colour(one.colour, one.rank)
        path = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(across, up, strict=True))
        if one.mark is Mark.AREA and path:
            closed = f"{across[0]:.1f},{y(0.0):.1f} {path} {across[-1]:.1f},{y(0.0):.1f}"
            self.add("polygon", points=closed, fill=paint, opacity=0.2)
        if one.mark is not Mark.POINTS:
            self.add("polyline", points=path, fill="none", **_stroke(one))
        if one.mark in (Mark.POINTS, Mark.JOINED):
            few = len(across) <= 100
            counts = np.ones(len(across)) if one.counts is None else one.counts[known]
            shades = 1 - (0 if few else 0.7) ** (counts / counts.min(initial=np.inf))
            for a, b, shade in zip(across, up, shades, strict=True):
                self.add("circle", cx=a, cy=b, r=3 if few else 1.6, fill=paint, opacity=shade)

    def finish(self, legend: Sequence[Series], y: float) -> str:
        x, y = 12.0, y + 12
        for one in (one for one in legend if one.name):
            name = shortened(one.name, 44)
            needed = 30 + _LETTER * width_of(name)
            if x > 12 and x + needed > self.width:
                x, y = 12.0, y + 14
            stroke = _stroke(one) if one.x.size else {"stroke": _fill(one), "stroke_width": 9}
            self.add("line", x1=x, x2=x + 16, y1=y - 3.5, y2=y - 3.5, **stroke)
            self.text(name, x + 20, y, "start")
            x += needed
        self.root.set("viewBox", f"0 0 {self.width} {y + 6:.0f}")
        return tostring(self.root, "unicode")


def _stroke(one: Series) -> dict[str, object]:
    reference = one.colour is None
    return {
        "stroke": colour(one.colour, one.rank),
        "stroke_width": 1 if reference else 1.7,
        "stroke_dasharray": _DASHES[1 if reference else one.dash % len(_DASHES)],
    }


def _swatch(name: str, position: int | None, rank: float | None) -> Series:
    """A legend's entry for bars."""
    return Series(name, np.empty(0), np.empty(0), colour=position, rank=rank)


def _fill(swatch: Series) -> str:
    return BAR if swatch.colour is None else colour(swatch.colour, swatch.rank)


def draw_chart(chart: Chart) -> str:
    canvas, floor = _Canvas(chart.title, 360), 205
    zero = [np.zeros(1) for one in chart.series if one.mark is Mark.AREA]
    y = _scale(chart.y, [*(one.y for one in chart.series), *zero], floor, _TOP)
    x = _scale(chart.x, [one.x for one in chart.series], _room(y), canvas.width - 22)
    canvas.upright_axis(y, chart.y.title, x)
    bottom = canvas.level_axis(x, floor, bool(chart.x.labels)) + 12
    canvas.text(chart.x.title, (x.start + x.end) / 2, bottom)
    for one in chart.series:
        canvas.series(one, x, y)
    for marker in chart.markers:
        if marker.y is not None:
            place = {"cx": x(marker.x), "cy": y(marker.y)}
            canvas.add("circle", None, **place, r=3.5, fill=colour(marker.colour), stroke="#fff")
        elif x.low <= marker.x <= x.high:
            canvas.add("line", x1=x(marker.x), x2=x(marker.x), y1=floor, y2=_TOP, stroke=GREY)
    return canvas.finish(chart.series, bottom + 4)


def draw_bars(chart: Bars) -> str:
    canvas, floor, over, bars = _Canvas(chart.title, 720), 130, chart.over, chart.bars
    columns, lines = chart.columns, chart.lines
    tops = np.nan_to_num([column.values for column in columns]).cumsum(axis=0)
    heights = [np.zeros(1), tops[-1], *(line.y for line in lines if chart.one_scale)]
    left = right = _scale(Axis("", columns[0].style), heights, floor, _TOP)
    two_scales = over is not None and bool(lines) and not chart.one_scale
    if over and two_scales:
        right = _scale(Axis("", over.lines[0].style), [line.y for line in lines], floor, _TOP)
    margin = _room(right) if two_scales else 12
    x = _scale(Axis("", labels=chart.labels), [], _room(left), canvas.width - margin)
    canvas.upright_axis(left, over.title if over and not two_scales else bars.title, x)
    if over and two_scales:
        canvas.upright_axis(right, over.title, x, on_right=True)
    swatches = [
        _swatch(one.title, at if chart.stacked else None, rank_of(chart, at))
        for at, one in enumerate(columns)
    ]
    width = min(0.7 * (x.end - x.start) / len(chart.labels), 70)
    for swatch, column, top in zip(swatches, columns, tops, strict=True):
        for at in np.flatnonzero(column.values > 0):
            upper, lower = left(top[at]), left(top[at] - column.values[at])
            box = {"x": x(float(at)) - width / 2, "y": upper, "height": lower - upper}
            bar = canvas.add("rect", None, **box, width=width, fill=_fill(swatch))
            value = column.style.write(column.values[at])
            SubElement(bar, "title").text = f"{shortened(chart.labels[at], 200)}: {value}"
    for line in lines:
        canvas.series(line, x, right)
    return canvas.finish([*swatches, *lines] if over else [], canvas.level_axis(x, floor, True))
