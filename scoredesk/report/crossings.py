"""Finding the inputs at which a formula reaches a limit."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from scoredesk.core.arrays import Floats

# A formula's value for each of some inputs, with its other inputs held still.
Curve: TypeAlias = Callable[[Floats], Floats]

_SIZES = np.array([lead * 10.0**power for power in range(-6, 10) for lead in (1, 2, 5)])
_NUMBERS = np.concatenate([-_SIZES[::-1], [0], _SIZES])
_DAYS = np.arange(-25_000.0, 47_000, 90)
_HALVINGS = 36
# Libraries differ in the last bit of a logarithm, so no case may hang on it.
_MOST_DIGITS = 9


def crossings(value: Curve, limits: Floats, *, days: bool) -> tuple[Floats, Floats]:
    """For each limit, a short input whose `value` is just below it, and one at or just above it.

    They are NaN where none is found.
    """
    grid = _DAYS if days else _NUMBERS
    on_grid = value(grid)[None, :]
    below, reached = on_grid < limits[:, None], on_grid >= limits[:, None]
    rising, falling = below[:, :-1] & reached[:, 1:], reached[:, :-1] & below[:, 1:]
    crossed = rising | falling
    found = crossed.any(axis=1)
    at = crossed.shape[1] - 1 - crossed[:, ::-1].argmax(axis=1)  # the last: amounts are positive
    rises = rising[np.arange(len(limits)), at]
    low, high = grid[at + ~rises], grid[at + rises]
    for _ in range(_HALVINGS if found.any() else 0):
        middle = np.floor((low + high) / 2) if days else (low + high) / 2
        under = value(middle) < limits
        low, high = np.where(under, middle, low), np.where(under, high, middle)
    if not days:
        low, high = _shortened(value, high, np.where(rises, 1.0, -1.0), limits)
    return (
        np.where(found & (value(low) < limits), low, np.nan),
        np.where(found & (value(high) >= limits), high, np.nan),
    )


def _shortened(value: Curve, edges: Floats, way: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """Short decimals on either side of each edge. The value rises with the sign of `way`."""
    near, rough = _to_digits(edges.round(12), _MOST_DIGITS), _to_digits(edges.round(12), 4)
    unit = 10.0 ** (np.floor(np.log10(np.where(rough == 0, 1, np.abs(rough)))) - 3)
    under, over = (_to_digits(rough + side * way * unit, 5) for side in (-1, 1))
    at_edge = value(near)
    # A step, such as rounding makes, may have its edge on either side.
    return (
        np.where((at_edge < limits) & (near == rough), near, under),
        np.where(at_edge == limits, near, over),
    )


def _to_digits(numbers: Floats, digits: int) -> Floats:
    return np.array([float(f"{one:.{digits}g}") + 0.0 for one in numbers.tolist()])
