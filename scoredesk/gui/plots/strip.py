"""What lies along the editor's chart: bars of rows, and the stretch that each bin takes."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.decimals import write_number
from scoredesk.gui.plots.scale import Scale

# With more levels than this, a bar is a group.
_MOST_LEVEL_BARS = 60
# Of the regular bars' width: each extra's column, all of those together, and the gap before them.
_EXTRA_WIDTH, _EXTRAS_WIDTH, _GAP = 0.11, 0.4, 0.025


@dataclass(frozen=True, eq=False)
class Bar:
    """`sums` is laid out as in `BinStats`. A bar of `levels`, or an `extra`, can be dragged."""

    left: float
    right: float
    sums: Floats
    name: str = ""
    levels: tuple[str, ...] = ()
    extra: int | None = None


@dataclass(frozen=True)
class Span:
    """Where a bin is drawn. An extra placed in another bin keeps its column, as a `guest`."""

    left: float
    right: float
    bin: int
    guest: bool = False


@dataclass(frozen=True, eq=False)
class Strip:
    """Places run from 0 to `regular_end` over the intervals or groups, then on over the extras."""

    bars: list[Bar]
    spans: list[Span]
    borders: list[float]
    regular_end: float
    end: float

    def span_at(self, place: float) -> Span | None:
        return next((span for span in self.spans if span.left <= place <= span.right), None)

    def bar_at(self, place: float) -> Bar | None:
        return next((bar for bar in self.bars if bar.left <= place <= bar.right), None)


def lay_out(binning: Binning, totals: CumulativeCounts, scale: Scale | None) -> Strip:
    bins = binning.bins
    if scale is not None:
        bars = list(_value_bars(scale))
        width = float(max(scale.bars, 1))
        borders = [min(scale.place(cut), width) for cut in bins.cuts]
    else:
        bars, borders = _level_bars(binning, totals)
        width = float(max(len(bars), 1))
    edges = list(pairwise([0.0, *borders, width]))[: bins.regular]
    spans = [Span(left, right, index) for index, (left, right) in enumerate(edges)]

    apart = np.diff(totals.sums[:, len(totals.values) :])
    present = np.flatnonzero(apart[0]).tolist()
    each = width * min(_EXTRA_WIDTH, _EXTRAS_WIDTH / max(len(present), 1))
    end = width * (1 + _GAP * bool(present))
    for extra in present:
        home = bins.homes[extra]
        name = bins.extra_names[extra].removeprefix("(special ")[:-1].removeprefix("(")
        bars.append(Bar(end, end + each, apart[:, extra], name, extra=extra))
        spans.append(Span(end, end + each, home, any(span.bin == home for span in spans)))
        end += each
    return Strip(bars, spans, borders, width, end)


@lru_cache(maxsize=1)  # the same at every step of a drag
def _value_bars(scale: Scale) -> tuple[Bar, ...]:
    bars = []
    for at, (start, end) in enumerate(pairwise(scale.positions)):
        values = scale.totals.values[start:end]
        name = " to ".join(dict.fromkeys(map(write_number, [*values[:1], *values[-1:]])))
        bars.append(Bar(at, at + 1, scale.totals.sums[:, end] - scale.totals.sums[:, start], name))
    return tuple(bars)


def _level_bars(binning: Binning, totals: CumulativeCounts) -> tuple[list[Bar], list[float]]:
    groups = binning.bins.groups or ()
    if sum(map(len, groups)) > _MOST_LEVEL_BARS:
        parts = [[(group, binning.tally.matrix[:, index])] for index, group in enumerate(groups)]
    else:
        parts = [[((level,), totals.of_level(level)) for level in group] for group in groups]
    bars: list[Bar] = []
    borders = []
    for part in parts:
        borders.append(float(len(bars)))
        for levels, sums in part:
            run = f"{levels[0]} … {levels[-1]}" if binning.bins.ordered else ""
            name = levels[0] if len(levels) == 1 else run or f"{len(levels):,} levels"
            bars.append(Bar(len(bars), len(bars) + 1, sums, name, levels))
    return bars, borders[1:]
