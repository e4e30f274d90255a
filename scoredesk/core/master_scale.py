"""A master scale: rating grades, with edges that are scores or probabilities of default."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cutoff import cutoff_of, last_approved, threshold_of
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.model_settings import Scaling
from scoredesk.core.named import Named

MOST_GRADES = 50
_LONGEST_NAME = 40


class Edges(Named, noun="kind of edges"):
    """Score edges keep their applicants through a recalibration, while PD edges stay put."""

    SCORE = "score"
    PD = "pd"

    @property
    def in_words(self) -> str:
        return "PD" if self is Edges.PD else "score"

    def write(self, edge: float) -> str:
        return write_pd(edge) if self is Edges.PD else f"{edge:z.15g}"


@dataclass(frozen=True)
class MasterScale:
    """The grades, safest first. Each but the last has an edge.

    A score edge is the riskiest score in its grade, as a cut-off is. A PD edge is the lowest PD
    of the next grade. Where a change of scale has made two edges meet, a grade is empty.
    """

    names: tuple[str, ...]
    edges: tuple[float, ...]
    by: Edges = Edges.SCORE

    def __post_init__(self) -> None:
        _check_names(self.names)
        if len(self.edges) != len(self.names) - 1:
            raise ScoreDeskError(
                f"{len(self.names)} grades need {len(self.names) - 1} edges between them, "
                f"not {len(self.edges)}."
            )
        for edge in self.edges:
            check_edge(edge, self.by)
        steps = np.diff(self.edges)
        if (steps < 0).any() and (self.by is Edges.PD or (steps > 0).any()):
            raise ScoreDeskError("The edges must run in order, from the safest grade.")

    def score_edges(self, scaling: Scaling) -> tuple[float, ...]:
        """The riskiest score of each grade but the last.

        A row's grade is the first whose edge, taken as a cut-off, would approve it.
        """
        if self.by is Edges.SCORE:
            return tuple(last_approved(edge, scaling) for edge in self.edges)
        _need_odds(scaling)
        scores = (cutoff_of(edge, scaling) for edge in self.edges)
        return tuple(score for score in scores if score is not None)

    def pd_edges(self, scaling: Scaling) -> tuple[float, ...]:
        """The PD below which each grade but the last lies."""
        if self.by is Edges.PD:
            return self.edges
        _need_odds(scaling)
        return tuple(threshold_of(edge, scaling) for edge in self.edges)

    def assign(self, scores: Floats, scaling: Scaling) -> Ints:
        """Each score's grade, as a position in `names`."""
        return grade_of(scores, self.score_edges(scaling), scaling)

    def with_edges(self, by: Edges, scaling: Scaling) -> "MasterScale":
        """The same grades for every score, stated by the other kind of edge."""
        edges = self.pd_edges(scaling) if by is Edges.PD else self.score_edges(scaling)
        return replace(self, edges=edges, by=by)

    @property
    def in_words(self) -> list[str]:
        """Each grade with its edge."""
        pairs = zip(self.names, self.edges, strict=False)
        edged = (f"{name} to {self.by.write(edge)}" for name, edge in pairs)
        return [*edged, f"then {self.names[-1]}"]


def grade_of(scores: Floats, edges: Sequence[float], scaling: Scaling) -> Ints:
    """The first of some score edges that approves each score, or one past the last."""
    risk = -scaling.sign * np.array(edges)
    return np.asarray(risk.searchsorted(-scaling.sign * scores), np.int64)


def numbered(grades: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, grades + 1))


def write_pd(pd: float) -> str:
    return f"{np.format_float_positional(100 * pd, 14, fractional=False, trim='-')}%"


def check_edge(edge: float, by: Edges) -> None:
    if not (math.isfinite(edge) and abs(edge) < 1e12):
        raise ScoreDeskError(f"An edge must be a score or a PD, not {edge!r}.")
    if by is Edges.PD and not 0 < edge < 1:
        raise ScoreDeskError(f"A PD edge lies between 0% and 100%, unlike {write_pd(edge)}.")


def check_order(names: Sequence[str], edges: Sequence[float], by: Edges, scaling: Scaling) -> None:
    """Refuse typed edges under which a grade would not be riskier than the one before it."""
    riskier = 1 if by is Edges.PD else -scaling.sign
    for name, (safer, edge) in zip(names[1:], pairwise(edges), strict=False):
        if riskier * edge <= riskier * safer:
            raise ScoreDeskError(
                f"The edge of grade {name!r} must be {'above' if riskier > 0 else 'below'} "
                f"{by.write(safer)}, since the grades run from the safest."
            )


def _need_odds(scaling: Scaling) -> None:
    if not scaling.gives_odds:
        raise ScoreDeskError("PD edges need a card with probabilities: recalibrate this one first.")


def _check_names(names: Sequence[str]) -> None:
    if not 2 <= len(names) <= MOST_GRADES:
        raise ScoreDeskError(f"A scale has from 2 to {MOST_GRADES} grades, not {len(names):,}.")
    for name in names:
        if not (name.strip() and len(name) <= _LONGEST_NAME and name.isprintable()):
            raise ScoreDeskError(
                f"A grade's name is from 1 to {_LONGEST_NAME} printable characters, "
                f"unlike {name[:60]!r}."
            )
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise ScoreDeskError(f"More than one grade is named {listed(repeated)}.")
