"""Made-up applicants that try every edge of a card. None comes from a row of the data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import TypeAlias

import numpy as np
import pandas as pd

from scoredesk.core.bins import Bins
from scoredesk.core.codes import CodeRange
from scoredesk.core.decimals import shortest_decimal, write_number
from scoredesk.model.card import Characteristic, Scorecard
from scoredesk.report.conventions import takes_numbers

# A number, a level, a word among numbers, or None for a missing value.
Input: TypeAlias = float | str | None


@dataclass(frozen=True)
class Probe:
    """The base applicant, with one variable changed."""

    name: str
    value: Input
    purpose: str


def base_applicant(card: Scorecard) -> dict[str, Input]:
    """A value from each variable's fullest interval or group."""
    return {one.name: typical(one) for one in card.characteristics}


def probes(card: Scorecard, *, exhaustive: bool) -> list[Probe]:
    """Every boundary, missing, special and unseen case.

    Unless `exhaustive`, only values that a person can retype, and one level of each group.
    """
    return [
        Probe(one.name, value, purpose)
        for one in card.characteristics
        for value, purpose in _values(one.bins, exhaustive)
    ]


def edge_values(bins: Bins) -> list[Input]:
    """One variable's values among the exhaustive probes."""
    return [value for value, _ in _values(bins, exhaustive=True)]


def probe_rows(card: Scorecard, some: list[Probe]) -> pd.DataFrame:
    columns = {name: [value] * len(some) for name, value in base_applicant(card).items()}
    for at, probe in enumerate(some):
        columns[probe.name][at] = probe.value
    return pd.DataFrame(columns, dtype=object)


def _values(bins: Bins, exhaustive: bool) -> Iterator[tuple[Input, str]]:
    for cut in bins.cuts:
        yield _just_under(cut), "under a cut"
        yield cut, "on a cut"
    for group in bins.groups or ():
        yield from ((level, "a category") for level in (group if exhaustive else group[:1]))
    yield from ((code, "a special code") for code in _special_values(bins))
    yield None, "missing"
    if bins.groups is not None:
        yield _unseen(bins), "unseen"
    if not exhaustive:
        return
    if bins.numeric:
        codes = [code for code in _special_values(bins) if not isinstance(code, str)]
        for edge in (*bins.cuts, *codes):
            for end in (-math.inf, math.inf):
                yield math.nextafter(edge, end), "beside an edge"
        yield from ((end, "an extreme") for end in (-math.inf, -1e300, 1e300, math.inf))


def _special_values(bins: Bins) -> Iterator[float | str]:
    for code in bins.special:
        yield from (code.low, code.high) if isinstance(code, CodeRange) else (code,)


def _just_under(cut: float) -> float:
    """Less by one in the next decimal place: 4199.9 for 4200, and 0.29 for 0.3."""
    written = Decimal(write_number(cut))
    step = Decimal(10) ** (int(written.as_tuple().exponent) - 1)
    return min(float(written - step), math.nextafter(cut, -math.inf))


def _unseen(bins: Bins) -> str:
    known = {*bins.special, *(level for group in bins.groups or () for level in group)}
    numbered = takes_numbers(bins)
    made_up = ("9" * (n + 3) if numbered else "never seen" + "!" * n for n in count())
    return next(level for level in made_up if level not in known)


def typical(one: Characteristic) -> Input:
    bins = one.bins
    if not bins.regular:
        return None
    fullest = int(np.where(np.isnan(one.points), -1, one.term.tally.count)[: bins.regular].argmax())
    if bins.groups is not None:
        return bins.groups[fullest][0]
    low, high = bins.bounds(fullest)
    if math.isfinite(low):
        return low
    return shortest_decimal(low, _just_under(high)) if math.isfinite(high) else 0.0
