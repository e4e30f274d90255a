"""Finding a master scale: binning the score, with a rising bad rate and no grade too large."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cumulative_counts import count_values
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Limits, Trend, default_min_share
from scoredesk.core.master_scale import MOST_GRADES, Edges, MasterScale, numbered
from scoredesk.core.values import Values
from scoredesk.model.grades.scored import Scored
from scoredesk.sdk import Problem, Style, best_among, most_positions

DEFAULT_GRADES = 10
# Validators commonly question a grade that holds more.
_USUAL_MOST_SHARE = 0.25
_RELAXING = 1.2


@dataclass(frozen=True)
class GradeLimits:
    """A share is of the training sample, and None leaves it to its default.

    With `max_p_value`, each grade's bad rate must differ significantly from its neighbours'.
    """

    max_grades: int = DEFAULT_GRADES
    max_share: float | None = None
    min_share: float | None = None
    max_p_value: float | None = None

    def __post_init__(self) -> None:
        most, largest, least = self.max_grades, self.max_share, self.min_share
        if not (isinstance(most, Integral) and 2 <= most <= MOST_GRADES):
            raise ScoreDeskError(f"A scale has from 2 to {MOST_GRADES} grades, not {most!r}.")
        for share in (largest, least):
            if share is not None and not (isinstance(share, Real) and 0 <= share <= 1):
                raise ScoreDeskError(f"A share is from 0 to 1 (0.25 for 25%), not {share!r}.")
        Limits(max_p_value=self.max_p_value)
        if largest is not None and largest * most < 1 - 1e-9:
            raise ScoreDeskError(
                f"{most} grades of at most {Style.PERCENT.write(largest)} cannot hold every row."
            )


def best_grades(training: Scored, limits: GradeLimits, by: Edges = Edges.SCORE) -> MasterScale:
    """The grades with the highest IV. Each holds a bad and a good, and is riskier than the last.

    The IV is that of the bads which the card expects. Edges that sought out the bads themselves
    would follow their luck, and then fail the calibration tests on these same rows.
    The default limit on a grade's share gives way where no scale could keep it.
    """
    problem = _problem(training, limits)
    if problem.size < 2:
        raise ScoreDeskError("Every training row has the same score, so there are no grades.")
    risk = -training.scaling.sign * training.distinct
    starts = risk.searchsorted(problem.values)
    worth, shares = _each_grade(problem, training, starts)

    def best_under(largest: float) -> Ints | None:
        allowed = np.where(shares <= largest * (1 + 1e-10), worth, -np.inf)
        return best_among(problem, np.arange(1, problem.size), allowed)

    largest = limits.max_share
    if largest is None:
        largest = max(_USUAL_MOST_SHARE, 1.5 / limits.max_grades)
    positions = best_under(largest)
    while positions is None and limits.max_share is None and largest < 1:
        largest *= _RELAXING
        positions = best_under(largest)
    if positions is None or not len(positions):
        raise ScoreDeskError(_why_none(training, largest))
    edges = tuple(training.edge_after(start - 1) for start in starts[positions].tolist())
    scale = MasterScale(numbered(len(edges) + 1), edges)
    return scale.with_edges(by, training.scaling)


def _problem(training: Scored, limits: GradeLimits) -> Problem:
    totals = count_values(Values(-training.scaling.sign * training.scores), training.outcome)
    least = limits.min_share
    if least is None:
        rarer = min(totals.evidence_rows or totals.rows[1:, -1].tolist())
        least = min(default_min_share(rarer), 0.5 / limits.max_grades)
    problem = Problem(
        totals.kind,
        totals.values,
        totals.sums,
        totals.rows,
        int(limits.max_grades),
        least,
        1,
        Trend.ASCENDING,
        max_p_value=limits.max_p_value or 1.0,
        effective=totals.evidence_rows,
    )
    most = most_positions(problem)
    return problem.on_grid(problem.quantiles(most)) if problem.size > most else problem


def _each_grade(problem: Problem, training: Scored, starts: Ints) -> tuple[Floats, Floats]:
    """The part of the IV and the share of every possible grade, by its start and its end."""
    each = training.each_score
    bads = each.expected if training.scaling.gives_odds else each.events
    lines = np.pad(np.cumsum([each.weight, bads, each.weight - bads], axis=1), ((0, 0), (1, 0)))
    running = lines[:, [*starts, -1]] / lines[:, -1:]
    shares, of_bads, of_goods = running[:, np.newaxis] - running[:, :, np.newaxis]
    mixed = (of_bads > 0) & (of_goods > 0)
    worth = np.full(shares.shape, -np.inf)
    worth[mixed] = (of_goods - of_bads)[mixed] * np.log(of_goods[mixed] / of_bads[mixed])
    return worth, shares


def _why_none(training: Scored, largest: float) -> str:
    shares, write = training.each_score.share, Style.PERCENT.write
    if shares.max() > largest:
        return (
            f"The score {training.distinct[shares.argmax()]:.12g} alone holds "
            f"{write(shares.max())} of the rows, so no scale keeps each grade to {write(largest)}."
        )
    return (
        "No scale with a rising bad rate keeps these limits. Allow more grades, a larger or a "
        "smaller share in one, or neighbours that differ less."
    )
