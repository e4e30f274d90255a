"""The price of an edit: the best that the limits allow, and what each cut is worth."""

import math
from dataclasses import dataclass, replace

import numpy as np

from scoredesk.binning.evidence.study import EXACT, Study
from scoredesk.binning.propose import propose
from scoredesk.core import bin_edits
from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import DEFAULT_MAX_BINS
from scoredesk.project.ordering import cuts_of
from scoredesk.runtime.parallel import Progress, no_progress

_FEWEST_TRIED, _MOST_TRIED = 10, 30


def best_possible(study: Study) -> Binning:
    """The optimum under the variable's limits: no pins, no price on a bin, no shortened cuts."""
    return propose(study.totals, study.exact_method, study.registry, priced=False)


def kept_share(binning: Binning, best: Binning) -> float:
    """Over 1 only for bins that the limits do not allow."""
    strength, most = binning.tally.strength, best.tally.strength
    return strength / most if most > 1e-12 else 1.0 if strength <= 1e-12 else math.inf


def price_in_words(binning: Binning, best: Binning, pinned: bool = False) -> str:
    share, name = kept_share(binning, best), STRENGTH_NAMES[binning.tally.kind]
    if binning.alone and not binning.hand_edited:  # the joint fit does not seek the most IV
        return f"Cut to suit the joint card. Alone, its best {name} is {best.tally.strength:.4f}"
    # Many categories are only searched along a ranking, which another grouping may beat.
    ranked = not best.bins.in_order
    if share > 1 + 1e-9:
        beyond = "Above the search" if ranked else "Beyond these limits"
        return f"{beyond}, whose best {name} is {best.tally.strength:.4f}"
    # Rounded down, so that only the optimum reads 100%.
    percent = math.floor(1000 * share + 1e-6) / 10
    keeps = f"Keeps {percent:g}% of the best {name} {'found' if ranked else 'possible'}"
    automatic = binning.method.binner == EXACT and not (binning.hand_edited or pinned)
    return (
        f"{keeps}, with simpler bins"
        if automatic and percent < 100
        else f"{keeps} under these limits"
    )


def by_number_of_bins(
    study: Study, progress: Progress = no_progress, *, short_cuts: bool = False
) -> list[Binning]:
    """The optimum around the pins for each number of bins, as long as one more adds anything.

    With `short_cuts`, each is as a re-binning with that many bins would leave it.
    """
    method, totals = study.exact_method, study.totals
    most = min(max((method.limits.max_bins or DEFAULT_MAX_BINS) + 2, _FEWEST_TRIED), _MOST_TRIED)
    found: dict[int, Binning] = {}
    conflict = None
    for count in range(len(study.pins) + 1, max(most, len(study.pins) + 3) + 1):
        progress(count, most)
        limited = replace(method, limits=replace(method.limits, max_bins=count))
        try:
            binning = propose(totals, limited, study.registry, study.pins, priced=short_cuts)
        except ScoreDeskError as error:  # a further bin may yet reconcile the pins with the trend
            conflict = error
        else:
            found.setdefault(binning.bins.regular, binning)
    if conflict and not found:
        raise conflict
    return [found[count] for count in sorted(found)]


@dataclass(frozen=True, eq=False)
class GainCurve:
    """The variable's strength with a cut at each position, and whether its bins are large enough.

    `bins` is the interval that the cut would end.
    """

    positions: Ints
    strength: Floats
    within_limits: Bools
    bins: Ints


def gain_curve(
    binning: Binning, totals: CumulativeCounts, cut: int | None = None, among: Ints | None = None
) -> GainCurve:
    """For the cut of this index between its neighbours or, with None, for one further cut.

    It covers every position, or those `among` some. Extras stay where an edit would leave them.
    """
    bins, tally, size = binning.bins, binning.tally, len(totals.values)
    if totals.unordered:
        raise ScoreDeskError("These categories have no order to cut along.")
    edges = np.concatenate(([0], totals.positions(cuts_of(bins, totals.order)), [size]))
    at = np.arange(1, size) if among is None else among[(among > 0) & (among < size)]
    if cut is None:
        at = at[~np.isin(at, edges)]
        first = last = edges.searchsorted(at) - 1
        rest = tally.strength - tally.contribution[first]
    else:
        at = at[(at > edges[cut]) & (at < edges[cut + 2])]
        first, last = np.full_like(at, cut), np.full_like(at, cut + 1)
        rest = tally.strength - tally.contribution[first] - tally.contribution[last]
    kept_apart = np.diff(totals.sums[:, size:])
    their_bins = bins.homes[: kept_apart.shape[1]]  # no training row is unseen
    placed = np.array([np.bincount(their_bins, line, bins.size) for line in kept_apart])
    left = totals.sums[:, at] - totals.sums[:, edges[first]]
    right = totals.sums[:, edges[last + 1]] - totals.sums[:, at]
    left += placed[:, first]
    if cut is not None:
        right += placed[:, last]
    least = binning.min_share * (1 - 1e-9) * tally.count.sum()
    strength = rest + tally.worth(left) + tally.worth(right)
    return GainCurve(at, strength, np.minimum(left[0], right[0]) >= least, first)


def cost_of_removing(binning: Binning, totals: CumulativeCounts, cut: int) -> float:
    """The strength lost by merging the intervals or groups on either side of a border."""
    return (
        binning.tally.strength
        - totals.tally(bin_edits.merge(binning.bins, [cut, cut + 1])).strength
    )
