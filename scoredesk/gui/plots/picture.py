"""All that the editor's chart shows at one moment, and the ranges that it is drawn to."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scoredesk.core.binning import Binning
from scoredesk.core.target import Kind
from scoredesk.gui.plots.fine_levels import FineLevels
from scoredesk.gui.plots.overlay import Overlay
from scoredesk.gui.plots.scale import Scale, Spacing
from scoredesk.gui.plots.strip import Strip
from scoredesk.gui.plots.thumbnail import setting_the_scale
from scoredesk.sdk import BinChart, BinView

_FEW_BARS = 16
# The ranges of larger whole numbers are too long for captions, and the cuts say as much.
_LARGEST_COUNT = 1000


@dataclass(frozen=True, eq=False)
class Picture:
    """`low` and `high` are the levels at the foot and head of their band."""

    binning: Binning
    strip: Strip
    scale: Scale | None
    chart: BinChart
    fine: FineLevels | None
    low: float
    high: float
    cut_names: list[str]
    selection: frozenset[int]
    cut: int | None
    drop_target: int | None
    overlay: Overlay

    def share(self, level: float) -> float:
        """How far up the range a level lies."""
        return (level - self.low) / (self.high - self.low)

    @cached_property
    def tallest(self) -> float:
        """The count at the head of the bars. A heap of zeros must not flatten all the rest."""
        bars, scale = self.strip.bars, self.scale
        regular = sorted(bar.sums[0] for bar in bars if bar.extra is None)
        steps = scale is not None and (
            scale.edges is not None or scale.spacing is not Spacing.LINEAR
        )
        if steps and len(regular) > _FEW_BARS and regular[-3]:
            return float(max(count for count in regular if count <= 2.5 * regular[-3]))
        return float(max((bar.sums[0] for bar in bars), default=1.0)) or 1.0

    @cached_property
    def captions(self) -> dict[int, str]:
        """What stands under each bin's level, where the axis and the cuts do not say it."""
        bins = self.binning.bins
        named = {at: bins.name(at) for at in range(bins.size) if bins.name(at)}
        counts = bins.whole and all(abs(cut) < _LARGEST_COUNT for cut in bins.cuts)
        if bins.numeric and not counts:
            return named
        return {
            at: bins.regular_contents(at) if bins.numeric else str(at + 1)
            for at in range(bins.regular)
        } | named


def offered_charts(view: BinView) -> list[BinChart]:
    """The rows' spread would flatten their means, so a chart that has one comes first without."""
    spread = [one for one in view.charts if one.spread is not None]
    return [
        *(replace(one, spread=None) for one in view.charts),
        *(replace(one, title=f"{one.title} and spread") for one in spread),
    ]


def level_range(
    chart: BinChart, binning: Binning, overlay: Overlay, fine: FineLevels | None
) -> tuple[float, float]:
    if chart.stacked:
        return 0.0, 1.0
    shown = setting_the_scale(binning)
    spread = 0 if chart.spread is None else chart.spread[shown]
    levels = [line.values[shown] + sign * spread for line in chart.lines for sign in (-1, 1)]
    used = np.empty(0) if overlay.used is None else overlay.used
    every = np.concatenate([*levels, used, [] if chart.baseline is None else [chart.baseline]])
    low, high = float(np.nanmin(every)), float(np.nanmax(every))
    # Evidence may widen the range, but a thin bin's limits must not flatten the levels.
    more = np.append(overlay.limits or [], [] if overlay.validation is None else overlay.validation)
    more = np.clip(more[~np.isnan(more)], low - (high - low) / 4, high + (high - low) / 4)
    if fine is not None:
        room = (high - low) / 2 if binning.bins.regular > 1 else np.inf
        sound = fine.levels[~fine.thin & np.isfinite(fine.levels)]
        more = np.append(more, sound.clip(low - room, high + room))
        if len(sound) and binning.tally.kind is Kind.BINARY:
            # Bins that hardly differ would put every dot off the scale.
            more = np.append(more, np.sort(sound)[[len(sound) // 4, -1 - len(sound) // 4]])
    low, high = float(more.min(initial=low)), float(more.max(initial=high))
    least = max(abs(high) * 0.01, 1e-9) if abs(high) > 1e-9 else 0.1
    return (low, high) if high - low > least else (low - least, high + least)
