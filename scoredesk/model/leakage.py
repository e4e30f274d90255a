"""Spotting predictors that seem to be recorded after the outcome."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.target import Kind
from scoredesk.sdk import Style

_ABNORMAL_KS = 0.75
_ABNORMAL_SHARE = 0.9
# On fewer rows the bins of an honest predictor can fit the target exactly, so no leak is plain.
_MANY_ROWS = 250
# A few variables that each explain this much, and so many times more than any other, stand out.
_LARGE_SHARE, _GAP, _FEW = 0.2, 5.0, 3
# Plainly so at these. A share of 0.6 of two classes' entropy is a Gini of over 0.9, which no
# bureau score reaches. An honest predictor can explain any share of an amount.
_PLAIN_SHARE, _PLAIN_GAP = 0.6, 10.0
# Or if it is named for something that only happens to a loan that has gone bad.
_AFTER_THE_OUTCOME = re.compile(
    "recover|collection|(charged?|write|written).?off|settle|repossess|foreclos|workout", re.I
)
# Or if it fixes an amount: a bin with a tenth of the rows hardly varies, beside the others and
# beside its own mean.
_LARGE_BIN, _LITTLE_VARIANCE, _LITTLE_SPREAD = 0.1, 0.2, 0.05
# Bins that are this sure of one class, and hold this share of it, may know the outcome. They
# plainly do if their odds are so many times those of the next surest bin: a strong predictor
# rises by degrees.
_SURE, _SHARE_OF_CLASS, _CLIFF = 0.98, 0.2, 100.0
_LEAST_ROWS = 30


@dataclass(frozen=True)
class Leak:
    """Why a predictor seems too good to be true. A `plain` leak stays out until it is forced in."""

    reason: str
    plain: bool


def likely_leaks(binned: Mapping[str, Binning]) -> dict[str, Leak]:
    """The suspects. Only the analyst knows when a value was recorded, so most are only flagged."""
    shares = {name: _explained(binning.tally) for name, binning in binned.items()}
    ranked = sorted(shares.values(), reverse=True)
    # Each is held against the next, as long as a few more follow to show what is ordinary.
    pairs = pairwise(ranked[: 1 - _FEW][: _FEW + 1])
    ordinary = min((b for a, b in pairs if a >= max(_LARGE_SHARE, _GAP * b)), default=None)
    found = {}
    for name, binning in binned.items():
        signs = [_explains_too_much(name, binning.tally, shares[name], ordinary)]
        if binning.tally.kind is Kind.BINARY:
            signs = [_too_sure(binning), _abnormal_ks(binning.tally), *signs]
        if leak := max(filter(None, signs), key=lambda sign: sign.plain, default=None):
            enough = binning.tally.row_counts[0].sum() >= _MANY_ROWS
            found[name] = leak if enough else replace(leak, plain=False)
    return found


def _explained(tally: BinStats) -> float:
    """The share of the target's variance, or of its entropy, that the bins explain."""
    if tally.kind is Kind.CONTINUOUS:
        return tally.strength
    shares = tally.matrix[1:].sum(axis=1) / tally.count.sum()
    information = BinStats(Kind.MULTICLASS, tally.sums).strength
    return information / float(-shares @ np.log(np.where(shares > 0, shares, 1)))


def _explains_too_much(
    name: str, tally: BinStats, share: float, ordinary: float | None
) -> Leak | None:
    if share < _LARGE_SHARE:
        return None
    alone = f"Alone it explains {Style.PERCENT.write(share)} of the target"
    if share >= _ABNORMAL_SHARE:
        return Leak(f"{alone}.", plain=True)
    if ordinary is None or share < _GAP * ordinary:
        return None
    if tally.kind is Kind.CONTINUOUS:
        plain = _fixes_an_amount(tally)
    else:
        plain = share >= max(_PLAIN_SHARE, _PLAIN_GAP * ordinary)
    reason = f"{alone}, over {_GAP:g} times as much as any ordinary predictor."
    return Leak(reason, plain or bool(_AFTER_THE_OUTCOME.search(name)))


def _fixes_an_amount(tally: BinStats) -> bool:
    large = tally.share >= _LARGE_BIN
    weight, total, squares = tally.matrix[:, large]
    variance = np.maximum(squares / weight - (total / weight) ** 2, 0)
    usual = (1 - tally.strength) * tally.matrix[2].sum() / tally.count.sum()
    steady = variance <= np.maximum((_LITTLE_SPREAD * tally.mean[large]) ** 2, 1e-9 * usual)
    return bool((steady & (variance <= _LITTLE_VARIANCE * usual)).any())


def _abnormal_ks(tally: BinStats) -> Leak | None:
    events, non_events = tally.matrix[1:] / tally.matrix[1:].sum(axis=1, keepdims=True)
    ks = np.abs(events - non_events).sum() / 2
    if ks <= _ABNORMAL_KS:
        return None
    return Leak(f"Alone it has a KS of {Style.POINTS.write(ks)}; over 75 is abnormal.", False)


def _too_sure(binning: Binning) -> Leak | None:
    tally = binning.tally
    # No such bins can add less than this, which settles nearly every variable at once.
    if tally.strength < 2 * _SHARE_OF_CLASS:
        return None
    rows, weights = tally.row_counts, tally.matrix
    shares = weights[1:] / weights[1:].sum(axis=1, keepdims=True)
    found = None
    for own, other, what in ((0, 1, "events"), (1, 0, "non-events")):
        sure = (weights[1 + own] >= _SURE * weights[0]) & (shares[own] > 50 * shares[other])
        held = shares[own, sure].sum()
        if held < _SHARE_OF_CLASS or rows[0, sure].sum() < _LEAST_ROWS:
            continue
        # Half a row of the other class, so that a small bin of one class is not infinitely sure.
        half_row = 0.5 / rows[1 + other].sum()
        odds = held / (shares[other, sure].sum() + half_row)
        rest = ~sure & (rows[0] >= min(_LEAST_ROWS, rows[0, ~sure].max(initial=0)))
        next_odds = (shares[own, rest] / (shares[other, rest] + half_row)).max(initial=0)
        cliff = bool(odds >= _CLIFF * next_odds)
        if not cliff and own:  # a strong predictor's safest bin may well have no event
            continue
        label = binning.bins.label(int(np.where(sure, shares[own], 0).argmax()))
        subject = f"The bin {label} is" if sure.sum() == 1 else f"{sure.sum()} of its bins are"
        rate = Style.PERCENT.write(weights[1 + own, sure].sum() / weights[0, sure].sum())
        reason = f"{subject} {rate} {what}, with {Style.PERCENT.write(held)} of them all"
        if cliff:
            return Leak(f"{reason}: a leak, or a knock-out rule.", plain=True)
        found = Leak(f"{reason}.", plain=False)
    return found
