"""Monitoring's charts."""

from collections.abc import Mapping

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.stability import Shift
from scoredesk.evaluation.monitoring.outturn import Outturn
from scoredesk.evaluation.monitoring.results import Measure, Monitored
from scoredesk.report.monitoring.figures import POWERS, Line, actual_and_expected, bound_lines
from scoredesk.report.monitoring.tables import TRAINING, filled
from scoredesk.sdk import Axis, Chart, Mark, Series, Style


def trend_chart(found: Monitored, line: Line) -> Chart:
    """With its training figure or its limit, and any interval."""
    figure, places = line.figure, np.arange(len(found.periods), dtype=np.float64)

    def series(one: Line, name: str, mark: Mark, dash: int = 0) -> Series:
        values = np.array([one.value(period) for period in found.periods], np.float64)
        return _series(name, places, values, mark, 0, dash)

    def level(name: str, value: float, colour: int | None, dash: int = 0) -> Series:
        ends = np.array([-0.4, len(places) - 0.6])
        return Series(name, ends, np.full(2, value), Mark.LINE, colour, dash)

    drawn, is_psi = [series(line, figure.title, Mark.JOINED)], False
    if figure.key in POWERS:
        low, high = bound_lines(figure.key)
        mark = Mark.LINE if len(places) > 1 else Mark.POINTS
        drawn += [series(low, "95% interval", mark, 2), series(high, "", mark, 2)]
    if line.training is not None and figure.style is not Style.COUNT:
        drawn.append(level(TRAINING, line.training, None))
    if line.measure in (Measure.SCORE_PSI, Measure.VARIABLE_PSI):
        limit, is_psi = getattr(found.settings.limits, line.measure), True
        drawn += [level("Watch", limit.watch, 1, 1), level("Breach", limit.breach, 5, 1)]
    drawn = [one for one in drawn if len(one.y)]
    span = _from_zero(drawn) if is_psi or figure.style is Style.COUNT else None
    across = Axis("Period", labels=tuple(one.label for one in found.periods))
    title = f"{figure.title} of {line.variable}" if line.variable else figure.title
    return Chart(figure.key, title, across, Axis(figure.title, figure.style, span), tuple(drawn))


def shares_chart(heading: str, shift: Shift, period: str) -> Chart:
    lines = {period: shift.actual.share, f"{TRAINING} sample": shift.expected.share}
    title = f"Share of rows by {heading.lower()}"
    return _by_group("shares", title, heading, shift, Axis("Share", Style.PERCENT), lines)


def outturn_chart(found: Monitored, heading: str, shift: Shift, outturn: Outturn) -> Chart:
    actual = actual_and_expected(found.kind)[0]
    lines = {"Actual": outturn.actual, "Expected": outturn.expected}
    title = f"Actual and expected by {heading.lower()}"
    return _by_group("outturn", title, heading, shift, Axis(actual.title, actual.style), lines)


def _by_group(
    key: str, title: str, heading: str, shift: Shift, up: Axis, lines: Mapping[str, Floats]
) -> Chart:
    groups = filled(shift)
    places = np.arange(len(groups), dtype=np.float64)
    drawn = [
        _series(name, places, values[groups], Mark.JOINED, colour)
        for colour, (name, values) in enumerate(lines.items())
    ]
    across = Axis(heading, labels=tuple(shift.labels[at] for at in groups))
    span = _from_zero(drawn) if up.style is Style.PERCENT else None
    return Chart(key, title, across, Axis(up.title, up.style, span), tuple(drawn))


def _series(name: str, x: Floats, y: Floats, mark: Mark, colour: int, dash: int = 0) -> Series:
    known = np.isfinite(y)
    return Series(name, x[known], y[known], mark, colour, dash)


def _from_zero(drawn: list[Series]) -> tuple[float, float]:
    return 0, max((float(one.y.max(initial=0)) for one in drawn), default=0) or 1
