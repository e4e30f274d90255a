"""Fixing a bin's points by hand, and freeing them. The next fit works around them."""

import math
from collections.abc import Collection
from dataclasses import replace

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.fixed_points import FixedPoints
from scoredesk.core.overrides import SetTo
from scoredesk.model.card import current_card
from scoredesk.model.fixed_fit import with_fixed_points
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project

# Odds of 20,000 to one from a single bin are a slip of the finger, such as a score for points.
_LARGEST_LOG_ODDS = 10


def fix_points(project: Project, name: str, index: int, points: float, reason: str = "") -> Project:
    """The variable's bins then count as hand-set, so that no binner moves them."""
    card, variable = current_card(project), project.variable(name)
    if card.scaling.as_written:
        raise ScoreDeskError("An inherited card's points stay as written: refit it to change them.")
    if name not in card.names or variable.binning is None:
        raise ScoreDeskError(f"{name!r} is not on the card, so it has no points to fix.")
    if current_model(project).recalibrations:
        raise ScoreDeskError(
            "A fit around fixed points would undo this card's recalibration. Fix them on the "
            "original, and recalibrate that again."
        )
    one, scaling = card.characteristics[card.names.index(name)], card.scaling
    if not math.isfinite(points) or round(points, scaling.decimals) != points:
        kind = f"have {scaling.decimals} decimals" if scaling.decimals else "are whole numbers"
        raise ScoreDeskError(f"This card's points {kind}, unlike {points:g}.")
    effect = float(one.term.effects[0, index] - (points - one.points[index]) / scaling.factor)
    if abs(effect) > _LARGEST_LOG_ODDS:
        low, high = (card.write(end(one.points)) for end in (min, max))
        raise ScoreDeskError(
            f"{points:g} is too far from the points of {name!r}, which run from {low} to {high}."
        )
    # Any others keep the points that they now show, whatever scale they were typed on.
    fixed = {
        old.bin: replace(old, points=one.points[old.bin], scaling=scaling)
        for old in variable.binning.fixed
    }
    reason = " ".join(reason.split())
    fixed[index] = FixedPoints(index, SetTo.NUMBER, effect, 0, reason, float(points), scaling)
    changed = _with(project, name, tuple(fixed[at] for at in sorted(fixed)))
    with_fixed_points(changed, current_model(project))  # refuses what no fit could keep
    return changed


def free_points(project: Project, name: str, indices: Collection[int]) -> Project:
    binning = project.variable(name).binning
    fixed = binning.fixed if binning else ()
    kept = tuple(one for one in fixed if one.bin not in indices)
    return project if kept == fixed else _with(project, name, kept)


def _with(project: Project, name: str, fixed: tuple[FixedPoints, ...]) -> Project:
    variable = project.variables[name]
    assert variable.binning is not None
    binning = replace(variable.binning, fixed=fixed, lost=())
    return project.with_variables({name: replace(variable, binning=binning)})
