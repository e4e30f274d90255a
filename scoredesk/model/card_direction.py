"""Holding the direction that an inherited card was taken to have against its rows."""

import numpy as np

from scoredesk.model.card import current_card
from scoredesk.project.freshness import current_model
from scoredesk.project.read_options import Misread
from scoredesk.project.state import Project


def check_direction(project: Project) -> None:
    """For a counted card that was taken as higher is safer. Bads must not score more than goods."""
    lead = 0.0
    terms, card = current_model(project).terms, current_card(project)
    for term, one in zip(terms, card.characteristics, strict=True):
        points = np.array(one.points)
        scored = ~np.isnan(points)
        bads, goods = term.tally.matrix[1:, scored]
        if bads.any() and goods.any():
            lead += np.average(points[scored], weights=bads)
            lead -= np.average(points[scored], weights=goods)
    if lead > 0:
        raise Misread(
            "The file does not say if a higher score is safer, and here the bads score higher than "
            "the goods. Say that higher is riskier, or check which outcome is the bad one.",
            "higher_is_riskier",
        )
