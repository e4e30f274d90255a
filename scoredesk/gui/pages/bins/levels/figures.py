"""What is said of each level, by the kind of target: its columns, and the measure that is drawn."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from scoredesk.binning.evidence.levels import Levels, Measure
from scoredesk.core.arrays import Floats, ratio
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.target import Kind
from scoredesk.gui.widgets.table import Field
from scoredesk.sdk import Style

EVENTS = "Events"
# Levels with fewer rows than this do not set the scale, unless most are so small.
_FEW_ROWS = 30


class Figures:
    """`values` holds each level's measure, and `low` and `high` its 95% limits."""

    def __init__(self, levels: Levels, measure: Measure, classes: tuple[str, ...]) -> None:
        self.levels, self.measure, self.classes = levels, measure, classes
        tally = levels.tally
        self.values = measure.values(tally)
        self.low, self.high = measure.limits(tally, levels.totals.design_effect)
        self.overall = float(measure.values(levels.totals.whole)[0])
        self.is_share = tally.kind is Kind.BINARY or measure.of_class is not None
        if tally.kind is Kind.BINARY:
            self.title, self.meaning = "Rate", "event rate"
        elif tally.kind is Kind.CONTINUOUS:
            self.title, self.meaning = "Mean", "mean"
        elif measure.of_class is None:
            self.title, self.meaning = "Notch", "mean notch"
        else:
            name = classes[measure.of_class]
            self.title, self.meaning = f"% {name[:8]}", f"share of {name}"

    def write(self, value: float) -> str:
        """With as many decimals for every level, so that a column lines up."""
        if np.isnan(value):
            return "–"
        return f"{value:z.{self._decimals}%}" if self.is_share else f"{value:z,.{self._decimals}f}"

    def of_sums(self, sums: Floats) -> str:
        tally = self.levels.tally
        together = BinStats(tally.kind, tuple(zip(sums.tolist())), centre=tally.centre)
        return f"{self.meaning} {self.write(self.measure.values(together)[0])}"

    def in_words(self, level: int) -> str:
        low, high = self.low[level], self.high[level]
        limits = "" if np.isnan(low) else f" (95% limits {self.write(low)} to {self.write(high)})"
        return (
            f"{self.levels.names[level]}: {self.meaning} {self.write(self.values[level])}{limits}"
        )

    @cached_property
    def span(self) -> tuple[float, float]:
        """The axis. A level of three rows can have any rate, and must not squeeze the others."""
        rows = self.levels.tally.row_counts[0]
        sure = rows >= min(_FEW_ROWS, np.median(rows[rows > 0]))
        ends = [self.overall, *np.quantile(self.values[sure], [0.005, 0.995], method="nearest")]
        if (limited := sure & ~np.isnan(self.low)).any():
            ends += [np.quantile(self.low[limited], 0.1), np.quantile(self.high[limited], 0.9)]
        low, high = float(min(ends)), float(max(ends))
        margin = 0.04 * (high - low) or 0.05 * abs(high) or 0.05
        return low - margin, high + margin

    @cached_property
    def fields(self) -> list[Field]:
        tally, count = self.levels.tally, Style.COUNT.write
        rows = "The weight of its training rows." if tally.rows else "Its training rows."
        found = [_figure("Count", tally.count, count, rows)]
        if tally.kind is Kind.BINARY:
            found.append(_figure(EVENTS, tally.matrix[1], count, "Those that are events."))
        found.append(_figure(self.title, self.values, self.write, self._help))
        if tally.kind is Kind.BINARY:
            woe = np.where(tally.count > 0, tally.woe, np.nan)
            meaning = "The WoE that it would have in a bin of its own, as observed."
            found.append(_figure("WoE", woe, lambda value: f"{value:z.3f}", meaning))
        elif tally.kind is Kind.CONTINUOUS:
            squares, mean = ratio(tally.matrix[2], tally.count), tally.mean - tally.centre
            spread = np.sqrt(np.maximum(squares - mean**2, 0))
            found.append(_figure("Std dev", spread, self.write, "The spread of its rows."))
        return found

    @property
    def _help(self) -> str:
        if self.levels.tally.kind is Kind.MULTICLASS and self.measure.of_class is None:
            first, last, size = self.classes[0], self.classes[-1], len(self.classes)
            return f"Its rows' mean place in the order: {first} is 1, and {last} {size}."
        return f"The {self.meaning} in its training rows."

    @cached_property
    def _decimals(self) -> int:
        """About three digits of the axis."""
        width = (self.span[1] - self.span[0]) * (100 if self.is_share else 1)
        decimals = int(np.clip(2 - np.floor(np.log10(width)), 0, 12))
        return int(np.clip(decimals, 1, 2)) if self.is_share else decimals


def _figure(title: str, values: Floats, write: Callable[[float], str], meaning: str) -> Field:
    known = values[~np.isnan(values)]
    ends = (write(end) for end in (known.min(initial=0), known.max(initial=0)))
    widest = max(len(end) - 0.4 * sum(map(end.count, ",.-")) + 0.5 * ("%" in end) for end in ends)
    keys = np.nan_to_num(values, nan=-np.inf).tolist()

    def text(level: int) -> str:
        return "–" if np.isnan(values[level]) else write(values[level])

    return Field(title, text, widest, True, meaning, key=keys.__getitem__)
