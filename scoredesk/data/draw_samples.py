"""Drawing samples by lot.

A row is held out if its lot is under its stratum's quota. The quotas are set once, so that the
shares are exact, and then kept: no row's sample depends on which other rows are there.
"""

from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.lots import Keys, lots_of, tenths
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Quotas, Sample, Split, SplitBy
from scoredesk.core.target import MOST_CLASSES, Kind
from scoredesk.core.values import Values

_MOST_ATTEMPTS = 100
# Larger tables get fewer attempts, since chance alone balances them.
_ROWS_IN_ALL_ATTEMPTS = 2_000_000


def stratified_by(name: str, column: Values) -> Quotas:
    """Strata that hold nothing out yet.

    They are the target's own values, not its events, so that another event moves no row.
    """
    if column.levels is None:
        edges = tuple(tenths(column.numbers).tolist())
        none = (0.0,) * (len(edges) + 2 if edges else 1)
        return Quotas(none, none, name, edges=edges)
    levels = column.levels if len(column.levels) <= MOST_CLASSES else ()
    none = (0.0,) * (len(levels) + 1)
    return Quotas(none, none, name, levels)


def strata_of(column: Values, quotas: Quotas) -> Ints:
    others = len(quotas.test) - 1
    if column.levels is None:
        ranges = np.searchsorted(quotas.edges, column.numbers, side="right")
        return np.where(np.isnan(column.numbers), others, ranges)
    place = {level: at for at, level in enumerate(quotas.levels)}
    return column.per_row([place.get(level, others) for level in column.levels], blank=others)


def with_test(quotas: Quotas, share: float, lots: Floats, strata: Ints) -> Quotas:
    test = _raised((0.0,) * len(quotas.test), share, lots, strata)
    return replace(quotas, test=test, held_out=test)


def with_validation(quotas: Quotas, share: float, lots: Floats, strata: Ints) -> Quotas:
    """Validation takes the lots after the test sample's, so adding it unseals no row."""
    return replace(quotas, held_out=_raised(quotas.test, share, lots, strata))


def samples_by_lot(quotas: Quotas, lots: Floats, strata: Ints) -> Ints:
    held_out, test = (lots < np.array(each)[strata] for each in (quotas.held_out, quotas.test))
    return np.add(held_out, test, dtype=np.int64)


def _raised(
    quotas: tuple[float, ...], share: float, lots: Floats, strata: Ints
) -> tuple[float, ...]:
    """The quotas that take a further share of each stratum, but leave it something to train on."""
    if not share:
        return quotas
    raised, seen = [], 0
    for stratum, quota in enumerate(quotas):
        own = np.sort(lots[strata == stratum])
        # Rounded as a running total, so that many small strata still add up to the share.
        more = round((seen + len(own)) * share) - round(seen * share)
        seen += len(own)
        if not len(own):
            raised.append(quota + share)
            continue
        # The rows of a group share a lot.
        first_left = own[min(int(own.searchsorted(quota)) + more, len(own) - 1)]
        taken = own[: own.searchsorted(first_left)]
        least = np.nextafter(taken[-1], 1) if len(taken) else 0.0
        # Of the quotas that take these rows, the one that is fairest to rows yet to be added.
        raised.append(max(quota, float(np.clip(quota + share, least, first_left))))
    return tuple(raised)


def best_attempt(keys: Keys, strata: Ints, split: Split) -> int:
    """Of several draws of whole groups, the one whose test sample is most like all the rows.

    A group has no stratum of its own: one more row could change it, and so its sample.
    """
    share, sizes = split.test or split.validation, np.bincount(strata)
    present = sizes > 0

    def imbalance(attempt: int) -> tuple[int, float]:
        lots = lots_of(keys, split.seed, attempt)
        (quota,) = _raised((0.0,), share, lots, np.zeros_like(strata))
        held = np.bincount(strata[lots < quota], minlength=len(sizes))[present]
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
