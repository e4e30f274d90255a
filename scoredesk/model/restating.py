"""A card's printed points, restated on another scale."""

from collections.abc import Sequence

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.model_settings import Scaling
from scoredesk.model.point_rounding import round_together


def restated_points(
    points: Sequence[Sequence[float]], shares: Sequence[Floats], old: Scaling, new: Scaling
) -> list[tuple[float, ...]]:
    """Points whose sum has on the `new` scale the odds that these have on the `old`.

    Between scales of one PDO every score moves alike, so that no two applicants change places.
    """
    if (old.offset, old.factor, old.decimals) == (new.offset, new.factor, new.decimals):
        return [tuple(line) for line in points]
    stretch = new.factor / old.factor
    lines = [stretch * np.array(line) for line in points]
    rounded = round_together(new.offset - stretch * old.offset, lines, shares, new.decimals)
    return [tuple(round(one, new.decimals) + 0.0 for one in line.tolist()) for line in rounded]
