"""Spotting predictors that seem to be recorded after the outcome."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from textwrap import shorten

import numpy as np

from scoredesk.core.arrays import Bools
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.inferred import on_known_outcomes
from scoredesk.core.target import Kind
from scoredesk.runtime.parallel import Progress, no_progress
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
# One that explains a large share is plain if it is named for what follows a default.
_AFTER_THE_OUTCOME = re.compile(
    "recover|collection|(charged?|write|written).?off|settle|repossess|foreclos|workout|loss.?am",
    re.IGNORECASE,
)
# One that stands out is plain if it fixes an amount: a bin with a tenth of the rows hardly varies,
# beside the others and beside its own mean.
_LARGE_BIN, _LITTLE_VARIANCE, _LITTLE_SPREAD = 0.1, 0.2, 0.05
# Bins that are this sure of one class, and hold this share of it, may know the outcome. They
# plainly do if their odds are so many times those of the next surest bin: a strong predictor
# rises by degrees.
_SURE, _SHARE_OF_CLASS, _CLIFF = 0.98, 0.2, 100.0
_LEAST_ROWS = 20
# Sure bins that hold less of the class must be this much of the variable's IV: a score should not
# be lost for its code for the deceased.
_ALL_IT_SAYS = 0.8
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class Leak:
    """Why a predictor seems too good to be true. A `plain` leak stays out until it is forced in."""

    reason: str
    plain: bool


def likely_leaks(
    binned: Mapping[str, Binning], progress: Progress = no_progress
) -> dict[str, Leak]:
    """The suspects. Only the analyst knows when a value was recorded, so most are only flagged."""
    # Many small levels can be grouped into pure bins by luck alone.
    binned = {name: on_known_outcomes(one) for name, one in binned.items() if not one.lucky}
    shares: dict[str, float] = {}
    for name, binning in binned.items():
        progress(len(shares), len(binned))
        shares[name] = _explained(binning.tally)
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
    if share < _LARGE_SHARE / 2:
        return None
    alone = f"Alone it explains {Style.PERCENT.write(share)} of the target"
    if share >= _ABNORMAL_SHARE:
        return Leak(f"{alone}.", plain=True)
    if _AFTER_THE_OUTCOME.search(name):
        reason = f"{alone}, and its name suggests that it follows the outcome."
        return Leak(reason, plain=share >= _LARGE_SHARE)
    if share < _LARGE_SHARE:
        return None
    fixes = tally.kind is Kind.CONTINUOUS and _fixes_an_amount(tally)
    if ordinary is None or share < _GAP * ordinary:
        return Leak(f"{alone}, and in one bin the target hardly varies.", False) if fixes else None
    unrivalled = share >= max(_PLAIN_SHARE, _PLAIN_GAP * ordinary)
    reason = f"{alone}, over {_GAP:g} times as much as any ordinary predictor."
    return Leak(reason, fixes if tally.kind is Kind.CONTINUOUS else unrivalled)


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
    pairs = zip(tally.sums[0], tally.sums[1], strict=True)
    # This settles nearly every variable at once: bins with much of a class add at least so much.
    if tally.strength < 2 * _SHARE_OF_CLASS and all(bad <= _SURE * rows for rows, bad in pairs):
        return None
    return _sure_of(binning, events=True) or _sure_of(binning, events=False) or _jump(binning)


def _sure_of(binning: Binning, *, events: bool) -> Leak | None:
    tally, line = binning.tally, 1 if events else 2
    own, other = tally.matrix[[line, 3 - line]]
    sure = (own >= _SURE * tally.count) & (own / own.sum() > 50 * other / other.sum())
    if tally.row_counts[0, sure].sum() < _LEAST_ROWS:
        return None
    large = own[sure].sum() >= _SHARE_OF_CLASS * own.sum()
    cliff = _odds_over_next(tally, sure, line) >= _CLIFF
    # A strong predictor's safest bin may well have no event.
    if not (large or cliff) or not (events or (large and cliff)):
        return None
    if not cliff:
        return Leak(f"{_described(binning, sure, line)}.", plain=False)
    plain = large or tally.contribution[sure].sum() >= _ALL_IT_SAYS * tally.strength
    return Leak(f"{_described(binning, sure, line)}: a leak, or a knock-out rule.", bool(plain))


def _jump(binning: Binning) -> Leak | None:
    """A bin of mostly events, though not all, that is far riskier than the next."""
    tally = binning.tally
    large = (tally.matrix[1] >= _SHARE_OF_CLASS * tally.matrix[1].sum()) & (tally.mean > 0.5)
    riskiest = large & (tally.mean == tally.mean[large].max(initial=0))
    if not riskiest.any() or _odds_over_next(tally, riskiest, 1) < _CLIFF:
        return None
    reason = f"{_described(binning, riskiest, 1)}, at over {_CLIFF:g} times the odds of any other."
    return Leak(reason, plain=False)


def _odds_over_next(tally: BinStats, chosen: Bools, line: int) -> float:
    """Some bins' odds of one class, over those of the surest other bin that is not tiny."""
    rows, (own, other) = tally.row_counts, tally.matrix[[line, 3 - line]]
    # Half a row of the other class, so that a small bin of one class is not infinitely sure.
    half_row = 0.5 * other.sum() / rows[3 - line].sum()
    rest = ~chosen & (rows[0] >= min(_LEAST_ROWS, rows[0, ~chosen].max(initial=0)))
    next_odds = (own[rest] / (other[rest] + half_row)).max(initial=0)
    odds = own[chosen].sum() / (other[chosen].sum() + half_row)
    return float(odds / next_odds) if next_odds else math.inf


def _described(binning: Binning, chosen: Bools, line: int) -> str:
    tally = binning.tally
    own = tally.matrix[line]
    label = shorten(binning.bins.label(int(chosen.argmax())), _LONGEST_LABEL, placeholder=" …")
    subject = f"The bin {label} is" if chosen.sum() == 1 else f"{chosen.sum()} of its bins are"
    rate, held = (
        Style.PERCENT.write(own[chosen].sum() / of.sum()) for of in (tally.count[chosen], own)
    )
    return f"{subject} {rate} {'events' if line == 1 else 'non-events'}, with {held} of them all"
