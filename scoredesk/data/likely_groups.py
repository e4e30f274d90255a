"""Recognising the column, such as the customer, whose rows belong together."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.target import plain_words

LEAST_GROUPS = 30

_PARTY = (
    "(customer|cust|client|borrower|obligor|debtor|member|applicant|household|person|user"
    "|account|acct|company|firm|issuer|entity|counterparty|客户|企业)"
)
_CODE = "(id|no|nr|number|key|code|ref|name|号|编号|名称)"
_NAMES_A_PARTY = re.compile(
    rf"{_PARTY}|({_PARTY}|loan|contract) ?{_CODE}|id ?{_PARTY}|id|name|symbol|ticker"
)

# This much of a table is looked at. Of a million rows, hundreds of a customer's pairs are in it.
_MOST_ROWS, _MOST_COLUMNS = 20_000, 60
# So many pairs rule out most columns.
_GLANCE = 500
_MOST_SHARE = 0.05
_LEAST_TURNS = 6
_LEAST_CHANCE_MEETINGS = 15


@dataclass(frozen=True)
class LikelyGroup:
    """`only_names` is False where it may predict in its own right, as a dealer may."""

    column: str
    only_names: bool


def names_a_party(name: str) -> bool:
    return _NAMES_A_PARTY.fullmatch(plain_words(name)) is not None


def find_group(frame: pd.DataFrame, candidates: list[str], all_rows: int) -> LikelyGroup | None:
    """The first column within whose values others are constant, or a period never repeats.

    The frame may be a sample of a table that has `all_rows`.
    """
    names = list(frame.columns[:_MOST_COLUMNS])
    rows = np.random.default_rng(0).choice(len(frame), min(len(frame), _MOST_ROWS), replace=False)

    @cache
    def cells(name: str) -> Floats:
        column = frame[name]
        if column.dtype.kind in "iuf":
            return np.asarray(column.array.take(rows).to_numpy(np.float64, na_value=-np.inf))
        found, _ = column.array.take(rows).factorize()
        return np.where(found < 0, -np.inf, found)

    @cache
    def is_number(name: str) -> bool:
        return frame[name].dtype.kind in "iuf"

    for name in sorted(
        filter(set(candidates).__contains__, names), key=names_a_party, reverse=True
    ):
        if len(rows) < 2 * LEAST_GROUPS or frame[name].dtype.kind in "bmM":
            continue
        if is_number(name) and not _could_be_ids(name, cells(name), all_rows):
            continue
        if (pairs := _pairs(cells(name))) is None:
            continue
        one, other, groups = pairs
        glanced = min(_GLANCE, len(one))
        traits, detailed, periodic = 0, False, False
        for beside in names:
            values = cells(beside)
            if 0 < np.count_nonzero(values[one[:_GLANCE]] == values[other[:_GLANCE]]) < glanced:
                continue
            same = values[one] == values[other]
            if same.all() and _is_trait(values[groups], is_number(beside)):
                traits += 1
                detailed |= is_number(beside) and len(np.unique(values)) > len(groups) / 2
            elif not same.any():
                periodic |= _would_meet(values, len(one))
        if traits > 1 or detailed or periodic:
            mostly_traits = 2 * traits >= len(names) - 1
            plain = is_number(name) or names_a_party(name) or periodic or mostly_traits
            return LikelyGroup(name, plain)
    return None


def other_names_of(frame: pd.DataFrame, group: str, candidates: list[str]) -> list[str]:
    """The columns that name the same parties in another way, as a ticker does a company."""

    def is_twin(name: str) -> bool:
        pairs = frame[[group, name]].dropna().drop_duplicates()
        return len(pairs) >= LEAST_GROUPS and pairs[group].is_unique and pairs[name].is_unique

    return [name for name in candidates if name != group and names_a_party(name) and is_twin(name)]


def _could_be_ids(name: str, cells: Floats, rows: int) -> bool:
    """Whole numbers that are named so, count up, or are long, of one length and not rounded."""
    numbers = cells[np.isfinite(cells)]
    if not len(numbers) or (numbers != np.floor(numbers)).any():
        return False
    low, high = numbers.min(), numbers.max()
    long_codes = low >= 1e5 and high < 10 * low and (numbers % 10 > 0).any()
    count_up = LEAST_GROUPS <= high - low + 1 <= 1.5 * rows
    return bool(low >= 0 and (names_a_party(name) or count_up or long_codes))


def _pairs(keys: Floats) -> tuple[Ints, Ints, Ints] | None:
    """Pairs of rows with the same key, and a row of each key that repeats, in the keys' order."""
    present = np.flatnonzero(np.isfinite(keys))
    order = present[np.argsort(keys[present])]
    starts = np.flatnonzero(np.diff(keys[order], prepend=-np.inf))
    sizes = np.diff(starts, append=len(order))
    if (sizes > 1).sum() < LEAST_GROUPS or sizes.max() > _MOST_SHARE * len(order):
        return None
    paired = np.flatnonzero(np.diff(keys[order]) == 0)
    return order[paired], order[paired + 1], order[starts[sizes > 1]]


def _is_trait(by_key: Floats, numeric: bool) -> bool:
    """Whether it goes up and down along the keys, as a band or a copy of the key does not."""
    ranks = np.unique(by_key, return_inverse=True)[1] if numeric else pd.factorize(by_key)[0]
    steps = np.sign(np.diff(ranks))
    return bool(np.count_nonzero(np.diff(steps[steps != 0])) >= _LEAST_TURNS)


def _would_meet(values: Floats, pairs: int) -> bool:
    """Whether many of so many pairs would share a value by chance, and it is no mere flag."""
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return len(shares) > 2 and pairs * float(shares @ shares) >= _LEAST_CHANCE_MEETINGS
