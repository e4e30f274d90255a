"""The figures that the report adds to an evaluator's."""

import math
from collections.abc import Iterable, Sequence

from scoredesk.model.card import NO_SCORE, Scorecard
from scoredesk.sdk import Column, Figure, Style, Table
from scoredesk.sdk.figures import Exact
from scoredesk.sdk.tables import Cell

COUNT = Figure("count", "Count", Style.COUNT, "The training rows in the bin, or their weight.")
SHARE = Figure("share", "Share", Style.PERCENT, "The share of the sample.")
RATE = Figure("rate", "Rate", Style.PERCENT)
DECIMAL = Figure("figure", "Figure")
AMOUNT = Figure("amount", "Amount", Style.AMOUNT)


def figure(kind: Figure, value: float | None) -> Cell:
    """A dash where there is no such figure."""
    metric = kind.of(value)
    return "–" if metric.value is None else metric


def cell_of(column: Column, value: float) -> Cell:
    return figure(Figure(column.key, column.title, column.style, column.help), value)


def points(card: Scorecard, value: float) -> Cell:
    if math.isnan(value):
        return NO_SCORE
    return Exact("points", "Points", float(value), decimals=card.scaling.decimals)


def table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[Cell]], help: str = ""
) -> Table:
    """Columns that are empty in every row are left out."""
    every = [tuple(row) for row in rows]
    kept = [at for at in range(len(header)) if not every or any(row[at] != "" for row in every)]
    lines = tuple(tuple(row[at] for at in kept) for row in every)
    return Table(title, title, tuple(header[at] for at in kept), lines, help)
