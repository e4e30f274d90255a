"""Rounding a card's points together, so that the errors cancel instead of adding up.

A project keeps its model and not its points, so a change here changes the scores of saved cards.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Floats

# A bias moves every score the same way, so it counts for more than errors that average out.
_BIAS_COST = 4
# Enough to give a bin without rows its nearest whole number, and too little to move the others.
_LEAST_SHARE = 1e-6


@dataclass(frozen=True, eq=False)
class _Roundings:
    """Each way to round one variable, with its mean error and the errors' variance over the rows.

    A way shifts all the bins alike and then rounds down, which keeps their order and their ties.
    """

    points: Floats
    bias: Floats
    variance: Floats

    @classmethod
    def of(cls, exact: Floats, shares: Floats) -> "_Roundings":
        shifts = np.ceil(exact) - exact + 1e-9
        points = np.floor(exact + shifts[:, np.newaxis])
        bias = (points - exact) @ shares
        variance = (points - exact - bias[:, np.newaxis]) ** 2 @ (shares + _LEAST_SHARE)
        return cls(points, bias, variance)


def round_together(
    constant: float, effects: Sequence[Floats], shares: Sequence[Floats], decimals: int
) -> list[Floats]:
    """Points for each variable's bins that add up to about `constant` plus the effects.

    Over rows in these `shares`, the mean score is within half a last place of the exact one. Adding
    whole places to `constant` adds just that to every score.
    """
    places = 10.0**decimals
    constant *= places
    ways = [
        _Roundings.of(line * places, share) for line, share in zip(effects, shares, strict=True)
    ]
    chosen = [_least(way.variance) for way in ways]
    biases = np.array([way.bias[at] for way, at in zip(ways, chosen, strict=True)])
    for variable, way in enumerate(ways):
        # The constant's whole places can take up all of the bias but this.
        left = biases.sum() - biases[variable] + way.bias - constant % 1
        chosen[variable] = _least(way.variance + _BIAS_COST * (left - left.round()) ** 2)
        biases[variable] = way.bias[chosen[variable]]
    parts = _whole_parts(constant / len(ways) - biases)
    return [
        (way.points[at] + part) / places for way, at, part in zip(ways, chosen, parts, strict=True)
    ]


def _least(costs: Floats) -> int:
    # Rounded, so that the last bits of a sum, which vary by machine, break no tie.
    return int(costs.round(10).argmin())


def _whole_parts(wanted: Floats) -> Floats:
    """Whole numbers near these, with the nearest total: the largest remainders are rounded up."""
    parts, remainders = np.divmod(wanted, 1)
    largest_first = np.argsort(-remainders.round(9), kind="stable")
    parts[largest_first[: round(remainders.sum().round(9))]] += 1
    return parts
