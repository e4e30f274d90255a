"""The fine classes' own WoE, rate or mean, which an analyst cuts by."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.gui.plots.scale import least_class_weight
from scoredesk.gui.plots.strip import Bar, Strip
from scoredesk.sdk import BinChart

# Bars of equal steps are pooled until they hold this share of the rows.
_POOLED_SHARE = 0.015
# Classes are cut at whole values, so they fall a little short of the size that is meant.
_NEARLY = 0.7


@dataclass(frozen=True, eq=False)
class FineLevels:
    """Each class's stretch, level and weight. A `thin` one has too few rows to go by."""

    lefts: Floats
    rights: Floats
    levels: Floats
    weights: Floats
    thin: Bools

    def level_at(self, place: float) -> float | None:
        found = self.levels[(self.lefts <= place) & (place <= self.rights)]
        return float(found[0]) if len(found) else None


def fine_levels(
    strip: Strip, totals: CumulativeCounts, chart_of: Callable[[BinStats], BinChart], pooled: bool
) -> FineLevels | None:
    """As the evaluator would chart the classes if they were the bins; None for several lines."""
    least = least_class_weight(totals)
    classes = [bar for bar in strip.bars if bar.extra is None and bar.sums[0]]
    if not classes:
        return None
    if pooled:
        classes = _pooled(classes, max(least, _POOLED_SHARE * totals.sums[0, -1]))
    extras = [bar for bar in strip.bars if bar.extra is not None]
    sums = np.array([bar.sums for bar in (*classes, *extras)]).T
    rows = sums[: len(totals.rows)] * totals.rows[0, -1] / totals.sums[0, -1]
    lines, counted = (tuple(map(tuple, each.tolist())) for each in (sums, rows))
    tally = BinStats(totals.kind, lines, counted if totals.weighted else None, totals.centre)
    chart = chart_of(tally)
    if chart.stacked or len(chart.lines) != 1:
        return None
    own = slice(len(classes))
    lefts, rights = np.array([(bar.left, bar.right) for bar in classes]).T
    thin = (sums[0] < least * _NEARLY) | tally.pure
    return FineLevels(lefts, rights, chart.lines[0].values[own], sums[0, own], thin[own])


def _pooled(bars: list[Bar], least: float) -> list[Bar]:
    pools: list[Bar] = []
    for bar in bars:
        if pools and pools[-1].sums[0] < least and bar.sums[0] < 4 * least:
            pools[-1] = _joined(pools[-1], bar)
        else:
            pools.append(bar)
    if len(pools) > 1 and pools[-1].sums[0] < least * _NEARLY:
        pools[-2:] = [_joined(*pools[-2:])]
    return pools


def _joined(first: Bar, second: Bar) -> Bar:
    return Bar(first.left, second.right, first.sums + second.sums)
