"""One logistic model on all the fine classes, with priors that are learnt from the rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit, logit

from scoredesk.core.arrays import Floats
from scoredesk.model.joint.ladder import root_of
from scoredesk.model.joint.prior import Part
from scoredesk.model.joint.rows import Rows, between, slices_of

_LEARNING_ROUNDS, _MOST_ROUNDS = 8, 50
# A part that tells events from non-events without error would otherwise grow without end.
_MOST_VARIANCE = 9.0
# The curvature is found again once the rows' log-odds have moved this far, as a root mean square.
_MOVED = 0.1
# A step that would gain less than this, on the scale of a chi-square, ends the fit.
_SETTLED = 0.01


@dataclass(frozen=True, eq=False)
class Smooth:
    """Each class's effect, each row's risk, and each part's prior variance.

    `curvature` is the likelihood's between each pair of classes, and `pairs` is in proportion to
    the weight of their rows.
    """

    effects: Floats
    risk: Floats
    variances: Floats
    curvature: Floats
    pairs: Floats


class _Shapes:
    """All the parts' shapes. The intercept comes first, as one more of the first variable's."""

    def __init__(self, rows: Rows, parts: Sequence[Sequence[Part]]) -> None:
        shapes = [np.hstack([part.shapes for part in own]) for own in parts]
        shapes[0] = np.hstack((np.ones((rows.sizes[0], 1)), shapes[0]))
        places = slices_of([one.shape[1] for one in shapes])
        self._shapes, self._blocks = shapes, rows.blocks
        self._pieces = list(zip(shapes, rows.blocks, places, strict=True))

    def information(self, curvature: Floats) -> Floats:
        """The lower triangle, by columns, which LAPACK takes as it is."""
        found = between(curvature, self._shapes, self._blocks).T
        for _, _, place in self._pieces:
            found[place, place] = np.tril(found[place, place])
        return found

    def gathered(self, by_class: Floats) -> Floats:
        return np.concatenate([own.T @ by_class[block] for own, block, _ in self._pieces])

    def effects(self, sizes: Floats) -> Floats:
        return np.concatenate([own @ sizes[place] for own, _, place in self._pieces])


def fit_smooth(rows: Rows, parts: Sequence[Sequence[Part]]) -> Smooth:
    """Newton's method, with MacKay's update of the variances after each of the first steps."""
    shapes, every = _Shapes(rows, parts), [part for own in parts for part in own]
    part_of = np.repeat(np.arange(len(every)), [part.shapes.shape[1] for part in every])
    usual = variances = np.array([part.usual for part in every])
    sizes = np.zeros(1 + len(part_of))
    sizes[0] = logit(np.average(rows.y, weights=rows.weights))
    log_odds = crossed_at = np.full(len(rows.y), sizes[0])
    curvature = pairs = rows.crossed(rows.curvature(expit(log_odds)))
    information = shapes.information(curvature)
    for number in range(_MOST_ROUNDS):
        risk, precision = expit(log_odds), np.append(0, 1 / variances[part_of])
        if np.mean((log_odds - crossed_at) ** 2) > _MOVED**2:
            curvature, crossed_at = rows.crossed(rows.curvature(risk)), log_odds
            information = shapes.information(curvature)
        root = root_of(information, precision)
        gradient = shapes.gathered(rows.totals(rows.weights * (rows.y - risk))) - precision * sizes
        step = lapack.dpotrs(root, gradient, lower=1)[0]
        learning = number < _LEARNING_ROUNDS
        if not learning and gradient @ step < _SETTLED:
            break
        move = rows.spread(shapes.effects(step))
        share = rows.step_length(
            rows.y, log_odds, move, precision @ (sizes * step), precision @ step**2
        )
        sizes, log_odds = sizes + share * step, log_odds + share * move
        if learning:
            inverse = lapack.dtrtri(root, lower=1, overwrite_c=1)[0]
            posterior = np.einsum("ij,ij->j", inverse, inverse)
            learnt = np.bincount(part_of, (1 - precision * posterior)[1:])
            # The usual variance counts as one more shape seen, which steadies a small sample.
            squares = np.bincount(part_of, sizes[1:] ** 2) + usual
            variances = np.minimum(squares / (learnt + 1), _MOST_VARIANCE)
    return Smooth(shapes.effects(sizes), expit(log_odds), variances, curvature, pairs)
