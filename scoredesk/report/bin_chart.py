"""The chart of a variable's bins, for the reports and for notebooks."""

from dataclasses import replace

from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.report.cells import SHARE
from scoredesk.report.content import Bars
from scoredesk.sdk import BinChart, Column


def bin_chart(binning: Binning, levels: BinChart | None) -> Bars:
    """Each occupied bin's share of the rows, under one of the evaluator's charts."""
    shown, tally = binning.occupied, binning.tally
    over = None if levels is None else _of_bins(levels, shown)
    share = Column(SHARE.key, "Share of rows", tally.share[shown], SHARE.style)
    title = f"{over.title if over else STRENGTH_NAMES[tally.kind]} by bin"
    labels = tuple(map(binning.bins.label, shown))
    return Bars(title, labels, share, over, apart=len(shown) - binning.bins.regular)


def _of_bins(chart: BinChart, shown: list[int]) -> BinChart:
    lines = tuple(replace(line, values=line.values[shown]) for line in chart.lines)
    return replace(chart, lines=lines, spread=None if chart.spread is None else chart.spread[shown])
