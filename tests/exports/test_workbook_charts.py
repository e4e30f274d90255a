"""What the workbook's charts are told to draw, read back by another library."""

import io

import numpy as np
import pytest
from openpyxl import load_workbook

from scoredesk.exports.workbook import write_workbook
from scoredesk.report.content import Report, Section
from scoredesk.runtime.parallel import no_progress
from scoredesk.sdk import Axis, Chart, Mark, Marker, Series, Style

MONTHS = Axis("Period", labels=("Jan", "Feb", "Mar"))


def drawn(chart):
    """The chart in the workbook, and the heights of each of its series."""
    report = Report("Title", "", (Section("Charts", "", (chart,)),))
    book = load_workbook(io.BytesIO(write_workbook(report, no_progress)))
    (found,) = book["Charts"]._charts
    heights = []
    for one in found.series:
        cells = book["Chart data"][(one.val or one.yVal).numRef.f.partition("!")[2]]
        heights.append([row[0].value for row in cells] if type(cells) is tuple else [cells.value])
    return found, heights


def test_a_level_runs_through_every_period_and_a_gap_stays_one():
    ks = Series("KS", np.array([0.0, 2.0]), np.array([0.25, 0.5]), Mark.JOINED)
    level = Series("Training", np.array([-0.4, 2.4]), np.full(2, 0.375), colour=None)
    _, heights = drawn(Chart("ks", "KS", MONTHS, Axis("KS", Style.POINTS), (ks, level)))
    assert heights == [[25, None, 50], [37.5] * 3]


@pytest.mark.parametrize(
    ("rates", "pattern", "top"), [([0.13, 0.14, 0.15], "0.0#%", None), ([0.1, 0.5, 1], "0%", 1)]
)
def test_a_rate_is_a_percentage_up_to_a_hundred(rates, pattern, top):
    line = Series("Rate", np.arange(3.0), np.array(rates), Mark.JOINED)
    found, _ = drawn(Chart("rate", "Rate", MONTHS, Axis("Rate", Style.PERCENT), (line,)))
    assert (found.y_axis.numFmt.formatCode, found.y_axis.scaling.max) == (pattern, top)


def test_the_threshold_is_marked():
    curve = Series("Training", np.array([0.0, 1.0]), np.array([2.0, 4.0]))
    markers = Marker(0.5, 3.0), Marker(0.25)
    _, heights = drawn(Chart("c", "Curve", Axis("x"), Axis("y"), (curve,), markers=markers))
    assert heights == [[2, 4], [3], [2, 4]]
