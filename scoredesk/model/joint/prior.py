"""What a variable's effect is expected to look like before its outcomes are seen."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from scoredesk.core.arrays import Floats
from scoredesk.model.joint.fine_classes import FineClasses
from scoredesk.model.joint.knobs import K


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
    parts = [Part(single[:, apart], K["extra"])] if len(apart) else []
    if len(inside) < 2:
        return parts or [Part(single[:, inside], K["level"])]
    shares = fine.weights[inside] / fine.weights[inside].sum()

    def centred(shapes: Floats) -> Floats:
        return single[:, inside] @ (shapes - shares @ shapes)

    if not fine.bins.in_order:
        return [*parts, Part(centred(np.eye(len(inside))), K["level"])]
    score = ndtri(np.clip(shares.cumsum() - shares / 2, 1e-12, 1 - 1e-12))
    steps = np.tri(len(inside), len(inside) - 1, -1) * np.sqrt(np.abs(np.diff(score)))
    return [*parts, Part(centred(score[:, np.newaxis]), K["line"]), Part(centred(steps), K["walk"])]
