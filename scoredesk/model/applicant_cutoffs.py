"""What each cut-off brings among everyone who applied, once rejects have inferred outcomes."""

import numpy as np

from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.model.bands import Cutoffs, count_cutoffs
from scoredesk.model.card import Scores, current_card
from scoredesk.project.state import Project


def reject_cutoffs(project: Project, dataset: Dataset, sample: Sample) -> Cutoffs | None:
    """A sample's rejects on the present card, scored as they applied: no blank is filled in."""
    inferred = dataset.inferred(project)
    if inferred is None:
        return None
    card, rows = current_card(project), inferred.rejects.of(sample)
    bins = [
        one.bins.assign(
            inferred.rejects.values(project, one.name, numeric=one.bins.numeric).take(rows)
        )
        for one in card.characteristics
    ]
    scores = Scores(card, bins).total if len(rows) else np.empty(0)
    return count_cutoffs(scores, inferred.bad[rows], inferred.weights[rows], project.scaling.sign)
