"""A report as an Excel workbook: a sheet for each section and each variable, with native charts."""

import io
import math
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count, zip_longest
from typing import Any

import xlsxwriter
from xlsxwriter.utility import quote_sheetname

from scoredesk.core.errors import ScoreDeskError
from scoredesk.exports.layout import Watcher, in_rows, numeric_columns, width_of
from scoredesk.exports.markup import legible
from scoredesk.exports.workbook_charts import Charts
from scoredesk.project.fitted_model import PValue
from scoredesk.report.content import Bars, Block, Bullets, Facts, Notice, Report, Section
from scoredesk.report.marked import Tone, tone_of
from scoredesk.sdk import Chart, Figure, Metric, Style, Table
from scoredesk.sdk.figures import Exact
from scoredesk.sdk.tables import Cell

_FIGURES = "Chart data"
_MOST_ROWS = 1 << 20
# In digits: the least that a sheet's columns span, and the most that a column of text takes.
_PAGE, _WIDEST = 112, 44
_WIDEST_UPRIGHT = 160
# A row cannot be tall enough for more, so longer text goes on in the rows below.
_LONGEST = 900
_CELL_LIMIT = 32_767
_LINE = 15  # points; a row of one line is 20 pixels
_CHART_ROWS = 16

_LOOKS: dict[str, dict[str, object]] = {
    "title": {"bold": True, "font_size": 16},
    "heading": {"bold": True, "font_size": 12},
    "muted": {"font_color": "#5b6676"},
    "plain": {},
    "notice": {"bg_color": "#fdf3dc"},
    "link": {"font_color": "#1763b8"},
    "header": {"bold": True, "bg_color": "#eef2f7", "valign": "bottom"},
    "cell": {"bottom": 1, "bottom_color": "#dce1e8"},
}
_TONES: dict[str, dict[str, object]] = {
    Tone.DOUBT: {"italic": True, "font_color": "#7d8796"},
    Tone.WARNING: {"bg_color": "#fdf3dc", "font_color": "#8a5300"},
    Tone.ALARM: {"bg_color": "#fde8e6", "font_color": "#b02418", "bold": True},
}


def write_workbook(report: Report, progress: Watcher) -> bytes:
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    book.set_properties({"title": legible(report.title), "comments": legible(report.subtitle)})
    chapters = [one for one in report.sections if one.printable]
    # Sheets for programs come before the variables', which may be hundreds.
    chapters += [one for one in report.sections if not one.printable]
    sections = [*chapters, *(part for one in chapters for part in one.parts)]
    names = sheet_names(one.title for one in sections)
    charts = Charts(book, _FIGURES)

    @cache
    def look(name: str, right: bool = False, pattern: str = "General", tone: str = "") -> Any:
        shared = {
            "valign": "top",
            "text_wrap": True,
            "font_color": "#1b2430",
            "num_format": pattern,
        }
        # LibreOffice applies an indent from the right to only some cells, which makes them ragged.
        left = {"align": "left", "indent": int(name in ("header", "cell"))}
        side = {"align": "right"} if right else left
        return book.add_format(shared | side | _LOOKS[name] | _TONES.get(tone, {}))

    for at, (name, section) in enumerate(zip(names, sections, strict=True)):
        progress(at, len(sections))
        sheet = _Sheet(book.add_worksheet(name), look, charts, section)
        if not section.printable:
            sheet.write_for_programs()
            continue
        sheet.text(section.title if at else report.title, "title")
        sheet.text(section.summary if at else report.subtitle, "muted")
        for block in in_rows(section.blocks):
            sheet.write(block)
        if not at:
            sheet.contents(names[1:], sections[1:])
        sheet.finish()
    charts.write_figures()
    book.close()
    return content.getvalue()


def sheet_names(titles: Iterable[str]) -> list[str]:
    """Legal names, distinct in any letter case, of at most 31 UTF-16 units."""
    taken, names = {"history", _FIGURES.casefold()}, []
    for title in titles:
        plain = re.sub(r"[\[\]:*?/\\\x00-\x1f]|[^\x00-\ud7ff\ue000-\ufffd]", "_", title)
        endings = (f" ({number})" if number > 1 else "" for number in count(1))
        choices = ((plain[: 31 - len(end)].strip("' ") or "Sheet") + end for end in endings)
        names.append(next(name for name in choices if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def _pattern(metric: Metric) -> str:
    """The number format that shows a figure as its own `text` does."""
    if isinstance(metric, PValue):
        return '[<0.0001]"<0.0001";0.0000'
    shown = re.fullmatch(r"-?[\d,]+(\.\d+)?(%?)", metric.text)
    if shown is None:
        return "General"
    whole = "0" if isinstance(metric, Exact) else "#,##0"
    return whole + re.sub(r"\d", "0", shown[1] or "") + shown[2]


def _fits_a_number(metric: Metric) -> bool:
    """Excel keeps 15 digits. A test value that needs more is written as text, which keeps all."""
    if metric.value is None:
        return False
    if not isinstance(metric, Exact) or metric.decimals is not None:
        return True
    return float(f"{metric.value:.15g}") == metric.value and "e" not in metric.text


def _as_table(block: Block) -> Table | None:
    if isinstance(block, Chart) and (heat := block.heat):
        figure = Figure("heat", heat.title, heat.style)
        rows = (
            (label, *("" if math.isnan(value) else figure.of(value) for value in values))
            for label, values in zip(block.y.labels, heat.values.tolist(), strict=True)
        )
        corner = f"{block.y.title} \\ {block.x.title}" * bool(block.y.title)
        return Table(block.key, block.title, (corner, *block.x.labels), tuple(rows), block.help)
    return block if isinstance(block, Table) else None


def _widths(blocks: Sequence[Block]) -> list[int]:
    """Wide enough for every table on the sheet. A header may wrap; so may long text."""
    wanted = [
        [
            max(min(width_of(title), 12), *(min(width_of(text), _WIDEST) for text in texts), 5) + 3
            for title, *texts in zip(table.header, *table.texts, strict=True)
        ]
        for table in filter(None, map(_as_table, blocks))
    ]
    wanted += [
        [max(width_of(name) for name, _ in block.pairs) + 4, 12]
        for block in blocks
        if isinstance(block, Facts)
    ]
    widths = [max(column) for column in zip_longest([8], *wanted, fillvalue=0)]
    return [*widths, max(_PAGE - sum(widths), 1)] if sum(widths) < _PAGE else widths


class _Sheet:
    """Blocks, one under another. Text is only ever written as text, never as a formula."""

    def __init__(self, sheet: Any, look: Any, charts: Charts, section: Section) -> None:
        self._sheet, self._look, self._charts, self._section = sheet, look, charts, section
        self._widths = _widths(section.blocks)
        self._row = 0
        for at, width in enumerate(self._widths):
            sheet.set_column(at, at, width)
        sheet.set_paper(9)  # A4
        self._landscape = sum(self._widths) > _WIDEST_UPRIGHT
        if self._landscape:
            sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_margins(0.5, 0.5, 0.6, 0.7)
        sheet.set_footer("&L&8&A&R&8Page &P of &N")
        self._heights: dict[int, float] = {}
        self._page_start = 0
        self._breaks: list[int] = []

    def write_for_programs(self) -> None:
        """A bare table from A1, which loads as it is."""
        (table,) = self._section.blocks
        assert isinstance(table, Table)
        self._table(table)
        self._sheet.freeze_panes(1, 1)
        self._sheet.autofilter(0, 0, self._row - 1, len(table.header) - 1)
        self._sheet.repeat_rows(0)
        if self._section.hidden:
            self._sheet.hide()

    def finish(self) -> None:
        self._sheet.hide_gridlines(2)
        self._sheet.set_h_pagebreaks(self._breaks)
        self._sheet.print_area(0, 0, self._row, len(self._widths) - 1)

    def text(self, text: str, look: str = "plain", first: int = 0) -> None:
        """Across the sheet's width, from column `first`."""
        last, style = len(self._widths) - 1, self._look(look)
        size = float(str(_LOOKS[look].get("font_size", 11))) / 11
        for piece in _pieces(text) if text else ():
            if last > first:
                self._sheet.merge_range(self._row, first, self._row, last, "", style)
            self._sheet.write_string(self._row, first, legible(piece), style)
            self._advance(_lines(piece, sum(self._widths[first:]) / size) * size)

    def write(self, block: Block | list[Chart]) -> None:
        self._row += 1
        start = self._row
        if isinstance(block, list):
            for at in range(0, len(block), 2):
                self._place(
                    [self._charts.lines(one) for one in block[at : at + 2] if one.series], 2
                )
        elif isinstance(block, Bars):
            self._place([self._charts.bars(block)], 1)
        elif isinstance(block, str):
            self.text(block)
        elif isinstance(block, Notice):
            self.text(block.text, "notice")
        elif isinstance(block, Bullets):
            self.text(block.title, "heading")
            for item in block.items:
                self.text(f"• {item}")
        elif isinstance(block, Facts):
            for name, text in block.pairs:
                self._sheet.write_string(self._row, 0, legible(name), self._look("muted"))
                self.text(text, first=1)
        elif table := _as_table(block):
            self.text(table.title, "heading")
            self.text(table.help, "muted")
            top = self._row + 1
            self._table(table)
            if isinstance(block, Chart):
                shades = {"min_color": "#eaae7f", "mid_color": "#ffffff", "max_color": "#7fb8d8"}
                most = max(
                    abs(c.value or 0) for r in table.rows for c in r if isinstance(c, Metric)
                )
                ends = {"min": -most, "mid": 0, "max": most}
                scale = {f"{end}_type": "num" for end in ends} | {
                    f"{e}_value": v for e, v in ends.items()
                }
                area = top, 1, self._row - 1, len(table.header) - 1
                self._sheet.conditional_format(*area, {"type": "3_color_scale", **shades, **scale})
        self._keep_together(start)

    def contents(self, names: Sequence[str], sections: Sequence[Section]) -> None:
        self._row += 1
        self.text("Contents", "heading")
        for name, section in zip(names, sections, strict=True):
            if section.hidden:
                continue
            link = f"internal:{quote_sheetname(name)}!A1"
            self._sheet.write_url(self._row, 0, link, self._look("link"), name)
            self.text(section.summary, "muted", 1)

    def _table(self, table: Table) -> None:
        numeric = numeric_columns(table)
        self._line(table.header, "header", numeric)
        longest = _LONGEST if self._section.printable else _CELL_LIMIT
        for row in table.rows:
            parts = [_pieces(cell, longest) if isinstance(cell, str) else [cell] for cell in row]
            for line in zip_longest(*parts, fillvalue=""):
                self._line(line, "cell", numeric)

    def _line(self, cells: Sequence[Cell], look: str, numeric: Sequence[bool]) -> None:
        lines = 1
        for at, cell in enumerate(cells):
            if isinstance(cell, Metric) and _fits_a_number(cell):
                value = (cell.value or 0) * (100 if cell.style is Style.POINTS else 1)
                self._sheet.write_number(
                    self._row, at, value, self._look(look, True, _pattern(cell), tone_of(cell))
                )
            elif text := cell if isinstance(cell, str) else cell.text:
                self._sheet.write_string(
                    self._row, at, legible(text), self._look(look, numeric[at])
                )
                lines = max(lines, _lines(text, self._widths[at] - 3))
            else:
                self._sheet.write_blank(self._row, at, None, self._look(look))
        self._advance(lines if self._section.printable or look == "header" else min(lines, 3))

    def _advance(self, lines: float) -> None:
        if self._row >= _MOST_ROWS:
            raise ScoreDeskError(f"{self._section.title!r} has more rows than Excel can hold.")
        if lines > 1:
            self._heights[self._row] = min(lines * _LINE + 1, 409)
            self._sheet.set_row(self._row, self._heights[self._row])
        self._row += 1

    def _place(self, charts: Sequence[Any], across: int) -> None:
        width = (min(sum(self._widths), 170) * 7) // across
        for at, chart in enumerate(charts):
            chart.set_size({"width": width - 6, "height": _CHART_ROWS * 20 - 8})
            self._sheet.insert_chart(self._row, 0, chart, {"x_offset": at * width + 2})
        self._row += _CHART_ROWS
        self._keep_together(self._row - _CHART_ROWS)

    def _keep_together(self, start: int) -> None:
        """In print, start a new page at `start` if the rows from there would run over the edge."""
        # In points, once the sheet is fitted to A4's width.
        page = (0.64 if self._landscape else 1.42) * 5.25 * sum(self._widths)
        used = 0.0
        for row in range(self._page_start, self._row):
            used += self._heights.get(row, _LINE)
            if used > page:
                short = self._row - start < 40 and start > self._page_start
                self._page_start = start if short else row
                self._breaks.append(self._page_start)
                used = sum(
                    self._heights.get(one, _LINE) for one in range(self._page_start, row + 1)
                )


def _pieces(text: str, longest: int = _LONGEST) -> list[Any]:
    """Cut after a space where there is one."""
    return re.findall(rf"(?s).{{1,{longest}}}(?:\Z|(?<= ))|.{{{longest}}}", text)


def _lines(text: str, width: float) -> int:
    return sum(math.ceil(width_of(line) / width) or 1 for line in text.split("\n"))
