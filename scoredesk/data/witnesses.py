"""Looking in other data for rows that a project has learnt from, though it holds no rows.

It keeps digests of a few hundred of them, picked by chance, which stand for the rest.
"""

import base64
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools
from scoredesk.core.lots import Keys, scrambled
from scoredesk.core.samples import Sample
from scoredesk.data.sample_assignment import Divider

_WITNESSES = 256


@dataclass(frozen=True)
class Sightings:
    """The rows that are one of the witnesses `sought`, seem one after an edit, or repeat one.

    A new row can look like a deleted one edited; `by_chance` is how many would be expected to.
    """

    sought: int
    same: Bools
    edited: Bools
    repeats: Bools
    by_chance: float


def choose_witnesses(divider: Divider) -> str:
    learnt = np.flatnonzero(divider.samples <= Sample.VALIDATION)
    chance = scrambled(divider.identities[learnt])
    last = min(_WITNESSES, len(learnt)) - 1
    first = np.argpartition(chance, last)[: last + 1]
    rows = learnt[first[np.argsort(chance[first])]]
    digests = [divider.identities[rows]]
    for half in divider.keys.halves:
        # A half that other rows share would not show which of them was edited.
        found, times = np.unique(half[_among(half, half[rows])], return_counts=True)
        digests.append(np.where(np.isin(half[rows], found[times == 1]), half[rows], 0))
    return base64.b64encode(np.array(digests, "<u8").tobytes()).decode()


def look_for(witnesses: str, divider: Divider) -> Sightings:
    """The divider must make its keys from the same columns as the witnesses' were."""
    identities, *halves = np.frombuffer(base64.b64decode(witnesses), "<u8").reshape(3, -1)
    same = _among(divider.identities, identities)
    gone = ~_among(identities, divider.identities[same])
    edited, lookalikes = np.zeros_like(same), np.zeros_like(same)
    for theirs, ours in zip(halves, divider.keys.halves, strict=True):
        edited |= _among(ours, theirs[gone & (theirs != 0)])
        lookalikes |= _among(ours, theirs[~gone & (theirs != 0)]) & ~same
    by_chance = float(lookalikes.sum() * gone.sum() / max(same.sum(), 1))
    were_unique = identities[np.any(halves, axis=0)]
    repeats = _among(divider.keys.whole, were_unique) & ~same
    return Sightings(len(identities), same, edited, repeats, by_chance)


def _among(keys: Keys, wanted: Keys) -> Bools:
    # By a hash table, where NumPy would sort every row.
    return pd.Index(keys, copy=False).isin(wanted)
