"""Moving each cut that was set by hand to a round number near it."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.decimals import last_place, multiple

# Left to choose, a cut moves by at most this share of its value, and takes this share of a bin.
_NEAR, _FEW_ROWS = 0.2, 0.25


def rounded_nearby(
    bins: Bins, totals: CumulativeCounts, pins: Collection[float], step: float | None = None
) -> Bins:
    """As many cuts as before, and no bin emptied: where `step` would, a finer one is taken."""
    edges = [-math.inf, *bins.cuts, math.inf]
    for at in range(1, len(edges) - 1):
        low, cut, high = edges[at - 1 : at + 2]
        if cut in pins:
            continue
        on_step = [] if step is None else _multiples_around(cut, step)
        offers = [
            *(offer for offer in on_step if _shares_moved(totals, low, cut, high, offer)[0] < 1),
            *(
                offer
                for offer in _near(cut)
                if _slight(*_shares_moved(totals, low, cut, high, offer))
            ),
        ]
        edges[at] = next((offer for offer in offers if low < offer < high), cut)
    return replace(bins, cuts=tuple(edges[1:-1]))


def is_multiple(cut: float, step: float) -> bool:
    return cut in _multiples_around(cut, step)


def _near(cut: float) -> Iterator[float]:
    """Rounder numbers, roundest first. One such as 25 or 3,000 is round already."""
    if not cut:
        return
    top, last = math.floor(math.log10(abs(cut))), int(last_place(cut))
    if last == top or (last == top - 1 and last_place(2 * cut) > last):
        return
    for power in range(top, last, -1):
        for step in (float(f"1e{power}"), float(f"5e{power - 1}")):
            offers = _multiples_around(cut, step)
            yield from (offer for offer in offers if abs(offer - cut) <= _NEAR * abs(cut))


def _multiples_around(cut: float, step: float) -> list[float]:
    """The one on either side, nearest first."""
    if not step or abs(cut / step) > 1e15:
        return []
    below = math.floor(cut / step)
    return sorted((multiple(step, below), multiple(step, below + 1)), key=lambda at: abs(at - cut))


def _shares_moved(
    totals: CumulativeCounts, low: float, cut: float, high: float, offer: float
) -> tuple[float, float]:
    """The rows that change bin, as a share of the bin that they leave and of the one they join."""
    first, now, last, then = totals.sums[0, totals.positions([low, cut, high, offer])].tolist()
    sizes = (now - first, last - now) if offer < cut else (last - now, now - first)
    left, joined = (abs(then - now) / size if size else 0.0 for size in sizes)
    return left, joined


def _slight(of_bin_left: float, of_bin_joined: float) -> bool:
    return of_bin_left < _FEW_ROWS and of_bin_joined < 1
