"""Charts as plain data. The window and the reports draw the same descriptions."""

import math
from dataclasses import dataclass
from enum import StrEnum

from scoredesk.core.arrays import Floats
from scoredesk.core.decimals import shortest_decimal
from scoredesk.sdk.figures import Style


class Mark(StrEnum):
    """`AREA` is a line filled down to zero; `JOINED` is a line with a dot at each point."""

    LINE = "line"
    AREA = "area"
    POINTS = "points"
    JOINED = "joined"


@dataclass(frozen=True)
class Axis:
    """`span` fixes the range. With `labels`, positions 0, 1, 2... are those categories."""

    title: str
    style: Style = Style.AMOUNT
    span: tuple[float, float] | None = None
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Series:
    """Finite points, few enough to draw at once.

    `colour` is a position in the renderer's palette, or None for a grey, dashed reference such
    as the baseline. `dash` is 0 for a solid line and 1, 2... for other patterns. `counts` says
    how many rows each of `POINTS` stands for: draw the fuller ones darker. `thresholds` gives
    the threshold at each point, along which the chart's marker can be dragged. Where models
    share a chart, `part` is the end of the name that the dash stands for, such as `Events`.
    One of several ordered series has a `rank`, from 0 for the first to 1 for the last, which
    gives it a colour of the ordered palette instead.
    """

    name: str
    x: Floats
    y: Floats
    mark: Mark = Mark.LINE
    colour: int | None = 0
    dash: int = 0
    counts: Floats | None = None
    thresholds: Floats | None = None
    part: str = ""
    rank: float | None = None

    def threshold_at(self, point: int) -> float:
        """The shortest decimal that reaches this point and not the next."""
        assert self.thresholds is not None
        falling = 1 if self.thresholds[0] > self.thresholds[-1] else -1
        here, *after = (falling * self.thresholds[point : point + 2]).tolist()
        beyond = after[0] if after else -math.inf
        # A plugin's thresholds may be tied, or out of order.
        return falling * (shortest_decimal(beyond, here) if beyond < here else here) + 0.0


@dataclass(frozen=True)
class Marker:
    """Where the threshold lies: a dot or, with no `y`, an upright line at the threshold itself."""

    x: float
    y: float | None = None
    colour: int = 0


@dataclass(frozen=True, eq=False)
class Heat:
    """A figure in each cell: `values[i, j]` is at the i-th y label from the top and j-th x label.

    NaN leaves a cell blank.
    """

    title: str
    values: Floats
    style: Style


@dataclass(frozen=True, eq=False)
class Chart:
    """Series, or a heat map. `key` is the same for the same chart of another model."""

    key: str
    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...] = ()
    markers: tuple[Marker, ...] = ()
    heat: Heat | None = None
    help: str = ""
