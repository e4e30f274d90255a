"""Finding a points table among a grid's cells: its header, and each row's variable and points."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.words import PADDING
from scoredesk.io.cards.grid import Grid

# What each column may be headed, the likeliest first.
_HEADINGS = {
    "variable": "variable|variable name|characteristic|characteristic name|feature|feature name"
    "|predictor|var|var name|name|field|factor|column|merkmal|变量|变量名|特征",
    "bin": "bin|bins|bin label|attribute|attributes|range|band|interval|value|values|category"
    "|group|class|level|bucket|condition|answer|ausprägung|分箱|区间",
    "points": "points|point|scorecard points|score points|partial score|pts|score|scores|punkte"
    "|分数|得分|分值",
    "low": "from|min|minimum|low|lower|lower bound|lower limit",
    "high": "to|max|maximum|high|upper|upper bound|upper limit",
    "count": "count",
    "rate": "event rate|bad rate|badprob|posprob",
}
_HEAD_ROWS = 200


@dataclass(frozen=True)
class Header:
    """`row` counts from 0. `columns` are by the keys of `_HEADINGS`."""

    row: int
    columns: dict[str, int]
    words: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    """`number` is as a spreadsheet shows it. `named` says that the row has its own variable."""

    number: int
    variable: str
    named: bool
    label: str
    points: str
    count: str = ""
    rate: str = ""

    @property
    def place(self) -> str:
        label = " ".join(self.label.split())
        shown = label if len(label) <= 60 else f"{label[:59]}…"
        return f"row {self.number:,} ({shown!r})" if label else f"row {self.number:,}"


def key_of(cell: str) -> str:
    """`Scorecard_Points:` is `scorecard points`."""
    return " ".join(re.sub(r"[\W_]+", " ", cell).lower().split())


def find_header(grid: Grid) -> Header | None:
    for at, cells in enumerate(grid.rows[:_HEAD_ROWS]):
        words = tuple(re.sub(r"[\s_.]+", " ", cell.lower()).strip(f"{PADDING}:") for cell in cells)
        columns = {}
        for role, headings in _HEADINGS.items():
            if found := next((one for one in headings.split("|") if one in words), None):
                columns[role] = words.index(found)
        if "variable" not in columns or "points" not in columns:
            continue
        if words.count(words[columns["points"]]) > 1:
            raise ScoreDeskError(
                f"Row {at + 1} heads two columns {cells[columns['points']].strip()!r}. Keep one "
                "column of points, with the variables one under another."
            )
        return Header(at, columns, words)
    return None


def rows_under(grid: Grid, header: Header) -> Iterator[Row]:
    """A variable's name holds for the rows below it, as it does in a merged cell."""
    variable = ""
    for number, cells in enumerate(grid.rows[header.row + 1 :], header.row + 2):
        own = {
            role: cells[at].strip(PADDING) if at < len(cells) else ""
            for role, at in header.columns.items()
        }
        name, points = " ".join(own["variable"].split()), own["points"]
        if key_of(points) == key_of(header.words[header.columns["points"]]):
            continue  # the header again
        if grid.separator and any(cell.strip() for cell in cells[len(header.words) :]):
            raise ScoreDeskError(
                f"Row {number:,} has more cells than the header. Put quotes around a bin that "
                f"holds {grid.separator!r}."
            )
        label = own.get("bin", "") if not (own.get("low") or own.get("high")) else _joined(own)
        if not header.columns.keys() & {"bin", "low"} and points:  # bins stand under their names
            name, label = "", own["variable"]
        variable = name or variable
        if name or label or points:
            yield Row(
                number,
                variable,
                bool(name),
                label,
                points,
                own.get("count", ""),
                own.get("rate", ""),
            )


def _joined(own: dict[str, str]) -> str:
    """Columns for the two ends of a range. A label beside them says more, if it has a digit."""
    low, high, label = own.get("low", ""), own.get("high", ""), own.get("bin", "")
    if any(map(str.isdigit, label)):
        return label
    if not any(map(str.isdigit, low + high)):
        return label or low or high
    return low if low == high else f"{low or '-inf'} to {high or 'inf'}"
