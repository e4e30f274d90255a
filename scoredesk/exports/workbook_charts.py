"""Chart descriptions as Excel's own charts, over figures kept on a sheet of their own."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from scoredesk.exports.layout import BAR, GREY, colour, shortened
from scoredesk.sdk import Axis, Chart, Mark, Style
from scoredesk.sdk.report import Bars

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

    def _dressed(self, chart: Any, title: str, legend: dict[str, object]) -> Any:
        font = {"size": 11, "bold": True, "color": "#1b2430"}
        chart.set_title({"name": self._text(title), "name_font": font})
        chart.set_legend({"position": "bottom", "font": _FONT, **legend})
        chart.set_chartarea({"border": {"color": "#dce1e8"}})
        return chart

    def lines(self, described: Chart) -> Any:
        chart = self._book.add_chart({"type": "scatter"})
        drawn = [one for one in described.series if len(one.x)]
        for one in drawn:
            x, y = self._keep(one.x.astype(float).tolist(), one.y.astype(float).tolist())
            paint, reference = colour(one.colour), one.colour is None
            line = {
                "color": paint,
                "width": 0.75 if reference else 1.5,
                "dash_type": _DASHES[1 if reference else one.dash % len(_DASHES)],
            }
            dotted = one.mark in (Mark.POINTS, Mark.JOINED)
            chart.add_series(
                {
                    "name": self._text(one.name),
                    "categories": x,
                    "values": y,
                    "line": {"none": True} if one.mark is Mark.POINTS else line,
                    "marker": _dot(paint, 5 if len(one.x) <= 100 else 2)
                    if dotted
                    else {"type": "none"},
                }
            )

        def axis(one: Axis, values: list[Any]) -> dict[str, object]:
            span = dict(zip(("min", "max"), one.span or (), strict=False))
            style = one.style if np.ptp(np.concatenate(values)) > 0.06 else Style.AMOUNT
            return self._axis(one.title, style, major_gridlines=_GRID, **span)

        chart.set_x_axis(axis(described.x, [one.x for one in drawn]))
        chart.set_y_axis(axis(described.y, [one.y for one in drawn]))
        unnamed = [at for at, one in enumerate(drawn) if not one.name]
        return self._dressed(chart, described.title, {"delete_series": unnamed} if unnamed else {})

    def bars(self, described: Bars) -> Any:
        over, bars = described.over, described.bars
        stacked = over is not None and over.stacked
        columns = over.lines if over and stacked else (bars,)
        lines = over.lines if over and not stacked else ()
        labels, *ranges = self._keep(
            [shortened(label, 26) for label in described.labels],
            *(one.values.astype(float).tolist() for one in (*columns, *lines)),
        )
        chart = self._book.add_chart(
            {"type": "column", **({"subtype": "stacked"} if stacked else {})}
        )
        for at, column in enumerate(columns):
            fill = {"color": colour(at) if stacked else BAR}
            named = {"name": self._text(column.title), "categories": labels, "values": ranges[at]}
            chart.add_series({**named, "fill": fill, "gap": 45})
        two_scales = bool(lines) and not described.one_scale
        title = over.title if over and not two_scales else bars.title
        top = {"max": 1} if stacked else {}
        chart.set_y_axis(self._axis(title, columns[0].style, major_gridlines=_GRID, min=0, **top))
        chart.set_x_axis(self._axis("", Style.AMOUNT))
        if over and lines:
            above = self._book.add_chart({"type": "line"})
            for at, line in enumerate(lines):
                above.add_series(
                    {
                        "name": self._text(line.title),
                        "categories": labels,
                        "values": ranges[len(columns) + at],
                        "line": {"color": colour(at), "width": 1.75},
                        "marker": _dot(colour(at), 6),
                        "y2_axis": two_scales,
                    }
                )
            if two_scales:
                above.set_y2_axis(self._axis(over.title, lines[0].style, label_position="high"))
            chart.combine(above)
        return self._dressed(chart, described.title, {} if over else {"none": True})


def _dot(paint: str, size: int) -> dict[str, object]:
    return {"type": "circle", "size": size, "fill": {"color": paint}, "border": {"color": paint}}
