"""How an evaluator describes a variable's bins to the editor and the reports."""

from dataclasses import dataclass

from scoredesk.core.arrays import Floats
from scoredesk.sdk.figures import Column, Metric


@dataclass(frozen=True, eq=False)
class BinChart:
    """Levels to draw over the bins: each of `lines` has a value a bin, and names its line.

    `baseline` is the level of the whole sample, and `spread` half the height of a band
    around the first line. `stacked` lines are shares of a whole, drawn one on top of another.
    `ordered` says that the target's classes are steps of a scale, to be drawn in its colours.
    """

    title: str
    lines: tuple[Column, ...]
    baseline: float | None = None
    spread: Floats | None = None
    stacked: bool = False
    ordered: bool = False


@dataclass(frozen=True, eq=False)
class BinView:
    """The table's columns after the label and count, the variable's figures, and its charts.

    The first metric is the one by which variables are ranked.
    """

    columns: tuple[Column, ...]
    metrics: tuple[Metric, ...]
    charts: tuple[BinChart, ...]
