"""The colours of ordered classes, for the window and the reports alike."""

from functools import cache

import numpy as np

# Each is lighter than the last, so the order reads without colour vision, and in grey print.
_STOPS = np.array([(75, 59, 158), (43, 113, 178), (34, 160, 149), (124, 194, 82), (240, 205, 40)])


def ranks(count: int) -> list[float]:
    """The places of so many ordered things, from 0 to 1."""
    return [step / max(count - 1, 1) for step in range(count)]


@cache
def ramp_colour(rank: float) -> str:
    channels = (np.interp(rank, ranks(len(_STOPS)), channel) for channel in _STOPS.T)
    return "#" + "".join(f"{round(channel):02x}" for channel in channels)
