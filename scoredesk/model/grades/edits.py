"""Editing a master scale by hand. Each edit returns a new scale, or says why it cannot."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from scoredesk.core.cutoff import threshold_of
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.master_scale import Edges, MasterScale, numbered
from scoredesk.core.model_settings import Scaling
from scoredesk.model.grades.scored import Scored


def renamed(scale: MasterScale, at: int, name: str) -> MasterScale:
    return replace(scale, names=(*scale.names[:at], " ".join(name.split()), *scale.names[at + 1 :]))


def with_edge(scale: MasterScale, at: int, edge: float, scaling: Scaling) -> MasterScale:
    """The edge between the grade `at` and the next, which must stay between its neighbours."""
    riskier = 1 if scale.by is Edges.PD else -scaling.sign
    for other, side in ((at - 1, riskier), (at + 1, -riskier)):
        if 0 <= other < len(scale.edges) and side * edge <= side * scale.edges[other]:
            raise ScoreDeskError(
                f"The edge of grade {scale.names[at]!r} must be {'above' if side > 0 else 'below'} "
                f"{scale.by.write(scale.edges[other])}, that of grade {scale.names[other]!r}."
            )
    return replace(scale, edges=(*scale.edges[:at], edge, *scale.edges[at + 1 :]))


def moved_to(scale: MasterScale, at: int, score: float, scaling: Scaling) -> MasterScale:
    """With this score as a grade's riskiest, or the nearest that empties neither neighbour."""
    edges, sign, step = scale.score_edges(scaling), scaling.sign, 10.0**-scaling.decimals
    safest = sign * edges[at - 1] - step if at else np.inf
    riskiest = sign * edges[at + 1] + step if at + 1 < len(edges) else -np.inf
    score = round(sign * min(max(sign * score, riskiest), safest), scaling.decimals) + 0.0
    if riskiest > safest + step / 2 or score == edges[at]:
        return scale
    return with_edge(scale, at, _edge_at(scale, score, scaling), scaling)


def merged(scale: MasterScale, chosen: Sequence[int]) -> MasterScale:
    """From the first of these grades to the last as one; or a single grade with its neighbour."""
    first, last = min(chosen), max(chosen)
    if first == last:
        first = min(first, len(scale.edges) - 1)
        last = first + 1
    names = (*scale.names[: first + 1], *scale.names[last + 1 :])
    return _with(scale, names, (*scale.edges[:first], *scale.edges[last:]))


def split(scale: MasterScale, at: int, training: Scored) -> MasterScale:
    """A grade as two of about equal weight."""
    inside = np.flatnonzero(scale.assign(training.distinct, training.scaling) == at)
    if len(inside) < 2:
        raise ScoreDeskError(f"Grade {scale.names[at]!r} holds too few scores to be split.")
    running = training.each_score.weight[inside].cumsum()
    middle = int(inside[np.abs(running[:-1] - running[-1] / 2).argmin()])
    spare = (f"{scale.names[at][:36]}.{number}" for number in count(2))
    name = next(one for one in spare if one not in scale.names)
    edge = _edge_at(scale, training.edge_after(middle), training.scaling)
    names = (*scale.names[: at + 1], name, *scale.names[at + 1 :])
    return _with(scale, names, (*scale.edges[:at], edge, *scale.edges[at:]))


def _edge_at(scale: MasterScale, score: float, scaling: Scaling) -> float:
    return threshold_of(score, scaling) if scale.by is Edges.PD else score


def _with(scale: MasterScale, names: tuple[str, ...], edges: tuple[float, ...]) -> MasterScale:
    """Grades that are only numbered stay so."""
    plain = scale.names == numbered(len(scale.names))
    return replace(scale, names=numbered(len(names)) if plain else names, edges=edges)
