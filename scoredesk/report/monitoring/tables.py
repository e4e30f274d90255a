"""Monitoring's tables: figures over the periods, and one period's bands, grades and bins."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.stability import Shift
from scoredesk.core.target import Kind
from scoredesk.evaluation.calibration.figures import BINOMIAL, JEFFREYS, SIGNIFICANT
from scoredesk.evaluation.monitoring.outturn import Outturn
from scoredesk.evaluation.monitoring.results import Measure, Monitored, Period, VariableFigures
from scoredesk.project.fitted_model import PValue, write_p_value
from scoredesk.report.marked import Marked, Tone
from scoredesk.report.monitoring.figures import (
    RATIO,
    Line,
    actual_and_expected,
    aligned,
    shift_figure,
    shift_places,
    variable_lines,
)
from scoredesk.sdk import Figure, Metric, Style, Table
from scoredesk.sdk.tables import Cell

TRAINING = "Training"

_THEN = Figure("training_share", "Training", Style.PERCENT, "The share of the training rows.")
_NOW = Figure("share", "Share", Style.PERCENT, "The share of this period's rows.")
_PART = Figure("psi", "Part of PSI", help="Where one side is empty, a row is shared out to both.")
_POINTS = Figure("points", "Points", Style.AMOUNT, "What the bin adds.")
_KNOWN = Figure("known_rows", "Known", Style.COUNT, "The rows that have an outcome.")
_TWO_SIDED = Figure("p_value", "p-value", help="The chance of such a gap, if the model is right.")


def shown(metric: Metric) -> Cell:
    return "–" if metric.value is None else metric


def by_period(found: Monitored, title: str, lines: Sequence[Line], help: str = "") -> Table:
    periods = [None, *found.columns] if any(one.training for one in lines) else found.columns
    rows = (
        (one.label if one else TRAINING, *(shown(line.metric(found, one)) for line in lines))
        for one in periods
    )
    return Table(title, title, ("Period", *(one.figure.title for one in lines)), tuple(rows), help)


def across_periods(found: Monitored, key: str, periods: Sequence[Period]) -> Table:
    """One figure of every variable."""
    every = (variable_lines(found, at) for at in range(len(found.whole.variables)))
    lines = [line for own in every for line in own if line.figure.key == key]
    columns = [None, *periods] if lines[0].training is not None else periods
    rows = ((one.variable, *(shown(one.metric(found, p)) for p in columns)) for one in lines)
    header = "Variable", *(one.label if one else TRAINING for one in columns)
    return Table(key, lines[0].figure.title, header, tuple(rows), lines[0].figure.help)


def variables_table(found: Monitored, period: Period) -> Table:
    """Those that moved the score most come first."""

    def size(at: int) -> float:
        one = period.variables[at]
        return one.shift.psi if one.points_shift is None else abs(one.points_shift)

    order = sorted(range(len(period.variables)), key=size, reverse=True)
    every = [variable_lines(found, at) for at in order]
    rows = ((own[0].variable, *(shown(one.metric(found, period)) for one in own)) for own in every)
    header = "Variable", *(one.figure.title for one in every[0])
    return Table("variables", f"Variables, {period.label}", header, tuple(rows))


def filled(shift: Shift) -> list[int]:
    return np.flatnonzero(shift.expected.rows + shift.actual.rows).tolist()


def shares_table(
    found: Monitored, heading: str, shift: Shift, variable: VariableFigures | None = None
) -> Table:
    columns = [
        _column(_THEN, shift.expected.share),
        _column(_NOW, shift.actual.share),
        _column(_PART, shift.contribution),
    ]
    if variable is not None and variable.moved:
        points = _POINTS if found.kind is Kind.BINARY else replace(_POINTS, title="Effect")
        moved = _column(replace(shift_figure(found), title="Shift"), np.array(variable.moved))
        places, added = shift_places(found), _column(points, np.array(variable.points))
        if found.kind is not Kind.BINARY:
            added = [aligned(one, places) for one in added]
        columns += [added, [aligned(one, places) for one in moved]]
    return _table("shares", heading, shift, columns)


def outturn_table(found: Monitored, heading: str, shift: Shift, outturn: Outturn) -> Table:
    """A ratio is marked where it is past its limit, and more than chance among so many groups."""
    actual, expected = actual_and_expected(found.kind)
    limit, tests = getattr(found.settings.limits, Measure.CALIBRATION), (outturn.rows > 0).sum()
    odd = (outturn.p_value * tests < SIGNIFICANT) & (np.abs(outturn.ratio - 1) >= limit.watch)
    ratios = _column(replace(RATIO, title="Ratio"), outturn.ratio)
    columns = [
        _column(_KNOWN, outturn.rows),
        _column(replace(actual, title="Actual"), outturn.actual),
        _column(replace(expected, title="Expected"), outturn.expected),
        [Marked(**vars(m), tone=Tone.WARNING) if odd[at] else m for at, m in enumerate(ratios)],
    ]
    tested, help = {_TWO_SIDED: outturn.p_value}, ""
    if (calibration := outturn.calibration) and found.kind is Kind.BINARY:
        tested = {BINOMIAL: calibration.binomial, JEFFREYS: calibration.jeffreys}
        test = calibration.hosmer_lemeshow()
        help = (
            f"Hosmer-Lemeshow: χ² {test.statistic:.1f} on {test.degrees} degrees of freedom, "
            f"p-value {write_p_value(test.p_value)}."
        )
    columns += [[PValue(**vars(m)) for m in _column(*pair)] for pair in tested.items()]
    return replace(_table("outturn", heading, shift, columns), help=help)


def side_by_side(title: str, shares: Table, outturn: Table | None) -> Table:
    if outturn is None:
        return replace(shares, title=title)
    rows = ((*one, *other[1:]) for one, other in zip(shares.rows, outturn.rows, strict=True))
    return Table(title, title, (*shares.header, *outturn.header[1:]), tuple(rows), outturn.help)


def groups_of(found: Monitored, period: Period) -> dict[str, tuple[Shift, Outturn | None]]:
    """The score's bands, and its grades if it has any."""
    groups = {"Class" if found.kind is Kind.MULTICLASS else "Band": (period.score, period.by_band)}
    return groups | ({"Grade": (period.grades, period.by_grade)} if period.grades else {})


def whole_table(
    found: Monitored,
    title: str,
    heading: str,
    shift: Shift,
    outturn: Outturn | None,
    variable: VariableFigures | None = None,
) -> Table:
    outcomes = outturn_table(found, heading, shift, outturn) if outturn else None
    return side_by_side(title, shares_table(found, heading, shift, variable), outcomes)


def _column(figure: Figure, values: Floats) -> list[Metric]:
    return [figure.of(value) for value in values.tolist()]


def _table(key: str, heading: str, shift: Shift, columns: Sequence[Sequence[Metric]]) -> Table:
    rows = ((shift.labels[at], *(shown(own[at]) for own in columns)) for at in filled(shift))
    return Table(key, "", (heading, *(own[0].title for own in columns)), tuple(rows))
