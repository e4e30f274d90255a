"""The base points and PDO at which a card's scores span a stated range, such as 300 to 850."""

import math
from dataclasses import replace

import numpy as np

from scoredesk.core.master_scale import Edges
from scoredesk.core.model_settings import Scaling
from scoredesk.core.target import Kind
from scoredesk.model.card import make_scorecard, moved_cutoff
from scoredesk.project.fitted_model import Model
from scoredesk.project.state import Project

# Rounding moves the width by a few last places, so widths on either side are tried in turn:
# by quarters of a place and, should those step over the one that fits, by finer steps.
_NUDGES = [side * at * step for step in (0.25, 0.04) for at in range(60) for side in (1, -1)]


def keep_in_range(project: Project) -> Project:
    """The project on the scale that its present model needs, with the cut-off moved to match."""
    model, old = project.model, project.scaling
    return on_scale(project, old if model is None else scaled_to_range(model, old))


def on_scale(project: Project, new: Scaling) -> Project:
    """On another scale, where the cut-off and the grades' score edges keep their applicants."""
    old, policy, grades = project.scaling, project.policy, project.grades
    if new == old:
        return project

    def moved(score: float) -> float:
        return moved_cutoff(score, old, new, project.model)

    if policy.cutoff is not None:
        policy = replace(policy, cutoff=moved(policy.cutoff))
    if grades is not None and grades.by is Edges.SCORE:
        # An inherited card's scores stay, even where their direction is said to be the other.
        edges = sorted(map(moved, grades.edges), reverse=not new.higher_is_riskier)
        grades = replace(grades, edges=tuple(edges))
    return replace(project, scaling=new, policy=policy, grades=grades)


def scaled_to_range(model: Model, scaling: Scaling) -> Scaling:
    """The rounded points reach both ends exactly if they can, and never pass one."""
    reach = sum(float(np.ptp(term.effects)) for term in model.terms)
    reach *= math.prod(one.slope for one in model.recalibrations)
    if scaling.score_range is None or model.kind is not Kind.BINARY or not reach:
        return scaling
    place, tried = 10.0**-scaling.decimals, {}
    first, last = (round(end / place, 6) for end in scaling.score_range)
    low, high = math.ceil(first) * place, math.floor(last) * place
    for nudge in _NUDGES:
        width = high - low + place * nudge
        pdo = round(max(width / reach * math.log(2), 1e-3), scaling.decimals + 3)
        trial = replace(scaling, base_points=0.0, pdo=pdo)
        lowest, highest = make_scorecard(model, trial).range
        spare = round((high - low - (highest - lowest)) / place, 6)
        base = round(low - lowest + place * (spare // 2), scaling.decimals)
        tried[(spare < 0, abs(spare))] = replace(trial, base_points=base)
        if not spare:
            break
    return tried[min(tried)]
