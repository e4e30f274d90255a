"""A report as one HTML page, with no script and nothing to fetch."""

import numpy as np
from markupsafe import Markup

from scoredesk.exports.layout import Watcher, in_rows, numeric_columns, shortened
from scoredesk.exports.markup import legible
from scoredesk.exports.svg import draw_bars, draw_chart
from scoredesk.exports.templates import render
from scoredesk.report.content import Bars, Report
from scoredesk.report.marked import tone_of
from scoredesk.sdk import Chart, Heat, Style


def write_html(report: Report, progress: Watcher) -> bytes:
    def draw(chart: Chart | Bars) -> Markup:
        progress(0, 0)
        # The XML writer has escaped all text.
        return Markup(draw_bars(chart) if isinstance(chart, Bars) else draw_chart(chart))

    page = render(
        "report.html",
        report=report,
        sections=[section for section in report.sections if section.printable],
        kind=lambda block: type(block).__name__,
        in_rows=in_rows,
        numeric_columns=numeric_columns,
        shortened=shortened,
        tone_of=tone_of,
        draw=draw,
        shaded=_shaded,
    )
    return legible(page).encode()


def _shaded(heat: Heat) -> list[list[tuple[str, float]]]:
    """Each cell's text, and its depth of colour from -1 to 1."""
    depths = np.nan_to_num(heat.values)
    depths = depths / (np.abs(depths).max() or 1)

    def text(value: float) -> str:
        if np.isnan(value):
            return ""
        return f"{value:z.2f}" if heat.style is Style.DECIMAL else heat.style.write(value)

    return [
        list(zip(map(text, values), shades, strict=True))
        for values, shades in zip(heat.values.tolist(), depths.tolist(), strict=True)
    ]
