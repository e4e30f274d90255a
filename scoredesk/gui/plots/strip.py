"""What lies along the editor's chart: bars of rows, and the stretch that each bin takes."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.decimals import write_cut
from scoredesk.gui.plots.ranks import stops_of, widths_by_rank
from scoredesk.gui.plots.scale import FEW_LEVELS, Scale, Spacing
from scoredesk.project.ordering import cuts_of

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

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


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


def lay_out(
    binning: Binning, totals: CumulativeCounts, scale: Scale | None, spacing: Spacing
) -> Strip:
    """Unordered categories have no `scale`, and follow the `spacing`."""
    bins = binning.bins
    if scale is not None:
        bars = list(_fine_bars(scale))
        borders = scale.places(np.array(cuts_of(bins, totals.order))).tolist()
    else:
        bars, borders = _level_bars(binning, totals, spacing)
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
def _fine_bars(scale: Scale) -> tuple[Bar, ...]:
    totals, bars = scale.totals, []
    stretches = zip(pairwise(scale.stops.tolist()), pairwise(scale.positions), strict=True)
    for (left, right), (start, end) in stretches:
        levels, values = (totals.levels or ())[start:end], totals.values[start:end]
        ends = [*levels[:1], *levels[-1:]] or map(write_cut, [*values[:1], *values[-1:]])
        name = (" … " if levels else " to ").join(dict.fromkeys(ends))
        bars.append(Bar(left, right, totals.sums[:, end] - totals.sums[:, start], name, levels))
    return tuple(bars)


def _level_bars(
    binning: Binning, totals: CumulativeCounts, spacing: Spacing
) -> tuple[list[Bar], list[float]]:
    """A bar for each level or, where they are too many, for each group."""
    groups = binning.bins.groups or ()
    if not groups:
        return [], []
    if sum(map(len, groups)) > FEW_LEVELS:
        parts = [[(group, binning.tally.matrix[:, index])] for index, group in enumerate(groups)]
    else:
        parts = [[((level,), totals.of_level(level)) for level in group] for group in groups]
    contents = list(chain.from_iterable(parts))
    widths = np.ones(len(contents))
    if spacing is Spacing.RANK:
        widths = widths_by_rank(np.array([sums[0] for _, sums in contents]))
    elif spacing is Spacing.BIN:
        widths = np.array([1 / len(part) for part in parts for _ in part])
    stops = stops_of(widths).tolist()
    bars = [
        Bar(left, right, sums, _name_of(levels), levels)
        for (left, right), (levels, sums) in zip(pairwise(stops), contents, strict=True)
    ]
    return bars, [stops[at] for at in accumulate(map(len, parts[:-1]))]


def _name_of(levels: tuple[str, ...]) -> str:
    return levels[0] if len(levels) == 1 else f"{levels[0]} and {len(levels) - 1:,} more"
