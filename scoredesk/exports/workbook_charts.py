"""Chart descriptions as Excel's own charts, over figures kept on a sheet of their own."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.exports.layout import BAR, GREY, colour, rank_of, shortened
from scoredesk.report.content import Bars
from scoredesk.sdk import Axis, Chart, Mark, Series, Style

_DASHES = ("solid", "dash", "round_dot", "dash_dot")
_FONT = {"size": 9, "bold": False, "color": "#434d5c"}
_GRID = {"visible": True, "line": {"color": "#e6e9ee"}}


class Charts:
    def __init__(self, book: Any, sheet_name: str) -> None:
        self._book, self._name = book, sheet_name
        self._rows: list[Sequence[object]] = []

    def write_figures(self) -> None:
        """Called last, so that the hidden sheet follows all the others."""
        if self._rows:
            sheet = self._book.add_worksheet(self._name)
            for row, cells in enumerate(self._rows):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str):
                        sheet.write_string(row, column, cell)
                    elif isinstance(cell, float) and math.isfinite(cell):
                        sheet.write_number(row, column, cell)
            sheet.hide()

    def _keep(self, *columns: Sequence[object]) -> list[list[object]]:
        """Put columns of one length under the earlier ones, and give each one's range."""
        first = len(self._rows)
        self._rows += zip(*columns, strict=True)
        return [[self._name, first, at, len(self._rows) - 1, at] for at in range(len(columns))]

    def _text(self, text: str) -> list[object]:
        # In a cell, because the chart would take text such as =A!B1 for a formula.
        return self._keep([shortened(text, 80) or " "])[0][:3]

    def _axis(self, title: str, style: Style, **more: object) -> dict[str, object]:
        named = {"name": self._text(title), "name_font": _FONT} if title else {}
        return {
            **named,
            "num_font": _FONT,
            "num_format": "0%" if style is Style.PERCENT else "General",
            "line": {"color": GREY},
            "label_position": "low",
            **more,
        }

    def _dressed(self, chart: Any, title: str, names: Sequence[str]) -> Any:
        font = {"size": 11, "bold": True, "color": "#1b2430"}
        chart.set_title({"name": self._text(title), "name_font": font})
        unnamed = [at for at, name in enumerate(names) if not name]
        legend = {"position": "bottom", "font": _FONT, "delete_series": unnamed or None}
        chart.set_legend(legend if names else {"none": True})
        chart.set_chartarea({"border": {"color": "#dce1e8"}})
        return chart

    def lines(self, described: Chart) -> Any:
        labels = [shortened(label, 26) for label in described.x.labels]
        # Only a line chart can name its positions.
        chart = self._book.add_chart({"type": "line" if labels else "scatter"})
        drawn = [one for one in described.series if len(one.x)]
        factor = 100.0 if described.y.style is Style.POINTS else 1.0
        for one in drawn:
            if labels:
                x, y = self._keep(labels, (factor * _at_each_label(one, len(labels))).tolist())
            else:
                x, y = self._keep(one.x.astype(float).tolist(), (factor * one.y).tolist())
            chart.add_series({"categories": x, "values": y, **self._styled(one)})
        marks = [] if labels else _marks(described)
        for one in marks:
            x, y = self._keep(one.x.tolist(), (factor * one.y).tolist())
            chart.add_series({"categories": x, "values": y, **self._styled(one)})

        def axis(one: Axis, values: list[Any], factor: float = 1.0) -> dict[str, object]:
            ends = [] if one.labels else [factor * end for end in one.span or ()]
            more: dict[str, object] = dict(zip(("min", "max"), ends, strict=False))
            if one.style is Style.PERCENT:
                figures = np.concatenate(values)
                more["num_format"] = "0%" if np.ptp(ends or figures) > 0.1 else "0.0#%"
                if 0.9 < figures.max() <= 1:  # or the axis would run on to 120%
                    more.setdefault("max", 1)
            return self._axis(one.title, one.style, major_gridlines=_GRID, **more)

        chart.set_x_axis(axis(described.x, [one.x for one in drawn]))
        chart.set_y_axis(axis(described.y, [one.y for one in drawn], factor))
        return self._dressed(chart, described.title, [one.name for one in (*drawn, *marks)])

    def bars(self, described: Bars) -> Any:
        over, columns, lines = described.over, described.columns, described.lines
        figures = (*(one.values for one in columns), *(one.y for one in lines))
        labels, *ranges = self._keep(
            [shortened(label, 26) for label in described.labels],
            *(values.astype(float).tolist() for values in figures),
        )
        stacked = {"subtype": "stacked"} if described.stacked else {}
        chart = self._book.add_chart({"type": "column", **stacked})
        for at, column in enumerate(columns):
            named = {"name": self._text(column.title), "categories": labels, "values": ranges[at]}
            chart.add_series(
                {
                    **named,
                    "fill": {"color": colour(at, rank_of(described, at)) if stacked else BAR},
                    "gap": 45,
                }
            )
        two_scales = bool(lines) and not described.one_scale
        title = over.title if over and not two_scales else described.bars.title
        top = {"max": 1} if stacked else {}
        chart.set_y_axis(self._axis(title, columns[0].style, major_gridlines=_GRID, min=0, **top))
        chart.set_x_axis(self._axis("", Style.AMOUNT))
        if over and lines:
            above = self._book.add_chart({"type": "line"})
            for line, values in zip(lines, ranges[len(columns) :], strict=True):
                placed = {"categories": labels, "values": values, "y2_axis": two_scales}
                above.add_series(placed | self._styled(line))
            if two_scales:
                above.set_y2_axis(
                    self._axis(over.title, over.lines[0].style, label_position="next_to")
                )
            chart.combine(above)
        names = [*(one.title for one in columns), *(one.name for one in lines)]
        return self._dressed(chart, described.title, names if over else [])

    def _styled(self, one: Series) -> dict[str, object]:
        paint, reference = colour(one.colour, one.rank), one.colour is None
        line = {
            "color": paint,
            "width": 0.75 if reference else 1.5,
            "dash_type": _DASHES[1 if reference else one.dash % len(_DASHES)],
        }
        size = 6 if len(one.x) <= 100 else 2
        dot = {"type": "circle", "size": size, "fill": {"color": paint}, "border": {"color": paint}}
        return {
            "name": self._text(one.name),
            "line": {"none": True} if one.mark is Mark.POINTS else line,
            "marker": dot if one.mark in (Mark.POINTS, Mark.JOINED) else {"type": "none"},
        }


def _at_each_label(one: Series, labels: int) -> Floats:
    """Excel joins only neighbours, so a plain line needs a height at each label that it passes."""
    if one.mark is Mark.LINE:
        return np.interp(np.arange(labels), one.x, one.y, left=np.nan, right=np.nan)
    heights = np.full(labels, np.nan)
    heights[one.x.astype(int)] = one.y
    return heights


def _marks(chart: Chart) -> list[Series]:
    """The markers of the threshold, as series without a name."""
    heights = np.concatenate([one.y for one in chart.series])
    upright = np.array([heights.min(), heights.max()], np.float64)
    across = np.concatenate([one.x for one in chart.series])
    return [
        Series("", np.full(2, float(one.x)), upright, colour=None)
        if one.y is None
        else Series("", np.full(1, float(one.x)), np.full(1, one.y), Mark.POINTS, one.colour)
        for one in chart.markers
        if across.min() <= one.x <= across.max()
    ]
