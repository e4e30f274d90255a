"""A fine grid of short decimals, on which an engine counts a variable of too many values."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.decimals import shortest_decimal

_TAILS = (0.0001, 0.001)
_QUANTILES = np.unique([*np.linspace(0, 1, 101), *_TAILS, *(1 - tail for tail in _TAILS)])
# Even on a coarse grid, since the stretches there are wide, and make most of a squared error.
_STEPS_IN_A_TAIL = 10
# A value gets a step of its own if it has this share of the rows, or is repeated at either end.
_HEAVY, _AT_AN_END, _REPEATED = 0.01, 5, 3


@dataclass(frozen=True)
class Grid:
    """Stretches that each run from one of `starts` to the next, in steps of a power of ten.

    A stretch whose power is None is one step. A number before the first start, or from the last
    on, is in no step and stands for itself.
    """

    starts: tuple[float, ...]
    powers: tuple[int | None, ...]

    @cached_property
    def edges(self) -> Floats:
        found = [np.array(self.starts)]
        for (start, end), power in zip(pairwise(self.starts), self.powers, strict=True):
            if power is not None:
                first, last = (math.floor(one / 10.0**power) for one in (start, end))
                multiples = _multiples(np.arange(first, last + 2, dtype=np.float64), power)
                found.append(multiples[(multiples > start) & (multiples < end)])
        return np.unique(np.concatenate(found))

    def covers(self, numbers: Floats) -> Bools:
        return np.asarray((numbers >= self.starts[0]) & (numbers < self.starts[-1]))

    def inside_steps(self, cuts: Iterable[float]) -> list[float]:
        """Those of the cuts that are no edge."""
        edges, (first, *_, last) = self.edges, self.starts
        return [cut for cut in cuts if first < cut < last and edges[edges.searchsorted(cut)] != cut]

    def edge_between(self, below: float, above: float) -> float:
        """A short cut between two steps, given by their first numbers."""
        cut = shortest_decimal(below, above)
        return above if self.inside_steps([cut]) else cut

    def with_edges(self, cuts: Iterable[float]) -> "Grid":
        stretches = dict(zip(self.starts, (*self.powers, None), strict=True))
        for cut in self.inside_steps(cuts):
            stretches[cut] = self.powers[int(np.searchsorted(self.starts, cut)) - 1]
        return _grid_of(stretches)


def fitted_grid(sample: Floats, steps_a_percent: int, digits: int) -> Grid:
    """For a sample that has finite numbers. No edge needs more significant `digits`."""
    numbers = np.sort(sample[np.isfinite(sample)])
    distinct, counts = np.unique(numbers, return_counts=True)
    heavy = counts >= max(_HEAVY * len(numbers), _REPEATED)
    for end in (slice(_AT_AN_END), slice(-_AT_AN_END, None)):
        heavy[end] |= counts[end] >= _REPEATED
    rest = numbers[~heavy.repeat(counts)]
    heavy[[0, -1]] = True  # so that the range is known exactly
    marks = np.unique(np.quantile(rest, _QUANTILES, method="nearest")) if len(rest) else rest
    stretches: dict[float, int | None] = {}
    last = None
    for at, (low, high) in enumerate(pairwise(marks.tolist())):
        size, in_tail = max(abs(low), abs(high)), min(at, len(marks) - 2 - at) <= len(_TAILS)
        steps = max(steps_a_percent, _STEPS_IN_A_TAIL) if in_tail else steps_a_percent
        step = max((high / 2 - low / 2) * 2 / steps, size * 10.0 ** (2 - digits), 1e-300)
        power = math.floor(math.log10(step))
        if power != last:
            finer = power if last is None else min(power, last)
            start = float(_multiples(np.floor(np.array(low) / 10.0**finer), finer))
            stretches[max([start, *stretches])] = last = power
    if len(marks):
        stretches[max([math.nextafter(marks[-1], math.inf), *stretches])] = None
    return _with_own_steps(stretches, distinct, np.flatnonzero(heavy).tolist())


def _with_own_steps(
    stretches: dict[float, int | None], distinct: Floats, heavy: Sequence[int]
) -> Grid:
    starts, found = sorted(stretches), dict(stretches)
    for at in heavy:
        value = float(distinct[at])
        end = math.nextafter(value, math.inf)
        if at + 1 < len(distinct):
            end = shortest_decimal(value, float(distinct[at + 1]))
        within = int(np.searchsorted(starts, end, "right")) - 1
        found = {start: power for start, power in found.items() if not value < start < end}
        found |= {value: None, end: stretches[starts[within]] if within >= 0 else None}
    return _grid_of(found)


def _grid_of(stretches: dict[float, int | None]) -> Grid:
    starts = tuple(sorted(stretches))
    if len(starts) == 1:
        return Grid((starts[0], math.nextafter(starts[0], math.inf)), (None,))
    return Grid(starts, tuple(stretches[start] for start in starts[:-1]))


def _multiples(counts: Floats, power: int) -> Floats:
    """Dividing by 100 gives the decimal itself, which multiplying by 0.01 need not."""
    return np.asarray(counts * 10.0**power if power >= 0 else counts / 10.0**-power)
