"""A variable cut into fine classes, of which its bins on the card will be runs."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from scoredesk.binning.problem import VariableProblem, problem_for
from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.level_spread import FEW_LEVELS
from scoredesk.core.values import Values
from scoredesk.project.state import Variable

_TAIL_SHARES = (0.0025, 0.005, 0.01, 0.02)
_LEAST_TAIL_ROWS = 10
_LEVELS_PER_CLASS = 3
# To become a short number, a cut may move this much of the way to the next.
_LEEWAY = 0.45


@dataclass(frozen=True, eq=False)
class FineClasses:
    """`bins` are the classes, and `weights` the weight of their training rows.

    `start` is the variable's binning as the fit found it. Where other bins may be chosen, `search`
    is the binner's problem, in which a number has one value for each class.
    """

    name: str
    bins: Bins
    weights: Floats
    start: Binning
    search: VariableProblem | None = None

    @cached_property
    def extra_digits(self) -> Floats:
        """How many significant digits past the second each cut has."""
        digits = [len(Decimal(repr(cut)).normalize().as_tuple().digits) for cut in self.bins.cuts]
        return np.maximum(np.array(digits, dtype=np.float64) - 2, 0)

    def within(self, coarse: Bins) -> Ints:
        """The bin that each class lies in."""
        fine = self.bins
        found = np.zeros(fine.size, dtype=np.int64)
        # Bins that were counted with rejects may have codes that the accepts lack.
        placed = dict(zip(coarse.extra_names, coarse.homes, strict=True))
        found[list(fine.homes)] = [placed.get(name, coarse.homes[-1]) for name in fine.extra_names]
        if fine.groups is None:
            found[: fine.regular] = np.searchsorted(coarse.cuts, [-np.inf, *fine.cuts], "right")
        else:
            firsts = tuple(group[0] for group in fine.groups)
            each = Values(np.arange(len(firsts), dtype=np.float64), firsts)
            found[: fine.regular] = coarse.assign(each)
        return found


def is_settled(binning: Binning) -> bool:
    """Whether these bins stay as they are: the analyst's, or those of an earlier joint fit."""
    return binning.hand_work or binning.alone is not None


def fine_classes(
    name: str, variable: Variable, totals: CumulativeCounts, count: int
) -> FineClasses:
    """About `count` classes of a number, or a class for each level.

    A category with far more levels keeps the groups that it has.
    """
    start = variable.binning
    assert start is not None
    # The analyst's groups of many levels say more than each level's few rows do.
    most_levels = (
        FEW_LEVELS if start.hand_edited and totals.unordered else _LEVELS_PER_CLASS * count
    )
    if not len(totals.values) or (len(totals.levels or ()) > most_levels and not start.alone):
        return FineClasses(name, start.bins, start.tally.count, start)
    search = None if is_settled(start) else problem_for(totals, start.method, pins=variable.pins)
    if totals.levels is not None:
        groups = tuple((level,) for level in totals.levels)
        bins = Bins((), groups, totals.special, ordered=not totals.unordered)
        return FineClasses(name, bins, totals.tally(bins).count, start, search)

    # The binner's cuts mark any sharp steps. Of two that divide the rows alike, the later stands.
    wanted = [*_grid(totals, count), *(start.alone or start).bins.cuts, *start.bins.cuts]
    wanted += variable.pins
    cuts = dict(zip(totals.positions(wanted).tolist(), wanted, strict=True))
    positions = np.array(sorted(cuts.keys() - {0, len(totals.values)}), dtype=np.int64)
    bins = Bins(tuple(cuts[at] for at in positions.tolist()), None, totals.special)
    if search is not None:
        problem = search.problem.on_grid(positions)
        search = replace(search, problem=problem, totals=_on_grid(totals, positions))
    return FineClasses(name, bins, totals.tally(bins).count, start, search)


def _grid(totals: CumulativeCounts, count: int) -> list[float]:
    """Short cuts near even shares of the rows, with more in the tails and around a heavy value."""
    size = len(totals.values)
    if size <= count:
        return _finite([totals.cut_at(position) for position in range(1, size)])
    least = _LEAST_TAIL_ROWS / totals.rows[0, size]
    tails = np.array([share for share in _TAIL_SHARES if least < share < 0.7 / count])
    weight = totals.sums[0, : size + 1]
    places = np.unique([*tails, *np.linspace(0, 1, count + 1), *(1 - tails)]) * weight[-1]
    leeway = np.diff(places) * _LEEWAY
    firsts = weight.searchsorted(places[1:-1] - leeway[:-1]).tolist()
    lasts = (weight.searchsorted(places[1:-1] + leeway[1:], "right") - 1).tolist()
    cuts = []
    for first, last in zip(firsts, lasts, strict=True):
        if first <= last:
            cuts.append(totals.cut_at(first, last))
        else:  # one value spans the whole leeway
            cuts += [totals.cut_at(side) for side in (last, first) if 0 < side < size]
    return _finite(cuts)


def _finite(cuts: list[float]) -> list[float]:
    return [cut for cut in cuts if np.isfinite(cut)]


def _on_grid(totals: CumulativeCounts, positions: Ints) -> CumulativeCounts:
    """Each class as one value, which frees the memory of a million distinct ones."""
    starts = np.append(0, positions)
    columns = np.append(starts, np.arange(len(totals.values), totals.sums.shape[1]))
    sums, rows = (lines.take(columns, axis=1) for lines in (totals.sums, totals.rows))
    known = totals.known and _on_grid(totals.known, positions)
    return replace(totals, values=totals.values[starts], sums=sums, rows=rows, known=known)
