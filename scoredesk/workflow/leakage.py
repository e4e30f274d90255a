"""Spotting predictors that seem to be recorded after the outcome."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scoredesk.core.binning import Binning
from scoredesk.core.tally import Tally
from scoredesk.core.target import Kind
from scoredesk.sdk import Style

_ABNORMAL_KS = 0.75
_ABNORMAL_SHARE = 0.9
# A few variables that each explain this much, and several times more than any other, stand out.
_LARGE_SHARE, _GAP, _FEW = 0.2, 5.0, 3
_LEAST_ROWS = 30


@dataclass(frozen=True)
class Leak:
    """Why a predictor seems too good to be true. A `plain` leak stays out until it is forced in."""

    reason: str
    plain: bool


def likely_leaks(binned: Mapping[str, Binning]) -> dict[str, Leak]:
    """Why each suspect is too good to be true. Only the analyst can tell whether it leaks."""
    shares = {name: _explained(binning.tally) for name, binning in binned.items()}
    ranked = sorted(shares.values(), reverse=True)
    # Each is held against the next, as long as a few more follow to show what is ordinary.
    gaps = [
        share
        for share, below in pairwise(ranked[: 1 - _FEW][: _FEW + 1])
        if share >= max(_LARGE_SHARE, _GAP * below)
    ]
    found = {}
    for name, binning in binned.items():
        why = _too_sure(binning) if binning.tally.kind is Kind.BINARY else ""
        alone = f"Alone it explains {Style.PERCENT.write(shares[name])} of the target"
        if not why and shares[name] >= _ABNORMAL_SHARE:
            why = f"{alone}."
        elif not why and gaps and shares[name] >= gaps[-1]:
            why = f"{alone}, over {_GAP:g} times as much as any ordinary predictor."
        if why:
            found[name] = Leak(why, plain=False)
    return found


def _explained(tally: Tally) -> float:
    """The share of the target's variance, or of its entropy, that the bins explain."""
    if tally.kind is Kind.CONTINUOUS:
        return tally.strength
    shares = tally.matrix[1:].sum(axis=1) / tally.count.sum()
    information = Tally(Kind.MULTICLASS, tally.sums).strength
    return information / float(-shares @ np.log(np.where(shares > 0, shares, 1)))


def _too_sure(binning: Binning) -> str:
    tally = binning.tally
    events, non_events = tally.matrix[1:] / tally.matrix[1:].sum(axis=1, keepdims=True)
    ks = np.abs(events - non_events).sum() / 2
    if ks > _ABNORMAL_KS:
        return f"Alone it has a KS of {Style.POINTS.write(ks)}; over 75 is abnormal."
    certain = (tally.mean >= 0.98) & (events >= 0.2) & (events > 50 * non_events)
    for index in np.flatnonzero(certain & (tally.row_counts[0] >= _LEAST_ROWS)):
        rate, share = map(Style.PERCENT.write, (tally.mean[index], events[index]))
        label = binning.bins.label(int(index))
        return f"The bin {label} is {rate} events, and holds {share} of them all."
    return ""
