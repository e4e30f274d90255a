"""What the page and the workbook share in laying out a report."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TypeAlias

from scoredesk.core.ramp import ramp_colour, ranks
from scoredesk.report.content import Bars, Block
from scoredesk.sdk import Chart, Metric, Table

# Called with the steps done and the steps in all. It may stop the job by raising.
Watcher: TypeAlias = Callable[[int, int], None]

# After Okabe and Ito, as in the window.
_PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#666666",
    "#b8a800",
    "#332288",
    "#882255",
)
GREY, BAR = "#8a94a3", "#c5d9ee"


def colour(position: int | None, rank: float | None = None) -> str:
    if rank is not None:
        return ramp_colour(rank)
    return GREY if position is None else _PALETTE[position % len(_PALETTE)]


def rank_of(chart: Bars, column: int) -> float | None:
    """A column's place in the ordered palette, if the columns are ordered classes."""
    ordered = chart.over is not None and chart.over.stacked and chart.over.ordered
    return ranks(len(chart.columns))[column] if ordered else None


def width_of(text: str) -> int:
    """In Latin letters; a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def shortened(text: str, width: int) -> str:
    short = text[:width]
    while width_of(short) > width:
        short = short[:-1]
    return text if short == text else f"{short[:-1]}…"


def numeric_columns(table: Table) -> list[bool]:
    return [
        any(isinstance(row[at], Metric) for row in table.rows) for at in range(len(table.header))
    ]


def in_rows(blocks: Iterable[Block]) -> Iterator[Block | list[Chart]]:
    """The blocks, with neighbouring line charts gathered to stand side by side."""
    for small, some in groupby(blocks, lambda one: isinstance(one, Chart) and not one.heat):
        if small:
            yield [one for one in some if isinstance(one, Chart)]
        else:
            yield from some
