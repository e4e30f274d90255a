"""Checking an evaluator's chart. An error while Qt paints one would end the program."""

from dataclasses import replace
from itertools import count

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.plugin_host.returned import (
    finite,
    instance,
    items,
    member,
    numbers,
    position,
    text,
    wrong,
)
from scoredesk.sdk import Axis, Chart, Heat, Mark, Marker, Series, Style

_MOST_SERIES = 200
# Beyond this, an axis's arithmetic overflows.
_LARGEST = 1e100


def checked_chart(found: object) -> Chart:
    chart = instance(found, Chart, "one of the charts")
    key = text(chart.key, "the key of a chart")
    of = f"of the chart {key!r}"
    x, y = _axis(chart.x, f"the x axis {of}"), _axis(chart.y, f"the y axis {of}")
    series = [_series(one, of) for one in items(chart.series, f"the series {of}", _MOST_SERIES)]
    return Chart(
        key,
        text(chart.title, f"the title {of}") or key,
        x,
        y,
        _told_apart(series),
        tuple(_marker(one, of) for one in items(chart.markers, f"the markers {of}", _MOST_SERIES)),
        None if chart.heat is None else _heat(chart.heat, x, y, f"the heat map {of}"),
        text(chart.help, f"the help {of}"),
    )


def _told_apart(series: list[Series]) -> tuple[Series, ...]:
    """Named series that are all left in the default colour take the palette's in turn."""
    own = [one for one in series if one.colour is not None]
    if any(one.colour or one.dash or one.rank is not None or not one.name for one in own):
        return tuple(series)
    turn = count()
    return tuple(one if one.colour is None else replace(one, colour=next(turn)) for one in series)


def _axis(found: object, part: str) -> Axis:
    axis = instance(Axis(found) if isinstance(found, str) else found, Axis, part)
    span = None
    if axis.span is not None:
        ends = _points(axis.span, f"the span of {part}").tolist()
        if len(ends) != 2:
            raise wrong(axis.span, f"the span of {part}", "two numbers")
        span = ends[0], ends[1]
    labels = items(axis.labels, f"the labels of {part}")
    return Axis(
        text(axis.title, f"the title of {part}"),
        member(axis.style, Style, f"the style of {part}"),
        span,
        tuple(text(label, f"a label of {part}") for label in labels),
    )


def _series(found: object, chart: str) -> Series:
    series = instance(found, Series, f"a series {chart}")
    name = text(series.name, f"the name of a series {chart}")
    of = f"of the series {name!r} {chart}"
    x, y = _points(series.x, f"the x {of}"), _points(series.y, f"the y {of}")
    counts = thresholds = rank = None
    if series.counts is not None:
        counts = _points(series.counts, f"the counts {of}")
        if (counts < 0).any():
            raise wrong(counts.min().item(), f"one of the counts {of}", "zero or more")
    if series.thresholds is not None:
        thresholds = numbers(series.thresholds, f"the thresholds {of}")
        if np.isnan(thresholds).any():
            raise wrong(np.nan, f"one of the thresholds {of}", "a number")
    for title, line in {"y": y, "counts": counts, "thresholds": thresholds}.items():
        if line is not None and len(line) != len(x):
            raise ScoreDeskError(
                f"The x and {title} {of} must be of one length, not {len(x):,} and {len(line):,}."
            )
    if series.rank is not None and not 0 <= (rank := finite(series.rank, f"the rank {of}")) <= 1:
        raise wrong(series.rank, f"the rank {of}", "a number from 0 to 1")
    return Series(
        name,
        x,
        y,
        member(series.mark, Mark, f"the mark {of}"),
        None if series.colour is None else position(series.colour, f"the colour {of}"),
        position(series.dash, f"the dash {of}"),
        counts if len(x) else None,
        thresholds if len(x) else None,
        text(series.part, f"the part {of}"),
        rank,
    )


def _marker(found: object, chart: str) -> Marker:
    marker = instance(found, Marker, f"a marker {chart}")
    of = f"of a marker {chart}"
    y = None if marker.y is None else finite(marker.y, f"the y {of}")
    return Marker(finite(marker.x, f"the x {of}"), y, position(marker.colour, f"the colour {of}"))


def _heat(found: object, x: Axis, y: Axis, part: str) -> Heat:
    heat = instance(found, Heat, part)
    values = numbers(heat.values, f"the values of {part}", dimensions=2)
    if values.shape != (len(y.labels), len(x.labels)):
        raise ScoreDeskError(
            f"The values of {part} are {len(values)} by {values.shape[1]}, but its axes have "
            f"{len(y.labels)} by {len(x.labels)} labels."
        )
    if not len(_points(values[~np.isnan(values)], f"the values of {part}")):
        raise ScoreDeskError(f"The values of {part} are all blank.")
    style = member(heat.style, Style, f"the style of {part}")
    return Heat(text(heat.title, f"the title of {part}"), values, style)


def _points(found: object, part: str) -> Floats:
    points = numbers(found, part)
    if len(bad := points[~(np.abs(points) <= _LARGEST)]):
        why = "too large to draw" if np.isfinite(bad[0]) else "not finite"
        raise ScoreDeskError(f"It returned {bad[0]:g} in {part}, which is {why}.")
    return points
