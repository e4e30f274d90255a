"""What a variable's effect is expected to look like before its outcomes are seen."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from scoredesk.core.arrays import Floats
from scoredesk.model.joint.fine_classes import FineClasses

# The usual variances, in squared log-odds: of a blank or special code, of a level, of the slope
# in the normal score, and of the walk over one unit of that score.
_APART, _LEVEL, _LINE, _WALK = 0.5, 0.15, 0.09, 0.025


@dataclass(frozen=True, eq=False)
class Part:
    """Some shapes over a variable's classes, one a column, whose sizes share a variance.

    That variance is learnt from the rows, starting at `usual`.
    """

    shapes: Floats
    usual: float


def parts_of(fine: FineClasses) -> list[Part]:
    """Blanks and codes; then free levels, or a line in the normal score and a random walk."""
    filled, regular = np.flatnonzero(fine.weights > 0), fine.bins.regular
    inside, apart = filled[filled < regular], filled[filled >= regular]
    single = np.eye(fine.bins.size)
    parts = [Part(single[:, apart], _APART)] if len(apart) else []
    if len(inside) < 2:
        return parts or [Part(single[:, inside], _LEVEL)]
    shares = fine.weights[inside] / fine.weights[inside].sum()

    def centred(shapes: Floats) -> Floats:
        return np.asarray(single[:, inside] @ (shapes - shares @ shapes))

    if not fine.bins.in_order:
        return [*parts, Part(centred(np.eye(len(inside))), _LEVEL)]
    score = ndtri(np.clip(shares.cumsum() - shares / 2, 1e-12, 1 - 1e-12))
    steps = np.tri(len(inside), len(inside) - 1, -1) * np.sqrt(np.abs(np.diff(score)))
    return [*parts, Part(centred(score[:, np.newaxis]), _LINE), Part(centred(steps), _WALK)]
