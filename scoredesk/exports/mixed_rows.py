"""Made-up rows that mix every variable's bins, for the results that are no plain sum."""

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.cutoff import approved
from scoredesk.exports.checks import Cells, Trial
from scoredesk.exports.outputs import CardOutputs, Outputs

_MIXED = 400
_SEARCHED = 40_000
_BESIDE_AN_EDGE = 2


def mixed_trial(trial: Trial, outputs: Outputs) -> Trial:
    """From the cells of a trial: at random, and as near as was found to each side of an edge."""
    random = np.random.default_rng(0)
    places = [random.integers(len(cells), size=_MIXED) for cells in trial]
    if isinstance(outputs, CardOutputs) and outputs.ladders:
        near = _near_the_edges(trial, outputs, random)
        places = [np.append(some, more) for some, more in zip(places, near, strict=True)]
    return [cells.take(some) for cells, some in zip(trial, places, strict=True)]


def _near_the_edges(trial: Trial, outputs: CardOutputs, random: np.random.Generator) -> list[Ints]:
    card = outputs.card
    by_name = {one.name: np.array(one.points) for one in card.characteristics}

    def earned(cells: Cells) -> Floats:
        parts = [by_name[name].take(bins) for name, bins in cells.bins.items()]
        return np.asarray(np.sum(parts, axis=0))

    # Each row leans to high or low points in every variable, or none would reach the outer grades.
    lean, total = np.exp(random.uniform(-3, 3, _SEARCHED)), np.full(_SEARCHED, card.base_points)
    places = []
    for points in map(earned, trial):
        ranks = (random.random(_SEARCHED) ** lean * (len(points) - 1)).round().astype(np.int64)
        places.append(points.argsort(kind="stable")[ranks])
        total += points[places[-1]]
    total = total.round(card.scaling.decimals)
    chosen = []
    for edge in (edge for ladder in outputs.ladders.values() for edge in ladder.edges):
        passed = approved(total, edge, card.scaling)
        for side in (np.flatnonzero(passed), np.flatnonzero(~passed)):
            chosen.append(side[np.abs(total[side] - edge).argsort()[:_BESIDE_AN_EDGE]])
    return [some[np.concatenate(chosen)] for some in places]
