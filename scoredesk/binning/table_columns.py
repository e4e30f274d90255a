"""The figures of a bin table, for the training or the validation sample, each with its total."""

import math
from dataclasses import dataclass, replace

import numpy as np

from scoredesk.core.bin_stats import BinStats
from scoredesk.sdk import BinView, Column, Statistic, Style


@dataclass(frozen=True, eq=False)
class Totalled:
    """`total` is the figure of all the bins together; NaN where there is none, as for a WoE."""

    column: Column
    total: float


def as_one_bin(tally: BinStats) -> BinStats:
    sums = tuple((math.fsum(line),) for line in tally.sums)
    rows = tally.rows and tuple((math.fsum(line),) for line in tally.rows)
    return BinStats(tally.kind, sums, rows, tally.centre, tally.effective)


def totalled_columns(tally: BinStats, view: BinView, of_all: BinView) -> list[Totalled]:
    """Count and share, and then the evaluator's own. `of_all` describes the tally `as_one_bin`."""
    counted = "The weight of the bin's rows." if tally.rows else "How many rows the bin has."
    own = (
        Column("count", "Count", tally.count, Style.COUNT, counted),
        Column("share", "Share", tally.share, Style.PERCENT, "Of the whole sample."),
    )
    totals = {
        column.key: float(column.values[0])
        for column in of_all.columns
        if column.statistic is not Statistic.WOE
    }
    totals |= {column.key: float(column.values.sum()) for column in own}
    totals |= {metric.key: metric.value or 0.0 for metric in view.metrics[:1]}
    return [Totalled(one, totals.get(one.key, math.nan)) for one in (*own, *view.columns)]


def is_essential(column: Column, view: BinView) -> bool:
    """Whether it is the count, the rate or mean, the WoE, or the bin's part of the strength."""
    keys = ("count", *(metric.key for metric in view.metrics[:1]))
    return column.key in keys or column.statistic in (Statistic.MEAN, Statistic.WOE)


def of_validation(one: Totalled, tally: BinStats) -> Totalled:
    """Headed so that it cannot be taken for the training sample's. An empty bin has no figures."""
    column = one.column
    word = column.title.split()[-1]
    title = f"Val. {word.lower() if word[1:].islower() else word}"
    counts = column.style is Style.COUNT
    values = column.values if counts else np.where(tally.count > 0, column.values, np.nan)
    meaning = f"{column.title} in the validation sample, on the same bins. {column.help}"
    key = f"validation_{column.key}"
    return replace(one, column=replace(column, key=key, title=title, values=values, help=meaning))
