"""Drawing samples by lot.

The lowest lots of each stratum are held out. That is settled once, so that the shares are exact,
and kept as quotas: no row's sample depends on its outcome, or on which other rows are there.
"""

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.lots import Keys, lots_of, tenths
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Quota, Quotas, Sample, Split, SplitBy
from scoredesk.core.target import MOST_CLASSES, Kind
from scoredesk.core.values import Values

_MOST_ATTEMPTS = 100
# Larger tables get fewer attempts, since chance alone balances them.
_ROWS_IN_ALL_ATTEMPTS = 2_000_000


def strata_of(target: Values) -> Ints:
    """The target's own values or its tenths, with blanks last, whichever is the event."""
    if target.levels is None:
        edges = tenths(target.numbers)
        ranges = np.searchsorted(edges, target.numbers, side="right")
        return np.where(np.isnan(target.numbers) & bool(len(edges)), len(edges) + 1, ranges)
    if len(target.levels) > MOST_CLASSES:
        return np.zeros(len(target.numbers), np.int64)
    return target.per_row(range(len(target.levels)), blank=len(target.levels))


def raised(quota: Quota, share: float, lots: Floats, strata: Ints) -> Quota:
    """The quota that takes the same rows, and a further share of each stratum."""
    if not share or not len(lots):
        return quota
    before = quota.takes(lots)
    taken = before | _lowest(np.where(before, np.inf, lots), share, strata)
    count = int(taken.sum())
    ordered = np.partition(lots, min(count, len(lots) - 1))
    least = np.nextafter(ordered[:count].max(initial=0.0), 1)
    # Of the limits that take so many rows, the one that is fairest to rows yet to be added.
    limit = float(np.clip(quota.limit + share, least, ordered[count:].min(initial=1.0)))
    return Quota(limit, tuple(np.unique(lots[taken != (lots < limit)]).tolist()))


def samples_by_lot(quotas: Quotas, lots: Floats) -> Ints:
    test = quotas.test.takes(lots)
    return np.add(test | quotas.held_out.takes(lots), test, dtype=np.int64)


def _lowest(lots: Floats, share: float, strata: Ints) -> Bools:
    """A share of each stratum, but never its last finite lot, which is left to train on."""
    limits, seen = np.zeros(strata.max() + 1), 0
    for stratum in range(len(limits)):
        own = lots[strata == stratum]
        # Rounded as a running total, so that many small strata still add up to the share.
        wanted = round((seen + len(own)) * share) - round(seen * share)
        seen += len(own)
        first_left = min(wanted, int(np.isfinite(own).sum()) - 1)
        if first_left > 0:
            limits[stratum] = np.partition(own, first_left)[first_left]
    # The rows of a group share a lot, and so are taken or left together.
    return lots < limits[strata]


def best_attempt(keys: Keys, strata: Ints, split: Split) -> int:
    """Of several draws of whole groups, the one whose test sample is most like all the rows.

    A group has no stratum of its own, since its rows may have different outcomes.
    """
    validation, test = split.by_lot
    share, sizes = test or validation, np.bincount(strata)
    present = sizes > 0

    def imbalance(attempt: int) -> tuple[int, float]:
        taken = _lowest(lots_of(keys, split.seed, attempt), share, np.zeros_like(strata))
        held = np.bincount(strata[taken], minlength=len(sizes))[present]
        untrained = int((held == sizes[present]).sum())
        return untrained, float(((held - share * sizes[present]) ** 2 / sizes[present]).sum())

    attempts = int(np.clip(_ROWS_IN_ALL_ATTEMPTS // len(keys), 1, _MOST_ATTEMPTS))
    return min(range(attempts), key=imbalance)


def samples_by_row_number(split: Split, outcome: Outcome) -> Ints:
    """The samples of a project of format version 1, which shuffled the rows' numbers."""
    order = np.argsort(np.random.PCG64(split.seed).random_raw(len(outcome.y)))
    order = order[outcome.usable[order]]
    y = outcome.y[order]
    if split.by is SplitBy.RANDOM or not len(order):
        strata = [order]
    elif outcome.kind is Kind.CONTINUOUS:
        parts = np.array_split(np.argsort(y, kind="stable"), min(10, len(y) // 10 or 1))
        strata = [order[np.sort(part)] for part in parts]
    else:
        strata = [order[y == value] for value in np.unique(y)]
    samples = np.full(len(outcome.y), Sample.TRAINING)
    for rows in strata:
        most = max(len(rows) - 1, 0)
        test = min(round(len(rows) * split.test), most)
        held = min(round(len(rows) * (split.test + split.validation)), most)
        samples[rows[:test]] = Sample.TEST
        samples[rows[test:held]] = Sample.VALIDATION
    return samples
